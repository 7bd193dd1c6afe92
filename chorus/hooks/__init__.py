"""Answer Claude Code's hooks.

Whatever happens, they end soon and with status 0, since 2 would block the session.
"""

import json
import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from chorus.hooks import session_start, stop

Payload = dict[str, Any]

EVENTS: dict[str, Callable[[Payload, dict[str, object]], str | None]] = {
    "SessionStart": session_start.context,
    "Stop": stop.reminder,
}
_DEADLINE_SECONDS = {"SessionStart": 20, "Stop": 5}
_TOO_SLOW = {"SessionStart": "CHORUS took too long to load here. Call its load tool."}


def run(event: str, settings: dict[str, object]) -> None:
    """Answer one event on standard output, or give up at its deadline."""
    if event not in EVENTS:
        sys.stderr.write(f"chorus hook: give one of {', '.join(EVENTS)}.\n")
        return
    answers: list[str | None] = []
    worker = threading.Thread(target=lambda: answers.append(_answer(event, settings)), daemon=True)
    worker.start()
    worker.join(_DEADLINE_SECONDS[event])
    if text := (answers[0] if answers else _TOO_SLOW.get(event)):
        specific = {"hookEventName": event, "additionalContext": text}
        sys.stdout.write(json.dumps({"hookSpecificOutput": specific}) + "\n")
    sys.stdout.flush()
    if worker.is_alive():
        os._exit(0)  # Every write survives a kill, and a clean exit would wait for the worker.


def _answer(event: str, settings: dict[str, object]) -> str | None:
    try:
        payload = _payload()
        with suppress(OSError, TypeError, ValueError):
            os.chdir(payload.get("cwd", "."))
        return EVENTS[event](payload, settings)
    except Exception as error:  # noqa: BLE001  A bug of ours must not break someone's session.
        sys.stderr.write(f"chorus hook {event}: {type(error).__name__}. Run `chorus doctor`.\n")
        return None


def _payload() -> Payload:
    try:
        payload = {} if sys.stdin.isatty() else json.loads(sys.stdin.buffer.read())
    except (ValueError, RecursionError):
        return {}
    return payload if isinstance(payload, dict) else {}
