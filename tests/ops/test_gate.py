"""Which existing note stands for the entity that a capture names."""

import pytest

from chorus.errors import Duplicate
from chorus.model.entities import Likeness, likeness


@pytest.mark.parametrize(
    ("name", "other", "verdict"),
    [
        ("Kubernetes upgrade", "Kuberentes upgrade", Likeness.SAME),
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


def test_a_persons_own_note_has_the_kind_of_its_folder(alice):
    alice.write("projects/Acme.md", "Typed by hand.\n")
    assert alice.capture("company", "Acme Inc").path


def test_of_two_notes_with_the_name_the_one_of_the_same_kind_is_named(alice):
    alice.capture("decision", "Apollo")
    project = alice.capture("project", "Apollo", force=True).path
    with pytest.raises(Duplicate) as refused:
        alice.capture("project", "Apollo")
    assert refused.value.facts["path"] == project


def test_a_log_stands_for_no_entity(alice):
    path = alice.log("began").path
    alice.write(path, alice.text(path).replace("---\n", "---\naliases: [Launch day]\n", 1))
    assert alice.capture("concept", "Launch day").path
