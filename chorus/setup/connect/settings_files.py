"""Add CHORUS to a client's settings file or take it out, and leave every other byte alone.

`clients.py` says what the file should hold. What had to be created for that is recorded on this
machine in `connections.json`, so that `connect --remove` takes away no more.

A *client* is the program in which an agent runs. Its file lists hooks by event, each either alone,
as in `{"hooks": {"Stop": [{"command": ...}]}}`, or in a *group*, which is an item that has a
`hooks` list of its own. So the path to a lone hook is `["hooks", EVENT, POSITION]`, and the path to
one in a group is `["hooks", EVENT, POSITION, "hooks", POSITION]`.
"""

import json
import os
import shutil
import tempfile
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from chorus import lazy, system
from chorus.config.files import read_settings, state_root, update_settings
from chorus.errors import ConfigError
from chorus.model.names import fingerprint
from chorus.model.text import BOM
from chorus.setup.connect import jsonc, toml_table
from chorus.setup.connect.clients import SERVER, Wanted

# A hook that runs CHORUS and nothing else, as `connect` writes it or as a person would, such as
# `/usr/bin/chorus hook Stop --client codex`. The program may be quoted, or `python -P -m chorus`.
_OWN_HOOK = lazy.pattern(
    r"(?:(?:[^\s;&|]*[/\\])?chorus(?:\.exe)?"
    r"""|(?:\w:/|/)?(['"]).*[/\\]chorus(?:\.exe)?\1|.* -P -m chorus)"""
    r""" hook \w+(?: --(?:client|vault|member) (?:[^;&|<>'"]|'[^']*'|"[^"]*")*)?"""
)
# A new `connect` updates these keys of the server. The person may have changed the others.
_UPDATED_KEYS = ("command", "args")
# `_created` lists what `add` made as dotted keys, such as `hooks.Stop`. This one means the file.
_WHOLE_FILE = ""


class SettingsFile:
    """This edits one file's text in memory, until `save` writes it.

    What `add` had to create, such as the file or its list of servers, is recorded on this
    machine, so that `remove` takes away that and no more.
    """

    def __init__(self, wanted: Wanted) -> None:
        self.wanted = wanted
        self._original = self._read()
        self._text = self._original or ""
        self._record_key = fingerprint(str(wanted.file))
        recorded = read_settings(_record_file()).get(self._record_key)
        self._created: list[str] = recorded if isinstance(recorded, list) else []
        self._is_toml = wanted.file.suffix == ".toml"
        self._check_shape()

    @property
    def settings(self) -> dict[str, Any]:
        """Parse the text as it is now, with the edits so far."""
        try:
            if self._is_toml:
                return tomllib.loads(self._text.removeprefix(BOM))
            settings = {} if jsonc.is_blank(self._text) else jsonc.parse(self._text)
        except json.JSONDecodeError as error:
            problem = f"is not valid JSON ({error.msg} at line {error.lineno})"
            raise self._refusal(problem) from None
        except (ValueError, RecursionError) as error:
            raise self._refusal(f"does not parse ({str(error)[:200]})") from None
        if not isinstance(settings, dict):
            raise self._refusal("holds no JSON object")
        return settings

    def server(self) -> dict[str, Any] | None:
        """Return CHORUS's entry among the servers, if there is one."""
        key = self.wanted.servers_key
        return self.settings.get(key, {}).get(SERVER) if key else None

    def hook_commands(self) -> list[str]:
        """Return the command line of each of CHORUS's hooks."""
        return [command for _, command in self._own_hooks()]

    def add(self) -> None:
        """Add CHORUS's server and hooks to the text, or bring those that it has up to date."""
        if self._original is None:
            self._created = [_WHOLE_FILE]
        if self._is_toml:
            self._edit_toml(self._updated_server())
            return
        if jsonc.is_blank(self._text):
            self._text += "\n{}\n" if self._text.strip(f"{BOM} \t\r\n") else "{}\n"
        for key, value in self.wanted.defaults.items():
            self._create([key], value)
        if servers := self.wanted.servers_key:
            self._create([servers], {})
            self._create([servers, SERVER], {})
            for key, value in self._updated_server().items():
                self._text = jsonc.put(self._text, [servers, SERVER, key], value)
        for event, item in self.wanted.hooks.items():
            self._add_hook(event, item)

    def remove(self) -> None:
        """Take CHORUS's server and hooks out of the text, and what `add` created for them."""
        if self._is_toml:
            self._edit_toml(None)
        else:
            while self.server() is not None:  # A key may stand twice.
                self._text = jsonc.remove(self._text, [self.wanted.servers_key or "", SERVER])
            while hook := next(self._own_hooks(), None):  # A removal shifts the others' paths.
                path, _ = hook
                self._remove_hook(path)
            self._remove_created()
        if _WHOLE_FILE in self._created and self._text.strip() == "{}":
            self._text = ""

    def save(self) -> bool:
        """Write the file in one step if its text has changed, and return whether it had."""
        if self._text == (self._original or ""):
            return False
        if self._read() != self._original:
            raise self._refusal("was changed by another program just now", "Try again.")
        still_used = self.server() is not None or self.hook_commands()
        update_settings(_record_file(), {self._record_key: self._created if still_used else None})
        target = Path(os.path.realpath(self.wanted.file))  # It may be a link into dotfiles.
        try:
            if _WHOLE_FILE in self._created and not self._text.strip():
                target.unlink()
            else:
                _replace(target, self._text.encode())
        except OSError as error:
            raise self._refusal(f"cannot be written ({error.strerror})") from error
        return True

    def _updated_server(self) -> dict[str, object]:
        """Return the keys of the server's entry that need setting."""
        present = self.server() or {}
        changes = {}
        for key, value in self.wanted.server.items():
            if key not in _UPDATED_KEYS:
                value = _keeping_theirs(value, present.get(key, value))
            if present.get(key) != value:
                changes[key] = value
        return changes

    def _edit_toml(self, changes: Mapping[str, object] | None) -> None:
        """Set keys of the server's table, or with None remove the table."""
        text = self._text.removeprefix(BOM)
        edited = toml_table.edit(text, self.wanted.servers_key or "", SERVER, changes)
        if edited is None:
            raise self._refusal("is laid out in a way that CHORUS cannot edit", "Edit it by hand.")
        byte_order_mark = self._text.removesuffix(text)
        self._text = byte_order_mark + edited

    def _add_hook(self, event: str, item: Mapping[str, Any]) -> None:
        """Append the item to the event's list, or only update the command of a hook of ours."""
        self._create(["hooks"], {})
        self._create(["hooks", event], [])
        paths = [path for path, _ in self._own_hooks() if path[1] == event]
        if paths:
            hook = item["hooks"][0] if "hooks" in item else item
            self._text = jsonc.put(self._text, [*paths[0], "command"], hook["command"])
        else:
            end = len(self.settings["hooks"][event])
            self._text = jsonc.put(self._text, ["hooks", event, end], item)

    def _remove_hook(self, path: jsonc.Path) -> None:
        """Remove a hook, and the group around it if it was alone there."""
        item_path = path[:3]
        item = self._value_at(item_path)
        is_in_group = len(path) > len(item_path)
        is_alone = not is_in_group or len(item["hooks"]) == 1
        self._text = jsonc.remove(self._text, item_path if is_alone else path)

    def _own_hooks(self) -> Iterator[tuple[jsonc.Path, str]]:
        """Yield the path and command of each of CHORUS's hooks, be it in a group or alone."""
        events = self.settings.get("hooks", {}) if self.wanted.hooks else {}
        for event, items in events.items():
            for path, hook in _hooks_of(event, items):
                command = str(hook.get("command")) if isinstance(hook, dict) else ""
                if _OWN_HOOK.fullmatch(command):
                    yield path, command

    def _create(self, keys: list[str], value: object) -> None:
        """Set a value if it is missing, and record that `add` created it."""
        if self._value_at(keys) is None:
            self._text = jsonc.put(self._text, keys, value)
            self._created.append(".".join(keys))

    def _remove_created(self) -> None:
        """Remove the lists, objects and defaults that `add` made, where nothing else uses them."""
        for name in reversed(self._created):
            if not name:  # It is `_WHOLE_FILE`, which `save` deletes.
                continue
            keys = name.split(".")
            is_spare_default = name in self.wanted.defaults and "hooks" not in self.settings
            if self._value_at(keys) in ({}, []) or is_spare_default:
                self._text = jsonc.remove(self._text, keys)

    def _value_at(self, path: jsonc.Path) -> Any:
        value: Any = self.settings
        try:
            for key in path:
                value = value[key]
        except (LookupError, TypeError):
            return None
        return value

    def _check_shape(self) -> None:
        """Refuse a file in which something else stands where CHORUS needs an object or a list."""
        settings, servers = self.settings, self.wanted.servers_key
        shapes: list[tuple[list[str], type]] = []
        if servers:
            shapes += [([servers], dict), ([servers, SERVER], dict)]
        if self.wanted.hooks:
            shapes.append((["hooks"], dict))
            shapes += [(["hooks", event], list) for event in self.wanted.hooks]
        for keys, shape in shapes:
            parent = settings.get(keys[0], {}) if len(keys) > 1 else settings
            key = keys[-1]
            if key in parent and not isinstance(parent[key], shape):
                expected = "a list" if shape is list else "an object"
                raise self._refusal(f'has a "{".".join(keys)}" that is not {expected}')

    def _read(self) -> str | None:
        try:
            return self.wanted.file.read_bytes().decode()
        except FileNotFoundError:
            return None
        except OSError as error:
            raise self._refusal(f"cannot be read ({error.strerror})") from error
        except UnicodeDecodeError:
            raise self._refusal("is not saved as UTF-8") from None

    def _refusal(self, problem: str, step: str = "Correct that and try again.") -> ConfigError:
        return ConfigError(f"{self.wanted.file} {problem}, so it was left alone. {step}")


def _keeping_theirs(ours: object, theirs: object) -> object:
    """Return the person's value, and if it is an object or a list, with what it lacks of ours."""
    if isinstance(ours, dict) and isinstance(theirs, dict):
        return {**ours, **theirs}
    if isinstance(ours, list) and isinstance(theirs, list):
        return [*theirs, *(item for item in ours if item not in theirs)]
    return theirs


def _hooks_of(event: str, items: object) -> Iterator[tuple[jsonc.Path, object]]:
    """Yield each hook in an event's list with its path, whoever's it is."""
    if not isinstance(items, list):
        return
    for position, item in enumerate(items):
        if isinstance(item, dict) and isinstance(item.get("hooks"), list):
            for inner_position, hook in enumerate(item["hooks"]):
                yield ["hooks", event, position, "hooks", inner_position], hook
        else:
            yield ["hooks", event, position], item


def _record_file() -> Path:
    return state_root() / "connections.json"


def _replace(target: Path, data: bytes) -> None:
    """Replace a file's content in one step, keeping its permissions."""
    target.parent.mkdir(parents=True, exist_ok=True)
    descriptor, temporary = tempfile.mkstemp(dir=target.parent)
    try:
        with open(descriptor, "wb") as file:
            file.write(data)
        if target.exists():
            shutil.copymode(target, temporary)
        system.when_free(os.replace, temporary, target)
    finally:
        Path(temporary).unlink(missing_ok=True)
