"""Tells when the sides disagree over an ended statement, and which blocks belong to that conflict.

They disagree if one side ended a statement that the other ended or reworded. `placing.py` then
takes into the conflict the statement's other struck lines, and its successor on each side: the new
block written in its place. Settling the conflict then leaves one side's statement in force.
"""

import re
from collections import Counter
from collections.abc import Iterable

from chorus.model.markdown.entries import parse_entry
from chorus.model.merge.tree.likeness import newly_struck
from chorus.model.merge.tree.nodes import EDGE, ITEM, LINE, SECTION, Node
from chorus.model.statements.endings import REMARK, STRIKE, How


def is_ending_disputed(base: Node, one: Node, other: Node) -> bool:
    """Whether a side ended a statement that the other side ended or reworded.

    A quote or an entry holds several statements, and each side may have changed another.
    """
    struck_by_one = newly_struck(base.text, one.text)
    struck_by_other = newly_struck(base.text, other.text)
    if struck_by_one & struck_by_other:
        return True
    return _is_reworded(struck_by_one, base, other) or _is_reworded(struck_by_other, base, one)


def _is_reworded(struck: Iterable[str], base: Node, side: Node) -> bool:
    """Whether this side has changed a line in which the other side struck a passage through."""
    passages = [passage.strip("~") for passage in struck]
    ended = (line for line in base.text.split("\n") if any(each in line for each in passages))
    kept = [_words(line) for line in side.text.split("\n")] if passages else []
    return any(_words(line) not in kept for line in ended)


def _words(line: str) -> list[str]:
    """A line's words, without the number that it has in a list."""
    return re.findall(r"\w+", re.sub(r"^[\s>]*\d+[.)] ", "", line))


def struck_with(ended: Node) -> list[Node]:
    """The other lines of a statement that a side has struck through, line by line."""
    if ended.kind is not LINE:
        return []
    return [
        line
        for line in ended.run
        if line is not ended and line.match.base and newly_struck(line.match.base.text, line.text)
    ]


def successor_of(ended: Node) -> Node | None:
    """The new block right below the paragraph, list item, table or quote of an ended statement.

    None if the statement was only retracted, or if the side has replaced several statements
    there. Settling a conflict must never drop a block that was not about it.
    """
    around = _blocks_around(ended)
    inside = (node for block in around for node in (block, *block.descendants()))
    members = _replacers(ended)
    if not members or sum(len(_replacers(node)) for node in inside) > 1:
        return None
    below = around[-1].next
    if below is None or below.kind is SECTION:
        return None
    if below.match.base or all(below.match.sides):
        return None  # It is not this side's own addition.
    entry = parse_entry(below.text)
    return below if entry is None or members[0] in ("", entry.member) else None


def _blocks_around(node: Node) -> list[Node]:
    """The paragraph, numbered list or other outermost block of its section that holds the node.

    A successor is written below all of it, so as not to cut it in two.
    """
    while node.parent.kind not in (SECTION, EDGE):
        node = node.parent
    if node.kind is LINE:
        return [line for line in node.run if line.match.base or line.index <= node.index]
    if _is_numbered(node):
        return list(filter(_is_numbered, node.run))
    return [node]


def _is_numbered(node: Node) -> bool:
    return node.kind is ITEM and node.text.lstrip()[:1].isdigit()


def _replacers(node: Node) -> list[str]:
    """The member named in each "replaced" remark that this block has gained since the base.

    A remark that names nobody gives an empty text.
    """
    if STRIKE not in node.text:
        return []
    before = node.match.base.text if node.match.base else ""
    return list((_named_in_remarks(node.text) - _named_in_remarks(before)).elements())


def _named_in_remarks(text: str) -> Counter[str]:
    remarks = (each for line in text.split("\n") for each in re.finditer(REMARK, line))
    return Counter(
        (each["by"] or "").lower() for each in remarks if each["how"].lower() == How.REPLACED.value
    )
