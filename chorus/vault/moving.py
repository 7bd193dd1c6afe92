"""Plan the move of notes, and the update of every link that the move would break.

`rename`, `merge` and every other operation that moves a note use this. It finds the files to mend,
and `chorus.model.relinking` changes their text.
"""

import re
from collections.abc import Iterator, Mapping, Set
from functools import cache
from urllib.parse import unquote

from chorus.errors import InvalidNote, LimitExceeded, UsageError
from chorus.model.limits import NOTE_BYTES
from chorus.model.paths import file_name, folder_of, is_note, is_private, stem
from chorus.model.relinking.files import mend_file, mend_links_alone, text_beyond_links
from chorus.model.relinking.moves import Moves, NewHeading
from chorus.model.text import fold, same_file_key
from chorus.ports.store import Blob
from chorus.vault import Vault
from chorus.vault.draft import Draft

_MOST_NAMED = 10  # files, in the notice of those that may still use the old name


def is_free(vault: Vault, draft: Draft, new: str, old: str) -> bool:
    """Whether a note can move from `old` to `new`, which may differ in letter case alone."""
    if same_file_key(new) != same_file_key(old):
        return draft.data(draft.spelled(new)) is None
    if file_name(new) in vault.store.names(folder_of(new)):
        return False
    # If the REST server's disk ignores case, reading the new name finds the old note.
    if vault.backend.outbox and vault.store.read(new):
        raise UsageError(f"The server cannot change only the case of {old}. Rename it in Obsidian.")
    draft.take_as_absent(new)
    return True


def plan_move(draft: Draft, old: str, new: str) -> None:
    draft.put(new, draft.data(old), carried=True)
    draft.put(old, None)


def plan_mending(
    vault: Vault,
    draft: Draft,
    moves: Mapping[str, str],
    headings: Mapping[str, NewHeading] | None = None,
    *,
    restored: Set[str] = frozenset(),
) -> list[str]:
    """Plan to change links so that each leads to the same note after the moves as it does now.

    Call it before planning the moves. `moves` maps old paths to new ones, and `headings` gives the
    renamed headings of a note by its old path. It mends links to the moved notes, their own
    relative links, and short links such as `[[acme]]` that would otherwise lead to a newly named
    note. A notice names what cannot be mended. Returns the paths that change.

    The `restored` files already have links that are meant for the new paths, as after an undo.
    """
    paths = set(vault.store.paths())
    shared_moves = {old: new for old, new in moves.items() if not is_private(old)}
    moves_a_private_note = moves != shared_moves

    @cache
    def seen_from(*, private: bool, is_restored: bool) -> Moves:
        """From a shared note, as in every other clone, private notes do not exist."""
        files = paths | set(moves.values()) if is_restored else paths
        if private:
            return Moves(files, moves, headings or {})
        return Moves({path for path in files if not is_private(path)}, shared_moves, headings or {})

    mended, unmended = [], []
    for source in sorted(_possible_sources(vault, paths, moves)):
        try:
            text = draft.text(source) or ""
        except (InvalidNote, LimitExceeded) as error:
            vault.notify(f"Its links were not mended: {error.message}")
            continue
        path_after_move = moves.get(source, source)
        mend = mend_links_alone if _is_another_members_note(vault, source) else mend_file
        visible_files = seen_from(private=is_private(source), is_restored=source in restored)
        new_text, places_left = mend(text, source, visible_files)
        if places_left:  # such as "a query", in which the old name could not be replaced
            unmended.append(f"{path_after_move} (in {places_left[0]})")
        if new_text != text:
            draft.put(source, new_text, carried=True)
            mended.append(path_after_move)
        elif moves_a_private_note:
            all_files = seen_from(private=True, is_restored=source in restored)
            if mend(text, source, all_files).text != text:
                vault.notify(
                    f"{source} is shared, so its link to the private note stays as it was."
                )
    _tell_of_unmended(vault, unmended, moves)
    return mended


def _is_another_members_note(vault: Vault, path: str) -> bool:
    return vault.routes.owner(path) not in (None, vault.member) and is_note(path)


def _possible_sources(vault: Vault, paths: set[str], moves: Mapping[str, str]) -> set[str]:
    """Return the files that may hold a link to mend.

    The index knows only the links that Obsidian counts, so other files are searched as text.
    """
    linking = (vault.index.linking_to(path) for path in (*moves, *moves.values()))
    sources = set(moves).union(*linking)
    others = {path for path in paths if path.lower().endswith((".canvas", ".base"))}
    # All notes are read only if a file name changes, or a note stays in place and so has a heading
    # renamed. A move to another folder is not worth that.
    if any(file_name(old) != file_name(new) or old == new for old, new in moves.items()):
        others |= set(filter(is_note, paths))
    names = {stem(path) for path in (*moves, *moves.values())}
    return sources | set(_files_naming(vault, sorted(others - sources), names))


def _files_naming(vault: Vault, paths: list[str], names: set[str]) -> Iterator[str]:
    """Yield the files whose text may hold one of these names, plainly or in an escaped form."""
    # A quote may be escaped in a file, so each name is sought by its longest part without one.
    sought = {max(re.split(r"['\"]", fold(name)), key=len) for name in names}
    for path, blob in zip(paths, vault.store.read_many(paths, limit=NOTE_BYTES), strict=True):
        if isinstance(blob, Blob):
            if _may_hold_any(path, blob.data.decode(errors="replace"), sought):
                yield path
        elif blob is not None and not is_note(path):  # It is the error in reading the file.
            vault.notify(f"Its links were not checked: {blob.message}")


def _may_hold_any(path: str, text: str, sought: set[str]) -> bool:
    if is_note(path):
        text = text_beyond_links(text)
    elif "\\u" in text:  # A canvas or Base may spell a name with Unicode escapes.
        return True
    folded = fold(unquote(text))
    return any(part in folded for part in sought)


def _tell_of_unmended(vault: Vault, places: list[str], moves: Mapping[str, str]) -> None:
    """Add notices for what still has an old name: these places, and the routes' templates."""
    if places:
        more = f", and {len(places) - _MOST_NAMED} more" if len(places) > _MOST_NAMED else ""
        listed = ", ".join(places[:_MOST_NAMED])
        vault.notify(f"The old name may still be used by {listed}{more}. Check that by hand.")
    for route in vault.routes:
        if moves.get(route.template, route.template) != route.template:
            vault.notify(
                f"{route.template} was the template of the {route.kind} notes. Choose the new "
                "one in Obsidian's settings, then run `chorus sweep --apply`."
            )
