import itertools
import json
import subprocess
import sys

import pytest

from chorus.errors import NoMember, Unreachable, UsageError
from chorus.ops.syncing.sync import Synced
from chorus.ops.syncing.watch import watch

IDLE, PUSHED = Synced(0, 0, (), ()), Synced(0, 1, (), ())


def watched(outcomes, stamp_at=lambda now: 0):
    """What is yielded, and each sync's time and whether it gathered, on a clock of our own."""
    slept, calls, news, remaining = [], [], [], [*outcomes, NoMember("stop")]

    def sync_once(settled):
        calls.append((sum(slept), settled))
        if isinstance(outcome := remaining.pop(0), Exception):
            raise outcome
        return outcome

    with pytest.raises(NoMember):
        news.extend(watch(sync_once, lambda: stamp_at(sum(slept)), 30, slept.append))
    return news, calls


def test_a_quiet_vault_syncs_at_the_interval_and_says_only_what_is_new():
    news, calls = watched([IDLE, IDLE, PUSHED])
    assert (news, [time for time, _ in calls]) == ([IDLE, PUSHED], [0, 30, 60, 90])


def test_an_edit_is_synced_once_it_has_settled():
    _, calls = watched([IDLE], stamp_at=lambda now: min(now, 9))
    assert calls[1] == (12, True)


def test_a_draft_that_is_still_being_typed_is_not_gathered():
    _, calls = watched([IDLE], stamp_at=lambda now: now)
    assert calls[1] == (30, False)


def test_an_outage_is_reported_once_and_outlasted():
    outage = Unreachable("offline")
    news, calls = watched([outage, outage, PUSHED])
    assert news == [outage, PUSHED]
    assert [b[0] - a[0] for a, b in itertools.pairwise(calls)] == [60, 120, 30]


@pytest.mark.parametrize("interval", [0, -1, float("nan")])
def test_an_interval_must_be_positive(alice, interval):
    with pytest.raises(UsageError):
        next(alice.watch(interval))


def test_the_command_keeps_a_clone_in_step(alice, bob):
    command = [sys.executable, "-m", "chorus", "sync", "--watch", "--interval", "0.1", "--json"]
    with subprocess.Popen([*command, "--vault", bob.root], stdout=subprocess.PIPE) as process:
        try:
            process.stdout.readline()
            alice.log("seen by the watcher")
            alice.sync()
            assert json.loads(process.stdout.readline())["pulled"] == 1
        finally:
            process.terminate()
