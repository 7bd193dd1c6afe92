"""On Windows, a file that an editor, an indexer or a virus scanner has open cannot be replaced."""

import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import pytest

from chorus import Chorus
from chorus.errors import Locked
from chorus_adapters.index import database
from tests.systems import WINDOWS, windows_only
from tests.team import process, write

if WINDOWS:
    import _winapi

pytestmark = windows_only("only Windows keeps an open file from being replaced")
SHARING = {"for reading and writing": 3, "with nobody": 0}
however_shared = pytest.mark.parametrize("sharing", SHARING)


@contextmanager
def held(file, sharing="for reading and writing"):
    """Keep a file open, and yield a function that closes it early."""
    mode = (_winapi.GENERIC_READ, SHARING[sharing], 0, _winapi.OPEN_EXISTING, 0, 0)
    handles = [_winapi.CreateFile(str(file), *mode)]

    def close():
        while handles:
            _winapi.CloseHandle(handles.pop())

    try:
        yield close
    finally:
        close()


def at_first_wait(mocker, action):
    """Act when CHORUS first pauses to try again, so that no clock decides the test."""
    sleep = time.sleep

    def wait(seconds):
        if sys._getframe(1).f_globals["__name__"] == "chorus.system.windows":
            action()
        sleep(seconds)

    mocker.patch("time.sleep", wait)


@pytest.fixture
def alice(team):
    return team.found("alice", {"plan.md": "The plan.\n", "other.md": "Other.\n"})


@however_shared
@pytest.mark.parametrize("file", ["plan.md", ".git/index", ".git/HEAD"])
def test_a_write_waits_for_a_file_that_is_open_for_a_moment(alice, mocker, file, sharing):
    with held(alice.root / file, sharing) as close:
        at_first_wait(mocker, close)
        alice.append("plan.md", "More.")
    assert "More." in alice.git("show", "HEAD:plan.md")
    assert alice.git("status", "--porcelain") == ""


def test_a_move_waits_for_a_note_that_is_open_for_a_moment(alice, mocker):
    with held(alice.root / "plan.md") as close:
        at_first_wait(mocker, close)
        moved = alice.rename("plan.md", "Roadmap")
    assert "The plan." in alice.text(moved.path)
    assert not (alice.root / "plan.md").exists()


@however_shared
def test_a_note_that_stays_open_is_named_and_stops_no_other_write(alice, sharing):
    with held(alice.root / "plan.md", sharing):
        with pytest.raises(Locked, match=r"another program has it open \(.*plan\.md\)"):
            alice.append("plan.md", "Refused.")
        alice.append("other.md", "Goes on.")
        assert alice.sync().pushed == 1
    assert alice.text("plan.md") == "The plan.\n"
    alice.append("plan.md", "Accepted.")
    assert alice.git("status", "--porcelain") == ""


@however_shared
def test_a_sync_sets_an_open_note_aside_and_brings_it_up_to_date_later(alice, bob, sharing):
    bob.write("plan.md", "A new plan.\n")
    bob.write("other.md", "Another.\n")
    bob.sync()
    with held(alice.root / "plan.md", sharing):
        notices = "\n".join(alice.sync().notices)
    assert "plan.md could not be brought up to date" in notices
    assert "another program has it open" in notices
    assert (alice.text("plan.md"), alice.text("other.md")) == ("The plan.\n", "Another.\n")
    assert alice.sync().pushed == 0
    assert alice.text("plan.md") == "A new plan.\n"


@however_shared
def test_gits_index_that_stays_open_is_named_and_nothing_is_lost(alice, sharing):
    named = pytest.raises(Locked, match=r"another program has it open \(.*index\)")
    with held(alice.root / ".git/index", sharing), named as raised:
        alice.append("plan.md", "More.")
    alice.sync()
    is_written = "The change is in the notes" in raised.value.message
    assert alice.git("show", "origin/main:plan.md").count("More.") == is_written
    assert alice.git("status", "--porcelain") == ""


def test_a_plain_folder_is_written_while_another_writer_creates_its_work_folder(tmp_path):
    write(tmp_path, "vault/.chorus/.gitignore", "")
    with held(tmp_path / "vault/.chorus/.gitignore"):
        Chorus.init(tmp_path / "vault", group="acme", member="alice", backend="folder")
    assert (tmp_path / "vault/AGENTS.md").exists()
    assert (tmp_path / "vault/.chorus/.gitignore").read_bytes() == b"*\n"


def outdated_index(alice, home):
    alice.recall("plan")
    [file] = home.rglob(database.FILE_NAME)
    db = database.connect(file)
    db.execute("PRAGMA user_version = 1")
    return db


def test_an_index_is_replaced_once_another_reader_has_let_go(alice, home, mocker):
    with closing(outdated_index(alice, home)) as reader:
        at_first_wait(mocker, reader.close)
        assert alice.recall("plan").hits[0].path == "plan.md"


def test_an_index_that_stays_open_is_named(alice, home):
    with closing(outdated_index(alice, home)), pytest.raises(Locked, match="has it open"):
        alice.recall("plan")


def test_first_uses_of_the_index_at_once_all_answer(alice, tmp_path, monkeypatch):
    monkeypatch.setenv("CHORUS_STATE_DIR", str(tmp_path / "new state"))
    with ThreadPoolExecutor(4) as pool:
        runs = list(pool.map(lambda _: process("recall", "plan"), range(4)))
    assert [(ran.status, ran.err, "plan.md" in ran.out) for ran in runs] == [(0, "", True)] * 4
