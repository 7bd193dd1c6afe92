# ruff: noqa: E501
import json
import os

import pytest

from chorus import Chorus
from chorus.errors import ReadOnly, StorageError
from tests.team import Member, cli, git, write

BARE = "---\nagent_written: true\n{}---\n# A title\n\n[[Acme Corp]]\n"


def test_sweep_previews_then_repairs_what_is_mechanical_once(alice):
    alice.capture("company", "Acme Corp")
    own = {"Mine.md": "[[Acme Corp]]", "projects/own.md": "---\na: 1\na: 2\n---\n"}
    planted = {
        "projects/no-author.md": BARE.format(""),
        "stray/lost.md": BARE.format("type: concept\nauthor: alice\n").replace("A title", "Lost"),
        "journal/daily/2026-01-02.md": "## Agent Log\n- 11:00 [alice] b\n## Agent Log\n- 10:00 [alice] a\n",
    }
    for path, content in (own | planted).items():
        alice.write(path, content)
    alice.git("add", "-A")
    alice.git("commit", "-m", "by hand")
    before = alice.files()

    preview = alice.sweep().repairs
    assert alice.files() == before
    assert alice.sweep(apply=True).repairs == preview
    assert alice.sweep(apply=True).repairs == ()
    assert {(f.rule, f.path) for f in alice.lint().findings} == {
        ("missing-author", "projects/no-author.md"),
        ("broken-link", "Mine.md"),
        ("invalid-frontmatter", "projects/own.md"),
    }
    assert "title: Lost" in alice.text("resources/concepts/lost.md")
    assert all(alice.text(path) == content for path, content in own.items())


SCHEMA_4 = {
    "_agent/chorus-vault.md": "---\nschema_version: 4 # old\n---\nMarker\n",
    "_agent/memory/semantic/operator-preferences.md": "---\nt: 12:30\n---\r\nBe brief.",
    "_agent/context/current-context.md": "## Scope\nBilling\n\n## Scope History\n",
    "_agent/heartbeat/last-session.md": "[[_agent/sessions/2026-01-02-0930-start]]\n",
    "inbox/captures/inbox.md": "- 2026-01-02: call Acme\n",
    "_agent/sessions/2026-01-02-0930-start.md": "We began. See [[operator-preferences]].\n",
    "Home.md": "[[inbox/captures/inbox|my inbox]]",
}


@pytest.fixture
def old(tmp_path):
    for path, content in SCHEMA_4.items():
        write(tmp_path / "old", path, content)
    git(tmp_path / "old", "init", "-q", "-b", "main")
    return Member.at(tmp_path / "old", "alice")


def test_migrate_previews_applies_and_can_be_repeated(old):
    with pytest.raises(ReadOnly, match="chorus migrate"):
        old.log("x")
    before = old.files()
    assert len(old.migrate().moves) == 5
    assert old.files() == before

    old.migrate(apply=True)
    assert (
        old.text("_agent/members/alice/preferences.md")
        == SCHEMA_4["_agent/memory/semantic/operator-preferences.md"]
    )
    assert "schema_version: 5 # old" in old.text("_agent/chorus-vault.md")
    assert old.lint().passed
    assert "broken-link" not in {finding.rule for finding in old.lint().findings}
    context = old.load().text
    assert all(words in context for words in ("Be brief.", "Billing", "We began.", "1 item"))
    after = old.files()
    assert old.migrate(apply=True).moves == ()
    assert old.files() == after
    old.save("Migrated")
    assert "0930-start" in old.text("_agent/members/alice/heartbeat.md")
    assert "Migrated" in old.load().text


def test_migrate_joins_a_file_that_the_member_already_has(old):
    old.write("_agent/members/alice/inbox.md", "- newer\n")
    old.migrate(apply=True)
    assert [item.text for item in old.inbox_list().items] == ["newer", "2026-01-02: call Acme"]


@pytest.mark.parametrize("failing_call", [1, 2, 3])
def test_an_interrupted_migration_can_be_run_again(old, mocker, failing_call):
    replace, calls = os.replace, iter(range(1, 1000))

    def flaky(*paths):
        if next(calls) == failing_call:
            raise OSError(28, "No space left on device")
        replace(*paths)

    old.recall("index")
    fault = mocker.patch("os.replace", flaky)
    with pytest.raises(StorageError):
        old.migrate(apply=True)
    mocker.stop(fault)
    old.migrate(apply=True)
    assert "retired-path" not in {finding.rule for finding in old.lint().findings}
    assert b"".join(old.files().values()).count(b"Be brief.") == 1


def failures(diagnosis):
    return {check.name: check.fix for check in diagnosis.checks if not check.ok}


def test_doctor_passes_a_sound_machine(alice):
    diagnosis = Chorus.doctor()
    assert (diagnosis.member, diagnosis.group, diagnosis.passed) == ("alice", "acme", True)
    assert {check.name for check in diagnosis.checks} >= {
        *("member", "group", "backend", "git", "remote", "obsidian-git", "index", "queue")
    }


def test_doctor_gives_each_failure_its_fix(team, alice):
    with team.outage():
        assert failures(Chorus.doctor()).keys() == {"remote"}
    assert "chorus init" in failures(Chorus.doctor(vault=team.folder))["vault"]
    assert "config" in failures(Chorus.doctor(member="Not A Slug"))
    assert cli("doctor", "--vault", team.folder).status == 1


@pytest.mark.parametrize(
    "settings",
    [{"syncMethod": "reset"}, {"mergeStrategy": "ours"}, {"squashCommitsBeforePush": True}],
)
def test_doctor_finds_obsidian_git_settings_that_lose_data(alice, settings):
    file = ".obsidian/plugins/obsidian-git/data.json"
    alice.write(file, json.dumps({"syncMethod": "merge", "mergeStrategy": "none"}))
    assert Chorus.doctor().passed
    alice.write(file, json.dumps(settings))
    assert failures(Chorus.doctor()).keys() == {"obsidian-git"}


def test_migrate_says_when_there_is_nothing_to_do(alice):
    assert "--apply" not in alice.cli("migrate").out
