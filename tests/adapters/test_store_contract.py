"""What every store promises. A backend joins by adding a fixture and its name to `open_store`."""

import itertools
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from chorus.config import resolve
from chorus.errors import LimitExceeded, StaleVersion, UnsafePath
from chorus.ports.store import Change, Operation
from chorus.vault.rules import GroupRules
from chorus_adapters.folder import FolderStore
from chorus_adapters.git.store import GitStore
from chorus_adapters.rest.backend import open_rest
from eval.rest_server import RestServer
from tests.adapters.clones import git, write

OPERATION = Operation("edit", "alice", "a test")


@pytest.fixture
def folder_backend(tmp_path):
    return lambda: FolderStore(tmp_path / "vault", tmp_path / "state", "alice-test-1")


@pytest.fixture
def git_backend(tmp_path):
    git(tmp_path, "init", "vault")
    return lambda: GitStore(tmp_path / "vault", tmp_path / "state", "alice-test-1")


@pytest.fixture
def rest_backend(tmp_path):
    """Each store is another machine's, so only the server's lock keeps them apart."""
    machines = itertools.count()
    with RestServer(tmp_path / "vault") as server, ExitStack() as opened:

        def open_store():
            config = resolve(**server.settings)._replace(state_root=tmp_path / str(next(machines)))
            backend, _ = open_rest(config, GroupRules)
            opened.callback(backend.close)
            return backend.store

        yield open_store


@pytest.fixture(params=["folder_backend", "git_backend", "rest_backend"])
def open_store(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def store(open_store):
    return open_store()


def apply(store, *changes):
    with store.lock():
        store.apply(changes, OPERATION)


@pytest.mark.parametrize("data", [b"", b"\xef\xbb\xbfa\r\nb", b"\x00\xff\xfe"])
def test_bytes_come_back_as_written(store, data):
    write(store, {"a/b.md": data})
    assert store.read("a/b.md").data == data


@pytest.mark.parametrize("path", ["会議/é 100%.md", "-x.md", "[a] #b & c.md", "a'b.md"])
def test_a_name_is_only_a_name(store, path):
    write(store, {path: "one"})
    write(store, {path: "two"})
    assert list(store.scan()) == [path]
    assert store.read(path).data == b"two"


def test_what_is_not_a_file_reads_as_none(store):
    write(store, {"a/b.md": "text"})
    assert [store.read(path) for path in ("c.md", "a", "a/b.md/c.md")] == [None] * 3


def test_version_and_stamp_follow_the_bytes(store):
    write(store, {"a.md": "one"})
    version, stamp = store.read("a.md").version, store.scan()["a.md"]
    write(store, {"a.md": "two"})
    assert store.read("a.md").version != version
    assert store.scan()["a.md"] != stamp


def test_creating_never_overwrites(store):
    write(store, {"a.md": "first"})
    with pytest.raises(StaleVersion):
        apply(store, Change("a.md", b"second", None))
    assert store.read("a.md").data == b"first"


@pytest.mark.parametrize("data", [b"three", None])
def test_one_stale_change_stops_them_all(store, data):
    write(store, {"a.md": "one"})
    stale = store.read("a.md").version
    write(store, {"a.md": "two"})
    with pytest.raises(StaleVersion):
        apply(store, Change("new.md", b"new", None), Change("a.md", data, stale))
    assert (store.read("new.md"), store.read("a.md").data) == (None, b"two")


def test_a_move_is_a_deletion_and_a_creation(store):
    write(store, {"a/old.md": "text"})
    write(store, {"a/old.md": None, "b/new.md": "text"})
    assert list(store.scan()) == ["b/new.md"]


def test_names_lists_one_folder(store):
    write(store, {"b.md": "", "a/c.md": "", "a/d/e.md": ""})
    assert store.names("") == ["a/", "b.md"]
    assert store.names("a") == ["c.md", "d/"]
    assert store.names("missing") == []


def test_paths_has_attachments_too(store):
    write(store, {"b.md": "", "a/c.png": "picture"})
    assert store.paths() == ["a/c.png", "b.md"]


def test_reading_past_a_limit_is_refused(store):
    write(store, {"a.md": "12345"})
    assert store.read("a.md", limit=5).data == b"12345"
    with pytest.raises(LimitExceeded):
        store.read("a.md", limit=4)


@pytest.mark.parametrize("path", ["../a.md", "a/../../a.md", "/a.md", ".git/config", "a/.GIT/x"])
def test_paths_stay_in_the_vault(store, path):
    with pytest.raises(UnsafePath):
        store.read(path)
    with pytest.raises(UnsafePath):
        apply(store, Change(path, b"text", None))


def test_writers_take_turns(open_store):
    def add(line):
        store = open_store()
        with store.lock():
            blob = store.read("log.md")
            data = (blob.data if blob else b"") + line
            store.apply([Change("log.md", data, blob and blob.version)], OPERATION)

    lines = [b"%d\n" % number for number in range(8)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add, lines))
    assert sorted(open_store().read("log.md").data.splitlines(keepends=True)) == lines
