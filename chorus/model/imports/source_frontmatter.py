"""Split a file that is being imported into frontmatter and body, with python-frontmatter.

Obsidian reads only YAML. Sites that are built with Hugo or Zola also have TOML and JSON, which
become YAML here. Only `document.py` calls this. A vault's own notes are split by
`properties/frontmatter.py`.
"""

import json
import re
import tomllib
from typing import NamedTuple

import frontmatter
from frontmatter.default_handlers import BaseHandler, JSONHandler, YAMLHandler
from yaml import YAMLError

from chorus.errors import InvalidNote
from chorus.model.properties.frontmatter import Properties, read
from chorus.model.properties.keys import split_keys


class SourceParts(NamedTuple):
    block: str  # the frontmatter as YAML, without its fences
    properties: Properties
    body: str


class _Yaml(YAMLHandler):
    """Reads YAML with our own reader, so `007` stays text, and keeps its source in `block`."""

    FM_BOUNDARY = re.compile(r"^---[ \t]*(?:\n|\Z)", re.MULTILINE)
    block = ""

    def load(self, fm: str, **options: object) -> Properties:
        try:
            self.block = fm
            return read(fm)
        except InvalidNote:
            self.block = "".join(_quoted_if_invalid(piece.text) for piece in split_keys(fm))
            return read(self.block)


class _Toml(BaseHandler):
    """Reads TOML with `tomllib`, since some versions of the library need another package for it."""

    FM_BOUNDARY = re.compile(r"^\+\+\+[ \t]*$", re.MULTILINE)

    def load(self, fm: str, **options: object) -> Properties:
        return tomllib.loads(fm)


def read_parts(text: str) -> SourceParts:
    """Read a text with LF endings. Raises `InvalidNote` or `LimitExceeded`."""
    handler = frontmatter.detect_format(text, [_Yaml(), _Toml(), JSONHandler()])
    if handler is None:
        return SourceParts("", {}, _with_indentation(text.strip(), text))
    try:
        properties, body = frontmatter.parse(text, handler=handler)
        if isinstance(handler, _Yaml):
            block = handler.block
        else:
            block = f"{YAMLHandler().export(properties, sort_keys=False)}\n" if properties else ""
            properties = read(block)
    except (ValueError, RecursionError, YAMLError):
        raise InvalidNote("its frontmatter is not valid TOML or JSON") from None
    return SourceParts(block, properties, _with_indentation(body, text))


def _with_indentation(body: str, text: str) -> str:
    """Give back the first line's indentation, without which code would turn into prose."""
    if not body:
        return ""
    before_body = text.rstrip().removesuffix(body)
    indentation = before_body[len(before_body.rstrip(" \t")) :]
    return indentation + body


def _quoted_if_invalid(lines: str) -> str:
    """Quote a value such as `description: Note: slow`, which people and agents often type."""
    try:
        read(lines)
    except InvalidNote:
        if found := re.fullmatch(r"([\w -]+): +(.+)\n", lines):
            return f"{found[1]}: {json.dumps(found[2].strip(), ensure_ascii=False)}\n"
    return lines
