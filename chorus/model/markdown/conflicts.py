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

The format is here, and not in `merge`, because the index, lint and `chorus conflicts` read it too.
Git's `<<<<<<<` markers are another thing, which `merge/repair/markers.py` handles.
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
    typed_text: str  # what people typed into the callout outside its versions


def render(versions: Sequence[Version], key: str | None = None, *, above: int = 0) -> str:
    """The callout, with LF endings. `key` and `above` are as in `Conflict`."""
    named = _named_apart(versions)
    lines = [_title_line(named, key, above), f"{_HINT}\n"]
    for member, text in named:
        title = member if text else member + _REMOVED
        lines += [">\n", f"{_VERSION}{title}\n"]
        if text and not text.endswith("\n"):
            text += "\n"
        lines += [
            f"> > {line}" if line.strip("\r\n") else f"> >{line}" for line in split_lines(text)
        ]
    return "".join(lines) + "\n"


def _title_line(versions: list[Version], key: str | None, above: int) -> str:
    *others, last = (version.member for version in versions)
    names = f"{', '.join(others)} and {last}" if others else last
    if above:
        what = "changed a passage above"
    elif key is None:
        what = "changed this"
    else:
        what = f"set the property `{key}`"
    which = f" (occurrence {above}, counting upwards)" if above > 1 else ""
    return f"{OPENING} {names} {what} differently{which}\n"


def _named_apart(versions: Sequence[Version]) -> list[Version]:
    """The versions with a different name each: a second `alice` becomes `alice.2`."""
    texts: dict[str, str] = {}  # by name
    for member, text in versions:
        name = one_line(member) or "unknown"
        unnumbered = re.sub(r"\.\d+$", "", name)
        choices = chain([name], (f"{unnumbered}.{number}" for number in count(2)))
        free_name = next(choice for choice in choices if choice not in texts)
        texts[free_name] = text
    return [Version(name, text) for name, text in texts.items()]


def find_conflicts(text: str) -> list[Conflict]:
    """The conflicts of a note, in order. One inside code or another conflict does not count."""
    if OPENING not in text:
        return []
    parts = frontmatter.split(text)
    first_line = parts.head.count("\n") + 1
    callouts = _callouts(split_lines(parts.body))
    return [callout.conflict._replace(line=first_line + callout.start) for callout in callouts]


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
    """A text that is to replace `lines[start:end]` of a body."""

    start: int
    end: int
    text: str
    is_block: bool = True  # It stands between blank lines, unlike a callout that was put in.


def _settle_outermost(text: str, keep: str) -> str:
    """One round of `settle`, which leaves the conflicts inside the kept versions."""
    parts = frontmatter.split(text)
    lines = split_lines(parts.body)
    changes: list[_Change] = []
    had_no_final_newline = False
    for conflict, start, end, typed_text in reversed(list(_callouts(lines))):
        kept = next((version.text for version in conflict.versions if version.member == keep), None)
        if kept is None:
            continue
        # The kept version goes into the frontmatter, into the text above, or where the callout is.
        if conflict.key is not None:
            parts = _with_key(parts, conflict.key, kept, newline_of(text))
        elif conflict.above:
            changes_above = _changes_above(conflict, kept, lines[:start])
            if changes_above is None:
                continue
            changes += changes_above
        is_in_place = conflict.key is None and not conflict.above
        replacement = kept if is_in_place else ""
        if start > 0 and lines[start - 1].strip() == SEPARATOR:
            start -= 1
        changes.append(_Change(start, end, replacement + typed_text, is_block=is_in_place))
        # In a note without a final newline, a callout at the end lacks its blank line.
        ends_without_blank_line = end == len(lines) and bool(lines[-1].strip()) and not typed_text
        if ends_without_blank_line and (replacement or conflict.above):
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
        starts = occurrences(above, version.text)
        if len(starts) >= conflict.above:
            start = starts[conflict.above - 1]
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
    """The note with these lines for a property. It gets a frontmatter if it needs one."""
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
    """Read the callout whose title is on this line."""
    quoted: list[tuple[str, list[str]]] = []  # each version's member and lines
    typed_text = []
    end = start + 1
    while end < len(lines):
        line = lines[end]
        if line[0] != ">" or line.startswith(OPENING):
            break
        starts_a_version = line.startswith(_VERSION) and not lines[end - 1].startswith("> >")
        if starts_a_version:
            member = line.removeprefix(_VERSION).rstrip().removesuffix(_REMOVED)
            quoted.append((member, []))
        elif quoted and line.startswith("> >"):
            _, version_lines = quoted[-1]
            version_lines.append(line.removeprefix("> >").removeprefix(" "))
        elif line.rstrip() not in (">", _HINT):
            typed_text.append(line)
        end += 1
    if end < len(lines) and not lines[end].strip():
        end += 1  # One blank line belongs to the callout.
    versions = tuple(Version(member, "".join(text)) for member, text in quoted)
    key, above = _read_title(lines[start])
    return _Callout(Conflict(0, versions, key, above), start, end, "".join(typed_text))


def _read_title(line: str) -> tuple[str | None, int]:
    """The `key` and `above` of a conflict, as its first line gives them."""
    about_property, about_passage = _PROPERTY.search(line), _ABOVE.search(line)
    key = about_property[1] if about_property else None
    above = int(about_passage[1] or 1) if about_passage else 0
    return key, above
