"""A route says where one kind of file lives, who writes it and how it merges.

Its path has placeholders, as in `projects/<slug>.md`. `<slug>` is a file name made from a title,
`<member>` a member's name, `<time>` is like `0930` and `<month>` like `2026-03`. `<date>` and
`<period>` are a day, week or the like in the route's `date_format`. `table.py` holds a vault's
routes, one for each kind.
"""

import re
from collections.abc import Callable
from datetime import date
from typing import NamedTuple

from chorus import lazy
from chorus.model.calendar.formats import ISO_DAY, DateFormat
from chorus.model.calendar.languages import ENGLISH
from chorus.model.days import day_of_path
from chorus.model.merge.style import MergeStyle
from chorus.model.names import MEMBER_PATTERN

PLACEHOLDER = lazy.pattern(r"<(\w+)>")
# What each placeholder matches, apart from those that depend on the route's date format.
SEGMENTS = {
    "slug": r"[^/]+",
    "member": MEMBER_PATTERN,
    "time": r"\d{4}",
    "month": r"\d{4}-\d\d",
}
# The kinds that have one note for each day, week and so on.
PERIODIC_KINDS = ("daily", "week", "month", "quarter", "year")
_SAMPLE_DAY = date(2026, 11, 20)


class Route(NamedTuple):
    kind: str
    path: str
    about: str = ""  # what the kind is for, as the guide for agents lists it
    written_by: str = "capture"  # the command that makes such files, or "hand"
    owner: str = "group"  # or member
    merge: MergeStyle = MergeStyle.NOTE
    required: tuple[str, ...] = ()  # the properties that lint asks for
    status: str = ""  # of a new note
    scaffolding: bool = False  # whether CHORUS keeps such files for its own use
    date_format: str = ISO_DAY  # a Moment.js pattern for `<date>` or `<period>`
    language: str = ENGLISH
    week_start: str = ""  # such as `monday`; if empty, the language decides
    template: str = ""  # the note that a new daily note or rollup starts from
    set_in: str = ""  # the plugin of Obsidian whose settings the route was taken from

    @property
    def folder(self) -> str:
        """The folder that holds every path of this route."""
        return self.path.partition("<")[0].rpartition("/")[0]

    @property
    def names(self) -> DateFormat:
        """How a day is spelled in this route's paths."""
        return DateFormat(self.date_format, self.language, self.week_start)

    @property
    def file_names(self) -> DateFormat:
        """For a periodic kind, the date format of all that lies between the folder and `.md`.

        It includes fixed text: with the path `journal/Day <date>.md`, a day is spelled
        `Day 2026-03-04`.
        """
        inside = self.path.removeprefix(self.folder).removeprefix("/").removesuffix(".md")
        fixed_parts = PLACEHOLDER.split(inside)[::2]  # The placeholders' names lie between them.
        escaped = ("".join(f"\\{sign}" for sign in text) for text in fixed_parts)
        return self.names._replace(pattern=self.date_format.join(escaped))

    @property
    def is_shared_log(self) -> bool:
        """Whether each line of the file has its own author, so that the file has none."""
        return self.owner == "group" and self.merge in {MergeStyle.LOG, MergeStyle.LIST}

    def fill(self, *, day: date | None = None, **segments: str) -> str:
        """The path with its placeholders filled in."""
        if day is not None:
            spelled = self.names.spell(day)
            segments = {"date": spelled, "period": spelled, "month": f"{day:%Y-%m}", **segments}
        return PLACEHOLDER.sub(lambda found: segments[found[1]], self.path)

    def day_of(self, path: str) -> date | None:
        """For the daily route, the day that a path stands for."""
        return day_of_path(path, self.folder, self.file_names)

    def regex(self) -> str:
        """A pattern for this route's paths. A captured note may be filed in a subfolder."""
        segments = dict(SEGMENTS)
        if "<date>" in self.path or "<period>" in self.path:
            segments["date"] = segments["period"] = self.names.regex()
        if self.written_by == "capture" and self.path.endswith("/<slug>.md"):
            segments["slug"] = ".+"
        return _as_pattern(self.path, re.escape, lambda name: segments[name])

    def glob(self) -> str:
        """This route as a `.gitattributes` pattern."""
        wildcards = {"date": self._day_glob()}
        return "/" + _as_pattern(self.path, _glob_escape, lambda name: wildcards.get(name, "*"))

    def _day_glob(self) -> str:
        """Return a glob for this route's dates, such as `[0-9]*-[0-9]*-[0-9]*`."""
        sample = self.names.spell(_SAMPLE_DAY)
        # In the vault's root, `2026-03-04 Meeting.md` is as likely as a daily note.
        if not self.folder and self.date_format == ISO_DAY:
            return re.sub(r"\d", "[0-9]", sample)
        glob = ""
        for digits, word, sign in re.findall(r"([0-9]+)|([A-Za-z\x80-\U0010ffff]+)|(.)", sample):
            if digits:
                glob += "[0-9]*"
            elif word:
                glob += "*"
            else:
                glob += _glob_escape(sign)
        return glob


def _as_pattern(path: str, escape: Callable[[str], str], wildcard: Callable[[str], str]) -> str:
    """Turn a path into a pattern: `escape` gets its fixed text, and `wildcard` each placeholder."""
    pattern = ""
    # Splitting gives fixed text and placeholders' names in turn: `["projects/", "slug", ".md"]`.
    for position, piece in enumerate(PLACEHOLDER.split(path)):
        is_placeholder = position % 2 == 1
        pattern += wildcard(piece) if is_placeholder else escape(piece)
    return pattern


def _glob_escape(text: str) -> str:
    return re.sub(r"([*?\[\\])", r"\\\1", text).replace(" ", "[[:space:]]")
