"""Asking what the memory said on an earlier day."""

import random
from datetime import date, timedelta

import pytest

from chorus.errors import NotFound, UsageError
from chorus.model.note import Note
from chorus.model.statements.as_of import as_it_stood
from tests.team import git, sync_all

SUBJECTS = ["walrus", "quokka", "narwhal", "pangolin"]


@pytest.fixture(autouse=True)
def by_words_alone(home, monkeypatch):
    monkeypatch.setenv("CHORUS_SEMANTIC", "off")


def answers(member, **options):
    """All that recall says about each subject, apart from the notes' names, which may change."""
    found = {}
    for subject in SUBJECTS:
        hits = member.recall(f"{subject} weighs", kind="concept", **options).hits
        found[subject] = sorted(
            (hit.snippet, hit.line_author or hit.author, hit.date, hit.replaced)
            for hit in hits
            if subject in hit.snippet
        )
    return found


def change_something(member, chance, notes, step):
    """`notes` has each subject's path, and the words of its newest fact while that stands."""
    subject, fact = chance.choice(SUBJECTS), f"{100 + step} kilos"
    if subject not in notes:
        body = f"The {subject} weighs {fact}."
        notes[subject] = (member.capture("concept", f"Animal {step}", body).path, fact)
        return
    path, old = notes[subject]
    action = chance.choice(["replace", "replace", "type", "rename", "forget", "delete"])
    if action == "replace":
        member.append(path, f"The {subject} weighs {fact}.", replaces=old)
    elif action == "type":
        member.write(path, member.text(path).replace(old, fact))
    elif action == "rename":
        path, fact = member.rename(path, f"Beast {step}").path, old
    elif action == "forget":
        member.forget(path)
    else:
        (member.root / path).unlink()
    notes[subject] = (path, fact)
    if action in ("forget", "delete"):
        del notes[subject]


@pytest.mark.parametrize("seed", [1, 2])
def test_each_day_answers_as_it_did_when_the_history_was_played(alice, bob, seed):
    chance, notes, seen = random.Random(seed), {}, {}
    for step in range(14):
        day = date(2026, 1, 1) + timedelta(3 * step)
        writer, other = chance.sample([alice, bob], 2)
        change_something(writer.on(str(day)), chance, notes, step)
        writer.on(str(day)).sync()
        other.on(str(day)).sync()
        seen[day] = answers(alice.on(str(day)))
    assert len({str(each) for each in seen.values()}) > 8
    for day, expected in seen.items():
        assert answers(bob, as_of=day + timedelta(1)) == expected, day
    assert answers(bob, as_of="2025-12-31") == {subject: [] for subject in SUBJECTS}


def test_read_gives_the_note_as_it_stood(alice):
    path = alice.on("2026-03-02").capture("company", "Acme", "Acme pays net 30.").path
    then = alice.text(path)
    alice.on("2026-09-01").edit(path, old="net 30", new="net 5")
    renamed = alice.on("2026-09-02").rename(path, "Apex").path
    assert alice.read("Apex", as_of="2026-08-31").text == then
    (alice.root / renamed).unlink()
    alice.on("2026-09-03").sync()
    assert alice.read("Acme", as_of="31 August 2026").text == then
    with pytest.raises(NotFound):
        alice.read("Acme", as_of="2026-03-01")
    with pytest.raises(UsageError, match="not a date"):
        alice.recall("Acme", as_of="spring")


def test_what_a_member_changed_while_offline_counts_from_their_day(alice, bob):
    body = "Acme pays net 30.\n\n## Site\n\nAcme is in Oslo."
    path = alice.on("2026-03-02").capture("company", "Acme", body).path
    sync_all(alice, bob)
    bob.on("2026-04-01").edit(path, old="Oslo", new="Bergen")
    alice.on("2026-09-01").edit(path, old="net 30", new="net 5")
    sync_all(alice, bob)
    text = bob.read(path, as_of="2026-05-01").text
    assert text.endswith("Acme pays net 30.\n\n## Site\n\nAcme is in Bergen.\n")


def test_a_note_that_is_older_than_its_commit_counts_from_its_own_date(alice):
    alice.write("Old.md", "---\ncreated: 2020-01-01\n---\nwalrus")
    alice.on("2026-03-02").sync()
    assert len(alice.recall("walrus", as_of="2021-01-01").hits) == 1
    assert alice.recall("walrus", as_of="2019-01-01").hits == ()


def test_a_credential_in_history_is_masked(alice):
    secret = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
    for day, text in (("2026-03-02", f"The deploy token is {secret}"), ("2026-09-01", "Gone.")):
        alice.write("a.md", text)
        git(alice.root, "add", "a.md")
        identity = ("-c", "user.name=alice", "-c", "user.email=a@example.com")
        git(alice.root, *identity, "commit", "-qm.", f"--date={day}T12:00:00")
    shown = alice.recall("deploy token", as_of="2026-04-01").hits[0].snippet
    shown += alice.read("a.md", as_of="2026-04-01").text
    assert shown.count("The deploy token is") == 2
    assert secret not in shown


def test_a_list_that_was_replaced_was_a_list():
    old = "- ~~owners: [[Lee, Al]], bob~~ (alice, 2026-01-01; replaced 2026-09-01 by bob)"
    text = f"---\ncreated: 2026-01-01\nowners: [carol]\n---\n{old}\n"
    then = Note("", as_it_stood(text, text, date(2026, 5, 1)))
    assert then.properties["owners"] == ["[[Lee, Al]]", "bob"]


def test_a_backdated_successor_stands_below_what_it_replaced(alice):
    path = alice.on("2026-01-01").capture("concept", "Tart", "Bake 12 minutes.\n\nThen fill.").path
    alice.on("2026-09-01").append(path, "Bake 15 minutes.", replaces="12", effective="2026-03-01")
    text = alice.read(path, as_of="2026-06-01").text
    assert text.index("Bake 12") < text.index("Bake 15") < text.index("Then fill")


def test_a_note_that_was_written_ahead_of_its_day_was_there_since_its_commit(alice):
    alice.write("Kickoff.md", "---\ntype: plan\ndate: 2026-12-20\n---\nMeet the walrus.\n")
    alice.on("2026-11-01").sync()
    found = [len(alice.list("plan", as_of=day).notes) for day in ("2026-10-25", "2026-12-01")]
    assert found == [0, 1]
