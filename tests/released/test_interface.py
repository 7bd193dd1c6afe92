"""`interface.txt` has a line for each thing that a program may rely on. Lines are only added."""

import dataclasses
import inspect
import pkgutil
import re
from importlib import import_module
from pathlib import Path

import chorus
from chorus import Chorus, errors
from chorus.cli.commands import COMMANDS
from chorus.cli.parser import COMMON
from chorus.config.settings import SETTINGS
from chorus.mcp.tools import TOOLS, Tools
from chorus.ops.lint.rules import RULES
from chorus.ops.replay import QUEUED
from chorus.ports.backend import Backend
from chorus.ports.store import Store

RECORD = Path(__file__).with_name("interface.txt")


def signature(prefix, function):
    """A new required argument changes the first line, and a new optional one adds a line."""
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    required = [p for p in parameters if p.default is p.empty and p.kind is not p.VAR_KEYWORD]
    yield f"{prefix}({', '.join(p.name for p in required)})"
    for at, p in enumerate(parameters):
        if p not in required:
            position = f" at {at}" if p.kind is p.POSITIONAL_OR_KEYWORD else ""
            default = re.sub(r"<function.*>", "a function", repr(p.default))
            spelled = f"**{p.name}" if p.default is p.empty else f"{p.name}={default}"
            yield f"{prefix} {spelled}{position}"


def python_api():
    yield from (f"name chorus.{name}" for name in chorus.__all__)
    for name, method in inspect.getmembers(Chorus, inspect.isroutine):
        if not name.startswith("_"):
            yield from signature(f"method {name}", method)
            returned = re.sub(r"[a-z_]+\.", "", method.__annotations__["return"])
            yield f"method {name} returns {returned}"
    for name, error in inspect.getmembers(errors, inspect.isclass):
        yield f"error {name}({error.__base__.__name__}) code {error.code} exit {error.exit_code}"
    for name, method in vars(Store).items():
        yield from () if name.startswith("_") else signature(f"store {name}", method)
    yield from signature("backend Backend", Backend)


def json_keys():
    for package in ("chorus.ops", "chorus.setup"):
        for found in pkgutil.walk_packages(import_module(package).__path__, f"{package}."):
            for name, result in inspect.getmembers(
                import_module(found.name), dataclasses.is_dataclass
            ):
                yield from (f"key {name}.{field.name}" for field in dataclasses.fields(result))


def command_line():
    yield from (f"flag of every command {argument.name}" for argument in COMMON)
    for name, command in COMMANDS.items():
        needed = (
            a.name
            for a in command.arguments
            if a.options.get("required") or (a.name[0] != "-" and a.options.get("nargs") != "?")
        )
        yield f"command {name}({', '.join(needed)})"
        yield from (f"command {name} {argument.name}" for argument in command.arguments)


def the_rest():
    for name in TOOLS:
        yield from (
            re.sub(r" at \d+$", "", line)
            for line in signature(f"tool {name}", getattr(Tools, name))
        )
    yield from (f"setting {name} {setting.variable}" for name, setting in SETTINGS.items())
    yield from (f"rule {rule}" for rule in RULES)
    yield from (f"queued {name}" for name in QUEUED)


def interface():
    return {*python_api(), *json_keys(), *command_line(), *the_rest()}


def test_nothing_that_was_released_has_changed():
    assert sorted(set(RECORD.read_text(encoding="utf-8").splitlines()) - interface()) == []


def test_all_that_is_public_is_recorded():
    new = sorted(interface() - set(RECORD.read_text(encoding="utf-8").splitlines()))
    assert not new, "Add these lines to interface.txt:\n" + "\n".join(new)
