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
    for statement in statements:
        is_prose = statement.form is Form.ROW or (
            statement.form is Form.TEXT and not statement.label
        )
        if is_prose and not statement.ending and "::" in statement.words:
            for line in statement.words.split("\n"):
                for key, text in _fields_of(line):
                    yield from ((key.strip(" _"), value) for value in _values(text.strip()))


def _fields_of(line: str) -> Iterator[tuple[str, str]]:
    """Yield the key and text of each field in brackets, or else of the line if it is a field."""
    prose = without_code(line)
    bracketed = list(re.finditer(_IN_BRACKETS, prose))
    for field in bracketed:
        # The pattern's groups are 1 and 2 for `[key:: value]`, and 3 and 4 for `(key:: value)`.
        key_group, value_group = (1, 2) if field[1] else (3, 4)
        yield field[key_group], line[field.start(value_group) : field.end(value_group)]
    if not bracketed and (whole := re.match(_WHOLE_LINE, prose)):
        key, value = whole.groups()
        is_sentence = " " in key and not value.startswith(" ")  # `Use std::vector here`
        if not is_sentence:
            yield key, line[whole.start(2) :]


def _values(text: str) -> list[str]:
    """Split a field's text at commas, unless it is one number or has an item of unquoted text."""
    if re.fullmatch(r"\d{1,3}(?:,\d{3})+", text):  # such as 1,200
        return [text]
    items = [item.strip() for item in re.findall(_ITEM, text)]
    for item in items:
        if not item.startswith('"') and read_value(item).type is ValueType.TEXT:
            return [text]
    values = [item.strip('"') for item in items]
    return [value for value in values if value]
