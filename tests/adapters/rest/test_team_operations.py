import pytest

from chorus.errors import Unsupported
from tests.team import files_of, write


def test_nothing_private_is_sent_to_the_server_or_queued(on, queued, tmp_path):
    alice, before = on("alice"), files_of(tmp_path / "hosted")
    for call in (
        lambda: alice.capture("area", "Quokka", private=True),
        lambda: alice.inbox_add("quokka", private=True),
        lambda: alice.prefer("quokka", private=True),
        lambda: alice.save("quokka", private=True),
        lambda: alice.share("quokka"),
    ):
        with pytest.raises(Unsupported, match="git clone"):
            call()
    assert files_of(tmp_path / "hosted") == before
    assert not queued()


def test_an_import_sends_all_but_the_private_files(on, tmp_path):
    write(tmp_path, "source/plan.md", "---\nauthor: Jane\n---\nShip. ![](a.png) [[quokka]]")
    write(tmp_path, "source/a.png", b"\x89PNG\xff")
    write(tmp_path, "source/private/quokka.md", "Mine.")
    imported = on("alice").import_notes(tmp_path / "source", apply=True)
    assert [note.action for note in imported.notes] == ["create", "skip"]
    hosted = files_of(tmp_path / "hosted")
    assert hosted[imported.attachments[0]] == b"\x89PNG\xff"
    assert "quokka" not in str(hosted)
    assert on("bob").recall("ship").hits[0].author == "Jane"
    assert on("bob").import_notes(tmp_path / "source").notes[0].action == "unchanged"


def test_a_member_leaves(on):
    on("bob").inbox_add("ask about SSO")
    on("bob").capture("project", "Apollo", set={"owner": "bob"})
    left = on("alice").members(leave="bob")
    assert [held.kind for held in left.held] == ["inbox", "note"]
    assert [each.active for each in on("alice", "laptop").members().members] == [True, False]
