"""Normalises line endings, the BOM and the final newline for a merge, and restores them after.

The rest of the merge can then assume that every line ends in LF.
"""

from chorus.model.merge.diff import diff
from chorus.model.text import BOM, newline_of, split_lines


def with_plain_endings(text: str) -> str:
    """The text with LF endings, a final newline and no BOM."""
    text = text.removeprefix(BOM).replace("\r\n", "\n")
    return text if ends_its_line(text) else f"{text}\n"


def ends_its_line(text: str) -> bool:
    """Whether a text has a final newline, or is empty and needs none."""
    return text.endswith("\n") or text in ("", BOM)


def with_endings_of(merged: str, like: str, *, final_newline: bool) -> str:
    """Give a merged text, which has LF endings, the BOM and the line endings of `like`.

    If `like` mixes LF and CRLF, each unchanged line keeps its own, and new lines get the first's.
    """
    if not final_newline:
        merged = merged.removesuffix("\n")
    bom = BOM if like.startswith(BOM) else ""
    newline = newline_of(like)
    has_one_kind_of_ending = like.count("\r\n") in (0, like.count("\n"))
    if has_one_kind_of_ending:
        return bom + merged.replace("\n", newline)
    old, new = split_lines(like.removeprefix(BOM)), split_lines(merged)
    lines, done = [bom], 0
    for hunk in diff([line.replace("\r\n", "\n") for line in old], new):
        lines += old[done : hunk.start]
        lines += [line.replace("\n", newline) for line in new[hunk.new_start : hunk.new_end]]
        done = hunk.end
    return "".join(lines + old[done:])
