import os
import subprocess
import sys

import pytest

from chorus.errors import NoGit, Unreachable, UsageError
from chorus_adapters.git.repository import GitRepository
from tests.adapters.clones import Clone, git
from tests.fakes import github_token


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


@pytest.mark.parametrize(
    "url", ["host.invalid:a\\b #1;.git", "host.invalid:$HOME/x.git", "ssh://[::1]/x.git"]
)
def test_a_folder_and_an_address_are_taken_literally(tmp_path, url):
    repository = GitRepository(tmp_path / "$HOME", 5)
    repository.prepare(url)
    assert git(tmp_path / "$HOME", "config", "remote.origin.url") == url


def test_setting_up_is_traced_without_credentials(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("CHORUS_TRACE", "1")
    token = github_token()
    GitRepository(tmp_path / "new", 5).prepare(f"https://me:{token}@host.invalid/x.git")
    traced = capsys.readouterr().err
    assert "git init" in traced
    assert "git remote add -- origin https://host.invalid/x.git" in traced
    assert token not in traced


def test_setting_up_from_another_gits_hook_leaves_that_repository_alone(
    alice, tmp_path, monkeypatch
):
    config = (alice.root / ".git/config").read_bytes()
    with monkeypatch.context() as hook:
        hook.setenv("GIT_DIR", str(alice.root / ".git"))
        hook.setenv("GIT_WORK_TREE", str(alice.root))
        GitRepository(tmp_path / "bare.git", 5).create_bare()
        GitRepository(tmp_path / "new", 5).prepare(str(tmp_path / "bare.git"))
    assert (alice.root / ".git/config").read_bytes() == config
    assert git(tmp_path / "new", "config", "remote.origin.url") == str(tmp_path / "bare.git")
    assert git(tmp_path / "bare.git", "rev-parse", "--is-bare-repository") == "true"


@pytest.mark.parametrize(("backend", "status"), [("git", 2), ("folder", 0)])
def test_without_git_init_names_the_cause_or_makes_a_plain_folder(tmp_path, backend, status):
    words = ["init", "vault", "--group", "acme", "--member", "alice", "--backend", backend]
    ran = subprocess.run(
        [sys.executable, "-m", "chorus", *words],
        cwd=tmp_path,
        env={**os.environ, "PATH": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert ran.returncode == status
    assert ("Git was not found" in ran.stderr) == (backend == "git")
