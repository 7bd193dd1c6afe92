"""Kills, races, editors and remotes that fail."""

import itertools
import os
import shutil
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from chorus.errors import AuthFailed, Locked, PushRejected, StorageError, Unreachable
from chorus_adapters.disk.staging import Stage
from chorus_adapters.git.plumbing.remote import Remote
from tests.adapters.clones import DAILY, NOTE, Clone, converge, git, killed_at
from tests.systems import (
    WINDOWS,
    needs_fork,
    needs_git_over_http,
    needs_gits_shell,
    needs_scripts_on_path,
)
from tests.team import shell_script


def before_first(mocker, owner, name, action):
    real, actions = getattr(owner, name), [action]

    def late(*arguments):
        while actions:
            actions.pop()()
        return real(*arguments)

    mocker.patch.object(owner, name, late)


@needs_fork
@pytest.mark.parametrize("offset", range(3))
def test_a_sync_killed_at_any_step_recovers(alice, bob, remote, tmp_path, offset):
    alice.log("09:00", "alice's")
    alice.write({"plan.md": None, "moved.md": NOTE, "other.md": None})
    alice.sync()
    bob.log("10:00", "bob's")
    bob.save("plan.md", NOTE + "By hand.\n")
    for folder in (bob.root, remote):
        shutil.copytree(folder, tmp_path / "saved" / folder.name)
    for point in itertools.count(offset, 3):
        for folder in (bob.root, remote):
            shutil.rmtree(folder)
            shutil.copytree(tmp_path / "saved" / folder.name, folder)
        if not killed_at(point, bob.sync):
            break
        assert bob.text(DAILY).endswith("[bob] bob's\n")
        bob.save(DAILY, bob.text(DAILY) + "- 11:00 [bob] after the kill\n")
        bob.sync()
        assert [line[2:7] for line in bob.text(DAILY).split("\n")[4:-1]] == [
            "09:00",
            "10:00",
            "11:00",
        ]
        assert bob.text("moved.md") == NOTE + "By hand.\n"
        assert list(bob.store.scan()).count("plan.md") == 0
        assert bob.git("status", "-sb") == "## main...origin/main"
    assert point > 20


@pytest.mark.parametrize("path", ["plan.md", "other.md", "new.md", DAILY])
def test_a_save_during_the_swap_is_kept(alice, bob, mocker, path):
    alice.log("09:00", "first")
    converge(alice, bob)
    alice.log("10:00", "second")
    alice.write({"plan.md": None, "moved.md": NOTE, "other.md": None, "new.md": "New.\n"})
    alice.sync()
    saved = bob.files().get(path, b"") + b"- 11:00 [bob] saved late\n"
    before_first(mocker, Stage, "apply", lambda: bob.save(path, saved))
    bob.sync()
    converge(bob, alice)
    assert alice.text("moved.md" if path == "plan.md" else path).count("saved late") == 1
    assert "second" in alice.text(DAILY)
    assert "New." in alice.text("new.md")


def test_an_editor_that_keeps_saving_loses_nothing(alice, bob):
    bob.log("08:00", "start")
    converge(bob, alice)
    done, saved = threading.Event(), []

    def keep_saving():
        while not done.wait(0.004):
            # Windows refuses to open a file in the moment in which it is being replaced.
            with suppress(PermissionError), (bob.root / DAILY).open("ab") as file:
                saved.append(f"- 12:00 [bob] save {len(saved)}.\n")
                file.write(saved[-1].encode())

    with ThreadPoolExecutor() as pool:
        editor = pool.submit(keep_saving)
        try:
            for number in range(5):
                alice.log("09:00", f"line {number}")
                alice.sync()
                bob.sync()
        finally:
            done.set()
        editor.result()
    converge(bob, alice)
    # On Windows a swap can be slower than the editor, and then a save is kept beside the note.
    note = alice.root / DAILY
    texts = [file.read_text("utf-8") for file in (note.parent.iterdir() if WINDOWS else [note])]
    assert {max(text.count(line) for text in texts) for line in saved} == {1}
    assert alice.text(DAILY).count("[alice]") == 5


def test_members_who_push_at_once_all_get_through(alice, remote, tmp_path):
    clones = [Clone(tmp_path, f"member{number}") for number in range(4)]
    for clone in clones:
        clone.repository.clone(str(remote))
        clone.log("09:00", "here")
    with ThreadPoolExecutor(4) as pool:
        assert [outcome.pushed for outcome in pool.map(Clone.sync, clones)] == [1] * 4
    alice.sync()
    assert alice.text(DAILY).count("here") == 4


def test_a_lost_push_race_is_retried(alice, bob, mocker):
    alice.log("09:00", "first")
    bob.log("10:00", "second")
    before_first(mocker, Remote, "push", alice.sync)
    assert bob.sync()[:2] == (1, 1)


def test_a_push_whose_answer_was_lost_is_not_applied_twice(alice, bob, remote, mocker):
    alice.log("09:00", "first")
    alice.sync()
    bob.log("10:00", "second")

    def push_unheard():
        bob.git("push", remote, "main")
        raise Unreachable("the connection dropped")

    before_first(mocker, Remote, "push", push_unheard)
    with pytest.raises(Unreachable):
        bob.sync()
    assert bob.sync()[:2] == (0, 0)
    assert git(remote, "rev-list", "--count", "main") == "3"


def test_a_slow_remote_holds_up_another_sync_but_no_write(alice, mocker):
    def meanwhile():
        with ThreadPoolExecutor() as pool:
            pool.submit(alice.log, "09:00", "meanwhile").result()
            with pytest.raises(Locked, match="alice-test-1"):
                pool.submit(alice.sync, patience=0.05).result()

    before_first(mocker, Remote, "fetch", meanwhile)
    assert alice.sync().pushed == 1


def test_offline_work_is_committed_and_counted(alice, remote):
    remote.rename(remote.with_name("away"))
    alice.save("a.md", "a")
    with pytest.raises(Unreachable, match="safe on this machine"):
        alice.sync()
    assert alice.port.unshared() == 1


@needs_git_over_http
def test_a_remote_that_never_answers_is_given_up(alice, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        alice.git("remote", "set-url", "origin", f"http://127.0.0.1:{silent.getsockname()[1]}/r")
        with pytest.raises(Unreachable, match="did not answer in time"):
            alice.sync(patience=0.3)


@needs_git_over_http
@pytest.mark.parametrize(
    ("status", "error"), [(401, AuthFailed), (403, AuthFailed), (503, Unreachable)]
)
@pytest.mark.parametrize("login", ["", "alice:hunter2@"])
def test_a_refusal_is_named_without_the_password(alice, monkeypatch, status, error, login):
    class Refuse(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(status)
            self.send_header("WWW-Authenticate", 'Basic realm="vault"')
            self.end_headers()

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Refuse) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        alice.git("remote", "set-url", "origin", f"http://{login}127.0.0.1:{server.server_port}/r")
        with pytest.raises(error) as raised:
            alice.sync()
        server.shutdown()
    assert "hunter2" not in raised.value.message


@needs_scripts_on_path
def test_ssh_is_told_not_to_ask(alice, tmp_path, monkeypatch):
    refuse = 'echo "$*" >> "$0.calls"; echo "Permission denied (publickey)." >&2; exit 255'
    shell_script(tmp_path / "bin/ssh", refuse)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    monkeypatch.delenv("GIT_SSH_COMMAND", raising=False)
    alice.git("remote", "set-url", "origin", "git@localhost:vault.git")
    with pytest.raises(AuthFailed, match="none of your ssh keys"):
        alice.sync()
    calls = (tmp_path / "bin/ssh.calls").read_text().splitlines()
    assert {"BatchMode=yes" in call for call in calls} == {True}


@needs_gits_shell
@pytest.mark.parametrize("hook", ["remote.git/hooks/pre-receive", "alice/.git/hooks/pre-push"])
def test_a_push_against_the_rules_gives_their_reason(alice, tmp_path, hook):
    shell_script(tmp_path / hook, "echo main is protected; exit 1")
    alice.log("09:00", "here")
    with pytest.raises(PushRejected, match=r"rejected \(main is protected[a-z ;-]*\)\. "):
        alice.sync()
    assert alice.port.unshared() == 1


def test_a_lock_left_on_the_remote_is_named_and_not_taken_for_a_race(alice, remote):
    (remote / "refs/heads/main.lock").touch()
    alice.log("09:00", "here")
    with pytest.raises(PushRejected, match=r"main\.lock"):
        alice.sync()
    (remote / "refs/heads/main.lock").unlink()
    assert alice.sync().pushed == 1


@needs_scripts_on_path
@pytest.mark.parametrize("command", ["fast-import", "fetch"])
@pytest.mark.parametrize("words", ["write error. Out of diskspace", "No space left on device"])
def test_a_full_disk_is_named_however_git_words_it(alice, tmp_path, monkeypatch, command, words):
    fail = f'case "$*" in *" {command} "*) echo "fatal: {words}" >&2; exit 128;; esac'
    shell_script(tmp_path / "bin/git", f'{fail}\nexec "{shutil.which("git")}" "$@"')
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    alice.save("a.md", "a")
    with pytest.raises(StorageError, match="disk is full"):
        alice.sync()
