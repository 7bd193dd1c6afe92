"""Small rules of the merge that the larger cases do not reach."""

from itertools import permutations, product

import pytest
import yaml

from chorus.model.markdown.conflicts import Version, find_conflicts, render, settle
from chorus.model.merge.callouts import each_version_once
from chorus.model.merge.logs import tidy_log
from chorus.model.merge.tree.likeness import is_edit
from tests.model.merge.test_merging_bodies import merge


def test_a_daily_note_is_put_in_order_only_under_its_agent_log():
    plans = "## Plans\n- 2026-03-02 [bob] second\n- 2026-03-01 [bob] first\n"
    log = "## Agent Log\n- {} [bob] a\n- {} [bob] a\n".format
    assert tidy_log(plans + log("10:00", "09:00")) == plans + log("09:00", "10:00")


def test_an_entry_is_never_taken_for_an_edit_of_another_members():
    entry = "- 2026-03-0{} [{}] Acme pays its invoices within {} days{}\n".format
    base = entry(1, "alice", 30, "")
    merged = merge(base, entry(2, "bob", 30, ""), entry(1, "alice", 30, " as a rule"))
    assert entry(2, "bob", 30, " as a rule") not in merged
    assert entry(2, "bob", 30, "") in merged


def test_a_second_replacement_in_one_quote_takes_its_successor_into_the_conflict():
    earlier = "> ~~Apex pays cash.~~ (replaced 2026-01-05 by alice)\n>\n"
    ended = "> ~~Acme pays net 30.~~ (replaced 2026-09-01 by {0})\n\n- 2026-09-01 [{0}] Net {1}.\n"
    alices, bobs = (earlier + ended.format(*each) for each in (("alice", 45), ("bob", 60)))
    merged = merge(f"{earlier}> Acme pays net 30.\n", alices, bobs)
    assert find_conflicts(merged)
    assert settle(merged, "bob") == bobs


def test_a_table_without_outer_bars_keeps_that_form_when_a_row_is_merged():
    table = "who | since | terms | note\n--- | --- | --- | ---\nAcme | | {} | {}\n".format
    assert merge(table(30, "a"), table(45, "a"), table(30, "b")) == table(45, "b")


def test_a_conflict_that_both_sides_changed_shows_each_version_once():
    def note(owners):
        versions = [Version("al", f"Owner: {owner}\n") for owner in owners]
        return f"# Plan\n\n{render(versions)}We ship on Monday.\n"

    forms = [*permutations("abc", 2), *permutations("abc", 3)]
    for one, other in product(forms, repeat=2):
        merged = merge(note("ab"), note(one), note(other))
        assert all(merged.count(f"Owner: {owner}") <= 1 for owner in "abc"), merged
        assert ("Owner: c" in merged) == ("c" in one + other), merged


def test_two_edits_to_one_version_of_a_conflict_both_stay_in_it():
    def note(owner, due):
        return render([Version("al", f"Owner: {owner}\nCost: 10\nDue: {due}\n"), Version("bo", "")])

    merged = merge(note("Dana", "May"), note("Dana Li", "May"), note("Dana", "April"))
    assert merged == note("Dana Li", "April")


def test_a_row_without_outer_bars_gets_them_if_its_last_cell_ends_up_empty():
    head = "who | terms | note\n--- | --- | ---\n"
    merged = merge(f"{head}Acme | 30 | a\n", f"{head}Acme | 45 | a\n", f"{head}Acme | 30 | |\n")
    assert merged == f"{head}|Acme | 45 | |\n"


@pytest.mark.parametrize(("key", "items"), [("tags", {"a", "b", "c"}), ("people", {"a, b", "c"})])
def test_a_comma_parts_the_items_only_of_a_property_that_is_always_a_list(key, items):
    base, alices, bobs = (f"---\n{key}: {value}\n---\n" for value in ("[a]", "a, b", "[a, c]"))
    assert set(yaml.safe_load(merge(base, alices, bobs).strip("-\n"))[key]) == items


def test_a_conflict_inside_a_version_moves_out_and_the_text_around_it_stays():
    inner = render([Version("carol", "Pay in May.\n"), Version("dave", "Pay in June.\n")])
    bobs = Version("bob", "We wait.\n")
    nested = render([Version("alice", f"We sign.\n\n{inner}"), bobs])
    outer, below = find_conflicts(each_version_once(nested, inner, "We wait.\n"))
    assert [version.text.strip() for version in outer.versions] == ["We sign.", "We wait."]
    assert [version.member for version in below.versions] == ["carol", "dave"]


def test_a_version_that_is_only_a_conflict_gives_way_to_its_versions():
    inner = render([Version("carol", "Pay in May.\n"), Version("dave", "Pay in June.\n")])
    nested = render([Version("alice", inner), Version("bob", "We wait.\n")])
    [conflict] = find_conflicts(each_version_once(nested, inner, "We wait.\n"))
    assert [version.member for version in conflict.versions] == ["carol", "dave", "bob"]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("about Acme", "Ask our lawyer about Acme", True),
        ("about Acme", "Ask our new lawyer about Acme", False),
        ("lawyer about Acme", "Ask our own new lawyer about Acme", True),
    ],
)
def test_one_or_two_words_amid_many_new_ones_are_no_edit(old, new, expected):
    assert is_edit(old, new) is expected


def test_a_members_own_step_stays_although_a_conflict_shows_the_same_words():
    callout = render([Version("bob", "Drain it.\n\nRestart nginx.\n"), Version("carol", "Stop.\n")])
    base = "# Ops\n\nServer A\n\nWait a day.\n\nEnd of A.\n"
    disputed, added = base.replace("Wait a day.\n\n", callout), "\nServer B\n\nRestart nginx.\n"

    assert merge(base, base + added, disputed) == disputed + added


def test_an_edit_keeps_its_tick_although_a_conflict_elsewhere_shows_the_same_words():
    edited = "- [ ] Send the invoice to Acme\n"
    callout = render([Version("bob", edited), Version("carol", "- [ ] Skip it\n")])
    base = "## A\n\n- [ ] Send the invoice\n\n## B\n\n- [ ] Todo\n"
    alices = base.replace("invoice", "invoice to Acme")
    bobs = base.replace("[ ] Send", "[x] Send").replace("- [ ] Todo\n", callout)

    assert merge(base, alices, bobs).startswith("## A\n\n- [x] Send the invoice to Acme\n")


@pytest.mark.parametrize("label", ["{}:", "**{}**"])
def test_a_conflict_does_not_take_in_the_same_words_from_under_another_label(label):
    callout = render([Version("bob", "Pays net 45.\n"), Version("carol", "Pays net 10.\n")])
    base = f"{label.format('Acme')}\n\nPays net 30.\n\n{label.format('Globex')}\n\nPays net 60.\n"
    disputed = base.replace("Pays net 30.\n\n", callout)

    assert merge(base, disputed, base.replace("60", "45")) == disputed.replace("60", "45")


def test_a_second_agent_log_is_joined_to_the_first_with_a_blank_line_unless_both_are_lists():
    log = "## Agent Log\n{}\n## Agent Log\n- 09:00 [bob] a\n".format
    assert tidy_log(log("Quiet day\n")) == "## Agent Log\nQuiet day\n\n- 09:00 [bob] a\n"


def test_a_dash_in_a_cell_conflicts_with_a_value_for_it():
    table = "| Name | Due |\n| --- | --- |\n| Acme | {} |\n".format
    assert find_conflicts(merge(table("May"), table("-"), table("June")))


def test_a_row_that_one_side_moved_to_a_wider_table_has_the_cells_that_it_got_there():
    note = "## Open\n\n| Name |\n| --- |\n| Beta |\n{}\n## Won\n\n| Name | Sum |\n| --- | --- |\n{}"
    base = note.format("| Acme |\n", "| Core | 1 |\n")
    moved = note.format("", "| Core | 1 |\n| Acme | 5 |\n")
    for first, second in permutations([moved, base.replace("Beta", "Beta Ltd")]):
        assert merge(base, first, second) == moved.replace("Beta", "Beta Ltd")


def test_a_table_that_shares_half_of_its_heads_and_no_cell_is_another_table():
    base = "| Name | Sum |\n| --- | --- |\n| Acme | 1 |\n"
    alices, added = "| Name | Role |\n| --- | --- |\n| Ann | CTO |\n", "| Beta | 2 |\n"
    assert settle(merge(base, alices, base + added), "alice").strip() == alices.strip()


def test_an_addition_goes_under_the_heading_that_the_other_side_put_above_its_neighbours():
    base = "## Notes\n\nFirst\n\nSecond\n\nThird\n"
    alices = base.replace("Second", "### Details\n\nSecond")
    merged = merge(base, alices, base.replace("Third", "New\n\nThird"))
    assert merged == alices.replace("Third", "New\n\nThird")
