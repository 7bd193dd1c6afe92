"""Detect changes that delete or empty a large part of the vault, which is seldom meant.

Sync asks for `--yes` before it commits or pushes such a change, and lists an incoming one in the
ledger.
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
_MANY, _SHARE, _VERY_MANY = 10, 0.2, 200
_OWN_FOLDER = "_agent/"


def require_small_deletion(context: SyncContext, before: str | None, deltas: list[Delta]) -> None:
    """Stop a large deletion on its way out. `deltas` lead on from the commit `before`."""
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
    if len(suspects) < _MANY and not has_marker:
        return None
    added = [(each.path, each.new) for each in deltas if each.new and not each.old]
    moved = {key for path, entry in added for key in (file_name(path), entry.blob)}
    places = {_inside_own_folder(path): path for path, _ in added}
    gone = [
        LostFile(each.path, each.old, each.new and each.new.blob, places.get(each.path))
        for each in suspects
        if each.old
        if (
            _is_emptied(context, each)
            if each.new
            else each.path.startswith(_OWN_FOLDER)
            or not moved & {file_name(each.path), each.old.blob}
        )
    ]
    # Without its marker a vault is none, however few files went with it.
    is_vital = any(file.path == MARKER for file in gone)
    if len(gone) < _MANY and not is_vital:
        return None
    total = len(read_tree(context.checkout.git, before))
    if len(gone) < min(_VERY_MANY, _SHARE * total) and not is_vital:
        return None
    verbs = " or ".join(sorted({"emptied" if file.replaced_by else "deleted" for file in gone}))
    example = f"{MARKER}, which makes it a vault" if is_vital else gone[0].path
    summary = f"{member} {verbs} {len(gone):,} of the vault's {total:,} files, such as {example}."
    id = fingerprint(*sorted(f"{file.path} {file.entry.blob}" for file in gone))
    return LedgerItem(id, FILES, member, summary, gone, [])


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
    """Where a file belongs that lies in a moved or respelled `_agent/`."""
    start = path.lower().rfind(_OWN_FOLDER)
    return None if start < 0 else _OWN_FOLDER + path[start + len(_OWN_FOLDER) :]


def _is_emptied(context: SyncContext, delta: Delta) -> bool:
    read = context.checkout.objects.read_small
    new = read(delta.new)
    if new is None or not is_blank(delta.path, new):
        return False
    old = read(delta.old)
    return old is None or not is_blank(delta.path, old) or (bool(old.strip()) and not new.strip())


def is_blank(path: str, data: bytes) -> bool:
    """Whether a file holds nothing, or a note nothing below its properties."""
    text = frontmatter.split(decode(data)).body if is_note(path) else decode(data[:8000])
    return not text.strip("\0\ufeff \t\r\n")
