import pytest

from chorus.errors import InvalidNote, NotFound, Unsupported
from tests.team import Member, sync_all


def test_history_and_blame_reach_across_a_rename(alice, bob):
    alice.capture("project", "Gemini", "Looks much alike.")
    alice.capture("project", "Apollo and its long subtitle", "To the moon.")
    sync_all(alice, bob)
    bob.write(
        "projects/apollo-and-its-long-subtitle.md",
        bob.text("projects/apollo-and-its-long-subtitle.md") + "And back again.\n",
    )
    bob.rename("Apollo and its long subtitle", "Artemis, with quite another long subtitle")
    name = "Apollo and its long subtitle"
    assert [(c.member, c.operation) for c in bob.history(name).changes] == [
        *(("bob", "rename"), ("bob", "hand-edit"), ("alice", "capture"))
    ]
    said = {change.text: change.member for change in bob.history(name, blame=True).changes}
    assert (said["To the moon."], said["And back again."]) == ("alice", "bob")


def test_a_deleted_note_still_has_its_history(alice):
    path = alice.capture("project", "Apollo").path
    alice.undo()
    assert [change.operation for change in alice.history(path).changes] == ["undo", "capture"]


def test_undo_walks_back_through_my_operations_by_new_commits(alice):
    alice.write("Plan.md", "\ufeffOne\r\nTwo")
    alice.sync()
    states = []
    for operation in (
        lambda: alice.capture("project", "Apollo", "See [[Plan]]"),
        lambda: alice.append("Plan", "Three"),
        lambda: alice.scope("Moon"),
        lambda: alice.rename("Plan", "Scheme"),
        lambda: alice.merge("Scheme", "Apollo"),
        lambda: alice.save("Done", sync=False),
    ):
        states.append({p: d.replace(b"\r", b"") for p, d in alice.files().items()})
        operation()
    for state in reversed(states):
        alice.undo()
        assert {p: d.replace(b"\r", b"") for p, d in alice.files().items()} == state
    with pytest.raises(NotFound):
        alice.undo()


@pytest.mark.parametrize("kind", ["capture", "append", "log", "inbox"])
def test_undo_keeps_what_others_added_since(alice, bob, kind):
    alice.capture("project", "Apollo", "A mistake." if kind == "capture" else "Fine.")
    write = {
        "log": lambda member, text: member.log(text),
        "inbox": lambda member, text: member.inbox_add(text, group=True),
    }.get(kind, lambda member, text: member.append("Apollo", text))
    if kind != "capture":
        write(alice, "A mistake.")
    sync_all(alice, bob)
    path = write(bob, "Worth keeping.").path
    sync_all(bob, alice)
    alice.undo()
    sync_all(alice, bob)
    assert "A mistake." not in bob.text(path)
    assert "[bob] Worth keeping." in bob.text(path)
    assert bob.lint(commits="HEAD", strict=True).passed


def test_undo_follows_a_rename_by_someone_else(alice, bob):
    alice.capture("project", "Apollo")
    alice.append("Apollo", "A mistake.")
    sync_all(alice, bob)
    path = bob.rename("Apollo", "Artemis").path
    sync_all(bob, alice)
    assert alice.undo().paths == (path,)
    assert "A mistake." not in alice.text(path)


def test_undo_refuses_where_my_words_were_reworded(alice):
    path = alice.capture("project", "Apollo", "We ship on Monday.").path
    alice.edit(path, old="Monday", new="Friday")
    alice.write(path, alice.text(path).replace("Friday", "Sunday"))
    with pytest.raises(InvalidNote, match="changed since"):
        alice.undo()
    assert "Sunday" in alice.text(path)


def test_without_git_history_says_so(alice):
    with pytest.raises(Unsupported, match="git history"):
        Member.at(alice.root, "alice", backend="folder").history()
