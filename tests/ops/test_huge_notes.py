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


@pytest.mark.parametrize(
    ("top", "question", "answer"),
    [
        (
            "Intro.\n\n## Zanzibar\n\n- the invoice is late\n\n## Others\n\n",
            "Zanzibar invoice",
            "late",
        ),
        ("---\nowner: x\ninvoice: late\n---\n", "invoice", "late"),
        ("Intro.\n\n- the invoice is late\n", "invoice", "late"),
    ],
    ids=["heading", "property", "first of equals"],
)
def test_the_answer_is_the_one_that_a_short_note_would_give(alice, top, question, answer):
    alice.write("big.md", top + filler("- ") * 2)
    assert answer in alice.recall(question).hits[0].snippet


def test_an_old_entry_is_found_for_a_question_about_its_month(alice):
    old = "Intro.\n\n- 2025-03-02 [bob] the invoice was disputed\n"
    alice.write("big.md", old + f"- 2026-06-02 [bob] {FILLER}\n" * 8000)
    assert "disputed" in alice.recall("invoice in March 2025").hits[0].snippet


@pytest.mark.parametrize("count", [300, 8000])
def test_a_new_value_on_top_leads_many_older_entries_with_more_of_the_words(alice, count):
    old = "- 2026-03-02 [bob] Acme pays the invoice net 30, as agreed on the telephone with them\n"
    alice.write("big.md", "Intro.\n\n- 2026-06-09 [bob] Acme pays net 45\n" + old * count)
    assert "net 45" in alice.recall("Acme pays invoice").hits[0].snippet
