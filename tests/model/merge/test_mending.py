"""What other tools leave behind: markers, union merges, removed entries; and settings files."""

import json
import subprocess

import pytest

from chorus.model.markdown.conflicts import find_conflicts, settle
from chorus.model.merge.logs import removed_entries
from chorus.model.merge.note import merge_note
from chorus.model.merge.repair.marker_base import MergeInputs
from chorus.model.merge.repair.markers import has_markers, marker_lines, resolve_markers
from chorus.model.merge.repair.union import repair_union
from chorus.model.merge.settings import merge_settings
from chorus.model.merge.sides import Side

EARLY, LATE = "- 09:00 [bob] early\n", "- 10:00 [alice] late\n"
MARKED = "<<<<<<< HEAD\n{}=======\n{}>>>>>>> origin/main\n".format


def day(*entries, created="2026-01-02"):
    return f"---\ntype: daily\ncreated: {created}\n---\n# Day\n\n## Agent Log\n\n{''.join(entries)}"


@pytest.fixture
def git_merge(tmp_path):
    def run(base, ours, theirs, *flags):
        for name, text in (("ours", ours), ("base", base), ("theirs", theirs)):
            (tmp_path / name).write_bytes(text.encode())
        command = ["git", "merge-file", "-p", *flags, "ours", "base", "theirs"]
        return subprocess.run(command, cwd=tmp_path, capture_output=True).stdout.decode()

    return run


@pytest.mark.parametrize("flags", [[], ["--diff3"]])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("style", "texts"),
    [
        ("log", (day(), day(LATE), day(EARLY))),
        ("log", ("", day(LATE), day(EARLY, created="2026-01-01"))),
        ("note", [f"---\ntags: [{tags}]\n---\nBody\n" for tags in ("a", "a, b", "a, c")]),
        ("note", [f"# T\n\nShip on {day}.\n\nEnd\n" for day in ("Monday", "Sunday", "Friday")]),
    ],
)
def test_markers_resolve_as_our_own_merge_would(git_merge, style, texts, newline, flags):
    base, ours, theirs = (text.replace("\n", newline) for text in texts)
    marked = git_merge(base, ours, theirs, *flags)
    assert has_markers(marked)
    expected = merge_note(base, Side(ours, "alice", 0), Side(theirs, "bob", 1), style)
    assert resolve_markers(marked, style, "alice", "bob") == expected


@pytest.mark.parametrize(
    "text",
    ["Heading\n=======\n", f"```\n{MARKED(LATE, EARLY)}```\n", ">>>>>>> deep quote\n"],
)
def test_what_only_looks_like_markers_is_text(text):
    assert marker_lines(text) == []
    assert resolve_markers(text, "note", "alice", "bob") == text


def test_an_underlined_heading_inside_markers_is_not_their_middle():
    assert marker_lines(MARKED("Heading\n=======\n", "b\n")) == [1, 4, 6]


def test_outer_markers_are_not_sorted_with_the_entries():
    first = "- 08:00 [carol] first\n"
    text = day(MARKED(MARKED(LATE, EARLY), first))
    assert resolve_markers(text, "log", "alice", "bob") == day(first, EARLY, LATE)


def test_markers_within_markers_are_resolved():
    text = day(MARKED(MARKED(LATE, EARLY), "- 11:00 [carol] last\n"))
    assert resolve_markers(text, "log", "alice", "bob") == day(
        EARLY, LATE, "- 11:00 [carol] last\n"
    )


@pytest.mark.parametrize("flags", [[], ["--diff3"]])
def test_a_union_of_two_new_daily_notes_is_mended(git_merge, flags):
    union = git_merge("", day(LATE), day(EARLY, created="2026-01-01"), "--union", *flags)
    assert repair_union(union, "log") == day(EARLY, LATE, created="2026-01-01")


@pytest.mark.parametrize(
    "text",
    [
        day(LATE, EARLY, LATE),
        day(LATE, "\n## Agent Log\n\n", EARLY),
        day(LATE, "# Day\n\n## Agent Log\n\n", EARLY),
        day(LATE, "created: 2026-01-03\n---\n# Day\n\n## Agent Log\n\n", EARLY),
        day(LATE) + day(EARLY) + day(LATE),
    ],
)
def test_what_a_union_doubled_stands_once(text):
    assert repair_union(text, "log") == day(EARLY, LATE)


def test_a_doubled_key_with_two_values_keeps_both():
    mended = repair_union("---\nmood: calm\nmood: busy\n---\nBody\n", "log")
    assert len(find_conflicts(mended)) == 1
    assert settle(mended, "second") == "---\nmood: busy\n---\nBody\n"


def test_a_clean_note_is_not_mended():
    text = day(EARLY, LATE, LATE.replace("10", "11"), "```\n## Agent Log\n# Day\n```\n---\nend")
    assert repair_union(text.replace("\n", "\r\n"), "log") == text.replace("\n", "\r\n")


def test_a_title_that_a_person_typed_twice_is_not_a_doubled_header():
    text = f"# Call\nDana\n\n# Call\nEli\n\n## Agent Log\n\n{EARLY}"
    assert repair_union(text, "log") == text


def test_removed_entries_are_named_and_reworded_ones_are_not():
    removed = removed_entries(day(EARLY, LATE), day(LATE.replace("late", "later")))
    assert [(entry.member, entry.text) for entry in removed] == [("bob", "early")]


def test_gits_lists_merge_as_sets():
    assert merge_settings(".gitignore", "a\nb\n", "b\r\nc\r\n", "a\nb\nd\n") == "b\r\nc\r\nd\r\n"


def test_json_merges_by_key():
    texts = {"a": 1, "l": ["x"]}, {"l": ["x", "y"]}, {"a": 1, "l": ["z"], "o": {"é": 2}}
    merged = merge_settings(".obsidian/app.json", *(json.dumps(x, indent=2) for x in texts))
    assert merged == json.dumps({"l": ["y", "z"], "o": {"é": 2}}, indent=2, ensure_ascii=False)


def test_json_tells_true_from_one():
    sides = '{"a": true, "b": 0}', '{"a": 1, "b": false}'
    for ours, theirs in (sides, sides[::-1]):
        merged = merge_settings("app.json", '{"a": 1, "b": 0}', ours, theirs)
        assert merged == '{"a": true, "b": false}'


@pytest.mark.parametrize(
    ("path", "theirs"),
    [("a.json", '{"a": 3}'), ("a.json", "{"), ("a.canvas", '{"b": 1}'), ("a.base", '{"b": 1}')],
)
def test_settings_that_no_rule_can_merge_are_left_to_the_caller(path, theirs):
    assert merge_settings(path, '{"a": 1}', '{"a": 2}', theirs) is None


def test_a_note_that_was_tripled_is_mended_in_one_pass():
    mended = repair_union("\na\n# T\n- 10:00 [al] x\n# T\n# T\n- 10:00 [al] x", "log")
    assert repair_union(mended, "log") == mended


@pytest.mark.parametrize("knows_origin", [True, False])
@pytest.mark.parametrize("flags", [(), ("--diff3",), ("--zdiff3",)])
def test_text_below_markers_that_end_inside_code_is_there_once(git_merge, knows_origin, flags):
    base = "# Apollo\n\nIt flies.\n\n"
    entry = "- 2026-01-02 [{0}] ran this:\n\n  ```sh\n  echo {0}\n  ```\n".format
    ours, theirs = f"{base}## Notes\n\n{entry('alice')}", base + entry("bob")
    marked = git_merge(base, ours, theirs, *flags) + "\nTyped afterwards.\n"
    origin = MergeInputs(base, ours, theirs) if knows_origin else None
    merged = resolve_markers(marked, "note", "alice", "bob", origin)
    parts = (entry("alice"), entry("bob"), "Typed afterwards.")
    assert [merged.count(part) for part in parts] == [1, 1, 1]


def test_markers_around_the_start_of_a_block_of_code_leave_it_one_block(git_merge):
    note = "{} this:\n```{}\nmake\n```\n\nThe end.\n".format
    marked = git_merge(note("Run", ""), note("Try", ""), note("Run", "sh"), "--diff3")
    assert resolve_markers(marked, "note", "alice", "bob") == note("Try", "sh")


def test_markers_inside_a_wrapped_item_give_a_conflict():
    marked = "- Deploy on\n" + MARKED("  Monday\n", "  Friday\n") + "  after the backup.\n- Rest\n"
    merged = resolve_markers(marked, "note", "alice", "bob")
    assert settle(merged, "bob") == "- Deploy on\n  Friday\n  after the backup.\n- Rest\n"
