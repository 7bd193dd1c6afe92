"""Read a Claude Code transcript, to count its turns, list its files and see if it was saved.

The Stop and SessionEnd hooks use this. The format is unofficial, so odd lines are skipped.

A transcript has one JSON object, a *row*, on each line. A row's message is a list of *blocks*, each
a text, a tool call or a tool's result. A *turn* is a message that a person typed. The session
counts as *saved* if it called CHORUS's `save`, as a tool or as a command, and that did not fail.
"""

import json
import os
from collections.abc import Iterator
from datetime import datetime
from typing import Any, NamedTuple

from chorus import lazy

# A row with one of these flags was not typed by a person.
_NOT_HUMAN = ("isMeta", "isSidechain", "isCompactSummary")
_WRITTEN_BY_THE_CLIENT = (
    "<local-command-",
    "<system-reminder",
    "<task-notification",
    "[Request int",
)
_SAVE_TOOL = lazy.pattern(r"mcp__.*chorus.*__save")
_SAVE_COMMAND = lazy.pattern(
    r"""(?:\bchorus|chorus_launcher\.(?:py|sh)|\$LAUNCHER)["']? +save +(?!-h|--help)"""
)


class Transcript(NamedTuple):
    turns: int  # that a person typed, counted no further than asked
    saved: bool
    started: float | None  # the time of the first row from the user's side


def read_transcript(file: str, enough: int) -> Transcript:
    """Read a transcript, counting no more than `enough` turns.

    A transcript may have tens of megabytes, so only lines that could matter are parsed.
    """
    if not os.path.isfile(file):
        return Transcript(0, False, None)
    most_turns = max(1, enough)
    turns, started = 0, None
    saves: set[str] = set()  # the ids of the calls of `save` that did not fail
    with open(file, "rb") as lines:
        for line in lines:
            # A tool's result is in a "user" row too, but has a "tool_use_id".
            if turns < most_turns and b'"user"' in line and b'"tool_use_id"' not in line:
                row = _row(line)
                if _is_human(row):
                    turns += 1
                started = started or _time(row)
            if b"save" in line and b'"tool_use"' in line:
                saves |= _save_calls(_row(line))
            elif saves and b'"is_error"' in line:
                saves -= _failed_calls(_row(line))
    return Transcript(turns, bool(saves), started)


def _save_calls(row: dict[str, Any]) -> set[str]:
    """Return the ids of the row's tool calls that run `save`."""
    return {str(block.get("id")) for block in _blocks(row) if _is_save(block)}


def _failed_calls(row: dict[str, Any]) -> set[str]:
    """Return the ids of the tool calls whose failure the row reports."""
    return {str(block.get("tool_use_id")) for block in _blocks(row) if block.get("is_error")}


def touched_files(file: str) -> Iterator[str]:
    """Yield the path of each file that a tool of the session has read or changed."""
    if not os.path.isfile(file):
        return
    with open(file, "rb") as lines:
        for line in lines:
            if b'"tool_use"' in line and b'"file_path"' in line:
                for block in _blocks(_row(line)):
                    path = _object(block.get("input")).get("file_path")
                    if isinstance(path, str):
                        yield path


def _row(line: bytes) -> dict[str, Any]:
    try:
        return _object(json.loads(line))
    except (ValueError, RecursionError):
        return {}


def _object(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _blocks(row: dict[str, Any]) -> list[dict[str, Any]]:
    content = _object(row.get("message")).get("content")
    if isinstance(content, str):
        return [{"type": "text", "text": content}]
    return [_object(block) for block in content] if isinstance(content, list) else []


def _is_human(row: dict[str, Any]) -> bool:
    """Return whether a row is a message that a person typed."""
    origin = _object(row.get("origin")).get("kind", "human")
    if row.get("type") != "user" or origin != "human" or any(map(row.get, _NOT_HUMAN)):
        return False
    blocks = _blocks(row)
    texts = (str(block.get("text", "")) for block in blocks if block.get("type") == "text")
    typed = any(text.strip() and not text.startswith(_WRITTEN_BY_THE_CLIENT) for text in texts)
    return typed and all(block.get("type") != "tool_result" for block in blocks)


def _is_save(block: dict[str, Any]) -> bool:
    command = str(_object(block.get("input")).get("command", ""))
    is_save = _SAVE_TOOL.fullmatch(str(block.get("name"))) or _SAVE_COMMAND.search(command)
    return block.get("type") == "tool_use" and is_save is not None


def _time(row: dict[str, Any]) -> float | None:
    try:
        return datetime.fromisoformat(str(row.get("timestamp"))).timestamp()
    except ValueError:
        return None
