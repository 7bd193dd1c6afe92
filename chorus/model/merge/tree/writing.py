"""Writes the merged blocks as text, with a callout for each passage in which the views differ.

A callout takes the place of a paragraph or of whole blocks. It would cut a list or a table in
two, or hide a heading, so there one version stays in place and the callout stands below.

`body.py` calls it with the blocks from `layout.py`, here called pieces, and gets a string back. A
passage is here one undisputed block, or several disputed ones in a row.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from chorus.model.markdown.checkboxes import is_task
from chorus.model.markdown.code import closing_fence
from chorus.model.markdown.conflicts import OPENING, SEPARATOR, Version, occurrences, render
from chorus.model.merge.callouts import with_versions_joined
from chorus.model.merge.rules import Rules
from chorus.model.merge.sides import Members, Texts
from chorus.model.merge.tree.layout import MergedBlock
from chorus.model.merge.tree.likeness import is_struck
from chorus.model.merge.tree.nodes import OTHER, ROW, Tree
from chorus.model.merge.tree.spacing import gap_between
from chorus.model.text import split_lines


class _Waiting(NamedTuple):
    """A conflict whose callout is written once its list or table has ended."""

    versions: list[Version]
    chunk: int  # the place of the shown version in the output


def write(pieces: list[MergedBlock], tree: Tree, members: Members, rules: Rules) -> str:
    """Return the merged body as text. `tree` only gives the start and the end of the note."""
    start, end = (MergedBlock(edge.match, edge, ("", ""), None) for edge in (tree.root, tree.end))
    chunks: list[str] = []  # the output
    waiting: list[_Waiting] = []
    last = start
    passages = list(_passages(pieces, rules))
    for passage, following in pairwise([*passages, [end]]):
        first = passage[0]
        chunks.append(_closing_line(last))
        chunks.append(gap_between(last, first))
        if waiting and not _goes_on_with_block(last, first):
            _write_callouts(waiting, chunks)
        if not first.is_disputed:
            _append(chunks, first.text)
        elif not _becomes_conflict(passage, rules):
            chunks += _views(passage)  # Both versions stay, one below the other.
        elif _can_be_replaced(passage, following[0], bool(waiting)):
            _append(chunks, _callout(passage, members))
        else:  # Show one version here, and write the callout further down.
            views = _views(passage)
            waiting.append(_Waiting(list(map(Version, members, views)), len(chunks)))
            chunks.append(views[0] or views[1])
        last = passage[-1]
    chunks.append(_closing_line(last) if waiting else "")
    chunks.append(gap_between(last, end))
    _write_callouts(waiting, chunks)
    return "".join(chunks)


def _passages(pieces: list[MergedBlock], rules: Rules) -> Iterator[list[MergedBlock]]:
    """Each undisputed block alone, and disputed blocks that stand in a row together."""
    passage: list[MergedBlock] = []
    for piece in pieces:
        if passage and not (_may_join(piece, rules) and _may_join(passage[-1], rules)):
            yield passage
            passage = []
        passage.append(piece)
    if passage:
        yield passage


def _may_join(piece: MergedBlock, rules: Rules) -> bool:
    """Whether the block is disputed, and may share one callout with the blocks beside it."""
    if not piece.is_disputed or not _becomes_conflict([piece], rules):
        return False
    return not any(text.startswith(OPENING) for text in piece.texts)


def _becomes_conflict(passage: list[MergedBlock], rules: Rules) -> bool:
    """Whether a disputed passage gets a callout.

    In a log or an inbox, two versions of a record simply both stay, unless it is a task or a side
    has struck it through.
    """
    piece, base = passage[0], passage[0].match.base
    if not rules.has_callouts:
        return False
    if rules.records_clash or not piece.node.is_record or base is None or is_task(base.text):
        return True
    return any(node and is_struck(base.text, node.text) for node in piece.match.sides)


def _views(passage: list[MergedBlock]) -> Texts:
    """The passage's text in each of the two views."""
    views = []
    for side in (0, 1):
        shown = [piece for piece in passage if piece.texts[side]]
        gaps = ["", *(gap_between(above, below) for above, below in pairwise(shown))]
        views.append("".join(gap + p.texts[side] for gap, p in zip(gaps, shown, strict=False)))
    return views[0], views[1]


def _can_be_replaced(passage: list[MergedBlock], following: MergedBlock, is_waiting: bool) -> bool:
    """Whether a callout in the passage's place leaves everything around it as it is."""
    first = passage[0]
    if any(text.startswith(OPENING) for text in first.texts):
        return True
    is_inside = first.parent is not None and (first.parent.is_in_list or first.node.kind is ROW)
    holds_following = following.parent in passage
    if is_inside or is_waiting or holds_following:
        return False
    return not _goes_on_with_block(passage[-1], following)


def _goes_on_with_block(above: MergedBlock, below: MergedBlock) -> bool:
    """Whether both are in one list or one table."""
    return below.node.kind is ROW or (above.is_in_list and below.is_in_list)


def _callout(passage: list[MergedBlock], members: Members) -> str:
    views, base = _views(passage), passage[0].match.base
    joined = with_versions_joined(base.text if base else "", *views, members)
    return render(list(map(Version, members, views))) if joined is None else joined


def _write_callouts(waiting: list[_Waiting], chunks: list[str]) -> None:
    end = len(chunks)
    for versions, chunk in waiting:
        # The same text may stand again between it and the callout.
        lines = split_lines("".join(chunks[chunk:end]))
        _append(chunks, render(versions, above=len(occurrences(lines, chunks[chunk]))))
    waiting.clear()


def _append(chunks: list[str], text: str) -> None:
    """Add a block. A callout right below a quote would be read as part of that."""
    if text.startswith(OPENING):
        above = next(filter(None, reversed(chunks)), "")
        if above.startswith(">") and not above.endswith("\n\n"):
            chunks.append(f"{SEPARATOR}\n")
    chunks.append(text)


def _closing_line(piece: MergedBlock) -> str:
    """Close code that was left open at the end of its version, now that something follows it."""
    is_last = piece.node.below.below is piece.node.below  # Only the end is below itself.
    if not is_last or piece.is_disputed or piece.node.kind is not OTHER:
        return ""
    fence = closing_fence(piece.text)
    return f"{fence}\n" if fence else ""
