"""Sync again and again, for `chorus sync --watch`.

This is a loop around the operation in `sync.py`, and is none itself: it keeps no vault open.
`api.Chorus.watch` gives it two functions, which open the vault for one sync or for one
`stamp_of_vault`.
"""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from chorus.errors import ChorusError, ConfigError, UsageError
from chorus.ops.result import Result
from chorus.ops.syncing.sync import Synced
from chorus.vault import Vault

# Edits count as stopped after this long. Obsidian saves every two seconds while someone types.
QUIET_SECONDS = 3.0
_LONGEST_PAUSE_SECONDS = 120.0  # between tries after errors, unless the interval is longer


@dataclass(frozen=True)
class VaultStamp(Result):
    """The result of `stamp_of_vault`, which is a `Result` because `wiring.run` needs one."""

    stamp: int  # changes when any file does


def stamp_of_vault(vault: Vault) -> VaultStamp:
    """Take a stamp of all the vault's files, by which `watch` notices edits."""
    return VaultStamp(hash(frozenset(vault.store.scan().items())))


def watch(
    sync_once: Callable[[bool], Synced],
    vault_stamp: Callable[[], object],
    interval: float,
    sleep: Callable[[float], None] = time.sleep,
) -> Iterator[Synced | ChorusError]:
    """Sync now, then whenever edits have stopped, and otherwise every `interval` seconds.

    It yields a result or an error if it differs from the one before, or if commits were exchanged.

    `vault_stamp` returns a value that changes when any file does. `sync_once` is told whether the
    files have stopped changing. After an error the pause doubles, up to a limit, and only a
    `ConfigError` ends the loop.
    """
    if not 0 < interval < math.inf:
        raise UsageError("The interval must be a number of seconds above 0, such as 10.")
    pause, is_settled = interval, True
    last_state: tuple[object, ...] | None = None
    while True:
        # Taken first, so that an edit made during the sync brings on the next one.
        stamp = vault_stamp() if is_settled else None
        outcome = _attempt(sync_once, is_settled)
        if isinstance(outcome, ChorusError):
            pause = min(pause * 2, max(interval, _LONGEST_PAUSE_SECONDS))
            state: tuple[object, ...] = (outcome.code,)
        else:
            pause, state = interval, (outcome.conflicts, outcome.notices)
        exchanged_commits = isinstance(outcome, Synced) and outcome.pulled + outcome.pushed > 0
        if state != last_state or exchanged_commits:
            yield outcome
        last_state = state
        is_settled = _wait_for_next_sync(vault_stamp, stamp, pause, sleep)


def _attempt(sync_once: Callable[[bool], Synced], is_settled: bool) -> Synced | ChorusError:
    try:
        return sync_once(is_settled)
    except ConfigError:
        raise
    except ChorusError as error:
        return error


def _wait_for_next_sync(
    vault_stamp: Callable[[], object],
    synced_stamp: object,
    pause: float,
    sleep: Callable[[float], None],
) -> bool:
    """Wait until the next sync is due, and return whether the files have stopped changing.

    It is due once new edits have stopped. It is also due after `pause` seconds, so that someone who
    keeps typing still gets the others' notes.
    """
    step, stamp = min(QUIET_SECONDS, pause), vault_stamp()
    for _ in range(math.ceil(pause / step)):
        sleep(step)
        previous, stamp = stamp, vault_stamp()
        if stamp == previous and stamp != synced_stamp:
            break
    return stamp == previous
