"""Keeping a clone in step for as long as the member wants."""

import time
from collections.abc import Callable, Iterator
from typing import TypeVar

from chorus.errors import ChorusError, ConfigError

T = TypeVar("T")

LOOK_SECONDS = 1.0
_LONGEST_PAUSE_SECONDS = 300.0


def watch(
    sync_once: Callable[[], T],
    vault_stamp: Callable[[], object],
    interval: float,
    sleep: Callable[[float], None] = time.sleep,
) -> Iterator[T | ChorusError]:
    """Sync now, then after each edit has settled and at least every `interval` seconds.

    A failure is yielded and tried again, less and less often. Only bad settings end the loop.
    """
    pause = interval
    while True:
        # Taken first, so that an edit made during the sync brings on the next one.
        stamp = vault_stamp()
        try:
            outcome: T | ChorusError = sync_once()
            pause = interval
        except ConfigError:
            raise
        except ChorusError as error:
            outcome = error
            pause = min(pause * 2, max(interval, _LONGEST_PAUSE_SECONDS))
        yield outcome
        _await_turn(vault_stamp, stamp, pause, sleep)


def _await_turn(
    vault_stamp: Callable[[], object], synced: object, pause: float, sleep: Callable[[float], None]
) -> None:
    """Someone who never stops typing still gets the others' notes, after a second pause."""
    step, waited, last = min(LOOK_SECONDS, pause), 0.0, synced
    while waited < 2 * pause:
        sleep(step)
        waited += step
        stamp = vault_stamp()
        if stamp == last and (stamp != synced or waited >= pause):
            return
        last = stamp
