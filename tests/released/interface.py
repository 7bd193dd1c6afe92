"""Describes the public interface, with one line for each thing that a program may rely on."""

import ast
import dataclasses
import inspect
import pkgutil
import re
import typing
from importlib import import_module
from pathlib import Path

import chorus
import chorus.ports
import chorus_adapters
from chorus import Chorus, errors
from chorus.cli.command import COMMON
from chorus.cli.commands import COMMANDS
from chorus.config import Config
from chorus.config.settings import SETTINGS
from chorus.mcp.tools import TOOLS, Tools, method_name
from chorus.ops.check.lint.rules import RULES
from chorus.ops.result import Result

# Other packages implement these, so a new method would break them.
IMPLEMENTED_ELSEWHERE = {"Store", "History", "Sync", "Outbox"}
# Names under which a class was released, and which are aliases of it.
RELEASED_AS = {"NoteSummary": "Card", "NoteText": "Page"}


def interface():
    parts = (python_api(), results(), ports(), error_facts(), command_line(), the_rest())
    return {line for part in parts for line in part}


def type_name(annotation):
    text = getattr(annotation, "__forward_arg__", annotation)
    text = text if isinstance(text, str) else inspect.formatannotation(annotation)
    text = re.sub(r"ForwardRef\('(.*?)'\)", r"\1", text)
    text = re.sub(r"\b(?:[a-z_]+\.)+|'", "", text)
    return re.sub(r"\w+", lambda word: RELEASED_AS.get(word[0], word[0]), text)


def alternatives(annotation):
    """Each part of a union, so that accepting one more type only adds a line."""
    parts, depth = [""], 0
    for character in type_name(annotation):
        depth += {"[": 1, "]": -1}.get(character, 0)
        if character == "|" and not depth:
            parts.append("")
        else:
            parts[-1] += character
    return [part.strip() for part in parts]


def signature(prefix, function, *, by_position=True):
    """A new required argument changes the first line, and a new optional one adds lines."""
    whole = inspect.signature(function)
    parameters = [p for p in whole.parameters.values() if p.name != "self"]
    required = [p for p in parameters if p.default is p.empty and p.kind is not p.VAR_KEYWORD]
    yield f"{prefix}({', '.join(p.name for p in required)})"
    for at, p in enumerate(parameters):
        if p not in required:
            position = f" at {at}" if by_position and p.kind is p.POSITIONAL_OR_KEYWORD else ""
            default = re.sub(r"<function.*>", "a function", repr(p.default))
            spelled = f"**{p.name}" if p.default is p.empty else f"{p.name}={default}"
            yield f"{prefix} {spelled}{position}"
        if p.annotation is not p.empty:
            yield from (f"{prefix} {p.name} takes {each}" for each in alternatives(p.annotation))
    if whole.return_annotation is not whole.empty and not inspect.isclass(function):
        returned = whole.return_annotation
        # A result may grow into a subclass of the one that was released.
        is_result = inspect.isclass(returned) and issubclass(returned, Result)
        bases = returned.__mro__[1 : returned.__mro__.index(Result)] if is_result else ()
        yield from (f"{prefix} returns {type_name(each)}" for each in (returned, *bases))


def python_api():
    yield from (f"name chorus.{name}" for name in chorus.__all__)
    for name, method in inspect.getmembers(Chorus, inspect.isroutine):
        if not name.startswith("_"):
            yield from signature(f"method {name}", method)
    for name, error in inspect.getmembers(errors, inspect.isclass):
        yield f"error {name}({error.__base__.__name__}) code {error.code} exit {error.exit_code}"


def modules_of(package):
    found = pkgutil.walk_packages(import_module(package).__path__, f"{package}.")
    return [import_module(each.name) for each in found]


def results():
    """The fields of every result, and of the records in them. They are the JSON keys too."""
    modules = [*modules_of("chorus.ops"), *modules_of("chorus.setup")]
    classes = {c for m in modules for _, c in inspect.getmembers(m, dataclasses.is_dataclass)}
    waiting = [each for each in classes if hasattr(each, "as_dict")]
    done = set()
    while waiting:
        result = waiting.pop()
        if result in done or result.__name__ == "VaultStamp":
            continue
        done.add(result)
        for name, annotation in typing.get_type_hints(result).items():
            yield f"key {result.__name__}.{name}: {type_name(annotation)}"
            waiting += records_in(annotation)
        for name, _ in inspect.getmembers(result, lambda each: isinstance(each, property)):
            yield f"property {result.__name__}.{name}"


def records_in(annotation):
    is_record = dataclasses.is_dataclass(annotation) or hasattr(annotation, "_fields")
    inner = (each for part in typing.get_args(annotation) for each in records_in(part))
    return [annotation] if is_record else list(inner)


def ports():
    for module in modules_of("chorus.ports"):
        prefix = module.__name__.removeprefix("chorus.")
        for name in defined_names(module):
            value = getattr(module, name)
            yield f"{prefix}.{name}"
            if hasattr(value, "_fields") or inspect.isfunction(value):
                yield from signature(f"{prefix}.{name}", value)
            elif inspect.isclass(value) and getattr(value, "_is_protocol", False):
                methods = [each for each in vars(value) if not each.startswith("_")]
                if name in IMPLEMENTED_ELSEWHERE:
                    yield f"{prefix}.{name} has only {', '.join(sorted(methods))}"
                for method in methods:
                    yield from signature(f"{prefix}.{name}.{method}", getattr(value, method))


def defined_names(module):
    for node in ast.parse(inspect.getsource(module)).body:
        targets = [each.id for each in getattr(node, "targets", ())]
        names = [node.name] if isinstance(node, ast.ClassDef | ast.FunctionDef) else targets
        yield from (name for name in names if not name.startswith("_"))


def error_facts():
    """The facts that some place in the code gives to each error."""
    files = [f for p in (chorus, chorus_adapters) for f in Path(p.__file__).parent.rglob("*.py")]
    for file in files:
        for node in ast.walk(ast.parse(file.read_bytes())):
            name = getattr(getattr(node, "func", None), "id", "")
            if inspect.isclass(getattr(errors, name, None)):
                yield from (f"fact {name}.{each.arg}" for each in node.keywords if each.arg)


def command_line():
    yield from (f"flag of every command {argument.name}" for argument in COMMON)
    for name, command in COMMANDS.items():
        needed = (
            a.name
            for a in command.arguments
            if a.options.get("required")
            or (a.name[0] != "-" and a.options.get("nargs") not in ("?", "*"))
        )
        yield f"command {name}({', '.join(needed)})"
        for argument, _, options in command.arguments:
            yield f"command {name} {argument}"
            if options.get("default"):
                yield f"command {name} {argument} is {options['default']!r} by default"
            for choice in options.get("choices", ()):
                yield f"command {name} {argument} takes {choice}"


def the_rest():
    for name in TOOLS:
        yield from signature(f"tool {name}", getattr(Tools, method_name(name)), by_position=False)
    for name, setting in SETTINGS.items():
        yield f"setting {name} {setting.variable}"
        yield f"setting {name} is {Config._field_defaults[name]!r} by default"
    yield from (f"rule {rule} is {severity}" for rule, (severity, _) in RULES.items())
