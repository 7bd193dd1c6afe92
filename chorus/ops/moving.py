"""Mending every link when notes move. Code is left alone."""

import json
from collections.abc import Mapping

from chorus.errors import InvalidNote, LimitExceeded
from chorus.model.links import Link, find_links, retarget
from chorus.model.paths import file_name
from chorus.model.resolver import Resolver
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
    before, after = Resolver(paths), Resolver(paths - set(moves) | set(moves.values()))
    linking = (vault.index.linking_to(path) for path in (*moves, *moves.values()))
    mended = []
    for source in sorted(set(moves).union(*linking)):
        try:
            text = draft.text(source) or ""
        except (InvalidNote, LimitExceeded) as error:
            vault.notify(f"Its links were not mended: {error.message}")
            continue
        changes = _changes(text, source, moves, before, after)
        if changes:
            draft.put(source, retarget(text, changes, keep_words=True), carried=True)
            mended.append(moves.get(source, source))
    canvases = sorted(path for path in paths if path.lower().endswith(".canvas"))
    return mended + [path for path in canvases if _mend_canvas(draft, path, moves)]


def _changes(
    text: str, source: str, moves: Mapping[str, str], before: Resolver, after: Resolver
) -> list[tuple[Link, str]]:
    changes = []
    for link in find_links(text):
        meant = before.resolve(link.target, source) if link.target else None
        goal = moves.get(meant or "", meant)
        if goal and after.resolve(link.target, moves.get(source, source)) != goal:
            stays_bare = "/" not in link.target and after.candidates(file_name(goal)) == [goal]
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
