import asyncio
import json
import os
import socket
import sys
import time

import pytest
from mcp import Client, StdioServerParameters

from chorus import Chorus
from chorus.config.files import config_file
from chorus.errors import UnsafePath
from chorus.mcp.background import BackgroundSync
from chorus.mcp.importing import in_project
from chorus.mcp.tools import Tools
from tests.agents.sessions import repository
from tests.systems import needs_symlinks
from tests.team import git, process, sync_all, write


def session(script, *words, program=("-m", "chorus", "mcp")):
    """Run `script(call, client)` against a real server, through the SDK's own client."""
    command = [*program, *map(str, words)]
    server = StdioServerParameters(command=sys.executable, args=command, env=dict(os.environ))

    async def run():
        async with Client(server) as client:

            async def call(tool, *, fails=False, **arguments):
                result = await client.call_tool(tool, arguments)
                text = result.content[0].text
                assert result.is_error == fails, text
                return text if fails or tool == "load" else json.loads(text)

            return await script(call, client)

    return asyncio.run(run())


def test_the_tools_are_few_small_hinted_and_named_as_in_the_api():
    async def script(call, client):
        assert "chorus init" in await call("recall", query="x", fails=True)
        return (await client.list_tools()).tools

    tools = session(script)
    assert sum(len(t.model_dump_json(by_alias=True, exclude_none=True)) for t in tools) < 8000
    assert {tool.name for tool in tools} - set(vars(Chorus)) == {"inbox", "import", "task"}
    assert {t.name for t in tools if t.annotations.read_only_hint} == {
        "recall",
        "read",
        "list",
        "history",
    }
    assert {t.name for t in tools if t.annotations.destructive_hint} >= {"edit"}
    writing = [tool.annotations for tool in tools if not tool.annotations.read_only_hint]
    assert all(hints.open_world_hint is False for hints in writing)
    always = {tool.name for tool in tools if (tool.meta or {}).get("anthropic/alwaysLoad")}
    assert always == {"load", "recall", "read", "capture", "append", "save"}


def test_the_commands_are_offered_as_prompts():
    async def script(call, client):
        prompts = (await client.list_prompts()).prompts
        return prompts, await client.get_prompt("recall", {"words": r"who pays \1?"})

    prompts, recall = session(script)
    assert len(prompts) == 8
    assert {"load", "save", "recall"} < {prompt.name for prompt in prompts if prompt.description}
    assert r"who pays \1?" in recall.messages[0].content.text
    assert "CLAUDE_PLUGIN_ROOT" not in recall.messages[0].content.text


def test_arguments_are_taken_as_meant_and_the_project_is_that_of_the_servers_folder(
    alice, tmp_path, monkeypatch
):
    alice.capture("project", "Billing")
    monkeypatch.chdir(repository(tmp_path / "billing"))
    alice.link("Billing")
    fenced = '```json\n[{"kind": "skill", "title": "Feed the cat"}]\n```'

    async def script(call, client):
        await call("capture", kind="concept", title=1984, tags="animal", aliases=None)
        await call("reflect", proposals=fenced, apply=True)
        assert "chorus list" in await call("read", note="projects/", fails=True)
        assert "chorus list" in (await call("recall", query="", kind="project"))["notices"][0]
        return await call("recall", query="1984", tag="animal", author=None, limit="", kind="")

    [hit] = session(script)["hits"]
    assert "[[projects/billing|Billing]]" in alice.text(hit["path"])
    assert alice.read("Feed the cat").author == "alice"
    assert process("reflect", stdin=fenced.encode()).status == 0


def test_an_agents_whole_day(team, alice, bob):
    bob.capture("company", "Acme Corp", 'Net 30. Limits: {"a": 1}')
    bob.sync()
    config_file().unlink()

    async def day(call, client):
        assert (await call("sync"))["conflicts"] == []
        assert "You work for alice" in await call("load")
        assert (await call("recall", query="acme terms"))["hits"][0]["author"] == "bob"
        assert "append" in await call("capture", kind="company", title="ACME Inc", fails=True)
        await call("append", note="Acme Corp", text="They moved to Leeds.", heading="2026")
        await call("edit", note="Acme Corp", old='{"a": 1}', new="null", set={"seats": 5})
        assert "Limits: null" in (await call("read", note="Acme Corp"))["text"]
        await call("capture", kind="decision", title="Use Postgres", tags=["db"])
        await call("log", text="chose Postgres")
        await call("inbox", text="ask about SSO", group=True)
        [item] = (await call("inbox"))["items"]
        await call("triage", id=item["id"], to="Acme Corp")
        assert (await call("triage"))["items"] == []
        await call("scope", text="Billing")
        await call("prefer", text="Alice likes tea.")
        await call("reflect", proposals=[{"kind": "skill", "title": "Deploy"}], apply=True)
        await call("save", summary="A whole day")
        await call("sync")
        assert (await call("conflicts"))["conflicts"] == []

    session(day, "--vault", alice.root)
    bob.sync()
    assert bob.files() == alice.files()
    assert bob.lint(commits="HEAD", strict=True).passed


def test_parallel_writes_all_land_and_are_shared_in_the_background_without_drafts(team, alice):
    alice.write("draft.md", "half a thought")

    async def script(call, client):
        await asyncio.gather(*(call("log", text=f"line {n}.") for n in range(12)))
        deadline = time.monotonic() + 60
        while git(team.remote, "rev-list", "--count", "main") != "13":
            assert time.monotonic() < deadline
            await asyncio.sleep(0.2)

    session(script)
    assert alice.text(alice.log("line 0.").path).count("[alice] line") == 12
    assert alice.git("status", "--porcelain") == "?? draft.md"


def test_calls_return_while_the_remote_never_answers(alice, monkeypatch):
    monkeypatch.setenv("CHORUS_TIMEOUT", "3600")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        alice.git("remote", "set-url", "origin", f"git://127.0.0.1:{silent.getsockname()[1]}/x")

        async def script(call, client):
            async with asyncio.timeout(100):
                await call("load")
                await call("log", text="still here")
                return await call("save", summary="Done")

        saved = session(script)
    assert not saved["shared"]
    assert "Not shared yet" in saved["notices"][0]


def test_a_wrong_argument_is_refused_by_name_and_nothing_is_written(alice):
    before = alice.files()

    async def script(call, client):
        note = {"kind": "decision", "title": "Ship", "fails": True}
        return await call("capture", content="x", **note), await call("capture", tags=5, **note)

    unknown, mistyped = session(script)
    assert "content" in unknown
    assert "body" in unknown
    assert "tags" in mistyped
    assert "http" not in mistyped
    assert alice.files() == before


def test_a_save_that_an_earlier_sync_carried_out_is_called_shared(alice):
    background = BackgroundSync(lambda: alice)

    def opened_while_another_sync_runs():
        saving = Chorus.open(alice.root, member="alice")
        save = saving.save
        saving.save = lambda *given, **named: (save(*given, **named), alice.sync())[0]
        return saving

    saved = json.loads(Tools(opened_while_another_sync_runs, background).save("Done"))
    background.finish()
    assert saved["shared"]
    assert "notices" not in saved


def test_list_items_keep_their_types(alice):
    alice.write("n.md", "---\nids: [1, 2]\ndays: [2026-03-04]\n---\n")
    lists = {"ids": [1, 2, 3, 0.5, True, "4"], "days": ["2026-03-04", "2026-03-05"]}

    session(lambda call, client: call("edit", note="n", set={**lists, "aliases": ["2026-03-04"]}))

    assert 'ids: [1, 2, 3, 0.5, true, "4"]\ndays: [2026-03-04, 2026-03-05]\n' in alice.text("n.md")
    assert '- "2026-03-04"' in alice.text("n.md")


def test_sync_restores_one_removal_and_dismisses_another_for_everyone(alice, bob):
    daily = bob.log("began the day").path
    inbox = bob.inbox_add("order cables", group=True).path
    sync_all(bob, alice)
    old_copies = {path: alice.text(path) for path in (daily, inbox)}
    bob.log("signed the lease")
    bob.inbox_add("renew the domain", group=True)
    sync_all(bob, alice)
    for path, text in old_copies.items():
        alice.write(path, f"{text}\nTyped into an old copy.\n")

    async def script(call, client):
        ids = {each["paths"][0]: each["id"] for each in (await call("sync"))["removals"]}
        assert set(ids) == {daily, inbox}
        assert "not-found" in await call("sync", restore="no-such-id", fails=True)
        restored = await call("sync", restore=ids[daily])
        assert [each["id"] for each in restored["removals"]] == [ids[inbox]]
        assert (await call("sync", dismiss=ids[inbox]))["removals"] == []

    session(script, "--vault", alice.root, "--member", "alice")
    assert bob.sync().removals == ()
    assert bob.text(daily).count("signed the lease") == 1
    assert "renew the domain" not in bob.text(inbox)
    assert all("Typed into an old copy." in bob.text(path) for path in old_copies)


@needs_symlinks
def test_an_agent_writes_in_private_shares_and_imports_only_from_its_project(
    team, alice, bob, tmp_path, monkeypatch
):
    write(tmp_path, "project/docs/plan.md", "Ship in May.")
    write(tmp_path, "elsewhere/diary.md", "quokka")
    (tmp_path / "project/way-out").symlink_to(tmp_path / "elsewhere")
    monkeypatch.chdir(tmp_path / "project")

    async def script(call, client):
        await call("capture", kind="area", title="Hiring", set={"owner": "bob"}, private=True)
        await call("inbox", text="quokka", private=True)
        await call("prefer", text="quokka", private=True)
        assert not (await call("save", summary="quokka", private=True))["shared"]
        assert (await call("share", note="Hiring"))["path"] == "areas/hiring.md"
        assert (await call("members", leave="bob"))["held"][0]["path"] == "areas/hiring.md"
        for path in ("../elsewhere", "way-out", "~", str(tmp_path)):
            assert "terminal" in await call("import", path=path, apply=True, fails=True)
        assert (await call("import", path="docs", apply=True))["counts"] == {"create": 1}
        await call("sync")

    session(script, "--vault", alice.root, "--member", "alice")
    assert "Ship in May." in team.history()
    assert "quokka" not in team.history()


def test_a_server_in_the_home_folder_has_no_project_to_import_from(home):
    write(home, "Documents/diary.md", "Mine.")
    with pytest.raises(UnsafePath):
        in_project("Documents")


def test_the_project_to_import_from_may_be_named_in_the_environment(home, monkeypatch):
    (home / "code").mkdir()
    monkeypatch.setenv("CHORUS_WORKDIR", str(home / "code"))
    assert in_project("docs") == str((home / "code").resolve() / "docs")
    with pytest.raises(UnsafePath):
        in_project("../Documents")


def test_empty_optional_arguments_are_left_out_and_a_false_property_is_shown(alice):
    async def script(call, client):
        await call("capture", kind="concept", title="Plan", body="Ship.", set={"approved": False})
        listed = await call("list", where=["approved=false"], as_of="")
        assert listed["notes"][0]["properties"]["approved"] is False
        await call("forget", note="Plan", text="", fails=True)
        await call("edit", note="Plan", old="Ship.", new="")

    session(script, "--vault", alice.root, "--member", "alice")
    assert "Ship." not in alice.read("Plan").text
