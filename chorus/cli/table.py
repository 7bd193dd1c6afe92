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
    """Yield the lines of a table. Long text wraps in column `wrapped`, and is cut in the others."""
    if not sys.stdout.isatty():
        yield "\t".join(heads)
        yield from ("\t".join(one_line(cell.text).replace("\t", " ") for cell in r) for r in rows)
        return
    from rich.cells import cell_len

    rows = [[Styled(as_words(one_line(text)), style) for text, style in row] for row in rows]
    used = [at for at in range(len(heads)) if any(row[at].text for row in rows)]
    rows = [[row[at] for at in used] for row in ([*map(faint, heads)], *rows)]
    widths = [max(cell_len(row[at].text) for row in rows) for at in range(len(used))]
    main = used.index(wrapped) if wrapped in used else 0
    _squeeze(widths, main, shutil.get_terminal_size().columns - len(_GAP) * (len(used) - 1))
    for row in rows:
        yield from _lines_of(row, widths, main)


def _squeeze(widths: list[int], main: int, room: int) -> None:
    """Narrow the widest columns until all fit. The main one may stay twice as wide as the rest."""
    while sum(widths) > room:
        wide = [at for at, width in enumerate(widths) if width > _NARROWEST]
        if not wide:
            return
        widths[max(wide, key=lambda at: widths[at] / (2 if at == main else 1))] -= 1


def _lines_of(row: Row, widths: Sequence[int], main: int) -> Iterator[Line]:
    import textwrap

    from rich.cells import cell_len, chop_cells, set_cell_size

    def fitted(text: str, width: int) -> str:
        fits = cell_len(text) <= width
        return set_cell_size(text, width) if fits else set_cell_size(text, width - 1) + "…"

    lines = textwrap.wrap(row[main].text, widths[main]) or [""]
    parts = [part for line in lines for part in chop_cells(line, widths[main]) or [""]]
    for number, part in enumerate(parts):
        texts = [part if at == main else "" if number else c.text for at, c in enumerate(row)]
        cells = [fitted(text, width) + _GAP for text, width in zip(texts, widths, strict=True)]
        cells[-1] = cells[-1].rstrip()
        yield [Styled(text, cell.style) for text, cell in zip(cells, row, strict=True)]
