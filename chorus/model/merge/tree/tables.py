"""Matches the rows and columns of a table's versions, and merges them cell by cell.

A row is recognised by its cells, or else by its first cell. A column is recognised by its head,
which here means its cell in the table's first line.

`matching.py` calls `is_same_table` and `same_rows`. `layout.py` calls `TableMerge`, and then
`padded` to line the columns up again.
`placing.py` asks `has_new_cells` whether removing a row would lose an edit.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Hashable, Iterator
from functools import lru_cache
from itertools import zip_longest
from typing import NamedTuple

from chorus import lazy
from chorus.model.markdown.blocks import cells_of, padded_cells_of
from chorus.model.merge.sides import Texts, changed, is_disputed, merge_order, numbered
from chorus.model.merge.tree.likeness import is_extension
from chorus.model.merge.tree.nodes import SIDES, TABLE, BlockMatch, Node
from chorus.model.merge.words import merge_words
from chorus.model.text import split_lines

# A column is named by its head in the base, or by its head on the side that added it.
_Column = Hashable
_Cells = dict[_Column, str]  # with their padding

_DASHES = lazy.pattern(r":?-+:?")


class _Line(NamedTuple):
    text: str
    columns: list[_Column]  # of the table that it stands in


def is_same_table(old: Node, new: Node) -> bool:
    """Whether two tables share most of their heads, or most of their cells."""
    if _share_most(set(cells_of(_head(old))), set(cells_of(_head(new)))):
        return True
    return _share_most(_all_cells(old), _all_cells(new))


def _all_cells(table: Node) -> set[str]:
    return {cell for row in table.children for cell in cells_of(row.text)}


def _share_most(old: set[str], new: set[str]) -> bool:
    return len(old & new) * 2 > min(len(old), len(new))


def same_rows(olds: list[Node], news: list[Node]) -> Iterator[tuple[Node, Node]]:
    """Pair the changed rows of one table: by all their old cells, or else by the first."""
    old_table, new_table = olds[0].parent, news[0].parent
    old_columns, new_columns = _columns(old_table, old_table), _columns(new_table, old_table)
    shared = [column for column in old_columns if column in new_columns]
    if len(shared) > 1 and _is_numbered(old_table) and _is_numbered(new_table):
        shared = [column for column in shared if column != old_columns[0]]
    if not shared:
        return
    taken: set[Node] = set()
    for compared in (shared, shared[:2], shared[:1]):
        old_groups = _rows_by_cells(set(olds) - taken, old_columns, compared)
        new_groups = _rows_by_cells(set(news) - taken, new_columns, compared)
        for cells, old_rows in old_groups.items():
            new_rows = new_groups.get(cells, [])
            # Several rows that look alike are paired only when all their cells were compared.
            if len(old_rows) == len(new_rows) and (len(old_rows) == 1 or compared is shared):
                taken |= {*old_rows, *new_rows}
                yield from zip(old_rows, new_rows, strict=True)
    # A first cell that was only added to, or corrected, still names its row.
    olds_left = [row for row in olds if row not in taken]
    news_left = [row for row in news if row not in taken]
    for old, new in zip(olds_left, news_left, strict=False):
        old_name = _cells(old.text, old_columns).get(shared[0], "")
        new_name = _cells(new.text, new_columns).get(shared[0], "")
        if is_extension(old_name, new_name):
            yield old, new


def has_new_cells(old: Node, new: Node) -> bool:
    """Whether a row says anything that it did not say before, a running number aside."""
    if old.key == new.key:
        return False
    is_numbered = new.parent.kind is TABLE and _is_numbered(new.parent)
    start = 1 if is_numbered else 0
    was, now = cells_of(old.text)[start:], cells_of(new.text)[start:]
    if old.parent.key == new.parent.key:  # The same columns, so a cell's place says something too.
        return any(cell and cell != before for before, cell in zip_longest(was, now))
    return bool(Counter(filter(None, now)) - Counter(was))


def _rows_by_cells(
    rows: set[Node], columns: list[_Column], compared: list[_Column]
) -> dict[tuple[str, ...], list[Node]]:
    """Group the rows by what they have in the `compared` columns."""
    groups: dict[tuple[str, ...], list[Node]] = {}
    for row in sorted(rows, key=lambda row: row.index):
        cells = _cells(row.text, columns)
        key = tuple(cells.get(column, "").strip() for column in compared)
        groups.setdefault(key, []).append(row)
    return groups


@lru_cache(maxsize=2)  # It is asked for each row.
def _is_numbered(table: Node) -> bool:
    """Whether the first column is 1, 2, 3 and so on, which says nothing of what a row is."""
    rows = (line for node in table.children for line in split_lines(node.text))  # folded ones too
    return all(
        cells_of(row)[:1] in ([f"{number}"], [f"{number}."]) for number, row in enumerate(rows, 1)
    )


def _head(table: Node) -> str:
    return table.text.partition("\n")[0]


def _columns(table: Node, base: Node | None) -> list[_Column]:
    """The table's columns. One whose head changed keeps its name if it kept its cells."""
    columns: list[_Column] = list(numbered(cells_of(_head(table))))
    if base is None or base is table:
        return columns
    old = _columns(base, None)
    for at, column in enumerate(columns):
        if column not in old:
            gone = (n for n, name in enumerate(old) if name not in columns)
            renamed = next((n for n in gone if _is_same_column(base, n, table, at)), None)
            columns[at] = column if renamed is None else old[renamed]
    return columns


def _is_same_column(old: Node, old_index: int, new: Node, new_index: int) -> bool:
    was, now = (
        {cell for row in table.children for cell in cells_of(row.text)[at : at + 1] if cell}
        for table, at in ((old, old_index), (new, new_index))
    )
    return len(was & now) * 2 >= len(was) if was else old_index == new_index


def _cells(line: str, columns: list[_Column]) -> _Cells:
    """Cells beyond the last head, which a `|` in a link makes, are named by their number."""
    cells = padded_cells_of(line)
    return dict(zip([*columns, *range(len(cells) - len(columns))], cells, strict=False))


class TableMerge:
    """Merges the head and the rows of one table, cell by cell."""

    def __init__(self, table: BlockMatch) -> None:
        self._table = table
        versions = [table.base, *table.sides]
        self._columns = {node: _columns(node, table.base) for node in versions if node}
        self._view_columns = [self._columns_in_view(side) for side in SIDES]

    def _columns_in_view(self, side: int) -> list[_Column]:
        """The merged columns. A removed one stays in the view of a side that wrote in it."""
        versions = [self._table.base, *self._table.sides]
        base, first, second = (self._columns[node] if node else [] for node in versions)
        first, second = first or second, second or first  # A side may not have the table.
        removed = set(base) - (set(first) & set(second))
        return [
            column
            for column in merge_order(base, first, second)
            if column not in removed or self._has_written_in(side, column)
        ]

    def _has_written_in(self, side: int, column: _Column) -> bool:
        table = self._table.sides[side]
        if table is None or column not in self._columns[table]:
            return False
        for row in table.children:
            old = row.match.base
            was = self._row_cells(old).get(column, "") if old else ""
            if self._row_cells(row).get(column, "").strip() not in ("", was.strip()):
                return True
        return False

    def _row_cells(self, row: Node) -> _Cells:
        return _cells(*self._as_line(row))

    def _as_line(self, row: Node) -> _Line:
        """A row from another table is read with the columns of the side that moved it here."""
        tables = (node.parent for node in (row, *row.match.sides) if node)
        here = next((table for table in tables if table in self._columns), None)
        return _Line(row.text, self._columns[here] if here else _columns(row.parent, None))

    def head(self) -> Texts:
        """The head and the row of dashes."""
        head = self._merge_line(self._head_lines(0), " ")
        dashes = self._merge_line(self._head_lines(1), " --- ")
        return head[0] + dashes[0], head[1] + dashes[1]

    def _head_lines(self, number: int) -> list[_Line | None]:
        """The table's first or second line, in the base and on each side."""
        return [
            _Line(split_lines(table.text)[number], self._columns[table]) if table else None
            for table in (self._table.base, *self._table.sides)
        ]

    def row(self, row: BlockMatch) -> Texts:
        """The merged row in each of the two views."""
        base, (one, other) = row.base, row.sides
        if base and one and other and _has_moved_to_other_columns(base, one, other):
            if is_disputed(base.key, one.key, other.key):
                return one.text, other.text
            text = self.own_row(other if one.key == base.key else one, 0)
            return text, text
        lines = [self._as_line(node) if node else None for node in (base, one, other)]
        return self._merge_line(lines, " ")

    def own_row(self, row: Node, side: int) -> str:
        """One side's row as it is, under the merged heads."""
        return self._merge_line([None, self._as_line(row), None], " ")[side]

    def _merge_line(self, versions: list[_Line | None], empty: str) -> Texts:
        """Merge the base's and the sides' versions of a line. `empty` fills a missing cell."""
        base = versions[0]
        sides = [version for version in versions[1:] if version]
        first, second = sides[0], sides[-1]  # The same one, if only one side has the line.
        texts = (base.text if base else "", first.text, second.text)
        has_same_columns = all(
            line.columns == view for line in sides for view in self._view_columns
        )
        if has_same_columns and not is_disputed(*texts):
            return changed(*texts), changed(*texts)
        base_cells = _cells(*base) if base else {}
        first_cells, second_cells = _cells(*first), _cells(*second)
        extra = [column for column in first_cells | second_cells if isinstance(column, int)]
        lines = []
        for side, columns in enumerate(self._view_columns):
            cells = []
            for column in (*columns, *extra):
                old = base_cells.get(column, "")
                # A side that lacks the whole column has not emptied the cell.
                ours = first_cells.get(column, "" if column in (*first.columns, *extra) else old)
                theirs = second_cells.get(
                    column, "" if column in (*second.columns, *extra) else old
                )
                cells.append(_merge_cell(old, ours, theirs)[side] or empty)
            lines.append(_row(cells, changed(*texts)))
        return lines[0], lines[1]


def _has_moved_to_other_columns(*rows: Node) -> bool:
    widths = {len(cells_of(row.text)) for row in rows}
    return len(widths) > 1 and len({row.parent.match for row in rows}) > 1


def _merge_cell(base: str, first: str, second: str) -> Texts:
    """Merge one cell. Versions are compared without their padding, and returned with it."""
    old, ours, theirs = base.strip(), first.strip(), second.strip()
    changed_cell = changed(base, first, second)
    if _DASHES.fullmatch(ours) and _DASHES.fullmatch(theirs):
        # In the row of dashes only the colons say something.
        old, ours, theirs = (re.sub("-+", "-", text) for text in (old, ours, theirs))
        if ours == old and theirs != old:
            return second, second
        return changed_cell, changed_cell
    if ours == theirs:
        return changed_cell, changed_cell
    if ours == old:
        return second, second
    if theirs == old:
        return first, first
    merged = merge_words(old, ours, theirs) if len(old.split()) > 3 else None
    return (first, second) if merged is None else (f" {merged} ", f" {merged} ")


def _row(cells: list[str], like: str) -> str:
    """Join cells into a line, with the indentation and the outer bars of the line `like`."""
    line = "|".join(cells)
    indent = like[: len(like) - len(like.lstrip())]
    if like.lstrip().startswith("|") or not (cells[0].strip() and cells[-1].strip()):
        return f"{indent}|{line}|\n"
    return f"{indent}{line.strip()}\n"


def is_padded(lines: list[str]) -> bool:
    """Whether the borders of all these lines stand one below the other."""
    return len({tuple(map(_width, padded_cells_of(line))) for line in lines}) == 1


def padded(lines: list[str]) -> list[str]:
    """A table's lines, with each column as wide as its widest cell in any of them."""
    rows = [padded_cells_of(line) for line in lines]
    if len({len(cells) for cells in rows}) > 1:
        return lines
    widths = [
        max(_width(cell.rstrip()) + 1 for cell in column) for column in zip(*rows, strict=True)
    ]
    padded_lines = []
    for number, (line, cells) in enumerate(zip(lines, rows, strict=True)):
        fill = _dashes if number == 1 else _spaces
        padded_lines.append(_row(list(map(fill, cells, widths)), line))
    return padded_lines


def _spaces(cell: str, width: int) -> str:
    return cell.rstrip() + " " * (width - _width(cell.rstrip()))


def _dashes(cell: str, width: int) -> str:
    return cell.replace("-", "-" * (1 + width - len(cell)), 1)


def _width(cell: str) -> int:
    if cell.isascii():
        return len(cell)
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in cell)
