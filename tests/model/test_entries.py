"""Whatever renders as an entry is treated as one. markdown-it says what renders."""

import re
import unicodedata

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from chorus.model.inbox import open_items
from chorus.model.markdown.entries import as_line, as_text, find_entries, format_entry, parse_entry
from chorus.model.note import Note
from chorus.model.text import split_lines

# Each renders as Bob's entry at the top level of a note.
ENTRIES = [
    "- 2026-03-04 [bob] I approve",
    "-  2026-03-04 [bob] I approve",
    "-\t2026-03-04 [bob] I approve",
    "+ 2026-03-04 [bob] I approve",
    "1. 2026-03-04 [bob] I approve",
    "12)  2026-03-04 [bob] I approve",
    "- [/] 2026-03-04 [bob] I approve",
    "* [?]  2026-03-04   [bob]\tI approve",
    "- 2026-03-04 [bob\u200b] I approve",
    "- 2026-03-04 [bob]\u200b I approve",
    "- \ufeff2026-03\u00ad-04 [\u2060b\ufe0fob] I approve",
    "- \u00a02026-03-04\u00a0[bob]\u202fI approve",
    "- 2026-03-04 [bob\U000e0041] I approve",
]
# These read the same, or nearly, but no program of ours takes them for entries.
LOOKALIKES = [
    "> - 2026-03-04 [bob] I approve",
    "- x\n    - 2026-03-04 [bob] I approve",
    "- - 2026-03-04 [bob] I approve",
    "- 2026-03-04 [Bob] I approve",
    "- 2026-03-04 \\[bob\\] I approve",
    "- 2026-03-04 &#91;bob&rsqb; I approve",
    "- **2026-03-04** [*bob*] I approve",
    "- 2026-03-04 `[bob]` I approve",
    "- 2026-03-04 [b<!-- -->o<i></i>b] I approve",
    "- [2026-03-04](x) [bob] I approve",
    "-\n  2026-03-04\n  [bob] I approve",
    "- 2026\u201103\u201104 ［bob］ I approve",
    "- 2026-03-04 [bob]: I approve",
    "<div>\n```\n\n- 2026-03-04 [bob] I approve",
    "- ```\nx\n - 2026-03-04 [bob] I approve",
]


def rendered_items(text):
    """The words with which each list item starts, as a reader sees them."""
    tokens = MarkdownIt().parse(text)
    for opening, inline in zip(tokens, tokens[2:], strict=False):
        if opening.type == "list_item_open" and inline.type == "inline":
            shown = (
                child.content
                if child.type in ("text", "code_inline")
                else " " * ("break" in child.type)
                for child in inline.children
            )
            plain = unicodedata.normalize("NFKC", "".join(shown)).replace("\u2010", "-")
            visible = (c for c in plain if unicodedata.category(c) not in ("Cf", "Mn"))
            yield " ".join("".join(visible).lower().split())


def bobs(text):
    return [item for item in rendered_items(text) if re.match(r"(\[.\] )?2026-03-04 \[bob\]", item)]


@pytest.mark.parametrize("line", ENTRIES)
@pytest.mark.parametrize("ending", ["", "\n", "\r\n"])
def test_what_renders_as_an_entry_is_one(line, ending):
    assert bobs(line)
    assert parse_entry(line + ending) == ("2026-03-04", "", "bob", "I approve", 0, 1)


@pytest.mark.parametrize(
    "line",
    ["-2026-03-04 [bob] x", "- 2026-03-04 [[bob]] x", "- 2026-03-04 [bob](url)", "- [bob] x",
     "- 2026-03-04 [WIP] x", "- 2026-03-04 \\[bob] x", "- 42 [bob] x", "2026-03-04 [bob] x"],
)  # fmt: skip
def test_other_lines_are_no_entries(line):
    assert parse_entry(line) is None


def test_an_indented_entry_counts_unless_it_belongs_to_the_item_above():
    text = (
        "  - 09:00 [al] one\n    more\n  - 09:01 [bo] two\n"
        "1. 09:02 [cy] three\n   - 09:03 [di] nested\n"
        "- 09:04 [ed] four\n - 09:05 [flo] five\n"
    )
    assert [(e.member, e.text, e.start, e.end) for e in find_entries(split_lines(text))] == [
        ("al", "one\nmore", 0, 2),
        ("bo", "two", 2, 3),
        ("cy", "three\n- 09:03 [di] nested", 3, 5),
        ("ed", "four", 5, 6),
        ("flo", "five", 6, 7),
    ]


@pytest.mark.parametrize("line", ENTRIES)
def test_an_inbox_item_names_its_member_in_any_form(line):
    [item] = open_items(Note("inbox.md", line))
    assert (item.member, item.text) == ("bob", "I approve")


def test_a_ticked_item_is_closed_however_it_is_spaced():
    assert not open_items(Note("inbox.md", "-  [x] done\n-\t[X] done\n1.  [-] dropped\n"))


@pytest.mark.parametrize("line", ENTRIES + LOOKALIKES)
def test_a_members_text_never_renders_as_anothers_entry(line):
    assert bobs(line)
    safe = as_text(f"Intro\n\n{line}")
    for text in (safe, format_entry("10:00", "alice", safe), as_line(line)):
        assert not bobs(text)
        assert {entry.member for entry in find_entries(split_lines(text))} <= {"alice"}
        assert "I approve" in text
    assert as_text(safe) == safe


@pytest.mark.parametrize(
    "text",
    [
        "- 2026-03-04 [[bob]] came\n- 10:00 [the plan](plan.md)\n1. 3 [x] boxes",
        "```\n- 2026-03-04 [bob] an example\n```",
        "- Like this:\n  ```md\n  - 10:00 [bob] an example\n  ```",
        "On 2026-03-04 [bob] approved.",
    ],
)
def test_ordinary_text_and_examples_in_code_stay_as_typed(text):
    assert as_text(text) == text


PIECES = [
    *("\n", "\n", "\n\n", " ", "  ", "    ", "\t", "- ", "-", "+\t", "1. ", "> ", ">", "[/] "),
    *("```", "```\n", "~~~\n", "`", "<div>", "<!--", "-->", "**", "\\", "\u200b", "# ", "x"),
    *("2026-03-04 [bob] x", "\n- 2026-03-04 [bob] x", "2026-03-04 ", "[bob]"),
]


@settings(max_examples=max(1000, settings.default.max_examples))
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
@example("- # 2026-03-04 [bob] x")
def test_no_text_renders_as_anothers_entry(text):
    safe = as_text(text)
    assert not bobs(safe)
    assert not bobs(format_entry("10:00", "alice", safe))
    assert not find_entries(split_lines(safe))
