"""Define the `import` command, which copies Markdown from outside the vault into notes."""

from __future__ import annotations

from argparse import Namespace
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from chorus.cli.command import Command, argument, flag, memory
from chorus.cli.output import Line, faint, good, place, warning
from chorus.model.text import counted

if TYPE_CHECKING:
    from chorus.ops.write.importing import Imported, ImportedNote

# Beyond this many, an import that has been made lists only the files that need a look.
_MOST_LISTED = 50
_WRITING_ACTIONS = ("create", "update")
# The word for each action in the line of totals.
_OUTCOMES = {
    "create": "new",
    "update": "updated",
    "unchanged": "unchanged",
    "duplicate": "already there",
    "skip": "skipped",
}


def _import(args: Namespace) -> Imported:
    return memory(args).import_notes(
        args.path, format=args.format, apply=args.apply, force=args.force
    )


def _show_imported(imported: Imported, args: Namespace) -> Iterator[Line]:
    """Show the written notes, then those with a reason to look at them, the totals and a hint."""
    changed = [note for note in imported.notes if note.action in _WRITING_ACTIONS]
    if not imported.applied or len(changed) <= _MOST_LISTED:
        yield from (_note_line(note) for note in changed if not note.reason)
    yield from (_note_line(note) for note in imported.notes if note.reason)
    counts = Counter(note.action for note in imported.notes)
    yield _totals_line(imported, counts, changed)
    if counts["duplicate"]:
        yield [faint("If a duplicate is really something else, --force brings it in.")]
    if not changed:
        return
    if imported.applied:
        yield [good("Imported."), faint(" Look it over before you share it with `chorus sync`.")]
    else:
        yield [faint("That was a preview. Run it again with --apply.")]


def _totals_line(imported: Imported, counts: Counter[str], changed: list[ImportedNote]) -> str:
    """Return a line such as `Read as adr: 12 new, 1 skipped, 2 attachments.`"""
    totals = [f"{counts[action]:,} {word}" for action, word in _OUTCOMES.items() if counts[action]]
    private = [note for note in changed if note.private]
    if private:
        totals.append(f"{len(private):,} kept private")
    if imported.attachments:
        totals.append(counted(len(imported.attachments), "attachment"))
    return f"Read as {imported.format}: {', '.join(totals)}."


def _note_line(note: ImportedNote) -> Line:
    is_written = note.action in _WRITING_ACTIONS
    style = good if is_written else warning
    target = f" → {note.path}" if is_written else ""
    reason = f": {note.reason}" if note.reason else ""
    return [style(f"{note.action:<10}"), note.source, place(target), faint(reason)]


IMPORT = Command(
    "import",
    "Bring in decision records, agents' memories or any Markdown",
    ["chorus import ~/code/app/docs/adr", "chorus import ~/minutes --from markdown --apply"],
    [
        argument("path", "a folder, or one Markdown file"),
        argument(
            "--from",
            "adr, claude, basic-memory or markdown (default: detected)",
            dest="format",
            metavar="FORMAT",
        ),
        flag("--apply", "write it; without this, only preview"),
        flag("--force", "pass the duplicate gate; never overwrites"),
    ],
    _import,
    _show_imported,
)
