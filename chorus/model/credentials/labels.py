"""Find random values that a label, such as `password` or `token`, marks as secret.

`detector.py` calls this for the secrets that have no known format. Every search from a label is
bounded, or ends at the next label, so the time stays linear.

A value belongs to a label if it stands:

- after a sign such as `:` or `=`, a verb such as "is", or a mere space;
- before the label, as in "… is the password";
- below a label that ends its line, such as a heading;
- in the label's row or column of a table.

Commands such as `curl -u` count as labels too. `values.py` decides whether a value is a secret.
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from chorus import lazy
from chorus.model.credentials.values import Span, secret_at


class Labelled(NamedTuple):
    label: int  # offsets in the text
    start: int
    end: int


class _Label(NamedTuple):
    start: int
    end: int
    is_password: bool
    is_everyday_word: bool  # as `pass` is: only a sign such as `=` makes it a label


# These patterns read the text in lower case.
_LABEL = lazy.pattern(
    r"pass(?:words?|wort|wd|[ _-]?phrase|code)?|pwd?|пароль|密码|パスワード|contraseña|mot de passe"
    r"|secret(?:[ _-]?(?:access[ _-]?)?key|s)?|tokens?|keys?|credentials?|login|bearer|basic"
    r"|identified by"
)
_EVERYDAY_WORDS = ("pass", "pw", "pwd", "login")
_NOT_PASSWORDS = ("secret", "token", "key", "credential", "login", "bearer", "basic")
# What makes a following "key" a label, as in `api_key`.
_KEY_KINDS = lazy.pattern(
    r"(?:api|access|account|app|auth|chorus|client|encryption|licen[cs]e|master|private|recovery"
    r"|shared|signing|subscription|wi-?fi)[ _-]?$"
)
# What stands before a token that is no secret, or before the word in an AWS resource's name.
_NOT_SECRET = lazy.pattern(
    r"(?:public|publishable)(?:[\w-]*| api )$|\d{12}:$"
    r"|(?<![a-z])(?:public|publishable|pub|design|next|(?:next)?page|pagination|continuation|cursor|allow"
    r"|cache|idempotency|primary|foreign|partition|sort|site)[ _-]?$"
)
# After a label, these show that the value only describes a secret, as in `token_id`.
_ABOUT_A_SECRET = lazy.pattern(
    r"[_-]?(?:ids?|name|ref|arn|hash|sha\d*|digest|file|path|ur[li]|type|address|version"
    r"|format|pattern|regex|prefix)(?![a-z])"
)

_LOOKBEHIND_CHARS = 120  # characters before a label that are read
_SPACE = r"[^\S\n]"
# Closing quotes, emphasis and tags.
_MARKS = r"""(?:[*_`"'\]]|</[a-z]{1,6}>){0,4}+"""
_WORDS = rf"(?:{_SPACE}[^\s:=|]{{1,40}}){{1,6}}?"
# What may stand between a label and its sign: `_PROD`, ` (staging)`, ` for the old database`.
_DETAIL = (
    rf"(?:[_-][a-z0-9]{{1,20}}+){{0,3}}?{_MARKS}"
    rf"(?: ?\([^()\n]{{1,40}}\)| (?:for|of|to|on|in|at){_WORDS}"
    rf"| (?:prod|production|staging|dev|test|value))??{_MARKS}"
)
_SIGN = rf"{_SPACE}{{0,80}}+(?::=|=>|: ?str(?:ing)? =|::?|=(?!=)|[：|→\t]|(?<= )(?:->|[-–—])(?= ))"
_VERB = (
    r" (?:is|was|are|has been|will be|to|as)(?: (?:now|still|set|reset|changed|to)){0,3}(?::|\b)"
)
_GAP = rf"(?:[*_]{{1,3}}(?={_SPACE}|$))?{_SPACE}{{0,80}}+[“‘«]?"
# Each `_AFTER_` pattern is matched at the end of a label. This one reads ` (staging): `.
_AFTER_SIGN = lazy.pattern(rf"{_DETAIL}{_SIGN}{_GAP}", re.MULTILINE)
_AFTER_VERB = lazy.pattern(rf"{_DETAIL}{_VERB}{_GAP}", re.MULTILINE)
_AFTER_SPACE = lazy.pattern(rf"{_MARKS}(?:{_SPACE}{{1,80}}+[“‘«]?|>(?=[^\n]{{1,300}}</))|[是为は]")
_AFTER_DETAIL = lazy.pattern(rf"{_DETAIL}:?{_MARKS}{_SPACE}*+(?=\||$|%%|<!--|#)", re.MULTILINE)
_USER = lazy.pattern(r"[`\"']?[\w.@-]{1,40}+`?(?::| / )")
_BEFORE_LABEL = lazy.pattern(r"(?<!\S)\S++ is (?:the|my|our) (?:[\w-]+ ){0,3}$")

# These find the values below a label, and in tables.
_LINE_END = lazy.pattern(rf"(?:[|>][+-]?|\\)?{_SPACE}*+(?:(?:%%|<!--|#).{{0,200}}+)?\n")
_TITLE_START = lazy.pattern(
    r"(?:\A|\n)(?:(?:#+|[> ]+\[!\w+\][+-]?) [\w ]*"
    r"|[-*> ]*\*\*[\w ]*|[-*> ]*(?:name: [\"']?)?\w*)\Z"
)
_LINE_START = lazy.pattern(
    r"(?:(?:[ \t>\r]*+(?:```|~~~)\w*+\r?|[ \t>\r]*+)\n){0,3}+"
    r"[ \t>]*+(?P<bullet>(?:[-*+]|\d+[.)]) +)?(?:value: +)?(?![A-Z_]{3,}=|[a-z_]{3,}=)"
)
_ITEM_NAME = lazy.pattern(r"[\w .@*()-]{1,40}:\** +")
_DELIMITER_ROW = lazy.pattern(r"[ \t>|:]*+-[ \t|:-]*+\r?\n")
_CELL_START = lazy.pattern(r"(?:\\.|[^|\n])*+\|")
_PADDING = lazy.pattern(rf"{_SPACE}*+")

# Commands that take a password without naming it. The value starts where the pattern ends.
_COMMANDS = {
    "curl": r"""(?<!\S)(?:-[a-z]{0,4}u ?|--(?:proxy-)?user[ =])["']?[^\s:]{0,80}+:""",
    "mysql": r"(?<!\S)-p(?=\S)",
    "sshpass": r"sshpass -p ?",
}


def labelled_values(text: str, lowered: str) -> Iterator[Labelled]:
    """Yield each secret value with its label. `lowered` is the text in lower case, and as long."""
    labels = list(_labels(text, lowered))
    next_starts = [label.start for label in labels[1:]] + [len(text)]
    for label, limit in zip(labels, next_starts, strict=False):
        for start, end in _values_of(label, text, lowered, limit):
            yield Labelled(label.start, start, end)
    if "|" in text:
        yield from _in_columns(labels, text, lowered)
    yield from _in_commands(text, lowered)


def _labels(text: str, lowered: str) -> Iterator[_Label]:
    """Yield the words that announce a secret: `api_key` does, but not `keyboard` or `token_id`."""
    for match in _LABEL.finditer(lowered):
        word = match[0]
        start, end = match.span()
        letter_follows = "a" <= lowered[end : end + 1] <= "z"
        if letter_follows or _ABOUT_A_SECRET.match(lowered, end):
            continue
        before = lowered[max(0, start - 40) : start]
        if _is_label(text[start:end], before):
            is_password = not word.startswith(_NOT_PASSWORDS)
            is_everyday_word = word in _EVERYDAY_WORDS and not before.endswith(("-", "_"))
            yield _Label(start, end, is_password, is_everyday_word)


def _is_label(written: str, before: str) -> bool:
    """Return whether a word means a secret, going by what stands before it."""
    word = written.lower()
    if word in _EVERYDAY_WORDS:
        starts_a_word = not before[-1:].isalpha() or written[0].isupper()
        return starts_a_word and not before.endswith(("by", "com"))  # byPass, COMPASS
    if word == "basic":
        return "authorization" in before
    if word.startswith(_NOT_PASSWORDS) and _NOT_SECRET.search(before):
        return False
    if word.startswith("key"):
        is_variable = written == "KEY" and before.endswith("_")
        return is_variable or _KEY_KINDS.search(before) is not None
    return True


def _values_of(label: _Label, text: str, lowered: str, limit: int) -> Iterator[Span]:
    """Yield the values that belong to a label. `limit` is where the next label starts."""
    sign = _AFTER_SIGN.match(lowered, label.end)
    verb = None if label.is_everyday_word else _AFTER_VERB.match(lowered, label.end)
    for separator in filter(None, (sign, verb)):
        if "|" in separator[0]:
            yield from _in_row(label, text, separator.end(), limit)
        elif span := _value_at(label, text, separator.end()):
            yield span
        elif line_end := _LINE_END.match(text, separator.end()):
            yield from _below(label, text, line_end.end(), limit)
    if not sign and not label.is_everyday_word:
        yield from _under_title(label, text, lowered, limit)
        yield from _in_prose(label, text, lowered)


def _under_title(label: _Label, text: str, lowered: str, limit: int) -> Iterator[Span]:
    """Yield the values below a line that is only a label, such as a heading."""
    detail = _AFTER_DETAIL.match(lowered, label.end)
    line_end = _LINE_END.match(text, detail.end()) if detail else None
    if not line_end:
        return
    before = lowered[max(0, label.start - _LOOKBEHIND_CHARS) : label.start]
    if _TITLE_START.search(before):
        yield from _below(label, text, line_end.end(), limit)


def _in_prose(label: _Label, text: str, lowered: str) -> Iterator[Span]:
    """Yield the value right after a label with no sign, or before it: "… is the password"."""
    space = _AFTER_SPACE.match(lowered, label.end)
    if space and (span := _value_at(label, text, space.end())):
        is_flag = text[label.start - 1 : label.start] == "-"
        # Small letters alone are more likely the sentence's next word, in another language.
        if is_flag or not re.fullmatch("[a-z]+", text[span[0] : span[1]]):
            yield span
    if label.is_password:
        said = _BEFORE_LABEL.search(lowered, max(0, label.start - _LOOKBEHIND_CHARS), label.start)
        if said and (span := _value_at(label, text, said.start())):
            yield span


def _value_at(label: _Label, text: str, start: int) -> Span | None:
    """Return the span of a secret value that starts here.

    The value may follow a user's name, as in `Login: admin / value`.
    """
    is_login = text[label.start : label.end].lower().startswith(("login", "credential"))
    if is_login and (user := _USER.match(text, start)):
        start = user.end()
    return secret_at(text, start, len(text), is_password=label.is_password)


def _below(label: _Label, text: str, start: int, limit: int) -> Iterator[Span]:
    """Yield the value on the next line with words, and those in a list that starts there."""
    while line := _LINE_START.match(text, start):
        is_list_item = bool(line["bullet"])
        span = _value_at(label, text, line.end())
        if not span and is_list_item and label.is_password:
            name = _ITEM_NAME.match(text, line.end())  # as in `- staging: value`
            span = _value_at(label, text, name.end()) if name else None
        if span:
            yield span
        elif not is_list_item:
            return
        line_break = text.find("\n", line.end(), limit)
        if line_break < 0:
            return
        start = line_break + 1
        if text[start : start + 1] in ("", "\r", "\n"):  # The text ends, or an empty line follows.
            return


def _in_row(label: _Label, text: str, start: int, limit: int) -> Iterator[Span]:
    """Yield the value in the cell after a label. A row of passwords may have one in each cell."""
    while True:
        yield from _in_cell(label, text, start)
        cell = _CELL_START.match(text, start, max(start, limit))
        if not cell or not label.is_password:
            return
        start = cell.end()


def _in_cell(label: _Label, text: str, start: int) -> Iterator[Span]:
    padding = _PADDING.match(text, start)
    start = padding.end() if padding else start
    # In a padded table, a bar with no space before it is taken for part of the value.
    is_padded = text[start - 1 : start].isspace()
    cell = None if is_padded else _CELL_START.match(text, start, start + 300)
    end = cell.end() - 1 if cell else len(text)
    if span := secret_at(text, start, end, is_password=label.is_password):
        yield span


def _in_columns(labels: list[_Label], text: str, lowered: str) -> Iterator[Labelled]:
    """Yield the values in those columns of a table whose heads end in a label."""
    heads = {label.start: label for label in labels if _AFTER_DETAIL.match(lowered, label.end)}
    if not heads:
        return
    columns: dict[int, _Label] = {}  # of the table that is being read
    for row in re.finditer(r"^[^|\n]*+\|.*\n?", text, re.MULTILINE):
        is_head_row = _DELIMITER_ROW.match(text, row.end())
        if is_head_row:
            columns = _labelled_columns(row, heads)
        elif columns:
            for column, (cell_start, _) in enumerate(_cells(row)):
                if label := columns.get(column):
                    for start, end in _in_cell(label, text, cell_start):
                        yield Labelled(label.start, start, end)
        is_last_row = not _CELL_START.match(text, row.end())
        if is_last_row:
            columns = {}


def _labelled_columns(head_row: re.Match[str], labels: dict[int, _Label]) -> dict[int, _Label]:
    """Return the last label in each cell that has one, by column. `labels` go by their offsets."""
    columns = {}
    for column, (start, end) in enumerate(_cells(head_row)):
        for offset in filter(labels.__contains__, range(start, end)):
            columns[column] = labels[offset]
    return columns


def _cells(row: re.Match[str]) -> Iterator[Span]:
    """Return the span of each cell in the text. A bar at the start of the row is optional."""
    bars = [row.start() + bar.start() for bar in re.finditer(r"(?<!\\)\|", row[0])]
    if not row[0].lstrip(" \t>").startswith("|"):
        bars.insert(0, row.start() - 1)
    return ((before + 1, after) for before, after in pairwise([*bars, row.end()]))


def _in_commands(text: str, lowered: str) -> Iterator[Labelled]:
    """Yield the passwords that are given to commands such as `curl -u` and `mysql -p`."""
    for name, option in _COMMANDS.items():
        # A command runs to the end of its line, and on over lines that end in a backslash.
        for command in re.finditer(rf"{name}(?:\\\r?\n|.)*+", lowered):
            for found in re.compile(option).finditer(lowered, *command.span()):
                if span := secret_at(text, found.end(), len(text), is_password=True):
                    yield Labelled(command.start(), *span)
