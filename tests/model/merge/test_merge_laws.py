"""What holds for every merge, on generated notes and edits."""

import re
from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from chorus.model.markdown.conflicts import find_conflicts
from chorus.model.merge.note import merge_note
from chorus.model.merge.repair.markers import has_markers, resolve_markers
from chorus.model.merge.repair.union import repair_union
from chorus.model.merge.sides import Side

SHAPES = [
    "{}\n",
    "\nSome prose about {} here.\n",
    "- [ ] task {}\n",
    "- 10:05 [alice] did {}\n",
    "- 09:30 [bob] {}\n  ```\n  code\n  ```\n",
    "\n```\n{}\n```\n\n",
    "\n## About {}\n\n",
]
SCRAPS = [
    *("a", "b c", "", " ", "---", "k: v", "k: [a]", "tags: x", "updated: 2026-01-02", "  - a"),
    *("# T", "## Agent Log", "## Scope", "```", "> q", "|a|", "- a", "- [x] a", "    code"),
    *("- 10:00 [al] x", "- 2026-01-02 09:00 [bo] y", "=======", "> [!conflict] x", "é\r"),
]
YAML = [
    *("l: [a,\tb]", "l:", "- a", "  - 'b' # c", "  k: v", "tags: a, b", "tags: []", "TAGS: [é]"),
    *("l: &x [a]", "k: *x", "k: |", "k: {a: 1}", "k: 'a", "# c", "", "? k", "l: [[a]]", "k:\tv"),
    *("created: x", "updated: 2026-02-30", "updated: 2026-01-02T10:00Z", "title: A", "]", "..."),
]
blocks = st.lists(st.sampled_from(YAML), max_size=4).map("\n".join)
styles = st.sampled_from(["note", "log", "list"])
any_style = st.sampled_from(["note", "log", "list", "state", "generated"])
scraps = st.lists(st.sampled_from(SCRAPS), max_size=10).map("\n".join)
texts = st.one_of(
    scraps, st.tuples(scraps, scraps).map(lambda two: "---\n{}\n---\n{}".format(*two))
)
lf_texts = texts.map(lambda text: text.replace("\r", ""))


def tokens(text):
    return Counter(re.findall(r"@\w+", text))


@st.composite
def histories(draw, shapes=SHAPES, moves=True):
    """A base and two sides, each of which adds, removes and moves pieces that hold one token."""
    shape = st.sampled_from(shapes)
    base = [draw(shape).format(f"@base{n}") for n in range(draw(st.integers(0, 7)))]
    sides = []
    for name in ("ours", "theirs"):
        side = list(base)
        for n in range(draw(st.integers(0, 4))):
            piece = draw(shape).format(f"@{name}{n}")
            if side and draw(st.booleans()):
                piece = side.pop(draw(st.integers(0, len(side) - 1)))
                if not moves or draw(st.integers(0, 3)):
                    continue
            side.insert(draw(st.integers(0, len(side))), piece)
        sides.append(side)
    return ["# Title\n\n## Agent Log\n\n" + "".join(pieces) for pieces in (base, *sides)]


def merge(base, ours, theirs, style):
    return merge_note(base, Side(ours, "alice", 2), Side(theirs, "bob", 1), style)


@given(histories(), styles)
def test_nothing_is_lost_or_doubled_and_what_was_removed_stays_out(history, style):
    base, ours, theirs = map(tokens, history)
    text = merge(*history, style)
    merged = tokens(text)
    expected = (ours - base) + (theirs - base) + (ours & theirs)
    assert not expected - merged
    if not find_conflicts(text):  # A callout shows each member's passage as they left it.
        assert merged == expected


@given(
    st.tuples(histories(moves=False), st.sampled_from(["note", "list"]))
    | st.tuples(histories([shape for shape in SHAPES if ":" in shape]), st.just("log"))
)
def test_replaying_a_merged_change_adds_nothing(case):
    history, style = case
    base, ours, _ = history
    merged = merge(*history, style)
    if not find_conflicts(merged):
        assert tokens(merge(base, ours, merged, style)) == tokens(merged)


@given(texts, texts, any_style)
def test_a_change_that_only_we_made_is_kept_exactly(base, changed, style):
    assert merge(base, changed, base, style) == changed
    assert merge(base, changed, changed, style) == changed


@given(lf_texts, lf_texts, any_style)
def test_a_change_that_only_they_made_is_taken_exactly(base, changed, style):
    assert merge(base, base, changed, style) == changed


@given(st.none() | texts, texts, texts, styles)
def test_any_texts_merge_without_markers_and_keep_every_new_word(base, ours, theirs, style):
    merged = merge(base, f"{ours}\n@ours", f"@theirs\n{theirs}", style)
    assert not has_markers(merged)
    assert tokens(merged).keys() == {"@ours", "@theirs"}
    assert isinstance(merge(base, ours, theirs, "state"), str)


@given(blocks, blocks, blocks)
def test_any_frontmatter_merges_and_a_new_value_shows(base, ours, theirs):
    notes = (f"---\n{block}\n---\n" for block in (base, f"{ours}\nl: [a @a]", f"{theirs}\nl: b @b"))
    assert tokens(merge(*notes, "note")).keys() == {"@a", "@b"}


@given(texts, texts, any_style)
def test_mending_twice_is_mending_once(first, second, style):
    mended = repair_union(f"{first}\n{second}", style)
    assert repair_union(mended, style) == mended


@given(texts, texts, texts, styles)
def test_no_marker_outlives_resolving(before, ours, theirs, style):
    text = f"{before}\n<<<<<<< a\n{ours}\n@ours\n=======\n{theirs}\n@theirs\n>>>>>>> b\n"
    resolved = resolve_markers(text, style, "alice", "bob")
    assert not has_markers(resolved)
    assert tokens(resolved).keys() == {"@ours", "@theirs"}
