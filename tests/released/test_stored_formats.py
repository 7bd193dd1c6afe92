"""What the first release stored. Never edit those files: every later version must open them."""

import shutil
from pathlib import Path

from chorus import Chorus
from chorus.config import resolve
from chorus.config.files import config_file
from eval.rest_server import RestServer
from tests.team import files_of, write

STORED = Path(__file__).with_name("schema-5")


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
