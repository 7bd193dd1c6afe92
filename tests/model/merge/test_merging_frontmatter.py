import pytest

from chorus.model.markdown.conflicts import find_conflicts, settle
from chorus.model.merge.note import merge_note
from chorus.model.merge.sides import Side
from chorus.model.note import Note
from tests.model.merge.test_merging_structure import either_way


def note(block):
    return f"---\n{block}\n---\nBody\n"


def merge(*blocks):
    base, alices, bobs = map(note, blocks)
    return merge_note(base, Side(alices, "alice", 1), Side(bobs, "bob", 2), "note")


@pytest.mark.parametrize(
    ("base", "alices", "bobs", "merged"),
    [
        ("# c\nt: 12:30", "# c\nt: 12:30\na: 007", "# c\nt: 12:30\nb: 'no'", None),
        ("a: 1\nb: 1", "a: 2\nb: 1", "a: 1\nb: 2", "a: 2\nb: 2"),
        ("a: 1\nb: 1", "b: 1", "a: 1\nb: 2", "b: 2"),
        ("a: 1", "a: 2", "a: 1 # why", "a: 2 # why"),
        ("updated: 2026-01-01", "updated: 2026-1-10", "updated: 2026-01-09", "updated: 2026-1-10"),
        ('l: [a, "b"]', 'l: ["b", c] # x', "l: [a, \"b\", 'd']", "l: [\"b\", c, 'd'] # x"),
        ("l:\n - a\n - b", "l:\n - b\n - c", "l:\n- a\n- b\n- d # x", "l:\n - b\n - c\n - d # x"),
        ("tags: [a]", "tags: [a, b]", "tags:\n  - a\n  - c", "tags: [a, b, c]"),
        ("aliases: [A 1]", "aliases: [B 2]", "aliases: [A 1, C 3]", "aliases: [B 2, C 3]"),
        ('to: ["[[a]]"]', 'to: ["[[b]]"]', 'to: ["[[a]]", "[[c]]"]', 'to: ["[[b]]", "[[c]]"]'),
        ("x: 1", "x: 1\ntags: a", "x: 1\ntags: b", "x: 1\ntags:\n  - a\n  - b"),
        ("m:\n a: 1\n b: 1", "m:\n a: 2\n b: 1", "m:\n a: 1\n b: 2", "m:\n a: 2\n b: 2"),
        ("t: a: b", "t: a: b\nx: 1", "t: a: b\ny: 2", "t: a: b\nx: 1\ny: 2"),
    ],
)
def test_properties_merge_by_key_and_keep_their_spelling(base, alices, bobs, merged):
    assert merge(base, alices, bobs) == note(merged or "# c\nt: 12:30\na: 007\nb: 'no'")


@pytest.mark.parametrize(
    "blocks",
    [
        ("s: open\nx: 1", "s: done # yes\nx: 1", "s: 'dropped'\nx: 1"),
        ("x: 1\ns: open", "x: 1\ns: done", "x: 1"),
        ("t: a: b", "t: a: c", "t: a: d"),
        ("m:\n a: 1", "m:\n a: 1\n b: 1", "m:\n a: 1\n b: 2"),
        ("location: [48.1, 11.5]", "location: [52.5, 13.4]", "location: [40.7, -74.0]"),
        ("at:\n - 48.1\n - 11.5", "at:\n - 52.5\n - 11.5", "at:\n - 48.1\n - 13.4"),
        ("{a: 1}", "{a: 2}", "{b: 1}"),
    ],
)
def test_a_disputed_property_is_settled_to_either_side(blocks):
    merged = merge(*blocks)
    assert len(find_conflicts(merged)) == 1
    assert [settle(merged, name) for name in ("alice", "bob")] == list(map(note, blocks[1:]))


def test_a_later_value_of_a_disputed_property_joins_its_callout():
    disputed = Side(merge("s: open", "s: done", "s: dropped"), "bob", 2)
    merged = merge_note(note("s: done"), Side(note("s: late"), "alice", 3), disputed, "note")
    [conflict] = find_conflicts(merged)
    assert dict(conflict.versions) == {"alice": "s: late\n", "bob": "s: dropped\n"}


def created(member, day, title, body):
    block = f"title: {title}\nauthor: {member}\ncreated: {day}\nupdated: {day}\ntags: [{member}]"
    return Side(f"---\n{block}\nagent_written: true\n---\n# {title}\n\n{body}\n", member, 5)


def test_one_note_results_when_two_members_create_it():
    alice = created("alice", "2026-01-01", "Acme Corp", "A customer.\n\n## Contacts\n\nDana")
    bob = created(
        "bob", "2026-01-02", "ACME corp", "Pays late.\n\n```\nx\n```\n\n## Contacts\n\nEli"
    )
    text = merge_note(None, alice, bob, "note")
    merged = Note("", text)
    assert text == merge_note(None, bob, alice, "note")
    assert (merged.author, merged.title, merged.tags) == ("alice", "Acme Corp", ["alice", "bob"])
    assert (merged.value("created"), merged.value("updated")) == ("2026-01-01", "2026-01-02")
    assert merged.body == (
        "# Acme Corp\n\nA customer.\n\n- 2026-01-02 [bob] Pays late.\n\n  ```\n  x\n  ```\n\n"
        "## Contacts\n\nDana\n\n- 2026-01-02 [bob] Eli\n"
    )
    assert merge_note(None, bob, Side(text, "alice", 9), "note") == text


def test_two_handwritten_notes_share_their_boilerplate_and_one_title():
    sides = Side("# Plan\n\nmine\n\nfooter\n", "a", 1), Side("# Idea\n\nyours\n", "b", 2)
    assert merge_note(None, *sides, "note") == "# Plan\n\nmine\n\nfooter\n\n## Idea\n\nyours\n"
    sides = Side("mine\n\nfooter\n", "a", 1), Side("yours\n\nfooter\n", "b", 2)
    assert merge_note(None, *sides, "note") == "mine\n\nyours\n\nfooter\n"


def test_a_key_that_stands_twice_loses_no_value():
    merged = merge("l: one\nl: two", "l: oneA\nl: twoA", "l: oneB\nl: twoB")
    assert all(value in merged for value in ("oneA", "twoA", "oneB", "twoB"))


def test_the_authors_text_stands_once_if_the_other_version_has_it_as_an_entry():
    alice = created("alice", "2026-01-01", "Acme", "A customer.")
    bob = created("bob", "2026-01-02", "Acme", "Pays late.\n\n- 2026-01-01 [alice] A customer.")
    merged = Note("", merge_note(None, alice, bob, "note"))
    assert merged.body == "# Acme\n\nA customer.\n\n- 2026-01-02 [bob] Pays late.\n"


def test_an_entry_that_repeats_the_authors_text_in_another_section_stays():
    alice = created("alice", "2026-01-01", "Acme", "## Staging\n\nRestart first.")
    bob = created("bob", "2026-01-02", "Acme", "## Live\n\n- 2026-01-01 [alice] Restart first.")
    assert merge_note(None, alice, bob, "note").count("Restart first.") == 2


def test_the_passages_around_a_credited_copy_stay_apart():
    alice = created("alice", "2026-01-01", "Acme", "Intro.\n\n- 2026-01-01 [bo] x\n\nWe ship.")
    bob = created("bob", "2026-01-02", "Acme", "Intro.\n\n- 2026-01-01 [alice] We ship.\n\nMore.")
    merged = merge_note(None, alice, bob, "note")
    assert [merged.count(words) for words in ("Intro.", "We ship.", "More.")] == [1, 1, 1]


SLIDES = "---\n\n## Plan\n\nFirst step\n\nNext: the second step\n\n---\n\n## Later\n\nLast step\n"


@pytest.mark.parametrize(
    ("base", "alices"),
    [
        pytest.param(f"Hello\n\n{SLIDES}", SLIDES, id="the text above the rule is removed"),
        pytest.param(SLIDES, f"Hello\n\n{SLIDES}", id="text is typed above the rule"),
        pytest.param(SLIDES, SLIDES.replace("second", "next"), id="it is edited"),
        pytest.param(SLIDES, f"---\ntags: [talk]\n---\n{SLIDES}", id="it gets properties"),
    ],
)
def test_ordinary_text_between_two_rules_at_the_top_is_merged_as_text(base, alices):
    def with_addition(text):
        return text.replace("First step\n", "First step\n\nNew step\n")

    assert either_way(base, alices, with_addition(base)) == with_addition(alices)


@pytest.mark.parametrize(
    "typed", ["<%*\nlet name = tp.file.title\n-%>\n", "Some words\nand more\n", "a:1\nb:2\n"]
)
def test_properties_that_were_made_invalid_or_mended_are_still_merged_by_key(typed):
    valid, invalid = note("status: open"), note(f"{typed}status: open")

    for base, alices in ((valid, invalid), (invalid, valid)):
        merged = either_way(base, alices, base.replace("open", "open\ndue: May"))

        assert merged == alices.replace("open", "open\ndue: May")


@pytest.mark.parametrize("gap", ["", "\n"])
def test_frontmatter_in_which_each_line_was_mended_stands_once(gap):
    base, alices = note(f"title Acme\n{gap}status open"), note("title: Acme\nstatus: open")

    assert either_way(base, alices, f"{base}\nEnd\n") == f"{alices}\nEnd\n"


def test_words_typed_into_empty_frontmatter_stay_there():
    merged = merge_note(
        "---\n---\nBody\n", Side(note("draft"), "alice", 1), Side(note("a: 1"), "bob", 2), "note"
    )

    assert merged == note("draft\na: 1")
