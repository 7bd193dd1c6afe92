"""Ways in which tools of this kind are known to lose or miss what people wrote."""

import json
import shutil

import pytest

from chorus.errors import Duplicate, InvalidNote
from tests.team import process, sync_all


def found(member, query):
    return [hit.path for hit in member.recall(query).hits]


@pytest.mark.parametrize("name", ["daily.md", "Daily.md", "DAILY.MD"])
def test_capture_never_replaces_a_file_of_the_same_name(alice, name):
    alice.write(f"projects/{name}", "before lunch")
    with pytest.raises(Duplicate):
        alice.capture("project", "Daily", "after lunch")
    forced = alice.capture("project", "Daily", "after lunch", force=True)

    assert forced.path.lower() != "projects/daily.md"
    assert alice.text(f"projects/{name}") == "before lunch"


def test_append_keeps_a_note_that_the_index_has_not_seen(alice, bob):
    alice.recall("anything")
    bob.write("fresh.md", "first words")
    bob.sync()
    alice.git("pull", "-q")
    alice.append("fresh.md", "second words")

    assert alice.text("fresh.md").startswith("first words\n")
    assert "second words" in alice.text("fresh.md")


@pytest.mark.parametrize("index", ["stale", "missing"])
def test_an_old_index_never_changes_the_files(alice, bob, home, index):
    alice.recall("anything")
    bob.inbox_add("order cables", group=True)
    bob.sync()
    alice.git("pull", "-q")
    if index == "missing":
        shutil.rmtree(home / ".chorus-memory")
    pulled = alice.files()

    assert found(alice, "cables")
    alice.inbox_list(), alice.load(sync=False), alice.lint(), alice.health(), alice.triage()
    assert alice.files() == pulled
    alice.inbox_add("book a room", group=True)
    assert [item.text for item in alice.inbox_list().items] == ["order cables", "book a room"]


def test_what_two_clones_add_apart_gets_different_ids(alice, bob):
    for member in (alice, bob):
        member.inbox_add(f"a task of {member.name}", group=True)
        member.save("Planning", f"minutes of {member.name}", sync=False)
    sync_all(alice, bob)

    assert len({item.id for item in alice.inbox_list().items}) == 2
    assert len(list(alice.root.glob("_agent/sessions/*/*-planning.md"))) == 2


def test_broken_frontmatter_is_left_alone_reported_and_searched(alice):
    broken = "---\ntitle: Plan: part two\n---\nThe gazebo is late.\n"
    alice.write("plan.md", broken)
    with pytest.raises(InvalidNote, match="not valid YAML"):
        alice.edit("plan.md", set={"status": "done"})

    assert alice.text("plan.md") == broken
    assert [(f.rule, f.line) for f in alice.lint("plan.md").findings] == [
        ("invalid-frontmatter", 2)
    ]
    assert found(alice, "gazebo") == ["plan.md"]


def test_properties_are_read_past_a_bom_which_stays(alice):
    alice.write("soup.md", "\ufeff---\ntype: recipe\n---\n")
    alice.edit("soup.md", set={"serves": "4"})

    assert [hit.path for hit in alice.recall("soup", kind="recipe").hits] == ["soup.md"]
    assert alice.text("soup.md") == "\ufeff---\ntype: recipe\nserves: 4\n---\n"


@pytest.mark.parametrize("newline", ["\\n", "\n"])
def test_a_body_that_looks_like_frontmatter_stays_in_the_body(alice, newline):
    body = newline.join(["---", "mood: calm", "---", "Words"])
    path = alice.capture("concept", "Fences", body).path
    _, properties, rest = alice.text(path).split("---\n", 2)

    assert "mood" not in properties
    assert body in rest


@pytest.mark.parametrize("key", ["content", "handler", "2026", "true", "null", "2026-01-31"])
def test_any_key_can_be_a_property(alice, key):
    alice.write("odd.md", f"---\n{key}: walrus\n---\n")
    assert found(alice, "walrus") == ["odd.md"]
    alice.edit("odd.md", set={key: "seal"})
    assert alice.text("odd.md") == f"---\n{key}: seal\n---\n"


def test_setting_one_property_keeps_order_comments_and_spellings(alice):
    typed = "---\nzone: 1 # asked twice\nat: 12:30\nnorway: no\ncode: 0123\nstage: {}\n---\n"
    alice.write("kept.md", typed.format("draft"))
    alice.edit("kept.md", set={"stage": "final"})
    assert alice.text("kept.md") == typed.format("final")


def test_a_title_finds_the_note_that_has_its_slug(alice):
    alice.write("garden-plan.md", "Beans first.\n")
    with pytest.raises(Duplicate, match=r"garden-plan\.md"):
        alice.capture("project", "Garden Plan")


def test_a_conflict_in_one_note_is_announced_and_reverts_nothing(alice, bob):
    alice.write("launch.md", "We ship soon.\n")
    alice.write("budget.md", "Unknown.\n")
    sync_all(alice, bob)
    alice.write("launch.md", "We ship Monday.\n")
    alice.write("budget.md", "Approved.\n")
    bob.write("launch.md", "We ship Friday.\n")
    alice.sync()

    assert bob.sync().conflicts == ("launch.md",)
    alice.sync()
    for member in (alice, bob):
        assert member.text("budget.md") == "Approved.\n"
        assert "Monday" in member.text("launch.md")
        assert "Friday" in member.text("launch.md")


def test_a_query_is_never_search_syntax(alice):
    alice.write("n.md", "The route uses build-cache for x/y, a sketch.\n")
    for query in ("where's the route?", "build-cache", "x/y", "route (sketch)", "body:route"):
        assert "n.md" in found(alice, query), query
    for query in ('"', "*", "()", "^-:"):
        assert found(alice, query) == [], query


def test_a_two_character_word_is_found_in_unspaced_text(alice):
    alice.write("n.md", "团队明天讨论预算问题")
    assert found(alice, "预算") == ["n.md"]


def test_hooks_neither_block_nor_nag_while_the_remote_is_down(team, alice, tmp_path, monkeypatch):
    monkeypatch.setenv("CHORUS_REFLECT_MIN_TURNS", "1")
    transcript = tmp_path / "transcript.jsonl"
    transcript.write_text(json.dumps({"type": "user", "message": {"content": "hi"}}) + "\n")

    def hook(event, **more):
        payload = {"session_id": "s", "transcript_path": str(transcript), **more}
        ran = process("hook", event, stdin=json.dumps(payload).encode())
        assert ran.status == 0
        return ran.out

    with team.outage():
        assert "alice" in hook("SessionStart")
        assert not hook("Stop", stop_hook_active=True)
        assert hook("Stop")
        assert not hook("Stop")


def test_a_sync_with_nothing_to_share_changes_no_tracked_file(alice, bob):
    sync_all(alice, bob)
    before = alice.git("rev-parse", "HEAD"), alice.files()
    sync_all(alice, bob)
    assert (alice.git("rev-parse", "HEAD"), alice.files()) == before
