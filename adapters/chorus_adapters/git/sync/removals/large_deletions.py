"""Detect changes that delete or empty a large part of the vault, which is seldom meant.

Sync asks for `--yes` before it commits (`gather.py`) or pushes (`run.py`) such a change.
`removed_text.py` lists an incoming one in the ledger.
"""

from collections.abc import Collection

from chorus.errors import NeedsConfirmation
from chorus.model.names import fingerprint
from chorus.model.paths import MARKER, file_name, is_note
from chorus.model.properties import frontmatter
from chorus.model.text import decode
from chorus_adapters.git.plumbing.records import Delta, read_tree
from chorus_adapters.git.sync.context import SyncContext
from chorus_adapters.git.sync.removals.ledger import FILES, Ledger, LedgerItem, LostFile

# A deletion is large if it takes this many files and this share of the vault, or very many.
_MANY_FILES, _LARGE_SHARE, _VERY_MANY_FILES = 10, 0.2, 200
_OWN_FOLDER = "_agent/"  # where CHORUS keeps its own files


def require_small_deletion(context: SyncContext, before: str | None, deltas: list[Delta]) -> None:
    """If an outgoing change is a large deletion, list it in the ledger and raise an error.

    `deltas` are the changes since the commit `before`.
    """
    if item := large_deletion(context, context.member, before, deltas):
        ledger = Ledger(context)
        ledger.add(item)
        ledger.save()
        raise NeedsConfirmation(
            f"{item.summary} Nothing was shared. Run `chorus sync --yes` to do that for everyone, "
            f"or `chorus sync --restore {item.id}` to get them back.",
            paths=[file.path for file in item.files],
        )


def large_deletion(
    context: SyncContext,
    member: str,
    before: str | None,
    deltas: list[Delta],
    known: Collection[str] = (),
) -> LedgerItem | None:
    """Describe what the deltas delete or empty, if that is a lot. `known` paths do not count."""
    deltas = [half for delta in deltas for half in _halves_if_own_file(delta)]
    suspects = [delta for delta in deltas if delta.old and delta.path not in known]
    has_marker = any(delta.path == MARKER for delta in suspects)
    if len(suspects) < _MANY_FILES and not has_marker:
        return None
    gone = _lost_files(context, suspects, deltas)
    # A folder without the marker is no vault, so that loss counts however few files went with it.
    lost_marker = any(file.path == MARKER for file in gone)
    if len(gone) < _MANY_FILES and not lost_marker:
        return None
    total = len(read_tree(context.checkout.git, before))
    if len(gone) < min(_VERY_MANY_FILES, _LARGE_SHARE * total) and not lost_marker:
        return None
    verbs = " or ".join(sorted({"emptied" if file.replaced_by else "deleted" for file in gone}))
    example = f"{MARKER}, which makes it a vault" if lost_marker else gone[0].path
    summary = f"{member} {verbs} {len(gone):,} of the vault's {total:,} files, such as {example}."
    id = fingerprint(*sorted(f"{file.path} {file.entry.blob}" for file in gone))
    return LedgerItem(id, FILES, member, summary, gone, [])


def _lost_files(context: SyncContext, suspects: list[Delta], deltas: list[Delta]) -> list[LostFile]:
    """Return the files that the suspects empty or delete. `deltas` are all of the changes.

    A deleted file counts as only moved if a new file has its name or its content, unless it was in
    `_agent/`.
    """
    added = [(delta.path, delta.new) for delta in deltas if delta.new and not delta.old]
    added_names_and_blobs = {key for path, entry in added for key in (file_name(path), entry.blob)}
    moved_own_files = {_inside_own_folder(path): path for path, _ in added}
    lost = []
    for delta in suspects:
        if delta.old is None:
            continue
        if delta.new:
            is_lost = _is_emptied(context, delta)
        elif delta.path.startswith(_OWN_FOLDER):
            is_lost = True
        else:
            is_lost = added_names_and_blobs.isdisjoint({file_name(delta.path), delta.old.blob})
        if is_lost:
            replaced_by = delta.new.blob if delta.new else None
            moved_to = moved_own_files.get(delta.path)
            lost.append(LostFile(delta.path, delta.old, replaced_by, moved_to))
    return lost


def _halves_if_own_file(delta: Delta) -> list[Delta]:
    """Split the move of a file in `_agent/` into a deletion and an addition.

    CHORUS finds its own files in one place only, so to move one is to delete it.
    """
    if delta.old_path == delta.path or not delta.old_path.startswith(_OWN_FOLDER):
        return [delta]
    return [
        Delta(delta.old_path, delta.old_path, delta.old, None),
        Delta(delta.path, delta.path, None, delta.new),
    ]


def _inside_own_folder(path: str) -> str | None:
    """Return where a file belongs that lies in a moved or respelled `_agent/`, or else None.

    `old/_Agent/x.md` gives `_agent/x.md`.
    """
    start = path.lower().rfind(_OWN_FOLDER)
    return None if start < 0 else _OWN_FOLDER + path[start + len(_OWN_FOLDER) :]


def _is_emptied(context: SyncContext, delta: Delta) -> bool:
    read = context.checkout.objects.read_small
    new = read(delta.new)
    if new is None or not is_blank(delta.path, new):
        return False
    old = read(delta.old)
    if old is None or not is_blank(delta.path, old):  # None: too large to read
        return True
    # A note that had only properties is emptied when it loses those too.
    return bool(old.strip()) and not new.strip()


def is_blank(path: str, data: bytes) -> bool:
    """Whether a file holds nothing, or a note nothing below its properties."""
    text = frontmatter.split(decode(data)).body if is_note(path) else decode(data[:8000])
    return not text.strip("\0\ufeff \t\r\n")
