"""Recall takes any query as plain words, and answers in readable text."""

from chorus.model.markdown.conflicts import Version, render


def found(member, query):
    return [hit.path for hit in member.recall(query).hits]


def test_recall_by_someone_who_is_no_member_says_so(alice):
    assert "alice" in alice.recall("anything", author="alcie").notices[0]


def test_a_hit_in_a_conflict_reads_as_its_members_versions(alice):
    versions = [Version("alice", "Ship on Monday.\n"), Version("bob", "Ship on Friday.\n")]
    alice.write("Plan.md", render(versions))
    snippet = alice.recall("monday").hits[0].snippet
    assert snippet == "alice: Ship on Monday. bob: Ship on Friday."


def test_a_query_is_never_search_syntax(alice):
    alice.write("n.md", "The route uses build-cache for x/y, a sketch.\n")
    for query in ("where's the route?", "build-cache", "x/y", "route (sketch)", "body:route"):
        assert "n.md" in found(alice, query), query
    for query in ('"', "*", "()", "^-:"):
        assert found(alice, query) == [], query


def test_a_two_character_word_is_found_in_unspaced_text(alice):
    alice.write("n.md", "团队明天讨论预算问题")
    assert found(alice, "预算") == ["n.md"]
