"""The files are the truth, whatever state the index is in."""

import shutil

import pytest


def found(member, query):
    return [hit.path for hit in member.recall(query).hits]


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
