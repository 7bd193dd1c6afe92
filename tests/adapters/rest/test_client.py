import itertools

import pytest

from chorus import Chorus
from chorus.errors import SecretFound, StorageError
from eval.rest_server import RestServer
from tests.team import write


@pytest.mark.parametrize("date", [None, "soon"])
def test_a_plain_old_server_without_a_usable_date_will_do(tmp_path, date):
    with RestServer(tmp_path / "hosted", scheme="http") as server:
        server.protocol, server.date = "HTTP/1.0", lambda: date
        Chorus.init(group="acme", member="alice", **server.settings)
        Chorus.open().log("a zebra")
        assert Chorus.open().recall("zebra").hits


@pytest.mark.parametrize("status", [500, 503])
def test_a_passing_failure_is_tried_again(server, on, queued, status):
    answers = itertools.cycle([status, None])
    server.fault = lambda method, path: next(answers)
    assert on("alice").log("x").notices == ()
    assert not queued()
    assert not list(server.root.glob("_agent/locks/*"))


def test_a_server_on_this_machine_is_reached_past_a_proxy(server, on, tmp_path, monkeypatch):
    with RestServer(tmp_path / "proxy/root", scheme="http") as proxy:
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("https_proxy", proxy.settings["endpoint"])
        assert on("alice").log("x").notices == ()
        assert Chorus.trust().fingerprint


def test_a_key_that_a_person_pasted_does_not_close_the_note(server, on):
    write(server.root, "Setup.md", f"The key is {server.key}\n")
    assert on("alice").append("Setup", "Please take that out.").changed
    with pytest.raises(SecretFound):
        on("alice").append("Setup", server.key)


def test_a_note_that_obsidian_is_still_reading_is_waited_for(server, on, mocker):
    mocker.patch("chorus_adapters.rest.client._UNPARSED_PAUSES", (0, 0))
    write(server.root, "Zebra.md", "A zebra.\n")
    server.unparsed_searches = 2
    assert on("alice").recall("zebra").hits
    server.unparsed_searches = 1000
    with pytest.raises(StorageError, match=r"3\.4\.3 or newer"):
        on("bob").recall("zebra")
