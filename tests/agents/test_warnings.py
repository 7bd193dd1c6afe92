"""What a sync has to say reaches the agent, whichever call comes next and however that ends."""

import asyncio
import json
import threading

import pytest
from mcp import Client

from chorus import Chorus, hooks
from chorus.errors import ConfigError, NotFound, Unreachable
from chorus.hooks.protocol import Event
from chorus.mcp import make_server
from chorus.mcp.background import BackgroundSync
from tests.agents.test_mcp import session

WARNING = "deleted 40 of"


@pytest.fixture
def deletion_on_its_way(alice, bob):
    """Bob has shared the deletion of 40 notes, which Alice's next sync will warn about."""
    for number in range(40):
        bob.write(f"notes/{number}.md", f"Note {number}\n")
    bob.sync()
    alice.sync()
    bob.git("rm", "-rq", "notes")
    bob.sync(yes=True)


@pytest.fixture
def background(alice):
    background = BackgroundSync(lambda: alice)
    yield background
    background.finish()


def talk(member, background, script, **options):
    """Run `script(say)` through the SDK's client, with the server in this process."""

    async def run():
        async with Client(make_server(lambda: member, background), **options) as client:

            async def say(tool, **arguments):
                return (await client.call_tool(tool, arguments)).content[0].text

            return await script(say)

    return asyncio.run(run())


def failing(error):
    def fail(*given, **named):
        raise error

    return fail


def test_the_sync_tool_passes_on_an_earlier_warning(alice, deletion_on_its_way):
    async def script(call, client):
        async with asyncio.timeout(60):
            while (alice.root / "notes/0.md").exists():
                await asyncio.sleep(0.1)
        return await call("sync"), await call("sync")

    first, second = session(script, "--vault", alice.root)
    assert sum(WARNING in notice for notice in first["notices"]) == 1
    assert "notices" not in second


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("load", {}),
        ("save", {"summary": "Done"}),
        ("read", {"note": "No such note"}),
        ("log", {"words": "an unknown argument"}),
        ("log", {"text": ["a wrong type"]}),
        ("no-such-tool", {}),
        ("recall", {"query": "a crash"}),
    ],
)
def test_any_call_carries_the_warning_once(alice, background, deletion_on_its_way, tool, arguments):
    background.request().result()
    alice.recall = failing(RuntimeError())

    async def script(say):
        return await say(tool, **arguments), await say("scope")

    first, second = talk(alice, background, script)
    assert (first.count(WARNING), second.count(WARNING)) == (1, 0)


def test_a_sync_that_fails_carries_the_warning(team, alice, background, deletion_on_its_way):
    background.request().result()
    with team.outage():
        said = talk(alice, background, lambda say: say("sync"))
    assert "offline" in said
    assert WARNING in said
    assert "Not synced" not in said


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_a_cancelled_call_leaves_the_warning(alice, background, deletion_on_its_way, mode):
    background.request().result()
    recalled = alice.recall("x")
    started, may_end = threading.Event(), threading.Event()

    def slow_recall(query, **filters):
        started.set()
        may_end.wait(60)
        return recalled

    async def script(say):
        call = asyncio.create_task(say("recall", query="x"))
        await asyncio.to_thread(started.wait, 60)
        call.cancel()
        await asyncio.sleep(0.5)
        may_end.set()
        await asyncio.sleep(1)
        return await say("scope")

    alice.recall = slow_recall
    assert WARNING in talk(alice, background, script, mode=mode)


def test_not_synced_is_dropped_only_after_a_sync_that_succeeds(team, alice, background):
    with team.outage():
        background.request().exception()
        assert "Not synced" in talk(alice, background, lambda say: say("scope"))
        background.request().exception()
    background.request().result()
    assert "Not synced" not in talk(alice, background, lambda say: say("scope"))


@pytest.mark.parametrize("kind", [Unreachable, ConfigError])
def test_the_notices_of_a_failed_sync_outlive_its_failure(alice, background, kind):
    alice.sync = failing(kind("It failed.", notices=["A file was held back."]))
    background.request().exception()
    del alice.sync
    background.request().result()
    said = json.loads(talk(alice, background, lambda say: say("scope")))
    assert said["notices"] == ["A file was held back."]


@pytest.mark.parametrize("error", [ConfigError("Wrong."), OSError("Disk full"), RuntimeError()])
def test_no_failure_of_a_background_sync_is_silent(alice, background, error):
    alice.sync = failing(error)
    background.request().exception()
    assert "Not synced" in talk(alice, background, lambda say: say("scope"))


def test_a_failed_call_shows_its_own_notices(alice, background):
    alice.read = failing(NotFound("It is gone.", notices=["First.", "Second."]))
    said = talk(alice, background, lambda say: say("read", note="x"))
    assert said.endswith("not-found: It is gone.\nNote: First.\nNote: Second.")


def test_a_failed_session_start_shows_its_notices(alice, monkeypatch):
    monkeypatch.setattr(Chorus, "load", failing(NotFound("Long. " * 500, notices=["Mind this."])))
    assert hooks.answer(Event("SessionStart", "claude-code", {}), {}).context.endswith(
        "\nNote: Mind this."
    )


def test_session_start_shows_each_of_many_notices_within_the_cap(alice, monkeypatch):
    alice.write(alice.log("x").path, "## Agent Log\n" + "- 10:00 [bob] many more words\n" * 5000)
    notices = [f"Warning {number}. {'Details 😀. ' * 20}" for number in range(12)]
    monkeypatch.setattr("chorus.api.opened", lambda config, progress: (config, notices))

    context = hooks.answer(Event("SessionStart", "claude-code", {}), {}).context

    assert all(notice in context for notice in notices)
    assert "You work for alice" in context
    assert len(context.encode("utf-16-le")) / 2 < 10_000
