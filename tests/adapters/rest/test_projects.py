"""Projects and hooks work on a hosted vault too."""

from chorus import Chorus, hooks
from chorus.hooks.protocol import Event
from tests.agents.sessions import repository


def test_a_write_that_waits_out_an_outage_keeps_its_project(server, on, queued, tmp_path):
    there = on("alice", workdir=repository(tmp_path / "billing"))
    there.capture("project", "Billing")
    there.link("Billing")
    there.load()
    with server.outage():
        there.capture("decision", "Use Postgres")
        there.scope("The ledger")
    assert len(queued()) == 2
    on("alice").sync()
    assert "[[projects/billing|Billing]]" in there.read("Use Postgres").text
    assert (there.scope().scope, on("alice").scope().scope) == ("The ledger", None)


def test_a_prompt_is_answered_from_this_machines_copy_without_a_request(server, mocker):
    Chorus.open().capture("decision", "Never deploy on Fridays")
    Chorus.open().load()
    sent = mocker.patch("httpx.Client.send", side_effect=AssertionError)
    event = Event("UserPromptSubmit", "claude-code", {"prompt": "deploy it"})
    assert "Fridays" in hooks.answer(event, {}).context
    assert not sent.called
