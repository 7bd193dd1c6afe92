"""Carry out `chorus demo`: two members write at once, sync through a local remote and recall.

It makes two real vaults, runs operations in them, and returns each as a `Step`, with the command
that would do the same. It is no operation, because it starts without a vault, as `init` does.
"""

import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from chorus import wiring
from chorus.config import Config
from chorus.errors import Duplicate, GitError, ReadOnly, UsageError
from chorus.ops.find.read import ReadOperation
from chorus.ops.find.recall import RecallOperation
from chorus.ops.operation import VaultOperation
from chorus.ops.result import Result, Written
from chorus.ops.syncing.sync import SyncOperation
from chorus.ops.write.append import AppendOperation
from chorus.ops.write.capture import CaptureOperation
from chorus.ops.write.log import LogOperation
from chorus.ports.progress import no_progress
from chorus.setup.init import Ready, init
from chorus.setup.join import join
from chorus.system import command_line


@dataclass(frozen=True)
class Step:
    caption: str  # set on the first step of a scene
    member: str
    command: str
    result: Result | None
    error: str | None = None


@dataclass(frozen=True)
class Demo(Result):
    folder: str
    vaults: dict[str, str]
    steps: tuple[Step, ...]


def demo(folder: Path | None = None) -> Demo:
    """Play the demo in a new or empty folder, and return its steps."""
    root = _empty_folder(folder)
    remote = str(root / "remote.git")
    alice, bob = (
        Config({}, name, "demo", root / name, remote, state_root=root / "state")
        for name in ("alice", "bob")
    )
    wiring.open_repository(alice._replace(vault=Path(remote))).create_bare()
    _require_shared(init(alice, no_progress, save_config=False))
    _require_shared(join(bob, remote, no_progress, save_config=False))
    with ThreadPoolExecutor() as pool:
        alice_steps = pool.submit(_alice_writes, alice)
        bob_steps = pool.submit(_bob_writes, bob)
    steps = [*alice_steps.result(), *bob_steps.result()]
    # Of these steps only `log` gives a `Written`, whose path is that of today's daily note.
    daily = next(step.result.path for step in steps if isinstance(step.result, Written))
    steps += _sharing(alice, bob, daily)
    return Demo(str(root), {"alice": str(alice.vault), "bob": str(bob.vault)}, tuple(steps))


def _require_shared(ready: Ready) -> None:
    """Stop at a first push that failed, since every later step would only blame the remote."""
    if not ready.shared:
        raise GitError(
            f"The demo stopped, because {ready.member} could not share the vault. "
            "Run `chorus demo --trace` to see each step.",
            notices=list(ready.notices),
        )


def _empty_folder(folder: Path | None) -> Path:
    root = folder.expanduser().resolve() if folder else Path(tempfile.mkdtemp(prefix="chorus-"))
    if root.exists() and (not root.is_dir() or any(root.iterdir())):
        raise UsageError(f"{root} is in use. Give the demo a new or empty folder, or none.")
    try:
        root.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ReadOnly(f"Cannot make {root}: {error.strerror}. Choose another folder.") from error
    return root.resolve()


def _alice_writes(alice: Config) -> list[Step]:
    caption = "Alice and Bob each have a clone. They write at the same time."
    return [
        _capture(alice, "decision", "Use Postgres", "Our database needs row locks.", caption),
        _log(alice, "chose the database"),
    ]


def _bob_writes(bob: Config) -> list[Step]:
    return [
        _capture(bob, "company", "Acme Corp", "Acme pays net 30."),
        _log(bob, "called Acme about billing"),
    ]


def _sharing(alice: Config, bob: Config, daily: str) -> list[Step]:
    log = f"{daily}#Agent Log"
    return [
        _step(alice, ["sync"], SyncOperation(), "Both began today's note. Sync merges the two."),
        _step(bob, ["sync"], SyncOperation()),
        _step(alice, ["sync"], SyncOperation()),
        _step(alice, ["read", log], ReadOperation(log)),
        _recall(bob, "which database did we pick?", "Bob recalls what Alice learned."),
        *_a_fact_changes(alice, bob),
        _capture(
            alice, "company", "ACME Inc.", "", "One entity gets one note, however it is spelled."
        ),
    ]


def _a_fact_changes(alice: Config, bob: Config) -> list[Step]:
    note, new, old = "Acme Corp", "Acme pays net 45.", "net 30"
    caption = "A fact changes. Recall gives what is true now, and what it replaced."
    replacing = AppendOperation(note, new, replaces=old)
    return [
        _step(alice, ["append", note, new, "--replaces", old], replacing, caption),
        _step(alice, ["sync"], SyncOperation()),
        _step(bob, ["sync"], SyncOperation()),
        _recall(bob, "when does Acme pay?"),
    ]


def _capture(config: Config, kind: str, title: str, body: str, caption: str = "") -> Step:
    words = ["capture", kind, title, *(["--body", body] if body else [])]
    return _step(config, words, CaptureOperation(kind, title, body), caption)


def _log(config: Config, text: str) -> Step:
    return _step(config, ["log", text], LogOperation(text))


def _recall(config: Config, query: str, caption: str = "") -> Step:
    recall = RecallOperation(query, limit=1)
    return _step(config, ["recall", query, "--limit", "1"], recall, caption)


def _step(
    config: Config, words: list[str], operation: VaultOperation[Result], caption: str = ""
) -> Step:
    """Run an operation, shown as `chorus WORDS`. A refused duplicate is part of the demo."""
    member, command = config.member or "", command_line("chorus", *words)
    try:
        return Step(caption, member, command, wiring.run(config, operation.run))
    except Duplicate as error:
        return Step(caption, member, command, None, error.message)
