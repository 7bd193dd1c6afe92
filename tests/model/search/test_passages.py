from hypothesis import given
from hypothesis import strategies as st

from chorus.model.search.passages import PIECE_CHARS, passage_at, pieces


@given(st.lists(st.sampled_from(["word ", "End. ", "\n", "\r\n", "字" * 150, "x" * 500])))
def test_pieces_are_short_and_lose_no_text(parts):
    body = "".join(parts)
    found = [piece.text for piece in pieces(body)]
    assert all(len(text) <= PIECE_CHARS for text in found)
    assert "".join("".join(found).split()) == "".join(body.split())


def test_a_passage_stays_under_its_heading():
    body = "# Plan\n\n## Risks\nRain.\nWind.\n## Costs\nNone.\n"
    assert passage_at(body, 1) == ("Rain. Wind.", 3, "Risks", None)


def test_a_comment_in_code_is_no_heading():
    assert passage_at("## Setup\n```\n# install\nmake\n```\n", 3).heading == "Setup"


def test_a_passage_has_one_voice():
    body = "- 09:00 [alice] one\n  more\n- 09:05 [bob] two\n"
    assert passage_at(body, 0).text == "- 09:00 [alice] one more"
    assert passage_at(body, None, "bob").entry.member == "bob"


def test_an_empty_note_has_an_empty_passage():
    assert passage_at("", None).text == ""
