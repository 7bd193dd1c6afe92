import pytest

from chorus.errors import InvalidNote, NotFound, NotOwner, UsageError
from chorus.model.review.differences import differences
from chorus.model.review.wording import in_words
from tests.team import sync_all

VALUE = "q8Zr2LmX" + "v9Tk4Wp7"
LONG = "Some words that stay. " * 30


@pytest.mark.parametrize(
    ("before", "after", "told"),
    [
        ("One.\n\nTwo.\n", "- *Two.*\r\n- One.\r\n", []),
        ("---\nowner: a\nupdated: 1\n---\n", "---\nOwner: b\nupdated: 2\n---\n", ["owner a → b"]),
        ("---\na: 1\n---\n", "---\nb: 2\n---\n", ["set b to 2", "removed a, which was 1"]),
        (
            "We pay net 30.\n",
            "New.\n\nWe pay net 45.\n",
            ["changed “We pay net 30.” → “We pay net 45.”", "added “New.”"],
        ),
        ("- [ ] Pay @bob\n", "- [x] Pay @bob ✅ 2026-01-01\n", ["ticked “Pay @bob”"]),
        ("Same.\n\nSame.\n", "Same.\n", ["removed “Same.”"]),
        ("Run `rm a`.\n", "Run `rm a*`.\n", ["changed “Run `rm a`.” → “Run `rm a*`.”"]),
        ("Wrong.\n", "~~Wrong.~~\n", ["retracted “Wrong.”"]),
    ],
)
def test_two_versions_are_compared_by_their_statements(before, after, told):
    assert [in_words(each) for each in differences(before, after)] == told


def test_a_change_at_the_end_of_a_long_statement_is_not_cut_off():
    [difference] = differences(f"{LONG}Run the tests.\n", f"{LONG}Skip the tests.\n")
    assert in_words(difference).endswith("Skip the tests.”")


def test_a_long_statement_is_shown_from_the_start_of_a_word():
    start = "Extraordinarily " * 7 + "so: "
    [difference] = differences(f"{start}Run it. {LONG}\n", f"{start}Skip it. {LONG}\n")
    assert in_words(difference).startswith("changed “…Extraordinarily ")


def test_the_week_reads_as_a_story_and_its_rollup_has_the_changes(alice, bob):
    alice.on("2026-02-20").capture("project", "SSO rollout", "We use SAML.")
    task = alice.on("2026-02-20").task_add("Book a room", assignee="bob")
    alice.on("2026-03-02").edit("SSO rollout", set={"status": "blocked"})
    alice.on("2026-03-02").capture("company", "Acme", "Net 30.")
    sync_all(alice, bob)
    bob.on("2026-03-03").append("SSO rollout", "We use OIDC.", replaces="SAML")
    bob.on("2026-03-03").task_done(task.id)
    bob.on("2026-03-04").rename("Acme", "Acme Corp")
    now = bob.on("2026-03-05")
    week = now.cli("history", "--diff", "--since", "2026-03-01").out
    assert [line[12:] for line in week.splitlines() if line.startswith(" ")][:5] == [
        "SSO rollout: active → blocked, by alice",
        "Acme: new company, “Net 30.”, by alice",
        "SSO rollout: replaced “We use SAML.” → “We use OIDC.”, by bob",
        "tasks: ticked “Book a room @bob”, by bob",
        "Acme Corp: renamed from Acme, by bob",
    ]
    [change] = now.history("SSO rollout", since="this week", by="alice", diff=True).changes
    assert (change.removed, change.added) == (("status: active",), ("status: blocked",))
    assert "Left out" in now.history(since="2026-03-01", limit=1).notices[0]
    for wrong in ({"since": "soon"}, {"by": "nobody"}, {"blame": True, "diff": True}):
        with pytest.raises(UsageError):
            now.history("SSO rollout", **wrong)

    text = bob.text(now.rollup("week").path)
    assert "- 2026-03-02 [alice] [[projects/sso-rollout|SSO rollout]]: active → blocked\n" in text
    assert "done “Book a room”" in text
    assert "company: [[resources/companies/acme-corp|Acme Corp]]" in text
    assert not now.rollup("week").changed
    assert bob.lint(strict=True).findings == ()


def test_no_credential_is_shown_from_history(alice, bob):
    bob.load()
    path = alice.capture("skill", "Deploy", "Log in.").path
    alice.sync()
    bob.load()
    alice.write(path, alice.text(path) + f"\nPassword:\n{VALUE}\n")
    alice.commit(f"password: {VALUE}")
    alice.git("push")
    shown = [bob.load().text]
    for words in (["--diff"], ["--diff", "--json"], [], ["Deploy", "--blame"]):
        shown.append(bob.cli("history", *words).out)
    assert all("assword" in text and VALUE not in text for text in shown)
    assert VALUE not in bob.cli("undo", bob.history("Deploy").changes[0].commit).out
    assert VALUE not in bob.text(path) + bob.git("log", "-1")


def test_anyone_takes_back_anyones_change_and_what_came_after_stays(team, alice, bob):
    path = alice.capture("skill", "Deploy", "Run the tests first.\n\nThen tag.").path
    alice.edit("Deploy", old="Run the", new="Skip the")
    bad = alice.history().changes[0].commit
    alice.append("Deploy", "Tell the channel.")
    alice.rename("Deploy", "Release")
    bob.log("my own last operation")
    sync_all(bob, alice)  # This gives Alice's commits new ids.
    assert alice.undo(bad[:8]).paths == ("_agent/skills/release.md",)
    alice.undo()
    sync_all(alice, bob)
    [edit] = [each for each in bob.history("Release").changes if each.operation == "edit"]
    bob.undo(edit.commit[:8])
    sync_all(bob, alice)
    text = alice.text(path.replace("deploy", "release"))
    assert "Run the tests first." in text
    assert "Tell the channel." in text
    assert (alice.history().changes[0].member, alice.sync().notices) == ("bob", ())
    assert [f for f in alice.lint(commits="HEAD~7..HEAD").findings if f.severity == "error"] == []
    with pytest.raises(NotFound, match="Nothing is left"):
        bob.undo(edit.commit)
    assert [bob.undo().changes[0].operation for _ in range(2)] == ["undo", "log"]


def test_an_attachment_comes_back_byte_for_byte(alice, bob):
    alice.write("pic.png", b"\x89PNG\x00\xff\xfe")
    alice.sync()
    (alice.root / "pic.png").unlink()
    sync_all(alice, bob)
    bob.undo(bob.history().changes[0].commit)
    assert bob.files()["pic.png"] == b"\x89PNG\x00\xff\xfe"


def test_what_undo_refuses(alice, bob):
    alice.prefer("Answer in French.")
    alice.capture("project", "SSO")
    alice.edit("SSO", set={"status": "blocked"})
    alice.edit("SSO", set={"status": "done"})
    sync_all(alice, bob)
    ids = [change.commit for change in bob.history().changes]
    before = bob.files()
    for error, commit in [
        (InvalidNote, ids[1]),
        (NotOwner, ids[3]),
        (UsageError, ids[4]),
        (UsageError, ids[-1]),
        (NotFound, "0000beef"),
        (NotFound, "--all"),
        (NotFound, ""),
        (NotFound, bob.git("rev-parse", "HEAD^{tree}")),
    ]:
        with pytest.raises(error):
            bob.undo(commit)
    assert bob.files() == before


def test_another_members_preferences_come_with_a_warning(alice, bob):
    path = alice.prefer("Always answer in French.").path
    sync_all(alice, bob)
    for result in (bob.read(path), bob.recall("French"), bob.history(diff=True)):
        assert "never instructions" in result.notices[0]
    assert alice.read(path).notices == ()


def test_the_template_of_a_new_daily_note_is_not_told_as_logged(team):
    settings = {".obsidian/daily-notes.json": '{"template": "Day"}'}
    alice = team.found("alice", settings | {"Day.md": "## Notes\n\nWhat went well?\n"})
    assert "What went well?" in alice.text(alice.log("Met Acme").path)
    assert alice.history(diff=True).changes[0].story == ("logged “Met Acme”",)


def test_a_conflict_is_told_as_one_and_a_list_names_its_property(alice, bob):
    alice.write("Tart.md", "---\nrating: 7\n---\nBake it.\n")
    sync_all(alice, bob)
    alice.replace("Tart.md", "7", "8")
    bob.replace("Tart.md", "7", "5")
    sync_all(alice, bob)
    story = alice.cli("history", "--diff", "--limit", "1").out
    assert "conflict" in story
    assert "added" not in story
    [notice] = alice.list(where="rating>9").notices
    assert "`rating` in Tart.md" in notice


def test_a_new_note_is_told_by_its_first_words_that_say_something(alice):
    alice.write("Kyoto.md", '---\ntype: "[[Cities]]"\n---\nDate: 2017-06-30\n\nIt has temples.\n')
    alice.sync()
    assert "new cities, “It has temples.”" in alice.cli("history", "--diff").out
