"""What each release stored. Never edit those files: every later version must open them."""

import shutil
from datetime import date
from pathlib import Path

from chorus import Chorus
from chorus.config import resolve
from chorus.config.files import config_file
from eval.rest_server import RestServer
from tests.agents.sessions import repository
from tests.signing import needs_ssh_keygen
from tests.team import files_of, git, write

STORED = Path(__file__).with_name("schema-5")
VERSION_1_1 = STORED.with_name("version-1.1")


def test_the_vault_opens_whole_through_the_config_file(home):
    shutil.copytree(STORED / "vault", home / "vault")
    write(home, config_file(), (STORED / "config.json").read_bytes())
    memory = Chorus.open(today="2026-01-15")

    context = memory.load().text
    for words in ("Alice likes tea.", "Billing", "Chose the database", "Europe/Berlin"):
        assert words in context
    assert memory.recall("version 17").hits[0].line_author == "bob"
    assert memory.read("The database").author == "alice"
    assert "decisions/use-postgres.md" in [h.superseded_by for h in memory.recall("mysql").hits]
    assert [item.id for item in memory.inbox_list().items] == ["9dfced88"]
    assert memory.lint(strict=True).passed
    assert files_of(home / "vault") == files_of(STORED / "vault")

    assert memory.capture("recipe", "Soup").path == "food/soup.md"
    assert memory.conflicts("Apollo", keep="bob").settled == 1
    assert memory.read("Apollo").text.rstrip().endswith("We ship on Friday.")


def test_the_queue_replays(tmp_path):
    with RestServer(shutil.copytree(STORED / "vault", tmp_path / "hosted")) as server:
        config = resolve(member="carol", **server.settings)
        shutil.copytree(STORED / "queue", config.state / "queue")
        assert Chorus(config).sync().pushed == 5
    hosted = b"".join(files_of(server.root).values()).decode()
    for words in (
        "[bob] Cut short.",
        "Queued.",
        "[bob] queued line",
        "queued item",
        "reviewed: true",
    ):
        assert hosted.count(words) == 1


def test_every_operation_that_the_first_release_could_queue_replays(tmp_path):
    with RestServer(shutil.copytree(STORED / "vault", tmp_path / "hosted")) as server:
        config = resolve(member="carol", **server.settings)
        shutil.copytree(STORED.with_name("queue-1"), config.state / "queue")
        assert Chorus(config).sync().notices == ()
    assert list((config.state / "queue").iterdir()) == []
    hosted = {path: data.decode() for path, data in files_of(server.root).items()}
    expected = {
        "resources/concepts/backlog.md": ["then edited", "size: 3", "Waiting line", "by append"],
        "decisions/use-postgres.md": ["status: superseded"],
        "journal/daily/2026-01-16.md": ["[bob] queued by log", "Queued by save"],
        "inbox/captures/group.md": ["queued for the group"],
        "_agent/members/bob/current-context.md": ["Queued as a scope"],
        "_agent/members/bob/preferences.md": ["Queued as a preference"],
        "resources/concepts/queued-by-triage.md": ["author: bob"],
        "resources/concepts/queued-by-rename.md": ["Queued by reflect", "Queued to be merged"],
        "projects/apollo.md": ["\nWe ship on Friday."],
        "journal/weekly/2026-W03.md": ["queued by log"],
        "_agent/health/health-by-bob.md": ["Vault health"],
    }
    for path, passages in expected.items():
        assert [words for words in passages if words not in hosted[path]] == [], path


def clone_of_version_1_1(folder):
    git(folder.parent, "clone", "-q", str(VERSION_1_1 / "vault.bundle"), str(folder))
    return folder


def test_what_version_1_1_stored_opens_whole_with_its_history(home):
    before = files_of(clone_of_version_1_1(home / "vault"))
    write(home, config_file(), (VERSION_1_1 / "config.json").read_bytes())
    memory = Chorus.open(today="2026-09-02")

    [terms] = memory.recall("when does Acme pay?", limit=1).hits
    assert (terms.line_author, terms.since) == ("bob", date(2026, 7, 1))
    assert [(old.text, old.author) for old in terms.replaced] == [("Acme pays net 30.", "alice")]
    assert not memory.recall("Oslo cheese").hits
    assert memory.recall("jobs queue").hits[0].date == date(2020, 5, 4)
    assert memory.recall("chose the database").hits[0].path == "Days/2026/03-02.md"
    assert [(t.text, t.assignee) for t in memory.task_list().tasks] == [("Book a room", "bob")]
    assert memory.task_list(done=True).tasks[0].reply == "eu-west-1"
    assert [each.member for each in memory.members().members if not each.active] == ["carol"]
    in_project = Chorus.open(workdir=repository(home / "code"))
    assert in_project.scope().scope == "Closing March"
    assert memory.lint(strict=True).passed
    assert files_of(home / "vault") == before


@needs_ssh_keygen
def test_what_version_1_1_signed_is_still_verified(home):
    memory = Chorus.open(clone_of_version_1_1(home / "vault"), member="bob")
    assert {c.member for c in memory.history("Acme").changes if c.verified} == {"alice"}


def test_the_queue_of_version_1_1_replays(tmp_path):
    hosted = clone_of_version_1_1(tmp_path / "hosted")
    with RestServer(hosted) as server:
        config = resolve(member="carol", **server.settings)
        shutil.copytree(VERSION_1_1 / "queue", config.state / "queue")
        assert Chorus(config).sync().pushed == 6
    texts = b"".join(files_of(hosted).values()).decode()
    for words in (
        "2026-09-02 [bob] Acme pays net 60.",
        "by bob: queued",
        "Queued task @alice 📅 2026-10-01",
        "[x] 2026-03-02 [alice] Book a room @alice",
        "Queued reply",
        "owner: alice",
    ):
        assert texts.count(words) == 1, words
