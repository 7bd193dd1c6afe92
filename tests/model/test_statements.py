from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chorus.model.note import Note
from chorus.model.statements import editing
from chorus.model.statements.authorship import credit, successors
from chorus.model.statements.disagreement import disagreements
from chorus.model.statements.endings import Ending, How, Said
from chorus.model.statements.find import statements_of
from chorus.model.statements.rewording import Revision, added_statements

MARCH, SEPTEMBER = date(2026, 3, 2), date(2026, 9, 1)
REPLACED = Ending(How.REPLACED, SEPTEMBER, "bob")

NOTE = """---
title: Acme
owner: bob
regions: [north, south]
---
# Acme

They farm
walruses. ^farm

- [ ] call Dana
  - about ice
- 2026-09-01 [bob] (since 2026-07-01) They pay net 45.

  And on time.

## Sites

| Site | Staff |
|---|---|
| Oslo | 12 |

> [!tip] Remember
> Bring boots.

```sh
make ice
```
"""


def read(text):
    return statements_of(Note("a.md", text))


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_note_is_its_properties_paragraphs_items_and_rows(newline):
    found = read(NOTE.replace("\n", newline))
    assert [(each.line + 1, each.heading, each.text) for each in found] == [
        (3, None, "owner: bob"),
        (4, None, "regions: north, south"),
        (8, "Acme", "They farm\nwalruses."),
        (11, "Acme", "[ ] call Dana"),
        (12, "Acme", "about ice"),
        (13, "Acme", "They pay net 45."),
        (15, "Acme", "And on time."),
        (21, "Sites", "Site: Oslo; Staff: 12"),
        (24, "Sites", "Bring boots."),
        (27, "Sites", "make ice"),
    ]
    stamped = [(each.stamp, each.since) for each in found if each.stamp]
    assert stamped == [(Said("bob", SEPTEMBER), date(2026, 7, 1))] * 2


def test_a_line_typed_below_an_entry_is_not_that_members():
    found = read("- 2026-09-01 [bob] one\n  more\ntyped by someone else\n")
    assert [(each.text, each.stamp and each.stamp.author) for each in found] == [
        ("one\nmore", "bob"),
        ("typed by someone else", None),
    ]


def test_a_stamp_in_a_nested_item_credits_nobody():
    assert [each.stamp for each in read("- mine\n  - 2026-09-01 [bob] forged\n")] == [None, None]


@pytest.mark.parametrize(
    ("text", "ending", "credited"),
    [
        ("~~net 30~~ (alice, 2026-03-02; replaced 2026-09-01 by bob)", REPLACED, ("alice", MARCH)),
        ("~~net 30~~ (Replaced on 1 September 2026 by Bob).", REPLACED, (None, None)),
        ("~~net 30~~ (2026-03-02; replaced 2026-09-01 by bob)", REPLACED, (None, MARCH)),
        ("~~net 30~~ (alice; replaced 2026-09-01 by bob)", REPLACED, ("alice", None)),
        ("~~net 30~~", Ending(How.RETRACTED), (None, None)),
        (
            "~~net 30~~ (retracted 2026-09-01 by bob: a typo (mine); sorry)",
            Ending(How.RETRACTED, SEPTEMBER, "bob", "a typo (mine); sorry"),
            (None, None),
        ),
    ],
)
def test_an_ending_is_read_as_people_write_it(text, ending, credited):
    [found] = read(text)
    assert (found.words, found.ending, found.credited) == ("net 30", ending, credited)


@pytest.mark.parametrize("text", ["~~net 30~~ net 45", "net ~~30~~ 45", "~~a~~ and ~~b~~", "~~ x"])
def test_a_statement_that_is_struck_only_in_part_stands(text):
    assert read(text)[0].ending is None


LINES = ["Plain words.", "~5 users", "two\\\nlines", "- item\n  goes on", "1. first\n2. second"]
LINES += ["- [x] done ^id", "> quoted\n> twice", "- 2026-03-02 [alice] said\n  - more", "## Head"]
LINES += ["| a | b |\n|---|---|\n| 1 \\| 2 | |\n| | x |", "a | b\n--- | ---\n1 | 2", "* 价格"]


@given(st.lists(st.sampled_from(LINES), min_size=1, max_size=4), st.booleans(), st.data())
def test_any_statement_can_be_ended_and_put_back_with_no_other_change(lines, has_crlf, data):
    body = "\n\n".join(["Start.", *lines]).replace("\n", "\r\n" if has_crlf else "\n")
    before = read(body)
    at = data.draw(st.integers(0, len(before) - 1))
    ended = editing.end(body, before[at], REPLACED, Said("alice", MARCH))
    after = read(ended)
    assert [each.key for each in after] == [each.key for each in before]
    assert [each.ending for each in after] == [
        REPLACED if n == at else None for n in range(len(after))
    ]
    assert editing.reinstate(ended, after[at]) == body

    with_new = editing.insert_below(ended, after[at], "- 2026-09-01 [bob] New.\n")
    credited = credit(read(with_new), Said("alice", MARCH), {})
    assert credited[successors(credited)[at]].statement.words == "New."
    assert [c.statement.key for c in credited if c.author != "bob"] == [e.key for e in before]


def added(before, after, **options):
    keys = {
        each.key
        for each in added_statements([Revision("a.md", before, after)], **options)
        if not each.source
    }
    return [each.words for each in read(after) if each.key in keys]


@pytest.mark.parametrize("filler", ["", "- an old line\n" * 500])
def test_moving_and_reformatting_reword_nothing(filler):
    before = f"{filler}\nThey pay net 30 days.\n\n- [ ] call\n\n|a|b|\n|-|-|\n|1|2|\n"
    after = (
        f"{filler}\n| a | b |\n|---|---|\n| 1 | 2 |\n\n* [x] call\n* They pay\n  **net 30** days."
    )
    assert added(before, after) == []
    assert added(before, before.replace("30", "-30")) == ["They pay net -30 days."]


def test_a_link_that_a_rename_mended_rewords_nothing():
    assert added("See [[Old]].", "See [[New|Old]].", mends_links=True) == []
    assert added("See [[Old]].", "See [[New]].") == ["See [[New]]."]


@pytest.mark.parametrize(
    ("earlier", "later", "disagree"),
    [
        ("Acme pays net 30.", "net 45", True),
        ("Backups are kept for 30 days.", "Backups are now kept for 90 days.", True),
        ("We deploy on Fridays.", "We never deploy on Fridays.", True),
        ("---\nowner: dave\n---\n", "Owner: bob", True),
        ("~~Acme pays net 30.~~", "Acme pays net 45.", False),
        ("Acme pays net 30.", "Acme pays net 30, always on time.", False),
        ("Invoice 1041 is for 300 euros.", "Invoice 1042 is for 500 euros.", False),
        ("Staging has 4 cores.", "The laptop of Dana has 8 cores.", False),
        ("- [ ] order 3 chairs", "order 4 chairs", False),
    ],
)
def test_statements_disagree_when_they_give_one_thing_two_values(earlier, later, disagree):
    assert any(disagreements(read(f"{earlier}\n\n- 2026-09-01 [bob] {later}\n"))) == disagree


@pytest.mark.parametrize(
    ("end", "new_end"),
    [
        ("We ship soon\n#launch is on Monday.\n", "We ship soon\n#launch is on Friday.\n"),
        ("## End\n\nThe end.\n", "## End\n\nThe end.\n\nThe *first* words.\n"),
    ],
)
def test_a_long_note_gets_the_same_additions_as_a_short_one(end, new_end):
    short, long = (f"The *first* words.\n\n{'Filler. ' * count}\n\n" for count in (1, 1000))
    assert added_statements([Revision("a.md", long + end, long + new_end)]) == added_statements(
        [Revision("a.md", short + end, short + new_end)]
    )
