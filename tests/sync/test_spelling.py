"""A file is one file, however it is spelled. Alice's disk ignores case and Unicode form."""

import os
import subprocess
import sys
import time
import unicodedata
from pathlib import Path

import pytest

from chorus import Chorus
from tests.systems import skip_under_wine
from tests.team import Member, sync_all

NOTE = "The plan.\n"
renames_by_case = skip_under_wine("its rename ignores a change of case alone")


@pytest.fixture(scope="module")
def case_blind_folder(tmp_path_factory):
    backing, mount = tmp_path_factory.mktemp("backing"), tmp_path_factory.mktemp("mount")
    (backing / "probe").touch()
    if (backing / "PROBE").exists():
        yield backing
        return
    command = [sys.executable, "-m", "tests.case_blind_disk", backing, mount]
    with subprocess.Popen(command, cwd=Path(__file__).parents[2]) as disk:
        while not (mount / "PROBE").exists():
            if disk.poll() is not None:
                pytest.skip("needs a disk that ignores case, or FUSE to make one")
            time.sleep(0.05)
        yield mount
        disk.terminate()


@pytest.fixture
def case_sensitive_disk(tmp_path):
    (tmp_path / "probe").touch()
    if (tmp_path / "PROBE").exists():
        pytest.skip("Bob needs a disk that can hold two names which differ only in case")


@pytest.fixture
def bob(team):
    return team.found("bob", {"plan.md": NOTE, "notes/a.md": "A.\n", "notes/b.md": "B.\n"})


@pytest.fixture
def alice(team, bob, case_blind_folder, tmp_path):
    root = case_blind_folder / tmp_path.name
    Chorus.join(team.remote, root, member="alice")
    bob.sync()
    return Member.at(root, "alice")


def named(paths, name):
    key = unicodedata.normalize("NFC", name).lower()
    return [path for path in paths if unicodedata.normalize("NFC", path).lower() == key]


@pytest.mark.parametrize("then", ["append", "nothing", "type", "others append"])
@pytest.mark.parametrize(
    ("old", "new", "path"), [("plan.md", "Plan.md", "Plan.md"), ("notes", "Notes", "Notes/a.md")]
)
@renames_by_case
def test_a_change_of_case_is_shared_as_a_rename(team, alice, bob, old, new, path, then):
    text = alice.text(path)
    os.rename(alice.root / old, alice.root / new)
    if then == "append":
        alice.append(path, "More.")
    elif then == "type":
        alice.write(path, f"{text}More.\n")
    elif then == "others append":
        bob.append(path.lower(), "More.")
        bob.sync()
    sync_all(alice, alice, bob)
    for files in (alice.files(), bob.files(), team.shared_files()):
        assert named(files, path) == [path]
    assert alice.text(path) == bob.text(path)
    assert (bob.text(path).count(text), bob.text(path).count("More.")) == (1, then != "nothing")


@renames_by_case
def test_it_is_shared_where_git_takes_the_disk_for_another_kind(team, alice):
    alice.git("config", "core.ignoreCase", "false")
    os.rename(alice.root / "plan.md", alice.root / "Plan.md")
    sync_all(alice, alice)
    assert named(team.shared_files(), "plan.md") == named(alice.files(), "plan.md") == ["Plan.md"]


@pytest.mark.parametrize("maker", ["alice", "bob"])
@pytest.mark.parametrize("renamed", [False, True])
def test_a_name_in_either_unicode_form_is_one_note(team, alice, bob, maker, renamed):
    composed, decomposed = (unicodedata.normalize(form, "Café.md") for form in ("NFC", "NFD"))
    {"alice": alice, "bob": bob}[maker].write(composed if renamed else decomposed, "Coffee.\n")
    sync_all(alice, bob, alice)
    if renamed:
        os.rename(alice.root / composed, alice.root / decomposed)
    is_invisible = renamed and (alice.root / composed).exists()
    alice.append(composed, "More.")
    sync_all(alice, alice, bob)
    [path] = named(team.shared_files(), composed)
    # A disk that ignores the form shares no change of it, and on macOS git composes every name.
    assert path == (composed if is_invisible or sys.platform == "darwin" else decomposed)
    assert alice.text(path) == bob.text(path)
    assert (bob.text(path).count("Coffee."), bob.text(path).count("More.")) == (1, 1)


@renames_by_case
def test_a_change_of_case_that_arrives_is_followed_and_not_sent_back(team, alice, bob):
    alice.write("notes/.DS_Store", "It keeps the folder from being removed.")
    for old, new in (("plan.md", "Plan.md"), ("notes", "Notes")):
        os.rename(bob.root / old, bob.root / new)
    sync_all(bob, alice)
    assert alice.sync().pushed == 0
    assert {"Plan.md", "Notes/a.md", "Notes/b.md"} <= set(alice.files()) & set(team.shared_files())


@pytest.mark.parametrize("arrive", ["by sync", "by plain git", "by join"])
@pytest.mark.usefixtures("case_sensitive_disk")
def test_twins_from_another_disk_both_keep_their_text(team, alice, bob, arrive):
    bob.write("Plan.md", "Another plan.\n")
    bob.push_by_git()
    if arrive == "by plain git":
        alice.git("pull")
    elif arrive == "by join":
        root = alice.root.with_name(f"{alice.root.name}-second")
        Chorus.join(team.remote, root, member="alice")
        alice = Member.at(root, "alice")
    sync_all(alice, alice, bob)
    assert alice.files() == bob.files()
    assert {NOTE.encode(), b"Another plan.\n"} <= set(alice.files().values())


@pytest.mark.usefixtures("case_sensitive_disk")
def test_deleting_one_twin_elsewhere_keeps_the_file_of_the_other(alice, bob):
    bob.write("Plan.md", "Another plan.\n")
    bob.push_by_git()
    alice.git("pull")
    (bob.root / "Plan.md").unlink()
    bob.push_by_git()
    sync_all(alice, alice, bob)
    assert alice.text("plan.md") == bob.text("plan.md") == NOTE


@renames_by_case
def test_on_any_disk_an_edit_follows_a_note_that_was_respelled_and_added_to(team, bob):
    carol = team.join("carol")
    os.rename(bob.root / "plan.md", bob.root / "Plan.md")
    bob.append("Plan.md", "From Bob.")
    carol.append("plan.md", "From Carol.")
    sync_all(carol, bob)
    assert named(team.shared_files(), "plan.md") == ["Plan.md"]
    assert [bob.text("Plan.md").count(words) for words in ("The plan", "Bob", "Carol")] == [1] * 3


def test_folders_that_plain_git_committed_in_two_spellings_become_one(
    team, bob, case_sensitive_disk
):
    bob.write("Notes/c.md", "C.\n")
    bob.commit()
    assert "Notes is the same folder as notes" in " ".join(bob.sync().notices)
    assert {"notes/a.md", "notes/c.md"} <= set(team.shared_files())


def test_rename_and_its_undo_change_letter_case_alone(alice, bob):
    assert alice.rename("plan", "Plan").path == "Plan.md"
    assert alice.git("status", "--porcelain") == ""
    sync_all(alice, bob)
    for member in (alice, bob):
        assert [path for path in member.files() if path.lower() == "plan.md"] == ["Plan.md"]
        assert member.text("Plan.md") == NOTE
    alice.undo()
    assert alice.files()["plan.md"] == NOTE.encode()
    assert alice.git("status", "--porcelain") == ""


def test_a_note_is_not_shared_as_executable_from_a_disk_that_allows_any_access(alice):
    alice.write("launch.md", "We ship on Monday.\n")
    alice.sync()
    assert alice.git("ls-tree", "HEAD", "launch.md").startswith("100644")
    assert alice.sync().pushed == 0
