"""`log` and `rollup` write to the notes that Obsidian opens."""

import json

import pytest

from chorus import Chorus
from chorus.errors import Duplicate
from tests.team import Member, sync_all, write

DAY = "2026-03-04"  # a Wednesday
CORE = ".obsidian/daily-notes.json"
PERIODIC = ".obsidian/plugins/periodic-notes/data.json"
CALENDAR = ".obsidian/plugins/calendar/data.json"
TEMPLATE = "---\nday: {{date:YYYY-MM-DD}}\n---\n# {{title}}\n\n## Plans\n\n- [ ] Stand-up\n"


def saved(files):
    return {path: json.dumps(x) if isinstance(x, dict | list) else x for path, x in files.items()}


def enabled(folder, **more):
    return {"enabled": True, "folder": folder, **more}


@pytest.fixture
def vault(tmp_path):
    """Adopts a vault with these files, without git."""

    def adopt(files):
        for path, content in saved(files).items():
            write(tmp_path / "vault", path, content)
        Chorus.init(tmp_path / "vault", group="acme", member="alice", backend="folder")
        return Member.at(tmp_path / "vault", "alice", backend="folder", today=DAY)

    return adopt


def warnings(member):
    checks = member.cli("doctor", "--json").json["checks"]
    return [x["message"] for x in checks if x["name"] == "daily-notes" and x["status"] != "ok"]


@pytest.mark.parametrize(
    ("files", "path"),
    [
        ({PERIODIC: {"daily": enabled("Days")}}, "Days/2026-03-04.md"),
        ({PERIODIC: {"daily": enabled("/")}, CORE: {"folder": "Core"}}, "2026-03-04.md"),
        ({PERIODIC: {"daily": {"folder": "Off"}}, CORE: {"folder": "Core"}}, "Core/2026-03-04.md"),
        (
            {PERIODIC: {"daily": enabled("Off")}, ".obsidian/community-plugins.json": []},
            "journal/daily/2026-03-04.md",
        ),
        (
            {
                PERIODIC: {
                    "activeCalendarSet": "Work",
                    "calendarSets": [
                        {"id": "Home", "day": enabled("Home")},
                        {"id": "Work", "day": enabled("Work", format="YYYY/MM/DD")},
                    ],
                }
            },
            "Work/2026/03/04.md",
        ),
        ({".obsidian/app.json": {}, "2026-03-02.md": "Monday"}, "2026-03-04.md"),
        ({CORE: {}}, "2026-03-04.md"),
        (
            {"2020-01-01.md": "", "Daily/2026-03-01.md": "", "Daily/2026-03-02.md": ""},
            "Daily/2026-03-04.md",
        ),
        ({CORE: {"format": "LL"}}, "March 4, 2026.md"),
        ({CORE: {"format": "LL"}, "2. Februar 2026.md": ""}, "4. März 2026.md"),
        (
            {CORE: {"format": "YYYY-MM-DD_dddd"}, "2026-03-04_星期三.md": "x"},
            "2026-03-04_星期三.md",
        ),
        ({CORE: {"format": "YYYY-MM-DD_dddd"}, "2026-03-02_星期一.md": ""}, "2026-03-04_星期三.md"),
        (
            {CORE: {"folder": "J", "format": "YYYY/MMMM/DD ddd"}, "J/2026/enero/05 lun..md": ""},
            "J/2026/marzo/04 mié..md",
        ),
        ({CORE: {"folder": "daily"}, "Daily/2026-03-02.md": ""}, "Daily/2026-03-04.md"),
    ],
)
def test_the_log_goes_to_the_vaults_own_daily_note(vault, files, path):
    alice = vault(files)
    logged = alice.log("shipped it")
    assert (logged.path, logged.notices) == (path, ())
    assert not alice.log("shipped it").changed
    assert "shipped it" in alice.text(alice.rollup("week").path)
    assert "shipped it" in alice.load().text
    assert warnings(alice) == []
    assert alice.lint().errors == 0


def test_a_note_in_a_teammates_language_is_used_and_a_lookalike_is_not(vault):
    alice = vault({CORE: {"format": "YYYY-MM-DD dddd"}})
    alice.write("2026-03-04 Meeting.md", "Minutes\n")
    alice.write("2026-03-04 Mittwoch.md", "Heute\n")
    assert alice.log("x").path == "2026-03-04 Mittwoch.md"


@pytest.mark.parametrize("teammate_logs", [True, False])
def test_a_new_day_starts_from_the_template_and_merges_with_a_teammates(team, teammate_logs):
    files = {CORE: {"folder": "Days", "template": "Day"}, "Forms/Day.md": TEMPLATE}
    alice, bob = team.found("alice", saved(files)).on(DAY), team.join("bob").on(DAY)
    start = f"---\nday: {DAY}\n---\n# {DAY}\n\n## Plans\n\n- [ ] Stand-up\n"
    path = alice.log("from alice").path
    assert alice.text(path).startswith(f"{start}\n## Agent Log\n\n- ")
    if teammate_logs:
        bob.log("from bob")
    else:
        bob.write(path, f"{start}- [ ] from bob\n")
    sync_all(alice, bob)
    for words in (
        "day:",
        f"# {DAY}",
        "## Plans",
        "Stand-up",
        "Agent Log",
        "from alice",
        "from bob",
    ):
        assert bob.text(path).count(words) == 1
    assert bob.conflicts().conflicts == ()


def test_a_template_with_the_time_merges_with_the_note_that_obsidian_made(team):
    template = "---\ncreated: {{date}} {{time}}\n---\n# {{title}}\n\nBegun at {{time}}.\n"
    files = {CORE: {"template": "Day"}, "Day.md": template}
    alice, bob = team.found("alice", saved(files)).on(DAY), team.join("bob")
    path = alice.log("from alice").path
    bob.write(path, f"---\ncreated: {DAY} 09:12\n---\n# {DAY}\n\nBegun at 09:12.\n\nfrom bob\n")
    sync_all(alice, bob)
    for words in ("created:", f"# {DAY}", "Begun at 09:12.", "from alice", "from bob"):
        assert bob.text(path).count(words) == 1
    assert bob.conflicts().conflicts == ()


@pytest.mark.parametrize(
    ("files", "template"),
    [({}, "Gone"), ({"T.md": "é".encode("latin-1")}, "T"), ({}, "../outside")],
)
def test_a_template_that_cannot_be_used_does_not_stop_the_log(vault, tmp_path, files, template):
    write(tmp_path, "outside.md", "Not in the vault")
    alice = vault({CORE: {"template": template}, **files})
    assert alice.text(alice.log("x").path).startswith("---\ntype: daily\n")


def test_a_private_template_or_folder_is_not_adopted(vault):
    periodic = {"daily": enabled("private/diary"), "weekly": enabled("W", template="Secret")}
    alice = vault({PERIODIC: periodic, "private/Secret.md": "My secret questions"})
    assert alice.log("x").path == "journal/daily/2026-03-04.md"
    assert "secret" not in alice.text(alice.rollup("week").path)
    assert "private" not in alice.text("_agent/routing.json")
    assert "not the whole group's" in warnings(alice)[0]


def test_rollups_use_the_periodic_notes_of_the_vault(vault):
    periodic = {
        "weekly": enabled("Reviews", template="Week"),
        "monthly": enabled("Reviews", format="YYYY/MMMM"),
        "quarterly": enabled("Reviews"),
        "yearly": enabled(""),
    }
    alice = vault({PERIODIC: periodic, "Week.md": "# {{title}} from {{sunday:MM-DD}}\n"})
    for day, text in (("2026-02-28", "saturday"), ("2026-03-01", "sunday")):
        Member.at(alice.root, "alice", backend="folder", today=day).log(text)
    paths = [alice.rollup(period).path for period in ("week", "month", "quarter", "year")]
    assert paths == [
        "Reviews/2026-W10.md",
        "Reviews/2026/March.md",
        "Reviews/2026-Q1.md",
        "2026.md",
    ]
    week = alice.text(paths[0])
    assert week.startswith("# 2026-W10 from 03-01\n")
    assert "sunday" in week
    assert "saturday" not in week
    assert alice.lint().errors == 0
    kinds = json.loads(alice.text("_agent/routing.json"))["kinds"].values()
    assert [kind.get("path") for kind in kinds].count("Reviews/<period>.md") == 1


def test_the_calendar_plugin_says_where_weeks_are_and_when_they_start(vault):
    alice = vault({CALENDAR: {"weeklyNoteFolder": "Weeks", "weekStart": "monday"}})
    assert alice.rollup("week", "2026-03-01").path == "Weeks/2026-W09.md"


def test_changed_settings_are_named_and_adopted_for_the_whole_group(team, alice):
    alice, bob = alice.on(DAY), team.join("bob").on(DAY)
    old = alice.on("2026-03-03").log("before the move").path
    alice.write(PERIODIC, json.dumps({"daily": enabled("Days", format="YYYY/MM/DD")}))
    assert "Days/" in warnings(alice)[0]
    assert "sweep --apply" in alice.on("2026-03-02").log("warned").notices[0]
    before = alice.files()
    assert [repair.rule for repair in alice.sweep().repairs] == ["periodic-notes"]
    assert alice.files() == before

    alice.sweep(apply=True)
    sync_all(alice, bob)
    for member in (alice, bob):  # Bob has no such plugin.
        assert warnings(member) == []
        assert member.sweep().repairs == ()
    assert bob.log("after the move").path == "Days/2026/03/04.md"
    assert bob.git("check-attr", "merge", "Days/2026/03/04.md").endswith("union")
    assert json.loads(bob.text(CORE))["folder"] == "Days"
    assert "`Days/YYYY/MM/DD.md`" in bob.text("AGENTS.md")
    assert bob.files()[old] == before[old]
    rollup = bob.text(bob.rollup("week").path)
    assert "before the move" in rollup
    assert "after the move" in rollup


def test_a_member_without_the_plugin_does_not_undo_its_settings(team):
    team.found("alice", saved({PERIODIC: {"daily": enabled("Days")}, CORE: {"folder": "Stale"}}))
    bob = team.join("bob").on(DAY)
    assert bob.sweep(apply=True).repairs == ()
    assert bob.log("x").path == "Days/2026-03-04.md"


def test_daily_notes_in_the_root_do_not_make_logs_of_other_notes(team):
    alice = team.found("alice", {"2026-03-02.md": "", "2026-03-02 Kick-off.md": ""})
    assert alice.git("check-attr", "merge", "2026-03-02.md").endswith("union")
    assert alice.git("check-attr", "merge", "2026-03-02 Kick-off.md").endswith("unspecified")


@pytest.mark.parametrize(
    "files",
    [
        {"_templates/Meeting.md": ""},
        {"Work/99 Templater/Meeting.md": ""},
        {"Vorlagen/Meeting.md": "", ".obsidian/templates.json": {"folder": "Vorlagen/"}},
        {
            "Forms/Meeting.md": "",
            ".obsidian/plugins/templater-obsidian/data.json": {"templates_folder": "Forms"},
        },
        {"Meeting.md": "", CORE: {"template": "Meeting"}},
    ],
)
def test_a_template_is_no_duplicate_of_the_note_that_it_is_for(vault, files):
    alice = vault(files)
    path = alice.capture("meeting", "Meeting").path
    assert alice.append("Meeting", "We met.").path == path
    assert "duplicate-entity" not in {finding.rule for finding in alice.lint().findings}


def test_a_note_about_templates_is_no_template(vault):
    alice = vault({"Email templates/Meeting.md": ""})
    with pytest.raises(Duplicate):
        alice.capture("meeting", "Meeting")


@pytest.mark.parametrize(
    ("files", "folder"), [({}, "_agent/templates"), ({"_Templates/Day.md": ""}, "_Templates")]
)
def test_obsidians_templates_plugin_is_pointed_at_the_templates(vault, files, folder):
    assert json.loads(vault(files).text(".obsidian/templates.json")) == {"folder": folder}
