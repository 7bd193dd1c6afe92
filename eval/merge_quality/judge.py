"""Holding a merged note against what its two editors did. It uses no CHORUS code.

Every block must stand once, with both sides' changes to its words, under the parent that its
authors gave it, and in their order. A block that is in a conflict is excused.
"""

import re
from collections import Counter
from typing import NamedTuple

from eval.merge_quality.edits import Line
from eval.merge_quality.outline import TICK, Block, outline

_CALLOUT = re.compile(r"^> \[!conflict\].*\n(?:>.*\n)*", re.MULTILINE)

Name = tuple[str, str]  # of a block: that of its first line, and its kind
Text = tuple[str, frozenset[tuple[str, int]]]  # its kind and its words


class _Version(NamedTuple):
    text: Text
    parent: Name | None
    line: int


class Judge:
    def __init__(self, base: list[Line], alices: list[Line], bobs: list[Line]) -> None:
        self._versions = [_read(lines) for lines in (base, alices, bobs)]
        self._texts: dict[Name, Text] = {}
        self._parents: dict[Name, Name | None] = {}
        self._clashes: set[Name] = set()  # blocks that cannot be right without a conflict
        for name in dict.fromkeys(name for each in self._versions for name in each):
            self._expect(name, *(each.get(name) for each in self._versions))
        for name in list(self._texts):
            self._expect_parent(name)
        # An ancestor is known by its text in the base, whichever version of it is shown.
        self._known_as: dict[Text, Text] = {}
        for name in self._texts:
            texts = [each[name].text for each in self._versions if name in each]
            for text in (*texts, self._texts[name]):
                self._known_as.setdefault(text, texts[0])

    def _expect(self, name: Name, base, one, other) -> None:
        if base and not (one and other):
            kept = one or other
            if not kept or not _words(kept.text) - _words(base.text) - Counter([TICK]):
                return
            self._clashes.add(name)
        base = base or one or other
        one, other = one or base, other or base
        was, first, second = (_words(each.text) for each in (base, one, other))
        # Both may add one tick. But if both take out one word, it stood twice, or they clash.
        words = was + ((first - was) | (second - was)) - (was - first) - (was - second)
        self._texts[name] = base.text[0], frozenset(words.items())
        self._parents[name] = other.parent if one.parent == base.parent else one.parent
        if len({base.parent, one.parent, other.parent}) == 3:
            self._clashes.add(name)

    def _expect_parent(self, name: Name) -> None:
        """A removed heading may stay for what was added under it. Any other parent may not."""
        parent = self._parents[name]
        if parent and parent not in self._texts:
            version = next(each[parent] for each in self._versions[1:] if parent in each)
            self._texts[parent], self._parents[parent] = version.text, version.parent
            if parent[1] != "heading":
                self._clashes.add(parent)
            self._expect_parent(parent)

    def _ancestors(self, name: Name) -> list[Name]:
        found: list[Name] = []
        while (parent := self._parents[name]) and parent not in found:
            found.append(name := parent)
        return found

    def faults(self, merged: str, settled: str | None = None) -> list[str]:
        """What is wrong in the merged note, or in the note that settling its conflicts gave."""
        excused = self._excused(merged)
        found: dict[tuple, list[int]] = {}
        text = _CALLOUT.sub("<!-- conflict -->\n", merged) if settled is None else settled
        for block in outline([f"{line}\n" for line in text.split("\n")]):
            if block.kind != "html" or "conflict" not in block.words:
                found.setdefault((_text(block), self._path_of(block)), []).append(block.start)
        expected = {name: self._place(name) for name in self._texts if name not in excused}
        surplus = Counter({place: len(lines) for place, lines in found.items()})
        surplus.subtract(expected.values())
        shown = {each[name].text for name in excused for each in self._versions if name in each}
        shown |= {self._texts[name] for name in excused if name in self._texts}
        extra = [text for (text, _), number in surplus.items() if number > 0 and text not in shown]
        if excused:  # A conflict's version of a block may hold a part of the other's changes.
            extra = [text for text in extra if not any(_is_alike(text, each) for each in shown)]
        missing = [text for (text, _), number in surplus.items() if number < 0]
        faults = [f"{'misplaced' if text in extra else 'lost'}: {_shown(text)}" for text in missing]
        faults += [f"doubled: {_shown(text)}" for text in extra if text not in missing]
        faults += [f"misplaced: no conflict for {name}" for name in self._clashes - excused]
        if settled is None:
            new = {
                w for each in self._versions[1:] for v in each.values() for w in _new_words(v.text)
            }
            faults += [f"lost: {word}" for word in new if word not in merged]
        lines = {name: found[at][0] for name, at in expected.items() if len(found.get(at, ())) == 1}
        return faults or self._out_of_order(lines)

    def _excused(self, merged: str) -> set[Name]:
        """The blocks that a conflict shows, and those that stand under them."""
        callouts = "".join(_CALLOUT.findall(merged))
        if not callouts:
            return set()
        versions = re.split(r"^> > \[!quote\].*\n", callouts, flags=re.MULTILINE)
        shown = [Counter(_bare(re.sub(r"(?m)^> >", "", text))) for text in versions[1:]]
        excused = {
            name
            for each in self._versions[1:]
            for name, version in each.items()
            if any(not Counter(_bare(_plain(version.text))) - words for words in shown)
        }
        excused |= {
            name
            for name, text in self._texts.items()
            if any(not Counter(_bare(_plain(text))) - words for words in shown)
        }
        in_note = Counter(_bare(merged))
        excused |= {n for n in self._texts if self._has_a_line_in_conflict(n, shown, in_note)}
        # A conflict about where a block stands, or whether it stays, takes its children along.
        carried = excused & self._clashes | {
            n for n in excused if n in self._texts and n in self._ancestors(n)
        }
        return excused | {name for name in self._texts if carried & set(self._ancestors(name))}

    def _has_a_line_in_conflict(
        self, name: Name, shown: list[Counter[str]], in_note: Counter[str]
    ) -> bool:
        """Whether conflicts show new words of each side in a paragraph, and no word is lost."""
        if name[1] != "paragraph" or not all(name in each for each in self._versions):
            return False
        if Counter(_bare(_plain(self._texts[name]))) - in_note:
            return False
        added = [_new_words(each[name].text) for each in self._versions[1:]]
        return all(any(word in words for word in new for words in shown) for new in added)

    def _place(self, name: Name) -> tuple:
        path = (self._known_as[self._texts[each]] for each in self._ancestors(name))
        return self._texts[name], tuple(path)

    def _path_of(self, block: Block) -> tuple:
        path = []
        while block := block.parent:
            path.append(self._known_as.get(_text(block), _text(block)))
        return tuple(path)

    def _out_of_order(self, lines: dict[Name, int]) -> list[str]:
        """Siblings that only one side rearranged must have that side's order."""
        siblings: dict[Name | None, list[Name]] = {}
        for name in lines:
            if all(name in v and v[name].parent == self._parents[name] for v in self._versions):
                siblings.setdefault(self._parents[name], []).append(name)
        faults = []
        for parent, names in siblings.items():
            was, one, other = (sorted(names, key=lambda n: v[n].line) for v in self._versions)
            wanted = other if one == was else one
            if was in (one, other) and sorted(names, key=lines.get) != wanted:
                faults.append(f"misplaced: the order under {parent}")
        return faults


def _read(lines: list[Line]) -> dict[Name, _Version]:
    return {
        block.name(lines): _Version(
            _text(block), block.parent and block.parent.name(lines), block.start
        )
        for block in outline(lines)
    }


def _text(block: Block) -> Text:
    return block.kind, frozenset(block.words.items())


def _words(text: Text) -> Counter[str]:
    return Counter(dict(text[1]))


def _plain(text: Text) -> str:
    words = (word for word in _words(text).elements() if word != TICK)
    return " ".join(word.rpartition("|")[2] if text[0] == "row" else word for word in words)


def _bare(text: str) -> list[str]:
    return re.findall(r"\w+", text)


def _new_words(text: Text) -> list[str]:
    return re.findall(r"(?:alice|bob)\d+x", _plain(text))


def _is_alike(one: Text, other: Text) -> bool:
    return one[0] == other[0] and (_words(one) & _words(other)).total() * 2 >= _words(one).total()


def _shown(text: Text) -> str:
    return f"{text[0]} {' '.join(sorted(_words(text)))[:120]}"
