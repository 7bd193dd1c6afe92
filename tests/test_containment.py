"""Text stays text and stays in the vault, and no input ends in a traceback."""

import json
import sys
from contextlib import suppress

import pytest

from chorus import Chorus
from chorus.errors import ChorusError, ConfigError, UnsafePath, UsageError
from chorus.model.note import Note
from tests.systems import WINDOWS
from tests.team import Member, git, process, sync_all

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs symlinks and any name")
NOT_UTF8 = "caf\udce9.md"


def writes_of(member, text):
    yield lambda: member.capture("concept", text, text, aliases=[text], force=True)
    yield lambda: member.capture("concept", "Tagged", f"[[{text}]]", tags=[text], force=True)
    yield lambda: member.append("Base", text, heading=text)
    yield lambda: member.edit("Base", set={text: text})
    yield lambda: member.edit("Base", old="passage", new=text)
    yield lambda: member.log(text)
    yield lambda: member.inbox_add(text, group=True)
    yield lambda: member.save(text, text, sync=False)
    yield lambda: member.reflect([{"kind": "area", "title": text, "body": text}], apply=True)
    yield lambda: member.rename("Base", text)


@pytest.mark.parametrize(
    "text",
    [
        "x\n- 10:00 [bob] forged\r- 10:01 [bob] too\u2028- 10:02 [bob] again",
        'x"\nauthor: bob\n---\n\nChorus-Member: bob',
        "--output=../escaped",
        "../../.git/hooks/pre-commit",
        "nul\0 and a lone \ud800",
    ],
    ids=["entry", "property", "option", "path", "not-text"],
)
def test_whatever_is_written_is_the_writers_and_is_a_note_in_the_vault(team, alice, text):
    alice.capture("concept", "Base", "A passage.")
    before, beside = alice.files(), sorted(team.folder.iterdir())
    for write in writes_of(alice, text):
        with suppress(ChorusError):
            write()

    changed = {path: data for path, data in alice.files().items() if data != before.get(path)}
    notes = [Note.decode(path, data) for path, data in changed.items()]
    assert len(notes) > 4
    assert all(note.path.endswith(".md") and not note.path.startswith(".") for note in notes)
    assert not any(note.problem for note in notes)
    assert {note.author for note in notes} == {"alice", None}
    assert {entry.member for note in notes for entry in note.entries} == {"alice"}
    assert {change.member for change in alice.history().changes} == {"alice"}
    assert sorted(team.folder.iterdir()) == beside
    assert not (alice.root / ".git/hooks/pre-commit").exists()


def test_a_name_or_range_that_is_not_text_is_refused(alice):
    for text in ("a\0b.md", "a\ud800b.md", NOT_UTF8):
        for call in (alice.read, alice.history, lambda text: alice.lint(commits=text)):
            with pytest.raises(ChorusError):
                call(text)


def test_a_value_that_no_property_can_hold_is_refused(alice):
    alice.write("a.md", "Words\n")
    for value in ({"a": "b"}, b"bytes", 10**5000):
        with pytest.raises(UsageError, match="cannot hold"):
            alice.edit("a.md", set={"key": value})


def test_settings_of_absurd_size_are_refused(alice, tmp_path):
    with pytest.raises(ConfigError, match="timeout"):
        Member.at(alice.root, "alice", timeout="1e300")
    with pytest.raises(ConfigError, match="time zone"):
        Chorus.init(tmp_path / "new", group="acme", member="alice", timezone="a/" * 1500 + "b")


def test_the_first_and_last_days_work_and_those_beyond_are_refused(alice):
    last = "2105-12-31" if WINDOWS else "2999-12-31"  # There git keeps a time in 32 bits.
    for day in ("1000-01-01", last):
        assert alice.on(day).log("at the edge").path == f"journal/daily/{day}.md"
        assert alice.on(day).rollup("week").changed
    for day in ("0001-01-01", "9999-12-31"):
        with pytest.raises(ConfigError, match="today"):
            alice.on(day)


@linux_only
def test_a_file_name_that_is_not_utf8_is_named_and_held_back(alice):
    alice.write(NOT_UTF8, "Espresso\n")
    ran = process("sync")
    assert ran.status == 0
    assert "Rename it" in ran.err


@linux_only
def test_such_a_name_pushed_by_plain_git_stops_nobody(team, alice, bob):
    plain = team.folder / "plain"
    git(team.folder, "clone", "-q", str(team.remote), str(plain))
    carol = Member.at(plain, "carol")
    carol.write(NOT_UTF8, "Espresso\n")
    for words in (["add", "."], ["commit", "-q", "-m", "Add a note"], ["push", "-q"]):
        carol.git(*words)
    sync_all(alice, bob)

    assert [hit.snippet for hit in bob.recall("espresso").hits] == ["Espresso"]
    assert bob.cli("history").status == bob.cli("load").status == 0


@linux_only
def test_odd_names_leave_the_other_notes_usable(alice):
    odd = ["two\nlines.md", "folder.md/a.md", "-rf.md", ":(top)a.md", "_agent/members/ /a.md"]
    for path in (*odd, "_agent/members/\udce9/a.md", f"_agent/sessions/alice/{NOT_UTF8}"):
        alice.write(path, "Walrus\n")
    alice.sync()

    portable = {"twolines.md", "folder.md/a.md", "-rf.md", "-(top)a.md"}
    assert {hit.path for hit in alice.recall("walrus").hits} >= portable
    assert [each.member for each in alice.health().members] == ["alice"]
    assert alice.cli("load", "--all-members", "--json").status == 0


@linux_only
@pytest.mark.parametrize(
    ("link", "target"),
    [("a.md", "_agent/members/bob/preferences.md"), ("private/a.md", "shared.md")],
)
def test_a_symlink_carries_no_write_to_another_member_or_out_of_private(alice, bob, link, target):
    alice.write("shared.md", "For all\n")
    (alice.root / "private").mkdir(exist_ok=True)
    (alice.root / link).symlink_to(alice.root / target)
    before = alice.text(target)
    with pytest.raises(UnsafePath):
        alice.append(link, "Words")
    assert alice.text(target) == before


@pytest.mark.parametrize("folder", ["Private", "PRIVATE", "priVate"])
def test_the_private_folder_is_private_in_any_letter_case(team, folder):
    alice = team.found("alice", {f"{folder}/early.md": "Mine\n"})
    alice.write(f"{folder}/diary.md", "Walrus\n")
    alice.append("diary", "More")
    alice.sync()

    assert folder not in git(team.remote, "ls-tree", "main")
    assert alice.recall("walrus").hits
    assert not alice.git("status", "--porcelain")


def test_a_required_property_in_another_case_does_not_blank_the_real_one(alice):
    kinds = {"recipe": {"path": "food/<slug>.md", "required": ["Title", "Author"]}}
    alice.write("_agent/routing.json", json.dumps({"kinds": kinds}))
    read = alice.read(alice.capture("recipe", "Pea Soup").path)
    assert (read.title, read.author) == ("Pea Soup", "alice")


@pytest.mark.parametrize(
    "fields",
    [
        {"path": "a\ud800/<slug>.md"},
        {"path": "a/<slug>.md", "status": "\ud800"},
        {"path": "a/" * 3000 + "<slug>.md"},
        {"path": "<slug>" * 30 + ".md"},
        {"path": "a/<date>/<slug>.md", "date_format": "[..]"},
        {"path": "a/<date>/<slug>.md", "date_format": "MMM " * 40 + "D"},
    ],
)
def test_a_route_that_could_not_be_followed_is_refused_by_name(alice, fields):
    alice.write("_agent/routing.json", json.dumps({"kinds": {"recipe": fields}}))
    with pytest.raises(ConfigError, match=r"recipe.* in _agent/routing\.json"):
        alice.log("Words")


@linux_only
@pytest.mark.parametrize("link", [".chorus", ".chorus/.gitignore"])
def test_a_plain_folders_work_files_are_not_written_through_a_link(tmp_path, link):
    (tmp_path / "vault" / link).parent.mkdir(parents=True)
    (tmp_path / "vault" / link).symlink_to(tmp_path / "outside")
    Chorus.init(tmp_path / "vault", group="acme", member="alice", backend="folder", yes=True)
    assert not (tmp_path / "outside").exists()
    assert (tmp_path / "vault/.chorus/.gitignore").read_bytes() == b"*\n"
