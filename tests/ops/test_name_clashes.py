"""A new note or a new title never takes the place of a note that exists."""

import pytest

from chorus.errors import Duplicate


def test_a_rename_onto_a_known_name_offers_what_rename_can_do(alice):
    alice.capture("company", "Acme Corp")
    path = alice.capture("company", "Globex").path
    with pytest.raises(Duplicate, match=f"chorus merge {path} --into"):
        alice.rename(path, "Acme Inc")
    assert alice.cli("rename", path, "Acme Inc", "--force").status == 0


@pytest.mark.parametrize("name", ["daily.md", "Daily.md", "DAILY.MD"])
def test_capture_never_replaces_a_file_of_the_same_name(alice, name):
    alice.write(f"projects/{name}", "before lunch")
    with pytest.raises(Duplicate):
        alice.capture("project", "Daily", "after lunch")
    forced = alice.capture("project", "Daily", "after lunch", force=True)

    assert forced.path.lower() != "projects/daily.md"
    assert alice.text(f"projects/{name}") == "before lunch"


def test_a_title_finds_the_note_that_has_its_slug(alice):
    alice.write("garden-plan.md", "Beans first.\n")
    with pytest.raises(Duplicate, match=r"garden-plan\.md"):
        alice.capture("project", "Garden Plan")
