"""Rename a note and update the links to it, for `chorus rename`. The old name stays as an alias.

`vault/moving.py` plans the move and the links. `merge.py` shares the result `Moved`, and the
helpers that have public names.
"""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass

from chorus.errors import Duplicate, UsageError
from chorus.model.markdown.entries import as_line
from chorus.model.markdown.sections import Heading, headings
from chorus.model.names import portability_problem
from chorus.model.note import Note
from chorus.model.paths import as_shared, file_name, is_private, stem
from chorus.model.relinking.headings import renamed_headings
from chorus.model.text import fold
from chorus.ops.operation import Effect, VaultOperation
from chorus.ops.result import Result
from chorus.ops.write.capture import file_names
from chorus.system import quoted
from chorus.vault import Vault, gate, guards, inputs, seeds
from chorus.vault.draft import Draft
from chorus.vault.lookup import find_note
from chorus.vault.moving import is_free, plan_mending, plan_move
from chorus.vault.writing import write


@dataclass(frozen=True)
class Moved(Result):
    path: str
    old_path: str
    mended: tuple[str, ...]  # the notes whose links were changed


@dataclass(frozen=True)
class RenameOperation(VaultOperation[Moved]):
    """Give a note a new title and file name, and mend every link."""

    effect = Effect.CHANGES

    note: str
    title: str
    _: KW_ONLY
    force: bool = False

    def run(self, vault: Vault) -> Moved:
        old, name = find_note(vault, self.note), inputs.title(self.title)

        def plan(draft: Draft) -> Moved:
            before = draft.note(old)
            check_movable(vault, before)
            _check_gate(vault, before, name, self.force)
            new = _new_path(vault, draft, before, name)
            heading = title_heading(before)
            titles = {heading.title: as_line(name)} if heading and name != before.title else {}
            mended = []
            if new != old or titles:
                mended = plan_mending(vault, draft, {old: new}, {old: renamed_headings(titles)})
            if new != old:
                plan_move(draft, old, new)
            if name != before.title:
                _plan_title(draft, new, before, name)
                seeds.touch(vault, draft, new)
            return Moved(new, old, tuple(mended))

        return write(vault, "rename", f"{stem(old)} to {name}", plan)


def _check_gate(vault: Vault, note: Note, title: str, force: bool) -> None:
    """Refuse a title that is another note's, and point to `merge` instead."""
    kind = note.kind if note.kind in vault.routes.capturable() else ""
    try:
        private = is_private(note.path)
        gate.check(vault, kind, [title], force=force, ignoring=[note.path], private=private)
    except Duplicate as error:
        existing = str(error.facts["path"])
        raise Duplicate(
            f"{title!r} already has a note: {existing}. If they are one thing, run "
            f"`chorus merge {quoted(note.path)} --into {quoted(existing)}`, "
            "or else pass --force.",
            **error.facts,
        ) from None


def check_movable(vault: Vault, note: Note) -> None:
    """Refuse a note that is another member's, or that CHORUS finds by its path."""
    guards.check_owner(note.path, vault.routes, vault.member)
    if _is_reserved(vault, as_shared(note.path)) or _is_public_note(note):
        raise UsageError(
            f"CHORUS finds {note.path} by its path, so it stays there. "
            f"To give it another name, run `chorus edit {quoted(note.path)} --set aliases=…`."
        )


def _is_reserved(vault: Vault, path: str) -> bool:
    """Whether a path belongs to a note that a command keeps, such as a daily note or an inbox."""
    route = vault.routes.match(path)
    return route is not None and route.written_by not in ("capture", "hand")


def _is_public_note(note: Note) -> bool:
    return note.agent_written and bool(note.value("member"))


def _new_path(vault: Vault, draft: Draft, note: Note, title: str) -> str:
    """Return the note's new path, in the same folder.

    An agent-written note is named by the title's slug, as in `acme-corp.md`. A note that a person
    wrote is named by the title itself where possible, as Obsidian would do it.
    """
    folder = note.path.removesuffix(file_name(note.path))
    typed = " ".join(re.sub(r'[\\/:*?"<>|#^\[\]]', " ", title).split()).strip(". ")
    as_typed = not note.agent_written and typed != "" and not portability_problem(f"{typed}.md")
    names = [typed] if as_typed else file_names(title, vault.member)
    for name in names:
        path = f"{folder}{name}.md"
        if fold(path) == fold(note.path):
            # A change of letter case alone renames only a file that is named as typed.
            is_same = unicodedata.normalize("NFC", path) == unicodedata.normalize("NFC", note.path)
            if is_same or not as_typed:
                return note.path
        if not _is_reserved(vault, path) and is_free(vault, draft, path, note.path):
            return path
    raise UsageError(f"{folder}{typed}.md is taken. Choose another title, or merge the two.")


def title_heading(note: Note) -> Heading | None:
    """The note's first heading, if it only repeats the note's title."""
    first = next(iter(headings(note.lines)), None)
    return first if first and first.level == 1 and first.title == note.title else None


def _plan_title(draft: Draft, path: str, before: Note, title: str) -> None:
    """Put the new title in the first heading and the properties, and the old among the aliases."""
    note = draft.note(path)
    if title_heading(before):
        heading, lines = headings(note.lines)[0], list(note.lines)
        lines[heading.line] = lines[heading.line].replace(heading.title, as_line(title), 1)
        draft.put(path, note.parts.head + "".join(lines))
    if before.value("title") or stem(path) != title:
        draft.set(path, "title", title)
    plan_listed(draft, path, "aliases", [before.title])


def plan_listed(draft: Draft, path: str, key: str, values: Iterable[str]) -> None:
    """Add to a list property those of the values that it lacks."""
    note = draft.note(path)
    present = note.listed(key)
    known = {fold(value) for value in present}
    if key == "aliases":
        known.add(fold(note.title))
    if added := [value for value in dict.fromkeys(values) if fold(value) not in known]:
        draft.set(path, key, present + added)
