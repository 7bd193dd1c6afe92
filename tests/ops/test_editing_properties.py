"""Setting or removing a property changes that property and nothing else."""

import pytest

from chorus.errors import InvalidNote, NotOwner, UsageError


def found(member, query):
    return [hit.path for hit in member.recall(query).hits]


def test_a_property_can_be_removed_and_nothing_else_changes(alice):
    alice.write("n.md", "---\r\n# why\r\nDue: 2026-01-01\r\nlist:\r\n  - a\r\nz: '1'\r\n---\r\nx")
    assert alice.cli("edit", "n", "--unset", "due", "--unset", "list").status == 0
    assert alice.text("n.md") == "---\r\n# why\r\nz: '1'\r\n---\r\nx"
    assert not alice.edit("n", set={"due": None}).changed


def test_an_author_cannot_be_removed(alice):
    with pytest.raises(NotOwner):
        alice.edit(alice.capture("area", "Ops").path, set={"author": None})


def test_a_fraction_stays_a_number_and_a_mapping_is_refused(alice):
    path = alice.edit(alice.capture("area", "Ops").path, set={"load": 1.5}).path
    assert "\nload: 1.5\n" in alice.text(path)
    with pytest.raises(UsageError, match="list"):
        alice.edit(path, set={"load": {"a": 1}})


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


def test_text_that_only_starts_and_ends_with_brackets_is_no_list(alice):
    path = alice.capture("project", "Login").path
    alice.edit(path, set={"summary": "[WIP] fix login [urgent]"})
    assert '\nsummary: "[WIP] fix login [urgent]"\n' in alice.text(path)
