"""Write, find and settle conflicts: the callouts in which a merge keeps both members' versions.

> [!conflict] alice and bob changed this differently
> Keep one version with `chorus conflicts NOTE --keep NAME`, or edit this by hand.
>
> > [!quote] alice
> > We ship on Monday.
>
> > [!quote] bob
> > We ship on Friday.

One blank line after the callout is part of it. Where one member wrote both versions, on two
machines, the second is named `alice.2`.

Such a callout stands in the place of the passage. Inside a list or a table it would cut that in
two, so there the first version stays in place, and the callout below says "a passage above".
"""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, count
from typing import NamedTuple

from chorus import lazy
from chorus.model.markdown.code import code_lines
from chorus.model.properties import frontmatter
from chorus.model.properties.keys import replace_key
from chorus.model.text import newline_of, one_line, split_lines, with_newline

OPENING = "> [!conflict]"
# Stands between a quote and a callout after it, which would otherwise read as one.
SEPARATOR = "<!-- conflict -->"
# The key of a conflict over a whole frontmatter, which could not be merged key by key.
ALL_KEYS = "*"

_HINT = "> Keep one version with `chorus conflicts NOTE --keep NAME`, or edit this by hand."
_REMOVED = " (removed this)"
_VERSION = "> > [!quote] "
_PROPERTY = lazy.pattern(r" set the property `(.*)` differently\s*$")
_ABOVE = lazy.pattern(
    r" a passage above differently(?: \(occurrence (\d{1,9}), counting upwards\))?\s*$"
)
# What an editor changes when it pads a table or renumbers a list.
_PADDING = lazy.pattern(r"\s+|(?<=-)-+|^\s*\d+(?=[.)]\s)")


class Version(NamedTuple):
    member: str
    text: str  # whole lines; empty if the member removed the passage


class Conflict(NamedTuple):
    line: int  # in the file, from 1
    versions: tuple[Version, ...]
    key: str | None = None  # set if the versions are a property's lines
    # 0 if the callout stands in place of the passage. Otherwise one version stayed in the text, and
    # this says which occurrence of it is meant: 1 is the nearest above the callout.
    above: int = 0


class _Callout(NamedTuple):
    conflict: Conflict
    start: int  # lines of the body, from 0
    end: int
    remarks: str  # what people typed into the callout outside its versions


def render(versions: Sequence[Version], key: str | None = None, *, above: int = 0) -> str:
    """The callout, with LF endings. `key` and `above` are as in `Conflict`."""
    named = _named_apart(versions)
    *others, last = (version.member for version in named)
    names = " and ".join(filter(None, [", ".join(others), last]))
    what = "changed this" if key is None else f"set the property `{key}`"
    what = "changed a passage above" if above else what
    which = f" (occurrence {above}, counting upwards)" if above > 1 else ""
    lines = [f"{OPENING} {names} {what} differently{which}\n", f"{_HINT}\n"]
    for member, text in named:
        lines += [">\n", f"{_VERSION}{member}{'' if text else _REMOVED}\n"]
        whole = split_lines(text if text.endswith("\n") or not text else f"{text}\n")
        lines += [f"> > {line}" if line.strip("\r\n") else f"> >{line}" for line in whole]
    return "".join(lines) + "\n"


def _named_apart(versions: Sequence[Version]) -> list[Version]:
    named: dict[str, str] = {}
    for member, text in versions:
        name = one_line(member) or "unknown"
        first = re.sub(r"\.\d+$", "", name)
        names = chain([name], (f"{first}.{number}" for number in count(2)))
        named[next(free for free in names if free not in named)] = text
    return [Version(*version) for version in named.items()]


def find_conflicts(text: str) -> list[Conflict]:
    if OPENING not in text:
        return []
    parts = frontmatter.split(text)
    first_line = parts.head.count("\n") + 1
    return [
        c.conflict._replace(line=first_line + c.start) for c in _callouts(split_lines(parts.body))
    ]


def callout_spans(lines: list[str]) -> list[tuple[int, int]]:
    """Where each conflict starts and ends among a body's lines."""
    return [(callout.start, callout.end) for callout in _callouts(lines)]


def shown_version(conflict: Conflict) -> Version:
    """The version that the merge left in the text, above the callout."""
    return next((version for version in conflict.versions if version.text), conflict.versions[0])


def occurrences(lines: list[str], passage: str) -> list[int]:
    """Where the passage starts among the lines, from the last place to the first.

    Padding does not count, since an editor pads a whole table anew when any cell changes.
    """
    wanted = [_PADDING.sub("", line) for line in split_lines(passage)]
    bare = [_PADDING.sub("", line) for line in lines]
    places = range(len(bare) - len(wanted), -1, -1) if wanted else ()
    return [at for at in places if bare[at] == wanted[0] and bare[at : at + len(wanted)] == wanted]


def settle(text: str, keep: str) -> str:
    """The note with this member's version in place of each conflict that names them.

    A conflict stays open if its passage above has been edited since, and would be overwritten.
    """
    # A version may itself hold an older conflict, which the next round finds.
    while (settled := _settle_outermost(text, keep)) != text:
        text = settled
    return text


class _Change(NamedTuple):
    start: int
    end: int
    text: str
    is_block: bool = True  # It stands between blank lines, unlike a callout that was put in.


def _settle_outermost(text: str, keep: str) -> str:
    parts = frontmatter.split(text)
    lines = split_lines(parts.body)
    changes: list[_Change] = []
    had_no_final_newline = False
    for conflict, start, end, remarks in reversed(list(_callouts(lines))):
        kept = next((v.text for v in conflict.versions if v.member == keep), None)
        if kept is None:
            continue
        if conflict.key is not None:
            parts, kept = _with_key(parts, conflict.key, kept, newline_of(text)), ""
        elif conflict.above:
            if (above := _changes_above(conflict, kept, lines[:start])) is None:
                continue
            changes += above
            kept = ""
        is_separated = start > 0 and lines[start - 1].strip() == SEPARATOR
        is_block = conflict.key is None and not conflict.above
        changes.append(_Change(start - is_separated, end, kept + remarks, is_block))
        is_last = end == len(lines) and lines[-1].strip() and not remarks
        if is_last and (kept or conflict.above):
            had_no_final_newline = True
    settled = _changed(lines, changes)
    if had_no_final_newline:
        _drop_final_newline(settled)
    return parts.head + "".join(settled)


def _drop_final_newline(lines: list[str]) -> None:
    """Remove the last line's ending in place, for a note that had no final newline."""
    last = next((at for at in reversed(range(len(lines))) if lines[at]), None)
    if last is not None:
        lines[last] = lines[last].removesuffix("\n").removesuffix("\r")


def _changes_above(conflict: Conflict, kept: str, above: list[str]) -> list[_Change] | None:
    """Return the changes that put the kept version in place of the passage above the callout.

    None means that a change is needed, but the passage is no longer there.
    """
    for version in conflict.versions:
        for start in occurrences(above, version.text)[conflict.above - 1 : conflict.above]:
            end = start + len(split_lines(version.text))
            return [] if version.text == kept else [_Change(start, end, kept)]
    return [] if kept == shown_version(conflict).text else None


def _changed(lines: list[str], changes: list[_Change]) -> list[str]:
    """Make the changes. A block that goes takes one of the blank lines around it along."""
    lines = list(lines)  # Each keeps its place, so that one change does not shift the next.
    for start, end, text, _ in changes:
        lines[start:end] = [text] + [""] * (end - start - 1)
    for start, end, text, is_block in changes:
        if is_block and not text:
            before = next((at for at in reversed(range(start)) if lines[at]), None)
            following = next(filter(None, lines[end:]), "")
            if before is not None and not (lines[before] + following).strip():
                lines[before] = ""
    return lines


def _with_key(parts: frontmatter.Parts, key: str, lines: str, newline: str) -> frontmatter.Parts:
    if lines and not parts.closing:
        fence = with_newline("---\n", newline)
        parts = parts._replace(opening=parts.opening + fence, closing=fence)
    return parts._replace(block=lines if key == ALL_KEYS else replace_key(parts.block, key, lines))


def _callouts(lines: list[str]) -> Iterator[_Callout]:
    starts = [at for at, line in enumerate(lines) if line.startswith(OPENING)]
    in_code = code_lines(lines) if starts else []
    for start in starts:
        if not in_code[start] and (callout := _read(lines, start)).conflict.versions:
            yield callout


def _read(lines: list[str], start: int) -> _Callout:
    versions: list[tuple[str, list[str]]] = []
    remarks = []
    end = start + 1
    while end < len(lines) and (line := lines[end])[0] == ">" and not line.startswith(OPENING):
        if line.startswith(_VERSION) and not lines[end - 1].startswith("> >"):
            versions.append((line[len(_VERSION) :].rstrip().removesuffix(_REMOVED), []))
        elif versions and line.startswith("> >"):
            versions[-1][1].append(line[3:].removeprefix(" "))
        elif line.rstrip() not in (">", _HINT):
            remarks.append(line)
        end += 1
    end += end < len(lines) and not lines[end].strip()
    named = _PROPERTY.search(lines[start])
    found = tuple(Version(member, "".join(text)) for member, text in versions)
    shown = _ABOVE.search(lines[start])
    conflict = Conflict(0, found, named[1] if named else None, int(shown[1] or 1) if shown else 0)
    return _Callout(conflict, start, end, "".join(remarks))
