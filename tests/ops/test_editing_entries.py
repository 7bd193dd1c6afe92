"""An edit puts no words in another member's name."""

from contextlib import suppress

import pytest

from chorus import Chorus
from chorus.errors import InvalidNote, NotOwner
from tests.model.test_entries import ENTRIES, LOOKALIKES
from tests.team import Member

BOBS = ENTRIES[0]


@pytest.fixture
def vault(tmp_path):
    Chorus.init(tmp_path / "v", group="acme", member="alice", backend="folder")
    Member.at(tmp_path / "v", "bob").load()
    return Member.at(tmp_path / "v", "alice")


@pytest.mark.parametrize("line", ENTRIES + LOOKALIKES)
def test_anothers_entry_is_neither_reworded_nor_added_in_any_form(vault, line):
    vault.write("n.md", f"Intro\n\n{line}\n")
    with pytest.raises(NotOwner, match="bob"):
        vault.edit("n", old="approve", new="object")
    with pytest.raises(NotOwner, match="bob"):
        vault.edit("n", old="Intro", new=line)
    assert vault.edit("n", old="Intro", new="Preface").changed
    assert vault.edit("n", old=line, new="").changed


@pytest.mark.parametrize(
    "form",
    [
        *ENTRIES,
        *LOOKALIKES,
        f"  {BOBS}",
        f"\t{BOBS}",
        f"\\{BOBS}",
        f"```\n{BOBS}\n```",
        f"Intro {BOBS}",
        f"- 2026-03-04 [alice] quoting\n  {BOBS}",
        BOBS.removeprefix("- "),
        BOBS.replace("- ", "• "),
        BOBS.replace("bob", "b\u043eb"),
    ],
)
@pytest.mark.parametrize("name", ["bob", "boss"], ids=["a member", "one who has left"])
def test_reformatting_first_does_not_open_an_entry_to_rewording(vault, form, name):
    entry, form = (text.replace("bob", name).replace("Bob", name.title()) for text in (BOBS, form))
    vault.write("n.md", f"{entry}\n")
    with pytest.raises(NotOwner):
        vault.edit("n", old=entry, new=form.replace("approve", "object"))
    with suppress(NotOwner, InvalidNote):
        vault.edit("n", old=entry, new=form)
    with pytest.raises(NotOwner):
        vault.edit("n", old="approve", new="object")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("approve", "approve\nof nothing"),
        ("approve\n\n", "approve\n"),
        ("approve\n\n", "approve\n\u200b\n"),
        ("approve", "approve\n```of nothing```"),
        ("approve\n\n", "approve\n\n  "),
        ("approve", "~~approve~~"),
        ("I approve", "I <!--approve-->"),
        ("03-04", "03-05"),
    ],
)
@pytest.mark.parametrize("prefix", ["", "> "])
def test_words_are_not_joined_to_anothers_entry_or_hidden_in_it(vault, prefix, old, new):
    text, old, new = (
        each.replace("\n", f"\n{prefix}") for each in (f"\n{BOBS}\n\nof it", old, new)
    )
    vault.write("n.md", text)
    with pytest.raises(NotOwner):
        vault.edit("n", old=old, new=new)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("- [ ] 2026", "- [/] 2026"),
        ("- [ ] 2026", "+ [x] 2026"),
        ("[ ] a step", "[>] a step"),
        ("mine", "my own"),
        ("a step\n", "a step\n## Heading\n"),
        ("a step\n", "a step\n- another item\n"),
        ("a step\n", "a step\n\nA paragraph.\n"),
        ("a draft", "a second draft"),
        ("an example", "a better example"),
    ],
)
def test_ticking_and_editing_around_anothers_entry_are_allowed(vault, old, new):
    vault.write(
        "n.md",
        "- [ ] 2026-03-04 [bob] Do it\n  - [ ] a step\n+  2026-03-05 [alice] mine\n"
        "- 2026-03-06 [WIP] a draft\n\n```\n- 10:00 [bob] an example\n```\n",
    )
    assert vault.edit("n", old=old, new=new).changed
