import json

import pytest

from chorus.errors import Duplicate, InvalidProposals, NotFound, NotOwner
from tests.team import process, sync_all


def test_triage_lists_age_and_likely_homes(alice):
    acme = alice.capture("company", "Acme").path
    alice.on("2026-01-01").inbox_add("We agreed that Acme pays yearly")
    [item] = alice.on("2026-01-11").triage().items
    assert (item.age_days, item.homes) == (10, (acme, "decision"))


@pytest.mark.parametrize("home", ["decision", "preference", "Apollo", "discard"])
def test_triage_moves_an_item_and_logs_it(alice, home):
    alice.capture("project", "Apollo")
    alice = alice.on("2026-03-04")
    routed = alice.triage(alice.inbox_add("Ship on Fridays").id, home)
    assert "Ship on Fridays" in alice.text(routed.path)
    assert "[alice]" in alice.text("inbox/processing-log/2026-03.md")
    assert not alice.triage().items
    with pytest.raises(NotFound, match="already"):
        alice.triage(routed.id, home)


def test_another_members_preference_is_left_for_them(alice, bob):
    item = bob.inbox_add("Bob prefers tabs", group=True)
    sync_all(bob, alice)
    with pytest.raises(NotOwner, match="bob"):
        alice.triage(item.id, "preference")
    assert "(from bob)" in alice.text(alice.triage(item.id, "semantic").path)


def test_a_gated_item_stays_in_the_inbox(alice):
    alice.capture("company", "Acme")
    with pytest.raises(Duplicate, match="chorus triage"):
        alice.triage(alice.inbox_add("Acme Inc").id, "company")
    assert len(alice.triage().items) == 1


@pytest.mark.parametrize("bobs_home", ["decision", "concept", "discard"])
def test_two_members_who_triage_one_item_lose_nothing(alice, bob, bobs_home):
    item = alice.inbox_add("Ship on Fridays", group=True)
    alice.inbox_add("Stays", group=True)
    sync_all(alice, bob)
    paths = [alice.triage(item.id, "decision").path, bob.triage(item.id, bobs_home).path]
    sync_all(alice, bob)
    assert alice.files() == bob.files()
    assert all("Ship on Fridays" in alice.text(path) for path in paths)
    assert [each.text for each in alice.triage().items] == ["Stays"]
    assert alice.lint(commits="HEAD").passed


PROPOSALS = [
    {"kind": "decision", "title": "Use Postgres", "body": "Row locks."},
    {"Kind": "Company", "TITLE": "ACME Inc", "body": "Net 45.", "tags": None},
    {"kind": "preference", "title": "", "body": "Alice likes tea."},
    {"kind": "decision", "title": "use postgres", "body": "And JSONB."},
]


def test_reflect_previews_then_applies_as_one_commit_and_can_be_repeated(alice):
    acme = alice.capture("company", "Acme Corp").path
    before, head = alice.files(), alice.git("rev-parse", "HEAD")
    preview = alice.reflect(PROPOSALS).proposals
    assert [each.action for each in preview] == ["create", "append", "prefer", "append"]
    assert alice.files() == before
    assert alice.reflect(PROPOSALS, apply=True).proposals == preview
    assert alice.git("rev-parse", "HEAD~") == head
    assert "[alice] Net 45." in alice.text(acme)
    assert {each.action for each in alice.reflect(PROPOSALS, apply=True).proposals} == {"skip"}


def test_bad_proposals_are_named_by_position_and_nothing_is_applied(alice):
    before = alice.files()
    bad = [{"kind": "thing", "title": "x"}, "text", {"kind": "area"}, {"kind": "area", "title": 5}]
    with pytest.raises(InvalidProposals, match="proposal 2") as refused:
        alice.reflect([PROPOSALS[0], *bad], apply=True)
    assert refused.value.facts["positions"] == [2, 3, 4, 5]
    assert alice.files() == before


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_proposals_may_come_from_a_windows_shell(alice, encoding):
    text = json.dumps([{"kind": "concept", "title": "Café"}], indent=1, ensure_ascii=False)
    ran = process("reflect", "--json", stdin=text.replace("\n", "\r\n").encode(encoding))
    assert ran.json["proposals"][0]["title"] == "Café"


@pytest.mark.parametrize(
    ("period", "path", "lines"),
    [
        ("week", "journal/weekly/2026-W53.md", 2),
        ("month", "journal/monthly/2026-12.md", 2),
        ("quarter", "journal/quarterly/2026-Q4.md", 3),
        ("year", "journal/annual/2026.md", 4),
    ],
)
def test_a_rollup_covers_its_period(alice, period, path, lines):
    for day in ("2026-09-30", "2026-10-01", "2026-12-27", "2026-12-31", "2027-01-03"):
        alice.on(day).log(f"work on {day}")
    assert alice.rollup(period, "31 Dec 2026").path == path
    assert alice.text(path).count("[alice] work on") == lines


def test_a_rollup_keeps_what_people_wrote_and_two_members_make_one(alice, bob):
    alice.log("first")
    bob.capture("project", "Apollo")
    sync_all(alice, bob)
    path = alice.rollup("year").path
    alice.write(path, alice.text(path).replace("## Summary\n", "## Summary\nA good year.\n"))
    bob.log("second")
    bob.rollup("year")
    sync_all(alice, bob)
    assert not alice.rollup("year").changed
    for words in ("A good year.", "[alice] first", "[bob] second", "[bob] project:", "## Timeline"):
        assert alice.text(path).count(words) == 1


def test_health_counts_what_a_member_types_by_hand(alice, bob):
    for text in ("One.\n", "One.\n\nTwo.\n"):
        bob.write("Plan.md", text)
        bob.sync()
    bob.write("Plan.md", "Three.\n")
    bob.push_by_git()
    alice.sync()
    [idle, active] = alice.health().members
    assert (idle.edits, idle.last_active) == (0, None)
    assert (active.edits, active.recent) == (3, 3)
    assert "3 edits by hand, last wrote 20" in alice.cli("health").out


def test_health_finds_what_needs_tending_and_its_note_never_conflicts(alice, bob):
    old = alice.on("2026-01-01")
    stale = old.capture("project", "Apollo", "See [[Moon]]").path
    old.capture("concept", "Moon")
    old.inbox_add("old thought", group=True)
    twins = [old.capture("company", name, force=True).path for name in ("Acme", "Acme Inc")]
    health = alice.on("2026-06-01").health(write=True)
    assert (health.stale, set(health.orphans)) == ((stale,), set(twins))
    assert [set(pair) for pair in health.duplicates] == [set(twins)]
    assert [(each.member, each.notes) for each in health.members] == [("alice", 4), ("bob", 0)]
    assert health.inboxes[-1].oldest_days == 151
    assert "```mermaid\npie" in alice.text(health.path)
    assert alice.on("2026-06-01").health().orphans == health.orphans
    bob.health(write=True)
    sync_all(alice, bob)
    assert not alice.conflicts().conflicts


def test_likely_homes_are_the_notes_that_an_item_names_and_no_chance_matches(alice):
    acme = alice.capture("company", "Acme Corp", aliases=["Acme"]).path
    alice.capture("person", "Kim", "Kim wants a call.")
    alice.inbox_add("Acme wants invoices in euros")
    alice.inbox_add("call the bank about our overdraft")
    assert [item.homes for item in alice.triage().items] == [(acme,), ("semantic",)]


def test_the_start_of_an_id_is_enough(alice):
    item = alice.inbox_add("Ship on Fridays")
    assert alice.triage(item.id[:4], "discard").id == item.id
