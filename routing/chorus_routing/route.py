"""One kind of file: its path pattern, its owner and how it merges."""

import re
from collections.abc import Callable
from datetime import date
from typing import NamedTuple

from chorus.model.days import format_moment
from chorus.model.merge.style import MergeStyle
from chorus.model.names import MEMBER_PATTERN

PLACEHOLDER = re.compile(r"<(\w+)>")
SEGMENTS = {
    "slug": r"[^/]+",
    "member": MEMBER_PATTERN,
    "time": r"\d{4}",
    "month": r"\d{4}-\d\d",
    "period": r"\d{4}(?:-[^/]+)?",
}
ISO_DAY = "YYYY-MM-DD"
_SAMPLE_DAY = date(2026, 11, 20)


class Route(NamedTuple):
    kind: str
    path: str
    about: str = ""
    written_by: str = "capture"
    owner: str = "group"  # or member
    merge: MergeStyle = MergeStyle.NOTE
    required: tuple[str, ...] = ()
    status: str = ""  # of a new note
    scaffolding: bool = False
    date_format: str = ISO_DAY  # as in Obsidian's daily-note settings

    @property
    def folder(self) -> str:
        """The folder that holds every path of this route."""
        return self.path.partition("<")[0].rpartition("/")[0]

    @property
    def is_shared_log(self) -> bool:
        """Each of its lines has an author, so the file has none."""
        return self.owner == "group" and self.merge in {MergeStyle.LOG, MergeStyle.LIST}

    def fill(self, *, day: date | None = None, **segments: str) -> str:
        if day is not None:
            spelled = format_moment(day, self.date_format)
            segments = {"date": spelled, "month": f"{day:%Y-%m}", **segments}
        return PLACEHOLDER.sub(lambda found: segments[found[1]], self.path)

    def regex(self) -> str:
        """Matches this route's paths. A captured note may be filed in a subfolder."""
        segments = {**SEGMENTS, "date": self._day_shape(r"\d+", r"[^/]+?", re.escape)}
        if self.written_by == "capture" and self.path.endswith("/<slug>.md"):
            segments["slug"] = ".+"
        pieces = PLACEHOLDER.split(self.path)
        return "".join(segments[p] if at % 2 else re.escape(p) for at, p in enumerate(pieces))

    def glob(self) -> str:
        """This route as a `.gitattributes` pattern."""
        pieces = PLACEHOLDER.split(self.path)
        wildcards = {"date": self._day_shape("[0-9]*", "*", _literal)}
        return "/" + "".join(
            wildcards.get(p, "*") if at % 2 else _literal(p) for at, p in enumerate(pieces)
        )

    def _day_shape(self, digits: str, letters: str, literal: Callable[[str], str]) -> str:
        runs = re.findall(r"\d+|[A-Za-z]+|.", format_moment(_SAMPLE_DAY, self.date_format))
        return "".join(
            digits if run.isdigit() else letters if run.isalpha() else literal(run) for run in runs
        )


def _literal(text: str) -> str:
    return re.sub(r"([*?\[\\])", r"\\\1", text).replace(" ", "[[:space:]]")
