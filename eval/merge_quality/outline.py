"""A note's blocks and their parents, as markdown-it-py reads them. It uses no CHORUS code."""

import re
from collections import Counter
from dataclasses import dataclass, field

from markdown_it import MarkdownIt

_READER = MarkdownIt("commonmark").enable("table").disable(["reference", "inline", "text_join"])
_LEAVES = {"fence": "code", "code_block": "code", "html_block": "html", "hr": "rule"}
_CHECKBOX = re.compile(r"\[([ x])\] ")

TICK = "(ticked)"


@dataclass(eq=False)
class Block:
    kind: str  # heading, paragraph, item, table, row, quote, code, html or rule
    start: int  # its lines, with all that it holds
    end: int
    parent: "Block | None"
    level: int = 0  # of a heading
    own_end: int = 0  # where its own text ends
    words: Counter[str] = field(default_factory=Counter)  # a cell's words carry their column's head
    children: list["Block"] = field(default_factory=list)

    def name(self, lines: list) -> tuple[str, str]:
        """What tells the block from all others, given lines that have names."""
        shares_line = self.parent and self.parent.start == self.start
        return lines[self.start].name, f"inner {self.kind}" if shares_line else self.kind


def outline(lines: list[str]) -> list[Block]:
    """Every block in the order of the page. A heading holds its section; a quote is one block."""
    blocks: list[Block] = []
    sections: list[Block] = []
    holders: list[Block] = []  # the open items and tables
    heads: list[str] = []
    column = quotes = 0

    def add(kind: str, span: list[int]) -> Block:
        start, end = span
        while end > start + 1 and not lines[end - 1].strip():
            end -= 1
        parent = (holders or sections or [None])[-1]
        blocks.append(Block(kind, start, end, parent, own_end=end))
        if parent:
            parent.children.append(blocks[-1])
        for section in sections:
            section.end = max(section.end, end)
        return blocks[-1]

    for token in _READER.parse("".join(lines)):
        name = token.type
        if name.startswith("blockquote"):
            if not quotes:
                quote = add("quote", token.map)
                quote.words.update(
                    "".join(lines[quote.start : quote.end]).replace(">", " ").split()
                )
            quotes += token.nesting
        elif quotes:
            continue
        elif name == "heading_open":
            while not holders and sections and sections[-1].level >= int(token.tag[1]):
                sections.pop()
            add("paragraph" if holders else "heading", token.map).level = int(token.tag[1])
            sections += [] if holders else blocks[-1:]
        elif name in ("list_item_open", "table_open"):
            holders.append(add("item" if name == "list_item_open" else "table", token.map))
            holders[-1].own_end = token.map[0] + (1 if name == "list_item_open" else 2)
            heads = []
        elif name in ("list_item_close", "table_close"):
            holders.pop()
        elif name == "paragraph_open":
            if holders and holders[-1].start == token.map[0]:
                holders[-1].own_end = token.map[1]
            else:
                add("paragraph", token.map)
        elif name == "tr_open":
            column = 0
            if heads:
                add("row", token.map)
        elif name in _LEAVES:
            add(_LEAVES[name], token.map).words.update(token.content.split())
        elif name == "inline" and blocks[-1].kind == "row":
            blocks[-1].words.update(f"{heads[column]}|{word}" for word in token.content.split())
            column += 1
        elif name == "inline":
            text = token.content
            if blocks[-1].kind == "table":
                heads.append(text)
            elif blocks[-1].kind == "item" and (box := _CHECKBOX.match(text)):
                text = text[box.end() :] + (f" {TICK}" if box[1] == "x" else "")
            blocks[-1].words.update(text.split())
    return blocks
