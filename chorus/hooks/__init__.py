"""Run the hook for an event of an agent's client, such as the start of a session.

A *client* is the program in which an agent runs, such as Claude Code, and a *hook* is a command
that it runs at such an event. The client calls `chorus hook EVENT`, and `HOOKS` names the function
for each event. Every hook has a deadline and exits with status 0, since status 2 would block the
session.
"""

import json
import os
import re
import sys
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from importlib import import_module
from typing import Any, NamedTuple

from chorus.config import Config, resolve
from chorus.errors import ChorusError
from chorus.hooks.protocol import Event, HookOutput, client_of, common_name, written


class Hook(NamedTuple):
    """A hook is a function of a module in this package, which is imported when it is needed."""

    module: str
    function: str
    seconds: float  # after which it gives up


HOOKS = {
    "SessionStart": Hook("start", "load_for_session", 20),
    "SubagentStart": Hook("start", "load_for_subagent", 5),
    "UserPromptSubmit": Hook("relevant_statements", "for_prompt", 5),
    "PostToolUse": Hook("relevant_statements", "for_files", 5),
    "PreToolUse": Hook("approval", "allow_reading", 5),
    "PreCompact": Hook("stop", "keep_decisions", 5),
    "Stop": Hook("stop", "suggest_saving", 5),
    "SessionEnd": Hook("end", "share_and_record", 5),
}
_TOO_SLOW = "CHORUS took too long to load here. Call its load tool."


def run(name: str, settings: Mapping[str, object], client: str | None = None) -> None:
    """Answer one event on standard output, or give up at its deadline.

    A thread reads the event from standard input and runs the hook, since either may hang.
    """
    hook = HOOKS.get(common_name(name))
    if hook is None:
        sys.stderr.write(f"chorus hook: give one of {', '.join(HOOKS)}.\n")
        return
    event = Event(common_name(name), client or "claude-code", {})  # until the input has been read
    answers: list[HookOutput] = []  # The thread puts its one answer here.

    def work() -> None:
        nonlocal event
        payload = _payload()
        event = Event(event.name, client_of(name, payload) or event.client, payload)
        answers.append(_guarded_answer(event, settings))

    worker = threading.Thread(target=work, daemon=True)
    worker.start()
    worker.join(hook.seconds)
    too_slow = HookOutput(_TOO_SLOW if event.name == "SessionStart" else "")
    sys.stdout.write(written(event, answers[0] if answers else too_slow))
    sys.stdout.flush()
    if worker.is_alive():
        os._exit(0)  # Every write survives a kill, and a clean exit would wait for the worker.


def answer(event: Event, settings: Mapping[str, object]) -> HookOutput:
    """Run the event's hook, unless it is turned off. Only SessionStart tells of an error."""
    with suppress(OSError, ValueError):
        os.chdir(event.folder or ".")
    hook = HOOKS[event.name]
    try:
        config = resolve(**settings)
        if not event.is_heard or _is_off(event.name, config):
            return HookOutput()
        module = import_module(f"{__name__}.{hook.module}")
        function: Callable[[Event, Config], HookOutput] = getattr(module, hook.function)
        return function(event, config)
    except ChorusError as error:
        if event.name != "SessionStart":
            return HookOutput()
        from chorus.hooks.start import not_loaded

        return not_loaded(error)


def _guarded_answer(event: Event, settings: Mapping[str, object]) -> HookOutput:
    """Return the hook's answer, or an empty one after any unexpected exception."""
    try:
        return answer(event, settings)
    except Exception as error:  # noqa: BLE001  A bug of ours must not break someone's session.
        problem = type(error).__name__
        sys.stderr.write(f"chorus hook {event.name}: {problem}. Run `chorus doctor`.\n")
        return HookOutput()


def _is_off(name: str, config: Config) -> bool:
    turned_off = re.split("[, ]+", config.hooks_off)
    return "all" in turned_off or name.lower() in turned_off


def _payload() -> dict[str, Any]:
    """Read the JSON object that the client sends on standard input. Anything else gives `{}`."""
    try:
        payload = {} if sys.stdin.isatty() else json.loads(sys.stdin.buffer.read())
    except (ValueError, RecursionError):
        return {}
    return payload if isinstance(payload, dict) else {}
