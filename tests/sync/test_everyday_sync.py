"""An ordinary sync keeps what each member wrote, and changes nothing else."""

from tests.team import sync_all


def test_sharing_a_hand_edit_of_another_members_file_is_pointed_out(alice, bob):
    alice.write("_agent/members/alice/inbox.md", "- mine\n")
    assert not alice.sync().notices
    alice.write("_agent/members/bob/inbox.md", "- for you\n")
    assert "bob's own" in alice.sync().notices[0]


def test_what_two_clones_add_apart_gets_different_ids(alice, bob):
    for member in (alice, bob):
        member.inbox_add(f"a task of {member.name}", group=True)
        member.save("Planning", f"minutes of {member.name}", sync=False)
    sync_all(alice, bob)

    assert len({item.id for item in alice.inbox_list().items}) == 2
    assert len(list(alice.root.glob("_agent/sessions/*/*-planning.md"))) == 2


def test_a_conflict_in_one_note_is_announced_and_reverts_nothing(alice, bob):
    alice.write("launch.md", "We ship soon.\n")
    alice.write("budget.md", "Unknown.\n")
    sync_all(alice, bob)
    alice.write("launch.md", "We ship Monday.\n")
    alice.write("budget.md", "Approved.\n")
    bob.write("launch.md", "We ship Friday.\n")
    alice.sync()

    assert bob.sync().conflicts == ("launch.md",)
    alice.sync()
    for member in (alice, bob):
        assert member.text("budget.md") == "Approved.\n"
        assert "Monday" in member.text("launch.md")
        assert "Friday" in member.text("launch.md")


def test_a_sync_with_nothing_to_share_changes_no_tracked_file(alice, bob):
    sync_all(alice, bob)
    before = alice.git("rev-parse", "HEAD"), alice.files()
    sync_all(alice, bob)
    assert (alice.git("rev-parse", "HEAD"), alice.files()) == before
