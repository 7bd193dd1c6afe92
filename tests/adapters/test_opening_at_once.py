"""Several readers open a disposable SQLite file at one moment, as hooks that start together do."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from chorus_adapters.index.vectors import NoteVersion, open_vectors
from chorus_adapters.rest.mirror import Mirror

READERS = 4
ROUNDS = 100  # The race is lost only now and then.


def at_once(work, folder):
    start = threading.Barrier(READERS)

    def run(number):
        start.wait()
        return work(folder, f"{number}.md")

    with ThreadPoolExecutor(READERS) as pool:
        return list(pool.map(run, range(READERS)))


def test_new_vectors_open_for_everyone(tmp_path):
    def count_missing(folder, path):
        with open_vectors(folder, "model") as vectors:
            return len(vectors.missing({NoteVersion(path, "1"): 1}))

    for number in range(ROUNDS):
        folder = tmp_path / str(number)
        folder.mkdir()
        assert at_once(count_missing, folder) == [1] * READERS


@pytest.mark.parametrize("content", [b"", b"not a database" * 500], ids=["new", "damaged"])
def test_the_mirror_keeps_what_everyone_puts_in(tmp_path, content):
    def queue(folder, path):
        with closing(Mirror(folder / "mirror.sqlite")) as mirror:
            mirror.queue([(path, b"text")])

    for number in range(ROUNDS):
        folder = tmp_path / str(number)
        folder.mkdir()
        (folder / "mirror.sqlite").write_bytes(content)
        at_once(queue, folder)
        with closing(Mirror(folder / "mirror.sqlite")) as mirror:
            assert len(mirror.stamps()) == READERS
