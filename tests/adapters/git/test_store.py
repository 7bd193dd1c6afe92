import errno
import os
import threading

import pytest

from chorus.errors import GitError, Locked, SecretFound, StorageError
from tests.adapters.clones import NOTE, TOKEN
from tests.systems import needs_gits_shell, skip_on_windows


def test_an_operation_is_one_commit_by_its_member(alice):
    alice.write({"a.md": "a", "other.md": None}, "capture")
    commit = alice.history.commits(limit=1)[0]
    assert commit.author == ("alice", "alice", "alice@chorus.invalid")
    assert commit.operation == "capture"
    assert [file[:2] for file in commit.files] == [("added", "a.md"), ("deleted", "other.md")]
    assert alice.git("status", "--porcelain") == ""


def test_the_configured_email_is_used(alice):
    alice.git("config", "user.email", "a@example.org")
    alice.write({"a.md": "a"})
    assert alice.git("log", "-1", "--format=%ae") == alice.history.email() == "a@example.org"


def test_other_changes_stay_as_they_are(alice):
    alice.save("staged.md", "staged")
    alice.git("add", "staged.md")
    alice.save("plan.md", "unstaged")
    alice.write({"a.md": "a"})
    assert alice.git("show", "--format=", "--name-only") == "a.md"
    assert alice.git("status", "--porcelain", "-b").split("\n")[1:] == [
        " M plan.md",
        "A  staged.md",
    ]


def test_a_pending_hand_edit_is_committed_apart(alice):
    alice.save("other.md", "Other.\nBy hand.\n")
    alice.write({"other.md": "Other.\nBy hand.\nBy CHORUS.\n"}, "append")
    assert [each.operation for each in alice.history.commits(limit=2)] == ["append", "hand-edit"]
    assert alice.git("show", "HEAD~:other.md") == "Other.\nBy hand."


def test_a_pending_credential_is_not_committed(alice):
    alice.save("other.md", f"{TOKEN}\n")
    with pytest.raises(SecretFound, match=r"other\.md holds a GitHub token on line 1"):
        alice.write({"other.md": f"{TOKEN}\nMore.\n"})
    assert (alice.text("other.md"), alice.port.unshared()) == (f"{TOKEN}\n", 0)


def test_crlf_is_no_hand_edit(alice):
    alice.save("plan.md", NOTE.replace("\n", "\r\n"))
    alice.write({"plan.md": alice.text("plan.md") + "More.\r\n"})
    assert alice.git("diff", "--numstat", "@{u}").split() == ["1", "0", "plan.md"]
    assert (alice.port.unshared(), alice.git("status", "--porcelain")) == (1, "")


def test_ignored_files_are_written_and_not_committed(alice):
    alice.write({"private/a.md": "a", "b.tmp": "b"})
    assert (alice.text("private/a.md"), alice.port.unshared()) == ("a", 0)


@skip_on_windows("Windows cannot make these names")
@pytest.mark.parametrize("path", [":(top)a.md", "*.md", 'a"b\\c.md', "a\nb.md"])
def test_names_that_mean_something_to_git_are_literal(alice, path):
    alice.write({path: "one"})
    alice.write({path: "two"})
    assert [each.files[0].path for each in alice.history.commits(path=path)] == [path] * 2


@needs_gits_shell
def test_hooks_in_the_vault_do_not_run(alice):
    for hook in ("pre-commit", "reference-transaction", "post-index-change", "pre-push"):
        alice.save(f"hooks/{hook}", "#!/bin/sh\ntouch ran\n")
        (alice.root / "hooks" / hook).chmod(0o755)
    alice.git("config", "core.hooksPath", "hooks")
    alice.write({"a.md": "a"})
    assert alice.sync().pushed == 2
    assert not (alice.root / "ran").exists()


def test_a_write_waits_for_another_git(alice):
    lock = alice.root / ".git/index.lock"
    lock.touch()
    threading.Timer(0.1, lock.unlink).start()
    alice.write({"a.md": "a"})
    assert alice.port.unshared() == 1


def test_a_foreign_index_lock_is_never_removed(alice, mocker):
    mocker.patch("chorus_adapters.git.plumbing.locks.INDEX_WAIT_SECONDS", 0.05)
    (alice.root / ".git/index.lock").touch()
    with pytest.raises(Locked, match=r"index\.lock"):
        alice.write({"a.md": "a"})
    assert (alice.root / ".git/index.lock").exists()
    assert not (alice.root / "a.md").exists()


def test_ref_locks_of_a_killed_git_are_cleared(alice):
    for ref in ("HEAD", "refs/heads/main", "refs/remotes/origin/main"):
        (alice.root / f".git/{ref}.lock").touch()
        os.utime(alice.root / f".git/{ref}.lock", (0, 0))
    alice.write({"a.md": "a"})
    assert (alice.sync().pushed, alice.port.unshared()) == (1, 0)


def test_a_disk_that_fills_up_before_the_commit_only_delays_it(alice, mocker):
    full = mocker.patch("shutil.copy2", side_effect=OSError(errno.ENOSPC, "No space left"))
    with pytest.raises(StorageError, match=r"disk is full.*next write or sync commits it"):
        alice.write({"a.md": "a"}, "capture")
    mocker.stop(full)
    assert alice.sync().pushed == 1
    assert alice.history.commits(limit=1)[0].operation == "capture"


def test_no_commit_is_made_off_a_branch(alice):
    alice.git("switch", "--detach")
    with pytest.raises(GitError, match="no branch"):
        alice.write({"a.md": "a"})
