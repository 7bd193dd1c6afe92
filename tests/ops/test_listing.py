import pytest

from chorus import Chorus
from chorus.errors import UnknownKind, UsageError
from tests.team import Member, write

NOTES = {
    "Work/Apollo.md": "---\ntype: project\nstatus: Blocked\nsize: 9\ndue: 2026-03-05\n"
    'client: "[[acme]]"\nowner: [bob, alice]\ntags: [db/pg]\nversion: 3.10\n---\n',
    "Work/Borealis.md": "---\r\ntype: project\r\nstatus: active\r\nsize: 10\r\n"
    'due: 1 February 2026\r\nclient: "[[Old/acme|Acme]]"\r\nowner: "@bob"\r\n---\r\n',
    "Work/Comet.md": "---\ntype: project\n---\n**Status**:: blocked\n\n"
    "Sold to [client:: [[Companies/acme]]] at (Unit Price:: 2.5). Not `size:: 1`.\n\n"
    "partners:: [[Apollo]], [[Borealis]]\n\n~~size:: 99~~\n\n- [ ] Ship [due:: 2020-01-01]\n",
    "Work/Wrong.md": "---\ntype: project\nstatus: retracted\nsize: 9\n---\n",
    "Templates/Project.md": "---\ntype: project\nstatus: blocked\n---\n",
    "Companies/acme.md": "---\ntitle: Acme Corp\naliases: [Roadrunner]\n---\nText.\n",
    "Old/Deep/other.md": "Mentions [[Companies/acme]].\n",
    "Old/acme.md": "---\ntitle: Acme of old\n---\nText.\n",
}
NOTES["Work/Apollo.md"] = NOTES["Work/Apollo.md"].replace("[[acme]]", "[[Companies/acme#Terms]]")


@pytest.fixture
def memory(tmp_path):
    """A vault with no git, since a list needs none."""
    for path, text in NOTES.items():
        write(tmp_path / "vault", path, text)
    Chorus.init(tmp_path / "vault", group="acme", member="alice", backend="folder", yes=True)
    return Member.at(tmp_path / "vault", "alice", today="2026-03-01")


def initials(listed):
    return "".join(note.title[0] for note in listed.notes)


def test_conditions_compare_values_as_what_they_are(memory):
    expected = {
        "status=blocked": "AC",
        "status != blocked": "B",
        "size>9": "B",
        "size<=9.0": "A",
        "size!=9": "BC",
        "size": "AB",
        "!size": "C",
        "due<today": "B",
        "due>=March 5, 2026": "A",
        "owner=bob": "AB",
        "owner=[[alice]]": "A",
        "Status~LOCK": "AC",
        "client=Acme Corp": "AC",
        "client=[[Roadrunner]]": "AC",
        "client=Old/acme": "B",
        "client!=Acme Corp": "B",
        "unit price>2": "C",
        "partners=Borealis": "C",
        "title~re": "B",
        "path~work/c": "C",
    }
    assert {each: initials(memory.list("project", where=each)) for each in expected} == expected
    assert initials(memory.list(where=["status=blocked", "owner=bob"])) == "A"
    assert initials(memory.list(tag="#db")) == "A"


def test_order_limit_and_what_is_shown(memory):
    assert initials(memory.list("projects", sort="due")) == "BAC"
    assert initials(memory.list("project", sort="size desc")) == "BAC"
    assert initials(memory.list("project", sort="-title")) == "CBA"
    listed = memory.list("project", sort="size", limit=1)
    assert (initials(listed), listed.total) == ("A", 3)
    shown = listed.notes[0].properties
    assert (shown["size"], shown["version"], shown["tags"]) == (9, "3.10", ["db/pg"])
    assert {note.path for note in memory.list().notes} == set(NOTES) - {
        "Work/Wrong.md",
        "Templates/Project.md",
    }
    rows = memory.cli("list", "project", "--where", "size>9").out.splitlines()
    assert [row.split("\t")[:3] for row in rows] == [
        ["title", "size", "status"],
        ["Borealis", "10", "active"],
    ]


def test_a_bad_expression_is_refused_and_an_unknown_property_is_named(memory):
    bad = ["", "=x", "size=", "size=>1", "size<>1", "due<2026-13-01", "due<soon", "size>big"]
    for each in [*bad, "status: blocked", "status=a and size>1", "status is blocked"]:
        with pytest.raises(UsageError):
            memory.list(where=each)
    with pytest.raises(UnknownKind):
        memory.list("projekt")
    assert "Did you mean `status`" in memory.list(where="staus=blocked").notices[0]


def test_read_names_the_property_of_a_backlink_and_points_to_list(memory):
    read = memory.read("Acme Corp")
    assert [(each.path, each.property) for each in read.relations] == [
        ("Work/Apollo.md", "client"),
        ("Work/Comet.md", "client"),
    ]
    assert "Old/Deep/other.md" in read.backlinks
    with pytest.raises(UsageError, match="`chorus list project`"):
        memory.read("projects/")
    with pytest.raises(UsageError, match="path~Work/"):
        memory.read("Work/")
    assert "`chorus list project`" in memory.recall("", kind="project").notices[0]


def test_a_list_as_of_an_earlier_day(alice):
    alice.on("2026-03-01").capture("project", "SSO rollout")
    alice.on("2026-04-01").edit("SSO rollout", set={"status": "blocked"})
    alice.on("2026-04-02").capture("project", "Billing")
    now = alice.on("2026-05-01")
    assert initials(now.list("project", where="status=active")) == "B"
    assert initials(now.list("project", where="status=active", as_of="2026-03-31")) == "S"


@pytest.mark.parametrize(
    ("key", "values", "where", "fitting"),
    [
        ("owner", ["dana, carol", "dana"], "=carol", [0]),
        ("start", ["2026-03-05T09:00", "2026-03-05 16:00"], ">2026-03-05T12:00", [1]),
        ("start", ["2026-03-05T09:00", "2026-03-05 16:00"], "=2026-03-05 09:00", [0]),
        ("start", ["2026-03-05T09:00", "2026-03-05 16:00"], "=2026-03-05", [0, 1]),
        ("release", ['"3.10"', '"3.1"'], "=3.10", [0]),
        ("price", ["3.10", "3.1"], "=3.10", [0, 1]),
    ],
)
def test_several_owners_times_and_versions_compare_as_meant(memory, key, values, where, fitting):
    for number, value in enumerate(values):
        memory.write(f"{number}.md", f"---\n{key}: {value}\n---\nText.\n")
    listed = memory.list(where=key + where, sort=key).notes
    assert sorted(note.path for note in listed) == [f"{number}.md" for number in fitting]


def test_times_sort_with_or_without_a_t(memory):
    for name, start in (("a", "2026-03-05 11:00"), ("b", "2026-03-05T09:00")):
        memory.write(f"{name}.md", f"---\nstart: {start}\n---\nText.\n")
    assert [note.path for note in memory.list(where="start", sort="start").notes] == [
        "b.md",
        "a.md",
    ]


@pytest.mark.parametrize("where", ["status!=active,blocked", "status=active or blocked"])
def test_alternatives_in_one_condition_are_warned_of(memory, where):
    [notice] = memory.list(where=where).notices
    assert "one value" in notice


def test_a_property_that_is_set_twice_is_refused(memory):
    result = memory.cli("capture", "project", "Dune", "--set", "tags=a", "--set", "tags=b")
    assert (result.status, "KEY=a,b" in result.err) == (2, True)
