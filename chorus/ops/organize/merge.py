"""Merge one note into another, for `chorus merge`.

Every line keeps its author, and links to the removed note, `gone`, are pointed at the `kept` one.
The three-way merge that sync uses is something else, in `chorus/model/merge`.
"""

import re
from collections.abc import Collection
from dataclasses import dataclass
from itertools import count

from chorus import lazy
from chorus.errors import InvalidNote, UsageError
from chorus.model.markdown.code import without_code
from chorus.model.markdown.entries import as_line, format_entry
from chorus.model.markdown.links import wikilink
from chorus.model.markdown.sections import (
    Heading,
    append_block,
    block_ids,
    find_heading,
    headings,
)
from chorus.model.note import Note
from chorus.model.paths import is_private
from chorus.model.properties.keys import split_keys
from chorus.model.relinking.headings import renamed_headings
from chorus.ops.operation import Effect, VaultOperation
from chorus.ops.organize.rename import Moved, check_movable, plan_listed, title_heading
from chorus.vault import Vault, guards, seeds
from chorus.vault.draft import Draft
from chorus.vault.lookup import find_note
from chorus.vault.moving import plan_mending
from chorus.vault.writing import write

# These properties are carried over in another form, or describe only the note that goes.
_ACCOUNTED_FOR = {"type", "title", "created", "updated", "agent_written", "aliases", "tags"}
_FOOTNOTE_LABEL = lazy.pattern(r"(?<=\[\^)[^\]\s]{1,100}(?=\])")
_BLOCK_ID = lazy.pattern(r"(?<=[\s\]]\^)[A-Za-z0-9-]+(?=[ \t\r]*$)", re.MULTILINE)


@dataclass(frozen=True)
class MergeOperation(VaultOperation[Moved]):
    """Move a note's text into another, and mend every link."""

    effect = Effect.CHANGES

    note: str
    into: str

    def run(self, vault: Vault) -> Moved:
        source, target = find_note(vault, self.note), find_note(vault, self.into)
        if source == target:
            raise UsageError(f"Both names mean {source}. Name two different notes.")
        if is_private(source) != is_private(target):
            raise UsageError("One note is private and the other is shared. Move one of them first.")
        guards.check_owner(target, vault.routes, vault.member)

        def plan(draft: Draft) -> Moved:
            gone, kept = draft.note(source), draft.note(target)
            check_movable(vault, gone)
            if gone.problem:
                raise InvalidNote(f"In {source}, {gone.problem.message}. Correct that first.")
            ids = _new_labels(block_ids(gone.body), block_ids(kept.body))
            new_headings = {source: renamed_headings(_new_titles(gone, kept), ids)}
            mended = plan_mending(vault, draft, {source: target}, new_headings)
            gone = _relabelled(draft.note(source), kept, ids)
            author = next((card.author for card in vault.index.cards([source])), None)
            draft.put(target, _with_body_of(vault, draft.note(target), gone, author))
            plan_listed(draft, target, "aliases", [gone.title, *gone.aliases])
            plan_listed(draft, target, "tags", gone.listed("tags", r"[,\s]"))
            seeds.touch(vault, draft, target)
            draft.put(source, None)
            return Moved(target, source, tuple(path for path in mended if path != target))

        return write(vault, "merge", f"{source} into {target}", plan)


def _opening_title(gone: Note) -> str:
    """The heading under which a note's opening text stands after the merge."""
    return as_line(f"From {gone.title}")


def _new_titles(gone: Note, kept: Note) -> dict[str, str]:
    """For each heading of the note that goes, the heading under which its text will stand."""
    titles = {}
    kept_headings, title = headings(kept.lines), title_heading(gone)
    for heading in headings(gone.lines):
        if heading == title:
            titles[heading.title] = _opening_title(gone)
        elif same_heading := find_heading(kept_headings, heading.title):
            titles.setdefault(heading.title, same_heading.title)
    return titles


def _new_labels(labels: Collection[str], taken: Collection[str]) -> dict[str, str]:
    """Map each footnote label or block id that both notes use to a free one, as `a` to `a-2`."""
    used = {*labels, *taken}
    return {
        label: next(f"{label}-{n}" for n in count(2) if f"{label}-{n}" not in used)
        for label in labels
        if label in taken
    }


def _relabelled(gone: Note, kept: Note, ids: dict[str, str]) -> Note:
    """The note with footnotes and block ids that cannot be mistaken for the kept note's."""
    footnotes = _new_labels(_footnote_labels(gone), _footnote_labels(kept))
    body = _with_labels(gone.body, _FOOTNOTE_LABEL, footnotes)
    # The pattern needs a character before the `^`, also at the very start of the body.
    body = _with_labels(f"\n{body}", _BLOCK_ID, ids)[1:]
    return Note(gone.path, gone.parts.head + body)


def _footnote_labels(note: Note) -> set[str]:
    return set(_FOOTNOTE_LABEL.findall(without_code(note.body).lower()))


def _with_labels(body: str, pattern: re.Pattern[str], labels: dict[str, str]) -> str:
    prose = without_code(body)  # It has a NUL for each character of code.

    def new_label(found: re.Match[str]) -> str:
        is_code = prose[found.start()] == "\0"
        return found[0] if is_code else labels.get(found[0].lower(), found[0])

    return pattern.sub(new_label, body)


def _with_body_of(vault: Vault, kept: Note, gone: Note, author: str | None) -> str:
    """Return the text of the `kept` note with that of `gone`, the note that is removed, added.

    A section whose heading both notes have is appended to the kept note's section.
    """
    stamp = f"{gone.created or vault.today}"
    said = f"wrote in {gone.title}:" if author else f"merged in {gone.title}:"
    credit = format_entry(stamp, author or vault.member, as_line(said))
    opening, sections = _sections(gone)
    opening = "\n\n".join(filter(None, [opening, _other_properties(kept, gone)]))
    text = append_block(kept.text, f"{credit}\n{opening}", _opening_title(gone))
    kept_headings = headings(kept.lines)
    for heading, content in sections:
        needs_credit = bool(content) and not _is_entries(content)
        credited = f"{credit}\n{content}" if needs_credit else content
        same_heading = find_heading(kept_headings, heading.title)
        if same_heading is None:
            written = _joined(gone.lines[heading.line : heading.end]).rstrip()
            text = append_block(text, f"{written}\n\n{credited}")
        elif content:
            text = append_block(text, credited, same_heading.title)
    return text


def _sections(note: Note) -> tuple[str, list[tuple[Heading, str]]]:
    """A note's opening text without its title, and each further heading with its own text."""
    note_headings, lines = headings(note.lines), list(note.lines)
    if title := title_heading(note):
        note_headings.remove(title)
        lines[title.line : title.end] = [""] * (title.end - title.line)
    # Each text ends where the next heading starts, and the last at the end of the note.
    opening_end, *ends = [heading.line for heading in note_headings] + [len(lines)]
    sections = [
        (heading, _joined(lines[heading.end : end]))
        for heading, end in zip(note_headings, ends, strict=True)
    ]
    return _joined(lines[:opening_end]), sections


def _joined(lines: list[str]) -> str:
    return "".join(lines).replace("\r\n", "\n").strip("\n")


def _is_entries(content: str) -> bool:
    """Whether a text is all entries, each of which names its member already."""
    note = Note("", f"\n{content}")
    return sum(entry.end - entry.start for entry in note.entries) == len(note.lines) - 1


def _other_properties(kept: Note, gone: Note) -> str:
    """Return the removed note's properties that differ from the kept note's, as a YAML code block.

    The kept note's own values stay in force, so these are only recorded in its body.
    """
    accounted = _ACCOUNTED_FOR | ({"author"} if gone.agent_written else set())
    lines = ""
    for key, written in split_keys(gone.parts.block.replace("\r\n", "\n")):
        if key in accounted:
            continue
        if key is None or gone.properties.get(key) != kept.properties.get(key):
            lines += written
    if not lines.strip():
        return ""
    # Code holds no links, so those of the properties are repeated below it.
    targets = (link.target for link in Note("", f"---\n{lines}---\n").links if link.target)
    links = ", ".join(map(wikilink, dict.fromkeys(targets)))
    return f"````yaml\n{lines}````" + (f"\n\nThese properties link to {links}." if links else "")
