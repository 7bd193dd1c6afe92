"""Finding lost text, and bringing it back."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chorus.model.markdown.conflicts import Version, find_conflicts, render
from chorus.model.merge.note import merge_note
from chorus.model.merge.repair.finding import find_loss
from chorus.model.merge.repair.losses import Loss
from chorus.model.merge.repair.restoring import bring_back, bring_back_undisputed
from chorus.model.merge.sides import Side
from tests.fakes import github_token


def test_words_that_came_back_as_an_entry_are_not_added_again():
    now = "# Plan\n\n- 2026-01-02 [bob] We ship on Monday.\n"
    loss = Loss("# Plan\n\nWe ship on Monday.\n", "# Plan\n\n")
    assert bring_back(loss, Side(now, "alice", 1), "bob", "note") == now


PLAIN = "# Plan\n\nWe ship on Monday.\n"
CREDITED = "# Plan\n\nWe ship on Friday.\n\n- 2026-01-02 [bob] We ship on Monday.\n"


def test_a_line_that_became_an_entry_stands_once_if_its_replacement_is_given_up():
    loss = Loss(CREDITED, PLAIN).giving_up(lambda unit: "Friday" in unit)
    text = bring_back(loss, Side(PLAIN, "bob", 1), "alice", "note")
    assert (text.count("Monday"), text.count("Friday")) == (1, 0)
    whole = bring_back(Loss(CREDITED, PLAIN), Side(text, "bob", 1), "alice", "note")
    assert (whole.count("Monday"), whole.count("Friday")) == (1, 1)


def test_a_line_that_became_an_entry_stands_once_if_its_replacement_is_disputed():
    now = Side(f"{PLAIN}Costs are fixed.\n", "bob", 1)
    loss = Loss(f"{CREDITED}  Costs are open.\n", f"{PLAIN}Costs are open.\n")
    text = bring_back_undisputed(loss, now, "alice", "note")
    assert text.count("Monday") == 1
    assert "Costs are fixed." in text


@pytest.mark.parametrize(
    ("old", "new", "entry"),
    [
        ("- [ ] Call Acme\n", "- [x] Call Acme\n", "Open today:\n  - [ ] Call Acme"),
        ("## Risks\n", "## Risks [x]\n", "## Risks"),
        ("---\nstatus: open\n---\n", "---\nstatus: open [x]\n---\n", "status: open"),
    ],
)
def test_a_line_that_a_restored_entry_only_quotes_stays(old, new, entry):
    added = f"\n## Log\n\n- 2026-01-02 [al] {entry}\n"
    loss = Loss(new + added, f"{old}\n## Log\n\n").giving_up(lambda unit: "[x]" in unit)
    assert loss.had == old + added


def test_a_code_block_that_became_an_entry_stands_once_too():
    rest = "# Plan\n\n```sh\nmake ship\n```\n"
    had = "# Plan\n\n```sh\nmake shop\n```\n\n- 2026-01-02 [bob]\n  ```sh\n  make ship\n  ```\n"
    assert Loss(had, rest).giving_up(lambda unit: "shop" in unit).had.count("make ship") == 1


def test_a_members_further_versions_are_numbered_once():
    [conflict] = find_conflicts(render([Version(name, "x\n") for name in ("al", "al.2", "al.2")]))
    assert [version.member for version in conflict.versions] == ["al", "al.2", "al.3"]


def test_a_line_that_the_lost_side_had_only_moved_stays():
    base = "- 10:00 [al] one\n- 10:01 [al] two\n\nA middle.\n\nAn end.\n"
    had = "- 10:00 [al] one\nNew words.\n\nA middle.\n\nAn end.\n- 10:01 [al] two\n"
    now = base + "\nFrom the phone.\n"
    restored = bring_back(find_loss(base, had, now), Side(now, "alice", 1), "bob", "note")
    assert [restored.count(words) for words in ("two", "New words", "phone")] == [1, 1, 1]


def context(*scopes):
    """A member's context after these scopes were set, all within one minute."""
    *history, scope = (f"- 2026-01-02 10:00 [bob] {name}\n" for name in scopes)
    return f"## Scope\n\n{scope}\n## Scope History\n\n{''.join(history)}"


def test_a_lost_scope_succeeds_the_one_that_was_set_in_the_same_minute():
    dropped, base = context("Audit", "Billing"), context("Audit", "Billing", "Chat")
    had = context("Audit", "Billing", "Chat", "Docs")
    assert bring_back(find_loss(base, had, dropped), Side(base, "alice", 1), "bob", "state") == had


def test_two_scopes_that_each_succeeded_the_other_stand_once():
    sides = Side(context("Audit", "Billing"), "bob", 1), Side(context("Billing", "Audit"), "bob", 2)
    assert merge_note("", *sides, "state") == context("Billing", "Audit")


def test_going_back_to_an_earlier_scope_within_one_minute_counts_as_setting_it():
    sides = Side(context("A", "B", "C"), "bob", 1), Side(context("A", "B", "A"), "bob", 2)
    assert merge_note(context("A", "B"), *sides, "state") == context("A", "B", "C", "A")


LINES = [f"- 10:0{n} [al] entry {n}\n" for n in range(4)] + [f"Line {w}.\n\n" for w in "abcd"]
notes = st.lists(st.sampled_from(LINES), unique=True, min_size=1).map("".join)


@given(notes, notes, notes)
def test_bringing_back_never_takes_out_what_both_versions_have(base, had, now):
    if loss := find_loss(base, had, now):
        restored = bring_back(loss, Side(now, "alice", 1), "bob", "note")
        in_both = [line.strip() for line in LINES if line in had and line in now]
        assert [line for line in in_both if line not in restored] == []


def test_a_line_stays_when_its_edit_may_not_come_back():
    now = "- Staging runs on the old cluster\n- Backups run daily\n"
    had = now.replace("cluster", "cluster AKIA" + "QWERTYUIOPASDFGH").replace("daily", "daily at 2")
    loss = find_loss(now, had, now).without_credentials()
    restored = bring_back(loss, Side(now, "alice", 1), "bob", "note")
    assert restored == now.replace("daily", "daily at 2")


def test_a_line_whose_edit_is_given_up_keeps_its_place_and_no_other_is_doubled():
    now = "- Server alpha has 16 GB\n- Server beta has 16 GB\n"
    had = "- Server alpha has 32 GB\n- Server beta has 64 GB\n"
    loss = find_loss(now, had, now).giving_up(lambda unit: "64" in unit)
    assert bring_back(loss, Side(now, "alice", 1), "bob", "note") == now.replace("16", "32", 1)


def test_a_line_that_gained_a_credential_stays_beside_a_like_one():
    now = "- Server alpha has 16 GB\n- Server beta has 16 GB\n"
    had = f"- Server alpha has 32 GB\n- Server beta has 16 GB, token {github_token()}\n"
    loss = find_loss(now, had, now).without_credentials()
    assert bring_back(loss, Side(now, "alice", 1), "bob", "note") == now.replace("16", "32", 1)


NEW_NOTE = (
    "---\ntype: concept\nauthor: bob\n---\n\n# Plan\n\nWe ship.\n\n## Risks\n\n- Late parts\n"
)


def test_what_is_still_lost_keeps_its_frontmatter_and_its_headings():
    left = ("author: bob\n", "- Late parts\n")
    loss = Loss(NEW_NOTE, "").giving_up(lambda unit: unit not in left)
    lines = [line for line in loss.had.split("\n") if line]
    assert lines == ["---", "author: bob", "---", "# Plan", "## Risks", "- Late parts"]


def test_a_heading_with_a_credential_stays_out_although_its_lines_come_back():
    loss = Loss(f"## {github_token()}\n\n- Late parts\n", "").without_credentials()
    assert loss.lost_units() == ["- Late parts\n"]


def test_a_part_of_a_lost_note_that_is_all_back_is_not_added_again():
    now = Side(NEW_NOTE, "alice", 1)
    assert bring_back(Loss("We ship.\n\n- Late parts\n", ""), now, "bob", "note") == NEW_NOTE


def test_a_lost_edit_comes_back_although_an_entry_quotes_it():
    log = "\n## Log\n\n- 2026-01-02 [bob] Proposed:\n  We ship on Monday.\n"
    base = PLAIN.replace("Monday", "Friday")
    loss = find_loss(base, PLAIN, base + log)
    assert bring_back(loss, Side(base + log, "bob", 1), "alice", "note") == PLAIN + log


def test_a_line_of_a_lost_note_that_is_back_inside_a_longer_entry_is_not_added_again():
    now = "# Plan\n\nCosts are fixed.\n\n- 2026-01-02 [bob] We hire.\n\n  We ship on Monday.\n"
    assert bring_back(Loss(PLAIN, ""), Side(now, "alice", 1), "bob", "note") == now


@pytest.mark.parametrize("member", ["alice", "bob"])
def test_a_paragraph_of_a_lost_note_comes_back_whole_although_an_entry_quotes_a_line(member):
    lost = "On staging:\nRestart the server first.\nThen migrate.\n"
    now = f"# Run\n\n- 2026-01-02 [{member}] Never on production:\n  Restart the server first.\n"
    assert lost in bring_back(Loss(f"# Run\n\n{lost}", ""), Side(now, "bob", 1), "alice", "note")


def test_a_heading_that_was_deleted_since_does_not_come_back_with_its_lines():
    loss = Loss("# Plan\n\n## Risks\n\n- Cost\n", "# Plan\n\n")
    assert loss.without_deleted("## Risks\n".__eq__).lost_units() == ["- Cost\n"]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_restored_conflict_takes_the_place_of_its_text_in_its_own_section_only(newline):
    callout = render([Version("alice", "Wait.\n"), Version("bob", "Ship it.\n\nTell Acme.\n")])
    other = "## June\n\nShip it.\n"
    now = f"## May\n\nShip it.\n\nTell Acme.\n\nRest.\n\n{other}".replace("\n", newline)
    had = f"## May\n\nRest.\n\n{callout}{other}"
    loss = Loss(had, had.replace(callout, ""))
    assert bring_back(loss, Side(now, "bob", 1), "alice", "note") == had.replace("\n", newline)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("passage", ["Ship it.\n\nTell Acme.\n", "- Ship it.\n- Tell Acme.\n"])
def test_lost_text_that_an_open_conflict_shows_is_not_put_beside_it(passage, newline):
    callout = render([Version("alice", ""), Version("bob", passage)])
    note = "## May\n\nIntro.\n\n{}Rest.\n\n## June\n\n{}End.\n".format
    loss = Loss(note(f"{passage}\n", f"{passage}\n"), note("", ""))
    now = Side(note(callout, "").replace("\n", newline), "carol", 1)
    expected = note(callout, f"{passage}\n").replace("\n", newline)
    assert bring_back(loss, now, "bob", "note") == expected


def test_lost_text_comes_back_beside_a_conflict_that_it_stood_beside_before():
    callout = render([Version("alice", "Wait.\n"), Version("bob", "Ship it.\n\nTell Acme.\n")])
    now = f"Intro.\n\nRest.\n\n{callout}"
    had = now.replace("Rest.", "Ship it.\n\nRest.")
    assert bring_back(Loss(had, now), Side(now, "bob", 1), "alice", "note") == had


def test_text_that_stood_both_in_a_conflict_and_beside_it_comes_back_so():
    callout = render([Version("alice", "Wait.\n"), Version("bob", "Ship it.\n\nTell Acme.\n")])
    had = f"Ship it.\n\nRest.\n\n{callout}"
    now = had.replace(callout, "")
    assert bring_back(Loss(had, now), Side(now, "bob", 1), "alice", "note") == had


@pytest.mark.parametrize(
    ("version", "since"),
    [
        ("| a | b |\n|---|---|\n| 1 | 2 |\n", "| x | y |\n|---|---|\n| 3 | 4 |\n"),
        ("$$\na\n$$\n", "$$\nb\n$$\n"),
        ("```\nif a:\n  b\nc\n```\n", "```\nif a:\n  b\n  c\n```\n"),
        ("- Acme\n  - [ ] send invoice\n", "- Globex\n  - [ ] send invoice\n"),
        ("Ship it.\n\nSoon.\n", "> [!note] Carol\n> Ship it.\n"),
        ("Ship it.\n\nSoon.\n", "# Globex\n\n## Notes\n\nShip it.\n"),
        ("- A\n  - B\n", "- A\n  - Z\n  - B\n\t- child\n"),
    ],
)
def test_text_that_only_shares_lines_with_a_restored_conflict_stays_whole(version, since):
    callout = render([Version("alice", "Wait.\n"), Version("bob", version)])
    had = f"# Acme\n\n## Notes\n\nIntro.\n\n{callout}End.\n"
    rest = had.replace(callout, "")
    now = Side(f"{rest}\n{since}", "bob", 1)
    assert bring_back(Loss(had, rest), now, "alice", "note") == f"{had}\n{since}"


def test_a_conflict_does_not_come_back_alone_while_its_paragraph_cannot_be_taken_out():
    callout = render([Version("alice", "Ship on Monday.\n"), Version("bob", "Wait a week.\n")])
    other = render([Version("alice", "Tell Acme now.\n"), Version("bob", "")])
    rest = "## Notes\n\nShip on Monday.\n\nTell Acme now.\n\nThat is all for today.\n"
    had = f"## Notes\n\n{other}That is all for today.\n\n{callout}"
    now = "## Notes\n\nShip on Monday.\n\nTell Globex now.\n"

    text = bring_back_undisputed(Loss(had, rest), Side(now, "bob", 1), "alice", "note")

    assert text.count("Ship on Monday.") == 1


@pytest.mark.parametrize("marker", ["", "- "])
def test_restored_text_that_a_conflict_shows_gets_no_second_one_for_looking_like_an_edit(marker):
    oats, milk = (f"{marker}We need {word} from town.\n" for word in ("oats", "milk"))
    callout = render([Version("bob", f"Go early.\n\n{milk}"), Version("carol", "")])
    rest, had, now = (f"## Notes\n\n{text}" for text in (oats, milk, callout))

    text = bring_back(Loss(had, rest), Side(now, "bob", 1), "alice", "note")

    assert text.strip() == now.strip()


@pytest.mark.parametrize("above", ["", "Server Z:\n\n- restart nginx\n\n", "- restart nginx\n\n"])
def test_a_step_comes_back_although_a_conflict_about_another_list_shows_the_same_words(above):
    callout = render(
        [Version("bob", "- drain it\n- restart nginx\n"), Version("carol", "- stop\n")]
    )
    rest = f"# Ops\n\n{above}Server A:\n\n- wait\n\nEnd of A.\n"
    now, lost = (
        rest.replace("- wait\n\n", callout),
        "\nServer B:\n\n- restart nginx\n- check logs\n",
    )

    assert bring_back(Loss(rest + lost, rest), Side(now, "bob", 1), "alice", "note") == now + lost
