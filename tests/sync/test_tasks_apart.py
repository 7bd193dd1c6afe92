"""Two members change one task while they are apart."""

import pytest

from chorus.errors import InvalidNote
from tests.team import sync_all


@pytest.fixture(params=["added", "typed"])
def task(request, alice, bob):
    alice.task_add("First")
    if request.param == "added":
        alice.task_add("Pay Acme", due="2026-03-05")
    else:
        alice.write(
            "Minutes.md", "- [ ] Alice: Pay the March invoice of Acme 📅 2026-03-05\n- [ ] Other\n"
        )
    sync_all(alice, bob)
    return bob.task_list().tasks[0].id


def versions(member, task):
    tasks = member.task_list().tasks + member.task_list(done=True).tasks
    return [each for each in tasks if each.id == task]


def test_both_tick_it_and_both_replies_stay(alice, bob, task):
    alice.on("2026-03-02").task_done(task, "Paid by card.")
    bob.on("2026-03-03").task_done(task, "Paid by transfer.")
    sync_all(alice, bob)
    [merged] = versions(alice, task)
    assert (merged.done, merged.conflict, str(merged.done_on)) == (True, False, "2026-03-02")
    assert alice.text(merged.path).count("Paid by") == 2


@pytest.mark.parametrize("task", ["added"], indirect=True)
def test_one_ticks_it_and_one_hands_it_on(alice, bob, task):
    alice.task_done(task)
    bob.task_assign(task, "bob")
    sync_all(alice, bob)
    assert [(each.done, each.assignee) for each in versions(alice, task)] == [(True, "bob")]


@pytest.mark.parametrize("task", ["typed"], indirect=True)
def test_a_tick_beside_a_new_name_at_the_start_is_left_to_the_members(alice, bob, task):
    """The merge cannot tell `Alice:` → `Bob:` from `Acme:` → `Globex:`, which is another task."""
    alice.task_done(task)
    bob.task_assign(task, "bob")
    sync_all(alice, bob)
    found = {(each.done, each.assignee, each.conflict) for each in versions(alice, task)}
    assert found == {(True, "alice", True), (False, "bob", True)}


def test_each_hands_it_to_another_member(team, alice, bob, task):
    team.join("carol")
    sync_all(alice, bob)
    alice.task_assign(task, "carol")
    bob.task_assign(task, "bob")
    sync_all(alice, bob)
    found = versions(alice, task)
    assert {(each.assignee, each.conflict) for each in found} == {("bob", True), ("carol", True)}
    with pytest.raises(InvalidNote, match="conflicts"):
        bob.task_done(task)
    bob.conflicts(found[0].path, keep="bob")
    assert bob.task_done(task).assignee == "bob"
