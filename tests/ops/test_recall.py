from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chorus.errors import LimitExceeded, UnknownKind, UsageError
from tests.team import Member, git, sync_all


@pytest.fixture(autouse=True)
def by_words_alone(home, monkeypatch):
    monkeypatch.setenv("CHORUS_SEMANTIC", "off")


def paths(member, query, **filters):
    return [hit.path for hit in member.recall(query, **filters).hits]


def test_a_hit_shows_the_passage_that_answers(alice):
    text = "\ufeff---\ntags: [x]\n---\n# Acme\nA client.\n\n## Terms\nThey pay within 45 days.\n"
    alice.write("Acme.md", text.replace("\n", "\r\n"))
    hit = alice.recall("When does Acme pay?").hits[0]
    assert (hit.path, hit.heading, hit.line) == ("Acme.md", "Terms", 8)
    assert hit.snippet == "They pay within 45 days."


def test_a_hit_shows_the_property_that_answers(alice):
    alice.write("Alien.md", "---\nyear: 1979\ndirector:\n  - Ridley Scott\n---\nScary.\n")
    hit = alice.recall("films by Ridley Scott").hits[0]
    assert (hit.snippet, hit.line) == ("director: Ridley Scott", 3)
    assert alice.recall("Alien").hits[0].snippet == "Scary."


def test_words_that_stand_together_beat_words_far_apart(alice):
    filler = "Nothing of note.\n" * 10
    alice.write("a.md", f"The harbour is calm.\n{filler}Our crane is red.\n")
    alice.write("b.md", f"It is calm.\n{filler}Our harbour crane is red.\n")
    assert paths(alice, "harbour crane") == ["b.md", "a.md"]


@pytest.mark.parametrize("query", ["Night Owl", "night-owl", "Night Owl.md", "The Who"])
def test_an_exact_name_or_alias_comes_first(alice, query):
    alice.write("Night Owl.md", "---\naliases: [The Who]\n---\nA band.")
    alice.write("Night owl facts.md", "night owl, the who\n" * 20)
    assert paths(alice, query)[0] == "Night Owl.md"


def test_knowledge_outranks_templates(alice):
    alice.write("99 Templates/Retrospective.md", "# Retrospective\nretrospective of {{date}}")
    alice.write("Sprint 4.md", "Long talk. " * 30 + "The retrospective ran late. A decision.")
    assert paths(alice, "retrospective")[0] == paths(alice, "decision")[0] == "Sprint 4.md"


def test_a_template_is_found_by_who_asks_for_one(alice):
    alice.write(".obsidian/templates.json", '{"folder": "Vorlagen"}')
    alice.write("Vorlagen/Standup Template.md", "standup standup")
    alice.write("Monday.md", "Long talk. " * 30 + "The standup ran late.")
    assert paths(alice, "standup")[0] == "Monday.md"
    assert paths(alice, "a template for standups")[0] == "Vorlagen/Standup Template.md"


def test_freshness_and_links_break_ties(alice):
    for name, day in (("a", "2020-01-01"), ("b", "2020-01-01"), ("c", "2026-01-01")):
        alice.write(f"{name}.md", f"---\nupdated: {day}\n---\nwalrus")
    alice.write("hub.md", "[[b]]")
    assert paths(alice.on("2026-01-02"), "walrus") == ["c.md", "b.md", "a.md"]
    forgetful = Member.at(alice.root, "alice", today="2026-02-01", half_life=1)
    assert paths(forgetful, "walrus")[0] == "b.md"


def test_a_period_in_the_question_picks_the_note(alice):
    for day in range(1, 29):
        alice.write(f"2026-01-{day:02}.md", "walrus walrus")
        alice.write(f"2026-05-{day:02}.md", "walrus walrus")
    alice.write("Outage.md", "This is what happened.")
    alice.write("2026-03-10.md", "A walrus came by, among other animals.")
    assert paths(alice, "walrus in March", limit=1) == ["2026-03-10.md"]
    assert paths(alice.on("2026-03-18"), "what happened last week?") == ["2026-03-10.md"]


def test_any_script_and_any_form_of_a_word_is_found(alice):
    notes = {
        "缓存": "我们决定使用缓存",
        "猫": "わたしの黒猫",
        "会議": "明日の会議室",
        "ประชุม": "วันนี้มีการประชุมทีม",
        "회의": "내일 회의에서",
        "заметка": "много заметок",
        "zurich": "Büro in Zürich",
        "buy": "She bought it",
        "kuber": "Kubernetes",
        "psotgres": "Postgres",
        "invoces": "an invoice",
        "guin": "---\nauthor: Le Guin\n---\n",
    }
    for number, text in enumerate(notes.values()):
        alice.write(f"n{number}.md", text)
    for number, query in enumerate(notes):
        assert paths(alice, query)[0] == f"n{number}.md", query


def test_a_guess_at_a_typo_is_owned_up_to(alice):
    alice.write("a.md", "Postgres")
    assert "psotgres" in alice.recall("psotgres").notices[0]
    assert alice.recall("postgres").notices == ()


def test_a_word_that_exists_and_a_number_are_not_corrected(alice):
    alice.write("a.md", "trail build41")
    alice.write("b.md", "trial")
    assert (paths(alice, "trial"), paths(alice, "build42")) == (["b.md"], [])


def test_no_text_is_query_syntax(alice):
    alice.write("a.md", "docker-compose")
    for query in ("docker-compose", 'docker AND "', "title:docker", "(docker*", "NEAR(docker \0"):
        assert paths(alice, query)[0] == "a.md"
    for query in ("", " ", '"', "*", "?!", "\udc80"):
        assert paths(alice, query) == []

    @settings(max_examples=60)
    @given(st.text(max_size=30))
    def any_text(query):
        assert "a.md" in paths(alice, f"docker {query}", limit=50)

    any_text()


def test_bad_arguments_are_refused(alice):
    with pytest.raises(LimitExceeded, match="10,000"):
        alice.recall("x" * 10_001)
    with pytest.raises(UnknownKind, match="decision"):
        alice.recall("x", kind="decison")
    with pytest.raises(UsageError, match="not a date"):
        alice.recall("x", since="soon")
    with pytest.raises(UsageError, match="1 or more"):
        alice.recall("x", limit=0)


def test_filters(alice):
    decision = alice.on("2026-03-01").capture("decision", "One", "walrus", tags=["Sea/Ice"]).path
    alice.write("projects/own.md", "walrus #seal")
    alice.write("book.md", "---\ntype: Book\ncreated: 2020-01-01\n---\nwalrus")
    assert paths(alice, "walrus", kind="decision") == [decision]
    assert paths(alice, "walrus", kind="project") == ["projects/own.md"]
    assert paths(alice, "walrus", kind="book") == ["book.md"]
    assert paths(alice, "walrus", tag="#sea") == [decision]
    assert paths(alice, "walrus", tag=["sea", "seal"]) == []
    assert paths(alice, "walrus", since="2026-03-01") == [decision]
    assert paths(alice, "walrus", since=date(2026, 3, 2)) == []


def test_a_line_names_the_member_who_added_it(alice, bob):
    path = alice.capture("company", "Acme", "They farm walruses.").path
    sync_all(alice, bob)
    bob.on("2026-04-05").append(path, "They also keep quokkas.")
    hit = bob.recall("quokkas", author="Bob").hits[0]
    assert (hit.author, hit.line_author, hit.date) == ("alice", "bob", date(2026, 4, 5))
    assert bob.recall("walruses").hits[0].line_author is None
    assert paths(bob, "walruses", author="bob") == []
    assert "quokkas" in bob.recall("Acme", author="bob").hits[0].snippet


def test_a_shared_log_has_no_author_but_its_lines_do(alice, bob):
    alice.log("fed the walrus")
    bob.log("washed the walrus")
    sync_all(alice, bob)
    for member, verb in (("alice", "fed"), ("bob", "washed")):
        (hit,) = alice.recall("walrus", author=member).hits
        assert (hit.author, hit.line_author) == (None, member)
        assert hit.snippet.endswith(f"{verb} the walrus")


def test_peoples_own_notes_are_credited_to_who_committed_them(alice, bob):
    def author():
        return alice.recall("walrus").hits[0].author

    def commit(name, email):
        git(alice.root, "add", "-A")
        git(alice.root, "-c", f"user.name={name}", "-c", f"user.email={email}", "commit", "-qm.")

    alice.write("book.md", "---\nauthor: alice\n---\nwalrus")
    assert author() is None
    commit("Robert", "Rob@example.com")
    assert author() is None
    alice.edit("resources/people/bob.md", set={"git_emails": ["rob@example.com"]})
    assert author() == "bob"
    git(alice.root, "mv", "book.md", "moved.md")
    commit("Alice", "a@example.com")
    assert author() == "bob"
    (alice.root / "moved.md").unlink()
    commit("Alice", "a@example.com")
    assert paths(alice, "walrus") == []
    alice.write("moved.md", "another walrus")
    alice.log("something else")
    author()
    commit("Alice", "a@example.com")
    assert author() == "alice"


def test_a_superseded_note_is_marked_and_follows_its_successors(alice):
    old = alice.capture("decision", "Use MySQL", "It is what we know.").path
    newer = alice.capture("decision", "Adopt Postgres", "Row locks.", supersedes=old).path
    newest = alice.capture("decision", "Go serverless", "Less work.", supersedes=newer).path
    hits = alice.recall("Use MySQL", kind="decision").hits
    assert [(hit.path, hit.superseded, hit.superseded_by) for hit in hits] == [
        (newest, False, None),
        (newer, True, newest),
        (old, True, newer),
    ]


def test_notes_that_supersede_each_other_are_both_found(alice):
    alice.write("a.md", '---\nsuperseded_by: "[[b]]"\n---\nwalrus')
    alice.write("b.md", '---\nsuperseded_by: "[[a]]"\n---\nwalrus')
    assert sorted(paths(alice, "walrus")) == ["a.md", "b.md"]


def test_private_notes_and_other_members_inboxes_are_recalled(alice, bob):
    inbox = bob.inbox_add("call the walrus").path
    sync_all(bob, alice)
    alice.write("private/diary.md", "walrus")
    assert set(paths(alice, "walrus")) == {inbox, "private/diary.md"}
