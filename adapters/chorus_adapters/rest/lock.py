"""The vault lock, on a server that has no conditional write.

This is Lamport's bakery algorithm. Each contender writes a claim file of its own, which nobody
else writes to. One that then finds itself alone holds the lock. Otherwise it draws a number
higher than all it sees, and waits for every claim that has a lower one or none yet.
"""

import json
import os
import random
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from chorus.errors import ChorusError, Locked, Unreachable
from chorus_adapters.disk.files import disk_errors
from chorus_adapters.rest.client import Client

FOLDER = "_agent/locks"
_REREADS = 10


class LockClaim(NamedTuple):
    owner: str
    time: float  # on the server's clock
    number: int | None


class VaultLock:
    def __init__(self, client: Client, state: Path, owner: str, ttl: float, wait: float) -> None:
        self._client = client
        self._state = state
        self._owner = owner
        self._ttl = ttl
        self._wait = wait
        self._name = ""
        self._number: int | None = None
        self._renewed = 0.0

    @contextmanager
    def held(self) -> Iterator[bool]:
        """Yields False if it was held already. In an outage only this machine is kept out."""
        from chorus_adapters.disk.lock import locked

        with locked(self._state / "write.lock", self._owner) as is_new:
            try:
                if is_new and not self._client.outage:
                    with suppress(Unreachable):
                        self._acquire()
                yield is_new
            finally:
                if is_new and self._name:
                    self._release()

    def confirm(self) -> bool:
        """Whether the lock was held throughout. If not, it is taken again."""
        if self._renew() and self._client.get(f"{FOLDER}/{self._name}") is not None:
            return True
        self._acquire()
        return False

    def _acquire(self) -> None:
        deadline = time.monotonic() + self._wait
        while not self._try(deadline):
            pass

    def _try(self, deadline: float) -> bool:
        """False if my own claim lapsed while I waited."""
        self._claim_anew()
        others = self._others(deadline)
        if others:
            claims = filter(None, map(self._read, others))
            self._number = 1 + max((claim.number or 0 for claim in claims), default=0)
            self._write()
            others = self._others(deadline)
        return all(self._await(name, deadline) for name in others)

    def _claim_anew(self) -> None:
        """A claim that this machine recorded is a dead process's, since I hold its local lock."""
        record = self._state / "claim"
        with disk_errors("lock the vault"):
            if record.exists() and (left := record.read_text(encoding="utf-8")):
                self._client.delete(f"{FOLDER}/{left}")
            self._name, self._number = f"{self._owner}-{os.urandom(4).hex()}.lock", None
            record.write_text(self._name, encoding="utf-8")
        self._write()

    def _others(self, deadline: float) -> list[str]:
        """Obsidian lists a file a little late. A claim counts only from when it shows."""
        pause = 0.005
        while self._name not in (names := self._client.names(FOLDER)):
            if time.monotonic() > deadline:
                raise Locked("The server does not list the vault lock. Restart Obsidian there.")
            time.sleep(pause := min(pause * 2, 0.25))
        return [name for name in names if name != self._name and name.endswith(".lock")]

    def _await(self, name: str, deadline: float) -> bool:
        pause = 0.005
        while claim := self._read(name):
            if claim.number and (claim.number, name) > (self._number or 0, self._name):
                break
            # The second allows for the coarseness of the server's clock.
            if self._client.now() - claim.time > self._ttl + 1:
                self._client.delete(f"{FOLDER}/{name}")
                break
            if time.monotonic() > deadline:
                raise Locked(
                    f"Waited {self._wait:g} s for {claim.owner}, which holds the vault's lock. "
                    f"Try again: a dead holder's lock is reclaimed after {self._ttl:g} s.",
                    holder=claim.owner,
                )
            if not self._renew():
                return False
            time.sleep(random.uniform(0.5, 1) * (pause := min(pause * 1.5, 0.2)))
        return True

    def _renew(self) -> bool:
        """A claim that may have been reclaimed is never written again."""
        age = time.monotonic() - self._renewed
        if self._ttl / 3 < age < self._ttl:
            if self._client.get(f"{FOLDER}/{self._name}") is None:
                return False
            self._write()
        return age < self._ttl

    def _write(self) -> None:
        self._renewed = time.monotonic()
        self._put(self._name, LockClaim(self._owner, self._client.now(), self._number))

    def _put(self, name: str, claim: LockClaim) -> None:
        self._client.put(f"{FOLDER}/{name}", json.dumps(claim._asdict()).encode())

    def _read(self, name: str) -> LockClaim | None:
        """One that is being written reads well a moment later. A damaged one is dated, to lapse."""
        for _ in range(_REREADS):
            data = self._client.get(f"{FOLDER}/{name}")
            if data is None:
                return None
            with suppress(ValueError, KeyError, TypeError, OverflowError):
                fields = json.loads(data)
                claim = LockClaim(
                    str(fields["owner"]), float(fields["time"]), int(fields["number"] or 0)
                )
                if claim.time < self._client.now() + self._ttl + 1:
                    return claim
            time.sleep(0.1)
        self._put(name, claim := LockClaim(name, self._client.now(), None))
        return claim

    def _release(self) -> None:
        """If this fails, this machine's next write removes the claim, or else its TTL does."""
        name, self._name = self._name, ""
        if not self._client.outage:
            with suppress(ChorusError):
                self._client.delete(f"{FOLDER}/{name}")
                (self._state / "claim").unlink(missing_ok=True)
            # The work is done, so a failure here is no outage of this operation.
            self._client.outage = None
