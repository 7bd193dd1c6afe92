import os

import pytest

from chorus.errors import NoGit, Unreachable, UsageError
from chorus_adapters.git.repository import GitRepository
from tests.adapters.clones import Clone, git


def test_a_missing_git_is_named(alice, monkeypatch, tmp_path):
    alice.repository.require_git()
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(NoGit):
        alice.repository.require_git()


def test_a_folder_inside_a_repository_is_nested(alice):
    assert GitRepository(alice.root / "not/yet", 1).is_nested()
    assert not alice.repository.is_nested()


def test_a_clone_finds_the_branch_that_was_pushed(alice, remote, tmp_path):
    git(remote, "symbolic-ref", "HEAD", "refs/heads/never-pushed")
    carol = Clone(tmp_path, "carol")
    carol.repository.clone(str(remote))
    assert carol.files() == alice.files()
    assert carol.git("status", "-sb") == "## main...origin/main"


def test_a_failed_clone_leaves_nothing(tmp_path):
    with pytest.raises(Unreachable):
        GitRepository(tmp_path / "a/b", 5).clone(str(tmp_path / "missing.git"))
    assert not (tmp_path / "a").exists()


def test_a_clone_needs_an_empty_folder(alice, remote):
    with pytest.raises(UsageError, match="not empty"):
        alice.repository.clone(str(remote))


def test_a_remote_is_empty_until_the_first_push(remote, tmp_path, request):
    repository = GitRepository(tmp_path / "new", 5)
    assert repository.remote_is_empty(str(remote))
    request.getfixturevalue("alice")
    assert not repository.remote_is_empty(str(remote))


def test_an_existing_remote_is_never_replaced(alice, remote):
    assert alice.repository.prepare(str(remote)) == []
    assert "keeps its remote" in alice.repository.prepare("elsewhere.git")[0]
    assert alice.repository.remote() == str(remote)


def test_would_share_honours_both_kinds_of_pattern_and_writes_nothing(tmp_path):
    carol = Clone(tmp_path, "carol")
    for path in ("a.md", "old.bak", "private/b.md", ".obsidian/workspace.json"):
        carol.save(path, "text")
    carol.save(".gitignore", "*.bak\n")
    assert carol.repository.would_share([".obsidian/work*"]) == [".gitignore", "a.md"]
    assert ".git" not in os.listdir(carol.root)
