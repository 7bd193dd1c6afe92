# ruff: noqa: E501
import pytest

from chorus.errors import Duplicate, UsageError
from tests.team import sync_all

LINKS = (
    '\ufeff---\r\nsee: "[[acme]]"\r\n---\r\n'
    "[[acme]] [[resources/companies/acme.md#Terms|terms]] ![[acme#^id]] [a](../resources/companies/acme.md)\r\n"
    "| [[ACME\\|x]] | [[acme]] |\r\n"
    "`[[acme]]`\r\n```\r\n[[acme]]\r\n```\r\n[[acme-two]]"
)
MENDED = (
    '\ufeff---\r\nsee: "[[big-a|acme]]"\r\n---\r\n'
    "[[big-a|acme]] [[resources/companies/big-a.md#Terms|terms]] ![[big-a#^id]] [a](../resources/companies/big-a.md)\r\n"
    "| [[big-a\\|x]] | [[big-a\\|acme]] |\r\n"
    "`[[acme]]`\r\n```\r\n[[acme]]\r\n```\r\n[[acme-two]]"
)


def test_rename_mends_every_form_of_link_and_leaves_code_alone(alice):
    alice.capture("company", "Acme")
    alice.write("Notes/links.md", LINKS)
    alice.write("board.canvas", '{"nodes":[{"file":"resources/companies/acme.md"}]}')
    path = alice.rename("Acme", "Big A").path
    assert alice.text("Notes/links.md") == MENDED
    assert path in alice.text("board.canvas")
    assert "aliases:\n  - Acme\n---\n\n# Big A\n" in alice.text(path)
    assert alice.read("Acme").path == path


def test_a_new_name_does_not_capture_links_to_a_namesake(alice):
    alice.write("deep/down/Plan.md", "---\ntitle: Something else\ntype: area\n---\n")
    alice.write("Draft.md", "")
    alice.write("index.md", "[[Plan]] [[Draft]]")
    with pytest.raises(Duplicate):
        alice.rename("Draft", "Plan")
    relaxed = alice.at(alice.root, "alice", dup_gate="off")
    assert relaxed.rename("Draft", "Plan").path == "Plan.md"
    assert alice.read("index").links == ("deep/down/Plan.md", "Plan.md")


def test_rename_mends_links_in_another_members_files(alice, bob):
    alice.capture("company", "Acme")
    sync_all(alice, bob)
    path = bob.prefer("Mention [[Acme]].").path
    sync_all(bob, alice)
    assert alice.read(alice.rename("Acme", "Big A").path).backlinks == (path,)


@pytest.mark.parametrize(
    "name", ["_agent/chorus-vault.md", "resources/people/alice.md", "Group profile"]
)
def test_a_note_that_is_found_by_its_path_stays(alice, name):
    with pytest.raises(UsageError):
        alice.rename(name, "Other")


def test_an_append_follows_a_rename_of_a_short_note(alice, bob):
    alice.capture("project", "A rather long working title for a very short note")
    sync_all(alice, bob)
    bob.append("A rather long working title for a very short note", "Still here.")
    path = alice.rename(
        "A rather long working title for a very short note",
        "Something else that is as long as that was",
    ).path
    sync_all(alice, bob)
    assert "Still here." in alice.text(path)
    assert len(list((alice.root / "projects").glob("*.md"))) == 1


def test_merge_keeps_every_line_with_its_author_and_doubles_no_heading(alice, bob):
    kept = alice.capture("company", "Acme", "Net 30.\n\n## Billing\n\nBy post.", tags="a").path
    gone = bob.capture(
        "company",
        "Roadrunner",
        "Pays late.\n\n## Billing\n\nBy mail.\n\n## Staff\n\nWile.",
        tags="b",
    ).path
    bob.edit(gone, set={"phone": "007"})
    bob.capture("project", "Deal", "With [[Roadrunner#Staff]].")
    sync_all(bob, alice)
    alice.merge("Roadrunner", "Acme")
    text = alice.text(kept)
    for words in ("Net 30.", "By post.", "Pays late.", "By mail.", "Wile.", "## Billing", '"007"'):
        assert text.count(words) == 1
    assert text.index("By mail.") < text.index("## Staff")
    assert "[bob] wrote in Roadrunner" in text
    assert "tags:\n  - a\n  - b" in text
    assert gone not in alice.files()
    assert alice.read("Deal").links == (alice.read("Roadrunner").path,) == (kept,)
