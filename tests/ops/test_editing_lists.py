from datetime import date

import pytest
import yaml

from chorus import Chorus
from chorus.errors import UsageError
from tests.team import Member


@pytest.fixture
def vault(tmp_path):
    Chorus.init(tmp_path / "v", group="acme", member="alice", backend="folder")
    return Member.at(tmp_path / "v", "alice")


def block_of(vault):
    return vault.text("n.md").removeprefix("---\n").removesuffix("\n---\n")


@pytest.mark.parametrize("before", ["other: 1", "k:", "k: [1, 2]", 'k: ["1", "2"]', "k:\n  - 1"])
@pytest.mark.parametrize(
    "items",
    [
        [1, 2, 3],
        [1, 2, "3"],
        ["1", "2"],
        [4.0, -0.5, 1e-07, 1e20, float("inf")],
        [True, False, "true", 0],
        [date(2026, 3, 4), "2026-03-05"],
    ],
    ids=str,
)
def test_items_keep_their_types(vault, before, items):
    vault.write("n.md", f"---\n{before}\n---\n")
    vault.edit("n", set={"k": items})
    written = yaml.safe_load(block_of(vault))["k"]
    assert [(type(item), item) for item in written] == [(type(item), item) for item in items]
    assert not vault.edit("n", set={"k": items}).changed


@pytest.mark.parametrize(
    ("before", "items", "after"),
    [
        ("[1.50,  0x10, True]", [1.5, 16, True, 3], "[1.50,  0x10, True, 3]"),
        ("[1.50, 007, 'a', 2]", [3, "a", "007", 1.5], "[3, 'a', 007, 1.50]"),
        ("[1.0, 2.0]", [1, 2], "[1.0, 2.0]"),
        ("[1, 2]", [True, 2], "[true, 2]"),
        ("\n- 'a' # first\n- 2 # second", [2, "a", 3], "\n- 2 # second\n- 'a' # first\n- 3"),
        ("\n- 1\n- 2 # second", [1], "\n- 1"),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_items_already_there_keep_their_spelling(vault, before, items, after, newline):
    vault.write("n.md", f"---\nk: {before}\n---\n".replace("\n", newline))
    vault.edit("n", set={"k": items})
    assert vault.text("n.md") == f"---\nk: {after}\n---\n".replace("\n", newline)


@pytest.mark.parametrize(
    ("before", "typed", "after"),
    [
        ("[1, 2]", "1,2,3", "[1, 2, 3]"),
        ("[1, 2]", "[2, 3]", "[2, 3]"),
        ("[]", "0.5,1.0,true,2026-03-04,word", "[0.5, 1.0, true, 2026-03-04, word]"),
        ("[]", "007,3.10,'3',\"a, b\"", '["007", "3.10", "3", "a, b"]'),
        ("[]", "it's,Bob's", "[it's, Bob's]"),
        ("['10115', 1.50]", "1.50,10115", "[1.50, '10115']"),
    ],
)
def test_the_command_line_reads_items_as_a_person_means_them(vault, before, typed, after):
    vault.write("n.md", f"---\nk: {before}\n---\n")
    ran = vault.cli("edit", "n", "--set", f"k={typed}")
    assert (ran.status, block_of(vault)) == (0, f"k: {after}")


@pytest.mark.parametrize("key", ["tags", "aliases"])
@pytest.mark.parametrize("value", [["a1", date(2026, 3, 4), True], "a1,2026-03-04,true"])
def test_tags_and_aliases_are_text(vault, key, value):
    vault.write("n.md", f"---\n{key}: ['a1']\n---\n")
    vault.edit("n", set={key: value})
    assert all(isinstance(item, str) for item in yaml.safe_load(block_of(vault))[key])
    assert block_of(vault).startswith(f"{key}: ['a1', ")


@pytest.mark.parametrize("item", [None, {"a": 1}, [1], 2**70])
def test_an_item_that_no_property_can_hold_is_refused(vault, item):
    vault.write("n.md", "---\nk: [1]\n---\n")
    with pytest.raises(UsageError):
        vault.edit("n", set={"k": [1, item]})
    assert block_of(vault) == "k: [1]"
