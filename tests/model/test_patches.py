"""Repeating one change of a note in another version of it."""

from chorus.model.patches import with_change


def test_a_last_line_without_a_newline_does_not_run_into_the_next():
    assert with_change("a\nc\n", "a\n", "a\nb") == "a\nb\nc\n"
    assert with_change("a", "a\n", "a\nb\n") == "a\nb\n"


def test_a_note_keeps_its_missing_final_newline():
    assert with_change("z\na", "a", "a\nb") == "z\na\nb"
