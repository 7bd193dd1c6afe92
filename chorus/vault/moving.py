"""Plan the move of notes, and the update of every link that the move would break.

`rename`, `merge` and every other operation that moves a note use this.
"""

import re
from collections.abc import Iterator, Mapping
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

_MOST_NAMED = 10


def is_free(vault: Vault, draft: Draft, new: str, old: str) -> bool:
    """Whether a note can move from `old` to `new`, which may differ in letter case alone."""
    if same_file_key(new) != same_file_key(old):
        return draft.data(draft.spelled(new)) is None
    if file_name(new) in vault.store.names(folder_of(new)):
        return False
    # Where the disk ignores case, the note answers to its new name already.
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
) -> list[str]:
    """Plan to change links so that each leads to the same note after the moves as it does now.

    Call it before planning the moves. `moves` maps old paths to new ones, and `headings` gives the
    renamed headings of a note by its old path. It mends links to the moved notes, their own
    relative links, and short links such as `[[acme]]` that would otherwise lead to a newly named
    note. A notice names what cannot be mended. Returns the paths that change.
    """
    paths = set(vault.store.paths())
    # Seen from a shared note, as in every other clone, private notes do not exist.
    shared_moves = {old: new for old, new in moves.items() if not is_private(old)}
    all_files = Moves(paths, moves, headings or {})
    shared_files = Moves({x for x in paths if not is_private(x)}, shared_moves, headings or {})
    mended, unmended = [], []
    for source in sorted(_possible_sources(vault, paths, moves)):
        try:
            text = draft.text(source) or ""
        except (InvalidNote, LimitExceeded) as error:
            vault.notify(f"Its links were not mended: {error.message}")
            continue
        is_anothers = vault.routes.owner(source) not in (None, vault.member)
        mend = mend_links_alone if is_anothers and is_note(source) else mend_file
        new_text, left = mend(text, source, all_files if is_private(source) else shared_files)
        if left:
            unmended.append(f"{moves.get(source, source)} (in {left[0]})")
        if new_text != text:
            draft.put(source, new_text, carried=True)
            mended.append(moves.get(source, source))
        elif moves != shared_moves and mend(text, source, all_files).text != text:
            vault.notify(f"{source} is shared, so its link to the private note stays as it was.")
    _tell_of_unmended(vault, unmended, moves)
    return mended


def _possible_sources(vault: Vault, paths: set[str], moves: Mapping[str, str]) -> set[str]:
    """Return the files that may hold a link to mend.

    The index knows only the links that Obsidian counts, so other files are searched as text.
    """
    linking = (vault.index.linking_to(path) for path in (*moves, *moves.values()))
    sources = set(moves).union(*linking)
    others = {path for path in paths if path.lower().endswith((".canvas", ".base"))}
    # A note that keeps its file name is not worth reading the whole vault for.
    if any(file_name(old) != file_name(new) or old == new for old, new in moves.items()):
        others |= set(filter(is_note, paths))
    names = {stem(path) for path in (*moves, *moves.values())}
    return sources | set(_files_naming(vault, sorted(others - sources), names))


def _files_naming(vault: Vault, paths: list[str], names: set[str]) -> Iterator[str]:
    """Yield the files whose text may hold one of these names, plainly or in an escaped form."""
    words = {max(re.split(r"['\"]", fold(name)), key=len) for name in names}
    for path, blob in zip(paths, vault.store.read_many(paths, limit=NOTE_BYTES), strict=True):
        if isinstance(blob, Blob):
            text = blob.data.decode(errors="replace")
            is_escaped = "\\u" in text and not is_note(path)
            text = fold(unquote(text_beyond_links(text) if is_note(path) else text))
            if is_escaped or any(word in text for word in words):
                yield path
        elif blob is not None and not is_note(path):
            vault.notify(f"Its links were not checked: {blob.message}")


def _tell_of_unmended(vault: Vault, places: list[str], moves: Mapping[str, str]) -> None:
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
