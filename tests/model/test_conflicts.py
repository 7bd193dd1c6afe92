import pytest
from hypothesis import given
from hypothesis import strategies as st

from chorus.model.markdown.conflicts import Version, find_conflicts, render, settle

AWKWARD = [
    "text",
    "",
    "  ",
    "```",
    "> quote",
    ">",
    "[!quote] bob",
    "> [!note] x",
    "---",
    "\tx",
    "é",
]
passages = st.lists(st.sampled_from(AWKWARD).map("{}\n".format), max_size=6).map("".join)
DATES = [Version("alice", "Monday\n"), Version("bob", "Friday\n")]


@given(passages, passages, st.sampled_from(["\n", "\r\n"]))
def test_any_two_passages_come_back_byte_for_byte(first, second, newline):
    def note(middle):
        return f"\ufeff---\na: 1\n---\nbefore\n{middle}after".replace("\n", newline)

    text = note(render([Version("alice", first), Version("bob", second)]))
    [conflict] = find_conflicts(text)
    assert conflict.line == 5
    assert [version.member for version in conflict.versions] == ["alice", "bob"]
    assert settle(text, "alice") == note(first)
    assert settle(text, "bob") == note(second)


def test_a_callout_quoted_in_code_is_text():
    text = f"```\n{render(DATES)}```\n"
    assert find_conflicts(text) == []
    assert settle(text, "alice") == text


def test_settling_leaves_the_conflicts_of_others():
    theirs = render([Version("carol", "red\n"), Version("bob", "blue\n")])
    assert settle(render(DATES) + theirs, "alice") == f"Monday\n{theirs}"


def test_two_machines_of_one_member_have_names_of_their_own():
    text = render([Version("alice", "laptop\n"), Version("alice", "desktop\n")])
    assert [v.member for v in find_conflicts(text)[0].versions] == ["alice", "alice.2"]
    assert (settle(text, "alice"), settle(text, "alice.2")) == ("laptop\n", "desktop\n")


def test_a_conflict_inside_the_kept_version_is_settled_too():
    text = render([Version("alice", render(DATES)), Version("carol", "never\n")])
    assert settle(text, "alice") == "Monday\n"


def test_a_remark_typed_into_the_callout_outlives_it():
    text = render(DATES).replace(">\n", "> Ask Dana.\n>\n", 1)
    assert settle(text, "bob") == "Friday\n> Ask Dana.\n"


@pytest.mark.parametrize(("keep", "line"), [("alice", "status: 'done' # at last\n"), ("bob", "")])
def test_settling_a_property_changes_the_frontmatter(keep, line):
    versions = [Version("alice", "status: 'done' # at last\n"), Version("bob", "")]
    text = f"---\nstatus: open\n# why\nid: 007\n---\n{render(versions, 'status')}Body\n"
    assert find_conflicts(text)[0].key == "status"
    assert settle(text, keep) == f"---\n{line}# why\nid: 007\n---\nBody\n"
