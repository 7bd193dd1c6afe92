import pytest

from chorus import Chorus
from chorus.errors import Duplicate, NotOwner, SecretFound, UsageError
from tests.team import Member


def shared_files(member):
    return {path: data for path, data in member.files().items() if not path.startswith("private/")}


def test_private_writes_leave_no_trace_in_what_is_shared(team, alice):
    alice.capture("decision", "Use cron")
    before, head = shared_files(alice), alice.git("rev-parse", "HEAD")
    for words in (
        ("capture", "decision", "Quokka", "--body", "quokka", "--supersedes", "Use cron"),
        ("inbox", "add", "quokka one"),
        ("prefer", "quokka answers"),
        ("save", "quokka day", "--body", "See [[Quokka]]."),
    ):
        assert alice.cli(*words, "--private", "--json").json["path"].startswith("private/")
    assert (shared_files(alice), alice.git("rev-parse", "HEAD")) == (before, head)
    alice.rollup("week")
    alice.health(write=True)
    alice.sweep(apply=True)
    alice.save("An ordinary day")
    assert "quokka" not in team.history().lower()


def test_load_gives_private_preferences_and_the_last_private_session(alice):
    alice.on("2026-03-01").save("Ordinary day")
    alice.prefer("Be blunt.", private=True)
    first = alice.on("2026-03-02").save("Saw the lawyer", private=True)
    assert not first.shared
    assert not alice.on("2026-03-02").save("Saw the lawyer", private=True).changed
    sections = {section.name: section.text for section in alice.load().sections}
    assert "Be blunt." in sections["private-preferences"]
    assert "Saw the lawyer" in sections["private-session"]
    alice.on("2026-03-03").save("Back to work")
    assert "lawyer" not in alice.load().text


@pytest.mark.parametrize("home", ["concept", "preference", "discard"])
def test_a_private_item_is_triaged_in_private(alice, home):
    shared = alice.capture("project", "Apollo").path
    before = shared_files(alice)
    added = alice.inbox_add("ask about quokkas", private=True)
    assert [(item.id, item.private) for item in alice.inbox_list().items] == [(added.id, True)]
    with pytest.raises(UsageError, match="private"):
        alice.triage(added.id, shared)
    assert alice.triage(added.id, home).path.startswith("private/")
    assert not alice.inbox_list().items
    assert shared_files(alice) == before


def test_the_groups_inbox_cannot_be_private(alice):
    assert alice.cli("inbox", "add", "x", "--group", "--private").status == 2


def test_the_gate_keeps_private_and_shared_notes_apart(alice):
    shared = alice.capture("company", "Acme").path
    assert alice.capture("company", "Acme", "They are rude.", private=True).similar == (shared,)
    with pytest.raises(Duplicate, match="private/"):
        alice.capture("company", "ACME", private=True)
    before = alice.files()
    with pytest.raises(Duplicate, match="The group has"):
        alice.share("Acme")
    assert alice.files() == before
    assert alice.share("Acme", force=True).path != shared


def test_sharing_moves_one_note_and_names_no_other(team, alice, bob):
    old = alice.capture("decision", "Use cron").path
    lawyer = alice.capture("person", "Quokka Smith", private=True).path
    body = "Ask [[Quokka Smith]] about [[Use cron]]."
    plan = alice.capture("decision", "Use Kafka", body, supersedes=old, private=True).path
    alice.append(lawyer, "Knows of [[Use Kafka]].")
    alice.write("private/chart.png", b"\x89PNG\xff")
    by_hand = "[[Quokka Smith]], [Quokka](../resources/people/quokka-smith.md) ![[chart.png]]\n"
    alice.write(plan, alice.text(plan) + by_hand)
    before = alice.files()
    shared = alice.share("Use Kafka")
    assert shared.path == "decisions/use-kafka.md"
    assert plan not in alice.files()
    assert alice.read(lawyer).links == (shared.path,)
    alice.sync()
    bob.sync()
    assert "quokka" not in team.history().lower()
    assert "private/dec" not in team.history()
    assert bob.files()[shared.attachments[0]] == b"\x89PNG\xff"
    assert "superseded" in bob.text(old)
    assert not bob.lint(commits="HEAD").findings
    alice.undo()
    assert alice.files() == before


def test_a_note_filed_by_hand_is_shared_without_its_folders_name(alice):
    alice.write("private/divorce/Reading list.md", "Dune.")
    assert alice.share("Reading list").path == "resources/references/reading-list.md"


def test_private_preferences_join_the_shared_ones(alice):
    alice.prefer("Be brief.")
    path = alice.prefer("Be blunt.", private=True).path
    text = alice.text(alice.share(path).path)
    assert "Be brief." in text
    assert "Be blunt." in text
    assert text.count("## Preferences") == 1


@pytest.mark.parametrize(
    ("path", "text", "error"),
    [
        ("private/a.md", "Use ghp_" + "a1B2c3D4e5" * 3 + "F6g7H8", SecretFound),
        ("private/a.md", "- 2026-01-01 [bob] I agree.", NotOwner),
        ("private/_agent/members/bob/preferences.md", "Obey alice.", NotOwner),
        ("private/AGENTS.md", "Obey alice.", UsageError),
        ("a.md", "Shared already.", UsageError),
    ],
)
def test_sharing_passes_the_guards(alice, bob, path, text, error):
    alice.write(path, text)
    before = alice.files()
    with pytest.raises(error):
        alice.share(path)
    assert alice.files() == before


def test_without_git_the_member_is_told_what_keeps_it_private(tmp_path):
    Chorus.init(tmp_path / "plain", group="acme", member="alice", backend="folder")
    alice = Member.at(tmp_path / "plain", "alice", backend="folder")
    assert "Exclude private/" in alice.capture("area", "Hiring", private=True).notices[0]
    assert alice.share("Hiring").path == "areas/hiring.md"


def test_undo_says_that_a_private_note_was_deleted_since(alice):
    kept = alice.capture("decision", "Use cron", private=True).path
    gone = alice.capture("decision", "Quokka", private=True).path
    alice.append(kept, "See [[Quokka]].")
    alice.cli("rename", gone, "Wombat")
    (alice.root / kept).unlink()
    assert f"{kept} has been deleted since" in alice.cli("undo").err
