"""Each rule of ranking, on notes that differ in nothing else."""

from datetime import date, timedelta

import pytest

from chorus.model.search.evidence import Evidence, Matcher, Weight, rarity
from chorus.model.search.question import Term
from chorus.model.search.ranking import (
    Candidate,
    NameMatch,
    QueryTime,
    Ranked,
    below_successors,
    rank,
)

TODAY = date(2026, 6, 1)


def note(path, fit=1.0, in_names=0.0, days=(), **facts):
    return Candidate(path, Evidence(fit, fit, 0, in_names), days, **facts)


def scores(*notes, wants_latest=False):
    time = QueryTime(None, TODAY, half_life=0, wants_latest=wants_latest)
    return {hit.path: hit.score for hit in rank(notes, 1.0, time)}


def weight(word, *kin, is_name=False):
    return Weight(Term((word,), is_name=is_name), frozenset([word]), frozenset([word, *kin]), 1, 1)


def test_a_superseded_note_loses_three_tenths():
    assert scores(note("a"), note("b", superseded=True)) == pytest.approx({"a": 1, "b": 0.7})


def test_a_name_comes_before_an_alias_and_that_before_any_words():
    named, aliased = note("c", 0.1, naming=NameMatch.NAME), note("b", 0.2, naming=NameMatch.ALIAS)
    assert list(scores(note("a"), aliased, named)) == ["c", "b", "a"]


def test_a_neighbour_in_a_numbered_series_lifts_a_note_but_the_next_day_does_not():
    found = scores(note("Minutes 3.md"), note("Minutes 4.md", 0.5), note("Minutes 9.md", 0.5))
    assert found["Minutes 4.md"] > found["Minutes 9.md"] == pytest.approx(0.5)
    assert scores(note("2026-03-03.md"), note("2026-03-04.md", 0.5))["2026-03-04.md"] == 0.5


def test_the_last_meeting_is_the_newest_that_is_called_one_however_short():
    meetings = (
        note("old", 1, in_names=1, days=(date(2026, 1, 5),)),
        note("new", 0.6, in_names=1, days=(date(2026, 5, 4),)),
        note("mentions one", 0.9, days=(date(2026, 5, 20),)),
    )
    assert next(iter(scores(*meetings))) == "old"
    assert next(iter(scores(*meetings, wants_latest=True))) == "new"


def test_a_note_that_is_called_so_needs_fewer_of_the_words_to_count_as_the_latest():
    def gain(in_names):
        notes = note("old", 1, in_names, (date(2026, 1, 5),)), note("new", 0.3, in_names, (TODAY,))
        return scores(*notes, wants_latest=True)["new"] - scores(*notes)["new"]

    assert (gain(1), gain(0.6)) == pytest.approx((1, 0))


def test_a_word_in_every_note_is_worth_next_to_nothing():
    assert 0 < rarity(1, 1) < 0.3
    assert rarity(1000, 1000) < 0.001 < rarity(10, 1000) < rarity(1, 1000)


def test_a_word_in_both_the_name_and_a_passage_is_worth_no_more_than_the_word():
    matcher = Matcher([weight("vertrag", "mietvertrag")])
    evidence = matcher.evidence("vertrag", "", "der vertrag ist ein mietvertrag", 1)
    assert 1.8 < evidence.passage <= 2


def test_only_a_line_by_the_person_who_is_named_counts_as_theirs():
    matcher = Matcher([weight("omar", is_name=True), weight("pager")])
    lines = ("Omar: keep the pager", "Priya: Omar has the pager", "Omar has the pager")
    assert [matcher.names_the_speaker(line) for line in lines] == [True, False, False]
    assert matcher.evidence("", "", "priya: keep the pager", 1).speaker == 0


def test_words_are_found_all_through_a_very_long_line():
    matcher = Matcher([weight("kestrel")])
    assert matcher.evidence("", "", "word " * 50_000 + "kestrel", 1).passage > 0


def test_meaning_counts_for_more_where_the_words_cover_less_of_the_question():
    by_words = Candidate("words", Evidence(1, 1, 0, 0, meaning=0.2), ())
    by_meaning = Candidate("meaning", Evidence(0.4, 0.4, 0, 0, meaning=0.5), ())
    time = QueryTime(None, TODAY, half_life=0)
    assert rank([by_words, by_meaning], 1.0, time)[0].path == "words"
    assert rank([by_words, by_meaning], 0.5, time)[0].path == "meaning"


def test_todays_note_is_fresher_than_yesterdays_and_a_later_one_no_fresher():
    days = {"yesterday": -1, "today": 0, "tomorrow": 1}
    notes = [note(name, days=(TODAY + timedelta(day),)) for name, day in days.items()]
    found = {hit.path: hit.score for hit in rank(notes, 1.0, QueryTime(None, TODAY, half_life=1))}
    assert found == pytest.approx({"yesterday": 1.04, "today": 1.08, "tomorrow": 1.08})


def test_a_successor_rises_just_above_the_note_that_it_supersedes():
    ranked = [Ranked("best", 1.0), Ranked("old", 0.5)]
    assert [hit.path for hit in below_successors(ranked, {"old": "new"})] == ["best", "new", "old"]


def test_the_newest_note_whose_name_has_half_of_the_question_counts_as_the_latest():
    notes = note("old", 1, 0.5, (date(2026, 1, 5),)), note("new", 0.9, 0.5, (TODAY,))
    assert list(scores(*notes, wants_latest=True)) == ["new", "old"]


def test_a_note_that_the_model_has_not_read_gets_the_meaning_of_its_place_by_words():
    def read(path, fit, meaning):
        return Candidate(path, Evidence(fit, fit, 0, 0, meaning=meaning), ())

    found = scores(read("best", 1, 0.9), read("worst", 0.5, 0.1), note("unread", 0.5))
    assert found["unread"] == pytest.approx(found["worst"])


def test_a_passage_is_judged_by_the_nearest_place_of_each_word():
    matcher = Matcher([weight("pager"), weight("night"), weight("rota")])
    gap, passage = " and" * 40, " pager night rota"

    def score(text):
        return matcher.evidence("", "", text, 1).passage

    assert score(f"pager{gap} night{gap} rota{gap}{passage}") == pytest.approx(score(passage))


def test_a_term_of_two_words_is_found_only_where_they_stand_together():
    matcher = Matcher([weight("new york")])
    assert matcher.worths("the office in new york")
    assert not matcher.worths("a new office in york")


def test_the_first_word_of_a_huge_note_is_found():
    matcher = Matcher([weight("kestrel")])
    assert matcher.evidence("", "", "kestrel" + " word" * 50_000, 1).passage > 0


def test_a_note_of_the_current_project_gains_three_tenths():
    assert scores(note("a"), note("b", in_project=True)) == pytest.approx({"a": 1, "b": 1.3})


def test_a_template_with_the_name_comes_before_other_templates_but_after_a_note():
    named = note("c", is_template=True, naming=NameMatch.NAME)
    assert list(scores(note("a", is_template=True), note("b"), named)) == ["b", "c", "a"]


def test_a_passage_with_the_word_itself_is_worth_more_than_one_with_only_its_kin():
    matcher = Matcher([weight("vertrag", "mietvertrag")])
    texts = ("der vertrag", "der vertrag ist ein mietvertrag", "ein mietvertrag")
    itself, both, kin = (matcher.evidence("", "", text, 1).passage for text in texts)
    assert (itself, kin) == (2, 1)
    assert both == pytest.approx(itself)


def test_a_note_with_none_of_the_words_has_no_evidence():
    assert Matcher([weight("pager")]).evidence("rota", "ops", "at night", 1) == Evidence(0, 0, 0, 0)
