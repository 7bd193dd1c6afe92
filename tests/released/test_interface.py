"""What programs rely on. `interface.txt` is the record of it, and lines are only added there."""

import json
import sys
from pathlib import Path

import pytest

from chorus import Chorus
from chorus.errors import ChorusError
from tests.released.interface import interface
from tests.team import write

RECORD = Path(__file__).with_name("interface.txt")

BACKEND = """
from contextlib import nullcontext

from chorus.ports.backend import Backend
from chorus.ports.store import Blob

FILES = {}


class Attic:
    def scan(self):
        return {path: str(hash(data)) for path, data in FILES.items() if path[0] != "."}

    def paths(self):
        return sorted(self.scan())

    def names(self, folder):
        start = f"{folder.rstrip('/')}/".lstrip("/")
        inside = (path.removeprefix(start) for path in self.scan() if path.startswith(start))
        return sorted({"".join(path.partition("/")[:2]) for path in inside})

    def read(self, path, *, limit=None):
        return Blob(FILES[path], str(hash(FILES[path]))) if path in FILES else None

    def read_many(self, paths, *, limit):
        return map(self.read, paths)

    def lock(self):
        return nullcontext()

    def apply(self, changes, operation):
        for path, data, expect in changes:
            FILES.pop(path, None)
            FILES.update({} if data is None else {path: data})


def open_backend(config):
    return Backend(Attic())
"""


def recorded():
    return set(RECORD.read_text(encoding="utf-8").splitlines())


def test_nothing_that_was_released_has_changed():
    assert sorted(recorded() - interface()) == []


def test_all_that_is_public_is_recorded():
    new = sorted(interface() - recorded())
    assert not new, "Add these lines to interface.txt:\n" + "\n".join(new)


def test_an_error_as_json_has_its_code_message_and_facts(alice):
    path = alice.capture("company", "Acme").path
    ran = alice.cli("capture", "company", "ACME Inc.", "--json")
    error = json.loads(ran.out)["error"]
    assert (ran.status, error["code"]) == (3, "duplicate")
    assert (error["path"], error["author"]) == (path, "alice")
    assert "already has a note" in error["message"]


@pytest.mark.parametrize(
    ("call", "facts"),
    [
        (lambda memory: memory.read("plan"), {"candidates": ["a/plan.md", "b/plan.md"]}),
        (lambda memory: memory.reflect([{"kind": "nothing"}]), {"positions": [1]}),
    ],
)
def test_the_facts_of_an_error(alice, call, facts):
    alice.write("a/plan.md", "One.\n")
    alice.write("b/plan.md", "Another.\n")
    with pytest.raises(ChorusError) as raised:
        call(alice)
    assert facts.items() <= raised.value.facts.items()


def test_a_commit_names_its_member_and_operation(alice):
    alice.log("picked the vendor")
    message = alice.git("log", "-1", "--format=%B").split("\n")
    assert message[0] == "log: picked the vendor"
    assert {"Chorus-Member: alice", "Chorus-Operation: log"} <= set(message)
    assert any(line.startswith("Chorus-Id: ") for line in message)


def test_a_backend_from_another_package_works(tmp_path, monkeypatch):
    write(tmp_path, "chorus_attic.py", BACKEND)
    write(tmp_path, "attic-1.dist-info/METADATA", "Name: attic\nVersion: 1\n")
    entry_point = "[chorus.backends]\nattic = chorus_attic:open_backend\n"
    write(tmp_path, "attic-1.dist-info/entry_points.txt", entry_point)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "chorus_attic", raising=False)
    Chorus.init(group="acme", member="alice", backend="attic")
    memory = Chorus.open(member="alice", backend="attic")
    path = memory.capture("company", "Acme", "Pays within 30 days.").path
    memory.append("Acme", "Moved to Leeds.")
    assert memory.recall("Leeds").hits[0].path == path
    assert "alice" in memory.load().text
