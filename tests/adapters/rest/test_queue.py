import json
import subprocess
import sys
import threading

import pytest

from chorus import Chorus
from chorus.errors import Duplicate, StorageError, Unreachable
from chorus_adapters.rest.queue import Queue
from eval.rest_server import DROP, LOSE_ANSWER, RestServer
from tests.team import cli, files_of


def everything(server):
    return b"".join(files_of(server.root).values()).decode()


def test_an_outage_queues_operations_that_replay_in_order_around_others_work(server, on):
    alice, bob = on("alice", today="2026-03-04"), on("bob")
    path = alice.capture("project", "Apollo", "Goal.").path
    alice.load()
    with server.outage():
        queued = alice.append("Apollo", "From the train.")
        alice.capture("decision", "Use Postgres")
        alice.append("Use Postgres", "For row locks.")
        on("carol", machine="alice").log("on alice's machine")
        with pytest.raises(Duplicate):
            alice.capture("decision", "Using Postgres")
        found = alice.recall("row locks")
        with pytest.raises(Unreachable):
            alice.sync()
    assert "Not shared yet" in queued.notices[-1]
    assert found.hits[0].title == "Use Postgres"
    assert "possibly stale" in found.notices[0]
    bob.append("Apollo", "Meanwhile.")

    assert on("alice").sync().pushed == 4
    assert bob.read(path).text.endswith("[bob] Meanwhile.\n- 2026-03-04 [alice] From the train.\n")
    assert "For row locks." in bob.read("Use Postgres").text
    assert "[carol] on alice's machine" in bob.load().text
    assert on("alice").sync().pushed == 0


def test_a_machine_that_never_reached_the_server_can_still_write(server, on):
    on("alice").capture("project", "Apollo")
    with server.outage():
        on("bob").append("Apollo", "Unseen.")
        assert not on("bob").save("Offline").shared
    assert on("bob").load().unshared == 0
    assert everything(server).count("[bob] Unseen.") == 1
    assert "Offline" in on("bob").load().text


def test_an_entry_that_cannot_apply_is_kept_shown_and_holds_up_no_other(server, on):
    with server.outage():
        cli("capture", "company", "Acme Inc", "--body", "Precious words.")
        assert cli("log", "later").status == 0
        assert cli("sync").status == 4
    on("bob").capture("company", "Acme Corp")
    assert "could not be applied" in cli("load").err
    assert "[alice] later" in everything(server)
    [stuck] = [check for check in Chorus.doctor().checks if not check.ok]
    assert "acme-corp.md" in stuck.message
    assert "Precious words." in next(Chorus.open()._config.state.glob("queue/*")).read_text()

    (server.root / "resources/companies/acme-corp.md").unlink()
    assert Chorus.open().sync().pushed == 1
    assert "Precious words." in everything(server)


def test_a_damaged_entry_is_kept_too(server):
    with server.outage():
        cli("log", "one")
    [file] = Chorus.open()._config.state.glob("queue/*")
    file.write_text("{half")
    assert cli("log", "two").status == cli("sync").status == 0
    assert not Chorus.doctor().passed
    assert file.read_text() == "{half"


def test_a_server_that_hangs_is_an_outage(server, on):
    released = threading.Event()
    server.fault = lambda method, path: released.wait(60) and DROP
    assert "did not answer" in on("alice", timeout=0.3).log("x").notices[-2]
    released.set()


def nth_write(server, number, then):
    """From the given write of a note on, the server does `then`."""
    writes = []

    def fault(method, path):
        if method == "PUT" and path.endswith(".md") and len(writes) < number:
            writes.append(path)
            return then() if len(writes) == number else None
        return DROP if len(writes) == number else None

    server.fault = fault


@pytest.mark.parametrize("fate", [DROP, LOSE_ANSWER])
@pytest.mark.parametrize("number", [1, 2, 3])
def test_an_operation_cut_at_any_write_is_applied_once(server, on, number, fate):
    nth_write(server, number, lambda: fate)
    assert not on("alice").save("Cut short", "Its body.", sync=False).shared
    server.fault = lambda method, path: None
    for file in server.root.glob("_agent/locks/*"):
        file.unlink()
    on("bob").log("meanwhile")

    on("alice").sync()
    for words in ("Its body.", "[alice] saved a session", "[bob] meanwhile", "\nsession: "):
        assert everything(server).count(words) == 1
    assert on("bob").lint(strict=True).passed


@pytest.mark.parametrize("fate", [DROP, LOSE_ANSWER])
def test_a_replay_survives_a_kill(server, fate):
    with server.outage():
        cli("capture", "project", "Apollo", "--force", "--body", "Once.")
        cli("edit", "Apollo", "--old", "Once.", "--new", "Once. And again.")
    nth_write(server, 2, lambda: replaying.kill() or fate)
    replaying = subprocess.Popen([sys.executable, "-m", "chorus", "sync"])
    assert replaying.wait(60) != 0
    server.fault = lambda method, path: None

    assert cli("sync").status == 0
    assert (everything(server).count("Once."), everything(server).count("And again.")) == (1, 1)
    assert Chorus.doctor().passed


def test_a_write_that_only_the_stale_copy_has_already_is_queued_too(server, on):
    path = on("alice").capture("project", "Apollo").path
    on("alice").edit(path, set={"status": "paused"})
    on("bob").edit(path, set={"status": "done"})
    with server.outage():
        on("alice").edit(path, set={"status": "paused"})
    assert "status: paused" in on("alice").read(path).text


def test_two_syncs_at_once_apply_a_stuck_entry_once(server, on, queued, mocker):
    with server.outage():
        on("alice").edit("Apollo", old="Go", new="Go on")
    on("alice").load()
    path = on("bob").capture("project", "Apollo", "Go").path
    waiting, calls = Queue.waiting, []

    def overtaken(queue):
        found = waiting(queue)
        calls.append(found)
        if len(calls) == 2:
            other.start()
            other.join(1)
        return found

    other = threading.Thread(target=on("alice").sync)
    mocker.patch.object(Queue, "waiting", overtaken)
    on("alice").sync()
    other.join()
    assert (server.root / path).read_text().endswith("\nGo on\n")
    assert not queued()


def test_what_had_landed_before_a_cut_is_not_brought_back(server, on):
    nth_write(server, 2, lambda: DROP)
    path = on("alice").save("Cut short", sync=False).path
    server.fault = lambda method, path: None
    (server.root / path).rename(server.root / "Moved.md")
    on("alice").sync()
    assert not (server.root / path).exists()


def test_a_write_that_the_server_fails_says_that_it_is_kept(server, on):
    server.fault = lambda method, path: 500 if method == "PUT" and path.endswith(".md") else None
    with pytest.raises(StorageError, match="do not repeat"):
        on("alice").log("Once.")
    server.fault = lambda method, path: None
    on("alice").sync()
    assert everything(server).count("Once.") == 1


def test_a_write_that_always_hangs_is_set_aside(server, on):
    released = threading.Event()
    server.fault = lambda method, path: (
        released.wait(60) and DROP if method == "PUT" and "zebra" in path else None
    )
    on("alice", timeout=1).capture("concept", "Zebra")
    notices = on("alice", timeout=1).log("Goes through.").notices
    released.set()
    assert "Goes through." in everything(server)
    assert "could not be applied" in notices[-1]


def test_a_stuck_entry_does_not_freeze_the_offline_copy(server, on):
    path = on("alice").capture("project", "Apollo").path
    with server.outage():
        on("alice").append(path, "Queued.")
        on("alice").append("Nowhere", "Stuck.")
    on("alice").append(path, "Later.")
    with server.outage():
        assert "Later." in on("alice").read(path).text


@pytest.mark.parametrize("damage", [{"edits": [1]}, {"arguments": {"text": 5}}, {"time": None}])
def test_an_entry_damaged_inside_holds_up_nothing(server, on, queued, damage):
    with server.outage():
        on("alice").log("один")
    [file] = queued()
    assert "один" in file.read_text(encoding="utf-8")
    file.write_text(json.dumps(json.loads(file.read_bytes()) | damage))
    assert "could not be applied" in on("alice").log("two").notices[-1]
    assert queued() == [file]


def test_changes_queued_for_a_mistyped_endpoint_are_not_forgotten(server, on, queued, tmp_path):
    with RestServer(tmp_path / "other/root") as other, other.outage():
        on("alice", **other.settings).log("Astray.")
    [file] = queued()
    [notice] = on("alice").sync().notices
    assert other.settings["endpoint"] in notice
    folder = on("alice")._config.state / "queue"
    assert str(folder) in notice
    file.rename(folder / file.name)
    assert on("alice").sync().pushed == 1
