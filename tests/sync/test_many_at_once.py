"""Notices and repairs where several things have happened before one sync."""

from chorus_adapters.disk.staging import Stage
from tests.fakes import github_token
from tests.team import sync_all


def test_files_that_are_held_back_are_counted_past_the_first_ten(alice):
    for number in range(12):
        alice.write(f"key {number}.md", f"{github_token()}\n")
    assert "2 more files held back for such reasons." in alice.sync().notices


def test_files_that_are_set_aside_are_counted_and_arrive_with_no_further_commit(alice, bob, mocker):
    names = [f"note {number}.md" for number in range(6)]
    for name in names:
        alice.write(name, f"The text of {name}\n")
    alice.sync()
    fault = mocker.patch.object(Stage, "_clear_way", side_effect=PermissionError(13, "Denied"))
    assert "1 more file" in bob.sync().notices[-1]
    mocker.stop(fault)
    bob.sync()
    assert set(names) <= set(bob.files())


def test_other_notes_keep_arriving_while_a_file_is_set_aside(alice, bob, mocker):
    alice.write("plan.md", "One.\n")
    alice.sync()
    fault = mocker.patch.object(Stage, "_clear_way", side_effect=PermissionError(13, "Denied"))
    bob.sync()
    mocker.stop(fault)
    alice.write("later.md", "Two.\n")
    sync_all(alice, bob)
    assert (bob.text("plan.md"), bob.text("later.md")) == ("One.\n", "Two.\n")


def test_a_new_file_in_a_hidden_folder_that_the_group_shares_is_shared_too(alice, bob):
    alice.write(".team/first.md", "By plain git.\n")
    alice.git("add", "-f", ".team")
    alice.push_by_git()
    alice.write(".team/second.md", "By sync.\n")
    sync_all(alice, bob)
    assert bob.text(".team/second.md") == "By sync.\n"


def test_dropped_work_comes_back_in_a_note_that_was_renamed_after_the_merge(team, alice, bob):
    text = "".join(f"Step {number} of the plan.\n\n" for number in range(9))
    alice.write("plan.md", text)
    sync_all(alice, bob)
    phone = team.join("bob", "phone")
    alice.write("plan.md", f"{text}Legal has agreed.\n")
    alice.sync()
    phone.write("other.md", "Typed on the phone.\n")
    phone.merge_like_a_phone()
    phone.git("mv", "plan.md", "roadmap.md")
    phone.push_by_git()
    bob.sync()
    assert "plan.md" not in bob.files()
    assert bob.text("roadmap.md") == f"{text}Legal has agreed.\n"


def test_an_edit_that_follows_a_merged_note_is_not_also_said_to_be_kept(alice, bob):
    source = alice.capture("project", "Apollo", "It flies.").path
    target = alice.capture("project", "Moonshot", "It lands.").path
    sync_all(alice, bob)
    alice.merge(source, into=target)
    alice.sync()
    bob.append(source, "It is late.")
    [notice] = bob.sync().notices
    assert notice.startswith(f"{source} was merged into {target}")
