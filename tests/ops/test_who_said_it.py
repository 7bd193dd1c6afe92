"""Each statement keeps its true author and date, whatever happens to its note."""

from datetime import date

import pytest

from tests.team import git, sync_all

MARCH, SEPTEMBER = date(2026, 3, 2), date(2026, 9, 1)


@pytest.fixture(autouse=True)
def by_words_alone(home, monkeypatch):
    monkeypatch.setenv("CHORUS_SEMANTIC", "off")


@pytest.fixture
def acme(alice, bob):
    body = "Acme farms walruses near [[Oslo]].\n\nAcme pays net 30."
    alice.on("2026-03-02").capture("concept", "Oslo", "A city.")
    path = alice.on("2026-03-02").capture("company", "Acme", body).path
    sync_all(alice, bob)
    return path


def said(member, question, **filters):
    hit = member.recall(question, **filters).hits[0]
    return hit.line_author or hit.author, hit.date


def test_an_addition_redates_nothing_else(acme, bob):
    bob.on("2026-09-01").append(acme, "They have a sauna.")
    assert (said(bob, "walruses"), said(bob, "sauna")) == (("alice", MARCH), ("bob", SEPTEMBER))


@pytest.mark.parametrize("is_index_new", [False, True])
def test_an_edit_is_its_editors_in_every_clone(acme, alice, bob, is_index_new):
    alice.recall("net")
    bob.on("2026-09-01").edit(acme, old="net 30", new="net 5", set={"owner": "carol"})
    sync_all(bob, alice)
    for member in (alice, bob):
        if is_index_new:
            for file in member.root.parent.parent.rglob("index.sqlite*"):
                file.unlink()
        assert said(member, "net 5") == said(member, "Acme's owner") == ("bob", SEPTEMBER)
        assert said(member, "walruses") == ("alice", MARCH)
        assert member.recall("net 5").hits[0].snippet == "Acme pays net 5."
    assert said(alice, "Acme", author="bob") == ("bob", SEPTEMBER)
    assert alice.recall("walruses", author="bob").hits == ()


def test_a_hand_edit_is_this_members_before_and_after_it_is_committed(acme, alice, bob):
    bob.write(acme, bob.text(acme).replace("net 30", "net 5"))
    assert said(bob.on("2026-09-01"), "net 5") == ("bob", SEPTEMBER)
    sync_all(bob.on("2026-09-01"), alice)
    assert said(bob, "net 5") == said(alice, "net 5") == ("bob", SEPTEMBER)
    assert [hit.path for hit in alice.recall("Acme", since="2026-09-01").hits] == [acme]


def test_somebody_who_is_no_member_is_named_as_git_names_them(acme, bob):
    bob.write(acme, bob.text(acme).replace("net 30", "net 5"))
    author = ("--author=Mallory <m@example.com>", "--date=2026-09-01T23:30:00-08:00")
    git(bob.root, "-c", "user.name=x", "-c", "user.email=x@x", "commit", "-qam.", *author)
    assert said(bob, "net 5") == ("mallory", SEPTEMBER)


def test_renames_and_merges_change_no_author(acme, alice, bob):
    bob.on("2026-09-01").edit(acme, old="walruses", new="seals")
    sync_all(bob, alice)
    later = alice.on("2026-10-01")
    later.rename("Oslo", "Bergen")
    later.rename(acme, "Acme Group")
    assert (said(alice, "seals"), said(alice, "net 30")) == (("bob", SEPTEMBER), ("alice", MARCH))
    sync_all(alice, bob)
    bob.on("2026-11-01").capture("company", "Holding", "It owns things.")
    bob.on("2026-11-02").merge("Acme Group", into="Holding")
    assert (said(bob, "seals"), said(bob, "net 30")) == (("bob", SEPTEMBER), ("alice", MARCH))


def test_moving_a_statement_to_another_note_by_hand_changes_no_author(acme, bob):
    bob.write(acme, bob.text(acme).replace("Acme pays net 30.\n", ""))
    bob.write("Billing.md", "- Acme pays\n  **net 30**.\n")
    bob.on("2026-09-01").sync()
    assert bob.recall("net 30").hits[0].path == "Billing.md"
    assert said(bob, "net 30") == ("alice", MARCH)


def test_undoing_an_edit_gives_the_statement_back_to_its_author(acme, bob):
    bob.on("2026-09-01").edit(acme, old="net 30", new="net 5")
    bob.undo()
    assert said(bob, "net 30") == ("alice", MARCH)


def test_a_note_with_no_date_has_that_of_its_first_commit(alice):
    alice.write("a.md", "walrus")
    assert said(alice, "walrus") == (None, None)
    alice.on("2026-03-02").sync()
    assert said(alice, "walrus") == ("alice", MARCH)


def cross_a_rename(alice, bob, path):
    """Bob edits a note with plain git, and merges Alice's rename of it only afterwards."""
    moved = alice.rename(path, "Acme Group").path
    alice.sync()
    alice.recall("walruses")
    alice.load(sync=False)
    bob.replace(path, "net 30", "net 5")
    bob.commit()
    bob.git("pull", "--no-rebase", "--no-edit")
    bob.git("push")
    alice.sync()
    return moved


def test_an_edit_that_crossed_a_rename_stays_its_editors(acme, alice, bob):
    moved = cross_a_rename(alice, bob, acme)
    assert said(alice, "net 5")[0] == "bob"
    assert ("bob", "vault backup") in [(c.member, c.summary) for c in alice.history(moved).changes]
    loaded = "\n".join(section.text for section in alice.load(sync=False).sections)
    assert f"[bob] changed {moved}" in loaded
    assert "net 30.” → “Acme pays net 5" in loaded
    assert "deleted" not in loaded


def test_a_new_note_in_the_place_of_a_renamed_one_is_another_note(acme, alice, bob):
    moved = alice.rename(acme, "Acme Group").path
    sync_all(alice, bob)
    alice.load(sync=False)
    for text in ("Another firm.\n", "Another firm, of bakers.\n"):
        bob.write(acme, text)
        bob.push_by_git()
    alice.sync()
    loaded = "\n".join(section.text for section in alice.load(sync=False).sections)
    assert acme in loaded
    assert moved not in loaded
    assert "bob" not in {change.member for change in alice.history(moved).changes}


def test_what_a_repair_brings_back_is_not_the_repairers_work(team, acme, alice, bob):
    carol = team.join("carol")
    sync_all(alice, bob, carol)
    carol.load(sync=False)
    bob.replace(acme, "net 30.", "net 30.\n\nThey have a sauna.")
    bob.sync()
    carol.write("Phone.md", "Typed on the train.\n")
    carol.merge_like_a_phone()
    sync_all(alice, bob)

    [line] = [each for each in bob.history(acme, blame=True).changes if "sauna" in each.text]
    assert line.member == "bob"
    told = [(c.member, c.story[0]) for c in bob.history(acme, diff=True).changes if c.story]
    assert ("alice", "brought back what had been written before:") in told
    assert ("bob", "Acme: added “They have a sauna.”") in told
    loaded = "\n".join(section.text for section in carol.load().sections)
    assert f"[bob] changed {acme}" in loaded


def test_a_repair_that_also_renames_credits_the_writer_and_hides_no_commit(team, acme, alice, bob):
    carol = team.join("carol")
    sync_all(alice, bob, carol)
    bob.replace(acme, "net 30.", "net 30.\n\nThey have a sauna.")
    sync_all(bob, alice)
    moved = alice.rename(acme, "Acme Group").path
    alice.sync()
    carol.write("Phone.md", "Typed on the train.\n")
    carol.merge_like_a_phone()
    sync_all(bob, alice)

    [line] = [each for each in alice.history(moved, blame=True).changes if "sauna" in each.text]
    assert line.member == "bob"
    operations = [change.operation for change in alice.history(moved).changes]
    assert operations == ["sync", "rename", "hand-edit", "capture"]


def test_a_reply_reaches_the_asker_past_an_edit_that_crossed_a_rename(team, acme, alice, bob):
    carol = team.join("carol")
    sync_all(alice, bob, carol)
    moved = alice.rename(acme, "Acme Group").path
    sync_all(alice, carol)
    carol.write(moved, carol.text(moved) + "\n- [ ] Book a room @alice\n")
    sync_all(carol, alice)
    bob.replace(acme, "farms walruses", "farms seals")
    bob.git("commit", "-am", "vault backup", "--date", "2090-01-01T12:00:00")
    bob.git("pull", "--no-rebase", "--no-edit")
    bob.git("push")
    alice.sync()
    [task] = alice.task_list().tasks
    assert alice.task_done(task.id, "Room 4").reply_to == "carol"


def test_a_rename_that_was_reset_moves_no_later_change(acme, alice, bob):
    alice.load(sync=False)
    alice.git("mv", acme, "Oops.md")
    alice.commit()
    alice.recall("walruses")
    alice.git("reset", "--hard", "HEAD~1")
    bob.replace(acme, "net 30", "net 5")
    sync_all(bob, alice)
    assert f"[bob] changed {acme}" in alice.load(sync=False).text
