"""Finding lost text, and bringing it back."""

from chorus.model.markdown.conflicts import Version, find_conflicts, render
from chorus.model.merge.repair.losses import Loss, bring_back
from chorus.model.merge.sides import Side


def test_words_that_came_back_as_an_entry_are_not_added_again():
    now = "# Plan\n\n- 2026-01-02 [bob] We ship on Monday.\n"
    loss = Loss("# Plan\n\nWe ship on Monday.\n", "# Plan\n\n")
    assert bring_back(loss, Side(now, "alice", 1), "bob", "note") == now


def test_a_members_further_versions_are_numbered_once():
    [conflict] = find_conflicts(render([Version(name, "x\n") for name in ("al", "al.2", "al.2")]))
    assert [version.member for version in conflict.versions] == ["al", "al.2", "al.3"]
