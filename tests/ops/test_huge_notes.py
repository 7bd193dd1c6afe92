"""Of a huge note only the best parts are scored closely. The answer must be among them."""

import pytest

FILLER = "the invoice for the order was sent by post, as the customer had asked of us"
ANSWER = "the invoice for Zanzibar is overdue"


def filler(start):
    return "".join(f"{start}{FILLER} {number}\n" for number in range(4000))


@pytest.mark.parametrize("start", ["- ", "- 2026-03-02 [bob] ", ""], ids=["items", "log", "text"])
def test_the_answer_is_found_below_thousands_of_lines_with_a_word_of_the_question(alice, start):
    alice.write("big.md", f"{filler(start)}{start}{ANSWER}\n{filler(start)}")

    [hit] = alice.recall("invoice Zanzibar").hits

    assert ANSWER in hit.snippet
    assert hit.line in (4000, 4001)  # A snippet may start with the line before.


@pytest.mark.parametrize("is_newest_first", [False, True])
def test_of_thousands_of_equal_answers_the_newest_is_shown(alice, is_newest_first):
    parts = [filler("- 2026-03-02 [bob] ") * 2, "- 2026-03-09 [carol] the invoice is paid\n"]
    alice.write("big.md", "".join(reversed(parts) if is_newest_first else parts))

    [hit] = alice.recall("invoice").hits

    assert (str(hit.date), hit.snippet) == ("2026-03-09", "the invoice is paid")


def test_a_replaced_statement_leads_to_its_successor(alice):
    alice.write("big.md", f"{filler('- ')}\n{ANSWER}\n\n{filler('- ')}")
    alice.append("big.md", "Paid in full", replaces=ANSWER)

    [hit] = alice.recall("invoice Zanzibar").hits

    assert hit.snippet == "Paid in full"


def test_lines_that_stand_far_apart_are_not_shown_as_one_sentence(alice):
    other = "".join(f"and so on, with nothing to tell for now, line {n}\n" for n in range(6000))
    alice.write("big.md", f"Zanzibar is\n{other}Zanzibar closed\n{other}")

    [hit] = alice.recall("Zanzibar").hits

    assert "Zanzibar" in hit.snippet
    assert "Zanzibar is Zanzibar" not in hit.snippet


def test_one_members_entry_is_found_among_thousands_of_others(alice, bob):
    bobs = "- 2026-03-01 [bob] the invoice is paid\n"
    alice.write("big.md", "# Log\n\n- opened\n" + bobs + filler("- 2026-03-02 [alice] ") * 2)

    [hit] = alice.recall("invoice", author="bob").hits

    assert hit.snippet == "the invoice is paid"
