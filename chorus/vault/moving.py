"""Mending every link when notes move. Code is left alone."""

import json
from collections.abc import Mapping

from chorus.errors import InvalidNote, LimitExceeded
from chorus.model.markdown.links import Link, find_links, retarget
from chorus.model.markdown.resolver import Resolver
from chorus.model.paths import file_name, is_private
from chorus.vault import Vault
from chorus.vault.draft import Draft


def plan_move(draft: Draft, old: str, new: str) -> None:
    draft.put(new, draft.data(old), carried=True)
    draft.put(old, None)


def plan_mending(vault: Vault, draft: Draft, moves: Mapping[str, str]) -> list[str]:
    """Before the notes move, make each link mean afterwards what it means now.

    That covers links to them, their own relative links, and bare links that a new name would
    capture. Returns the paths that change.
    """
    paths = set(vault.store.paths())
    # Seen from a shared note, as in every other clone, private notes do not exist.
    shared_moves = {old: new for old, new in moves.items() if not is_private(old)}
    views = {
        True: _View(paths, moves),
        False: _View({path for path in paths if not is_private(path)}, shared_moves),
    }
    linking = (vault.index.linking_to(path) for path in (*moves, *moves.values()))
    mended = []
    for source in sorted(set(moves).union(*linking)):
        try:
            text = draft.text(source) or ""
        except (InvalidNote, LimitExceeded) as error:
            vault.notify(f"Its links were not mended: {error.message}")
            continue
        if changes := views[is_private(source)].changes(text, source):
            draft.put(source, retarget(text, changes, keep_words=True), carried=True)
            mended.append(moves.get(source, source))
        elif moves != shared_moves and views[True].changes(text, source):
            vault.notify(f"{source} is shared, so its link to the private note stays as it was.")
    for path in sorted(path for path in paths if path.lower().endswith(".canvas")):
        if _mend_canvas(draft, path, moves if is_private(path) else shared_moves):
            mended.append(path)
    return mended


class _View:
    """What links mean before some notes move, and after."""

    def __init__(self, paths: set[str], moves: Mapping[str, str]) -> None:
        self._moves = moves
        self._before = Resolver(paths)
        self._after = Resolver(paths - set(moves) | set(moves.values()))

    def changes(self, text: str, source: str) -> list[tuple[Link, str]]:
        """The links of a note that need another target, each with that target."""
        changes = []
        for link in find_links(text):
            meant = self._before.resolve(link.target, source) if link.target else None
            goal = self._moves.get(meant or "", meant)
            if goal and self._after.resolve(link.target, self._moves.get(source, source)) != goal:
                is_unique = self._after.candidates(file_name(goal)) == [goal]
                stays_bare = "/" not in link.target and is_unique
                changes.append((link, file_name(goal) if stays_bare else goal))
        return changes


def _mend_canvas(draft: Draft, path: str, moves: Mapping[str, str]) -> bool:
    try:
        data = mended = draft.data(path) or b""
    except LimitExceeded:
        return False
    for old, new in moves.items():
        for key in (b'"file":', b'"file": '):
            mended = mended.replace(key + _as_json(old), key + _as_json(new))
    return mended != data and draft.put(path, mended, carried=True)


def _as_json(path: str) -> bytes:
    return json.dumps(path, ensure_ascii=False).encode()
