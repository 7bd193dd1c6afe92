"""Lock the vault on a server that has no conditional write.

This is Lamport's bakery algorithm. Each contender writes a claim file of its own, which nobody else
writes to. One that then finds itself alone holds the lock. Otherwise it draws a number higher than
all it sees, and waits for every claim that has a lower one or none yet.

The claims are on the server, so they keep other machines out. This machine's own processes are kept
out first, by the local lock of `disk/lock.py`.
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
from chorus_adapters.rest.client import RestClient

FOLDER = "_agent/locks"  # of the claim files, in the vault
_REREADS = 10  # of a claim that may be half written


class LockClaim(NamedTuple):
    """A claim is what one contender's lock file holds."""

    owner: str
    time: float  # on the server's clock
    number: int | None  # its place in the line, or None or 0 if it has not drawn one


class VaultLock:
    """This takes and releases the lock for one process.

    A claim expires unless it is renewed within `ttl` seconds. Taking the lock fails after `wait`
    seconds.
    """

    def __init__(
        self, client: RestClient, state: Path, owner: str, ttl: float, wait: float
    ) -> None:
        self._client = client
        self._state = state
        self._owner = owner
        self._ttl = ttl
        self._wait = wait
        self._name = ""  # of our claim's file, or empty while we have none
        self._number: int | None = None
        self._renewed = 0.0  # when our claim was last written, on the monotonic clock

    @contextmanager
    def held(self) -> Iterator[bool]:
        """Hold the lock.

        Yields False if it was held already. In an outage only this machine's other processes are
        kept out.
        """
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
        """Return whether the lock was held throughout. If not, it is taken again."""
        if self._renew() and self._client.get(f"{FOLDER}/{self._name}") is not None:
            return True
        self._acquire()
        return False

    def _acquire(self) -> None:
        deadline = time.monotonic() + self._wait
        while not self._try_to_acquire(deadline):
            pass

    def _try_to_acquire(self, deadline: float) -> bool:
        """Make a claim and wait for its turn. Return False if it expired meanwhile."""
        self._new_claim()
        others = self._other_claims(deadline)
        if others:
            claims = [self._read(name) for name in others]
            numbers = [claim.number or 0 for claim in claims if claim]
            self._number = max(numbers, default=0) + 1
            self._write()
            others = self._other_claims(deadline)
        return all(self._wait_behind(name, deadline) for name in others)

    def _new_claim(self) -> None:
        """Write a new claim, after deleting any that this machine left.

        We hold the machine's local lock, so a recorded claim can only be a dead process's.
        """
        record = self._state / "claim"
        with disk_errors("lock the vault"):
            if record.exists() and (old_name := record.read_text(encoding="utf-8")):
                self._client.delete(f"{FOLDER}/{old_name}")
            self._name = f"{self._owner}-{os.urandom(4).hex()}.lock"
            self._number = None
            record.write_text(self._name, encoding="utf-8")
        self._write()

    def _other_claims(self, deadline: float) -> list[str]:
        """Wait until our own claim is listed, and return the others.

        Obsidian lists a file a little late, and a claim counts only from when it shows.
        """
        pause = 0.005
        while self._name not in (names := self._client.names(FOLDER)):
            if time.monotonic() > deadline:
                raise Locked("The server does not list the vault lock. Restart Obsidian there.")
            pause = min(pause * 2, 0.25)
            time.sleep(pause)
        return [name for name in names if name != self._name and name.endswith(".lock")]

    def _wait_behind(self, name: str, deadline: float) -> bool:
        """Wait until another claim is gone or behind ours.

        Return False if ours expired meanwhile.
        """
        pause = 0.005
        while claim := self._read(name):
            if self._is_behind_ours(claim, name):
                break
            # The extra second allows for the coarseness of the server's clock.
            has_expired = self._client.now() - claim.time > self._ttl + 1
            if has_expired:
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
            pause = min(pause * 1.5, 0.2)
            time.sleep(random.uniform(0.5, 1) * pause)
        return True

    def _is_behind_ours(self, claim: LockClaim, name: str) -> bool:
        """Return whether another claim has drawn a later place. File names break a tie."""
        if not claim.number:
            return False
        return (claim.number, name) > (self._number or 0, self._name)

    def _renew(self) -> bool:
        """Renew our claim if that is due, and return whether it is still valid.

        An expired claim is never written again, since another process may have taken the lock.
        """
        age = time.monotonic() - self._renewed
        if age >= self._ttl:
            return False
        if age > self._ttl / 3:
            if self._client.get(f"{FOLDER}/{self._name}") is None:
                return False
            self._write()
        return True

    def _write(self) -> None:
        self._renewed = time.monotonic()
        self._put(self._name, LockClaim(self._owner, self._client.now(), self._number))

    def _put(self, name: str, claim: LockClaim) -> None:
        self._client.put(f"{FOLDER}/{name}", json.dumps(claim._asdict()).encode())

    def _read(self, name: str) -> LockClaim | None:
        """Read a claim, or return None if it is gone.

        A file that cannot be parsed, or is dated far ahead, is read again, since it may be half
        written. If it stays that way, it is rewritten with the current time, so that it expires.
        """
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
        claim = LockClaim(name, self._client.now(), None)
        self._put(name, claim)
        return claim

    def _release(self) -> None:
        """Delete our claim.

        If this fails, this machine's next write removes the claim, or else its TTL does.
        """
        name, self._name = self._name, ""
        if not self._client.outage:
            with suppress(ChorusError):
                self._client.delete(f"{FOLDER}/{name}")
                (self._state / "claim").unlink(missing_ok=True)
            # The work is done, so a failure here is no outage of this operation.
            self._client.outage = None
