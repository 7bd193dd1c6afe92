"""Format the tables that `list` and `task list` print.

A terminal gets columns that fit its width. A pipe gets each row uncut, with tabs between the cells.
"""

import shutil
import sys
from collections.abc import Iterator, Sequence

from chorus.cli.output import Line, Styled, faint
from chorus.cli.statement_text import as_words
from chorus.model.text import one_line

_GAP = "  "
_NARROWEST = 12  # characters, below which no column is squeezed

Row = Sequence[Styled]


def table(heads: Sequence[str], rows: Sequence[Row], wrapped: int = 0) -> Iterator[Line]:
    """Yield the lines of a table.

    On a terminal, long text wraps in the column whose index is `wrapped`, and is cut in the others.
    """
    if sys.stdout.isatty():
        yield from _for_terminal(heads, rows, wrapped)
        return
    yield "\t".join(heads)
    for row in rows:
        yield "\t".join(one_line(cell.text).replace("\t", " ") for cell in row)


def _for_terminal(heads: Sequence[str], rows: Sequence[Row], wrapped: int) -> Iterator[Line]:
    """Drop the empty columns, narrow the rest to the terminal's width, and yield the lines."""
    from rich.cells import cell_len

    body = [_as_shown(row) for row in rows]
    kept = [column for column in range(len(heads)) if any(row[column].text for row in body)]
    header = [faint(head) for head in heads]
    shown = []
    for row in (header, *body):
        shown.append([row[column] for column in kept])
    widths = []
    for cells in zip(*shown, strict=True):  # one column at a time
        widths.append(max(cell_len(cell.text) for cell in cells))
    wrapping = kept.index(wrapped) if wrapped in kept else 0
    room = shutil.get_terminal_size().columns - len(_GAP) * (len(kept) - 1)
    _squeeze(widths, wrapping, room)
    for row in shown:
        yield from _lines_of(row, widths, wrapping)


def _as_shown(row: Row) -> list[Styled]:
    """Put each cell on one line, with its links as their labels."""
    return [Styled(as_words(one_line(text)), style) for text, style in row]


def _squeeze(widths: list[int], wrapping: int, room: int) -> None:
    """Narrow the widest columns in place, until all fit in `room` or none can be narrowed.

    The wrapping column may stay twice as wide as the rest.
    """

    def weighted_width(column: int) -> float:
        return widths[column] / 2 if column == wrapping else widths[column]

    while sum(widths) > room:
        wide = [column for column, width in enumerate(widths) if width > _NARROWEST]
        if not wide:
            return
        widths[max(wide, key=weighted_width)] -= 1


def _lines_of(row: Row, widths: Sequence[int], wrapping: int) -> Iterator[Line]:
    """Yield the lines of one row. After the first, only the wrapping column has text."""
    from rich.cells import cell_len, set_cell_size

    def fitted(text: str, width: int) -> str:
        """Pad a text to the width, or cut it and end it with `…`."""
        if cell_len(text) <= width:
            return set_cell_size(text, width)
        return set_cell_size(text, width - 1) + "…"

    for number, part in enumerate(_wrap(row[wrapping].text, widths[wrapping])):
        texts = [cell.text if number == 0 else "" for cell in row]
        texts[wrapping] = part
        padded = [fitted(text, width) + _GAP for text, width in zip(texts, widths, strict=True)]
        padded[-1] = padded[-1].rstrip()
        yield [Styled(text, cell.style) for text, cell in zip(padded, row, strict=True)]


def _wrap(text: str, width: int) -> list[str]:
    """Wrap a text between words, into at least one line."""
    import textwrap

    from rich.cells import chop_cells

    parts: list[str] = []
    for line in textwrap.wrap(text, width) or [""]:
        # `textwrap` counts characters, but some take two columns, so a line may still be too wide.
        parts += chop_cells(line, width) or [""]
    return parts
