"""Many unshared commits cost about one merge for each note, and each stays what it was."""

import pytest

from chorus.errors import Unreachable
from chorus_adapters.git.plumbing.remote import Remote
from chorus_adapters.git.sync import file_merge
from tests.team import sync_all

NOTE = "".join(f"Paragraph {number} of the plan.\n\n" for number in range(50))


def before_pushes(mocker, actions):
    """Run one of the actions just before each of the next pushes."""
    real = Remote.push

    def push_second(*arguments):
        if actions:
            actions.pop()()
        return real(*arguments)

    mocker.patch.object(Remote, "push", push_second)


def test_a_backlog_is_merged_once_for_each_note_and_each_race(alice, bob, mocker):
    path = alice.capture("project", "Apollo", NOTE).path
    sync_all(alice, bob)
    for number in range(12):
        bob.on(f"2031-05-{number + 1:02}").append(path, f"Step {number} is done.")
    alice.on("2031-06-01").append(path, "From Alice.")
    alice.sync()
    before_pushes(mocker, [lambda: (alice.append(path, "Just ahead."), alice.sync())])
    merges = mocker.spy(file_merge, "combine")
    assert bob.sync().pushed == 12
    assert merges.call_count == 2

    for age in range(12):
        diff = bob.git("show", "--format=", "-U0", f"HEAD~{age}").split("\n")
        [added] = [line for line in diff if line.startswith("+- ")]
        assert added.endswith(f"[bob] Step {11 - age} is done.")
        assert not [line for line in diff if line.startswith("-- ")]
    assert bob.undo().paths == (path,)
    assert [bob.text(path).count(words) for words in ("Step 11", "Step 10", "[alice]")] == [0, 1, 2]


def let_alice_push_first(alice, mocker, times):
    """Before each of Bob's next pushes, Alice really pushes a commit."""

    def push():
        alice.git("commit", "--allow-empty", "-m", "busy")
        alice.git("push")

    before_pushes(mocker, [push] * times)
    mocker.patch("chorus_adapters.git.sync.run.BACKOFF_SECONDS", 0)


def test_a_sync_outlasts_a_whole_team_that_pushes_first(alice, bob, mocker):
    sync_all(alice, bob, alice)
    bob.log("Back from the trip.")
    let_alice_push_first(alice, mocker, 25)
    assert bob.sync().pushed == 1


def test_a_sync_that_never_wins_says_so_and_keeps_its_work(alice, bob, mocker):
    sync_all(alice, bob, alice)
    bob.log("Back from the trip.")
    let_alice_push_first(alice, mocker, 3)
    mocker.patch("chorus_adapters.git.sync.run.ATTEMPTS", 3)
    with pytest.raises(Unreachable, match="kept pushing first"):
        bob.sync()
    assert bob.sync().pushed == 1


def test_a_retry_merges_only_the_notes_that_have_changed_again(alice, bob, mocker):
    paths = [alice.capture("project", name, NOTE).path for name in ("Apollo", "Gemini")]
    sync_all(alice, bob)
    for path in paths:
        bob.append(path, "From Bob.")
        alice.append(path, "From Alice.")
    alice.sync()
    before_pushes(mocker, [lambda: (alice.append(paths[1], "Just ahead."), alice.sync())])
    merges = mocker.spy(file_merge, "combine")
    assert bob.sync().pushed == 2
    assert sorted(call.args[0] for call in merges.call_args_list) == [*paths, paths[1]]
