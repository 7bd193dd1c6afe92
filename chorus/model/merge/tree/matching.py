"""Finds each block of the base in one side's tree, even if it was moved or edited.

`body.py` runs it once for each side. The surest evidence is used first. A block of the base that is
not found counts as removed, and a block of the side that is left over counts as added.

Throughout, `old` is a node of the base and `new` one of the side. A node's name is its kind and its
key, which is its text without markers and padding.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Set
from functools import cached_property

from chorus.model.markdown.entries import parse_entry
from chorus.model.merge.callouts import share_a_version
from chorus.model.merge.diff import common_items
from chorus.model.merge.tree.likeness import (
    is_edit,
    is_extension,
    is_struck,
    shared_words,
    words_of,
)
from chorus.model.merge.tree.nodes import (
    CONFLICT,
    ITEM,
    LINE,
    NEAR,
    ROW,
    SECTION,
    TABLE,
    Node,
    Tree,
    line_beside,
)
from chorus.model.merge.tree.tables import is_same_table, same_rows
from chorus.model.merge.units import has_words

_MOST_COMPARISONS = 2500  # pairs of blocks, in one search
_TELLING_WORDS = 5  # Fewer may be the same by chance.

Score = Callable[[Node, Node], float]


class BlockMatcher:
    """Links the nodes of one side to those of the base, through their `match`.

    Each `_by_…` method is one sort of evidence. It takes nodes that are still unmatched, and gives
    the pairs that it finds among them.
    """

    def __init__(self, base: Tree, tree: Tree, side: int, other_keys: Set[str]) -> None:
        """`other_keys` are all the keys of the other side."""
        self._base, self.tree, self.side = base, tree, side
        self._other_keys = other_keys
        self._added_by_both: Set[str] = set()

    def run(self, added_by_both: Set[str]) -> None:
        """Match texts that stand only once, then each parent's children, then what has moved.

        `added_by_both` holds the keys that both sides have and the base has not.
        """
        self._added_by_both = added_by_both
        self._base.end.match.link(self.side, self.tree.end)
        for old, new in _only_pairs(self._base.nodes, self.tree.nodes, _name):
            if has_words(old.key) and _may_have_moved(old, new):
                old.match.link(self.side, new)
        self._base.root.match.link(self.side, self.tree.root)
        for parent in (self._base.root, *self._base.nodes):
            if parent.children:
                self._match_children(parent)
        self._match_moved()

    def link(self, old: Node, new: Node) -> None:
        """Match two blocks after the main pass, and then what they hold."""
        old.match.link(self.side, new)
        for parent in (old, *old.descendants()):
            self._match_children(parent)

    def missing(self, olds: Iterable[Node]) -> list[Node]:
        """The nodes of the base that have not been found on this side so far."""
        return [old for old in olds if old.match.sides[self.side] is None]

    def is_in_place(self, old: Node, new: Node) -> bool:
        """Whether the same block stands before both, or after both, among those matched so far."""
        return any(
            self._matched_neighbour(old, step) is self._matched_neighbour(new, step)
            for step in (-1, 1)
        )

    def _matched_neighbour(self, node: Node, step: int) -> object:
        """The match of the nearest matched sibling above (-1) or below (1), if one is near."""
        siblings, at = node.parent.children, node.index + step
        while 0 <= at < len(siblings) and abs(at - node.index) < NEAR:
            match = siblings[at].match
            if match.base and match.sides[self.side]:
                return match
            at += step
        return None

    def _match_children(self, parent: Node) -> None:
        counterpart = parent.match.sides[self.side]
        if counterpart is None:
            return
        steps = (
            self._by_text,
            self._by_place_and_contents,
            self._by_contents,
            self._by_shared_texts,
            self._by_neighbours,
            self._by_order,
            self._by_likeness,
        )
        olds, news = parent.children, counterpart.children
        for step in steps:
            olds, news = self.missing(olds), unmatched(news)
            if not olds or not news:
                return
            for old, new in step(olds, news):
                old.match.link(self.side, new)

    def _by_text(self, olds: list[Node], news: list[Node]) -> Iterable[tuple[Node, Node]]:
        """A text that stands once under this parent, although more often in the note."""
        return _only_pairs(olds, news, _name)

    def _by_place_and_contents(
        self, olds: list[Node], news: list[Node]
    ) -> Iterator[tuple[Node, Node]]:
        """Pair a repeated heading that still follows the same heading and has some of its texts.

        Each other unmatched section of that name must be in its old place too, or follow a new
        heading such as the next day's. The one that stayed in place is then the original, even if
        most of its texts were carried forward to a new section.
        """
        olds = [old for old in olds if old.previous and old.previous.kind is SECTION]
        in_place = {new: old for old, new in self._by_neighbours(olds, news)}
        others = (new for new in news if new not in in_place)
        unexplained = {_name(new) for new in others if not self._follows_new_title(new)}
        for new, old in in_place.items():
            if _name(new) not in unexplained and _texts_in(old) & _texts_in(new):
                yield old, new

    def _follows_new_title(self, new: Node) -> bool:
        above = new.previous
        return bool(above and above.kind is SECTION and _name(above) not in self._sections)

    def _by_contents(self, olds: list[Node], news: list[Node]) -> Iterator[tuple[Node, Node]]:
        """A heading or an item that still holds most of its blocks, under whatever name."""
        holders = {inner.match: new for new in news for inner in new.descendants()}
        for old in olds if holders else ():
            held = [inner.match for inner in old.descendants()]
            votes = Counter(holders[match] for match in held if match in holders)
            for new, count in votes.most_common(1):
                is_most = count * 2 > len(held) or _is_most_of(new, count)
                is_free = new.match.base is None and new.kind is old.kind
                if not is_free:
                    continue
                if old.key == new.key or (is_most and not self._is_still_in_place(old, new)):
                    yield old, new

    def _is_still_in_place(self, old: Node, holder: Node) -> bool:
        """Whether the block has stayed in its place, with words added to its text.

        `holder`, which stands elsewhere and has its contents now, is then a new block.
        """
        if is_edit(old.text, holder.text) or self.is_in_place(old, holder):
            return False
        above = old.previous.match.sides[self.side] if old.previous else None
        below = old.next.match.sides[self.side] if old.next else None
        for new in (above and above.next, below and below.previous):
            is_free = new and new.kind is old.kind and new.match.base is None
            if new and is_free and is_extension(old.text, new.text):
                return True
        return False

    def _by_shared_texts(self, olds: list[Node], news: list[Node]) -> Iterator[tuple[Node, Node]]:
        """Pair several sections of one name, each with the base's section whose texts it shares.

        If two of them resemble the same section of the base, one is a copy. None of that name is
        paired then, and a later step finds the original by its place.
        """
        wanted = _grouped(olds, _name)
        for name, group in _grouped((n for n in news if n.kind is SECTION), _name).items():
            known = self._sections.get(name, {})
            if len(group) < 2 or len(group) * len(known) > _MOST_COMPARISONS:
                continue
            missing = set().union(*(known[old] for old in wanted[name]))
            rivals = [new for new in group if missing & _texts_in(new)]
            origins = {_most_alike(new, known): new for new in rivals}
            are_all_free = all(old and not old.match.sides[self.side] for old in origins)
            if are_all_free and len(origins) == len(rivals):
                yield from ((old, origins[old]) for old in wanted[name] if old in origins)

    @cached_property
    def _sections(self) -> dict[Hashable, dict[Node, set[str]]]:
        """The sections of the base by name, each with the texts that it holds."""
        groups = _grouped((n for n in self._base.nodes if n.kind is SECTION), _name)
        return {name: {old: _texts_in(old) for old in group} for name, group in groups.items()}

    def _by_neighbours(self, olds: list[Node], news: list[Node]) -> Iterator[tuple[Node, Node]]:
        """A repeated text that still stands below the block that it stood below."""
        for old in olds:
            above = old.previous.match.sides[self.side] if old.previous else None
            new = above.next if above and above.parent is news[0].parent else None
            if new is None or new.match.base or _name(new) != _name(old):
                continue
            if twin := self._twin_in_its_place(old, new):
                yield twin, new
                continue
            # Of several alike in a row, the one that was ticked cannot be told this way.
            is_alone = not any(each.next and each.next.key == old.key for each in (old, new))
            if is_alone or new.text == old.text:
                yield old, new

    def _twin_in_its_place(self, old: Node, new: Node) -> Node | None:
        """Another block of `old`'s name that `new` really is, because the block above has moved.

        If `A x B C x` became `A C x B x`, the `x` below `C` is the first one, as `B` shows.
        """
        twin = _counted_from_below(new)
        if twin is None or twin is old or _name(twin) != _name(old) or twin.match.sides[self.side]:
            return None
        if old.children or not (old.previous and new.previous):
            return None
        was_above = self._matched_neighbour(old.previous, -1)
        return None if was_above is self._matched_neighbour(new.previous, -1) else twin

    def _by_paragraph(self, olds: list[Node], news: list[Node]) -> Iterator[tuple[Node, Node]]:
        """A line that moved with the line beside it, although the note has it more than once."""
        lines = [old for old in olds if old.kind is LINE]
        for step, in_turn in ((1, lines), (-1, lines[::-1])):
            for old in in_turn:
                beside = line_beside(old, -step)
                moved = beside.match.sides[self.side] if beside else None
                new = line_beside(moved, step) if moved else None
                if new and new.key == old.key:
                    yield old, new

    def _by_order(self, olds: list[Node], news: list[Node]) -> Iterator[tuple[Node, Node]]:
        """Repeated texts in the order in which they stand, those that are unchanged first."""
        if {old.key for old in olds}.isdisjoint(new.key for new in news):
            return
        all_olds, all_news = olds[0].parent.children, news[0].parent.children
        for label in (_whole_text, _name):
            for i, j in common_items(self._labels(all_olds, label), self._labels(all_news, label)):
                if all_news[j].match.base is None:
                    yield all_olds[i], all_news[j]
        waiting = _grouped(reversed(unmatched(news)), _name)
        for old in self.missing(olds):
            if has_words(old.key) and waiting[_name(old)]:
                yield old, waiting[_name(old)].pop()

    def _labels(self, nodes: list[Node], label: Callable[[Node], Hashable]) -> list[Hashable]:
        """What a diff compares for each node: its match if it has been found, or else its label."""
        return [
            node.match if node.match.base and node.match.sides[self.side] else label(node)
            for node in nodes
        ]

    def _by_likeness(self, olds: list[Node], news: list[Node]) -> Iterable[tuple[Node, Node]]:
        """A block that was edited, and is still enough like its old self."""
        if olds[0].kind is ROW:
            return same_rows(olds, news)
        return best_pairs(olds, news, self._edit_score)

    def _edit_score(self, old: Node, new: Node) -> float:
        """How likely `new` is an edit of `old`. Higher is likelier, and 0 rules it out."""
        if old.kind is not new.kind or not have_one_stamp(old, new) or self._are_two(old, new):
            return 0
        if old.kind is CONFLICT:
            return float(share_a_version(old.text, new.text))
        if old.kind is TABLE:
            if not is_same_table(old, new):
                return 0
            return 2 if self.is_in_place(old, new) else 1
        if not is_edit(old.text, new.text):
            return float(
                old.kind is SECTION and self.is_in_place(old, new) and _keeps_all_words(new, old)
            )
        # Lines from one template look alike, so a line that has also moved must have kept more.
        is_in_place = self.is_in_place(old, new)
        if not (is_in_place or is_extension(old.text, new.text) or _is_long(old)):
            return 0
        # An ended statement is the old one, although its successor may be more like it.
        is_preferred = is_struck(old.text, new.text) or new.key in self._added_by_both
        score = shared_words(old.text, new.text)
        if is_in_place:
            score += 0.25
        if _share_a_child(old, new):  # Such a child stands once in the note, so it tells more.
            score += 0.5
        if is_preferred:
            score += 1
        return score

    def _are_two(self, old: Node, new: Node) -> bool:
        """Whether the other side has both blocks, so that an edit would put the new one twice."""
        return new.key in self._added_by_both and old.key in self._other_keys

    def _match_moved(self) -> None:
        """Find blocks that went to another parent, and were changed too or stand more than once."""
        olds, news = self._base.nodes, self.tree.nodes
        steps = (
            self._by_contents,
            self._by_shared_texts,
            self._by_paragraph,
            _moved_repeats,
            _moved_edits,
        )
        for step in steps:
            olds, news = self.missing(olds), unmatched(news)
            if not olds or not news:
                return
            for old, new in step(olds, news):
                is_free = not (old.match.sides[self.side] or new.match.base)
                if has_words(old.key) and is_free and not self._are_two(old, new):
                    self.link(old, new)
                    # A line that stands in many places may as well have been typed anew.
                    if step is _moved_repeats:
                        old.match.is_doubtful = True


def unmatched(news: Iterable[Node]) -> list[Node]:
    """The nodes of a side that have no block of the base so far."""
    return [new for new in news if new.match.base is None]


def have_one_stamp(old: Node, new: Node) -> bool:
    """Whether both have the same stamp, or none. An edit of an entry never changes its stamp."""
    if not (old.is_record or new.is_record):
        return True
    old_entry, new_entry = parse_entry(old.text), parse_entry(new.text)
    if old_entry and new_entry:
        return old_entry.signature == new_entry.signature
    return old_entry is None and new_entry is None


def best_pairs(olds: list[Node], news: list[Node], score: Score) -> Iterator[tuple[Node, Node]]:
    """Pair blocks off, the highest scores first. Of very many, only near ones are compared."""
    reach = max(2, _MOST_COMPARISONS // len(olds)) if olds else 0
    scored = []
    for i, old in enumerate(olds):
        near = i * len(news) // len(olds)
        for j in range(max(0, near - reach), min(len(news), near + reach + 1)):
            if found := score(old, news[j]):
                scored.append((-found, i, j))
    taken: set[Node] = set()
    for _, i, j in sorted(scored):
        if olds[i] not in taken and news[j] not in taken:
            taken |= {olds[i], news[j]}
            yield olds[i], news[j]


def _is_most_of(node: Node, count: int) -> bool:
    """Whether so many blocks are at least two, and more than half of those that the node holds."""
    return count >= 2 and count * 2 > len(list(node.descendants()))


def _counted_from_below(new: Node) -> Node | None:
    """The block of the base that stood as far above the next matched sibling as `new` does."""
    following = new.parent.children[new.index + 1 : new.index + 1 + NEAR]
    for distance, sibling in enumerate(following, 1):
        if old := sibling.match.base:
            return old.parent.children[old.index - distance] if old.index >= distance else None
    return None


def _share_a_child(old: Node, new: Node) -> bool:
    """Whether a child of `new` has been found to be one of `old`."""
    return any(child.match.base and child.match.base.parent is old for child in new.children)


def _texts_in(node: Node) -> set[str]:
    return {inner.key for inner in node.descendants()}


def _most_alike(new: Node, known: dict[Node, set[str]]) -> Node | None:
    """The one section that is closest to holding the same texts, if more than half are the same."""
    held = _texts_in(new)
    shares = {old: len(held & was) / max(1, len(held | was)) for old, was in known.items()}
    highest = max(shares.values(), default=0)
    best = [old for old, share in shares.items() if share == highest]
    return best[0] if len(best) == 1 and highest > 0.5 else None


def _moved_repeats(olds: list[Node], news: list[Node]) -> Iterator[tuple[Node, Node]]:
    """Pair the blocks of one name in the order of the page, under whatever parents."""
    news_by_name = _grouped(news, _name)
    for name, group in _grouped(olds, _name).items():
        for old, new in zip(group, news_by_name[name], strict=False):
            if _may_have_moved(old, new):
                yield old, new


def _moved_edits(olds: list[Node], news: list[Node]) -> Iterator[tuple[Node, Node]]:
    return best_pairs(olds, news, _moved_edit_score)


def _moved_edit_score(old: Node, new: Node) -> float:
    """How likely `new` is `old`, moved and edited. It must keep more than an edit in place."""
    if old.kind is not new.kind or old.kind in (ROW, TABLE, CONFLICT) or old.key == new.key:
        return 0
    is_short = old.key.count(" ") < 2 and words_of(old.text).total() < _TELLING_WORDS
    if is_short or not have_one_stamp(old, new) or not _may_have_moved(old, new):
        return 0
    score = shared_words(old.text, new.text)
    is_same = score >= 0.6 and (is_extension(old.text, new.text) or (_is_long(old) and score > 0.8))
    return score if is_same else 0


def _keeps_all_words(new: Node, old: Node) -> bool:
    """Whether a section still has every word that stood in the old one, although in new blocks."""
    was, now = (words_of("".join(n.text for n in each.descendants())) for each in (old, new))
    return was.total() >= _TELLING_WORDS and not was - now


def _is_long(node: Node) -> bool:
    """Whether the block has more than twelve words."""
    return node.key.count(" ") >= 12


def _may_have_moved(old: Node, new: Node) -> bool:
    """A heading such as `Notes` under another parent is the same only if it holds the same."""
    if old.kind is ITEM and not (old.children and new.children):
        return True
    if old.kind not in (SECTION, ITEM, TABLE) or old.parent.key == new.parent.key:
        return True
    return bool(_texts_in(old) & _texts_in(new)) or (
        old.kind is SECTION and _keeps_all_words(new, old)
    )


def _name(node: Node) -> Hashable:
    return node.kind.value, node.key


def _whole_text(node: Node) -> Hashable:
    return node.text + "".join(inner.text for inner in node.descendants())


def _grouped(nodes: Iterable[Node], name: Callable[[Node], Hashable]) -> dict[Hashable, list[Node]]:
    groups = defaultdict(list)
    for node in nodes:
        groups[name(node)].append(node)
    return groups


def _only_pairs(
    olds: list[Node], news: list[Node], name: Callable[[Node], Hashable]
) -> list[tuple[Node, Node]]:
    """The blocks whose name stands once among the old and once among the new."""
    old_groups, new_groups = _grouped(olds, name), _grouped(news, name)
    return [
        (group[0], new_groups[key][0])
        for key, group in old_groups.items()
        if len(group) == 1 and len(new_groups[key]) == 1
    ]
