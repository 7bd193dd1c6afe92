"""Merges three versions of a text line by line, as git does.

`tree/contents.py` uses it inside a block, and `values.py` for a property. `body.py` also tries it
on the whole body. Lines that both sides changed may go on to `words.py`.
"""

from collections.abc import Callable, Iterable

from chorus.model.merge.diff import Hunk, diff, regions
from chorus.model.merge.sides import Texts, changed, is_disputed
from chorus.model.merge.words import merge_words
from chorus.model.text import split_lines


class LineVersions:
    """The lines of the three versions, and where each side differs from the base."""

    def __init__(
        self,
        base: str,
        first: str,
        second: str,
        compare: Callable[[list[str], list[str]], list[Hunk]] = diff,
    ) -> None:
        self.base = split_lines(base)
        self.sides = split_lines(first), split_lines(second)
        self.hunks = compare(self.base, self.sides[0]), compare(self.base, self.sides[1])

    def clean_merge(self) -> str | None:
        """Both sides' changes, or None if two of them overlap or touch."""
        merged = []
        for region in regions((self.base, *self.sides), self.hunks, touching=True):
            base, first, second = map("".join, self.lines_in(region))
            if is_disputed(base, first, second):
                return None
            merged.append(changed(base, first, second))
        return "".join(merged)

    def lines_in(
        self, region: tuple[slice, slice, slice]
    ) -> tuple[list[str], list[str], list[str]]:
        return self.base[region[0]], self.sides[0][region[1]], self.sides[1][region[2]]


def clean_line_merge(base: str, first: str, second: str) -> str | None:
    return LineVersions(base, first, second).clean_merge()


def merge_lines(
    base: str,
    first: str,
    second: str,
    may_blend: Callable[[str, str, str], bool] = lambda *texts: True,
) -> Texts:
    """The merged text twice: where the sides disagree, with the first's lines and the second's.

    Lines that both sides changed are merged word by word, if `may_blend` allows it.
    """
    changes = LineVersions(base, first, second)
    merged: list[Texts] = []
    for region in regions((changes.base, *changes.sides), changes.hunks, touching=False):
        base_lines, first_lines, second_lines = changes.lines_in(region)
        in_base, in_first, in_second = map("".join, (base_lines, first_lines, second_lines))
        agreed: str | None = None
        if not is_disputed(in_base, in_first, in_second):
            agreed = changed(in_base, in_first, in_second)
        elif not in_base:
            agreed = _both_added(first_lines, second_lines)
        elif in_first and in_second and may_blend(in_base, in_first, in_second):
            agreed = merge_words(in_base, in_first, in_second)
        merged.append((in_first, in_second) if agreed is None else (agreed, agreed))
    return "".join(texts[0] for texts in merged), "".join(texts[1] for texts in merged)


def _both_added(first: list[str], second: list[str]) -> str:
    """The lines that both sides added in one place: both runs, or the one that holds the other."""
    if _holds(first, second):
        return "".join(first)
    return "".join(second if _holds(second, first) else first + second)


def _holds(whole: Iterable[str], part: Iterable[str]) -> bool:
    """Whether all of `part` stands in `whole`, in order, blank lines aside."""
    rest = iter(whole)  # Each `in` goes on from where the last one stopped.
    return all(line in rest for line in part if line.strip())
