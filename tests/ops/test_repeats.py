"""A repeated call writes nothing, but the same words said again are a new statement."""

import pytest

from tests.team import sync_all

WRITES = {
    "append": lambda member, words: member.append("plan.md", words),
    "prefer": lambda member, words: member.prefer(words),
    "append to a log": lambda member, words: member.append("inbox/captures/group.md", words),
}


@pytest.fixture(autouse=True)
def _plan(alice, bob):
    alice.write("plan.md", "The plan.\n")
    sync_all(alice, bob)


@pytest.mark.parametrize("write", WRITES.values(), ids=WRITES)
def test_words_said_again_after_others_are_written_and_survive_a_merge(alice, bob, write):
    said = ("Status: blocked", "Status: on track", "Status: blocked", "Status: blocked")
    results = [write(alice, words) for words in said]
    assert [result.changed for result in results] == [True, True, True, False]
    write(bob, "Status: unknown")
    sync_all(bob, alice)
    text = bob.text(results[0].path)
    assert text.count("Status: blocked") == 2
    assert text.rindex("Status: blocked") > text.index("Status: on track")


@pytest.mark.parametrize("write", WRITES.values(), ids=WRITES)
def test_the_same_words_on_a_later_day_are_written(alice, write):
    days = ("2031-03-01", "2031-09-01", "2031-09-01")
    assert [write(alice.on(day), "Net 30.").changed for day in days] == [True, True, False]


def test_another_members_line_in_between_does_not_make_a_repeat_new(alice, bob):
    alice.append("plan.md", "Net 30.")
    sync_all(alice, bob)
    bob.append("plan.md", "Noted.")
    sync_all(bob, alice)
    assert not alice.append("plan.md", "Net 30.").changed


def test_applying_proposals_twice_writes_them_once(alice):
    proposals = [{"kind": "preference", "body": words} for words in ("Be brief.", "Use tables.")]
    alice.reflect(proposals, apply=True)
    assert {each.action for each in alice.reflect(proposals, apply=True).proposals} == {"skip"}
