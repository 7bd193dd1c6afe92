"""Read the Dataview plugin's inline fields from a note's statements.

They are written `key:: value` as a line, or `[key:: value]` inside a sentence. The index stores
them with the note's properties.
"""

import re
from collections.abc import Iterable, Iterator

from chorus.model.markdown.code import without_code
from chorus.model.properties.values import ValueType, read_value
from chorus.model.statements.find import Form, Statement

_KEY = r"[*_]{0,2}+(\w[\w /-]{0,60}+)\*{0,2}+::"
_IN_BRACKETS = rf"\[ *+{_KEY}((?:\[\[[^\[\]]*+\]\]|[^\[\]])*+)\]|\( *+{_KEY}([^()]*+)\)"
_WHOLE_LINE = rf"{_KEY}(?:\*\*(?=\s))?(.*)"
_ITEM = r'\[\[[^\[\]]*+\]\]|"[^"]*+"|[^,\s][^,]*+'


def inline_fields(statements: Iterable[Statement]) -> Iterator[tuple[str, str]]:
    """Yield `(key, value)` for each value of each field. Tasks are skipped, as in Dataview."""
    for each in statements:
        is_prose = each.form is Form.ROW or (each.form is Form.TEXT and not each.label)
        if is_prose and not each.ending and "::" in each.words:
            for line in each.words.split("\n"):
                for key, text in _fields_of(line):
                    yield from ((key.strip(" _"), value) for value in _values(text.strip()))


def _fields_of(line: str) -> Iterator[tuple[str, str]]:
    prose = without_code(line)
    found = list(re.finditer(_IN_BRACKETS, prose))
    for field in found:
        key, value = (1, 2) if field[1] else (3, 4)
        yield field[key], line[field.start(value) : field.end(value)]
    whole = None if found else re.match(_WHOLE_LINE, prose)
    # `Use std::vector here` is a sentence.
    if whole and (" " not in whole[1] or whole[2].startswith(" ")):
        yield whole[1], line[whole.start(2) :]


def _values(text: str) -> list[str]:
    """Split a field's text at commas, unless it is one number or has an item of unquoted text."""
    items = [item.strip() for item in re.findall(_ITEM, text)]
    is_list = not re.fullmatch(r"\d{1,3}(?:,\d{3})+", text) and all(
        item.startswith('"') or read_value(item).type is not ValueType.TEXT for item in items
    )
    return [value for item in items if (value := item.strip('"'))] if is_list else [text]
