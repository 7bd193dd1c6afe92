"""What the folder and git stores promise beyond the contract: kills, races and odd disks."""

import errno
import itertools
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from chorus.errors import Locked, ReadOnly, StorageError, UnsafePath
from chorus_adapters.disk import staging
from chorus_adapters.folder import FolderStore
from chorus_adapters.git.store import GitStore
from tests.adapters.clones import NOTE, git, killed_at, not_root, write
from tests.systems import needs_fork, needs_modes, needs_symlinks

FULL = OSError(errno.ENOSPC, "No space left on device")


@pytest.fixture
def root(tmp_path):
    git(tmp_path, "init", "vault")
    return tmp_path / "vault"


@pytest.fixture(params=[FolderStore, GitStore])
def store(request, root, tmp_path):
    return request.param(root, tmp_path / "state", "alice-test-1")


@pytest.fixture(params=["exchange", "hard links", "neither"])
def disk(request, mocker):
    if request.param != "exchange":
        mocker.patch("chorus.system.exchange", return_value=False)
    if request.param == "neither":
        mocker.patch("os.link", side_effect=PermissionError(errno.EPERM, "not supported"))


def contents(store):
    return {path: store.read(path).data.decode() for path in store.scan()}


def before_next(mocker, name, action):
    """Run the action just before the next call of a function that changes a live file."""
    real, actions = getattr(staging.Stage, name), [action]

    def late(*arguments):
        while actions:
            actions.pop()()
        return real(*arguments)

    mocker.patch.object(staging.Stage, name, late)


def test_dot_files_are_written_and_not_listed(store):
    write(store, {".obsidian/app.json": "{}", "a.md": "a"})
    assert store.read(".obsidian/app.json").data == b"{}"
    assert (store.names(""), list(store.scan())) == (["a.md"], ["a.md"])


def test_git_sees_no_working_files(store, root, mocker):
    seen = []
    before_next(
        mocker, "apply", lambda: seen.append(git(root, "ls-files", "-o", "--exclude-standard"))
    )
    write(store, {"a.md": "a"})
    assert seen == [""]


def test_reading_is_light_and_creates_nothing(store, root, tmp_path):
    kind = type(store)
    script = (
        f"import sys, pathlib; from {kind.__module__} import {kind.__name__} as Store;"
        "store = Store(*map(pathlib.Path, sys.argv[1:]), 'h'); store.read('a.md'); store.names('');"
        "assert not {'filelock', 'git', 'subprocess', 'yaml'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, root, tmp_path / "state"], check=True)
    assert (os.listdir(tmp_path), os.listdir(root)) == (["vault"], [".git"])


@needs_modes
def test_a_file_keeps_its_mode(store, root, disk):
    write(store, {"a.md": "one"})
    (root / "a.md").chmod(0o640)
    write(store, {"a.md": "two"})
    assert (root / "a.md").stat().st_mode & 0o777 == 0o640


@needs_symlinks
@pytest.mark.parametrize("target", ["..", ".git"])
def test_a_link_out_of_the_notes_is_refused(store, root, target):
    (root / "link").symlink_to(target)
    with pytest.raises(UnsafePath):
        write(store, {"link/a.md": "text"})


@needs_symlinks
def test_a_link_among_the_notes_stays_a_link(store, root):
    write(store, {"a.md": "one"})
    (root / "b.md").symlink_to("a.md")
    write(store, {"b.md": "two"})
    assert (root / "b.md").is_symlink()
    assert store.read("a.md").data == b"two"


@not_root
@pytest.mark.parametrize("closed", ["b", "b/b.md"])
def test_a_read_only_place_changes_nothing(store, root, closed):
    write(store, {"a.md": "a", "b/b.md": "b"})
    (root / closed).chmod(0o555)
    with pytest.raises(ReadOnly):
        write(store, {"a.md": "new", "b/b.md": "new"})
    assert contents(store) == {"a.md": "a", "b/b.md": "b"}


def test_a_waiting_writer_names_the_holder(store, root, tmp_path, mocker):
    mocker.patch("chorus_adapters.disk.lock.WAIT_SECONDS", 0.05)
    other = type(store)(root, tmp_path / "other-state", "bob-test-2")
    with store.lock(), ThreadPoolExecutor() as pool, pytest.raises(Locked, match="alice-test-1"):
        pool.submit(write, other, {"a.md": "a"}).result()


@pytest.mark.parametrize(("module", "function"), [(os, "fsync"), (staging, "put")])
def test_a_full_disk_changes_nothing(store, mocker, module, function):
    write(store, {"a.md": "a", "gone.md": "g"})
    real, calls = getattr(module, function), itertools.count()

    def second_fails(*arguments):
        if next(calls) == 1:
            raise FULL
        real(*arguments)

    mocker.patch.object(module, function, second_fails)
    with pytest.raises(StorageError, match="disk is full"):
        write(store, {"a.md": "new", "b.md": "new", "gone.md": None})
    write(store, {"c.md": "c"})
    assert contents(store) == {"a.md": "a", "gone.md": "g", "c.md": "c"}


@pytest.mark.parametrize(
    ("before", "new"), [(NOTE, NOTE + "Ours.\n"), (None, "Ours.\n"), (NOTE, None)]
)
def test_a_save_that_races_a_write_is_kept(store, root, mocker, disk, before, new):
    write(store, {"a.md": before})
    saved = "Saved.\n\n" + (before or "")
    before_next(mocker, "apply", lambda: (root / "a.md").write_bytes(saved.encode()))
    write(store, {"a.md": new})
    text = contents(store)["a.md"]
    assert (text.count("Saved."), text.count("Ours.")) == (1, 1 if new else 0)


def test_an_editor_that_outruns_every_merge_has_its_save_kept_apart(store, root, mocker):
    write(store, {"a.md": NOTE})
    mocker.patch("chorus_adapters.disk.swap.RESCUE_SECONDS", -1)
    before_next(mocker, "apply", lambda: (root / "a.md").write_bytes(b"Saved."))
    write(store, {"a.md": "Ours."})
    assert sorted(contents(store).values()) == ["Ours.", "Saved."]


def test_a_program_that_appends_before_every_swap_does_not_keep_a_write_going(
    store, root, mocker, disk
):
    write(store, {"a.md": NOTE})
    mocker.patch("chorus_adapters.disk.swap.RESCUE_SECONDS", 0.05)
    real, lines = staging.Stage.apply, []

    def append_first(*arguments):
        assert len(lines) < 2000, "the write does not end"
        lines.append(f"- line {len(lines)}.\n")
        with (root / "a.md").open("ab") as file:
            file.write(lines[-1].encode())
        return real(*arguments)

    mocker.patch.object(staging.Stage, "apply", append_first)
    write(store, {"a.md": "Ours.\n\n" + NOTE})
    files = contents(store)
    assert files["a.md"].count("Ours.") == 1
    assert {max(text.count(line) for text in files.values()) for line in lines} == {1}


@needs_fork
def test_a_killed_write_happens_wholly_or_not_at_all(store, root):
    old, new = {"a.md": "old", "gone.md": "old"}, {"a.md": "new", "b/b.md": "new"}
    nothing, outcomes = dict.fromkeys([*old, *new]), []
    for point in itertools.count():
        write(store, nothing | old)
        if not killed_at(point, lambda: write(store, nothing | new)):
            break
        assert set(contents(store).values()) <= {"old", "new"}
        with store.lock():
            outcomes.append(contents(store))
        if isinstance(store, GitStore):
            assert git(root, "status", "--porcelain") == ""
            assert not (root / ".git/index.lock").exists()
    assert {str(sorted(each.items())) for each in outcomes} == {
        str(sorted(each.items())) for each in (old, new)
    }
