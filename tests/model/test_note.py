from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chorus.model.days import find_day, format_moment
from chorus.model.markdown.code import closing_fence
from chorus.model.markdown.entries import as_text, find_entries, format_entry
from chorus.model.markdown.sections import append_block, headings, section_text
from chorus.model.merge.repair.markers import has_markers
from chorus.model.note import Note
from chorus.model.properties import frontmatter
from chorus.model.text import split_lines

PIECES = [
    *("\n", "\r\n", "\n\n", "---", "```", "~~~", "`", "    ", "  ", "\t", "- ", "> ", "# ", "## "),
    *("[[", "]]", "](", ")", "|", "#", "%%", "<!--", "-->", "\ufeff", "\u2028", "\x00", "a: ", "x"),
    *("- 10:00 [carol] ", "<<<<<<< ", "=======", ">>>>>>> ", "> [!conflict] ", "é", "日本", "\\"),
]
markdown = st.lists(st.sampled_from(PIECES), max_size=30).map("".join)


@given(markdown)
def test_any_text_can_be_read_and_is_kept_whole(text):
    note = Note("a.md", text)
    assert "".join(frontmatter.split(text)) == text
    assert "".join(note.lines) == note.body
    assert all(
        text[link.start : link.end].strip() == link.target for link in note.links if link.close
    )
    assert all(isinstance(tag, str) for tag in note.tags)


@given(markdown, st.sampled_from([None, "Notes"]))
def test_appending_only_inserts_and_the_entry_is_found(text, heading):
    after = append_block(text, "- 10:00 [alice] hello\n", heading)

    kept = next(n for n in range(len(text), -1, -1) if after.startswith(text[:n]))
    assert after.endswith(text[kept:])
    assert ("alice", "hello") in [(e.member, e.text) for e in Note("a.md", after).entries]


@given(markdown.map(as_text).filter(str.strip))
def test_no_text_can_forge_a_line_a_heading_or_a_conflict(text):
    note = format_entry("10:00", "alice", text) + "- 10:01 [bob] next\n"
    lines = split_lines(note)

    assert [entry.member for entry in find_entries(lines)] == ["alice", "bob"]
    assert not headings(lines)
    assert not has_markers(note)


@given(markdown.map(as_text))
def test_a_body_cannot_forge_a_line_or_swallow_the_next(text):
    assert not find_entries(split_lines(text))
    assert not closing_fence(text)


@pytest.mark.parametrize(
    "block",
    [
        "tags: [a, b]\naliases: [X]",
        "tags: a, b\naliases: X",
        "Tags: '#a #b'\nALIASES:\n  - X\n  -",
        "tag: a b\nalias: X",
    ],
)
@pytest.mark.parametrize("form", ["---\n{}\n---\n", "\ufeff---\n{}\n---", "--- \n{}\n---\t\n"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_properties_read_the_same_however_they_were_saved(block, form, newline):
    note = Note("a.md", form.format(block).replace("\n", newline))
    assert (note.tags, note.aliases) == (["a", "b"], ["X"])


def test_a_fence_is_a_whole_line():
    assert Note("a.md", r"---\nstatus: active\n---\nBody").properties == {}


def test_author_names_a_member_only_on_an_agent_written_note():
    assert Note("a.md", "---\nauthor: Tolstoy\n---\n").author is None
    assert Note("a.md", "---\nauthor: alice\nagent_written: True\n---\n").author == "alice"


def test_tags_follow_obsidian():
    body = "#a/b #1984 #y1984 url#frag `#code` %% #hidden %% <!-- #html --> #日本語, #end."
    assert Note("a.md", body).tags == ["a/b", "y1984", "hidden", "日本語", "end"]


@pytest.mark.parametrize(
    "text",
    ["2026-03-14", "2026/3/14", "2026-03-14T10:30:00", "14 March 2026", "Mar 14th, 2026",
     "14.03.2026", "03/14/2026", "14/03/2026", "2026年3月14日", "[[2026-03-14]]", "20260314"],
)  # fmt: skip
def test_dates_are_read_as_people_spell_them(text):
    assert find_day(text) == date(2026, 3, 14)


@pytest.mark.parametrize("text", ["01/02/2026", "2026-02-30", "{{date}}", ""])
def test_an_ambiguous_or_impossible_date_is_none(text):
    assert find_day(text) is None


def test_daily_notes_are_named_by_moment_patterns():
    day = date(2023, 1, 1)
    assert format_moment(day, "YYYY/MMMM/YYYY-MMM-DD") == "2023/January/2023-Jan-01"
    assert format_moment(day, "dddd [the] Do, gggg-[W]ww") == "Sunday the 1st, 2023-W01"


def test_a_section_ends_at_its_next_peer_and_code_holds_no_heading():
    text = "# A\n## B\none\n```\n## C\n```\n### D\ntwo\n## C\nthree\n"
    assert section_text(text, "b") == "one\n```\n## C\n```\n### D\ntwo\n"
    assert section_text(text, "B#D") == "two\n"
    assert section_text(text, "C") == "three\n"


@pytest.mark.parametrize(
    "text",
    [
        "25-03-2026-10-30",
        "25.03.2026.10.30",
        "25 March 2026 10 30",
        "No 10458821 2026-03-25",
        "bob-1-1-2026-03-25",
        "Sprint 14 March 2026-03-25",
    ],
)
def test_a_time_or_a_number_beside_a_date_is_not_taken_for_it(text):
    assert str(find_day(text)) == "2026-03-25"
