"""All but the last need the `semantic` extra, and skip without it."""

from importlib.util import find_spec

import pytest

from tests.team import process, write

needs_extra = pytest.mark.skipif(not find_spec("wordllama"), reason="needs the semantic extra")


@pytest.fixture
def memory(alice):
    alice.write("Fleet.md", "## Tea\nGreen, never black.\n## Garage\nWe sold the automobile.\n")
    alice.write("Hiring.md", "Interviews are on Tuesdays.")
    alice.write("Rex.md", "The puppy saw a veterinarian.")
    return alice


@needs_extra
def test_a_note_that_shares_no_word_with_the_question_is_found(memory):
    hit = memory.recall("what happened to our car?").hits[0]
    assert (hit.path, hit.heading, hit.snippet) == ("Fleet.md", "Garage", "We sold the automobile.")


@needs_extra
def test_meaning_beats_a_match_on_one_minor_word(memory):
    memory.write("Paint.md", "The old fence needs a coat before winter comes.")
    assert memory.recall("old dog at the vet").hits[0].path == "Rex.md"


@needs_extra
def test_vectors_follow_edits(memory):
    assert memory.recall("sick dog").hits[0].path == "Rex.md"
    memory.write("Rex.md", "Quarterly invoices are overdue.")
    assert "Rex.md" not in [hit.path for hit in memory.recall("sick dog").hits]


@needs_extra
def test_filters_hold_and_an_unrelated_question_finds_nothing(memory):
    assert memory.recall("sick dog", tag="pets").hits == memory.recall("volcano").hits == ()


@needs_extra
def test_it_can_be_switched_off(memory, monkeypatch):
    monkeypatch.setenv("CHORUS_SEMANTIC", "off")
    assert memory.recall("sick dog").hits == ()


def test_a_broken_install_leaves_words_and_a_notice(memory, tmp_path, monkeypatch):
    write(tmp_path, "broken/wordllama/__init__.py", "")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "broken"))
    found = process("recall", "puppy", "--vault", memory.root, "--json").json
    assert found["hits"][0]["path"] == "Rex.md"
    assert "CHORUS_SEMANTIC=off" in found["notices"][0]
