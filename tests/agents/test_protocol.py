"""Each client's events are understood, and answered in the form that it documents."""

import pytest

from chorus import hooks
from chorus.hooks.protocol import Event
from tests.agents.sessions import as_input
from tests.team import process


def printed(*words, **payload):
    ran = process("hook", *words, stdin=as_input(**payload))
    assert (ran.status, ran.err) == (0, "")
    return ran.json if ran.out else None


def test_the_reminder_to_save_comes_in_each_clients_form(alice, monkeypatch):
    monkeypatch.setenv("CHORUS_REFLECT_MIN_TURNS", "2")
    assert printed("Stop", turn_id="1") is None
    codex = printed("Stop", turn_id="2")
    assert codex == {"decision": "block", "reason": codex["reason"]}

    monkeypatch.setenv("CHORUS_REFLECT_MIN_TURNS", "1")
    assert printed("AfterAgent", session_id="g") == {**codex, "decision": "deny"}
    assert printed("stop", session_id=None, conversation_id="c") == {
        "followup_message": codex["reason"]
    }
    assert printed("Stop", "--client", "vscode", session_id="v") == {
        "hookSpecificOutput": {"hookEventName": "Stop", **codex}
    }


def test_context_comes_in_each_clients_form_and_only_where_it_is_heard(alice):
    alice.capture("decision", "Never deploy on Fridays")
    assert printed("UserPromptSubmit", "--client", "vscode", prompt="deploy it") is None
    specific = printed("BeforeAgent", prompt="deploy it")["hookSpecificOutput"]
    assert specific["hookEventName"] == "BeforeAgent"
    assert "Fridays" in specific["additionalContext"]
    cursor = printed("sessionStart", conversation_id="c", workspace_roots=[str(alice.root)])
    assert "You work for alice" in cursor["additional_context"]
    assert process("hook", "PreCompact", stdin=as_input()).out.startswith("In the summary")


def test_a_missing_set_up_is_shown_to_the_person_at_the_start_and_never_again():
    assert "chorus join" in printed("SessionStart")["systemMessage"]
    given = {"prompt": "deploy billing", "tool_input": {"file_path": "a.py"}}
    for name in set(hooks.HOOKS) - {"SessionStart"}:
        assert not any(hooks.answer(Event(name, "claude-code", given), {})), name


@pytest.mark.parametrize("odd", [5, [], ["x"], {"a": 1}, "\0\ud800"])
def test_fields_of_the_wrong_type_break_no_hook(alice, odd):
    alice.git("remote", "remove", "origin")
    fields = ("session_id", "cwd", "prompt", "transcript_path", "tool_name", "workspace_roots")
    payload = {**dict.fromkeys(fields, odd), "tool_input": {"file_path": odd, "command": odd}}
    for name in ("UserPromptSubmit", "PostToolUse", "PreToolUse", "Stop"):
        assert not any(hooks.answer(Event(name, "claude-code", payload), {})), name


@pytest.mark.parametrize(
    ("tool", "arguments", "is_allowed"),
    [
        ("mcp__plugin_chorus-memory_chorus__recall", {"query": "x"}, True),
        ("mcp__chorus__scope", {}, True),
        ("mcp__chorus__scope", {"text": "x"}, False),
        ("mcp__chorus__reflect", {"proposals": [], "apply": False}, True),
        ("mcp__chorus__reflect", {"proposals": [], "apply": "true"}, False),
        ("mcp__chorus__task", {"assignee": "bob"}, True),
        ("mcp__chorus__task", {"id": "1a2b", "assignee": "bob"}, False),
        ("mcp__chorus__capture", {}, False),
        ("mcp__other__recall", {}, False),
        ("Bash", {"command": "chorus recall x"}, False),
    ],
)
def test_only_reading_is_allowed_without_asking(tool, arguments, is_allowed):
    event = Event("PreToolUse", "claude-code", {"tool_name": tool, "tool_input": arguments})
    assert hooks.answer(event, {}).allows_tool == is_allowed
