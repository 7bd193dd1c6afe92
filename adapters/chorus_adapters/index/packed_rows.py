"""Hold a note's rows for one table as bytes, on their way from `extract.py` to `writer.py`.

A note of 10 MB may have 150,000 tasks. As Python objects their rows would take several times
the memory. The bytes never reach the disk.
"""

import marshal
from collections.abc import Iterable

Row = tuple[object, ...]

_BATCH_ROWS = 1000


class PackedRows:
    """This gathers rows of plain values, and packs them a batch at a time."""

    def __init__(self) -> None:
        self._batches: list[bytes] = []
        self._loose: list[Row] = []

    def add(self, rows: Iterable[Row]) -> None:
        self._loose += map(tuple, rows)  # `marshal` takes no named tuples.
        if len(self._loose) >= _BATCH_ROWS:
            self._pack()

    def batches(self) -> list[bytes]:
        """Return all rows so far, in batches for `unpacked`."""
        if self._loose:
            self._pack()
        return self._batches

    def _pack(self) -> None:
        self._batches.append(marshal.dumps(self._loose))
        self._loose = []


def unpacked(batch: bytes) -> list[Row]:
    rows: list[Row] = marshal.loads(batch)
    return rows
