"""Edits that people make to a note's structure, chosen at random. It uses no CHORUS code.

Each line keeps a name through the edits, so that the judge knows which block became which.
"""

import re
import textwrap
from collections.abc import Callable
from itertools import count
from random import Random

from eval.merge_quality.outline import Block, outline

_MARKER = re.compile(r"([ \t]*)([-*+]|\d+[.)])( +)")
_PLAIN_WORD = re.compile(r"(?<= )[^\W\d_]{3,}(?= )")
_BORDER = re.compile(r"(?<!\\)\|")


class Line(str):
    """A line that remembers which line it is."""

    name: str

    def __new__(cls, text: str, name: str):
        line = super().__new__(cls, text)
        line.name = name
        return line

    def changed(self, text: str) -> "Line":
        return Line(text, self.name)


def named_lines(body: str) -> list[Line]:
    return [Line(f"{text}\n", f"base {n}") for n, text in enumerate(body.split("\n")[:-1])]


class Editor:
    """One member, who edits the part of the note that lies around `focus`."""

    def __init__(self, lines: list[Line], member: str, dice: Random, focus: set[str]) -> None:
        self.lines, self.done = lines, []
        self._member, self._dice, self._focus = member, dice, focus
        self._numbers = count()

    def edit(self) -> None:
        """Make one edit. One that would change other blocks by accident is not made."""
        self._blocks = outline(self.lines)
        for _ in range(30):
            action = self._dice.choices(list(ACTIONS), list(ACTIONS.values()))[0]
            try:
                lines, targets = getattr(self, action)()
            except _NoPlace:
                continue
            if lines != self.lines and self._changes_only(lines, targets):
                self.lines = lines
                self.done.append(action)
                return

    def _changes_only(self, lines: list[Line], targets: list[Block]) -> bool:
        def facts(lines, blocks):
            return {b.name(lines): (b.words, b.parent and b.parent.name(lines)) for b in blocks}

        before, after = facts(self.lines, self._blocks), facts(lines, outline(lines))
        meant = {b.name(self.lines) for b in targets}
        old_names, names = ({line.name for line in each} for each in (self.lines, lines))
        return all(
            after.get(key) == fact or (key in meant and key in after) or key[0] not in names
            for key, fact in before.items()
        ) and all(key in before or key[0] not in old_names for key in after)

    def _pick(self, *kinds: str, where: Callable[[Block], object] = bool, anywhere=False) -> Block:
        found = [
            block
            for block in self._blocks
            if block.kind in kinds
            and (anywhere or self.lines[block.start].name in self._focus)
            and where(block)
        ]
        if not found:
            raise _NoPlace
        return self._dice.choice(found)

    def _word(self) -> str:
        return f"{self._member}{next(self._numbers)}x"

    def _new(self, *texts: str) -> list[Line]:
        return [Line(f"{text}\n", self._word()) for text in texts]

    def _spliced(self, start: int, end: int, new: list[Line]) -> list[Line]:
        return [*self.lines[:start], *new, *self.lines[end:]]

    def _marker(self, item: Block) -> re.Match[str]:
        marker = _MARKER.match(self.lines[item.start])
        if marker is None:
            raise _NoPlace
        return marker

    def _shifted(self, item: Block, indent: str) -> list[Line]:
        old = self._marker(item)[1]
        lines = self.lines[item.start : item.end]
        return [x.changed(indent + x.removeprefix(old)) if x.strip() else x for x in lines]

    def _span_with_gap(self, block: Block) -> tuple[int, int]:
        """The block's lines, and one blank line if it has one on both sides."""
        is_blank = [not x.strip() for x in ("", *self.lines, "")]
        is_apart = is_blank[block.start] and is_blank[block.end + 1]
        if is_apart and block.end < len(self.lines):
            return block.start, block.end + 1
        return max(0, block.start - is_apart), block.end

    def _moved(self, block: Block, to: int, lines: list[Line]) -> tuple[list[Line], list[Block]]:
        start, end = self._span_with_gap(block)
        if start <= to <= end:
            raise _NoPlace
        rest = self._spliced(start, end, [])
        to -= (end - start) * (to > start)
        return [*rest[:to], *lines, *rest[to:]], [block]

    def move_section(self):
        section = self._pick("heading")
        other = self._pick("heading", where=lambda b: b.level == section.level, anywhere=True)
        return self._moved(
            section, other.end, self._new("") + self.lines[section.start : section.end]
        )

    def move_paragraph(self):
        paragraph = self._pick("paragraph", where=_is_at_margin)
        other = self._pick("paragraph", "heading", where=_is_at_margin, anywhere=True)
        lines = self._new("") + self.lines[paragraph.start : paragraph.end]
        return self._moved(paragraph, other.own_end, lines)

    def move_item(self):
        item, other = self._pick("item"), self._pick("item", anywhere=True)
        if self._marker(item)[2][-1] != self._marker(other)[2][-1]:
            raise _NoPlace
        return self._moved(item, other.end, self._shifted(item, self._marker(other)[1]))

    def sort(self):
        first = self._pick("item", "row")
        siblings = [b for b in self._blocks if b.parent is first.parent and b.kind == first.kind]
        run = [first]
        for block in siblings:
            run += [block] * (block.start == run[-1].end)
        for block in reversed(siblings):
            run[:0] = [block] * (block.end == run[0].start)
        order = sorted(run, key=lambda b: sorted(b.words), reverse=self._dice.random() < 0.5)
        lines = [line for block in order for line in self.lines[block.start : block.end]]
        for new, old in zip(order, run, strict=True) if first.kind == "item" else ():
            at = [line.name for line in lines].index(self.lines[new.start].name)
            lines[at] = lines[at].changed(
                self._marker(old)[0] + lines[at][self._marker(new).end() :]
            )
        return self._spliced(run[0].start, run[-1].end, lines), []

    def nest(self):
        item = self._pick("item")
        above = self._pick(
            "item", where=lambda b: b.end == item.start and b.parent is item.parent, anywhere=True
        )
        lines = self._shifted(item, self._inner_indent(above))
        return self._spliced(item.start, item.end, lines), [item]

    def _inner_indent(self, item: Block) -> str:
        nested = [child for child in item.children if child.kind == "item"]
        marker = self._marker(item)
        if nested:
            return self._marker(nested[-1])[1]
        return marker[1] + self._dice.choice(["\t", " " * len(marker[2] + marker[3])])

    def _rows(self, table: Block) -> list[list[str]]:
        rows = [_BORDER.split(line.strip()) for line in self.lines[table.start : table.end]]
        if any(row[0] or row[-1] or len(row) != len(rows[0]) for row in rows):
            raise _NoPlace
        return [row[1:-1] for row in rows]

    def _with_rows(self, table: Block, rows: list[list[str]]) -> list[Line]:
        old = self.lines[table.start : table.end]
        indent = old[0][: len(old[0]) - len(old[0].lstrip())]
        new = [x.changed(f"{indent}|{'|'.join(row)}|\n") for x, row in zip(old, rows, strict=True)]
        return self._spliced(table.start, table.end, new)

    def _padded(self, rows: list[list[str]]) -> list[list[str]]:
        widths = [max(3, *(len(row[n].strip()) for row in rows)) for n in range(len(rows[0]))]
        padded = [[f" {c.strip():{w}} " for c, w in zip(row, widths, strict=True)] for row in rows]
        padded[1] = [
            f" {c.strip().replace('-', '-' * (w + 1 - len(c.strip())), 1)} "
            for c, w in zip(rows[1], widths, strict=True)
        ]
        return padded

    def repad(self):
        """Edit a cell in an editor that then pads the whole table anew."""
        row = self._pick("row")
        rows = self._rows(row.parent)
        cells = rows[row.start - row.parent.start]
        at = self._dice.randrange(len(cells))
        cells[at] = f"{cells[at].rstrip()} {self._word()} "
        return self._with_rows(row.parent, self._padded(rows)), [row]

    def add_column(self):
        table = self._pick("table")
        rows = self._rows(table)
        at = self._dice.randint(1, len(rows[0]))
        for number, row in enumerate(rows):
            row.insert(at, " --- " if number == 1 else f" {self._word()} ")
        return self._with_rows(table, rows), [table, *table.children]

    def add_row(self):
        row = self._pick("row")
        cells = (self._word() for _ in self._rows(row.parent)[0])
        indent = self.lines[row.start].partition("|")[0]
        return self._spliced(row.end, row.end, self._new(f"{indent}| {' | '.join(cells)} |")), []

    def rewrap(self):
        paragraph = self._pick("paragraph", where=_is_at_margin)
        text = " ".join(self.lines[paragraph.start : paragraph.end])
        width = self._dice.choice([40, 72, 10_000])
        first, *rest = textwrap.wrap(
            text, width, break_long_words=False, break_on_hyphens=False
        ) or [""]
        lines = [self.lines[paragraph.start].changed(f"{first}\n"), *self._new(*rest)]
        return self._spliced(paragraph.start, paragraph.end, lines), []

    def tick(self):
        task = self._pick("item", where=lambda b: "[ ] " in self.lines[b.start][:20])
        line = self.lines[task.start]
        return self._spliced(
            task.start, task.start + 1, [line.changed(line.replace("[ ]", "[x]", 1))]
        ), [task]

    def reword(self):
        """Replace a word, or add one at the end."""
        block = self._pick("paragraph", "item", "heading", "quote")
        at = self._dice.randrange(block.start, block.own_end)
        line, words = self.lines[at], list(_PLAIN_WORD.finditer(self.lines[at]))
        start, end = self._dice.choice(words).span() if words else (len(line.rstrip()),) * 2
        text = line[:start] + " " * (start == end) + self._word() + line[end:]
        return self._spliced(at, at + 1, [line.changed(text)]), [block]

    def add_paragraph(self):
        block = self._pick("paragraph", "heading", "code", "table", "quote", where=_is_at_margin)
        at = block.own_end if block.kind == "heading" else block.end
        return self._spliced(at, at, self._new("", f"New {self._word()} text.")), []

    def add_item(self):
        item = self._pick("item")
        box = self._dice.choice(["", "[ ] "])
        new = self._new(f"{self._marker(item)[0]}{box}{self._word()} item")
        return self._spliced(item.end, item.end, new), []

    def add_child(self):
        item = self._pick("item")
        new = self._new(f"{self._inner_indent(item)}- {self._word()} detail")
        return self._spliced(item.end, item.end, new), []

    def add_section(self):
        section = self._pick("heading")
        new = self._new("", f"{'#' * section.level} {self._word()}", "", f"About {self._word()}.")
        return self._spliced(section.end, section.end, new), []

    def delete(self):
        block = self._pick(
            "paragraph", "item", "row", "code", "quote", "heading", where=lambda b: b.level != 1
        )
        return self._spliced(*self._span_with_gap(block), []), []


class _NoPlace(Exception):
    """The note has nothing to which this edit applies."""


def _is_at_margin(block: Block) -> bool:
    return block.parent is None or block.parent.kind == "heading"


# How often each edit is tried, relative to the others.
ACTIONS = {
    **dict.fromkeys(["move_section", "move_item", "sort", "nest", "repad", "tick", "reword"], 2),
    **dict.fromkeys(["add_paragraph", "add_item", "add_child", "add_row"], 2),
    **dict.fromkeys(["move_paragraph", "add_column", "add_section", "rewrap", "delete"], 1),
}


def edited_apart(body: str, dice: Random) -> tuple[list[Line], Editor, Editor]:
    """A note, and two members who each made one to three edits in the same 40 lines of it."""
    base = named_lines(body)
    start = dice.randrange(max(1, len(base) - 39))
    focus = {line.name for line in base[start : start + 40]}
    editors = Editor(base, "alice", dice, focus), Editor(base, "bob", dice, focus)
    for editor in editors:
        for _ in range(dice.randint(1, 3)):
            editor.edit()
    return base, *editors
