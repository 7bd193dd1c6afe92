import pytest
from hypothesis import given
from hypothesis import strategies as st

from chorus.model.language.words import words_of


@pytest.mark.parametrize(
    ("written", "typed"),
    [
        ("Café Müller", "cafe muller"),
        ("Cafe\u0301", "café"),
        ("Nguyễn", "nguyen"),
        ("Straße", "STRASSE"),
        ("Łódź Søren", "lodz soren"),
        ("Ελλάδα", "ΕΛΛΑΔΑ"),
        ("ёлка", "елка"),
        ("ＡＢＣ１", "abc1"),
        ("٢٠٢٦", "2026"),
        ("ｶﾞｲﾄﾞ", "ガイド"),
        ("مُحَمَّد", "محمد"),
        ("שָׁלוֹם", "שלום"),
        ("co\u00adoperate", "cooperate"),
        ("“shipped”🥳—today", "shipped today"),
    ],
)
def test_spellings_of_one_word_read_the_same(written, typed):
    assert words_of(written) == words_of(typed)


def test_unspaced_scripts_are_cut_into_pairs():
    assert words_of("用Postgres数据库。") == ["用", "postgres", "数据", "据库", "库"]


def test_vowel_signs_stay_in_their_word():
    assert words_of("हिन्दी भाषा") == ["हिन्दी", "भाषा"]


def test_languages_named_by_a_symbol_stay_apart():
    assert len({tuple(words_of(name)) for name in ("C", "C++", "C#")}) == 3


@given(st.text())
def test_no_word_holds_query_syntax(text):
    assert all(c.isalnum() or not c.isascii() for word in words_of(text) for c in word)
