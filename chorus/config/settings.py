"""Define each setting's environment variable, and the values that it accepts.

What each setting means, and its default, is in `docs/configuration.md`. Each key of `SETTINGS` is a
field of `Config`, in `__init__.py`. There `resolve` chooses among a setting's sources, and has the
text parsed here. `without_password` makes a setting that is a URL safe to show.
"""

import os
import re
from collections.abc import Callable
from datetime import date
from pathlib import Path
from typing import NamedTuple

from chorus.errors import ConfigError
from chorus.model.days import find_day
from chorus.model.names import check_member

# Waits of more seconds than this overflow the system's timers.
_LARGEST_NUMBER = 1_000_000


class SettingRule(NamedTuple):
    """A rule parses one setting. `expected` describes a valid value, for the error message."""

    variable: str
    parse: Callable[[str], object]
    expected: str


def _matching(pattern: str) -> Callable[[str], str]:
    """Return a parser that accepts only a text that matches the whole pattern."""

    def parse(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise ValueError
        return text

    return parse


def _word(pattern: str) -> Callable[[str], str]:
    """Return a parser that puts a text in lower case, and then checks it against the pattern."""
    return lambda text: _matching(pattern)(text.lower())


def _positive(number: Callable[[str], float]) -> Callable[[str], float]:
    """Return a parser for a number above 0, where `number` is `int` or `float`."""

    def parse(text: str) -> float:
        if not 0 < number(text) <= _LARGEST_NUMBER:
            raise ValueError
        return number(text)

    return parse


def _path(text: str) -> Path:
    return Path(os.path.realpath(os.path.expanduser(text)))


def _git_url(text: str) -> str:
    """Check a git address.

    A local path becomes absolute, since git would read it from inside the vault.
    """
    # Git would take a leading `-` as an option, and `name::` as a helper program to run.
    _matching(r"(?!-|\w+::)[^\x00-\x1f]+")(text)
    # A URL or `host:path` has a colon before any slash. A Windows drive has only one letter there.
    is_remote = re.match(r"[^/\\]{2,}:", text)
    return text if is_remote else os.path.abspath(os.path.expanduser(text))


def _endpoint(text: str) -> str:
    return _matching(r"(?i)https?://[^\s/@?#]+(/[^\s?#]*)?")(text).rstrip("/")


def _verify(text: str) -> bool | Path:
    if text.lower() in {"on", "true", "yes", "1"}:
        return True
    if text.lower() in {"off", "false", "no", "0"}:
        return False
    return _path(text)


def _day(text: str) -> date:
    if (day := find_day(text)) is None:
        raise ValueError
    return day


_TEXT = _matching(r"[^\x00-\x1f\ud800-\udfff]{1,200}")
_SECONDS = "a number of seconds above 0, up to a million"

SETTINGS = {
    "member": SettingRule("CHORUS_MEMBER", check_member, "a name such as alice"),
    "group": SettingRule("CHORUS_GROUP", _TEXT, "one line of at most 200 characters"),
    "vault": SettingRule("CHORUS_VAULT", _path, "a folder"),
    "remote": SettingRule("CHORUS_REMOTE", _git_url, "a git URL or the path of a repository"),
    "source": SettingRule("CHORUS_SOURCE", _git_url, "a git URL or a wheel"),
    "backend": SettingRule("CHORUS_BACKEND", _word(r"[\w.-]+"), "git, folder or rest"),
    "endpoint": SettingRule("CHORUS_BASE", _endpoint, "a URL that starts with https://"),
    "key": SettingRule("CHORUS_KEY", _matching(r"[!-~]+"), "the key alone, with no spaces"),
    "verify": SettingRule("CHORUS_VERIFY", _verify, "on, off or a certificate file"),
    "timeout": SettingRule("CHORUS_TIMEOUT", _positive(float), _SECONDS),
    "workers": SettingRule("CHORUS_WORKERS", _positive(int), "a whole number above 0"),
    "lock_ttl": SettingRule("CHORUS_LOCK_TTL", _positive(float), _SECONDS),
    "client": SettingRule("CHORUS_CLIENT", _word(r"[a-z0-9_.-]{1,40}"), "a short name, no spaces"),
    "dup_gate": SettingRule("CHORUS_DUP_GATE", _word("block|warn|off"), "block, warn or off"),
    "reflect_min_turns": SettingRule("CHORUS_REFLECT_MIN_TURNS", int, "a whole number"),
    "half_life": SettingRule(
        "CHORUS_FRESH_HALF_LIFE", _positive(float), "a number of days above 0"
    ),
    "workdir": SettingRule("CHORUS_WORKDIR", _path, "a folder"),
    "hooks_off": SettingRule("CHORUS_HOOKS_OFF", _word(r"[a-z, ]+"), "all, or events and commas"),
    "today": SettingRule("CHORUS_TODAY", _day, "a date such as 2026-01-31"),
}


def parse_setting(name: str, text: str, origin: str) -> object:
    """Parse a setting's text. The error does not repeat a value that may hold a credential."""
    setting = SETTINGS[name]
    try:
        return setting.parse(text)
    except ValueError:
        shown = "" if name in {"key", "endpoint", "remote", "source"} else f" {text[:80]!r}"
        raise ConfigError(
            f"The {name}{shown} (from {origin}) is not valid. Give {setting.expected}."
        ) from None


def without_password(url: str) -> str:
    """Remove the login from an HTTP URL, so that it is safe to show or to share."""
    return re.sub(r"(?i)^((?:git\+)?https?://)[^/]*@", r"\1", url)
