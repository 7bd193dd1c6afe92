"""Which existing note stands for the entity that a capture names."""

import pytest

from chorus.errors import Duplicate
from chorus.model.entities import Likeness, likeness
from tests.team import write


@pytest.mark.parametrize(
    ("name", "other", "verdict"),
    [
        ("Kubernetes upgrade", "Kuberentes upgrade", Likeness.SAME),
        ("Migration plan", "Migratino plan", Likeness.SAME),
        ("Database migration", "Databasse migration", Likeness.SAME),
        ("Team offsite budget plan", "Team budget offsite plan", Likeness.SAME),
        ("Third quarter plan", "Q3 plan", Likeness.SAME),
        ("Floor 2 3", "Floor 3 2", Likeness.NEAR),
        ("Redis replaces Memcached", "Memcached replaces Redis", Likeness.NEAR),
        ("Open bugs", "Open bug", Likeness.SAME),
        ("Dev cluster", "Development cluster", Likeness.NEAR),
        ("De cluster", "Development cluster", Likeness.DIFFERENT),
    ],
)
def test_slips_plurals_and_short_forms(name, other, verdict):
    assert likeness(name, "concept", other, "concept") is verdict


def test_a_note_of_unknown_kind_may_be_of_any():
    assert likeness("Acme Inc", "company", "Acme", "") is Likeness.SAME
    assert likeness("Acme Inc", "company", "Acme", "project") is not Likeness.SAME


def test_a_slip_in_a_persons_name_is_only_near_also_to_a_note_of_unknown_kind():
    assert likeness("Christopher Lee", "person", "Christpoher Lee", "") is Likeness.NEAR


def test_a_persons_own_note_has_the_kind_of_its_folder(alice):
    alice.write("projects/Acme.md", "Typed by hand.\n")
    assert alice.capture("company", "Acme Inc").path


@pytest.mark.parametrize("other_is_typed", [False, True])
def test_of_two_notes_with_the_name_the_one_of_the_same_kind_is_named(alice, other_is_typed):
    if other_is_typed:
        alice.write("Apollo.md", "Typed by hand.\n")
    else:
        alice.capture("decision", "Apollo")
    project = alice.capture("project", "Apollo", force=True).path
    with pytest.raises(Duplicate) as refused:
        alice.capture("project", "Apollo")
    assert refused.value.facts["path"] == project


def test_a_log_stands_for_no_entity(alice):
    path = alice.log("began").path
    alice.write(path, alice.text(path).replace("---\n", "---\naliases: [Launch day]\n", 1))
    assert alice.capture("concept", "Launch day").path


@pytest.mark.parametrize(
    ("name", "other", "kind", "verdict"),
    [
        ("Maria J Okafor", "Maria Okafor", "person", Likeness.SAME),
        ("Maria Lopez Okafor", "Maria Okafor", "person", Likeness.NEAR),
        ("Maria Okafor", "Okafor", "person", Likeness.NEAR),
        ("Project Apollo", "Apollo", "project", Likeness.SAME),
        ("Meeting with Acme", "Acme", "meeting", Likeness.SAME),
        ("Adopt a style guide", "Adopt style guide", "decision", Likeness.SAME),
        ("Redis replaces Memcached", "Memcached replaces Redis", "concept", Likeness.NEAR),
    ],
)
def test_which_extra_or_moved_words_leave_a_name_the_same(name, other, kind, verdict):
    assert likeness(name, kind, other, kind) is verdict


def test_a_log_stands_for_no_imported_entity_either(alice, tmp_path):
    path = alice.log("began").path
    alice.write(path, alice.text(path).replace("---\n", "---\naliases: [Launch day]\n", 1))
    write(tmp_path / "source", "Launch day.md", "# Launch day\n\nWe ship in May.\n")
    [note] = alice.import_notes(tmp_path / "source").notes
    assert note.action == "create"
