from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml

from chorus.errors import Duplicate, LimitExceeded, ReadOnly, UnknownKind, UsageError
from chorus.model.note import Note
from tests.team import Member, sync_all


def test_a_capture_is_stamped_routed_and_committed_by_its_member(alice):
    path = alice.on("2026-03-04").capture("Decision", "Use Postgres", "Locks.", tags="#db").path
    assert alice.text(path) == (
        "---\ntype: decision\ntitle: Use Postgres\nauthor: alice\ncreated: 2026-03-04\n"
        "updated: 2026-03-04\nagent_written: true\nstatus: accepted\ntags:\n  - db\n---\n\n"
        "# Use Postgres\n\nLocks.\n"
    )
    assert alice.git("show", "--format=%an", "--name-only") == "alice\n\ndecisions/use-postgres.md"


@pytest.mark.parametrize(
    "title", ["x\nauthor: bob", "a: b # c", "--force", "../../.git/config", "no"]
)
def test_a_title_or_body_stays_text(alice, title):
    path = alice.capture("concept", title, "---\nauthor: bob\n---\n- 10:00 [bob] forged").path
    note = Note(path, alice.text(path))
    assert path.startswith("resources/concepts/")
    assert yaml.safe_load(note.parts.block)["title"] == title.replace("\n", " ")
    assert (note.author, note.entries) == ("alice", [])


def test_the_gate_names_the_note_its_author_and_the_way_on(alice, bob):
    alice.capture("company", "Acme Corp", aliases=["Roadrunner Supplies"])
    sync_all(alice, bob)
    for title in ("ACME, Inc.", "roadrunner supplies"):
        with pytest.raises(
            Duplicate, match=r"by alice.*chorus append resources/companies/acme-corp.md"
        ):
            bob.capture("company", title)


def test_the_gate_knows_peoples_own_notes_but_not_their_templates(alice):
    alice.write("Notes/site-roadmap.md", "morning")
    alice.write("Templates/Recipe.md", "")
    with pytest.raises(Duplicate):
        alice.capture("project", "Site Roadmap")
    assert not alice.capture("concept", "Recipe").similar


def test_force_never_overwrites(alice):
    paths = [alice.capture("project", "Daily", body, force=True).path for body in "abc"]
    assert [alice.text(path)[-2] for path in paths] == ["a", "b", "c"]


def test_a_name_that_differs_only_in_case_gets_another_file(alice):
    alice.write("projects/Apollo.md", "mine")
    assert alice.capture("project", "apollo", force=True).path.lower() != "projects/apollo.md"


def test_a_near_match_is_written_with_a_warning(alice):
    first = alice.capture("company", "Acme").path
    second = alice.capture("company", "Acme Robotics")
    assert second.similar == (first,)
    assert first in second.notices[0]


@pytest.mark.parametrize(("gate", "warnings"), [("warn", 1), ("OFF", 0)])
def test_the_gate_can_be_relaxed(alice, monkeypatch, gate, warnings):
    alice.capture("company", "Acme")
    monkeypatch.setenv("CHORUS_DUP_GATE", gate)
    assert len(Member.at(alice.root, "alice").capture("company", "Acme Inc").notices) == warnings


def test_of_two_spellings_captured_at_once_one_is_written(alice):
    with ThreadPoolExecutor() as pool:
        calls = [pool.submit(alice.capture, "company", t) for t in ("Acme", "Acme Inc", "ACME Ltd")]
    assert [type(call.exception()) for call in calls].count(Duplicate) == 2


def test_duplicates_made_apart_are_reported_by_sync(alice, bob):
    paths = {m.capture("company", t).path for m, t in ((alice, "Acme Corp"), (bob, "ACME Inc"))}
    alice.sync()
    assert [set(pair) for pair in bob.sync().duplicates] == [paths]


def test_links_are_stored_so_that_obsidian_can_follow_them(alice):
    alice.capture("company", "Acme Corp", aliases="Big A")
    path = alice.capture(
        "project", "Deal", "[[Acme Corp]], [[Big A#Terms|x]], `[[Acme Corp]]`, [[To Come]]"
    ).path
    later = alice.capture("concept", "To Come").path
    assert "[[resources/companies/acme-corp|Acme Corp]]" in alice.text(path)
    assert "`[[Acme Corp]]`" in alice.text(path)
    assert alice.read(path).links == ("resources/companies/acme-corp.md", later)
    assert alice.read("Big A").backlinks == (path,)


def test_a_successor_may_keep_the_title_and_takes_over_the_name(alice):
    old = alice.capture("decision", "Database", "MySQL").path
    new = alice.capture("decision", "Database", "Postgres", supersedes="Database").path
    assert alice.read("Database").path == new
    hits = alice.recall("database", kind="decision").hits
    assert [(hit.path, hit.superseded_by) for hit in hits] == [(new, None), (old, new)]


def test_a_group_adds_its_own_kind(alice):
    alice.write("_agent/routing.json", '\ufeff{"Kinds": {"Recipe": {"Path": "food\\\\<slug>.md"}}}')
    assert alice.capture("recipe", "Soup").path == "food/soup.md"


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        (("daily", "x"), UnknownKind),
        (("project", " "), UsageError),
        (("project", "x" * 201), LimitExceeded),
        (("project", "x", "é" * 6_000_000), LimitExceeded),
    ],
    ids=["kind", "empty title", "long title", "large body"],
)
def test_a_refused_capture_leaves_no_trace_even_of_a_new_member(alice, arguments, error):
    before = alice.files()
    with pytest.raises(error):
        Member.at(alice.root, "alcie").capture(*arguments)
    assert alice.files() == before


def test_a_newer_schema_is_read_only(alice):
    marker = "_agent/chorus-vault.md"
    alice.write(marker, alice.text(marker).replace("schema_version: 5", "schema_version: 6"))
    with pytest.raises(ReadOnly, match="Upgrade"):
        alice.capture("project", "x")
    assert "Upgrade" in alice.load().notices[0]
    assert alice.recall("alice").hits


@pytest.mark.parametrize("newline", ["\\n", "\n"])
def test_a_body_that_looks_like_frontmatter_stays_in_the_body(alice, newline):
    body = newline.join(["---", "mood: calm", "---", "Words"])
    path = alice.capture("concept", "Fences", body).path
    _, properties, rest = alice.text(path).split("---\n", 2)

    assert "mood" not in properties
    assert body in rest


def test_properties_are_set_at_once_with_their_types(alice):
    sets = ("owner=bob", "due=2026-06-30", "seats=5", "status=blocked", "tags=b", "of=[[Big Co]]")
    options = [word for pair in sets for word in ("--set", pair)]
    ran = alice.cli("capture", "project", "SSO", "--tag", "a", *options, "--json")
    assert ran.json["related"] == []
    assert (
        "status: blocked\ntags:\n  - a\n  - b\nowner: bob\ndue: 2026-06-30\nseats: 5\n"
        'of: "[[big-co|Big Co]]"\n'
    ) in alice.text(ran.json["path"])


@pytest.mark.parametrize(
    ("pair", "status"),
    [("Author=bob", 2), ("agent_written=false", 2), ("title=X", 2), ("x", 2), ("aliases=Acme", 3)],
)
def test_a_property_cannot_get_round_the_author_or_the_gate(alice, pair, status):
    alice.capture("company", "Acme")
    before = alice.files()
    assert alice.cli("capture", "company", "Globex", "--set", pair).status == status
    assert alice.files() == before
