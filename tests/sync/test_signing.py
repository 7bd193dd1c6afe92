"""Commits are signed where git is set to sign, and only by their own member."""

import shutil
import subprocess
import tempfile

import pytest

from chorus import Chorus
from chorus.errors import GitError
from tests.signing import needs_ssh_keygen, signing_member
from tests.team import Member, git, process, sync_all

pytestmark = needs_ssh_keygen


@pytest.fixture
def alice(team):
    return signing_member(team, "alice")


def test_the_first_commit_a_write_and_a_hand_edit_are_signed(team, alice):
    alice.log("wrote")
    assert alice.key.signed(alice.root) == [True, True]
    alice.write("typed.md", "By hand.\n")
    alice.sync()
    assert alice.key.signed(team.remote) == [True, True, True]
    assert alice.git("status", "--porcelain") == ""
    assert alice.git("rev-parse", "HEAD") == git(team.remote, "rev-parse", "HEAD")


def test_a_replay_is_signed_and_keeps_its_author_time_and_message(team, alice, bob):
    alice.log("mine")
    facts = ("log", "-1", "--format=%an %ae %ad %B")
    before = alice.git(*facts)
    bob.log("theirs")
    bob.sync()
    assert alice.sync().notices == ()
    assert alice.key.signed(team.remote, "-2") == [True, False]
    assert git(team.remote, *facts) == before
    assert (alice.sync().pushed, alice.sync().notices) == (0, ())


def test_with_a_locked_key_a_write_succeeds_and_the_next_sync_signs_it(team, alice, bob):
    alice.key.lock()
    assert process("log", "while locked", "--vault", alice.root).status == 0
    assert alice.key.signed(alice.root, "-1") == [False]
    path = bob.log("meanwhile").path
    bob.sync()
    with pytest.raises(GitError, match="ssh-add"):
        alice.sync()
    assert "meanwhile" in alice.text(path)
    assert "while locked" not in team.history()
    alice.key.unlock()
    alice.sync()
    assert "while locked" in team.history()
    assert alice.key.signed(team.remote, "-1") == [True]


def test_a_key_that_never_answers_delays_one_write_only(alice, tmp_path, mocker):
    mocker.patch("chorus_adapters.git.plumbing.signing.WRITE_WAIT_SECONDS", 1)
    program, calls = tmp_path / "asks-forever", tmp_path / "calls"
    program.write_text(f"#!/bin/sh\necho called >> '{calls}'\nsleep 600\n")
    program.chmod(0o755)
    alice.git("config", "gpg.ssh.program", str(program))
    assert alice.log("one").changed
    assert alice.log("two").changed
    assert calls.read_text() == "called\n"
    alice.git("config", "--unset", "gpg.ssh.program")
    alice.sync()
    alice.log("three")
    assert all(alice.key.signed(alice.root))


def test_another_member_who_writes_in_the_clone_is_not_signed_for(team, alice, bob):
    Member.at(alice.root, "bob").log("as a guest")
    alice.log("my own")
    bob.capture("project", "Apollo")
    sync_all(bob, alice)
    assert git(team.remote, "log", "-3", "--format=%an").split() == ["alice", "bob", "bob"]
    assert alice.key.signed(team.remote, "-3") == [True, False, False]


def test_a_forgery_that_is_shared_again_after_a_forced_push_is_not_signed(team, alice, bob):
    bob.write("promise.md", "I owe Bob a car.\n")
    bob.git("add", "-A")
    bob.git("commit", "-m", "forged", "--author", "alice <alice@example.com>")
    bob.git("push")
    alice.sync()
    bob.git("reset", "--hard", "HEAD~")
    bob.commit("in its place")
    bob.git("push", "--force")
    alice.sync()
    assert alice.key.signed(team.remote, "--", "promise.md") == [False]


def test_signing_a_merge_that_dropped_work_does_not_double_its_repair(team, alice, bob):
    path = bob.log("dropped once").path
    bob.sync()
    alice.git("config", "commit.gpgsign", "false")
    alice.write("typed.md", "By hand.\n")
    alice.commit()
    alice.git("fetch")
    alice.git("merge", "-s", "ours", "-m", "merge", "origin/main")
    alice.key.use_in(alice.root)
    alice.sync()
    assert all(alice.key.signed(team.remote, "--author=alice"))
    assert bob.sync().pushed == 0
    assert bob.text(path).count("dropped once") == 1
    assert bob.lint(commits="HEAD").passed


@pytest.mark.skipif(not shutil.which("gpg") or not shutil.which("gpgv"), reason="needs GnuPG")
def test_an_openpgp_key_is_found_by_its_address_listed_and_verified(team, home, monkeypatch):
    with tempfile.TemporaryDirectory() as keyring:  # The agent's socket needs a short path.
        monkeypatch.setenv("GNUPGHOME", keyring)
        make = ["--quick-generate-key", "Carol Jones <carol@example.com>", "ed25519"]
        subprocess.run(["gpg", "--batch", "--passphrase", "", *make], check=True)
        try:
            git(home, "config", "--global", "user.email", "carol@example.com")
            git(home, "config", "--global", "commit.gpgsign", "true")
            team.found("carol").log("signed")
            assert git(team.folder / "carol", "log", "--format=%G?").split() == ["G", "G"]
        finally:
            subprocess.run(["gpgconf", "--kill", "gpg-agent"], check=True)
    changes = Chorus.open(team.folder / "carol").history().changes
    assert [change.verified for change in changes] == [True, True]
