"""Two members who change one statement or one task while apart."""

import pytest

from chorus.model.markdown.conflicts import find_conflicts
from chorus.model.note import Note
from chorus.model.statements.find import statements_of
from tests.team import sync_all

NOTE = "Acme.md"
PLACES = {
    "paragraph": "Acme pays\nnet 30 as a rule.\n\nIt farms walruses.\n",
    "entry": "- 2026-03-02 [alice] Acme pays net 30.\n- 2026-03-03 [alice] It farms walruses.\n",
    "nested item": "- Money\n  - Acme pays net 30\n  - in euros\n- Walruses\n",
    "step": "1. Send the bill\n2. Wait net 30\n3. Remind them\n",
    "row": "|who|terms|\n|-|-|\n|Acme|net 30|\n|Apex|cash|\n",
    "quote": "> [!note] Terms\n> Acme pays net 30.\n>\n> Apex pays cash.\n",
}


def share(alice, bob, text):
    alice.write(NOTE, text)
    sync_all(alice, bob)


@pytest.mark.parametrize(
    ("place", "bobs_day"), [*((place, "2026-09-01") for place in PLACES), ("entry", "2026-09-02")]
)
def test_two_replacements_are_a_conflict_and_settling_leaves_one(alice, bob, place, bobs_day):
    share(alice, bob, f"# Acme\n\n{PLACES[place]}")
    alice.on("2026-09-01").append(NOTE, "Acme pays net 45.", replaces="net 30")
    bob.on(bobs_day).append(NOTE, "Acme pays net 60.", replaces="net 30")
    bobs = bob.text(NOTE)
    sync_all(alice, bob)
    assert alice.text(NOTE) == bob.text(NOTE)
    shown = "".join(v.text for each in find_conflicts(bob.text(NOTE)) for v in each.versions)
    assert "net 45" in shown
    assert "net 60" in shown
    said = {
        (statement.text, statement.stamp.author)
        for statement in statements_of(Note(NOTE, bob.text(NOTE)))
        if statement.stamp and "net" in statement.text and not statement.ending
    }
    assert said == {("Acme pays net 45.", "alice"), ("Acme pays net 60.", "bob")}
    alice.conflicts(NOTE, keep="bob")
    assert alice.text(NOTE) == bobs


@pytest.mark.parametrize("place", PLACES)
def test_keeping_a_rewording_drops_the_replacement_that_crossed_it(alice, bob, place):
    share(alice, bob, f"# Acme\n\n{PLACES[place]}")
    alice.append(NOTE, "Acme pays net 45.", replaces="net 30")
    bob.replace(NOTE, "net 30", "net 60")
    bobs = bob.text(NOTE)
    sync_all(alice, bob)
    shown = "".join(v.text for each in find_conflicts(bob.text(NOTE)) for v in each.versions)
    assert "net 45" in shown
    assert "net 60" in shown
    alice.conflicts(NOTE, keep="bob")
    assert alice.text(NOTE) == bobs


@pytest.mark.parametrize("reworded", ["- Acme pays net 300\n", "- Acme pays net 30, from May 60\n"])
def test_a_rewording_that_only_adds_to_the_statement_counts_too(alice, bob, reworded):
    share(alice, bob, "# Acme\n\n- Acme pays net 30\n")
    alice.append(NOTE, "Acme pays net 45.", replaces="net 30")
    bob.write(NOTE, f"# Acme\n\n{reworded}")
    sync_all(alice, bob)
    alice.conflicts(NOTE, keep="bob")
    assert alice.text(NOTE) == f"# Acme\n\n{reworded}"


@pytest.mark.parametrize("place", ["row", "quote"])
def test_a_replacement_beside_a_rewording_of_another_statement_is_no_conflict(alice, bob, place):
    share(alice, bob, f"# Acme\n\n{PLACES[place]}")
    alice.append(NOTE, "Acme pays net 45.", replaces="net 30")
    bob.replace(NOTE, "cash", "by card")
    sync_all(alice, bob)
    assert not find_conflicts(alice.text(NOTE))


def test_two_replacements_of_a_property_are_a_conflict(alice, bob):
    share(alice, bob, "---\nterms: net 30\n---\n# Acme\n")
    alice.append(NOTE, "terms: net 45", replaces="net 30")
    bob.append(NOTE, "terms: net 60", replaces="net 30")
    sync_all(alice, bob)
    assert [conflict.key for conflict in find_conflicts(alice.text(NOTE))] == ["terms"]


@pytest.mark.parametrize("place", ["row", "quote"])
def test_replacing_two_statements_in_one_block_is_no_conflict(alice, bob, place):
    share(alice, bob, f"# Acme\n\n{PLACES[place]}")
    alice.append(NOTE, "Acme pays net 45.", replaces="net 30")
    bob.append(NOTE, "Apex pays by card.", replaces="cash")
    sync_all(alice, bob)
    text = alice.text(NOTE)
    assert not find_conflicts(text)
    assert [text.count(words) for words in ("replaced", "net 45", "by card")] == [2, 1, 1]


def test_two_members_tick_and_assign_tasks(alice, bob):
    tasks = "- [{}] Pay the rent{}\n- [{}] Book the room{}\n- [ ] Call Dana{}\n".format
    share(alice, bob, tasks(" ", "", " ", "", ""))
    alice.write(NOTE, tasks("x", " ✅ 2026-09-02", "x", "", " @alice"))
    bob.write(NOTE, tasks("x", " ✅ 2026-09-01", " ", " @bob", " @bob"))
    sync_all(alice, bob)
    assert len(find_conflicts(alice.text(NOTE))) == 1
    alice.conflicts(NOTE, keep="bob")
    assert alice.text(NOTE) == tasks("x", " ✅ 2026-09-01", "x", " @bob", " @bob")
