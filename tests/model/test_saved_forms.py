"""A note gives the clean result however it was saved, or a message that names the cause."""

import unicodedata

import pytest

from chorus.errors import InvalidNote

NOTE = "---\ntitle: Café\ntags: [trip]\ndate: 2026-03-14\n---\n## Plan\nBook the ferry.\nPack.\n"
READABLE = {
    "crlf": NOTE.replace("\n", "\r\n"),
    "bom": f"\ufeff{NOTE}",
    "no-final-newline": NOTE.rstrip(),
    "nfd": unicodedata.normalize("NFD", NOTE),
    "as-typed": NOTE.replace("tags: [trip]", "Tags: Trip\naliases:").replace("-03-", "/3/"),
}
UNREADABLE = {
    "lone-cr": (lambda text: text.replace("\n", "\r").encode(), "line endings"),
    "utf-16": (lambda text: text.encode("utf-16"), "UTF-8"),
    "utf-16-without-bom": (lambda text: text.replace("é", "e").encode("utf-16-le"), "UTF-8"),
    "latin-1": (lambda text: text.encode("latin-1"), "UTF-8"),
}


@pytest.mark.parametrize("text", READABLE.values(), ids=READABLE)
def test_a_note_works_the_same_in_each_readable_form(alice, text):
    alice.write("Ausflüge/Поездка.MD", text)
    [hit] = alice.recall("ferry", tag="trip", since="2026-03-14").hits
    assert (hit.path, hit.heading) == ("Ausflüge/Поездка.MD", "Plan")

    alice.edit("café", old="the ferry.\nPack", new="a bus.\nGo")
    alice.append("поездка", "Done.", heading="plan")
    lines = alice.read("Café#Plan").text.splitlines()
    assert lines[:3] == ["## Plan", "Book a bus.", "Go."]
    assert lines[-1].endswith("[alice] Done.")
    assert alice.text(hit.path).startswith(text[: text.index("the ferry")])
    assert not alice.lint().findings


@pytest.mark.parametrize(("save", "cause"), UNREADABLE.values(), ids=UNREADABLE)
def test_an_unreadable_form_is_named_never_edited_and_still_synced(alice, bob, save, cause):
    inbox = "_agent/members/alice/inbox.md"
    alice.write(inbox, save(NOTE))
    for result in (alice.read(inbox), alice.triage(), alice.load(sync=False)):
        assert [notice for notice in result.notices if cause in notice and inbox in notice]
    assert any(cause in finding.message for finding in alice.lint(inbox).findings)
    for change in (lambda: alice.append(inbox, "x"), lambda: alice.edit(inbox, set={"a": "b"})):
        with pytest.raises(InvalidNote, match=cause):
            change()

    alice.sync()
    bob.sync()
    assert bob.files()[inbox] == save(NOTE)
