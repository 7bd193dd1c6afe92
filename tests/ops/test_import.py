import shutil

import pytest

from chorus import Chorus
from chorus.errors import NotFound, NotOwner, UsageError
from tests.systems import WINDOWS
from tests.team import Member, files_of, write

PICTURE = b"\x89PNG\r\n\x1a\n\0\xff\xfe"
FILES = {
    "Plan.md": "# Plan\n\nShip in May.\n\n[Risks](sub/Risk%20list.md#Top) ![x](sub/a.png).\n",
    "sub/Risk list.md": "# Risks\n\n## Top\n\nBack to [[Plan]]. ![[a.png]]\n",
    "sub/a.png": PICTURE,
}
PLAN = "resources/references/plan.md"


@pytest.fixture
def source(tmp_path):
    for path, content in FILES.items():
        write(tmp_path / "source", path, content)
    return tmp_path / "source"


def actions(imported):
    return {note.source: note.action for note in imported.notes}


def test_a_preview_writes_nothing_and_says_what_applying_does(alice, source):
    before = alice.files()
    preview = alice.import_notes(source)
    assert alice.files() == before
    assert preview.notes == alice.import_notes(source, apply=True).notes


def test_it_is_one_commit_with_working_links_that_undo_takes_back(alice, source):
    write(source, "private/diary.md", "Mine. ![[a.png]]")
    before, head, originals = alice.files(), alice.git("rev-parse", "HEAD"), files_of(source)
    imported = alice.import_notes(source, apply=True)
    assert alice.git("rev-parse", "HEAD^") == head
    assert [alice.files()[path] for path in imported.attachments] == [PICTURE, PICTURE]
    assert not alice.lint(commits="HEAD").findings
    assert files_of(source) == originals
    alice.undo()
    assert alice.files() == before


def test_a_repeat_takes_only_what_changed_and_keeps_what_members_added(alice, bob, source):
    alice.import_notes(source, apply=True)
    alice.rename("Plan", "Launch plan")
    alice.append("Launch plan", "Dana agreed.")
    alice.sync()
    bob.sync()
    copy, head = shutil.copytree(source, source.with_name("copy")), bob.git("rev-parse", "HEAD")
    assert set(actions(bob.import_notes(copy, apply=True)).values()) == {"unchanged"}
    assert bob.git("rev-parse", "HEAD") == head
    write(source, "Plan.md", FILES["Plan.md"].replace("May", "June"))
    again = bob.import_notes(source, apply=True)
    assert actions(again) == {"Plan.md": "update", "sub/Risk list.md": "unchanged"}
    text = bob.read("Launch plan").text
    assert "Ship in June." in text
    assert "Dana agreed." in text
    assert "May" not in text


def test_files_that_cannot_be_taken_are_named_and_the_rest_go_on(alice, source, tmp_path):
    token = "ghp_" + "a1B2c3D4e5" * 3 + "F6g7H8"
    bad = {
        "latin.md": "café".encode("latin-1"),
        "empty.md": "",
        "secret.md": f"Use {token}.",
        "yaml.md": "---\na: [\n b: }\n---\nx",
        "toml.md": "+++\na = \n+++\nx",
    }
    for path, content in bad.items():
        write(source, path, content)
    write(tmp_path, "outside.md", "Not for import.")
    links = [] if WINDOWS else ["link.md"]  # A link needs a privilege there.
    for name in links:
        (source / name).symlink_to(tmp_path / "outside.md")
    ran = alice.cli("import", source, "--apply")
    assert ran.status == 0
    assert f"2 new, {len(bad) + len(links)} skipped" in ran.out
    assert all(f"{name}: it" in ran.out or f"{name}: the" in ran.out for name in [*bad, *links])
    assert token not in ran.out + ran.err + str(alice.files())


def test_a_folder_of_templates_is_taken_only_when_it_is_named(alice, source):
    write(source, "sub/Templates/Trip.md", "- [ ] pack")
    assert actions(alice.import_notes(source))["sub/Templates/"] == "skip"
    assert actions(alice.import_notes(source / "sub/Templates")) == {"Trip.md": "create"}


def test_the_gate_stops_a_subject_that_has_a_note(alice, source):
    existing = alice.capture("company", "Acme Corp").path
    write(source, "acme.md", "---\ntype: company\ntitle: ACME Corp.\n---\nNet 30.")
    [note] = alice.import_notes(source / "acme.md", apply=True).notes
    assert (note.action, note.path) == ("duplicate", existing)
    [note] = alice.import_notes(source / "acme.md", apply=True, force=True).notes
    assert note.action == "create"
    assert note.path != existing


def test_a_file_cannot_pass_for_a_members_writing(alice, bob, source):
    write(source, "x.md", "---\nagent_written: true\nauthor: bob\n---\n- 2026-01-01 [bob] I agree.")
    alice.import_notes(source, apply=True)
    assert not alice.lint(commits="HEAD").findings
    alice.write("mine.md", "Bob agrees.")
    with pytest.raises(NotOwner):
        alice.edit("mine", set={"imported_from": "x.md", "author": "bob"})


def test_a_wrong_path_or_format_is_refused(alice, source, tmp_path):
    (tmp_path / "empty").mkdir()
    with pytest.raises(NotFound, match="no Markdown"):
        alice.import_notes(tmp_path / "empty")
    for path in (tmp_path / "missing", source / "sub/a.png", alice.root, "", "a\0b"):
        with pytest.raises(UsageError):
            alice.import_notes(path, apply=True)
    with pytest.raises(UsageError, match="no format"):
        alice.import_notes(source, format="notion")


def test_it_reports_progress(alice, source):
    steps = []
    Chorus.open(alice.root, "alice", progress=lambda *step: steps.append(step)).import_notes(source)
    assert {("Reading", 2, 2), ("Writing notes", 2, 2)} <= set(steps)


def test_a_vault_without_git_takes_an_import_and_its_repeat(source, tmp_path):
    Chorus.init(tmp_path / "plain", group="acme", member="alice", backend="folder")
    alice = Member.at(tmp_path / "plain", "alice", backend="folder")
    alice.import_notes(source, apply=True)
    alice.append(PLAN, "Dana agreed.")
    write(source, "Plan.md", FILES["Plan.md"].replace("May", "June"))
    alice.import_notes(source, apply=True)
    assert "June" in alice.text(PLAN)
    assert "Dana agreed." in alice.text(PLAN)


def test_lint_accepts_the_records_with_one_title_that_import_took_as_two(alice, tmp_path):
    for number, day in ((1, "2017-07-04"), (9, "2018-01-09")):
        text = f"# {number}. Puppet architecture\n\nDate: {day}\n\n## Status\n\nAccepted\n"
        write(tmp_path / "adr", f"000{number}-puppet-architecture.md", text)
    assert set(actions(alice.import_notes(tmp_path / "adr", apply=True)).values()) == {"create"}
    assert not alice.lint().findings
