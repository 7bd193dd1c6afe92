"""Blocks keep their identity through the other side's changes, and doubt becomes a conflict."""

import re

import pytest
from markdown_it import MarkdownIt

from chorus.model.markdown.conflicts import find_conflicts, settle
from chorus.model.merge.files import FileVersion, combine
from chorus.model.merge.note import merge_note
from chorus.model.merge.sides import Side
from tests.model.merge.test_merging_bodies import merge

INVOICE = "- [ ] send invoice\n"
ACME, GLOBEX = f"## Acme\n{INVOICE}", f"## Globex\n{INVOICE}"
TICKED_ACME = ACME.replace("[ ]", "[x]")


def either_way(base, alices, bobs, style="note"):
    """The result, which here must not depend on who wrote first either."""
    merged = merge(base, alices, bobs, style)
    assert merge(base, bobs, alices, style) == merged
    return merged


def settled(merged):
    assert find_conflicts(merged)
    return settle(merged, "alice"), settle(merged, "bob")


def shape(text):
    """The lists and tables outside callouts, each with its number of items or rows."""
    found, quotes = [], 0
    for token in MarkdownIt().enable("table").parse(text):
        quotes += token.nesting if token.type.startswith("blockquote") else 0
        if not quotes and token.type.endswith(("list_open", "table_open", "item_open", "tr_open")):
            found.append((token.type, token.level))
    return found


@pytest.mark.parametrize(
    ("base", "alices", "bobs", "merged"),
    [
        pytest.param(
            "## A\none\n\n## B\ntwo\n\n## C\nsix\n",
            "## B\ntwo\n\n## C\nsix\n\n## A\none\n",
            "## A\none\n\nnew\n\n## B\ntwo\n\n## C\nsix\n",
            "## B\ntwo\n\n## C\nsix\n\n## A\none\n\nnew\n",
            id="an addition moves with its section",
        ),
        pytest.param(
            ACME + GLOBEX,
            GLOBEX + ACME,
            TICKED_ACME + GLOBEX,
            GLOBEX + TICKED_ACME,
            id="a tick stays in its section",
        ),
        pytest.param(
            "## Acme\n- call\n",
            f"## Acme\n- call\n{GLOBEX}",
            f"## Acme\n- call\n{INVOICE}",
            f"## Acme\n- call\n{INVOICE}{GLOBEX}",
            id="one text under two headings is two tasks",
        ),
        pytest.param(
            f"Acme:\n{INVOICE}\nGlobex:\n{INVOICE}",
            f"Globex:\n{INVOICE}\nAcme:\n{INVOICE}",
            f"Acme:\n- [x] send invoice\n- new\n\nGlobex:\n{INVOICE}",
            f"Globex:\n{INVOICE}\nAcme:\n- [x] send invoice\n- new\n",
            id="a list goes with the line that leads it",
        ),
        pytest.param(
            "## Plan\n- first step\n- next step\n\n## End\n",
            "## End\n\n## Roadmap\n- first step\n- next step\n",
            "## Plan\n- first step\n- next step\n- last\n\n## End\n",
            "## End\n\n## Roadmap\n- first step\n- next step\n- last\n",
            id="a section is renamed and moved",
        ),
        pytest.param(
            "## A\n## B\ntext\n",
            "## A\n### B\ntext\n",
            "## A\n## B\ntext\n### C\nnew\n",
            "## A\n### B\ntext\n#### C\nnew\n",
            id="a new subsection follows its parent's level",
        ),
        pytest.param(
            "## A\nold\n\n## B\nkept\n",
            "## B\nkept\n",
            "## A\nold\n\nnew\n\n## B\nkept\n",
            "## A\nnew\n\n## B\nkept\n",
            id="a removed heading stays for what was added under it",
        ),
        pytest.param(
            "one\n\ntwo\n\nsix\n\nten\n",
            "one\n\n## A\n\ntwo\n\nsix\n\nten\n",
            "one\n\ntwo\n\nsix\n\n## B\n\nten\n",
            "one\n\n## A\n\ntwo\n\nsix\n\n## B\n\nten\n",
            id="each puts a heading into one text",
        ),
        pytest.param(
            "- a\n- b\n",
            "- a\n\t- b\n",
            "- a\n- b\n  - c\n",
            "- a\n\t- b\n\t  - c\n",
            id="a new child follows its parent inwards",
        ),
        pytest.param(
            "- b\n  - x\n- a\n",
            "- a\n- b\n  - x\n",
            "- b\n  - x\n  - y\n- a\n- c\n",
            "- a\n- b\n  - x\n  - y\n- c\n",
            id="a sorted list",
        ),
        pytest.param(
            "1. a\n2. b\n",
            "1. new\n2. a\n3. b\n",
            "1. a\n2. b\n3. c\n",
            "1. new\n2. a\n3. b\n4. c\n",
            id="steps are numbered through",
        ),
        pytest.param(
            "1. top\n   1. a\n   2. b\n2. c\n",
            "1. top\n   1. b\n   2. a\n2. c\n",
            "1. top\n   1. a\n   7. c\n",
            "1. top\n   1. a\n   7. c\n",
            id="nested steps still start with 1",
        ),
        pytest.param(
            "1. a\n   - x\n2. b\n\nEnd\n",
            "1. a\n   - x\n   2. b\n\nEnd\n",
            "1. a\n   - x\n2. b\n\nThe end\n",
            "1. a\n   - x\n   2. b\n\nThe end\n",
            id="a number stays as it was typed",
        ),
        pytest.param(
            "- b\n- a\n\n\n## End\n",
            "- a\n- b\n\n\n## End\n",
            "- b\n- a\n\n## End\n",
            "- a\n- b\n\n## End\n",
            id="a gap is changed below a sorted list",
        ),
        pytest.param(
            "## A\n## B\n## C\n## D\n## E\n",
            "## D\n## A\n## B\n## C\n## After\n## E\n",
            "## A\n## B\n## C\n## Before\n## D\n## E\n",
            "## D\n## A\n## B\n## C\n## Before\n## After\n## E\n",
            id="an addition takes the place of a section that has moved",
        ),
        pytest.param(
            "## Todo\n\n- [ ] Call Dana\n- [ ] Pay\n\n## Done\n\n- [x] Old\n",
            "## Todo\n\n- [ ] Pay\n\n## Done\n\n- [x] Old\n- [x] Call Dana\n",
            "## Todo\n\n- [ ] Call Dana @bob\n- [ ] New\n- [ ] Pay\n\n## Done\n\n- [x] Old\n",
            "## Todo\n\n- [ ] New\n- [ ] Pay\n\n## Done\n\n- [x] Old\n- [x] Call Dana @bob\n",
            id="a Kanban card takes its edit along, and not its new neighbour",
        ),
        pytest.param(
            "We ship the new\nexport on Monday if all is well.\n",
            "We ship the new export on\nMonday if all is well.\n",
            "We ship the new\nexport on Monday if all tests pass.\n",
            "We ship the new export on\nMonday if all tests pass.\n",
            id="a rewrapped paragraph",
        ),
        pytest.param(
            "> [!todo]\n> - a\n> - b\n",
            "> [!todo]\n> - b\n> - a\n",
            "> [!todo]\n> - a\n>   - c\n> - b\n",
            "> [!todo]\n> - b\n> - a\n>   - c\n",
            id="a list in a callout",
        ),
        pytest.param(
            "| a | b |\n| - | - |\n| x | 1 |\n| y | 2 |\n",
            "| a | b   |\n| - | --- |\n| x | 100 |\n| y | 2   |\n",
            "| a | b    |\n| - | ---- |\n| x | 1    |\n| y | 2000 |\n",
            "| a | b    |\n| - | ---- |\n| x | 100  |\n| y | 2000 |\n",
            id="each edits a row and pads the table",
        ),
        pytest.param(
            "|a|c|\n|-|-|\n|x|1|\n",
            "|a|b|c|\n|-|-|-|\n|x|n|1|\n",
            "|a|c|\n|-|-|\n|x|1|\n|y|2|\n",
            "|a|b|c|\n|-|-|-|\n|x|n|1|\n|y| |2|\n",
            id="a new row gets the new column",
        ),
        pytest.param(
            "|a|b|c|\n|-|-|-|\n|y|1|2|\n|x|3|4|\n",
            "|a|c|B|\n|-|-|-|\n|x|4|3|\n|y|2|1|\n",
            "|a|b|c|\n|-|-|-|\n|y|9|2|\n|x|3|4|\n",
            "|a|c|B|\n|-|-|-|\n|x|4|3|\n|y|2|9|\n",
            id="rows are sorted, and a column is moved and renamed",
        ),
        pytest.param(
            "|#|who|is|\n|-|-|-|\n|1|Acme|open|\n",
            "|#|who|is|\n|-|-|-|\n|1|Apex|open|\n|2|Acme|open|\n",
            "|#|who|is|\n|-|-|-|\n|1|Acme|paid|\n",
            "|#|who|is|\n|-|-|-|\n|1|Apex|open|\n|2|Acme|paid|\n",
            id="a running number does not name a row",
        ),
        pytest.param(
            "One.\n\nTwo.[^1]\n\nSix.\n\n[^1]: Old\n",
            "One.[^1]\n\nTwo.[^2]\n\nSix.\n\n[^1]: New\n[^2]: Old\n",
            "One.\n\nTwo.[^1]\n\nSix.[^1]\n\n[^1]: Old\n",
            "One.[^1]\n\nTwo.[^2]\n\nSix.[^2]\n\n[^1]: New\n[^2]: Old\n",
            id="a new reference follows renumbered footnotes",
        ),
        pytest.param(
            "- [ ] Pay\n",
            "- [x] Pay ✅ 2026-01-03\n",
            "- [x] Pay ✅ 2026-01-02\n",
            "- [x] Pay ✅ 2026-01-02\n",
            id="both tick",
        ),
        pytest.param(
            "- [ ] Pay ^a1\n",
            "- [x] Pay ✅ 2026-01-03 ^a1\n",
            "- [/] Pay ^a1\n",
            "- [x] Pay ✅ 2026-01-03 ^a1\n",
            id="one finishes what the other began",
        ),
        pytest.param(
            "- [ ] Pay @al 📅 2026-01-02\n",
            "- [ ] Pay @bo 📅 2026-01-02\n",
            "- [x] Pay @al 📅 2026-01-09\n",
            "- [x] Pay @bo 📅 2026-01-09\n",
            id="the fields of a task merge apart",
        ),
    ],
)
def test_blocks_keep_their_identity(base, alices, bobs, merged):
    assert either_way(base, alices, bobs) == merged


def test_sections_that_each_bring_their_own_next_steps_stay_whole():
    added = "\n## {0}\n\nMet {0}.\n\n## Next steps\n\n- [ ] call {0}\n".format
    merged = merge("# Log\n", "# Log\n" + added("Acme"), "# Log\n" + added("Globex"))
    assert merged == "# Log\n" + added("Acme") + added("Globex")


def test_a_renamed_section_is_known_by_its_words_when_all_its_blocks_have_changed():
    base = "## Keys\n\n|do|key|\n|-|-|\n|bold|B|\n|italic|I|\n"
    alices = "## Styles\n\n|do|key|os|\n|-|-|-|\n|bold|B|mac|\n|italic|I|all|\n"
    merged = either_way(base, alices, base.replace("\n\n", "\n\nNew.\n\n"))
    assert merged == alices.replace("\n\n", "\n\nNew.\n\n")


@pytest.mark.parametrize("style", ["note", "log", "list"])
def test_the_blank_lines_between_entries_stay(style):
    old, one, two, six = (f"- 2026-01-0{day} [al] Entry\n" for day in range(1, 5))
    merged = merge(old, f"{old}\n{one}", f"{old}\n{two}\n{six}", style)
    assert merged == f"{old}\n{one}\n{two}\n{six}"


@pytest.mark.parametrize("heading", ["## 🤖 Agent Log", "### Agent Log ^log", "# **Agent log**"])
def test_the_agent_log_is_put_in_order_under_any_heading_that_log_finds(heading):
    day, early, late = f"Notes.\n\n{heading}\n", "- 08:00 [bob] one\n", "- 09:00 [alice] two\n"
    assert either_way(day, day + late, day + early, "log") == day + early + late


def test_a_plain_agent_log_joins_the_decorated_one():
    early, late = "- 08:00 [bob] one\n", "- 09:00 [alice] two\n"
    alices, bobs = f"# Day\n\n## 🤖 Agent Log\n{late}", f"# Day\n\n## Agent Log\n{early}"
    assert merge(None, alices, bobs, "log") == f"# Day\n\n## 🤖 Agent Log\n{early}{late}"


def test_two_new_footnotes_get_two_labels():
    base = "One.\n\nTwo.\n"
    alices, bobs = "One.[^1]\n\nTwo.\n\n[^1]: Smith\n", "One.\n\nTwo.[^1] `[^1]`\n\n[^1]: Jones\n"
    merged = merge(base, alices, bobs)
    assert merged == "One.[^1]\n\nTwo.[^2] `[^1]`\n\n[^1]: Smith\n\n[^2]: Jones\n"
    assert merge(base, merged, bobs) == merge(base, bobs, merged) == merged


@pytest.mark.parametrize("style", ["note", "log", "list"])
def test_a_typed_paragraph_is_never_glued_under_an_entry(style):
    base = "# T\n\n- 2026-01-01 [al] old\n\nTyped one by hand.\n"
    entry = "- 2026-01-02 [bo] new\n"
    sides = (
        f"{base}\n{entry}",
        f"{base}\nTyped two by hand.\n",
        base.replace("old\n", f"old\n{entry}"),
    )
    for one in sides:
        for other in (*sides, f"{base}\nTyped two by hand.\n\n{entry}\nTyped six by hand.\n"):
            merged = merge(base, one, other, style)
            assert (
                merged.count("\n\nTyped")
                == merged.count("Typed")
                == len({*merged.split("\n")} - {""}) - merged.count("- 20") - 1
            )


@pytest.mark.parametrize(
    ("base", "alices", "bobs"),
    [
        pytest.param(
            "- [ ] Pay invoice 1041 to Acme\n- b\n",
            "- [ ] Pay invoice 2077 to Apex\n- b\n",
            "- [x] Pay invoice 1041 to Acme\n- b\n",
            id="a task is replaced and ticked",
        ),
        pytest.param("- [ ] Pay\n", "- [ ] Pay @al\n", "- [ ] Pay @bo\n", id="two assignees"),
        pytest.param("- [ ] Al: pay\n", "- [ ] Bo: pay\n", "- [ ] Cy: pay\n", id="two names"),
        pytest.param("- [ ] Pay\n", "- [x] Pay\n", "- [-] Pay\n", id="done and given up"),
        pytest.param(
            "1. a\n   - Monday\n     - x\n2. b\n\nEnd\n",
            "1. a\n   - soon\n     - x\n2. b\n\nEnd\n",
            "1. a\n   - never\n     - x\n2. b\n\nEnd\n",
            id="a nested item",
        ),
        pytest.param(
            "- a\n  - due\n- b\n  - late\n",
            "- a\n  - late\n- b\n  - late\n",
            "- a\n  - paid\n- b\n  - late\n",
            id="an item whose text stands again below",
        ),
        pytest.param(
            "- a\n  ```\n  x = 1\n  ```\n- b\n",
            "- a\n  ```\n  x = 2\n  ```\n- b\n",
            "- a\n  ```\n  x = 3\n  ```\n- b\n",
            id="code in an item",
        ),
        pytest.param(
            "- a\n- b\n- c\n",
            "- a\n- c\n",
            "- a\n- b\n  - x\n- c\n",
            id="a child of a removed item",
        ),
        pytest.param("- a\n- b\n", "- a\n  - b\n", "- b\n  - a\n", id="each nests the other"),
        pytest.param(
            "## A\n- card\n- a\n## B\n- b\n## C\n- c\n",
            "## A\n- a\n## B\n- card\n- b\n## C\n- c\n",
            "## A\n- a\n## B\n- b\n## C\n- card\n- c\n",
            id="a card is moved to two lanes",
        ),
        pytest.param("## Plan\n\na b\n", "## Goal\n\na b\n", "## Idea\n\na b\n", id="two titles"),
        pytest.param(
            "## A\n\na\n\n## B\n\none two six\n\nb\n",
            "## A\n\na\n",
            "## A\n\na\n\n## B\n\none two ten\n\nb\n",
            id="an edit in a removed section",
        ),
        pytest.param(
            "|a|b|\n|-|-|\n|x|1|\n|y|2|\n\nEnd\n",
            "|a|b|\n|-|-|\n|x|5|\n|y|2|\n\nEnd\n",
            "|a|b|\n|-|-|\n|x|7|\n|y|2|\n\nEnd\n",
            id="one cell",
        ),
        pytest.param(
            "|a|b|\n|-|-|\n|1041|open|",
            "|a|b|\n|-|-|\n|2077|open|",
            "|a|b|\n|-|-|\n|1041|paid|",
            id="a row is replaced and edited",
        ),
        pytest.param(
            "|a|b|\n|-|-|\n|x|1|\n",
            "|a|\n|-|\n|x|\n",
            "|a|b|\n|-|-|\n|x|2|\n",
            id="a cell of a removed column",
        ),
    ],
)
def test_doubt_is_a_conflict_that_breaks_no_list_or_table(base, alices, bobs):
    merged = merge(base, alices, bobs)
    assert settled(merged) == (alices, bobs)
    assert settled(merge(base, bobs, alices)) == (bobs, alices)
    # What is left outside the callouts is one side's lists and tables, or both's, or none.
    assert len([each for each in shape(merged) if each[1] == 0]) <= len(
        [each for each in shape(base) if each[1] == 0]
    )


def test_a_short_item_with_one_new_word_goes_where_the_other_side_put_it():
    steps = "1. {}\n2. Name the file\n3. Pick a folder\n4. {}\n".format
    base = steps("Open the menu", "Save it")
    reworded, swapped = steps("Open the menu", "Download it"), steps("Save it", "Open the menu")
    assert merge(base, reworded, swapped) == steps("Download it", "Open the menu")
    assert merge(base, swapped, reworded) == steps("Download it", "Open the menu")


def test_a_short_item_with_one_new_word_that_went_under_another_heading_is_a_conflict():
    board = "## Now\n- Plan\n{}\n## Later\n- Rest\n{}".format
    reworded, moved = board("- Download it\n", ""), board("", "- Save it\n")
    assert settled(merge(board("- Save it\n", ""), reworded, moved)) == (reworded, moved)


def test_a_removed_section_that_the_other_side_renamed_and_added_to_is_a_conflict():
    acme, apex = "## Acme\n\nNet 30.\n\nShips in May.\n\n", "## Apex\n\nCash.\n"
    renamed = acme.replace("Acme", "Acme Corp") + "A discount.\n\n"
    note = f"# Clients\n\n{{}}{apex}".format
    merged = merge(note(acme), note(renamed), note(""))
    assert settled(merged) == (note("## Acme Corp\n\nA discount.\n\n"), note(""))


PLACES = (
    "## Acme\n\n{}Acme pays late.\n\n## Apex\n\n{}Apex pays cash.\n\n## Zeta\n\n{}Zeta is new.\n"
)
PASSAGE = "The contract runs for a year.\nIt renews by itself in May,\n{}\n\n".format


@pytest.mark.parametrize("ending", ["unless they object.", "as Carol says."])
def test_a_paragraph_that_went_to_two_places_is_in_its_conflicts_whole(ending):
    passage = PASSAGE("unless we object.")
    alices, bobs = PLACES.format("", passage, ""), PLACES.format("", "", PASSAGE(ending))
    assert settled(merge(PLACES.format(passage, "", ""), alices, bobs)) == (alices, bobs)


def test_an_edit_does_not_go_to_a_lookalike_that_was_put_into_a_moved_paragraph():
    acme, zeta = (f"The invoice for {name} is due in May" for name in ("Acme", "Zeta"))
    moved = "Invoices:\n{}.\n{} or June.\n\n".format
    merged = merge(
        PLACES.format(f"Invoices:\n{acme}.\n\n", "", ""),
        PLACES.format("", moved(zeta, acme), ""),
        PLACES.format(f"Invoices:\nPaid: {acme}.\n\n", "", ""),
    )
    assert merged == PLACES.format("", moved(zeta, f"Paid: {acme}"), "")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("## Client Acme\nNet 30\n- [ ] Bill\n", "## Client Northwind\nDue at once\n- [ ] Bill\n"),
        ("- Visit Rome\n  - [ ] Book\n  - Forum\n", "- Visit Copenhagen\n  - [ ] Book\n  - Bike\n"),
    ],
)
def test_a_block_that_gives_way_to_one_with_a_like_name_gives_it_no_tick(old, new):
    with_alices, with_bobs = settled(merge(old, new, old.replace("[ ]", "[x]")))
    assert with_alices == new
    assert new in with_bobs
    assert "[x]" in with_bobs


def test_a_moved_paragraph_that_the_other_side_removed_leaves_no_common_line_behind():
    passage, other = PASSAGE("Signed by Carol."), "A second contract.\nSigned by Carol.\n\n"
    moved, removed = PLACES.format("", passage, other), PLACES.format("", "", other)
    assert merge(PLACES.format(passage, "", other), moved, removed) == removed


def test_a_section_that_gives_way_to_another_from_its_template_gives_it_no_tick():
    acme, globex = f"## Acme\nNet 30\n{INVOICE}", f"## Globex\nDue at once\n{INVOICE}"
    ticked = acme.replace("[ ]", "[x]")
    assert settled(merge(acme, globex, ticked)) == (globex, ticked + globex)


def test_an_addition_to_a_section_that_was_renamed_or_replaced_is_a_conflict():
    acme, globex = f"## Acme\nNet 30\n{INVOICE}", f"## Globex\nDue at once\n{INVOICE}"
    alices, bobs = settled(merge(acme, globex, f"{acme}\nA discount.\n"))
    assert alices == globex
    assert globex in bobs
    assert "## Acme\nA discount.\n" in bobs


TABLE = "| who | state | due |\n|-|-|-|\n| Acme | {} | {} |\n| Apex | {} | May |\n\nEnd\n".format


def test_a_disputed_cell_leaves_the_table_whole_and_settling_keeps_other_cells():
    merged = merge(
        TABLE("open", "May", "open"), TABLE("paid", "May", "late"), TABLE("lost", "June", "open")
    )
    assert merged.startswith(TABLE("paid", "June", "late").removesuffix("End\n") + "> [!conflict]")
    assert settled(merged) == (TABLE("paid", "June", "late"), TABLE("lost", "June", "late"))
    padded_since = merged.replace("| Acme | paid |", "| Acme   | paid   |", 1)
    assert settle(padded_since, "bob") == TABLE("lost", "June", "late")


def test_a_row_that_was_edited_after_its_conflict_is_not_overwritten():
    merged = merge(*(TABLE(state, "May", "open") for state in ("open", "paid", "lost")))
    edited = merged.replace("paid | May", "paid | July", 1)
    assert settle(edited, "bob") == edited
    assert settle(edited, "alice") == TABLE("paid", "July", "open")


def test_a_third_version_of_a_row_joins_its_callout():
    base, *versions = (TABLE(state, "May", "open") for state in ("open", "paid", "lost", "late"))
    disputed = merge(base, *versions[:2])
    for time in (0, 9):
        merged = merge_note(
            base, Side(versions[2], "carol", time), Side(disputed, "bob", 2), "note"
        )
        assert len(find_conflicts(merged)) == 1
        assert [settle(merged, name) for name in ("alice", "bob", "carol")] == versions


def test_settling_a_row_two_ways_is_a_conflict_again():
    disputed = merge(*(TABLE(state, "May", "open") for state in ("open", "paid", "lost")))
    assert merge(disputed, *settled(disputed)) == disputed


@pytest.mark.parametrize("style", ["note", "log"])
@pytest.mark.parametrize("same_remark", [True, False])
@pytest.mark.parametrize(
    ("statement", "ended"),
    [
        ("Acme pays its invoices net 30.\n", "~~Acme pays its invoices net 30.~~ {}\n\n{}\n"),
        ("- Acme pays net 30\n", "- ~~Acme pays net 30~~ {}\n- {}\n"),
        (
            "- 2026-01-02 [al] Acme pays net 30\n",
            "- 2026-01-02 [al] ~~Acme pays net 30~~ {}\n- 2026-03-04 [al] {}\n",
        ),
    ],
)
def test_two_ways_to_end_one_statement_are_one_conflict(statement, ended, same_remark, style):
    note = ("# Acme\n\n{}" + ("- other\n" if statement[0] == "-" else "\nOther.\n")).format
    remark = "(replaced 2026-03-04 by al)"
    alices = note(ended.format(remark, "Acme pays net 45"))
    bobs = note(ended.format(remark if same_remark else "(replaced)", "Acme pays net 60"))
    merged = merge(note(statement), alices, bobs, "note" if "2026" in statement else style)
    assert len(find_conflicts(merged)) == 1
    assert settled(merged) == (alices, bobs)
    assert merge(note(statement), alices, alices + "\nMore.\n") == alices + "\nMore.\n"


@pytest.mark.parametrize("remark", ["", " (retracted 2026-03-04 by al)"])
def test_what_follows_a_statement_that_both_only_struck_is_no_successor(remark):
    struck = f"- ~~buy milk~~{remark}\n"
    merged = merge("- buy milk\n", f"{struck}- buy tea\n", f"{struck}- buy jam\n")
    assert merged == f"{struck}- buy tea\n- buy jam\n"


def test_settling_one_replaced_row_keeps_the_successor_of_another():
    table, ended = "|who|\n|-|\n|{}|\n|{}|\n".format, "~~{}~~ (replaced 2026-03-04 by {})".format
    entry = "- 2026-03-04 [{}] {}\n".format
    alices = table(ended("Acme", "alice"), ended("Apex", "alice"))
    alices += "\n" + entry("alice", "Apex is Zenith") + entry("alice", "Acme is Ace")
    bobs = table(ended("Acme", "bob"), "Apex") + "\n" + entry("bob", "Acme is Top")
    assert all("Zenith" in text for text in settled(merge(table("Acme", "Apex"), alices, bobs)))


def test_an_ended_statement_is_not_blended_with_an_edit_of_it():
    texts = (
        "Acme pays all its bills net 30 now.\n",
        "~~Acme pays all its bills net 30 now.~~ (ended)\n",
        "Acme pays all the bills net 30 now.\n",
    )
    assert settled(merge(*texts)) == texts[1:]


def test_a_successor_stays_right_after_the_statement_that_it_ends():
    old, added = "- 2026-01-02 [al] net 30\n", "- 2026-03-01 [bo] other\n"
    ended = "- 2026-01-02 [al] ~~net 30~~ (ended)\n- 2026-03-04 [al] net 45\n"
    assert either_way(old, ended, old + added) == ended + added


def test_notes_from_two_variants_of_a_template_stay_whole():
    variant = "## Habits\n\n- [ ] {} ^habit\n\n## Review\n\nSee [[#^habit]], {}.\n".format
    alices, bobs = "# Day\n\n" + variant("Run", "daily"), "# Day\n\n" + variant("Swim", "weekly")
    merged = merge(None, alices, bobs)
    assert merged == f"{alices}\n{variant('Swim', 'weekly').replace('^habit', '^habit-2')}"
    assert merge(None, merged, bobs) == merge(None, alices, merged) == merged


DRAWING = (
    "---\nexcalidraw-plugin: parsed\n{}---\n%%\n## Drawing\n```compressed-json\n{}\n\n{}\n```\n%%\n"
)


def test_two_edits_of_a_drawing_give_two_whole_files():
    base, ours, theirs = (DRAWING.format("", *parts).encode() for parts in ("ab", "Ab", "aB"))
    files = combine("a.md", base, FileVersion(ours, "al", 1), FileVersion(theirs, "bo", 2), "note")
    assert sorted(files.values()) == sorted([ours, theirs])
    tagged = FileVersion(DRAWING.format("tags: [x]\n", *"ab").encode(), "bo", 2)
    merged = combine("a.md", base, FileVersion(ours, "al", 1), tagged, "note")
    assert merged == {"a.md": DRAWING.format("tags: [x]\n", *"Ab").encode()}


def test_a_long_note_merges_as_a_short_one_does():
    section = "## S{0}\n\nText {0} here.\n\n```\n## not a heading\n```\n\n- a{0}\n- b{0}\n\n".format
    sections = [section(n) for n in range(100)]
    alices, bobs = [*sections[1:], sections[0]], list(sections)
    alices[49] = alices[49].replace("Text 50 here.", "Text 50 here, too.")
    bobs[0] = bobs[0].replace("- b0\n", "- b0\n- new\n")
    merged = either_way(*map("".join, (sections, alices, bobs)))
    assert merged == "".join([*alices[:-1], bobs[0]])


def test_a_long_table_merges_as_a_short_one_does():
    def table(names, paid=None, head="|#|who|is|\n|-|-|-|\n", more=""):
        rows = (
            f"|{n}|{x}|{'paid' if x == paid else 'open'}|{more}\n" for n, x in enumerate(names, 1)
        )
        return head + "".join(rows)

    names = [f"firm{n}" for n in range(400)]
    longer = [*names[:390], "new", *names[390:]]
    merged = either_way(table(names), table(longer), table(names, paid="firm395"))
    assert merged == table(longer, paid="firm395")
    wider = "|#|who|is|by|\n|-|-|-|-|\n"
    merged = either_way(table(names), table(names, head=wider, more="x|"), table(names, "firm9"))
    assert merged == table(names, "firm9", wider, "x|")


def test_two_new_sections_stand_in_gits_order_where_git_merges_them_cleanly():
    base = "## Drag\n\n- a file\n- a link\n- a tab\n\n## Drop\n"
    ask, undo = "## Ask\n\nAsk first.\n\n", "## Undo\n\nIt can be undone.\n\n"
    alices = base.replace("## Drop", f"{ask}## Drop")
    bobs = f"## Drag\n\n- a file\n- a tab\n- a link\n\n{undo}## Drop\n"
    assert either_way(base, alices, bobs) == bobs.replace("## Drop", f"{ask}## Drop")


def test_a_new_section_between_two_that_were_swapped_stands_where_git_puts_it():
    def section(name, option):
        return f"## {name}\n\nRuns {name}.\n\n```\n{name}\n```\n\n|flag|\n|-|\n{option}\n\n"

    make, setup = section("make", "|slug|"), section("setup", "|site|")
    send, new = section("send", "|path|\n|all|\n|yes|"), "## new\n\nText.\n\n"
    merged = either_way(
        f"{make}{setup}{send}## end\n",
        f"{make}{new}{setup}{send}## end\n",
        f"{send}{setup}{make}## end\n",
    )
    assert merged == f"{send}{new}{setup}{make}## end\n"


def test_a_line_that_one_removed_and_one_moved_and_reworded_is_a_conflict():
    old = "With many nodes in a chart, use the next snippet.\n"
    new = old.replace("use", "paste")
    base = f"## Charts\n\nDraw them.\n\n{old}\n## Maths\n\nType it.\n"
    alices = base.replace(f"{old}\n", "")
    bobs = f"{alices}\n{new}"
    assert settled(merge(base, alices, bobs)) == (alices, bobs)
    assert settled(merge(base, bobs, alices)) == (bobs, alices)


def test_no_line_is_lost_when_a_removed_item_resembles_two_new_ones():
    def note(a="", b="", c=""):
        return f"## A\n\n- keep a\n{a}\n## B\n\n- keep b\n{b}\n## C\n\n- keep c\n{c}"

    base = note("- Ask the vendor about the new price\n  - Send the signed form to the bank\n")
    moved = "- Ask the client about the new price\n  - Send the signed form to the office today\n"
    bobs = note(b=moved, c="- Send the blank form to the bank\n")
    assert settle(merge(base, note(), bobs), "bob") == bobs


def test_a_doubled_blank_line_stays_where_git_keeps_it():
    base = "One.\n\nTwo.\n\n\nThree.\n\nFour.\n"
    alices = "One.\n\nTwo.\n\nNew.\n\n\nThree.\n\nFour.\n"
    bobs = "Three.\n\nOne.\n\nTwo.\n\n\nFour.\n"
    assert either_way(base, alices, bobs) == "Three.\n\nOne.\n\nTwo.\n\nNew.\n\n\nFour.\n"


def test_a_line_that_both_added_is_no_edit_of_a_like_one_that_a_side_still_has():
    old, new, last = "Built rc5x by hand.\n", "Built rc16x by hand.\n", "\nThe end.\n"
    callout = merge("Ask first.\n", "Ask Bob.\n", old)
    merged = merge(old + last, f"{old}\nAsk Bob.\n\n{new}{last}", f"{callout}\n{new}{last}")
    assert [merged.count(words) for words in (old, new, "Ask Bob")] == [1, 1, 1]


@pytest.mark.parametrize("titles", [("Budget < 5k", "Budget > 5k"), ("C", "C#")])
def test_new_headings_that_differ_in_a_sign_stay_apart(titles):
    base = "# Rules\n\nRead them.\n"
    sections = [f"\n## {title}\n\nAsk {who}.\n" for title, who in zip(titles, "XY", strict=True)]
    merged = merge(base, base + sections[0], base + sections[1])
    assert all(section in merged for section in sections)


@pytest.mark.parametrize("box", ["[ ] ", "[/] ", ""])
def test_a_task_that_both_added_keeps_the_tick(box):
    base = "- [ ] plan\n"
    done = f"{base}- [x] ship it\n"
    assert either_way(base, f"{base}- {box}ship it\n", done) == done


def test_a_task_that_both_added_and_one_gave_up_is_a_conflict():
    sides = tuple(f"- [ ] plan\n- [{box}] ship it\n" for box in "-x")
    assert settled(merge("- [ ] plan\n", *sides)) == sides


def test_a_removed_row_whose_cells_were_swapped_is_a_conflict():
    rows = "|job|from|to|\n|-|-|-|\n{}|y|1|2|\n".format
    sides = rows("|x|bob|ann|\n"), rows("")
    assert settled(merge(rows("|x|ann|bob|\n"), *sides)) == sides


def test_a_heading_never_gets_both_hashes_and_an_underline():
    sides = "Plan\n----\n\nText.\n", "# Plan\n\nText.\n"
    assert settled(merge("Plan\n====\n\nText.\n", *sides)) == sides


@pytest.mark.parametrize("heading", ["Plan\n----", "## Plan ##"])
def test_one_new_heading_in_two_forms_stands_once(heading):
    assert (
        merge("Top.\n", "Top.\n\n## Plan\n\nA.\n", f"Top.\n\n{heading}\n\nB.\n").count("Plan") == 1
    )


def test_sections_of_one_name_are_told_apart_by_what_they_hold():
    parts = {
        "open": "## Open\n\n### Options\n\n- vault\n- pane\n- text\n- size\n\n",
        "new": "## New\n\nMakes a note.\n\n",
        "find": "## Find\n\nSearches.\n\n",
        "of_new": "### Options\n\n- vault\n- pane\n- text\n\n",
        "of_find": "### Options\n\n- vault\n- query\n\n",
    }

    def note(*names):
        return "".join(map(parts.get, names)) + "## End\n"

    base = note("open", "new", "of_new", "find", "of_find")
    one = note("open", "new", "of_find", "of_new", "find")
    other = note("open", "of_new", "new", "find", "of_find")
    assert either_way(base, one, other) == note("open", "of_new", "new", "of_find", "find")


def test_a_paragraph_that_one_edited_and_one_moved_and_reworded_is_whole_in_each_version():
    def note(first, second):
        return f"## A\n\nOne.\n\n{first}## B\n\n{second}Two.\n"

    passage = "Send {} to the {} desk.\nAsk Ann first.\n\n".format
    base = note("", passage("forms", "front"))
    one, other = note("", passage("parcels", "front")), note(passage("forms", "back"), "")
    assert settled(merge(base, one, other)) == (note(passage("parcels", "front"), ""), other)


@pytest.mark.parametrize("words", ["Switch on any importer", "Restart"])
def test_a_rewritten_item_stands_where_the_other_side_sorted_it(words):
    base = "- Open settings\n- Enable the importer\n- Choose files\n- Done\n"
    in_order = "- Choose files\n- Done\n- Enable the importer\n- Open settings\n"
    changed = "Enable the importer", words
    assert either_way(base, in_order, base.replace(*changed)) == in_order.replace(*changed)


def test_a_tick_stays_with_its_day_when_the_tasks_are_copied_forward():
    def day(name, *tasks):
        return f"### {name}\n\n### Tasks\n\n" + "".join(f"- {task}\n" for task in tasks) + "\n"

    report, done, venue = "[ ] Write report", "[x] Write report", "[ ] Book venue"
    monday, thursday = day("Mon", "[ ] Fix login", venue), day("Thu", report, venue)
    base = monday + day("Tue", report, venue)
    copied, ticked = monday + day("Tue", report) + thursday, monday + day("Tue", done, venue)
    assert either_way(base, copied, ticked) == monday + day("Tue", done) + thursday


@pytest.mark.parametrize("copied", [["Book venue"], ["Book venue", "Fix login"]])
def test_an_addition_stays_with_its_day_when_that_day_was_thinned_and_copied(copied):
    def day(name, *tasks):
        return f"### {name}\n\n### Tasks\n\n" + "".join(f"- [ ] {task}\n" for task in tasks) + "\n"

    base, thursday = day("Mon", "Fix login", "Book venue"), day("Thu", *reversed(copied))
    added = day("Mon", "Fix login", "Book venue", "Order paper")
    merged = either_way(base, day("Mon", "Book venue") + thursday, added)
    assert merged == day("Mon", "Book venue", "Order paper") + thursday


def test_a_widened_table_that_moved_beside_its_namesake_is_still_the_same():
    mac = "### Keys\n\n| do | key |\n|-|-|\n| copy | cmd c |\n| paste | cmd v |\n\n"
    linux = "### Keys\n\n| do | key |\n|-|-|\n| copy | ctrl c |\n| paste | ctrl v |\n\n"
    wide = (
        "### Keys\n\n| do | key | on |\n|-|-|-|\n| copy | ctrl c | a |\n| paste | ctrl v | b |\n\n"
    )
    note = "## Linux\n\nFirst.\n\n{}## Mac\n\nSecond.\n\n{}".format
    shorter = linux.replace("| paste | ctrl v |\n", "")
    merged = merge(note(linux, mac), note(shorter, mac), note("", wide + mac))
    assert ["ctrl v" in text for text in settled(merged)] == [False, True]


def test_a_paragraph_that_is_kept_in_place_of_an_item_stands_apart_from_the_list():
    base = "1. Open it.\n2. Close it.\n\nNow a swipe runs the new action.\n\n## Next\n"
    edited = base.replace("the new", "your")
    replaced = "1. Open it.\n2. Close it.\n3. Test it.\n\n## Next\n"
    assert settled(merge(base, edited, replaced))[0] == edited


def test_a_tick_stays_in_the_old_meeting_when_a_new_one_above_repeats_the_task():
    old = "## Tasks\n- [ ] Backup\n- [ ] Budget\n\n## Notes\nAgreed.\n"
    new, ticked = "## Tasks\n- [ ] Backup\n\n## Notes\nNew.\n\n", old.replace("[ ] Ba", "[x] Ba")
    for top in ("Weekly.\n\n", "## About\nWeekly.\n\n"):
        assert either_way(top + old, top + new + old, top + ticked) == top + new + ticked


def test_a_new_item_does_not_follow_the_one_it_replaced_into_another_list():
    note = "Todo:\n- Milk\n{}\nDone:\n- Rent\n{}".format
    base, done, replaced = (
        note("- Call Sam\n", ""),
        note("", "- Call Sam\n"),
        note("- Fix roof\n", ""),
    )
    assert either_way(base, done, replaced) == replaced


def test_a_new_step_does_not_take_the_place_to_which_the_one_it_replaced_was_moved():
    base = "1. Stop app\n2. Send mail\n3. Start app\n"
    moved = "1. Send mail\n2. Stop app\n3. Start app\n"
    merged = either_way(base, moved, base.replace("Send mail", "Migrate db"))
    assert merged.index("Stop app") < merged.index("Migrate db") < merged.index("Start app")


@pytest.mark.parametrize(
    ("alices", "bobs", "wanted"),
    [
        ("ABDEC", "DCEBA", "DECBA"),  # One moves an item, and the other sorts the list.
        ("ACDBE", "ACDEB", "ACDEB"),  # Both move the same item, one of them further.
        ("ACDBE", "BCDAE", "CDBAE"),
    ],
)
def test_two_rearrangements_of_a_list_both_hold_where_they_can(alices, bobs, wanted):
    def note(order):
        names = {"A": "apples", "B": "bread", "C": "cheese", "D": "dough", "E": "eggs"}
        return "Buy:\n\n" + "".join(f"- {names[letter]}\n" for letter in order) + "\nThanks.\n"

    assert either_way(note("ABCDE"), note(alices), note(bobs)) == note(wanted)


@pytest.mark.parametrize("child", ["", "   - gently\n"])
def test_a_numbered_list_stays_apart_from_the_bullets_that_come_to_follow_it(child):
    base = f"1. Wash\n2. Rinse\n{child}3. Dry\n\nNotes:\n\n- Use soap\n- No bleach\n"
    steps = f"1. Dry\n2. Wash\n3. Rinse\n{child}"
    alices = f"{steps}\nNotes:\n\n- Use soap\n- No bleach\n"
    bobs = base.replace("Notes:\n\n- Use soap\n", "")
    assert either_way(base, alices, bobs) == f"{steps}\n- No bleach\n"


def test_an_item_that_became_a_line_is_not_sorted_among_the_items():
    base = "one\ntwo\n\n- milk\n- tea\n- eggs\n"
    alices, bobs = "one\ntwo\n\n- eggs\n- milk\n- tea\n", "two\none\ntea\n\n- milk\n- eggs\n"
    assert either_way(base, alices, bobs).startswith("two\none\ntea\n")


def test_an_item_added_at_the_end_stays_there_when_both_rearrange_the_list():
    def note(*items):
        return "".join(f"- {item}\n" for item in items)

    base = note("ant", "bee", "cow", "dog")
    alices, bobs = note("ant", "cow", "dog", "bee"), note("bee", "ant", "cow", "dog", "eel")
    assert either_way(base, alices, bobs).endswith("- eel\n")


def test_a_new_numbered_list_is_never_glued_under_a_bullet():
    bobs = "1. Wash\n\n- milk\n- eggs\n- tea\n"
    assert "\n\n1. Wash\n\n" in "\n\n" + merge("- milk\n- eggs\n", "- eggs\n- milk\n", bobs)


@pytest.mark.parametrize(
    ("base", "alices", "bobs", "wanted"),
    [
        ("Buy\n\n- tea\n", "Buy\ntea\n", "Buy\n\n- milk\n- tea\n", "Buy\n\n- milk\n\ntea\n"),
        ("tea\nBuy\n", "- tea\n\nBuy\n", "tea\nSoon\nBuy\n", "- tea\n\nSoon\n\nBuy\n"),
        ("tea\n\nBuy\n", "- tea\n\nBuy\n", "tea\nBuy\n", "- tea\n\nBuy\n"),
    ],
)
def test_a_line_stays_out_of_an_item_when_a_side_adds_or_removes_a_bullet(
    base, alices, bobs, wanted
):
    assert either_way(base, alices, bobs) == wanted


@pytest.mark.parametrize("heading", ["## ", "- "])
def test_a_block_that_was_reworded_in_place_is_not_the_new_one_that_got_its_text(heading):
    def note(*blocks):
        return "".join(
            f"{heading}{title}\n" + (f"  - {text}\n" if text else "") for title, text in blocks
        )

    ant, bee, cow, dog = ("Ant", "digs"), ("Bee", "hums"), ("Cow", "grazes"), ("Dog", "barks")
    renamed, new = ("Cow today", ""), ("Farm", "grazes")
    base, alices = note(ant, bee, cow, dog), note(ant, new, bee, renamed, dog)
    bobs = note(cow, ant, bee, dog)
    assert either_way(base, alices, bobs) == note(renamed, ant, new, bee, dog)


def test_an_addition_stays_above_the_paragraph_that_was_edited_with_it():
    def note(*paragraphs):
        return "\n".join(f"{paragraph}\n" for paragraph in paragraphs)

    base = note("First words", "Second thoughts here", "Third time", "Fourth wall", "Last")
    alices = base.replace("Second thoughts here", "New one\n\nSecond thoughts here too")
    bobs = note("First words now", "Fourth wall", "Second thoughts here", "Third time", "Last")
    assert either_way(base, alices, bobs) == note(
        "First words now",
        "Fourth wall",
        "New one",
        "Second thoughts here too",
        "Third time",
        "Last",
    )


@pytest.mark.parametrize("marker", ["", "- ", "- 2026-03-02 [bob] "])
@pytest.mark.parametrize(
    ("base", "alices", "bobs"),
    [
        (["oats", "rice"], ["milk", "oats"], ["milk"]),
        (["oats", "rice"], ["milk"], ["rice", "milk"]),
        (["-", "rice"], ["milk", "-"], ["-", "milk"]),
    ],
)
def test_a_block_that_both_added_stands_once_beside_removed_ones_that_look_like_it(
    marker, base, alices, bobs
):
    def note(words):
        texts = (
            "And more." if word == "-" else f"{marker}We need {word} from town." for word in words
        )
        return "# List\n\n" + "\n".join(f"{text}\n" for text in texts)

    for merged in (
        merge(note(base), note(a), note(b)) for a, b in [(alices, bobs), (bobs, alices)]
    ):
        assert [merged.count(word) for word in ("milk", "oats", "rice", "[!conflict]")] == [
            1,
            0,
            0,
            0,
        ]


def test_a_step_that_was_moved_above_a_repeated_one_does_not_make_it_the_other_one():
    def steps(*texts):
        return "".join(f"- {text}\n" for text in texts)

    base = steps("Open", "Choose General", "Log in", "Type", "Go back", "Choose General", "Update")
    alices = steps(
        "Open", "Go back", "Choose General", "Log in", "Type", "Choose General", "Update"
    )
    bobs = base.replace("- Choose General\n", "", 1)
    assert either_way(base, alices, bobs) == alices.replace("- Choose General\n", "", 1)


CUSTOMERS = [
    "Acme\nPays net 30 days\n\nGlobex\nPays net 60 days\n",
    "Acme\nPays net 30 days\nGlobex\nPays net 60 days\n",
    "**Acme**\n\nPays net 30 days\n\n**Globex**\n\nPays net 60 days\n",
    "Acme:\n\n- Pays net 30 days\n- In Rome\n\nGlobex:\n\n- Pays net 60 days\n- In Oslo\n",
]


@pytest.mark.parametrize("base", CUSTOMERS)
@pytest.mark.parametrize("new", ["45", "several"])
def test_two_edits_in_two_places_that_end_in_the_same_text_both_stay(base, new):
    alices, bobs = base.replace("30", new), base.replace("60", new)
    assert either_way(base, alices, bobs) == alices.replace("60", new)


@pytest.mark.parametrize("base", CUSTOMERS)
def test_such_an_edit_stays_when_its_side_has_also_removed_the_other_place(base):
    bobs = re.sub(r".*30.*\n", "", base).replace("\n\n\n", "\n\n").replace("60", "several")
    for version in settled(merge(base, base.replace("30", "several"), bobs)):
        assert "net several" in version.partition("Globex")[2]


def test_one_item_added_to_two_lists_of_a_section_stands_in_both():
    base = "For Dan:\n\n- [ ] Call home\n\nFor Eve:\n\n- [ ] Book a room\n"
    item = "- [ ] Send the invoice\n"
    alices = base.replace("home\n", f"home\n{item}")
    assert either_way(base, alices, base + item) == alices + item


@pytest.mark.parametrize("base", CUSTOMERS)
def test_an_edit_and_a_new_passage_with_the_same_line_both_stay(base):
    new_customer = base[: base.index("days")].replace("Acme", "Initech").replace("30", "45")
    alices, added = base.replace("30", "45"), f"\n{new_customer}days\n"
    assert either_way(base, alices, base + added) == alices + added


@pytest.mark.parametrize("between", ["For Eve:", "## Eve"])
def test_an_edit_keeps_its_tick_when_the_other_side_adds_the_same_words_elsewhere(between):
    base = (
        f"For Dan:\n\n- [ ] Send the invoice\n- [ ] Call home\n\n{between}\n\n- [ ] Book a room\n"
    )
    alices, added = base.replace("invoice", "invoice to Acme"), "- [ ] Send the invoice to Acme\n"
    bobs = base.replace("[ ] Send", "[x] Send") + added
    assert either_way(base, alices, bobs) == alices.replace("[ ] Send", "[x] Send") + added


def test_two_edits_of_a_line_conflict_although_one_is_also_made_elsewhere():
    base = CUSTOMERS[0]
    alices, bobs = base.replace("30", "45"), base.replace("30", "20").replace("60", "45")
    assert settled(merge(base, alices, bobs)) == (alices.replace("60", "45"), bobs)


@pytest.mark.parametrize("base", [CUSTOMERS[0], CUSTOMERS[3]])
def test_an_edit_is_not_taken_for_the_same_line_in_the_other_sides_new_passage(base):
    new_customer = base[: base.index("days")].replace("Acme", "Initech").replace("30", "several")
    bobs = re.sub(r".*30.*\n", "", base) + f"\n{new_customer}days\n"
    alices_version, _ = settled(merge(base, base.replace("30", "several"), bobs))
    assert alices_version.count("net several") == 2


@pytest.mark.parametrize(
    ("base", "alices", "bobs", "merged"),
    [
        pytest.param(
            "**Acme**||Pays net 30.||**Globex**||Pays net 60.",
            "**Acme**||Pays net 30.||Contract signed.||**Globex**||Pays net 60.",
            "**Acme**||Pays net 30.||**Globex**||Pays net 60.||Contract signed.",
            "**Acme**||Pays net 30.||Contract signed.||**Globex**||Pays net 60.||Contract signed.",
            id="one paragraph under two bold labels",
        ),
        pytest.param(
            "Monday:||Tuesday:||Friday:",
            "Monday:|- Standup||Tuesday:||Friday:",
            "Monday:||Tuesday:||Friday:|- Standup",
            "Monday:|- Standup||Tuesday:||Friday:|- Standup",
            id="one item under two empty labels",
        ),
        pytest.param(
            "Acme:|- Owner: Carol||Globex:|- Pays net 45",
            "Acme:|- Owner: Carol|- Pays net 30||Globex:|- Pays net 45",
            "Acme:|- Owner: Carol||Globex:|- Pays net 30",
            "Acme:|- Owner: Carol|- Pays net 30||Globex:|- Pays net 30",
            id="an addition, and an edit of a list's only item",
        ),
        pytest.param(
            "Acme Inc.|- Owner: Bob||Globex Ltd.|- Owner: Al",
            "Acme Inc.|- Owner: Bob|- Pays net 45||Globex Ltd.|- Owner: Al",
            "Acme Inc.|- Owner: Bob||Globex Ltd.|- Owner: Al||Initech Inc.|- Pays net 45",
            "Acme Inc.|- Owner: Bob|- Pays net 45||Globex Ltd.|- Owner: Al"
            "||Initech Inc.|- Pays net 45",
            id="a list's label ends in a full stop",
        ),
        pytest.param(
            "**Acme**||Jo is the contact.||**Globex**",
            "**Acme**||Jo is the contact.||She prefers mail.||**Globex**",
            "**Acme**||Jo is the contact.||**Initech**||Bo is the contact.||**Globex**",
            "**Acme**||Jo is the contact.||She prefers mail."
            "||**Initech**||Bo is the contact.||**Globex**",
            id="an addition stays above a new label",
        ),
        pytest.param(
            "- Call Acme||Later:|- Book room",
            "- Call Acme|- Buy milk|- Book room",
            "- Call Acme||Later:|- Buy milk|- Book room",
            "- Call Acme|- Buy milk|- Book room",
            id="one addition to lists that a side has joined",
        ),
        pytest.param(
            "Acme||Book a room",
            "Acme||Book a room||Back up at night.||Then rest.",
            "Notes:||Book a room||Back up at night.",
            "Notes:||Book a room||Back up at night.||Then rest.",
            id="one addition below a label that a side has changed",
        ),
        pytest.param(
            "## Acme|Call them.||## Globex|Done",
            "## Acme|Send the contract.||## Globex|Done",
            "## Acme|Send the contract.||## Globex|Done||## Initech|Call them.",
            "## Acme|Send the contract.||## Globex|Done||## Initech|Call them.",
            id="a line that both replaced is used anew",
        ),
        pytest.param(
            "## Acme|- Pays net 30|- On hold||## Globex|- Owner: Bob",
            "## Acme|- Pays net 30|- On hold||## Globex|- Owner: Bob|- Pays net 30",
            "## Acme|- On hold||## Globex|- Owner: Bob|- Pays net 30",
            "## Acme|- On hold||## Globex|- Owner: Bob|- Pays net 30",
            id="a line that both added is removed elsewhere",
        ),
    ],
)
def test_labels_tell_where_an_addition_belongs(base, alices, bobs, merged):
    base, alices, bobs, merged = (f"{t}|".replace("|", "\n") for t in (base, alices, bobs, merged))
    assert either_way(base, alices, bobs) == merged


def test_one_edit_that_a_side_has_also_moved_stands_once():
    base = "- Backups run nightly\n- Quota: 15 GB\n- We have 36 seats\n"
    alices, bobs = (
        base.replace("15", "20").replace("36", "86"),
        "- We have 86 seats\n- Quota: 15 GB\n",
    )
    for merged in (merge(base, alices, bobs), merge(base, bobs, alices)):
        assert sorted(merged.splitlines()) == ["- Quota: 20 GB", "- We have 86 seats"]


def test_a_line_under_a_new_label_is_not_removed_with_the_same_line_under_an_old_one():
    acme, added = "Acme:\n- Pays net 30\n", "\nUmbrella Group:\n- Pays net 45\n- Owner: Bob\n"
    base = f"{acme}\nGlobex:\n- Owner: Bob\n"
    _, bobs_version = settled(merge(base, acme, acme + added))
    assert bobs_version == acme + added


def test_an_item_stands_once_when_both_sort_alike_and_one_also_nests_it():
    base = "- open\n- create\n- search\n- daily\n- start\n"
    alices = "- open\n- start\n- search\n- create\n- daily\n"
    bobs = alices.replace("- create", "\t- create")
    assert either_way(base, alices, bobs) == bobs


def test_a_moved_item_is_removed_although_it_stood_beside_a_line_that_both_edited():
    base = "- hire\n- restart\n- audit\n- quota 10\n"
    alices, bobs = "- audit\n- hire\n- restart\n- quota 60\n", "- hire\n- restart\n- quota 60\n"
    assert either_way(base, alices, bobs) == bobs


def test_a_paragraph_that_is_chosen_over_an_item_does_not_join_the_item_above():
    base = "1. Type\n2. Press\n\nIt then makes a link for you.\n"
    alices = "1. Type\n2. Press\n   - hard\n\nIt then makes a good link for you.\n"
    bobs = "1. Type\n2. Press\n   - twice\n3. Wait\n"
    for merged in (merge(base, alices, bobs), merge(base, bobs, alices)):
        [with_paragraph] = [text for text in settled(merged) if "good link" in text]
        assert "\n\nIt then" in with_paragraph


def test_a_renamed_section_is_the_one_whose_own_steps_it_holds_and_not_a_removed_one_like_it():
    def section(title, own_step):
        return f"## {title} the work space\n\n- Open the menu\n- Find it\n- {own_step}\n\n"

    base = section("Save", "Give a name") + section("Load", "Pick one") + "## End\n"
    alices, bobs = base.replace("one\n", "one\n- Wait\n"), section("Use", "Pick one") + "## End\n"
    assert either_way(base, alices, bobs) == bobs.replace("one\n", "one\n- Wait\n")


def test_an_addition_stays_below_its_edited_paragraph_when_another_is_moved_there():
    base = "First words\n\nSecond thoughts\n\n## More\n\nThird time\n\nLast\n"
    alices = base.replace("First words\n", "First words now\n\nNew one\n")
    bobs = "First words\n\nThird time\n\nSecond thoughts\n\n## More\n\nLast\n"
    assert either_way(base, alices, bobs) == bobs.replace("words\n", "words now\n\nNew one\n")


def test_a_moved_and_extended_line_is_known_in_a_script_without_spaces():
    line = "如果图表中有许多节点就用以下片段\n"
    base = f"## A\n\none\n\n## B\n\ntwo\n\n{line}\n## C\n\nsix\n"
    without = base.replace(f"{line}\n", "")
    alices, bobs = f"{without}\n{line[:-1]}试试\n", without.replace("one\n", f"one\n\n{line}")
    assert settled(merge(base, alices, bobs))[0].count(line[:-1]) == 1


def test_a_short_item_with_one_new_word_conflicts_with_its_removal():
    base = "## Export\n\n- Ouvrez Bear\n- Wait\n\n## Import\n"
    assert find_conflicts(merge(base, base.replace("Ouvrez", "Initialise"), "## Import\n"))


def test_a_label_that_was_moved_above_a_like_list_does_not_make_it_the_other_list():
    on, off = (f"- Open settings\n- Find plugins\n- Turn {how}\n" for how in ("it on", "them off"))
    base, bobs = (
        f"Intro\n\n{on}\nTo stop:\n\n{off}",
        f"Intro\n\nTo stop:\n\n{on}\nAnd then\n\n{off}",
    )
    shorter = off.replace("- Find plugins\n", "")
    assert either_way(base, base.replace(off, shorter), bobs) == bobs.replace(off, shorter)


def test_a_line_that_both_moved_apart_is_a_conflict_although_one_changed_a_word():
    line = "Here is an example of a base file\n\n"
    rest = "## B\n\ntwo\n\n## C\n\nsix\n\n## D\n"
    base = f"## A\n\n{line}{rest}"
    alices = "## A\n\n" + rest.replace("two\n\n", f"two\n\n{line.replace('an ', 'one ')}")
    bobs = "## A\n\n" + rest.replace("six\n\n", f"six\n\n{line}")
    assert settled(merge(base, alices, bobs)) == (alices, bobs)


def test_the_move_of_a_section_is_not_dropped_when_the_other_side_renames_and_halves_it():
    loops = "### Nested loops\n\nThey can be nested\n\nUse two fors\n\n"
    base = f"## A\n\none\n\n## B\n\ntwo\n\n{loops}## C\n"
    alices = f"## A\n\none\n\n{loops}## B\n\ntwo\n\n## C\n"
    bobs = "## A\n\none\n\n## B\n\ntwo\n\n### Deep ones\n\nUse two fors\n\n## C\n"
    with_alices, with_bobs = settled(merge(base, alices, bobs))
    assert with_alices == alices.replace("They can be nested\n\n", "")
    assert with_bobs == bobs


def test_a_disputed_step_has_the_number_of_its_new_place_in_both_versions():
    base = "Do this:\n1. Tap share\n2. Pick the app\n3. Choose a good place\n"
    alices = "Do this:\n1. Choose a safe place\n2. Tap share\n3. Pick the app\n"
    merged = merge(base, alices, base.replace("good", "new"))
    assert settled(merged) == (alices, alices.replace("safe", "new"))


def customer(name, *lines):
    return f"### {name}\n" + "".join(f"- {line}\n" for line in lines) + f"{INVOICE}\n"


@pytest.mark.parametrize("is_archived", [False, True])
def test_a_tick_stays_off_a_new_customer_who_shares_some_terms_with_a_removed_one(is_archived):
    acme = customer("Acme", "Contact: Jane", "Budget 40k", "Plan: Pro", "Region: EU")
    gamma = customer("Gamma", "Contact: Tom", "Plan: Pro", "Region: EU")
    base = f"## Active\n\n{acme}{customer('Beta')}## Archive\n\n"
    ticked = acme.replace("[ ]", "[x]")
    bobs = base.replace(acme, "") + ticked if is_archived else base.replace(acme, ticked)

    merged = merge(base, base.replace(acme, gamma), bobs)

    assert gamma in settle(merged, "alice")


def invoices(*rows):
    return "| To | Sum | State |\n| --- | --- | --- |\n" + "".join(f"| {row} |\n" for row in rows)


def test_a_changed_cell_stays_off_a_new_row_with_a_like_name_and_the_old_sum():
    base = invoices("Acme | 100 | open", "Beta | 200 | open")
    alices = invoices("Acme Ltd | 150 | open", "Acme Labs | 100 | open", "Beta | 200 | open")
    merged = either_way(base, alices, base.replace("100 | open", "100 | paid"))
    assert merged == alices.replace("150 | open", "150 | paid")

    base = invoices("Christian | 100 | open", "Beta | 1 | open")
    alices = invoices("Beta | 1 | open", "Delta | 5 | open", "Christina | 100 | open")
    assert settled(merge(base, alices, base.replace("100 | open", "100 | paid")))[0] == alices


def test_a_changed_cell_conflicts_with_a_longer_named_row_in_another_place():
    base = invoices("Rent | 900 | open", "Hosting | 100 | open", "Desk | 1 | open")
    alices = invoices("Desk | 1 | open", "Hosting April | 100 | open")
    assert settled(merge(base, alices, base.replace("100 | open", "100 | paid")))[0] == alices


def test_what_was_added_under_a_moved_card_stays_off_a_new_card_that_reads_alike():
    acme, beta = (f"- Send the March invoice to {name}\n" for name in ("Acme", "Beta"))
    board = "## Todo\n{}- Call Jane\n\n## Done\n- Setup\n{}"
    paid = "  - paid by Jane\n"
    merged = merge(board.format(acme, ""), board.format("", beta), board.format("", acme + paid))
    assert beta + paid not in "".join(settled(merged))


def test_an_addition_does_not_silently_follow_one_of_two_like_steps_that_may_have_moved():
    note = "## A\n- Start\n{}\n## B\n- Open it\n{}- Save it\n\n## C\n- Find it\n{}- Load it\n"
    step, detail = "- Choose Sync\n", "  - only for admins\n"
    base, alices = note.format("", step, step), note.format(step, "", "")
    bobs = note.format("", step + detail, step)
    assert f"- Open it\n{step}{detail}" in settled(merge(base, alices, bobs))[1]
