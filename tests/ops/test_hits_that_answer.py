"""What a hit shows, how sure recall is, and words as people type them."""

from datetime import date

import pytest

from tests.team import sync_all


@pytest.fixture(autouse=True)
def by_words_alone(home, monkeypatch):
    monkeypatch.setenv("CHORUS_SEMANTIC", "off")


def paths(member, query, **filters):
    return [hit.path for hit in member.recall(query, **filters).hits]


@pytest.mark.parametrize("newer", ["net 45", "Acme now pays within six weeks."])
def test_the_newest_statement_leads_and_the_other_side_is_beside_it(alice, bob, newer):
    path = alice.on("2026-03-02").capture("company", "Acme", "Acme pays net 30.").path
    sync_all(alice, bob)
    bob.on("2026-09-01").append(path, newer)
    bob.on("2026-09-02").append(path, "They have a sauna.")
    hit = bob.recall("When does Acme pay?").hits[0]
    assert (hit.snippet, hit.line_author, hit.date) == (newer, "bob", date(2026, 9, 1))
    assert [(q.text, q.author, q.date) for q in hit.related] == [
        ("Acme pays net 30.", "alice", date(2026, 3, 2))
    ]


def test_a_property_leads_over_an_older_line(alice):
    alice.write("Export.md", "---\nowner: bob\nstatus: blocked\nsize: 3\n---\nDave owns it.\n")
    hit = alice.recall("Who owns the export?").hits[0]
    assert (hit.snippet, [q.text for q in hit.related]) == ("owner: bob", ["Dave owns it."])
    assert hit.properties == {"owner": "bob", "status": "blocked"}


def test_why_gets_the_reason_and_not_a_date_line(alice):
    text = "# 18. Use RDS\n\nDate: 2017-08-01\n\n## Status\n\nAccepted\n\n## Context\n\n"
    alice.write("0018-use-rds.md", text + "Patching our own servers takes a week each month.\n")
    assert alice.recall("Why did we choose RDS?").hits[0].snippet.startswith("Patching")
    assert not alice.recall("RDS").hits[0].snippet.startswith("Date")


def test_the_line_after_the_one_that_matches_is_shown_too(alice):
    filler = "Ann: Nothing of note was said here at all.\n" * 40
    alice.write("Talk.md", f"{filler}Ann: Where is the walrus?\nBen: In the bath.\n{filler}")
    snippet = alice.recall("Where is the walrus?").hits[0].snippet
    assert "Ann: Where is the walrus? Ben: In the bath." in snippet
    assert len(snippet) <= 1400


def test_of_two_like_lines_the_one_by_the_person_who_is_asked_about_leads(alice):
    filler = "Eve: Nothing of note was said here at all.\n" * 40
    lines = ("Ann: The walrus that Ben likes is too big.", "Ben: The walrus is fine as it is.")
    alice.write("Talk.md", filler.join(f"{line}\n" for line in ("", *lines, "")))
    snippet = alice.recall("What does Ben make of the walrus?").hits[0].snippet
    assert snippet.index(lines[1]) < snippet.index(lines[0])


def test_one_small_word_and_accents_show_that_a_question_is_not_english(alice):
    alice.write("Soru.md", "Hangi oda?")
    alice.write("Dil.md", "Sözleşmenin dili Latince.")
    assert paths(alice, "Sözleşme hangi dilde?") == ["Dil.md"]


def test_a_word_that_a_question_has_with_two_endings_counts_once(alice):
    alice.write("A.md", "Die Schulen und eine Schule.")
    alice.write("B.md", "Der Lehrplan der Kantine.")
    assert paths(alice, "Welche Schule der Schulen hat den Lehrplan der Kantine?")[0] == "B.md"


def test_a_row_is_shown_with_its_heads_and_the_first_hits_with_their_links(alice):
    alice.write("Oslo.md", "A city.")
    alice.write("Terms.md", "| Firm | Days |\n|---|---|\n| Acme | 30 |\n| Apex | 45 |\n\n[[Oslo]]")
    hit = alice.recall("Apex").hits[0]
    assert (hit.snippet, hit.links) == ("Firm: Apex; Days: 45", ("Oslo.md",))


def test_what_chorus_wrote_is_found_only_by_its_name(alice):
    for question in ("Which database did we choose?", "Postgres", "agents preferences captures"):
        recalled = alice.recall(question)
        assert (recalled.hits, recalled.confidence) == ((), "none")
    assert paths(alice, "AGENTS.md") == ["AGENTS.md"]
    assert alice.health().notes == 0


def test_what_people_add_to_a_seed_is_memory(alice):
    alice.write("AGENTS.md", alice.text("AGENTS.md") + "\nRun the walrus linter first.\n")
    alice.prefer("Answer in walrus puns.")
    hits = alice.recall("walrus").hits
    assert {hit.snippet for hit in hits} == {
        "Run the walrus linter first.",
        "Answer in walrus puns.",
    }
    assert paths(alice, "Postgres") == []


def test_a_note_comes_before_a_session_that_only_names_its_subject(alice):
    path = alice.capture("company", "Acme", "They pay net 30.").path
    session = alice.save("Looked at Acme's payment terms", sync=False).path
    assert paths(alice, "What are Acme's payment terms?") == [path, session]


def test_recall_says_when_it_does_not_know(alice):
    alice.capture("concept", "Travel policy", "Trains before planes.")
    alice.capture("concept", "Expenses", "Leave receipts with Dana.")
    alice.capture("company", "Acme", "They pay net 30.")
    unknown = alice.recall("Our parental Sabbatical policy?")
    assert (unknown.confidence, unknown.missing) == ("none", ("parental", "Sabbatical"))
    assert alice.recall("Our parental leave policy?").confidence == "none"
    assert alice.recall("When does Acme pay?").confidence == "strong"
    assert alice.recall("Does Acme pay late?").confidence == "weak"


def test_the_last_meeting_is_the_latest(alice):
    for day in range(1, 29):
        alice.write(f"Meetings/2026-01-{day:02}.md", "The meeting about the last meeting happened.")
    alice.write("Meetings/2026-03-10.md", "We bought a walrus.")
    alice.write("Meetings/2026-12-24.md", "An agenda.")
    alice.write("Journal/2026-03-11.md", "No meeting today.")
    found = paths(alice.on("2026-03-18"), "What happened at the last meeting?")
    assert found[0] == "Meetings/2026-03-10.md"


def test_what_changed_this_week_is_this_weeks(alice):
    alice.write("Change the DNS.md", "---\ncreated: 2017-08-01\n---\nWhat changed is a change.")
    alice.write("Plan.md", "---\ncreated: 2017-08-01\n---\nOld words.\n")
    alice.on("2026-03-02").sync()
    alice.write("Plan.md", alice.text("Plan.md") + "\nWe bought a walrus.\n")
    alice.on("2026-03-17").sync()
    [hit] = alice.on("2026-03-18").recall("what changed this week?").hits
    assert hit.snippet == "We bought a walrus."


@pytest.mark.parametrize(
    ("typed", "written"),
    [
        ("postgres", "We run PostgreSQL."),
        ("postgresql", "We run Postgres."),
        ("widgets", "Call refreshWidgets first."),
        ("user", "Call getUserName first."),
        ("refreshWidgets", "Call refresh_widgets first."),
        ("1.4.21", "We pinned v1.4.21."),
        ("v1.4", "We pinned 1.4.21."),
        ("цена", "Наши цены выросли."),
        ("اسفي", "مدينة آسفي"),
        ("Vertrag", "Der Mietvertrag endet."),
        ("Wann endet der Mietvertrag?", "Ein Vertrag."),
        ("email", "Send an e-mail."),
        ("e-mail", "Send an email."),
        ("toplantı", "Toplantılarımız kısadır."),
    ],
)
def test_words_are_found_as_people_type_them(alice, typed, written):
    alice.write("wanted.md", written)
    alice.write("other.md", "Versions 21.4.1 and 1.21, or 4 of 21.")
    assert paths(alice, typed) == ["wanted.md"]


def test_a_daily_note_in_nested_folders_has_its_date(alice):
    daily = '{"path": "Days/<date>.md", "date_format": "YYYY/MM/DD"}'
    alice.write("_agent/routing.json", f'{{"kinds": {{"daily": {daily}}}}}')
    for day in ("2026/03/04", "2026/03/09"):
        alice.write(f"Days/{day}.md", "walrus")
    [hit] = alice.recall("walrus", since="2026-03-05").hits
    assert (hit.path, hit.date) == ("Days/2026/03/09.md", date(2026, 3, 9))


def test_a_newer_value_of_another_thing_does_not_lead(alice):
    alice.on("2026-03-02").capture("concept", "Servers", "The staging server runs on port 8080.")
    alice.on("2026-09-01").append("Servers", "The production server runs on port 443.")
    assert "8080" in alice.recall("staging port").hits[0].snippet
    assert alice.lint().findings == ()


def test_a_part_that_is_said_to_be_superseded_comes_after_its_successor(alice):
    table = "The printers have these addresses:\n\n|Floor|Address|\n|-|-|\n|Attic|{}|\n|Cellar|3|\n"
    signpost = "**These addresses have been superseded by [the move](Move.md).**\n\n"
    old = f"## Toner\n\nWe buy toner in bulk.\n\n## Network\n\n{signpost}{table.format(17)}"
    alice.write("Printers.md", old)
    alice.write("Move.md", table.format(42))
    new, old = alice.recall("What address has the attic printer?").hits
    assert (new.path, new.snippet, new.superseded) == (
        "Move.md",
        "Floor: Attic; Address: 42",
        False,
    )
    assert (old.superseded, old.superseded_by) == (True, "Move.md")
    assert not alice.recall("toner").hits[0].superseded


def test_hits_that_lack_the_thing_asked_about_give_no_confidence(alice):
    alice.write("Database.md", "We run version 17 of Postgres.")
    assert alice.recall("Which Kafka version do we run?").confidence == "none"
    assert alice.recall("Which Postgres version do we run?").confidence == "strong"


def test_the_section_that_is_asked_about_leads_over_a_newer_one(alice):
    body = "## Production\n\n- Backups: daily\n- Region: Oslo\n\n## Staging\n\n- Region: Leeds"
    alice.on("2026-06-10").capture("reference", "Ops", body)
    alice.on("2026-06-11").append("Ops", "Backups: none", heading="Staging")
    hit = alice.recall("production backups").hits[0]
    assert (hit.heading, hit.snippet) == ("Production", "Backups: daily; Region: Oslo")
    assert ("Staging", "Backups: none") in [(each.heading, each.text) for each in hit.related]


def test_news_of_the_notes_subject_leads_from_any_section(alice):
    body = "## Billing\n\nAcme pays net 30.\n\n## People\n\nDana buys."
    alice.on("2026-06-10").capture("company", "Acme", body)
    alice.on("2026-06-11").append("Acme", "They pay net 45.")
    assert alice.recall("Acme billing: when do they pay?").hits[0].snippet == "They pay net 45."


def test_a_property_leads_over_a_column_of_its_name(alice):
    alice.on("2026-06-10").capture("project", "SSO rollout", set={"owner": "alice"})
    alice.on("2026-06-11").append("SSO rollout", "|Item|Owner|\n|-|-|\n|Okta SSO|dana|")
    assert alice.recall("who owns the SSO rollout?").hits[0].snippet == "owner: alice"


@pytest.mark.parametrize("word", ["Marketing", "Decorations", "Junk"])
def test_a_word_that_starts_like_a_month_makes_no_date_of_its_line(alice, word):
    alice.write("Budget.md", f"# Budget\n\nApproved by the board.\n\n## Lines\n\n- {word}: 5000\n")
    assert f"{word}: 5000" in alice.recall(f"{word} budget").hits[0].snippet
