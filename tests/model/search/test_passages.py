from hypothesis import given
from hypothesis import strategies as st

from chorus.model.search.pieces import PIECE_CHARS, cut_at_word, pieces


@given(st.lists(st.sampled_from(["word ", "End. ", "\n", "\r\n", "字" * 150, "x" * 500])))
def test_pieces_are_short_and_lose_no_text(parts):
    body = "".join(parts)
    found = [piece.text for piece in pieces(body)]
    assert all(len(text) <= PIECE_CHARS for text in found)
    assert "".join("".join(found).split()) == "".join(body.split())


def test_a_long_text_is_cut_after_a_whole_word():
    assert cut_at_word("one walrus, two walruses", 20) == "one walrus, two…"
    assert cut_at_word("short", 20) == "short"
