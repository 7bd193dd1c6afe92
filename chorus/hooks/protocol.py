"""Translate between the hook formats of the clients and the one form that our hooks use.

A *client* is the program in which an agent runs, such as Claude Code or Cursor. Clients differ in
their events' names, and in the JSON that they send and expect. The hooks themselves know only
Claude Code's names for the events.
"""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

# Claude Code's name for an event, and this client's where that differs.
_GEMINI_NAMES = {
    "UserPromptSubmit": "BeforeAgent",
    "PostToolUse": "AfterTool",
    "Stop": "AfterAgent",
    "PreCompact": "PreCompress",
}
_CURSOR_NAMES = {"UserPromptSubmit": "beforeSubmitPrompt"}
# The events whose answer a client ignores. Their hooks are skipped, since they would record that
# the agent was told something that it never saw.
_UNHEARD = {
    "codex": {"PreCompact", "PreToolUse"},
    "gemini": {"PreCompact", "PreToolUse"},
    "cursor": {"UserPromptSubmit", "PreToolUse", "PostToolUse", "SubagentStart", "PreCompact"},
    "vscode": {"UserPromptSubmit", "PreCompact"},
}


class Event(NamedTuple):
    """This is one call of a hook. Its properties read a field under any client's name for it."""

    name: str
    client: str
    payload: Mapping[str, Any]  # the JSON object that the client sent on standard input

    def text(self, *keys: str) -> str:
        """Return the first of these fields that holds text, or else an empty text."""
        for key in keys:
            value = self.payload.get(key)
            if value and isinstance(value, str):
                return value
        return ""

    @property
    def session(self) -> str:
        return self.text("session_id", "sessionId", "conversation_id", "transcript_path")

    @property
    def agent(self) -> str:
        """Return the subagent's id, or an empty text for the main agent."""
        return self.text("agent_id")

    @property
    def folder(self) -> str:
        if folder := self.text("cwd"):
            return folder
        roots = self.payload.get("workspace_roots")
        return str(roots[0]) if roots and isinstance(roots, list) else ""

    @property
    def tool_input(self) -> Mapping[str, Any]:
        given = self.payload.get("tool_input")
        return given if isinstance(given, dict) else {}

    @property
    def is_heard(self) -> bool:
        """Return whether this client takes any notice of a hook's answer to this event."""
        return self.name not in _UNHEARD.get(self.client, ())


class HookOutput(NamedTuple):
    """This is a hook's answer, which `written` puts in the client's format."""

    context: str = ""  # for the agent
    for_person: str = ""
    allows_tool: bool = False


def common_name(name: str) -> str:
    """Translate any client's name for an event into Claude Code's."""
    for claude_name, client_name in (*_GEMINI_NAMES.items(), *_CURSOR_NAMES.items()):
        if client_name == name:
            return claude_name
    return name[:1].upper() + name[1:]  # such as `sessionStart`


def client_of(name: str, payload: Mapping[str, Any]) -> str | None:
    """Work out from the event's name and fields which client sent it, or return None.

    `--client` is not enough, since some clients also run the hooks that are set up for Claude Code.
    """
    gemini_names = _GEMINI_NAMES.values()
    if name in gemini_names or payload.get("hook_event_name") in gemini_names:
        return "gemini"
    if "conversation_id" in payload:
        return "cursor"
    if "hookEventName" in payload or "sessionId" in payload:
        return "vscode"
    return "codex" if "turn_id" in payload else None


def written(event: Event, answer: HookOutput) -> str:
    """Return what to print for the client. It is empty if there is nothing to say."""
    if event.name == "PreCompact":
        return answer.context  # Claude Code puts plain text into its request for a summary.
    fields = _for_agent(event, answer) if answer.context or answer.allows_tool else {}
    if answer.for_person and event.client != "cursor":
        fields["systemMessage"] = answer.for_person
    return json.dumps(fields) + "\n" if fields else ""


def _for_agent(event: Event, answer: HookOutput) -> dict[str, object]:
    """Return the JSON fields that carry the answer's context or approval, in the client's format.

    At Stop, a client may take text only as the reason why the agent must not stop yet.
    """
    client, is_stop = event.client, event.name == "Stop"
    if client == "cursor":
        return {"followup_message" if is_stop else "additional_context": answer.context}
    if is_stop and client in ("codex", "gemini"):
        return {"decision": "block" if client == "codex" else "deny", "reason": answer.context}
    specific = {"additionalContext": answer.context}
    if answer.allows_tool:
        specific = {"permissionDecision": "allow", "permissionDecisionReason": "It only reads."}
    elif is_stop and client == "vscode":
        specific = {"decision": "block", "reason": answer.context}
    name = _GEMINI_NAMES.get(event.name, event.name) if client == "gemini" else event.name
    return {"hookSpecificOutput": {"hookEventName": name, **specific}}
