import random

import pytest

from chorus.errors import UsageError
from chorus_adapters.git.history import GitHistory
from tests.adapters.clones import NOTE, converge


def test_a_folder_without_commits_has_no_history(tmp_path):
    history = GitHistory(tmp_path)
    assert (history.head(), history.commits(), history.creators(None)) == (None, [], {})


def test_heads_are_found_in_packed_refs_and_linked_work_trees(alice, tmp_path):
    alice.write({"a.md": "a"})
    alice.git("pack-refs", "--all")
    alice.git("worktree", "add", "-b", "side", tmp_path / "linked")
    head, shared = alice.git("rev-parse", "HEAD", "@{u}").split()
    assert (alice.history.head(), alice.history.shared_head()) == (head, shared)
    assert GitHistory(tmp_path / "linked").head() == head


def test_a_note_is_followed_across_a_rename(alice):
    alice.write({"plan.md": None, "new.md": NOTE}, "rename")
    commits = alice.history.commits(path="new.md")
    assert [commit.operation for commit in commits] == ["rename", "init"]
    assert commits[0].files == (("renamed", "new.md", "plan.md"),)


@pytest.mark.parametrize("revisions", ["nothing..HEAD", "--output=x", "f" * 40 + "..HEAD"])
def test_a_bad_range_is_a_usage_error(alice, revisions):
    with pytest.raises(UsageError):
        alice.history.commits(revisions)
    assert not (alice.root / "x").exists()


def test_a_renamed_note_keeps_its_creator(alice, bob):
    since = bob.history.head()
    bob.write({"plan.md": None, "new.md": NOTE, "bobs.md": "Bob's."})
    for creators in (bob.history.creators(start) for start in (None, since, "f" * 40)):
        assert (creators["new.md"].member, creators["bobs.md"].member) == ("alice", "bob")


def test_blame_names_each_line(alice, bob):
    bob.write({"other.md": "Other.\nBob's.\n"})
    converge(bob, alice)
    alice.save("other.md", "Other.\nBob's.\nDraft.\n")
    lines = [
        (line.text, line.author and line.author.member) for line in alice.history.blame("other.md")
    ]
    assert lines == [("Other.", "alice"), ("Bob's.", "bob"), ("Draft.", None)]


def test_files_at_reads_an_old_version(alice):
    alice.write({"other.md": None})
    places = [("HEAD~", "other.md"), ("HEAD", "other.md")]
    assert list(alice.history.files_at(places)) == [b"Other.\n", None]


def test_a_long_history_is_blamed_as_git_blames_it(alice):
    dice = random.Random(1)
    lines = [f"Line {number}.\n" for number in range(10)]
    for number in range(40):
        at = dice.randrange(len(lines) + 1)
        lines[at : at + dice.randrange(2)] = [
            f"Change {number}.{n}\n" for n in range(dice.randrange(1, 3))
        ]
        alice.write({"plan.md": f"---\nupdated: {number // 3}\n---\n{''.join(lines)}"})
    alice.save("plan.md", alice.text("plan.md").replace("Change 39.0\n", "Change 39.0\nA draft.\n"))
    by_git = [line.split()[0] for line in alice.git("blame", "-l", "--root", "plan.md").split("\n")]
    assert [line.commit or "0" * 40 for line in alice.history.blame("plan.md")] == by_git


def test_a_note_that_was_just_committed_is_not_counted_as_uncommitted(alice):
    alice.write({"a.md": "one", "b b.MD": "two", "c.md": "three\r\n"})
    assert alice.history.uncommitted() == []
    (alice.root / "b b.MD").write_text("changed")
    assert alice.history.uncommitted() == ["b b.MD"]
