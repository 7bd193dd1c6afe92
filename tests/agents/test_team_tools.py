from tests.agents.test_mcp import session
from tests.team import sync_all


def test_an_agent_asks_lists_reviews_and_undoes(alice, bob):
    bob.capture("project", "SSO rollout")
    bob.edit("SSO rollout", set={"status": "blocked"})
    question = bob.task_add("Which region?", assignee="alice")
    bob.log("@alice staging is down")
    sync_all(bob, alice)

    async def day(call, client):
        assert "staging is down" in (await call("load", peek=True)).partition("## Scope")[0]
        assert "staging is down" in (await call("load")).partition("## Scope")[0]
        [task] = (await call("task", assignee="me"))["tasks"]
        assert (task["id"], task["text"]) == (question.id, "Which region?")
        assert "done to tick" in await call("task", id=task["id"], text="eu", fails=True)
        assert "takes no due" in await call("task", id=task["id"], done=True, due="x", fails=True)
        await call("task", id=task["id"], done=True, text="eu-west-1")
        added = await call("task", text="Book a room", due="2026-03-05")
        assert (await call("task", id=added["id"], assignee="bob"))["assignee"] == "bob"
        assert (await call("task", done=True))["tasks"][0]["reply"] == "eu-west-1"
        [note] = (await call("list", kind="project", where=["status=blocked"]))["notes"]
        assert note["title"] == "SSO rollout"
        change = (await call("history", note="SSO rollout", by="bob", diff=True))["changes"][0]
        assert change["story"] == ["SSO rollout: active → blocked"]
        assert change["added"] == ["status: blocked"]
        await call("undo", commit=change["commit"])
        assert (await call("list", where=["status=blocked"]))["notes"] == []

    session(day, "--vault", alice.root, "--member", "alice")
