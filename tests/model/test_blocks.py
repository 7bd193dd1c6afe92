"""The block tree: what each line is, and that it agrees with markdown-it-py."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chorus.model.markdown.blocks import MAX_DEPTH, cells_of, padded_cells_of, parse, walk
from chorus.model.text import split_lines
from eval.markdown_tree import own_blocks, reference_blocks


def outline(blocks):
    """Each block as its kind and lines, with its children in brackets."""
    return " ".join(
        f"{block.kind.name.lower()}:{block.line}-{block.end_line}"
        + (f"[{outline(block.children)}]" if block.children else "")
        for block in blocks
    )


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("# A\ntext\nmore\n\n---\n", "heading:0-1 paragraph:1-3 rule:4-5"),
        ("Risks\n-----\ntext", "heading:0-2 paragraph:2-3"),
        ("#tag\n", "paragraph:0-1"),
        (
            "- a\n\t- b\n- c\n",
            "item:0-2[paragraph:0-1 item:1-2[paragraph:1-2]] item:2-3[paragraph:2-3]",
        ),
        ("- a\nlazy\n\nfree\n", "item:0-2[paragraph:0-2] paragraph:3-4"),
        ("text\n2. no item\n", "paragraph:0-2"),
        ("> [!note]\n> - a\n", "quote:0-2[paragraph:0-1 item:1-2[paragraph:1-2]]"),
        ("text\na | b\n-|-\n1 | 2\n", "paragraph:0-1 table:1-4[row:1-2 row:3-4]"),
        ("a | b\n-|-|-\n", "paragraph:0-2"),
        ("````\n```\n# no\n````\n# A\n", "code:0-4 heading:4-5"),
        ("    code\n", "code:0-1"),
        ("<div>\n# no\n\n# A\n", "html:0-2 heading:3-4"),
        # Where the tree follows Obsidian, or people's notes, and not CommonMark:
        ("%%\n# no\n\n%%\n$$\n- x\n$$\n", "comment:0-4 formula:4-7"),
        ("%% never closed\n# A\n", "paragraph:0-1 heading:1-2"),
        ("[^1]: a\n    b\n", "footnote:0-2[paragraph:0-2]"),
        ("    - a\n", "item:0-1[paragraph:0-1]"),
        ("- a\n  ```\nx\n  ```\n", "item:0-4[paragraph:0-1 code:1-4]"),
    ],
)
def test_each_line_belongs_to_its_block(body, expected, newline):
    assert outline(parse(body.replace("\n", newline))) == expected


def test_a_block_knows_its_level_and_where_its_words_start():
    body = "## Title\n\n10. [ ] step\n"
    heading, item = parse(body)
    assert (heading.level, body[heading.content : heading.end]) == (2, "Title\n")
    assert (item.level, body[item.content : item.end]) == (4, "[ ] step\n")


def test_code_that_is_never_closed_names_its_fence():
    assert [block.fence for block in parse("```\na\n```\n~~~~\nb\n")] == ["", "~~~~"]


def test_markers_beyond_the_deepest_level_are_text():
    assert len(list(walk(parse(">" * 5000 + " a\n")))) == MAX_DEPTH + 1


def test_cells_are_cut_at_borders_that_are_not_escaped():
    assert cells_of("| a | [[b\\|c]] ||\n") == ["a", "[[b\\|c]]", ""]
    assert cells_of("a | b") == ["a", "b"]
    assert padded_cells_of("| a  |b|\n") == [" a  ", "b"]


COMMONMARK = [
    "",
    "",
    "text",
    "# A",
    "### B",
    "---",
    "===",
    "- a",
    "  - b",
    "1. c",
    "> q",
    "> - d",
    "  more",
]
ANYTHING = [
    *COMMONMARK,
    "```",
    "  ```",
    "\tx",
    "%%",
    "$$",
    "<!--",
    "-->",
    "|a|",
    "|-|",
    "[^1]: f",
    "-",
]


def bodies(lines):
    return st.lists(st.sampled_from(lines), max_size=12).map(lambda x: "\n".join(x) + "\n")


@given(bodies(COMMONMARK))
def test_the_tree_agrees_with_markdown_it(body):
    assert own_blocks(body) == reference_blocks(body)


@given(bodies(ANYTHING))
def test_the_blocks_cover_every_line_with_text_once(body):
    lines, blocks = split_lines(body), parse(body)
    covered = [line for block in blocks for line in range(block.line, block.end_line)]
    assert covered == sorted(set(covered))
    assert {at for at, line in enumerate(lines) if line.strip()} <= set(covered)
    for block in walk(blocks):
        assert body[block.start : block.end] == "".join(lines[block.line : block.end_line])


@pytest.mark.parametrize("body", ["<PRE>\n\n# a\n</PRE>\n# b\n", "<Pre>a</PRE>\n# b\n</pre>\n"])
def test_a_closing_tag_counts_in_any_letter_case(body):
    assert outline(parse(body)) == outline(parse(body.lower()))
