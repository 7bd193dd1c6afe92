"""Compare the block tree with markdown-it-py on real notes: `python -m eval.markdown_tree VAULT`.

Both give each block a kind, a depth and its lines. A note in which they differ is filed under the
cause that explains its first difference.
"""

import re
import sys
from collections import Counter
from pathlib import Path

from markdown_it import MarkdownIt

from chorus.model.markdown.blocks import parse
from chorus.model.properties.frontmatter import split

KINDS = {
    "heading_open": "HEADING",
    "paragraph_open": "PARAGRAPH",
    "list_item_open": "ITEM",
    "blockquote_open": "QUOTE",
    "table_open": "TABLE",
    "tr_open": "ROW",
    "fence": "CODE",
    "code_block": "CODE",
    "html_block": "HTML",
    "hr": "RULE",
}
# Each cause, with what shows it in the lines of the two blocks that differ.
CAUSES = {
    "a `%%` comment is a block": r"^[\s>*+-]*%%",
    "a `$$` formula is a block": r"^[\s>*+-]*\$\$",
    "a footnote is a block": r"^[\s>]*\[\^[^\]]+\]:",
    "an indented bullet starts an item, not code": r"^[ >]*(?:    |\t)\s*(?:[-*+]|\d+[.)])\s",
    "fenced code in an item is indented too little": r"^\s*(?:[-*+] |\s)\s*(?:```|~~~)",
    "a comment that is open, or has text after it, is text": r"<!--",
}

_READER = MarkdownIt("commonmark", {"maxNesting": 200}).enable("table").disable("reference")


def reference_blocks(body: str) -> list[tuple[str, int, int, int]]:
    lines = body.split("\n")
    blocks, depth = [], 0
    for token in _READER.parse(body):
        if token.type in KINDS:
            start, end = token.map
            blocks.append((KINDS[token.type], depth, start, _without_blank_end(lines, start, end)))
        if token.type.rpartition("_")[0] in ("list_item", "blockquote", "table"):
            depth += token.nesting
    return blocks


def own_blocks(body: str) -> list[tuple[str, int, int, int]]:
    lines = body.split("\n")

    def flat(blocks, depth):
        for block in blocks:
            kind = block.kind.name
            is_html = kind == "COMMENT" and body.startswith("<", block.content)
            end = _without_blank_end(lines, block.line, block.end_line)
            yield "HTML" if is_html else kind, depth, block.line, end
            yield from flat(block.children, depth + 1)

    return list(flat(parse(body), 0))


def _without_blank_end(lines: list[str], start: int, end: int) -> int:
    while end > start + 1 and not lines[end - 1].strip(" \t\r>"):
        end -= 1
    return end


def cause_of_difference(body: str) -> str | None:
    ours, theirs = own_blocks(body), reference_blocks(body)
    if ours == theirs:
        return None
    differing = sorted(set(ours) ^ set(theirs), key=lambda block: block[2]) or ours
    first = differing[0][2]
    last = max(end for _, _, start, end in differing if start == first)
    text = "\n".join(body.split("\n")[first : last + 1])
    causes = (cause for cause, sign in CAUSES.items() if re.search(sign, text, re.MULTILINE))
    return next(causes, f"unexplained, at line {first + 1} of the body")


def main(vaults: list[str]) -> int:
    unexplained = 0
    for vault in vaults:
        counts: Counter[str] = Counter()
        for file in sorted(Path(vault).rglob("*.md")):
            cause = (
                cause_of_difference(split(file.read_text("utf-8", "replace")).body) or "the same"
            )
            if cause.startswith("unexplained"):
                print(f"{file}: {cause}", file=sys.stderr)
                unexplained += 1
            counts[cause.partition(", at")[0]] += 1
        print(f"\n| {Path(vault).name} | Notes |\n|---|---:|")
        for cause, notes in counts.most_common():
            print(f"| {cause} | {notes:,} |")
    return 1 if unexplained else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
