"""What `append` adds to a note, and what it tells the member."""

import pytest

from chorus.errors import NotOwner
from tests.team import sync_all


@pytest.mark.parametrize("tasks", ["- [ ] book it", "- [ ] book it\n- [ ] pay"])
def test_an_appended_task_is_a_checkbox_that_anyone_may_tick(alice, bob, tasks):
    path = alice.capture("project", "Party").path
    alice.append(path, tasks)
    assert "[alice]\n  - [ ] book it\n" in alice.text(path)
    assert not alice.append(path, tasks).changed
    sync_all(alice, bob)
    assert bob.edit(path, old="[ ] book it", new="[x] book it").changed
    assert bob.lint(commits="HEAD", strict=True).passed
    with pytest.raises(NotOwner):
        bob.edit(path, old="book it", new="cancel it")


def test_a_line_added_to_an_earlier_day_says_when_it_was_written(alice):
    path = alice.on("2026-03-02").log("met Acme").path
    alice = alice.on("2026-03-04")
    alice.append(path, "They signed.")
    assert alice.text(path).splitlines()[-1].startswith("- 2026-03-04 ")
    assert "- 2026-03-04 " in alice.text(alice.rollup("week").path)


def test_adding_to_a_superseded_note_names_its_successor(alice):
    old = alice.capture("decision", "Use Postgres").path
    new = alice.capture("decision", "Move to SQLite", supersedes=old).path
    assert new in alice.append(old, "Version 17.").notices[0]


def test_append_keeps_a_note_that_the_index_has_not_seen(alice, bob):
    alice.recall("anything")
    bob.write("fresh.md", "first words")
    bob.sync()
    alice.git("pull", "-q")
    alice.append("fresh.md", "second words")

    assert alice.text("fresh.md").startswith("first words\n")
    assert "second words" in alice.text("fresh.md")
