import pytest

from chorus.model.markdown.conflicts import Version, find_conflicts, render, settle
from chorus.model.merge.note import merge_note
from chorus.model.merge.sides import Side

DAY = "---\ntype: daily\n---\n# 2026-01-02\n\n## Agent Log\n"
ONE, TWO, THREE = (f"- 2026-01-02 09:00 [alice] item {n}\n" for n in ("one", "two", "three"))


def merge(base, alices, bobs, style="note"):
    """The result, which must not depend on who syncs second."""
    alice, bob = Side(alices, "alice", 1), Side(bobs, "bob", 2)
    merged = merge_note(base, alice, bob, style)
    assert merge_note(base, bob, alice, style) == merged
    return merged


@pytest.mark.parametrize(
    ("base", "alices", "bobs", "merged"),
    [
        ("a\n", "a\nb\n", "a\nc\n", "a\nb\nc\n"),
        ("a\n", "a\nb\n", "a\nb\n", "a\nb\n"),
        ("a", "a\nb", "a\nc", "a\nb\nc"),
        ("a\n", "a\n\nb\n", "a\n\nc\n", "a\n\nb\n\nc\n"),
        ("a\n", "a\n\n- b\n", "a\n\n- c\n", "a\n\n- b\n- c\n"),
        ("a\n\nz\n", "a\n\nb\n\nz\n", "a\n\nc\n\nz\n", "a\n\nb\n\nc\n\nz\n"),
        ("- a\n", "- a\n- b\n", "- a\n  - c\n", "- a\n  - c\n- b\n"),
        ("a\n", "a\n\n## R\n\n- b\n", "a\n\n## R\n\n- c\n", "a\n\n## R\n\n- b\n- c\n"),
        ("a\n", "a\n\n## R\n\n- b\n", "a\n\n- c\n", "a\n\n- c\n\n## R\n\n- b\n"),
        ("red\nblue\n", "Red!\nblue\n", "red\nnavy\n", "Red!\nnavy\n"),
        ("we ship it on Monday\n", "they ship it on Monday\n", "we ship it on Friday\n", None),
        ("我们周一发布\n", "他们周一发布\n", "我们周五发布\n", "他们周五发布\n"),
        ("- [ ] buy milk\n", "- [x] buy milk\n", "- [ ] buy oat milk\n", "- [x] buy oat milk\n"),
        ("- [ ] a task\n", "- [x] a task\n", "- [ ] a task\n- [ ] b\n", "- [x] a task\n- [ ] b\n"),
        ("one\ntwo\nsix\n", "two\nsix\none\n", "two\nsix\n", "two\nsix\n"),
        ("one\ntwo\nsix\n", "two\nsix\none\n", "one!\ntwo\nsix\n", "two\nsix\none!\n"),
        ("|a|\n|-|\n", "|a|\n|-|\n|b|\n", "|a|\n|-|\n|c|\n", "|a|\n|-|\n|b|\n|c|\n"),
        ("# T\n- \n", "# T\n- b\n", "# T\n- c\n", "# T\n- b\n- c\n"),
    ],
)
def test_changes_that_do_not_collide_are_both_taken(base, alices, bobs, merged):
    assert merge(base, alices, bobs) == (merged or "they ship it on Friday\n")


@pytest.mark.parametrize(
    "block",
    [
        "```sh\nrun {}\n```\n",
        "Run this:\n```\n{}\n```\n",
        "### {}\n\nStatus: done\n",
        "{} wrote this.\nStatus: done\n",
        "- 2026-01-02 [{}]\n  ```\n  same\n\n  ```\n",
        "> [!note]\n> {}\n",
    ],
)
@pytest.mark.parametrize("style", ["note", "log", "list"])
def test_appended_blocks_stay_whole(block, style):
    base = "# T\n\n```\nold\n```\n"
    merged = merge(base, *(f"{base}\n{block.format(name)}" for name in ("alice", "bob")), style)
    assert block.format("alice") in merged
    assert block.format("bob") in merged
    assert not find_conflicts(merged)


@pytest.mark.parametrize(
    ("base", "alices", "bobs"),
    [
        (
            "# T\nShip on Monday.\nend\n",
            "# T\nShip on Tuesday.\nend\n",
            "# T\nShip on Friday.\nend\n",
        ),
        ("x\nMonday", "x\nsoon", "x\nnever"),
        ("due 5 March\n", "due 6 March\n", "due 5 April\n"),
        ("a\nShip on Monday.\n", "a\nShip on Sunday.\n", "a\n"),
        ("```\nx = 1\ny = 2\n```\n", "```\nx = 3\ny = 2\n```\n", "```\nx = 4\ny = 2\n```\n"),
        ("> quote\nMonday\n> more\n", "> quote\nsoon\n> more\n", "> quote\nnever\n> more\n"),
        ("- 2026-01-02 [al] Monday\n", "- 2026-01-02 [al] soon\n", "- 2026-01-02 [al] never\n"),
    ],
)
def test_a_disagreement_is_settled_to_either_side_exactly(base, alices, bobs):
    merged = merge(base, alices, bobs)
    [conflict] = find_conflicts(merged)
    assert [version.member for version in conflict.versions] == ["alice", "bob"]
    assert (settle(merged, "alice"), settle(merged, "bob")) == (alices, bobs)


def test_settling_a_code_block_keeps_the_other_members_undisputed_line():
    code = "```\nx = {}\n\ny = {}\n```\n".format
    assert settle(merge(code(1, 1), code(2, 1), code(3, 9)), "alice") == code(2, 9)


def test_later_edits_of_a_disputed_passage_join_its_callout():
    disputed = merge("Monday\n", "soon\n", "never\n")
    again = merge_note("soon\n", Side("tomorrow\n", "alice", 3), Side(disputed, "bob", 2), "note")
    third = merge_note("Monday\n", Side("today\n", "carol", 4), Side(again, "alice", 3), "note")
    [conflict] = find_conflicts(third)
    assert dict(conflict.versions) == {"alice": "tomorrow\n", "bob": "never\n", "carol": "today\n"}


def test_two_members_who_each_join_a_conflict_make_one_callout():
    disputed = Side(merge("Monday\n", "soon\n", "never\n"), "bob", 2)
    joined = (merge_note("Monday\n", Side(f"{n}'s\n", n, 3), disputed, "note") for n in "cd")
    [conflict] = find_conflicts(merge(disputed.text, *joined))
    assert [version.member for version in conflict.versions] == ["alice", "bob", "c", "d"]


def test_settling_one_conflict_two_ways_is_a_conflict_again():
    disputed = merge("Monday\n", "soon\n", "never\n")
    merged = merge(disputed, settle(disputed, "alice"), settle(disputed, "bob"))
    assert merged == disputed


@pytest.mark.parametrize(
    ("alices", "bobs", "merged"),
    [
        (ONE, ONE + TWO + THREE, ONE + THREE),
        ("", ONE + TWO + THREE, THREE),
        (ONE, TWO, ""),
        (ONE + THREE, ONE + TWO.replace("- ", "- [x] ", 1), ONE + THREE),
        (ONE + TWO.replace("two", "two, urgent"), ONE, ONE + TWO.replace("two", "two, urgent")),
        (TWO + ONE, TWO, TWO),
    ],
)
def test_triaged_items_do_not_come_back(alices, bobs, merged):
    inbox = "# Inbox\n\n{}".format
    assert merge(inbox(ONE + TWO), inbox(alices), inbox(bobs), "list") == inbox(merged)


@pytest.mark.parametrize("base", [None, DAY])
def test_a_log_is_in_time_order_under_one_heading(base):
    lines = [f"- {time} did it\n" for time in ("9:00 [alice]", "10:00 [bob]", "11:00 [alice]")]
    lines[1] += "```\ntyped by hand\n```\n"
    merged = merge(base, f"{DAY}\n{lines[0]}{lines[2]}", f"{DAY}\n{lines[1]}", "log")
    assert merged == f"{DAY}\n{''.join(lines)}"


def test_logs_begun_in_different_places_share_a_heading():
    log = "## Agent Log\n\n- {} x\n".format
    base = "# Day\n\n## Notes\nprose\n"
    alices = base.replace("## Notes", log("11:00 [alice]") + "\n## Notes")
    merged = merge(base, alices, f"{base}\n{log('10:00 [bob]')}", "log")
    assert merged == alices.replace("- 11", "- 10:00 [bob] x\n- 11")


def test_the_processing_log_is_ordered_by_day_first():
    early, late = "- 2026-01-01 23:00 [bob] a\n", "- 2026-01-02 08:00 [alice] b\n"
    assert merge(None, f"# L\n\n{late}", f"# L\n\n{early}", "log") == f"# L\n\n{early}{late}"


def test_prose_in_a_daily_note_merges_as_in_any_note():
    day = ("Plan: {}\n\n## Agent Log\n").format
    assert len(find_conflicts(merge(day("a"), day("b"), day("c"), "log"))) == 1


def test_our_bom_and_endings_are_kept_line_for_line():
    def merged(ours):
        return merge_note("a\nb\n", Side(ours, "alice", 1), Side("a\nb\nc\n", "bob", 2), "note")

    assert merged("\ufeffa\r\nb\r\n") == "\ufeffa\r\nb\r\nc\r\n"
    assert merged("z\na\r\nb\n") == "z\na\r\nb\nc\n"


def test_a_long_note_of_one_repeated_line_keeps_each_change():
    lines = ["same\n", "\n"] * 6000
    alices, bobs = list(lines), list(lines)
    alices[10:10], alices[9001:9001] = ["alice 1\n"], ["alice 2\n"]
    bobs[500:500], bobs[11001:11001] = ["bob 1\n"], ["bob 2\n"]
    merged = merge(*map("".join, (lines, alices, bobs))).splitlines()
    assert [x for x in merged if x not in ("same", "")] == ["alice 1", "bob 1", "alice 2", "bob 2"]
    assert len(merged) == len(lines) + 4


def scope(current, *history):
    entry = "- 2026-01-02 {0}:00 [alice] work {0}\n".format
    return f"## Scope\n\n{entry(current)}\n## Scope History\n\n{''.join(map(entry, history))}"


def test_the_newest_scope_wins_and_both_histories_stay():
    merged = merge(scope(11, 10), scope(15, 10, 11, 12), scope(14, 10, 11, 13), "state")
    assert merged == scope(15, 10, 11, 12, 13, 14)


def test_the_newest_heartbeat_wins_whole():
    beat = "---\nsession: {0}\nat: 2026-01-02T{0}\n---\n".format
    later = beat("09:00:00-05:00")
    assert merge(beat("08:00"), later, beat("12:00:00+00:00"), "state") == later


def test_the_newest_report_wins():
    assert merge("old\n", "earlier\n", "later\n", "generated") == "later\n"


@pytest.mark.parametrize("around", ["{}\nAdded meanwhile.\n", "Added meanwhile.\n\n{}"])
def test_a_third_version_joins_the_callout_and_leaves_its_neighbours_outside(around):
    base = "Owner: Ann\n"
    disputed = merge_note(base, Side("Owner: Bea\n", "a", 1), Side("Owner: Cyd\n", "b", 2), "note")
    late = Side("Owner: Dot\n", "c", 4)
    merged = merge_note(base, late, Side(around.format(disputed), "b", 3), "note")
    [conflict] = find_conflicts(merged)
    assert [v.text for v in conflict.versions] == [f"Owner: {n}\n" for n in ("Bea", "Cyd", "Dot")]
    assert settle(merged, "c") == around.format(late.text)


def owners(*names):
    return render([Version(name, f"Owner: {name}\n") for name in names])


def test_a_conflict_that_one_side_removed_is_not_wrapped_in_another():
    ours, theirs = Side(owners("al", "bo", "cy"), "cy", 0), Side("", "di", 1)
    [conflict] = find_conflicts(merge_note(owners("al", "bo"), ours, theirs, "note"))
    assert [version.member for version in conflict.versions] == ["al", "bo", "cy", "di"]


def test_conflicts_that_share_a_version_become_one():
    ours = Side(owners("al", "bo") + "Some text.\n", "bo", 0)
    theirs = Side("Some text.\n\n" + owners("al", "cy"), "cy", 1)
    [conflict] = find_conflicts(merge_note("Some text.\n", ours, theirs, "note"))
    assert [version.member for version in conflict.versions] == ["al", "bo", "cy"]
