import json

import pytest

from chorus import Chorus
from chorus.config.files import config_file
from chorus.errors import NeedsConfirmation, NoVault, UsageError
from tests.team import Member, cli, files_of, git, sync_all, write

OWN = {
    "Projects/Boat.md": "\ufeff---\r\nt: 12:30 # lunch\r\n---\r\nA wooden dinghy",
    "01 People/alice.md": "My own page",
    "Days/2020/old.md": "---\ntitle: a: b\n---\n",
    ".obsidian/daily-notes.json": '{"folder": "Days/", "format": "YYYY/MM-DD"}',
    ".gitignore": "*.tmp",
    "AGENTS.md": "Our own rules",
}


def test_a_new_vault_is_one_clean_commit_by_its_founder(alice):
    assert alice.git("log", "--format=%an") == "alice"
    assert alice.git("status", "--porcelain", "--ignored") == ""
    assert not [path for path, data in alice.files().items() if b"{{MEMBER}}" in data]
    assert json.loads(alice.text(".obsidian/daily-notes.json"))["folder"] == "journal/daily"
    assert "schema_version: 5" in alice.text("_agent/chorus-vault.md")


def test_repeating_init_changes_nothing(team, alice):
    before = alice.files(), alice.git("rev-parse", "HEAD")
    Chorus.init(alice.root, group="acme", member="alice", remote=team.remote)
    assert (alice.files(), alice.git("rev-parse", "HEAD")) == before


def test_adopting_changes_no_note_and_uses_the_folders_that_are_there(team):
    alice = team.found("alice", OWN).on("2026-03-04")
    for path, content in OWN.items():
        assert alice.text(path) == content or path == ".gitignore"
    assert alice.text(".gitignore").startswith("*.tmp\n")
    assert alice.capture("project", "Apollo").path == "Projects/apollo.md"
    assert alice.capture("person", "Dana").path == "01 People/dana.md"
    assert alice.log("x").path == "Days/2026/03-04.md"
    assert alice.git("check-attr", "merge", "Days/2026/03-04.md").endswith("union")
    assert alice.git("check-attr", "merge", "Days/2020/old.md").endswith("unspecified")
    assert not {"projects", "journal"} & {path.name for path in alice.root.iterdir()}


def test_sharing_existing_files_is_announced_first_and_nothing_is_written(team, tmp_path):
    root = tmp_path / "notes"
    for path in ("diary.md", "private/health.md", ".obsidian/plugins/rest/data.json"):
        write(root, path, "x")
    before = files_of(root)
    with pytest.raises(NeedsConfirmation) as asked:
        Chorus.init(root, group="acme", member="alice", remote=team.remote)
    assert asked.value.facts["files"] == ["diary.md"]
    assert files_of(root) == before
    assert not (root / ".git").exists()
    assert not config_file().exists()


def test_two_members_share_an_adopted_vault(team):
    alice, bob = team.found("alice", OWN), team.join("bob")
    for member, title in ((alice, "Zebra plan"), (bob, "Walrus plan")):
        member.capture("project", title)
        member.log(f"started {title}")
    sync_all(alice, bob)

    assert alice.recall("walrus", kind="project").hits[0].author == "bob"
    assert bob.recall("zebra", kind="project").hits[0].author == "alice"
    assert bob.recall("dinghy").hits[0].path == "Projects/Boat.md"
    assert alice.git("rev-parse", "HEAD") == bob.git("rev-parse", "HEAD")
    assert alice.git("status", "--porcelain") == bob.git("status", "--porcelain") == ""


def test_a_remote_and_no_vault_joins_on_first_use(team, alice, home, monkeypatch):
    config_file().unlink()
    monkeypatch.setenv("CHORUS_REMOTE", str(team.remote))
    loaded = Chorus.open(member="bob").load()
    assert str(home / "chorus" / "acme") in loaded.notices[0]
    assert "bob" in git(team.remote, "log", "--format=%an")
    assert not Chorus.open(member="bob").load().notices


def test_joining_twice_reuses_the_clone(team, alice, home):
    assert {Chorus.join(team.remote, member="bob").vault for _ in "12"} == {
        str(home / "chorus/acme")
    }
    assert [path.name for path in (home / "chorus").iterdir()] == ["acme"]


def test_joining_a_remote_without_a_vault_leaves_nothing(team, tmp_path):
    with pytest.raises(NoVault, match="chorus init"):
        Chorus.join(team.remote, tmp_path / "bob", member="bob")
    assert not (tmp_path / "bob").exists()


def test_init_does_not_mix_a_folder_into_another_groups_remote(team, alice, tmp_path):
    write(tmp_path, "other/note.md", "x")
    with pytest.raises(UsageError, match="chorus join"):
        Chorus.init(tmp_path / "other", group="x", member="bob", remote=team.remote, yes=True)


def test_inside_a_larger_repository_git_is_left_to_the_user(tmp_path):
    git(tmp_path, "init", "-q")
    Chorus.init(tmp_path / "docs", group="acme", member="alice")
    alice = Member.at(tmp_path / "docs", "alice")
    alice.log("x")
    assert "only writes its files" in alice.sync().notices[0]
    assert git(tmp_path, "status", "--porcelain") == "?? docs/"


def test_the_folder_backend_is_remembered_and_needs_no_git(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    Chorus.init(tmp_path / "v", group="acme", member="alice", backend="folder")
    assert Chorus.open().save("done").changed
    assert not (tmp_path / "v/.git").exists()


def test_the_demo_tells_its_story_and_leaves_the_home_alone(home, tmp_path):
    ran = cli("demo", tmp_path / "démo dir")
    assert ran.status == 0
    assert "[alice] chose the database" in ran.out
    assert "[bob] called Acme" in ran.out
    assert "already has a note" in ran.out
    assert "does not seem to know" not in ran.out
    assert files_of(tmp_path / "démo dir/alice") == files_of(tmp_path / "démo dir/bob")
    assert not list(home.iterdir())


def test_a_teams_own_guide_rules_and_old_folders_are_not_taken_for_ours(tmp_path):
    root = tmp_path / "vault"
    write(root, "AGENTS.md", "# Ours\nWe plan to use CHORUS.\n")
    write(root, ".gitattributes", "\ufeff# ours\n*.dat -text\n")
    write(root, "2019 Projects/boat.md", "A dinghy")
    notices = Chorus.init(root, group="acme", member="alice", yes=True).notices
    assert any("_agent/AGENTS.md" in notice for notice in notices)
    assert git(root, "check-attr", "text", "a.dat").endswith("unset")
    assert Member.at(root, "alice").capture("project", "Raft").path == "projects/raft.md"
