"""Run git commands in one clone, and wait for what they print.

`Git` is what the rest of the git backend calls. It adds errors, timing and, for the network, time
limits to `process.py`, which starts the program.
"""

import subprocess
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, BinaryIO, NamedTuple

from chorus import system
from chorus.model.text import decode, encode
from chorus.trace import trace
from chorus_adapters.git.plumbing.failures import failure
from chorus_adapters.git.plumbing.layout import Layout
from chorus_adapters.git.plumbing.process import started


class GitResult(NamedTuple):
    status: int | None  # None: it ran out of time
    output: bytes
    errors: str


class Git:
    """This runs git in one clone.

    In its methods, `feed` is git's standard input, and `env` is added to git's environment.
    """

    def __init__(self, layout: Layout) -> None:
        self.layout = layout

    def run(self, *arguments: str, feed: bytes = b"", env: Mapping[str, str] = {}) -> bytes:
        """Run git and return its output. A failure raises a `ChorusError`."""
        result = self.attempt(*arguments, feed=feed, env=env)
        if result.status != 0:
            # The command may follow one option with its value, as in `-c key=value`.
            command = arguments[2] if arguments[0].startswith("-") else arguments[0]
            raise failure(command, result.errors)
        return result.output

    def text(self, *arguments: str) -> str:
        return decode(self.run(*arguments)).strip()

    def attempt(
        self,
        *arguments: str,
        feed: bytes = b"",
        env: Mapping[str, str] = {},
        into: BinaryIO | None = None,
    ) -> GitResult:
        """Run git and return how it ended. With `into`, its output goes to that file."""
        began = time.monotonic()
        with self.started(*arguments, env=env, into=into) as process:
            output, errors = process.communicate(feed)
        return _traced(GitResult(process.returncode, output or b"", _text(errors)), began)

    def over_network(
        self,
        *arguments: str,
        silence: float,
        deadline: float,
        env: Mapping[str, str] = {},
        feed: bytes = b"",
        into: BinaryIO | None = None,
    ) -> GitResult:
        """Run a git command that uses the network.

        It is stopped at the deadline, or when it has reported no progress for `silence` seconds.
        """
        began = time.monotonic()
        # In a group of its own, ssh has no terminal to ask on, and can be ended with git.
        with self.started(*arguments, env=env, into=into, **system.OWN_GROUP) as process:
            try:
                return _traced(_wait_for(process, feed, silence, deadline), began)
            finally:
                if process.poll() is None:
                    system.end_with_children(process)

    @property
    def settings(self) -> dict[str, str]:
        return self.layout.settings

    @contextmanager
    def started(
        self,
        *arguments: str,
        env: Mapping[str, str] = {},
        into: BinaryIO | None = None,
        **options: Any,
    ) -> Iterator["subprocess.Popen[bytes]"]:
        with started(self.layout, arguments, env, into, **options) as process:
            yield process


def fields(output: bytes) -> list[str]:
    """Split the output of a command that was run with `-z`."""
    return decode(output).split("\0")[:-1]


def joined(parts: Iterable[str]) -> bytes:
    """Join texts into the input of a command that is run with `-z`."""
    return encode("".join(f"{part}\0" for part in parts))


def _text(output: bytes) -> str:
    return output.decode("utf-8", "replace")


def _traced(result: GitResult, began: float) -> GitResult:
    """Write to the trace how a command ended and how long it took, and return its result."""
    ending = "ran out of time" if result.status is None else f"exit {result.status}"
    errors = f": {result.errors[-1000:]}" if result.status != 0 and result.errors else ""
    trace(f"  {ending} after {(time.monotonic() - began) * 1000:.0f} ms{errors}")
    return result


def _wait_for(
    process: "subprocess.Popen[bytes]", feed: bytes, silence: float, deadline: float
) -> GitResult:
    """Wait for git for as long as it reports progress and the deadline has not passed.

    `Popen.communicate` would not do: on Windows it shows nothing until the process has ended.
    """
    from chorus_adapters.git.plumbing.pipes import Pipes  # Most commands use no network.

    def time_left() -> float:
        return max(0, min(silence, deadline - time.monotonic()))

    pipes = Pipes(process, feed)
    while pipes.are_open():
        if not time_left() or not pipes.wait_for_news(time_left()):
            return GitResult(None, b"", "")
    try:
        return GitResult(process.wait(time_left()), bytes(pipes.output), _text(bytes(pipes.errors)))
    except subprocess.TimeoutExpired:
        return GitResult(None, b"", "")
