"""A command that is typed from habit gets a hint."""

import pytest


@pytest.mark.parametrize(
    ("words", "hint"),
    [(["log", "shipped", "it"], "quotes"), (["search", "x"], "chorus recall")],
)
def test_a_command_from_habit_gets_a_hint(alice, words, hint):
    ran = alice.cli(*words)
    assert ran.status == 2
    assert hint in ran.err
