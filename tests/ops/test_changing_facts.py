"""`append --replaces`, `forget`, and what a write says of the statements near it."""

from datetime import date

import pytest
import yaml

from chorus.errors import Ambiguous, InvalidNote, NotFound, UsageError
from chorus_scaffold import seed
from tests.team import Member, git, sync_all

MARCH, SEPTEMBER = date(2026, 3, 2), date(2026, 9, 1)


@pytest.fixture(autouse=True)
def by_words_alone(home, monkeypatch):
    monkeypatch.setenv("CHORUS_SEMANTIC", "off")


@pytest.fixture
def acme(alice, bob):
    body = "Acme farms walruses.\n\nAcme pays net 30."
    path = alice.on("2026-03-02").capture("company", "Acme", body).path
    sync_all(alice, bob)
    return path


def said(hit):
    return hit.snippet, hit.line_author or hit.author, hit.date


def test_a_replaced_statement_stays_struck_through_above_its_successor(acme, bob):
    bob.on("2026-09-01").append(acme, "Acme pays net 45.", replaces="NET 30")
    assert bob.text(acme).endswith(
        "Acme farms walruses.\n\n"
        "~~Acme pays net 30.~~ (alice, 2026-03-02; replaced 2026-09-01 by bob)\n\n"
        "- 2026-09-01 [bob] Acme pays net 45.\n"
    )
    for question in ("When does Acme pay?", "net 30"):
        hit = bob.recall(question).hits[0]
        assert said(hit) == ("Acme pays net 45.", "bob", SEPTEMBER)
        assert [tuple(vars(old).values()) for old in hit.replaced] == [
            ("Acme pays net 30.", "alice", MARCH, SEPTEMBER, None)
        ]
        assert hit.related == ()
    assert bob.lint(commits="HEAD~1..HEAD").findings == ()


def test_the_words_of_the_first_statement_find_the_last_of_a_chain(acme, alice, bob):
    bob.on("2026-09-01").append(acme, "Terms are six weeks.", replaces="net 30")
    sync_all(bob, alice)
    alice.on("2026-10-01").append(acme, "They settle up front.", replaces="six weeks")
    hit = alice.recall("net 30").hits[0]
    assert hit.snippet == "They settle up front."
    assert [(old.text, old.author) for old in hit.replaced] == [
        ("Terms are six weeks.", "bob"),
        ("Acme pays net 30.", "alice"),
    ]
    sync_all(alice, bob)
    assert bob.sync().notices == bob.lint(commits="HEAD~1..HEAD").findings == ()


def test_replacing_again_changes_nothing(acme, bob):
    for text in ("Acme pays net 45.", "Acme pays net 60, no longer net 45."):
        old = "net 45" if "60" in text else "net 30"
        assert bob.append(acme, text, replaces=old).changed
        assert not bob.append(acme, text, replaces=old).changed


def test_a_change_can_have_become_true_earlier(acme, bob):
    bob.on("2026-09-01").append(
        acme, "Acme pays net 45.", replaces="net 30", effective="1 July 2026"
    )
    hit = bob.recall("Acme pays").hits[0]
    assert (hit.date, hit.since, hit.replaced[0].until) == (SEPTEMBER, *[date(2026, 7, 1)] * 2)
    assert "net 30" in bob.recall("Acme pays", as_of="2026-06-30").hits[0].snippet
    assert bob.recall("Acme pays", as_of="2026-07-01").hits[0].snippet == "Acme pays net 45."


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"replaces": "net 3"}, NotFound, "is not there"),
        ({"replaces": "Acme"}, Ambiguous, "Acme farms walruses"),
        ({"replaces": "…"}, UsageError, "no words"),
        ({"replaces": "net 30", "effective": "soon"}, UsageError, "not a date"),
        ({"replaces": "net 30", "effective": "2999-01-01"}, UsageError, "not come yet"),
    ],
)
def test_a_bad_replacement_writes_nothing(acme, bob, arguments, error, message):
    head = git(bob.root, "rev-parse", "HEAD")
    with pytest.raises(error, match=message):
        bob.append(acme, "Acme pays net 45.", **arguments)
    assert (git(bob.root, "rev-parse", "HEAD"), git(bob.root, "status", "-s")) == (head, "")


def test_code_cannot_be_struck_through(alice):
    alice.write("a.md", "```\nport 80\n```\n")
    with pytest.raises(InvalidNote, match="chorus edit"):
        alice.append("a.md", "port 81", replaces="port 80")


def test_a_property_is_replaced_by_a_new_value_and_its_old_one_is_recorded(alice, bob):
    alice.write("Export.md", "---\ncreated: 2026-03-02\nowner: dave\n---\nNightly.\n")
    sync_all(alice, bob)
    with pytest.raises(UsageError, match="owner: "):
        bob.append("Export", "Bob has it.", replaces="dave")
    bob.on("2026-09-01").append("Export", "owner: bob", replaces="dave")
    hit = bob.recall("Who owns the export?").hits[0]
    assert said(hit) == ("owner: bob", "bob", SEPTEMBER)
    assert [(old.text, old.author) for old in hit.replaced] == [("owner: dave", "alice")]
    bob.forget("Export", text="owner: bob")
    assert bob.recall("Who owns the export?").hits[0].snippet == "owner: dave"


def test_two_members_who_replace_one_statement_while_apart_get_a_conflict(acme, alice, bob):
    alice.append(acme, "Acme pays net 45.", replaces="net 30")
    bob.append(acme, "Acme pays net 60.", replaces="net 30")
    sync_all(alice, bob)
    hit = alice.recall("When does Acme pay?").hits[0]
    shown = {(hit.snippet, hit.line_author or hit.author)} | {
        (q.text, q.author) for q in hit.related
    }
    assert hit.conflict
    assert shown == {("Acme pays net 45.", "alice"), ("Acme pays net 60.", "bob")}


def test_a_forgotten_statement_stays_in_the_note_and_leaves_recall(acme, bob):
    forgotten = bob.on("2026-09-01").forget(acme, text="walruses", reason="that is Apex")
    assert "erases nothing" in forgotten.notices[-1]
    struck = (
        "~~Acme farms walruses.~~ (alice, 2026-03-02; retracted 2026-09-01 by bob: that is Apex)"
    )
    assert struck in bob.text(acme)
    assert bob.recall("walruses").hits == ()
    assert "walruses" not in bob.recall("What does Acme farm?").hits[0].snippet
    [hit] = bob.recall("walruses", all=True).hits
    assert (hit.retracted, *said(hit)) == (True, "Acme farms walruses.", "alice", MARCH)
    assert not bob.forget(acme, text="walruses").changed
    bob.undo()
    assert said(bob.recall("walruses").hits[0])[1:] == ("alice", MARCH)


def test_forgetting_a_successor_puts_what_it_replaced_in_force_again(acme, bob):
    bob.append(acme, "Acme pays net 45.", replaces="net 30")
    bob.forget(acme, text="net 45")
    hit = bob.recall("When does Acme pay?").hits[0]
    assert "net 30" in hit.snippet
    assert (hit.line_author, hit.date, hit.replaced) == (None, MARCH, ())


def test_a_forgotten_note_leaves_recall_and_the_gate_and_frees_what_it_superseded(alice):
    old = alice.capture("decision", "Use MySQL", "It is the database we know.").path
    new = alice.capture("decision", "Adopt Mongo", "A web scale database.", supersedes=old).path
    alice.forget(new, reason="never agreed")
    [hit] = alice.recall("database").hits
    assert (hit.path, hit.superseded, hit.properties) == (old, False, {"status": "accepted"})
    assert "A web scale database." in alice.text(new)
    assert "retracted" in alice.read(new).notices[0]
    assert [hit.retracted for hit in alice.recall("Adopt Mongo", all=True).hits] == [True]
    assert alice.lint().findings == ()
    assert alice.capture("decision", "Adopt Mongo", "Agreed now.").path != new


def test_a_note_is_in_force_again_once_its_successor_is_deleted(alice):
    old = alice.capture("decision", "Use MySQL", "We know it.").path
    new = alice.capture("decision", "Adopt Mongo", "Web scale.", supersedes=old).path
    (alice.root / new).unlink()
    assert not alice.recall("MySQL").hits[0].superseded


def test_an_archived_note_is_found_only_with_all(alice):
    alice.write("a.md", "---\nstatus: Archived\n---\nwalrus")
    assert (len(alice.recall("walrus").hits), len(alice.recall("walrus", all=True).hits)) == (0, 1)


def test_a_write_names_the_statements_that_it_may_contradict(acme, bob):
    old = (acme, "Acme pays net 30.", "alice", MARCH)
    bob.capture("company", "Globex", "Globex makes lasers.")
    proposal = {"kind": "semantic", "title": "Late payers", "body": "Acme pays net 90."}
    for result in (
        bob.reflect([proposal]),
        bob.capture("meeting", "Call with Acme", "Acme pays net 60 from now on."),
        bob.append(acme, "net 45"),
    ):
        assert old in [(q.path, q.text, q.author, q.date) for q in result.related]
        assert all("walrus" not in each.text and "45" not in each.text for each in result.related)
    assert bob.append(acme, "Their office has a sauna.").related == ()
    assert old[1] not in [q.text for q in bob.append(acme, "net 50", replaces="net 30").related]


def test_a_shared_write_is_told_nothing_from_a_private_note(alice):
    alice.write("private/acme.md", "Acme pays net 30.")
    assert alice.capture("company", "Acme Corp", "Acme pays net 45.").related == ()


def test_lint_and_health_point_out_statements_that_disagree(acme, bob):
    bob.append(acme, "Acme pays net 45.")
    [finding] = bob.lint().findings
    assert (finding.rule, finding.severity) == ("statements-disagree", "warning")
    assert bob.health().disagreements == (acme,)
    bob.forget(acme, text="net 30")
    assert bob.lint().findings == bob.health().disagreements == ()


def test_all_of_it_works_in_a_plain_folder(tmp_path):
    from chorus import Chorus

    Chorus.init(tmp_path / "v", group="team", member="alice", backend="folder", today="2026-03-02")
    alice, bob = (
        Member.at(tmp_path / "v", name, backend="folder", today=day)
        for name, day in (("alice", "2026-03-02"), ("bob", "2026-09-01"))
    )
    path = alice.capture("company", "Acme", "Acme pays net 30.").path
    bob.append(path, "Acme pays net 45.", replaces="net 30")
    assert said(bob.recall("Acme pays").hits[0]) == ("Acme pays net 45.", "bob", SEPTEMBER)
    earlier = bob.recall("Acme pays", as_of="2026-08-31")
    assert said(earlier.hits[0]) == ("Acme pays net 30.", "alice", MARCH)
    assert "no git history" in earlier.notices[0]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_sweep_teaches_an_earlier_guide_the_form_and_keeps_what_people_added(alice, newline):
    current = alice.text("AGENTS.md")
    earlier = seed("earlier/guide.md")
    earlier = current[: current.index("A task or a")] + earlier[earlier.index("## Never") :]
    ours = ("## Never\n\n", "## Never\n\n- Feed the walrus.\n")
    alice.write("AGENTS.md", earlier.replace(*ours).replace("\n", newline))
    assert alice.recall("reword another member's line").hits == ()
    assert [repair.rule for repair in alice.sweep(apply=True).repairs] == ["guide"]
    expected = current.replace(*ours).replace("\n", newline)
    assert (alice.root / "AGENTS.md").read_bytes() == expected.encode()
    assert alice.sweep().repairs == ()


@pytest.mark.parametrize(
    "body",
    [
        "| Plan | Price |\n|---|---|\n| Basic | 10 |\n| Team | 40 |\n| Large | 90 |\n",
        "1. Basic costs 10\n2. Team costs 40\n3. Large costs 90\n",
    ],
)
def test_several_replacements_in_one_block_each_keep_their_own_successor(alice, body):
    alice.write("Prices.md", body)
    changes = {"40": "Team costs 45.", "10": "Basic costs 12.", "90": "Large costs 99."}
    for old, new in changes.items():
        alice.append("Prices", new, replaces=old)
    for old, new in changes.items():
        hit = alice.recall(old).hits[0]
        assert hit.snippet == new
        assert [old in each.text for each in hit.replaced] == [True]


def test_a_change_that_is_dated_before_the_old_statement_is_pointed_out(acme, bob):
    changed = bob.append(acme, "Acme pays net 45.", replaces="net 30", effective="2020-01-01")
    assert any("never having held" in notice for notice in changed.notices)


def test_history_tells_a_statement_that_is_back_in_force_from_a_new_one(acme, bob):
    bob.append(acme, "Acme pays net 45.", replaces="net 30")
    bob.forget(acme, text="net 45")
    assert "put “Acme pays net 30.” back in force" in bob.cli("history", "--diff", "--limit", 1).out


@pytest.mark.parametrize(("wrong", "right"), [("load > 5", "load < 5"), ("at +5", "at -5")])
def test_a_correction_of_a_sign_is_no_repeat(alice, wrong, right):
    path = alice.capture("concept", "Alarm", "Alert when it is slow.").path
    alice.append(path, f"Alert when {wrong}", replaces="Alert when")
    assert alice.append(path, f"Alert when {right}", replaces="Alert when").changed
    assert not alice.append(path, f"Alert when {right}", replaces="Alert when").changed
    assert alice.recall("alert").hits[0].snippet == f"Alert when {right}"


def test_a_replacement_that_differs_only_in_formatting_says_why_it_is_not_made(alice):
    path = alice.capture("concept", "Key", "The key is user_id.").path
    [notice] = alice.append(path, "The key is userid.", replaces="The key").notices
    assert "chorus edit" in notice


def test_a_retracted_note_stays_so_when_its_successor_comes_and_goes(alice):
    wrong = alice.capture("decision", "Use Mongo", "It is new.").path
    alice.forget(wrong, reason="wrong")
    notices = alice.forget(alice.capture("decision", "Pick Redis", supersedes=wrong).path).notices
    assert "status: retracted" in alice.text(wrong)
    assert "in force again" not in "".join(notices)


def test_sharing_a_retracted_note_supersedes_nothing(alice):
    valid = alice.capture("decision", "Use Postgres", "It is known.").path
    wrong = alice.capture("decision", "Pick Mongo", supersedes=valid, private=True).path
    alice.forget(wrong)
    alice.share(wrong)
    assert "superseded" not in alice.text(valid)


def test_a_replaced_list_keeps_the_commas_in_its_items(alice):
    alice.write("Deal.md", "---\nvendors: [Globex]\n---\nText.\n")
    alice.append("Deal", 'vendors: [[Lee, Al]], "Acme, Inc"', replaces="Globex")
    assert yaml.safe_load(alice.text("Deal.md").split("---")[1])["vendors"] == [
        "[[lee-al|Lee, Al]]",
        "Acme, Inc",
    ]


@pytest.mark.parametrize(
    ("old", "new"), [("[bob, carol]", "dave"), ("5", "77"), ('"[draft]"', "final")]
)
def test_a_property_that_is_in_force_again_has_its_type(alice, old, new):
    alice.write("Deal.md", f"---\nheld: {old}\n---\nText.\n")
    alice.append("Deal", f"held: {new}", replaces="held")
    alice.forget("Deal", text=new)
    assert yaml.safe_load(alice.text("Deal.md").split("---")[1])["held"] == yaml.safe_load(old)


def test_a_passage_that_overlaps_itself_is_ambiguous(alice):
    alice.write("Ports.md", "Ports 80 80 80\n")
    with pytest.raises(Ambiguous):
        alice.edit("Ports", old="80 80", new="80 443")


def test_what_a_backdated_fact_was_is_shown_from_the_day_it_began(acme, bob):
    bob.on("2026-12-01").append(acme, "Acme pays net 45.", replaces="30", effective="2026-07-01")
    bob.on("2026-12-01").append(acme, "Acme pays net 60.", replaces="45", effective="2026-10-01")
    assert bob.recall("Acme pays").hits[0].replaced[0].since == date(2026, 7, 1)
    assert "(bob, 2026-07-01 until 2026-10-01)" in bob.cli("recall", "Acme pays").out


def test_a_replacement_by_a_quote_of_two_lines_can_be_repeated(alice):
    alice.write("Deal.md", "- Cost is 100\n")
    quote = "> Cost is 200\n> for this year"
    changed = [alice.append("Deal", quote, replaces="Cost is").changed for _ in range(2)]
    assert changed == [True, False]
