"""Which removals sync reports, how often, and what closes them."""

import shutil

import pytest

from chorus.errors import NeedsConfirmation
from tests.adapters.clones import DAILY, NOTE, converge

ENTRY = "- 2026-01-02 [bob] Legal has agreed.\n"


@pytest.fixture
def removal(alice, bob):
    """Alice has taken Bob's line out of the log, and has been told so."""
    bob.log("09:00", "Bob's line")
    bob.sync()
    alice.sync()
    alice.replace(DAILY, "- 09:00 [bob] Bob's line\n", "")
    [notice] = alice.sync().notices
    [removal] = alice.port.open()
    assert removal.id in notice
    return removal


def reported_paths(clone):
    return sorted(path for removal in clone.port.open() for path in removal.paths)


def test_an_open_removal_is_not_announced_again_with_later_work(alice, removal):
    alice.write({"later.md": "Later.\n"})
    assert alice.sync().notices == ()
    assert alice.port.open() == [removal]


def test_dismissing_a_removal_twice_says_so_and_commits_nothing(alice, removal):
    alice.port.dismiss("alice", [removal.id])
    head = alice.history.head()
    [notice] = alice.port.dismiss("alice", [removal.id])
    assert "nothing to dismiss" in notice
    assert alice.history.head() == head


def test_five_removals_are_named_and_the_rest_are_counted(alice):
    paths = [f"note {number}.md" for number in range(7)]
    alice.write(dict.fromkeys(paths, NOTE + ENTRY))
    alice.sync()
    for path in paths:
        alice.save(path, NOTE)
    *named, rest = alice.sync().notices
    assert ["removed 1 entry of bob" in notice for notice in named] == [True] * 5
    assert rest.startswith("2 more removals may be accidents.")
    assert reported_paths(alice) == paths


def test_a_large_deletion_that_was_stopped_and_then_confirmed_is_no_longer_open(alice):
    paths = [f"archive/{number}.md" for number in range(12)]
    alice.write({path: f"This is {path}.\n" for path in paths})
    alice.sync()
    shutil.rmtree(alice.root / "archive")
    with pytest.raises(NeedsConfirmation):
        alice.sync()
    assert reported_paths(alice) == sorted(paths)
    assert alice.sync(yes=True).pushed == 1
    assert alice.port.open() == []


def test_an_ordinary_edit_that_is_saved_with_an_old_copy_is_not_reported(alice, bob):
    bob.save("plan.md", NOTE + "Hiring is frozen.\n")
    bob.sync()
    alice.sync()
    alice.save("plan.md", "Written for the board.\n\n" + NOTE)
    alice.save("other.md", "Other, and more.\n")
    alice.sync()
    assert reported_paths(alice) == ["plan.md"]


def test_taking_back_ones_own_text_while_deleting_anothers_note_stays_quiet(alice, bob):
    bob.write({"fog.md": "It comes in autumn.\n"})
    bob.sync()
    alice.write({"plan.md": NOTE + "Hiring is frozen.\n"}, "append")
    alice.sync()
    alice.save("plan.md", NOTE)
    (alice.root / "fog.md").unlink()
    assert alice.sync().notices == ()
    assert alice.port.open() == []


def test_restoring_what_a_merge_dropped_keeps_a_deletion_by_whoever_merged(alice, bob):
    alice.write({"plan.md": NOTE + "Legal has agreed.\n"})
    alice.sync()
    shorter = NOTE.replace("Paragraph 2 of the plan.\n\n", "")
    bob.write({"plan.md": shorter})
    bob.git("fetch")
    bob.git("merge", "-s", "ours", "--no-edit", "origin/main")
    bob.git("push")
    assert "dropped work of alice" in converge(alice, bob)
    assert bob.text("plan.md") == shorter + "Legal has agreed.\n"
