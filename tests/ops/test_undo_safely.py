"""`undo` takes back the last operation and nothing else, or refuses."""

import pytest

from chorus.errors import GitError


def test_in_a_shallow_clone_it_refuses_what_it_cannot_see(team, alice):
    alice.write("plan.md", "Typed by Alice.\n")
    alice.sync()
    alice.capture("concept", "Fog")
    alice.sync()
    laptop = team.join_shallow("alice", "laptop")
    before = laptop.files()
    laptop.log("a slip")
    laptop.undo()
    with pytest.raises(GitError, match="git fetch --unshallow"):
        laptop.undo()
    assert laptop.files() == before
    laptop.git("fetch", "--unshallow")
    assert laptop.undo().paths == ("resources/concepts/fog.md",)


def test_a_shallow_clone_credits_nobody_with_what_is_older_than_it(team, alice, bob):
    alice.write("plan.md", "Typed by Alice.\n")
    alice.sync()
    bob.log("the newest commit")
    bob.sync()
    laptop = team.join_shallow("alice", "laptop")
    assert laptop.read("plan.md").author is None
    assert laptop.history("plan.md", blame=True).changes[0].member is None


def test_private_and_shared_writes_are_undone_in_their_order(alice):
    alice.write("private/todo.md", "Mine.\n")
    shared = alice.capture("concept", "Fog").path
    alice.append("private/todo.md", "First.")
    logged = alice.log("in between").path
    alice.append("private/todo.md", "Second.")
    alice.sync()
    undone = [alice.undo().paths for _ in range(3)]
    assert undone == [("private/todo.md",), (logged,), ("private/todo.md",)]
    assert (alice.text("private/todo.md"), shared in alice.files()) == ("Mine.\n", True)
    assert alice.undo().paths == (shared,)


def test_undoing_a_rename_gives_a_private_note_its_link_back_as_typed(alice):
    alice.write("budget.md", "It is fixed.\n")
    alice.write("private/diary.md", "See [[budget]].\n")
    alice.sync()
    alice.rename("budget.md", "costs")
    alice.undo()
    assert alice.text("private/diary.md") == "See [[budget]].\n"


@pytest.mark.parametrize("path", ["diary.md", "private/diary.md"])
@pytest.mark.parametrize("typed_since", ["", "\nAnd [[costs]].\n"])
def test_undoing_a_rename_points_no_link_at_a_namesake(alice, path, typed_since):
    alice.write("budget.md", "It is fixed.\n")
    alice.write("archive/budget.md", "The old one.\n")
    alice.write(path, "See [[budget]].\n")
    alice.sync()
    alice.rename("budget.md", "costs")
    alice.write("later.md", "By now [[budget]] means the old one.\n")
    alice.write(path, alice.text(path) + typed_since)
    alice.undo()
    assert alice.text(path) == "See [[budget]].\n" + typed_since.replace("costs", "budget|costs")
    assert "[[archive/budget|budget]]" in alice.text("later.md")


def test_an_operation_on_both_kinds_of_note_is_undone_whole(alice):
    alice.write("private/todo.md", "Mine.\n")
    alice.triage(alice.inbox_add("call the bank").id, to="private/todo.md")
    alice.undo()
    assert (alice.text("private/todo.md"), len(alice.inbox_list().items)) == ("Mine.\n", 1)


def test_of_a_new_note_that_another_added_to_only_real_headings_stay(alice, bob):
    body = "#ops is moving\n\n```sh\n# drop the old db\ndropdb old\n```\n\n## Steps\n\nOne."
    path = alice.capture("concept", "Move", body).path
    alice.sync()
    bob.sync()
    bob.append(path, "Booked for May.")
    bob.sync()
    alice.sync()
    alice.undo()
    text = alice.text(path)
    assert [words in text for words in ("Booked", "#ops", "old db")] == [True, False, False]
