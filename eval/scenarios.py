"""Five things that two members do at once, each command a real process on a real clone.

    python -m eval.scenarios [--rest VERSION] [NAME ...]

With --rest the two share a stand-in for that version of the Local REST API, over HTTPS.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any, NamedTuple

from eval.rest_server import VERSIONS, RestServer

_WRITES = 4


class Failed(Exception):
    """A scenario did not go as promised."""


def expect(is_so: object, promise: str) -> None:
    if not is_so:
        raise Failed(promise)


class Member(NamedTuple):
    """A member on a machine of their own. `settings` are the variables that it has set."""

    name: str
    home: Path
    settings: dict[str, str]

    def run(self, *words: str, status: int = 0) -> dict[str, Any]:
        self.home.mkdir(parents=True, exist_ok=True)
        env = {k: v for k, v in os.environ.items() if not k.startswith(("CHORUS_", "GIT_", "XDG_"))}
        env |= {"HOME": str(self.home), "USERPROFILE": str(self.home), **self.settings}
        command = [sys.executable, "-m", "chorus", *words, "--member", self.name, "--json"]
        done = subprocess.run(command, cwd=self.home, env=env, capture_output=True, timeout=300)
        said = (done.stdout + done.stderr).decode(errors="replace")
        expect(done.returncode == status, f"{self.name}: {words} exits with {status}, but: {said}")
        answer: dict[str, Any] = json.loads(done.stdout)
        return answer

    def text(self, note: str) -> str:
        return str(self.run("read", note)["text"])

    def found(self, query: str) -> dict[str, str]:
        """The author of each hit, by path."""
        hits = self.run("recall", query, "--limit", "50")["hits"]
        return {hit["path"]: hit["author"] for hit in hits}


@contextmanager
def rest_team(folder: Path, version: str) -> Iterator[tuple[Member, Member]]:
    """Alice and Bob, with nothing but an endpoint and a key."""
    with RestServer(folder / "hosted", version) as server:
        settings = {"CHORUS_TODAY": time.strftime("%Y-%m-%d"), **server.variables}
        alice, bob = (Member(name, folder / name, settings) for name in ("alice", "bob"))
        alice.run("init", "--group", "acme")
        bob.run("load")
        yield alice, bob


def git_team(folder: Path) -> tuple[Member, Member]:
    """Alice and Bob, each with a clone of a new remote."""
    remote = str(folder / "remote.git")
    subprocess.run(["git", "init", "-q", "--bare", "-b", "main", remote], check=True)
    # One day throughout, even if the run crosses midnight.
    settings = {"CHORUS_TODAY": time.strftime("%Y-%m-%d")}
    alice, bob = (Member(name, folder / name, settings) for name in ("alice", "bob"))
    alice.run("init", "vault", "--group", "acme", "--remote", remote)
    bob.run("join", remote, "vault")
    alice.run("sync")
    return alice, bob


def at_once(calls: Iterable[tuple[Member, Sequence[str]]]) -> list[dict[str, Any]]:
    with ThreadPoolExecutor(max_workers=4 * _WRITES) as pool:
        return list(pool.map(lambda call: call[0].run(*call[1]), calls))


def share(*members: Member) -> None:
    """All push at the same moment, so one loses the race; then all pull."""
    for _ in range(2):
        at_once((member, ["sync"]) for member in members)


def concurrent_capture(alice: Member, bob: Member) -> None:
    calls = [
        (alice, ["capture", "decision", "Use Postgres", "--body", "Agreed at the offsite."]),
        (bob, ["capture", "decision", "Hire a designer", "--body", "Also from the offsite."]),
    ]
    paths = [answer["path"] for answer in at_once(calls)]
    share(alice, bob)
    for member in (alice, bob):
        found = member.found("offsite")
        authors = [found.get(path) for path in paths]
        expect(authors == ["alice", "bob"], f"{member.name} recalls both notes with their authors")


def interleaved_log(alice: Member, bob: Member) -> None:
    for turn in range(_WRITES):
        calls = [(member, ["log", f"step {turn} of {member.name}"]) for member in (alice, bob)]
        path = at_once(calls)[0]["path"]
        if turn == 1:  # Both have created the day's note by now, and then both append to it.
            share(alice, bob)
    share(alice, bob)
    text = alice.text(path)
    expect(text == bob.text(path), "both read the same daily note")
    expect(text.count("## Agent Log") == 1, "the daily note has one Agent Log")
    lines = re.findall(r"^- (\d\d:\d\d) \[(\w+)\] step (\d) of \2$", text, re.MULTILINE)
    written = [(name, str(turn)) for name in ("alice", "bob") for turn in range(_WRITES)]
    expect(sorted(line[1:] for line in lines) == written, "each line stands once, with its member")
    expect(lines == sorted(lines, key=lambda line: line[0]), "the lines are in time order")


def index_race(alice: Member, bob: Member) -> None:
    """Several processes on each machine write and search, so they contend for one index."""
    names = {"alice": ("Kestrel", "Marmot", "Quince"), "bob": ("Basalt", "Juniper", "Walrus")}
    captures = [
        (member, ["capture", "concept", name, "--body", "A release codename."])
        for member in (alice, bob)
        for name in names[member.name]
    ]
    answers = at_once([*captures, *((member, ["recall", "codename"]) for member in (alice, bob))])
    share(alice, bob)
    written = {
        (answer["path"], call[0].name) for answer, call in zip(answers, captures, strict=False)
    }
    for member in (alice, bob):
        expect(written <= member.found("codename").items(), f"{member.name} recalls every note")


def duplicate_gate(alice: Member, bob: Member) -> None:
    path = alice.run("capture", "company", "Acme Corp", "--body", "A customer.")["path"]
    share(alice, bob)
    error = bob.run("capture", "company", "ACME Corp.", "--body", "Pays late.", status=3)["error"]
    expect(error["code"] == "duplicate", "the gate stops Bob's second note")
    for named in (path, "alice", "append"):
        expect(named in error["message"], f"the gate's message names {named}")
    bob.run("append", path, "Pays late.")
    share(alice, bob)
    expect("[bob] Pays late." in alice.text(path), "Bob's fact joins Alice's note, in his name")


def scoped_load(alice: Member, bob: Member) -> None:
    at_once(
        (member, [*command, f"{command[0]}-of-{member.name}"])
        for member in (alice, bob)
        for command in (["prefer"], ["scope"], ["inbox", "add"])
    )
    share(alice, bob)
    for member, other in ((alice, bob), (bob, alice)):
        own, everyone = (
            json.dumps(member.run("load", *flags)) for flags in ([], ["--all-members"])
        )
        for part in ("prefer", "scope"):
            expect(f"{part}-of-{member.name}" in own, f"{member.name} loads their own {part}")
        expect(f"-of-{other.name}" not in own, f"{member.name} loads none of {other.name}'s state")
        shown = re.findall(rf"(\w+)-of-{other.name}", everyone)
        expect(set(shown) == {"scope"}, "--all-members adds the other's scope and nothing private")


SCENARIOS: dict[str, Callable[[Member, Member], None]] = {
    scenario.__name__: scenario
    for scenario in (concurrent_capture, interleaved_log, index_race, duplicate_gate, scoped_load)
}


def main() -> int:
    formatter = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=formatter)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(SCENARIOS))
    parser.add_argument("--rest", choices=VERSIONS, metavar="VERSION", help=", ".join(VERSIONS))
    args = parser.parse_args()
    names = args.names or list(SCENARIOS)
    if unknown := set(names) - set(SCENARIOS):
        parser.error(f"there is no scenario called {min(unknown)}")
    failures = 0
    for name in names:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            try:
                at = Path(folder)
                with rest_team(at, args.rest) if args.rest else nullcontext(git_team(at)) as team:
                    SCENARIOS[name](*team)
                print(f"passed  {name}")
            except Failed as failure:
                failures += 1
                print(f"FAILED  {name}: expected that {failure}")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
