"""Normalises line endings, the BOM and the final newline for a merge, and restores them after.

The rest of the merge can then assume that every line ends in LF.
"""

from chorus.model.merge.diff import diff
from chorus.model.text import BOM, newline_of, split_lines


def with_plain_endings(text: str) -> str:
    """With LF endings, a final newline and no BOM."""
    text = text.removeprefix(BOM).replace("\r\n", "\n")
    return text if ends_its_line(text) else f"{text}\n"


def ends_its_line(text: str) -> bool:
    return text.endswith("\n") or text in ("", BOM)


def with_endings_of(merged: str, like: str, *, final_newline: bool) -> str:
    """A plain text with the BOM and endings of `like`, line for line where those are mixed."""
    if not final_newline:
        merged = merged.removesuffix("\n")
    bom = BOM if like.startswith(BOM) else ""
    newline = newline_of(like)
    if like.count("\r\n") in (0, like.count("\n")):
        return bom + merged.replace("\n", newline)
    own, new = split_lines(like.removeprefix(BOM)), split_lines(merged)
    lines, done = [bom], 0
    for hunk in diff([line.replace("\r\n", "\n") for line in own], new):
        lines += own[done : hunk.start]
        lines += [line.replace("\n", newline) for line in new[hunk.new_start : hunk.new_end]]
        done = hunk.end
    return "".join(lines + own[done:])
