"""Handle the PreToolUse hook: approve the calls of CHORUS's tools that only read.

Claude Code would otherwise ask the person before every tool, even one that is marked as only
reading. Calls that write are still left for the person to allow.
"""

from chorus import lazy
from chorus.config import Config
from chorus.hooks.protocol import Event, HookOutput

_OWN_TOOL = lazy.pattern(r"mcp__(?:plugin_chorus-memory_)?chorus__(\w+)")
_READING_TOOLS = {"load", "recall", "read", "list", "history"}
# Each of these tools only reads, as long as it is given no other arguments than those listed.
_READING_ARGUMENTS = {
    "scope": (),
    "members": (),
    "task": ("assignee", "overdue", "done"),
    "inbox": ("group",),
    "triage": (),
    "conflicts": ("note",),
    "reflect": ("proposals",),
}


def allow_reading(event: Event, config: Config) -> HookOutput:
    """Approve the tool call if it is one of ours that only reads, and otherwise say nothing."""
    match = _OWN_TOOL.fullmatch(event.text("tool_name"))
    tool = match[1] if match else ""
    if tool in _READING_ARGUMENTS:
        arguments = event.tool_input.items()
        given = {key for key, value in arguments if value is not None and value is not False}
        return HookOutput(allows_tool=given.issubset(_READING_ARGUMENTS[tool]))
    return HookOutput(allows_tool=tool in _READING_TOOLS)
