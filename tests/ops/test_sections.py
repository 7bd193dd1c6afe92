"""`append` and `read` see a note's sections and blocks as Obsidian does."""

import pytest

from chorus import Chorus
from chorus.errors import NotFound, UsageError
from tests.team import Member

ENTRY = "- 2026-03-04 [alice] new\n"
SETTINGS = '%% kanban:settings\n```\n{"kanban-plugin":"board"}\n```\n%%'


@pytest.fixture
def alice(tmp_path):
    Chorus.init(tmp_path, group="acme", member="alice", backend="folder")
    return Member.at(tmp_path, "alice", backend="folder", today="2026-03-04")


@pytest.mark.parametrize(
    "heading",
    [
        *("Notes\n-----", "Notes\n=", "## 📝 Notes", "## Notes ^abc", "## 1️⃣ _Notes_ #work"),
        *("## [[Our notes|Notes]]", "## **notes:** ##", "## Notes %% private %%"),
    ],
)
def test_a_heading_is_found_by_its_words(alice, heading):
    alice.write("a.md", f"{heading}\n- old\n\nNext\n====\n")
    alice.append("a", "new", heading="Notes")
    assert alice.text("a.md") == f"{heading}\n- old\n{ENTRY}\nNext\n====\n"
    assert alice.read("a#Notes").text == f"{heading}\n- old\n{ENTRY}\n"


@pytest.mark.parametrize(
    ("text", "asked"),
    [
        ("## ✅ Tasks\n", "❌ Tasks"),
        ("## ✅ Tasks\n\n## ❌ Tasks\n", "Tasks"),
        ("## C++\n", "C"),
        ("```\n## Notes\n```\n", "Notes"),
    ],
)
def test_another_heading_is_not_taken_for_it(alice, text, asked):
    alice.write("a.md", text)
    alice.append("a", "new", heading=asked)
    assert alice.text("a.md") == f"{text}\n## {asked}\n\n{ENTRY}"


def test_an_underlined_heading_right_below_stays_a_heading(alice):
    alice.write("a.md", "## Plan\nRisks\n-----\n")
    alice.append("a", "new", heading="Plan")
    assert alice.text("a.md") == f"## Plan\n\n{ENTRY}\nRisks\n-----\n"


def test_a_missing_subheading_is_made_under_its_parent(alice):
    alice.write("a.md", "## Plan\n\n## Other\n")
    for _ in "12":
        alice.append("a#Plan#Risks", "new")
    assert alice.text("a.md") == f"## Plan\n\n### Risks\n\n{ENTRY}\n## Other\n"


@pytest.mark.parametrize("comment", [SETTINGS, "%% one %%\n\n%% two %%\n"])
@pytest.mark.parametrize(
    ("heading", "added"), [(None, ENTRY), ("Doing", ENTRY), ("Done", f"\n## Done\n\n{ENTRY}")]
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_text_goes_above_the_comments_that_end_a_note(alice, comment, heading, added, newline):
    alice.write("a.md", f"## Doing\n- old\n\n{comment}".replace("\n", newline))
    alice.append("a", "new", heading=heading)
    assert alice.text("a.md") == f"## Doing\n- old\n{added}\n{comment}".replace("\n", newline)


def test_text_stays_out_of_a_part_that_a_plugin_rewrites(alice):
    text = "%% Begin Waypoint %%\n- [[b]]\n\n%% End Waypoint %%\n"
    alice.write("a.md", text)
    alice.append("a", "new")
    assert alice.text("a.md") == f"{text}\n{ENTRY}"


@pytest.mark.parametrize(
    "block",
    [
        "One line,\nand another. ^id",
        "- item ^ID\n  - child",
        "| a |\n|---|\n| b |\n\n^id",
        "- one\n- two\n\n^id",
        "> A quote\n> goes on. ^id",
    ],
)
def test_a_block_id_names_the_whole_block(alice, block):
    alice.write("a.md", f"```\ncode ^id\n```\n\n{block}\n\nAfter.\n")
    assert alice.read("a#^id").text == block


def test_a_block_that_is_missing_or_appended_to_is_refused(alice):
    alice.write("a.md", "Text ^id\n")
    with pytest.raises(NotFound, match="no block"):
        alice.read("a#^other")
    with pytest.raises(UsageError, match="names a block"):
        alice.append("a#^id", "new")


def test_a_number_sign_after_a_space_is_part_of_a_new_heading(alice):
    alice.write("Bugs.md", "## Issue\n\nText.\n")
    for text in ("One.", "Two."):
        alice.append("Bugs", text, heading="Issue #12")
    assert alice.text("Bugs.md").count("\n## Issue #12\n") == 1
