"""Rename the files that Windows or other disks cannot hold, and mend the links to them.

`committed_files.py` calls this, and puts the changes into its commit of repairs. Every system
decides alike, so two clones that meet such a name make the same changes.
"""

import re
from collections.abc import Collection, Iterator, Mapping
from urllib.parse import unquote

from chorus.errors import InvalidNote, LimitExceeded
from chorus.model.merge.files import is_mergeable
from chorus.model.paths import is_note, owner_of, stem
from chorus.model.relinking.files import mend_file, mend_links_alone
from chorus.model.relinking.moves import Moves
from chorus.model.text import decode, encode, fold
from chorus_adapters.git.clone.file_names import (
    FreeNames,
    is_safe_outside_windows,
    portable_name,
    safe_name,
)
from chorus_adapters.git.plumbing.objects import Files
from chorus_adapters.git.plumbing.records import TreeEntry, is_file
from chorus_adapters.git.sync.context import SyncContext

_MOST_NOTICES = 5


def make_portable(context: SyncContext, tree: Mapping[str, TreeEntry]) -> Files:
    """Return the changes after which every system can check out this tree."""
    moves = _new_paths(tree)
    if not moves:
        return {}
    if not context.rules.may_rename():  # as while `init` adopts a folder
        context.cannot_rename.update(moves)
        for old, new in list(moves.items())[:_MOST_NOTICES]:
            context.tell(
                f"{_fault(old)}. The next `chorus sync` renames it to "
                f"{new}, and mends the links to it."
            )
        return {}
    for old, new in list(moves.items())[:_MOST_NOTICES]:
        context.tell(f"{_fault(old)}, so it is now {new}. Links follow it.")
    if (more := len(moves) - _MOST_NOTICES) > 0:
        context.tell(f"{more:,} more were renamed for that reason. `chorus history` shows them.")
    files: Files = dict.fromkeys(moves)  # The old paths are deleted.
    files |= {new: tree[old] for old, new in moves.items()}
    for path, entry in _mended(context, tree, moves):
        files[moves.get(path, path)] = entry
    return files


def _new_paths(paths: Collection[str]) -> dict[str, str]:
    """Choose the new paths. None of them takes the place of another file or of a folder."""
    refused = sorted(
        path for path in paths if portable_name(path) != path or not is_safe_outside_windows(path)
    )
    if not refused:
        return {}
    names = FreeNames(paths)
    moves = {}
    for path in refused:
        if is_safe_outside_windows(path):
            new = portable_name(path)
            moves[path] = new if names.take(new) else names.take_beside(new, "renamed", path)
        else:
            moves[path] = names.take_beside(portable_name(safe_name(path)), "renamed", path)
    return moves


def _fault(path: str) -> str:
    if is_safe_outside_windows(path):
        return f"Windows cannot hold the name {path!r}"
    return f"{path!r} is not a safe name for a file on every disk"


def _mended(
    context: SyncContext, tree: Mapping[str, TreeEntry], moves: dict[str, str]
) -> Iterator[tuple[str, TreeEntry]]:
    """Yield each file whose links have to change: its old path, and its entry with new links."""
    objects = context.checkout.objects
    relinking = Moves(set(tree), moves, {})
    # A file that has none of these words names no file that moves, under either name.
    words = {_telling_word(path) for path in (*moves, *moves.values())}
    for path, entry in tree.items():
        text = _text_with_links(context, path, entry)
        if text is None:
            continue
        plain = fold(unquote(text))
        is_unmoved_note = path not in moves and is_note(path)
        if is_unmoved_note and not any(word in plain for word in words):
            continue
        # In a note that belongs to one member, only plain links may be changed.
        mend = mend_links_alone if owner_of(path) and is_note(path) else mend_file
        try:
            mended, unmended = mend(text, path, relinking)
        except (InvalidNote, LimitExceeded):
            mended, unmended = text, ("text that cannot be read",)
        if unmended:
            context.tell(f"{moves.get(path, path)} may still use an old name, in {unmended[0]}.")
        if mended != text:
            yield path, entry._replace(blob=objects.add(encode(mended)))


def _text_with_links(context: SyncContext, path: str, entry: TreeEntry) -> str | None:
    """Read a note, canvas or Base. None for any other file, and for one that has no usable text."""
    may_link = is_note(path) or path.lower().endswith((".canvas", ".base"))
    if not may_link or not is_file(entry):
        return None
    data = context.checkout.objects.read_small(entry)
    return decode(data) if data and is_mergeable(data) else None


def _telling_word(path: str) -> str:
    """Return the longest part of a file's name that no quoting changes."""
    return max(re.split(r"""['"\\]""", fold(stem(path))), key=len)
