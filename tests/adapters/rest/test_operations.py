import json
import threading
import time

import pytest

from chorus import Chorus
from chorus.errors import (
    AuthFailed,
    ChorusError,
    ConfigError,
    Locked,
    NeedsConfirmation,
    NotFound,
    SecretFound,
    Unsupported,
    Untrusted,
)
from eval.rest_contention import run
from eval.rest_server import VERSIONS, RestServer, make_certificate
from tests.team import Member, cli, files_of, write


@pytest.mark.parametrize("server", VERSIONS, indirect=True)
def test_a_whole_day_needs_only_an_endpoint_a_key_and_a_member(server, on):
    server.lag = 0.05
    alice, bob = on("alice"), on("bob")
    write(server.root, "Own/Plan é #1.md", "\ufeff---\r\nt: 12:30\r\n---\r\n![[pic.png]]")
    write(server.root, "Own/pic.png", b"\x00")
    alice.capture("company", "Acme Corp", "Net 30.")
    alice.log("met [[Acme Corp]]")
    assert "met" in bob.load().text
    assert bob.recall("net 30").hits[0].author == "alice"
    with pytest.raises(ChorusError, match="by alice"):
        bob.capture("company", "ACME Inc")
    bob.edit("Own/Plan é #1.md", set={"k": "v"})
    bob.triage(bob.inbox_add("pays late", group=True).id, "Acme Corp")
    bob.rename("Acme Corp", "Roadrunner")
    assert bob.save("Done").shared
    time.sleep(server.lag)

    files = files_of(server.root)
    assert files["Own/Plan é #1.md"].startswith(b"\xef\xbb\xbf---\r\nt: 12:30\r\nk: v\r\n")
    assert "[bob] pays late" in alice.read("Acme Corp").text
    assert alice.lint(strict=True).findings == ()
    assert not [path for path in files if path.startswith("_agent/locks/")]
    assert Chorus.doctor().passed
    with pytest.raises(Unsupported, match="git history"):
        alice.undo()


def test_recall_fetches_only_what_changed(server, on):
    for number in range(40):
        write(server.root, f"n/{number}.md", f"note {number}")
    alice = on("alice")
    alice.recall("note")
    server.requests.clear()
    assert alice.recall("which note last week?").hits
    assert len(server.requests) <= 2
    write(server.root, "n/7.md", "a zebra")
    (server.root / "n/8.md").unlink()
    server.requests.clear()
    assert [hit.path for hit in alice.recall("zebra 8").hits] == ["n/7.md"]
    assert [path for _, path, _ in server.requests if "/n/" in path] == ["/vault/n/7.md"]


def test_notes_are_fetched_workers_at_a_time(server, on):
    together = threading.Barrier(3, timeout=20)
    for number in range(3):
        write(server.root, f"0/{number}.md", "note")
    server.fault = lambda method, path: ("/vault/0/" in path and together.wait() < 0) or None
    assert len(on("alice", workers=3).recall("note").hits) >= 3
    assert not together.broken


def test_the_hosts_private_folder_stays_the_hosts(server, on):
    write(server.root, "private/diary.md", "zebra")
    assert not on("bob").recall("zebra").hits
    with pytest.raises(NotFound):
        on("bob").read("private/diary.md")


def test_members_who_append_at_once_over_a_bad_line_lose_and_double_nothing(tmp_path):
    lost, doubled, dropped = run(tmp_path, members=3, appends=18, drop=0.08)
    assert (lost, doubled) == (0, 0)
    assert dropped


def claim(server, age):
    fields = {"owner": "bob-chorus-42", "time": time.time() - age, "number": None}
    write(server.root, "_agent/locks/bob-chorus-42-00.lock", json.dumps(fields))


def test_a_live_lock_fails_by_name_and_a_dead_one_is_reclaimed(server, on):
    claim(server, age=0)
    with pytest.raises(Locked, match="bob-chorus-42"):
        on("alice", timeout=1).log("x")
    assert len(list(server.root.glob("_agent/locks/*"))) == 1
    claim(server, age=100)
    assert on("alice").log("x").changed
    assert not list(server.root.glob("_agent/locks/*"))


def test_a_writer_whose_lock_was_reclaimed_starts_again(server, on):
    path = on("alice").log("first").path
    reads = []

    def steal(method, address):
        reads.append(address)
        if method == "GET" and address.endswith(".lock") and reads.count(address) == 2:
            server.fault = lambda method, address: None
            (server.root / address.removeprefix("/vault/")).unlink()
            write(server.root, path, (server.root / path).read_text() + "- 00:00 [bob] thief\n")

    server.fault = steal
    on("alice").log("second")
    assert all(word in (server.root / path).read_text() for word in ("first", "thief", "second"))


def test_a_save_in_obsidian_just_after_our_write_is_merged(server, on):
    path = on("alice").capture("project", "Apollo", "Goal.").path
    stale, written = (server.root / path).read_text(), []

    def save_late(method, address):
        if address.endswith(path) and written == ["PUT"]:
            write(server.root, path, stale.replace("Goal.", "A typed goal."))
        if address.endswith(path) and (written or method == "PUT"):
            written.append(method)

    server.fault = save_late
    on("alice").append("Apollo", "Added.")
    assert all(words in (server.root / path).read_text() for words in ("A typed goal.", "Added."))


def test_a_hosted_clone_syncs_with_git_members_and_no_lock_enters_git(team, tmp_path):
    host, carol = team.found("host"), team.join("carol")
    with RestServer(host.root) as server:
        Chorus.open(member="bob", backend="rest", **server.settings).log("from a sandbox")
        claim(server, age=0)
        host.sync()
    assert "[bob] from a sandbox" in carol.load().text
    assert "_agent/locks" not in carol.git("log", "--name-only")
    assert not carol.lint(commits="HEAD").passed
    carol.write("_agent/routing.json", '{"lint": {"hosts": ["host"]}}')
    assert carol.lint(commits="HEAD").passed


def test_a_self_signed_certificate_is_refused_until_trusted_and_gets_no_key(server, monkeypatch):
    monkeypatch.delenv("CHORUS_VERIFY")
    server.requests.clear()
    with pytest.raises(Untrusted, match="chorus trust"):
        Chorus.open().log("x")
    assert cli("trust").status == 0
    assert server.requests == [("GET", "/obsidian-local-rest-api.crt", False)]
    assert Chorus.open().log("x").changed
    make_certificate(server.certificate.parent, 365)
    with pytest.raises(NeedsConfirmation, match="changed"):
        Chorus.trust()


def test_an_expired_certificate_has_its_own_message(tmp_path):
    with (
        RestServer(tmp_path / "hosted", days_left=-1) as server,
        pytest.raises(Untrusted, match="expired"),
    ):
        Chorus.open(member="alice", **server.settings).load()


def test_a_wrong_key_has_its_own_message_and_queues_nothing(on):
    with pytest.raises(AuthFailed, match="refused the key"):
        on("alice", key="wrong").log("x")
    assert on("alice").sync().pushed == 0


def test_the_key_follows_no_redirect_and_is_never_shown_or_stored(server, on):
    with pytest.raises(SecretFound):
        on("alice").log(f"use {server.key}")
    server.fault = lambda method, path: 307
    with pytest.raises(ConfigError, match="redirect"):
        on("alice").load()
    assert "/elsewhere" not in [path for _, path, _ in server.requests]
    server.fault = lambda method, path: 500
    for words in (["load"], ["doctor"], ["config", "show"]):
        ran = cli(*words)
        assert server.key[:16] not in ran.out + ran.err


def test_another_package_adds_a_backend_by_entry_point(tmp_path, monkeypatch):
    write(tmp_path, "site/attic-1.dist-info/METADATA", "Name: attic\nVersion: 1\n")
    write(
        tmp_path,
        "site/attic-1.dist-info/entry_points.txt",
        "[chorus.backends]\nattic = attic:open\n",
    )
    write(
        tmp_path,
        "site/attic.py",
        "from chorus.ports.backend import Backend\n"
        "from chorus_adapters.folder import FolderStore\n"
        "def open(config):\n"
        "    return Backend(FolderStore(config.vault / 'attic', config.state, config.holder))\n",
    )
    monkeypatch.syspath_prepend(tmp_path / "site")
    Chorus.init(tmp_path / "v", group="acme", member="alice", backend="attic")
    path = Chorus.open().capture("concept", "Zebra").path
    assert (tmp_path / "v/attic" / path).is_file()
    assert Chorus.open().recall("zebra").hits[0].path == path
    with pytest.raises(ConfigError, match="attic"):
        Member.at(tmp_path / "v", "alice", backend="cellar").load()


def test_setting_up_rest_leaves_a_git_vault_on_the_same_machine_as_it_was(tmp_path):
    Chorus.init(tmp_path / "clone", group="old", member="alice")
    with RestServer(tmp_path / "hosted") as server:
        Chorus.config_set(member="bob", backend="rest", **server.settings)
        assert Chorus.config_show().settings["member"].value == "bob"
        Chorus.init(group="acme")
        hosted = Chorus.open().log("hosted").path
        cloned = Chorus.open(tmp_path / "clone").log("cloned").path
    assert "cloned" not in (server.root / hosted).read_text()
    assert "[alice] cloned" in (tmp_path / "clone" / cloned).read_text()
