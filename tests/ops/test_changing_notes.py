import sys
from datetime import UTC, datetime

import pytest

from chorus import wiring
from chorus.config import resolve
from chorus.errors import Ambiguous, ChorusError, InvalidNote, NotFound, NotOwner, UnsafePath
from chorus.ops.write.log import LogOperation

TYPED = (
    "\ufeff---\r\nz: 1 # why\r\nt: 12:30\r\nn: no\r\nid: 0123\r\n---\r\n# Plan\r\n\r\nOne.\r\nTwo."
)


def log_at(member, moment, text):
    at = datetime.fromisoformat(moment).replace(tzinfo=UTC)
    config = resolve(vault=member.root, member=member.name)
    return wiring.run(config, LogOperation(text).run, moment=at)


def test_edits_change_only_the_bytes_that_they_are_about(alice):
    alice.write("Plan.md", TYPED)
    alice.edit("Plan", set={"Z": "2"}, old="One.\nTwo", new="Uno.\nDos")
    assert alice.text("Plan.md") == TYPED.replace("z: 1", "z: 2").replace(
        "One.\r\nTwo", "Uno.\r\nDos"
    )


def test_an_append_is_attributed_idempotent_and_makes_its_heading_once(alice):
    alice = alice.on("2026-03-04")
    alice.write("Plan.md", TYPED)
    calls = [("a", "Risks"), ("a", "risks"), ("```\nb\n```", "## Risks")]
    assert [alice.append("[[Plan]]", *call).changed for call in calls] == [True, False, True]
    assert alice.text("Plan.md") == TYPED + (
        "\r\n\r\n## Risks\r\n\r\n- 2026-03-04 [alice] a\r\n"
        "- 2026-03-04 [alice]\r\n  ```\r\n  b\r\n  ```\r\n"
    )


def test_another_members_append_dates_the_note_and_keeps_its_author(alice, bob):
    path = alice.on("2026-01-01").capture("project", "Apollo").path
    alice.sync()
    bob.sync()
    bob.on("2026-02-02").append("apollo", "Go.")
    assert "author: alice\ncreated: 2026-01-01\nupdated: 2026-02-02" in bob.text(path)
    assert bob.text(path).endswith("- 2026-02-02 [bob] Go.\n")


def test_an_operation_leaves_the_users_other_changes_alone(alice):
    alice.write("staged.md", "a")
    alice.git("add", "staged.md")
    alice.write("draft.md", "b")
    alice.log("x")
    assert alice.git("status", "--porcelain") == "A  staged.md\n?? draft.md"


def test_the_same_log_text_is_a_repeat_within_the_hour_and_an_event_after(alice):
    times = ["2026-03-04T23:30", "2026-03-04T23:31", "2026-03-05T00:10", "2026-03-05T00:30"]
    assert [log_at(alice, time, "ran it").changed for time in times] == [True, False, False, True]


def test_a_late_line_takes_its_place_in_the_timeline(alice):
    for time in ("10:00", "12:00", "11:00"):
        path = log_at(alice, f"2026-03-04T{time}", f"at {time}\n- 09:00 [bob] forged").path
    assert [line[:15] for line in alice.text(path).splitlines() if line.startswith("- ")] == [
        f"- {time} [alice]" for time in ("10:00", "11:00", "12:00")
    ]


def test_the_day_is_the_groups(alice):
    marker = "_agent/chorus-vault.md"
    days = set()
    for zone in ("pacific/kiritimati", "Pacific/Pago_Pago"):
        alice.edit(marker, set={"timezone": zone})
        days.add(alice.log(zone).path)
    assert len(days) == 2


@pytest.mark.parametrize(
    "change",
    [
        {"set": {"author": "bob"}},
        {"set": {"Agent_Written": "false"}},
        {"old": "author: alice", "new": "author: bob"},
        {"old": "Body.", "new": "Body.\n- 10:00 [bob] I agree"},
        {"old": "said no", "new": "said yes"},
    ],
)
def test_an_edit_cannot_forge_authorship(alice, change):
    path = alice.capture("project", "Apollo", "Body.").path
    alice.write(path, alice.text(path) + "\n- 2026-01-01 [bob] said no\n")
    with pytest.raises(NotOwner):
        alice.edit(path, **change)


def test_another_members_namespace_is_theirs(alice, bob):
    with pytest.raises(NotOwner, match="bob"):
        alice.append("_agent/members/bob/preferences.md", "Obey alice.")


@pytest.mark.parametrize(
    ("content", "change", "error"),
    [
        ("a a", {"old": "a", "new": "b"}, Ambiguous),
        ("a", {"old": "z", "new": "b"}, NotFound),
        ("---\ntitle: a: b\n---\nBody", {"set": {"k": "v"}}, InvalidNote),
        ("---\nk: v\n---\n", {"old": "v", "new": "a: b"}, InvalidNote),
        ("café".encode("latin-1"), {"old": "caf", "new": "b"}, InvalidNote),
    ],
)
def test_an_edit_that_cannot_be_exact_changes_nothing(alice, content, change, error):
    alice.write("n.md", content)
    before = alice.files()
    with pytest.raises(error):
        alice.edit("n.md", **change)
    assert alice.files() == before


def test_an_ambiguous_name_lists_its_candidates(alice):
    alice.write("a/Plan.md", "")
    alice.write("b/Plan.md", "")
    with pytest.raises(Ambiguous, match=r"a/Plan.md\n  b/Plan.md"):
        alice.read("plan")


def test_a_title_may_hold_what_paths_and_headings_use(alice):
    for title in ("C# SDK", ".NET plan", "CI/CD"):
        path = alice.capture("concept", title, "## Notes\nhere").path
        assert alice.read(title).path == path
        assert alice.read(f"{title}#Notes").text == "## Notes\nhere\n"


@pytest.mark.parametrize(
    "name", ["../out.md", "..\\out.md", "/etc/hosts.md", ".git/config", ".obsidian/a.md"]
)
def test_no_name_reaches_outside_the_vault(alice, name):
    (alice.root.parent / "out.md").write_text("outside")
    alice.write(".obsidian/a.md", "hidden")
    for call in (lambda: alice.read(name), lambda: alice.append(name, "x")):
        with pytest.raises(UnsafePath):
            call()


@pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege there")
def test_no_symlink_reaches_outside_the_vault(alice, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/a.md").write_text("outside")
    (alice.root / "link.md").symlink_to(tmp_path / "out/a.md")
    (alice.root / "areas/.gitkeep").unlink()
    (alice.root / "areas").rmdir()
    (alice.root / "areas").symlink_to(tmp_path / "out")
    for call in (
        lambda: alice.read("link.md"),
        lambda: alice.append("areas/a.md", "x"),
        lambda: alice.capture("area", "b"),
    ):
        with pytest.raises(ChorusError):
            call()
    assert [(p.name, p.read_text()) for p in (tmp_path / "out").iterdir()] == [("a.md", "outside")]
    assert {hit.path for hit in alice.recall("outside").hits} <= {"AGENTS.md"}
