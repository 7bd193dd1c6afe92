"""Writes that are made while plain git has left a merge unfinished."""

import pytest
import yaml

from chorus.errors import InvalidNote, NotFound, SecretFound
from tests.fakes import github_token
from tests.team import sync_all

INBOX = "inbox/captures/group.md"


@pytest.fixture(autouse=True)
def _unfinished_merge(alice, bob):
    """Bob's pull has merged the inbox, and has stopped on a conflict in the plan."""
    alice.write("plan.md", "We ship soon.\n")
    alice.write("budget.md", "It is fixed.\n")
    alice.inbox_add("order paper", group=True)
    sync_all(alice, bob)
    alice.write("plan.md", "We ship on Monday.\n")
    alice.inbox_add("renew the domain", group=True)
    alice.sync()
    bob.write("plan.md", "We ship on Friday.\n")
    bob.commit()
    bob.git("pull", "--no-rebase", check=False)
    assert (bob.root / ".git/MERGE_HEAD").exists()


def delete_line(member, words):
    lines = member.text(INBOX).splitlines(keepends=True)
    member.write(INBOX, "".join(line for line in lines if words not in line))


def operations(member, path):
    """The operations that changed a file, oldest first."""
    trailer = "--format=%(trailers:key=Chorus-Operation,valueonly)"
    return member.git("log", "--reverse", "--no-merges", trailer, "--", path).split()


def properties(member, path):
    before, block, _ = member.text(path).split("---\n")
    assert before == ""
    return yaml.safe_load(block) or {}


def test_each_write_gets_its_own_commit_and_so_does_a_hand_edit_between_them(alice, bob):
    bob.append("budget.md", "Legal has agreed.")
    bob.replace("budget.md", "fixed", "tight")
    bob.edit("budget.md", set={"status": "final"})
    written = bob.text("budget.md")
    sync_all(bob, alice)
    assert operations(alice, "budget.md")[1:] == ["append", "hand-edit", "edit"]
    assert alice.text("budget.md") == written
    assert bob.git("status", "--porcelain") == ""


@pytest.mark.parametrize("deleted", ["before the write", "after the write"])
def test_a_write_does_not_make_a_deletion_look_like_an_old_copy(alice, bob, deleted):
    if deleted == "before the write":
        delete_line(bob, "renew the domain")
    bob.inbox_add("call the bank", group=True)
    delete_line(bob, "renew the domain")
    assert [removal.kind for removal in bob.sync().removals] == ["entries"]
    alice.sync()
    assert "call the bank" in alice.text(INBOX)


def test_an_old_copy_is_still_recognised(bob):
    delete_line(bob, "renew the domain")
    bob.write(INBOX, bob.text(INBOX) + "\nSome fresh thought.\n")
    bob.inbox_add("call the bank", group=True)
    assert [removal.kind for removal in bob.sync().removals] == ["old-copy"]


def test_a_write_to_the_note_in_conflict_is_kept(alice, bob):
    bob.append("plan.md", "Legal has agreed.")
    bob.append("budget.md", "Hiring is frozen.")
    sync_all(bob, alice)
    for words in ("Monday", "Friday", "Legal has agreed."):
        assert alice.text("plan.md").count(words) == 1, words
    assert "<<<<<<<" not in alice.git("log", "-p", "-m")
    assert operations(alice, "budget.md")[1:] == ["append"]


@pytest.mark.parametrize(
    "commands",
    [
        ["add budget.md"],
        ["add -A", "commit --no-edit"],
        ["add plan.md", "commit --no-edit"],
        ["merge --abort"],
        ["merge --abort", "pull --no-rebase"],
        ["gc --prune=now"],
    ],
    ids=", ".join,
)
def test_whatever_git_does_next_each_write_arrives_once(alice, bob, commands):
    bob.append("budget.md", "Legal has agreed.")
    bob.append("budget.md", "Hiring is frozen.")
    for command in commands:
        bob.git(*command.split(), check=False)
    bob.append("budget.md", "Sales wants a demo.")
    assert bob.sync().removals == alice.sync().removals == ()
    for words in ("Legal has agreed.", "Hiring is frozen.", "Sales wants a demo."):
        assert alice.text("budget.md").count(words) == 1, words
        assert f"\n-{words}" not in alice.git("log", "-p", "--", "budget.md")


def test_a_write_that_git_has_discarded_is_not_shared(team, bob):
    bob.append("budget.md", "Legal has agreed.")
    bob.git("reset", "--hard")
    bob.git("pull", "--no-rebase", check=False)
    bob.sync()
    assert "Legal has agreed." not in team.history()


def test_a_write_shares_no_private_note_and_no_credential(team, bob):
    bob.write("private/diary.md", "Dear diary.\n")
    bob.append("private/diary.md", "A quiet day.")
    bob.write("budget.md", f"The key is {github_token()}\n")
    with pytest.raises(SecretFound):
        bob.append("budget.md", "Legal has agreed.")
    bob.sync()
    assert "quiet day" not in team.history()
    assert "The key is" not in team.history()


@pytest.mark.parametrize("undone_in_the_merge", [0, 1, 2])
def test_undo_takes_back_one_write_after_another(bob, undone_in_the_merge):
    bob.append("budget.md", "Legal has agreed.")
    bob.append("budget.md", "Hiring is frozen.")
    for _ in range(undone_in_the_merge):
        bob.undo()
    bob.sync()
    for _ in range(2 - undone_in_the_merge):
        bob.undo()
    assert bob.text("budget.md") == "It is fixed.\n"
    with pytest.raises(NotFound, match="has no operation to undo"):
        bob.undo()


def test_undo_also_takes_back_the_private_part_of_such_a_write(bob):
    bob.write("private/diary.md", "See [[budget]].\n")
    bob.rename("budget.md", "costs")
    assert "[[costs" in bob.text("private/diary.md")
    bob.sync()
    bob.undo()
    assert bob.text("private/diary.md") == "See [[budget]].\n"
    assert bob.text("budget.md") == "It is fixed.\n"


def test_undo_takes_back_a_later_private_write_first(bob):
    bob.write("private/diary.md", "Dear diary.\n")
    bob.append("budget.md", "Legal has agreed.")
    bob.append("private/diary.md", "A quiet day.")
    bob.sync()
    assert [bob.undo().paths for _ in range(2)] == [("private/diary.md",), ("budget.md",)]


@pytest.mark.parametrize("first_write", ["before the merge", "in the merge"])
def test_undo_skips_nothing_after_a_write_to_the_note_in_conflict(bob, first_write):
    if first_write == "before the merge":
        bob.git("merge", "--abort")
    bob.append("budget.md", "Hiring is frozen.")
    bob.git("pull", "--no-rebase", check=False)
    bob.append("plan.md", "Legal has agreed.", heading="News")
    bob.sync()
    assert [bob.undo().paths for _ in range(2)] == [("plan.md",), ("budget.md",)]
    assert "Legal has agreed." not in bob.text("plan.md")


@pytest.mark.parametrize("path", ["budget.md", "plan.md"], ids=["merged", "in conflict"])
def test_a_write_that_was_undone_in_the_merge_is_not_undone_again(alice, bob, path):
    bob.git("merge", "--abort")
    bob.inbox_add("call the bank", group=True)
    bob.git("pull", "--no-rebase", check=False)
    bob.edit(path, set={"owner": "alice"})
    bob.undo()
    sync_all(bob, alice)
    alice.edit(path, set={"owner": "alice"})
    sync_all(alice, bob)
    assert bob.undo().paths == (INBOX,)
    assert "owner: alice" in bob.text(path)


@pytest.mark.parametrize("value", ["carol", None], ids=["set", "unset"])
@pytest.mark.parametrize(
    ("style", "typed"),
    [
        ("merge", "---\nowner: bob\n---\n"),
        ("diff3", "---\nowner: bob\n---\n"),
        ("merge", "A word first.\n\n"),
    ],
    ids=["markers inside", "markers around both", "markers around theirs"],
)
def test_a_conflict_among_the_properties_is_left_to_sync(alice, bob, style, typed, value):
    sync_all(bob, alice)
    alice.write("budget.md", "---\nteam: sales\n---\nIt is fixed.\n")
    bob.write("budget.md", f"{typed}It is fixed.\n")
    alice.sync()
    bob.commit()
    bob.git("-c", f"merge.conflictStyle={style}", "pull", "--no-rebase", check=False)
    with pytest.raises(InvalidNote, match=r"conflict markers.*Run `chorus sync`"):
        bob.edit("budget.md", set={"team": value})
    bob.sync()
    assert properties(bob, "budget.md")["team"] == "sales"
    bob.edit("budget.md", set={"team": value})
    assert properties(bob, "budget.md").get("team") == value
