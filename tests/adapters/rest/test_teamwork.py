import pytest

from chorus.errors import Unsupported


def test_tasks_lists_and_news_need_no_git_and_review_says_that_it_does(server, on):
    alice, bob = on("alice"), on("bob")
    bob.load()
    alice.capture("project", "SSO rollout", set={"owner": "bob"})
    asked = alice.task_add("Which region?", assignee="bob", due="2026-03-05")
    told = bob.load().text
    assert "Which region?" in told
    assert "owner of SSO rollout" in told
    assert [note.title for note in bob.list(where="owner=bob").notes] == ["SSO rollout"]
    bob.task_done(asked.id, "eu-west-1")
    assert "eu-west-1" in alice.load().text
    assert "no changes" in alice.rollup("week").notices[0]
    for call in (lambda: bob.history(diff=True), lambda: bob.undo("3f9a1c20")):
        with pytest.raises(Unsupported, match="git history"):
            call()


def test_tasks_wait_out_an_outage(server, on):
    alice = on("alice", today="2026-03-04")
    first = alice.task_add("Pay")
    alice.load()
    with server.outage():
        alice.task_done(first.id, "Paid")
        second = alice.task_add("Call", due="friday")
    alice.sync()
    [task] = on("bob").task_list().tasks
    assert (task.id, str(task.due)) == (second.id, "2026-03-06")
    assert on("bob").task_list(done=True).tasks[0].reply == "Paid"
