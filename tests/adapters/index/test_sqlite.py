import os
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import date

import pytest
from filelock import FileLock
from hypothesis import given, settings
from hypothesis import strategies as st

from chorus.errors import Locked, StorageError
from chorus.model.limits import NOTE_BYTES
from chorus.model.search.question import Filters, read_question
from chorus.ports.backend import Backend
from chorus.ports.index import Place
from chorus_adapters.disk.lock import locked
from chorus_adapters.disk.worktree import FolderWorktree
from chorus_adapters.folder import FolderStore
from chorus_adapters.index import catch_up, database, sqlite, workers
from tests.team import write


class Folder:
    def __init__(self, place):
        self.root, self.state = place / "vault", place / "state"
        self.file = self.state / "index.sqlite"
        self.routes = {}

    def place_of(self, path):
        return Place(self.routes.get(path, ""))

    def places_version(self):
        return repr(self.routes)

    def write(self, path, content):
        write(self.root, path, content)

    def index(self, **options):
        store = FolderStore(self.root, self.state, "me")
        backend = Backend(store, worktree=FolderWorktree(self.root))
        index = sqlite.SqliteIndex(backend, self.state, "me", self, **options)
        index.refresh()
        return index

    def ask(self, question, *arguments):
        with closing(self.index()) as index:
            return getattr(index, question)(*arguments)

    def find(self, words):
        matches = self.ask("search", read_question(words, date.today), Filters(), 50)
        return sorted(candidate.path for candidate in matches.candidates)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("CHORUS_SEMANTIC", "off")
    folder = Folder(tmp_path)
    folder.write("a.md", "walrus")
    assert folder.find("walrus") == ["a.md"]
    return folder


def test_an_edit_of_equal_size_and_time_shows(folder):
    before = (folder.root / "a.md").stat()
    folder.write("a.md", "quokka")
    if os.name != "nt":
        os.utime(folder.root / "a.md", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert (folder.find("walrus"), folder.find("quokka")) == ([], ["a.md"])


def test_renames_and_deletes_show(folder):
    (folder.root / "a.md").rename(folder.root / "b.md")
    assert folder.find("walrus") == ["b.md"]
    (folder.root / "b.md").unlink()
    assert folder.find("walrus") == folder.ask("cards") == []


WORDS = ["walrus", "缓存", "Café", "C++"]
STEPS = st.tuples(st.sampled_from("abc"), st.none() | st.lists(st.sampled_from(WORDS), max_size=3))


@settings(max_examples=15)
@given(st.lists(STEPS, max_size=6))
def test_the_index_agrees_with_the_files_after_any_edits(tmp_path_factory, monkeypatch, steps):
    monkeypatch.setenv("CHORUS_SEMANTIC", "off")
    folder, notes = Folder(tmp_path_factory.mktemp("edits")), {}
    for name, words in steps:
        notes[f"note-{name}.md"] = words or []
        folder.write(f"note-{name}.md", " ".join(words or []))
        if words is None:
            (folder.root / f"note-{name}.md").unlink()
        folder.index().close()
    for word in WORDS:
        assert folder.find(word) == sorted(path for path in notes if word in notes[path])


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: b"not a database" * 100,
        lambda data: data[: len(data) // 2],
        lambda data: data[:8192] + b"\xff" * (len(data) - 8192),
    ],
    ids=["empty", "garbage", "cut", "overwritten"],
)
def test_a_damaged_file_is_rebuilt(folder, damage):
    folder.file.write_bytes(damage(folder.file.read_bytes()))
    assert folder.find("walrus") == ["a.md"]


@pytest.mark.parametrize(
    "statement",
    [
        "PRAGMA user_version = 1",
        "DROP TABLE facts",
        "UPDATE words_data SET block = x'ff' WHERE id > 10",
    ],
)
def test_an_outdated_index_or_damage_met_in_mid_query_is_rebuilt(folder, statement):
    with closing(sqlite3.connect(folder.file)) as db, db:
        db.execute(statement)
    assert folder.find("walrus") == ["a.md"]


def test_an_unusable_state_folder_is_named(folder):
    folder.state = folder.root / "a.md" / "state"
    with pytest.raises(StorageError, match="state"):
        folder.index()


def test_a_reader_waits_for_neither_the_lock_nor_a_writer(folder):
    with FileLock(folder.state / "index.lock"), closing(sqlite3.connect(folder.file)) as db:
        db.execute("BEGIN EXCLUSIVE")
        db.execute("DELETE FROM notes")
        assert folder.find("walrus") == ["a.md"]


def test_a_writer_that_gets_no_turn_names_the_holder(folder, monkeypatch):
    monkeypatch.setattr(sqlite, "LOCK_TIMEOUT", 0.05)
    folder.write("b.md", "new")
    with locked(folder.state / "index.lock", "bob-cli-7"), ThreadPoolExecutor() as pool:
        waiting = pool.submit(folder.index)
        with pytest.raises(Locked, match="bob-cli-7"):
            waiting.result()


def test_racing_writers_each_find_their_own_note(folder):
    def add_and_find(number):
        folder.write(f"{number}.md", f"token{number}")
        return folder.find(f"token{number}")

    folder.file.write_bytes(b"damaged" * 100)
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(add_and_find, range(24))) == [[f"{n}.md"] for n in range(24)]


@pytest.mark.parametrize("cause", ["IOERR_DELETE_NOENT", "NOTADB"])
def test_a_reader_that_met_the_index_being_replaced_uses_the_new_one(folder, mocker, cause):
    error = sqlite3.OperationalError(cause)
    error.sqlite_errorname = f"SQLITE_{cause}"
    real, errors = database.open_current, [error]

    def open_current(file):
        if errors:
            raise errors.pop()
        return real(file)

    mocker.patch.object(database, "open_current", open_current)
    rebuilds = mocker.spy(database, "create")
    assert folder.find("walrus") == ["a.md"]
    assert rebuilds.call_count == 0


def test_a_copy_of_an_earlier_day_that_fails_is_not_answered_for_by_todays_index(folder, mocker):
    with closing(folder.index()) as index, closing(index.as_of(date(2020, 1, 1), {})) as copy:
        failures = [sqlite3.DatabaseError("malformed"), "today's answer"]
        mocker.patch("chorus_adapters.index.lookup.successor", side_effect=failures)
        with pytest.raises(StorageError, match="malformed"):
            copy.successor("a.md")


def test_an_interrupted_index_goes_on_where_it_stopped(folder, monkeypatch):
    def interrupt(task, done, total):
        if done > 40:
            raise KeyboardInterrupt

    monkeypatch.setattr(catch_up, "_JOB_NOTES", 20)
    monkeypatch.setattr(catch_up, "_JOBS_PER_COMMIT", 2)
    for number in range(60):
        folder.write(f"{number}.md", "walrus")
    with pytest.raises(KeyboardInterrupt):
        folder.index(progress=interrupt)
    totals = []
    with closing(folder.index(progress=lambda task, done, total: totals.append(total))) as index:
        assert (totals, len(index.cards())) == ([20], 61)


def test_a_note_that_could_not_be_read_is_tried_again(folder, mocker):
    folder.write("b.md", "walrus")
    fault = mocker.patch.object(FolderStore, "_read", side_effect=StorageError("busy"))
    assert folder.find("walrus") == ["a.md"]
    mocker.stop(fault)
    assert folder.find("walrus") == ["a.md", "b.md"]


def test_bad_notes_are_searched_and_those_past_a_limit_skipped(folder):
    folder.write("yaml.md", "---\ntitle: a: walrus\n---\n")
    folder.write("bytes.md", b"\xff\0 walrus")
    folder.write("large.md", "walrus".ljust(NOTE_BYTES + 1))
    folder.write("deep.md", f"---\na: {'[' * 60}{']' * 60}\n---\nwalrus")
    assert folder.find("walrus") == ["a.md", "bytes.md", "yaml.md"]
    assert folder.ask("files", ["large"]) == ["large.md"]


def test_notes_are_looked_up_by_name_link_and_conflict(folder):
    folder.write("x/Café.md", "---\naliases: [Bistro]\n---\n![[Plan.PNG]] [[A#Top]] `[[b]]`")
    folder.write("b.md", "> [!conflict] a and b\n>\n> > [!quote] a\n> > text\n")
    folder.write("plan.png", "")
    assert [card.path for card in folder.ask("named", "CAFE")] == ["x/Café.md"]
    assert folder.ask("named", "bistro") == folder.ask("lookalikes", ["The Bistro"]) != []
    assert folder.ask("files", ["X/café", "PLAN.png"]) == ["plan.png", "x/Café.md"]
    assert folder.ask("linking_to", "a.md") == folder.ask("linking_to", "plan.png") == ["x/Café.md"]
    assert folder.ask("linking_to", "b.md") == []
    assert folder.ask("conflicted") == ["b.md"]


def test_a_link_with_a_null_character_is_no_link_to_the_name_before_it(folder):
    folder.write("b.md", "[z](a%00b.md)")
    assert folder.ask("linking_to", "a.md") == []


def test_new_routes_reach_notes_that_did_not_change(folder):
    folder.routes["a.md"] = "recipe"
    folder.write("_agent/routing.json", "{}")
    assert folder.ask("page", "a.md", Filters(kind="recipe")).kind == "recipe"


def test_recall_on_an_unchanged_vault_loads_nothing_heavy(alice, monkeypatch):
    monkeypatch.setenv("CHORUS_SEMANTIC", "off")
    alice.write("a.md", "walrus")
    alice.recall("walrus")
    script = "import sys, chorus.cli; chorus.cli.main(['recall', 'walrus']); print(*sys.modules)"
    out = subprocess.check_output([sys.executable, "-c", script], cwd=alice.root, text=True)
    heavy = {"filelock", "git", "yaml", "frontmatter", "ruamel", "rich", "subprocess", "numpy"}
    heavy |= {"chorus.system"}
    assert "a.md" in out
    assert heavy.isdisjoint(out.split())


@pytest.mark.parametrize("python", [sys.executable, "no such program", "false"])
def test_workers_index_what_one_process_would_even_if_they_fail(
    folder, monkeypatch, mocker, python
):
    monkeypatch.setattr(workers, "WORTH_WORKERS", 10)
    monkeypatch.setattr(catch_up, "_JOB_NOTES", 4)
    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    monkeypatch.setattr(sys, "executable", python)
    here = mocker.spy(workers.Extractor, "run")
    for number in range(30):
        folder.write(f"{number}.md", f"---\naliases: [Tusk {number}]\n---\nwalruses{number}x")
    assert folder.find("walruses7x") == ["7.md"]
    assert [card.aliases for card in folder.ask("cards", ["29.md"])] == [("Tusk 29",)]
    assert (here.call_count > 0) == (python in ("no such program", "false"))


def test_properties_and_tasks_are_tables(folder):
    head = '---\nbudget: 1.50\ndue: 5 March 2026\nowner: "[[Bob|b]]"\ndone: false\n---\n'
    folder.write("b.md", f"{head}- [ ] call Dana\n  - [x] find her number\n```\n- [ ] no\n```\n")
    folder.index().close()
    with closing(sqlite3.connect(folder.file)) as db:
        assert db.execute("SELECT key, text, type, meaning FROM properties").fetchall() == [
            ("budget", "1.50", "number", 1.5),
            ("due", "5 March 2026", "date", "2026-03-05"),
            ("owner", "[[Bob|b]]", "link", "Bob"),
            ("done", "false", "checkbox", "false"),
        ]
        tasks = db.execute("SELECT line, checkbox, text FROM tasks").fetchall()
    assert tasks == [(7, " ", "call Dana"), (8, "x", "find her number")]


def test_each_task_of_a_long_list_is_stored_with_its_mention_and_its_reply(folder):
    tasks = "".join(f"- [ ] step {number % 1200} @bob\n" for number in range(2500))
    folder.write("b.md", f"{tasks}- 2026-03-03 [bob] Reply on “step 7”: done\n")
    folder.index().close()
    with closing(sqlite3.connect(folder.file)) as db:
        assert db.execute("SELECT count(DISTINCT key) FROM tasks").fetchone() == (2500,)
        assert db.execute("SELECT count(*) FROM mentions").fetchone() == (2500,)
        replies = db.execute("SELECT line, reply FROM tasks WHERE reply != 'null'").fetchall()
    assert replies == [(2408, '["done", "bob"]')]


def test_a_write_leaves_the_next_recall_nothing_to_index_and_no_git_to_run(alice, mocker):
    alice.recall("walrus")
    path = alice.capture("concept", "Tusks", "A walrus has two.").path
    alice.edit(path, old="two", new="long ones")
    alice.log("fed the walrus")
    catching_up = mocker.spy(catch_up.CatchUp, "with_all")
    starting = mocker.spy(subprocess, "Popen")
    assert len(alice.recall("walrus").hits) == 2
    assert (catching_up.call_count, starting.call_count) == (0, 0)


def test_a_hand_edit_before_a_write_still_shows_after_it(alice):
    alice.recall("walrus")
    alice.write("a.md", "walrus")
    alice.log("something else")
    assert [hit.path for hit in alice.recall("walrus").hits] == ["a.md"]
