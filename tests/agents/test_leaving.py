"""Nothing depends on an orderly exit."""

import json
import os
import pickle
import signal
import subprocess
import sys

import pytest

from chorus import errors
from chorus.config.files import state_root
from eval.clients.site import processes_with_home
from tests.agents.sessions import added, as_input, linked, wait_until, within
from tests.team import process, shell_script

needs_linux = pytest.mark.skipif(sys.platform != "linux", reason="lists processes in /proc")


@pytest.fixture
def let_push(team, alice, tmp_path):
    """The remote holds every push until this is called."""
    shell_script(
        team.remote / "hooks/pre-receive", f"until [ -e '{tmp_path}/go' ]; do sleep 0.1; done"
    )
    yield (tmp_path / "go").touch
    (tmp_path / "go").touch()


def send(server, **message):
    print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
    return json.loads(server.stdout.readline()) if "id" in message else None


@needs_linux
def test_a_save_is_shared_after_the_server_is_killed_and_no_process_stays(
    team, alice, home, let_push
):
    alice.write("typed.md", "By hand.")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    command = [sys.executable, "-m", "chorus", "mcp"]
    with subprocess.Popen(command, start_new_session=True, **pipes) as server:
        client = {"capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
        send(server, id=1, method="initialize", params={"protocolVersion": "2025-06-18", **client})
        send(server, method="notifications/initialized")
        for tool, arguments in (("log", {"text": "began"}), ("save", {"summary": "Last words"})):
            send(
                server, id=tool, method="tools/call", params={"name": tool, "arguments": arguments}
            )
        os.killpg(server.pid, signal.SIGKILL)
    assert "Last words" not in team.history()

    let_push()
    wait_until(lambda: not processes_with_home(home))
    assert "typed.md" in team.shared_files()
    assert any("last-words" in path for path in team.shared_files())


@needs_linux
def test_session_end_returns_at_once_and_then_pushes_commits_but_no_drafts(
    team, alice, home, let_push
):
    path = alice.capture("decision", "Use Postgres").path
    alice.write("draft.md", "half a thought")
    assert process("hook", "SessionEnd", stdin=as_input()) == (0, "", "")
    assert path not in team.shared_files()

    let_push()
    wait_until(lambda: not processes_with_home(home))
    assert path in team.shared_files()
    assert "draft.md" not in team.shared_files()


@needs_linux
def test_session_start_leaves_a_slow_sync_running_and_its_warning_reaches_the_next_load(
    team, alice, bob, home, let_push
):
    alice.capture("company", "Acme Corp")
    hook = team.remote / "hooks" / "pre-receive"
    hook.chmod(0o644)
    bob.capture("company", "ACME Inc")
    bob.sync()
    hook.chmod(0o755)
    ran = process("hook", "SessionStart", "--vault", alice.root, stdin=as_input())
    assert "The sync goes on" in ran.out

    let_push()
    wait_until(lambda: not processes_with_home(home))
    assert "acme-inc" in " ".join(alice.load(sync=False).notices)
    assert "acme-inc" not in " ".join(alice.load(sync=False).notices)


def test_every_error_survives_the_pipe_from_the_sync_process():
    for kind in errors.ChorusError.__subclasses__():
        for each in (kind, *kind.__subclasses__()):
            error = each.__new__(each)
            errors.ChorusError.__init__(error, "It failed.", notices=["Mind this."])
            copy = pickle.loads(pickle.dumps(error))
            assert (type(copy), copy.message, copy.notices) == (each, "It failed.", error.notices)


@pytest.fixture
def code(alice, tmp_path):
    """A linked repository in which a session has read a file."""
    linked(alice, tmp_path / "billing")
    added("UserPromptSubmit", alice, tmp_path / "billing", prompt="ask Zbigniew")
    added("PostToolUse", alice, tmp_path / "billing", tool_input={"file_path": "src/ledger.py"})
    return tmp_path / "billing"


def unsaved(member):
    return "".join(s.text for s in member.load(sync=False).sections if s.name == "unsaved")


def test_an_unsaved_session_leaves_a_private_stub_for_the_next_load_there(team, alice, code):
    assert unsaved(within(code, alice)) == ""
    added("SessionEnd", alice, code)
    assert unsaved(alice) == ""
    added("SubagentStart", alice, code, session_id="another", agent_id="a")
    stub = unsaved(within(code, alice))
    assert stub.endswith("in Billing, on the branch main, touched src/ledger.py")
    assert unsaved(within(code, alice)) == ""
    alice.sync()
    assert "ledger.py" not in team.history()


def test_a_session_whose_client_was_killed_counts_as_ended_after_an_hour(alice, code):
    for file in state_root().glob("*/sessions/alice/*/place"):
        os.utime(file, (0, file.stat().st_mtime - 3700))
    assert "src/ledger.py" in unsaved(within(code, alice))


def test_a_saved_session_leaves_no_stub(alice, code):
    within(code, alice).save("Done", sync=False)
    added("SessionEnd", alice, code)
    assert unsaved(within(code, alice)) == ""
