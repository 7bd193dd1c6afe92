import json

import pytest

from chorus.hooks.transcript import read_transcript
from tests.team import process


def hook(event, **payload):
    ran = process("hook", event, stdin=json.dumps({"session_id": "s", **payload}).encode())
    assert ran.status == 0
    return ran.json["hookSpecificOutput"]["additionalContext"] if ran.out else None


def said(content, **more):
    return {"type": "user", "message": {"content": content}, **more}


def used(name, **arguments):
    block = {"type": "tool_use", "name": name, "input": arguments}
    return {"type": "assistant", "message": {"content": [block]}}


@pytest.fixture
def stop(alice, tmp_path, monkeypatch):
    monkeypatch.setenv("CHORUS_REFLECT_MIN_TURNS", "3")

    def stop(*rows, **payload):
        file = tmp_path / "transcript.jsonl"
        file.write_text('{"user": broken\n' + "\n".join(map(json.dumps, rows)))
        return hook("Stop", transcript_path=str(file), **payload)

    return stop


TURNS = [said("one"), said([{"type": "text", "text": "two"}]), said("how do I chorus save x?")]


def test_session_start_loads_the_vault_of_its_folder_within_the_cap(alice, bob):
    alice.prefer("Alice likes tea.")
    alice.write(alice.log("x").path, "## Agent Log\n" + "- 10:00 [bob] 😀 and words\n" * 5000)
    context = hook("SessionStart", cwd=str(alice.root))
    assert "Alice likes tea." in context
    assert "left out" in context
    assert len(context.encode("utf-16-le")) / 2 < 10_000


def test_session_start_says_what_is_missing():
    assert "chorus join" in hook("SessionStart")


def test_session_start_goes_on_offline(team, alice):
    with team.outage():
        context = hook("SessionStart")
    assert "You work for alice" in context
    assert "Not synced" in context


@pytest.mark.parametrize("words", [["Stop"], ["SessionStart"], ["Other"], [], ["Stop", "--wat"]])
def test_a_hook_exits_0_on_any_input(alice, words):
    for stdin in (b"\xff{", b'{"cwd": [], "transcript_path": "/", "session_id": {}}'):
        ran = process("hook", *words, stdin=stdin)
        assert ran.status == 0
        assert "Traceback" not in ran.err


def test_stop_suggests_once_after_enough_real_turns(stop):
    noise = [
        said([{"type": "tool_result", "content": "x"}]),
        said("x", isMeta=True),
        said("x", isSidechain=True),
        said("x", origin={"kind": "task"}),
        said("<local-command-stdout>x"),
    ]
    assert stop(*TURNS[:2], *noise) is None
    assert stop(*TURNS, stop_hook_active=True) is None
    assert "/chorus-save" in stop(*TURNS)
    assert stop(*TURNS, *TURNS) is None
    assert stop(*TURNS, session_id="another") is not None


@pytest.mark.parametrize(
    "save",
    [
        used("mcp__plugin_chorus-memory_chorus__save", summary="x"),
        used("Bash", command='python3 "/p/chorus_launcher.py" save "x"'),
        used("Bash", command='sh "/p/chorus_launcher.sh" save "x"'),
    ],
)
def test_stop_is_silent_in_a_saved_session(stop, save):
    assert stop(*TURNS, save) is None


def test_a_save_counts_only_for_sessions_that_had_begun(alice, stop):
    hook("SessionStart", session_id="earlier")
    alice.save("From a terminal")
    hook("SessionStart", session_id="later")
    assert stop(*TURNS, session_id="earlier") is None
    assert stop(*TURNS, session_id="later") is not None


@pytest.mark.parametrize("has_failed", [False, True])
def test_a_save_that_failed_is_no_save(tmp_path, has_failed):
    blocks = [
        {"type": "tool_use", "id": "t1", "name": "mcp__chorus__save", "input": {}},
        {"type": "tool_result", "tool_use_id": "t1", "is_error": has_failed},
    ]
    rows = [json.dumps({"message": {"content": [block]}}) for block in blocks]
    (tmp_path / "transcript").write_text("\n".join(rows))
    assert read_transcript(str(tmp_path / "transcript"), 1).saved != has_failed
