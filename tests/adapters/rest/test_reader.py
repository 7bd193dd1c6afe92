import pytest

from eval.rest_server import DROP
from tests.team import write


def test_an_outage_between_listing_and_fetching_leaves_nothing_stale_for_good(server, on):
    write(server.root, "Old.md", "a horse")
    on("alice").recall("horse")
    write(server.root, "Old.md", "now a zebra")
    write(server.root, "New.md", "another zebra")
    server.fault = lambda method, path: DROP if path.endswith(".md") else None
    assert "possibly stale" in on("alice").recall("zebra").notices[-1]
    server.fault = lambda method, path: None
    assert {hit.path for hit in on("alice").recall("zebra").hits} == {"Old.md", "New.md"}


@pytest.mark.parametrize("server", ["4.1.7"], indirect=True)
def test_my_new_note_is_found_for_as_long_as_the_listing_lacks_it(server, on):
    path = on("alice").capture("concept", "Zebra").path
    server.unindexed[path] = float("inf")
    for _ in range(3):
        assert on("alice").read("Zebra").path == path


def test_my_edit_is_found_although_its_stat_is_stale(server, on):
    path = on("alice").capture("project", "Apollo").path
    server.stale[path] = (server.root / path).stat()
    on("alice").append("Apollo", "A zebra.")
    assert on("alice").recall("zebra").hits
    server.requests.clear()
    assert on("alice").recall("zebra").hits
    assert len(server.requests) == 1


def test_recall_keeps_to_two_requests_whatever_ran_before_and_whatever_it_asks(server, on):
    alice = on("alice")
    alice.log("a zebra")
    alice.recall("zebra")
    alice.load()
    for kind in (None, "decision"):
        server.requests.clear()
        alice.recall("zebra today", kind=kind, author="alice")
        assert len(server.requests) <= 2


def test_my_new_note_is_gone_as_soon_as_another_member_moves_it(on):
    on("alice").capture("project", "Apollo")
    path = on("bob").rename("Apollo", "Artemis").path
    assert on("alice").read("Apollo").path == path
