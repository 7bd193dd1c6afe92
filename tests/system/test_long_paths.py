"""Unless it is set otherwise, Windows refuses a plain path of more than 259 characters."""

import os
import sys

import pytest

from chorus_adapters.disk.files import file_at
from tests.systems import WINDOWS, WINE, skip_under_wine, windows_only

LONG = "/".join(["a folder with quite a long name, as people give them"] * 5) + "/walrus.md"
_TAKE_A_PATH = {"open", "os.link", "os.listdir", "os.mkdir", "os.rename", "os.scandir"}
_limits = []


def _refuse_long_paths(event, arguments):
    for path in arguments[:2] if _limits and event in _TAKE_A_PATH else ():
        text = os.fspath(path) if isinstance(path, str | os.PathLike) else ""
        if len(text) > _limits[0] and not text.startswith("\\\\?\\"):
            raise FileNotFoundError(2, "The system cannot find the path specified", text)


@pytest.fixture(autouse=True)
def _default_limit(monkeypatch):
    """Put the limit in force, which Wine lacks and hosted runners have lifted."""
    if WINE:  # It cannot follow links in a long path, and these tests have none.
        monkeypatch.setattr(os.path, "realpath", lambda path, strict=False: os.path.abspath(path))
    if WINDOWS:
        sys.addaudithook(_refuse_long_paths)
        _limits.append(259)
    yield
    _limits.clear()


def test_a_note_with_a_long_path_arrives_and_is_found_changed_and_shared(alice, bob):
    blob = alice.git("rev-parse", "HEAD:AGENTS.md")
    alice.git("update-index", "--add", "--cacheinfo", f"100644,{blob},{LONG}")
    alice.git("commit", "-m", "From a system without the limit")
    alice.git("push")

    assert bob.sync().notices == ()
    assert bob.read(LONG).text.strip() in bob.text("AGENTS.md")
    bob.append(LONG, "Tusks are teeth.")
    assert [hit.path for hit in bob.recall("tusks").hits] == [LONG]
    bob.sync()
    assert "Tusks are teeth." in bob.git("cat-file", "blob", f"origin/main:{LONG}")


@skip_under_wine("its git lacks core.longpaths, which only Git for Windows has")
def test_a_note_with_a_long_path_that_is_made_by_hand_is_shared(team, alice):
    file_at(alice.root, LONG).parent.mkdir(parents=True)
    file_at(alice.root, LONG).write_bytes(b"Tusks are teeth.\n")
    alice.sync()
    assert team.join("bob").read(LONG).text.strip() == "Tusks are teeth."


@windows_only("only Git for Windows has the setting")
def test_the_clone_lets_obsidian_git_use_long_paths_too(alice):
    assert alice.git("config", "--local", "core.longpaths") == "true"
