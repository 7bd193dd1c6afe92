from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chorus.model.search.periods import find_period

WEDNESDAY = date(2026, 2, 11)


def period_of(question):
    return find_period(question, lambda: WEDNESDAY)[0]


@pytest.mark.parametrize(
    ("question", "first", "last"),
    [
        ("on 3 May, 2023", "2023-05-03", "2023-05-03"),
        ("2023-05-03", "2023-05-03", "2023-05-03"),
        ("in Sept 2023", "2023-09-01", "2023-09-30"),
        ("the last week of May 2023", "2023-05-01", "2023-05-31"),
        ("2024-02", "2024-02-01", "2024-02-29"),
        ("2024年2月の会議", "2024-02-01", "2024-02-29"),
        ("Q4 2025 plan", "2025-10-01", "2025-12-31"),
        ("in 2022", "2022-01-01", "2022-12-31"),
        ("yesterday", "2026-02-10", "2026-02-10"),
        ("this week", "2026-02-09", "2026-02-15"),
        ("Last Week", "2026-02-02", "2026-02-08"),
        ("last quarter", "2025-10-01", "2025-12-31"),
        ("last Wednesday", "2026-02-04", "2026-02-04"),
        ("last March", "2025-03-01", "2025-03-31"),
        ("two months ago", "2025-12-01", "2025-12-31"),
        ("in the past 3 days", "2026-02-08", "2026-02-11"),
    ],
)
def test_a_named_period_is_found(question, first, last):
    assert tuple(map(str, period_of(question)[:2])) == (first, last)


@pytest.mark.parametrize("question", ["may we march?", "in April's team", "port 2020", "a day"])
def test_ordinary_words_name_no_period(question):
    assert period_of(question) is None


def test_a_month_without_a_year_is_that_month_of_any_year():
    december = period_of("in December")
    assert december.closeness(date(2019, 12, 5)) == 1
    assert 0 < december.closeness(date(2020, 1, 2)) < 1
    assert december.closeness(date(2020, 2, 29)) == 0


def test_today_is_asked_for_only_by_a_relative_period():
    assert find_period("in May 2023", today=None)[0]


WORDS = "last past this in of ago 0 999 2023 31 feb may q1 day weeks year years quarter friday ſept"


@given(st.lists(st.sampled_from(WORDS.split()), max_size=5), st.dates())
def test_no_question_breaks_it(words, day):
    period = period_of(" ".join(words))
    assert period is None or 0 <= period.closeness(day) <= 1


def test_this_may_is_a_month_only_with_a_capital():
    assert find_period("why this may fail", lambda: WEDNESDAY)[0] is None
    assert find_period("what shipped this May", lambda: WEDNESDAY)[0]


def test_the_days_around_a_month_without_a_year_reach_across_new_year():
    eve = period_of("in April").closeness(date(2025, 3, 31))
    assert period_of("in January").closeness(date(2025, 12, 31)) == eve > 0
    assert period_of("in December").closeness(date(2026, 1, 1)) == eve
