import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from chorus.errors import InvalidNote, LimitExceeded
from chorus.model.note import Note
from chorus.model.properties.editing import render, set_property, typed
from chorus.model.properties.values import read_value
from chorus.model.text import one_line

AS_TYPED = [
    "z: 1 # why",
    "t: 12:30",
    "id: 007",
    "n: no",
    "q: 'single'",
    'd: "double"',
    "# a comment",
    "",
    "empty:",
    "2026: a",
    "content: b",
    "flow: [a,  b]   # spaced",
    "list:\n    - a\n    # between\n    - 'b'",
    "flush:\n- a\n- b",
    "block: |\n  two\n  lines",
    "map:\n  inner: 1",
    "名前: 値 😀",
]
lines = st.lists(st.sampled_from(AS_TYPED), unique=True)
words = st.text(min_size=1).map(one_line).filter(bool)
values = words | st.lists(words, min_size=1, max_size=3)


def saved(text, bom, crlf):
    return "\ufeff" * bom + (text.replace("\n", "\r\n") if crlf else text)


@given(lines, st.integers(0, 20), values, st.booleans(), st.booleans())
def test_setting_a_property_changes_only_its_value(around, at, value, bom, crlf):
    above, below = ("".join(f"{x}\n" for x in part) for part in (around[:at], around[at:]))
    before = saved(f"---\n{above}status:", bom, crlf)
    after = saved(f"\n{below}---\nBody with no final newline", False, crlf)

    edited = set_property(f"{before} open{after}", "status", value)

    assert edited.startswith(before)
    assert edited.endswith(after)
    assert Note("a.md", edited).properties["status"] == value
    assert not crlf or "\n" not in edited.replace("\r\n", "")


@given(lines, values, st.booleans(), st.booleans())
def test_adding_a_property_only_inserts(around, value, bom, crlf):
    before = saved("---\n" + "".join(f"{x}\n" for x in around), bom, crlf)
    after = saved("---\nBody\n", False, crlf)

    edited = set_property(before + after, "new", value)

    assert edited.startswith(before)
    assert edited.endswith(after)
    assert Note("a.md", edited).properties["new"] == value


@given(lines.filter(bool), st.integers(0), values)
def test_any_style_of_value_can_be_replaced(around, pick, value):
    text = "---\n" + "".join(f"{x}\n" for x in around) + "last: 1\n---\n"
    before = Note("a.md", text).properties
    key = list(before)[pick % len(before)]

    assert Note("a.md", set_property(text, key, value)).properties == {**before, key: value}


@given(words)
def test_any_text_stays_text_for_older_yaml_readers_too(text):
    block = render({"title": text, "aliases": [text]}).removeprefix("---").removesuffix("---\n")
    assert yaml.safe_load(block) == {"title": text, "aliases": [text]}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("a:\n- 'x' # mine\nb: 1\n", "a:\n- 'x' # mine\n- new\nb: 1\n"),
        ("a: [ 'x' ] # mine\n", "a: [ 'x', new ] # mine\n"),
        ("a: x # mine\n", "a: [x, new] # mine\n"),
        ('{"b": 1}\n', '{"b": 1, "a": [x, new]}\n'),
    ],
)
def test_a_list_grows_in_its_own_style(before, after):
    assert set_property(f"---\n{before}---\n", "a", ["x", "new"]) == f"---\n{after}---\n"


@pytest.mark.parametrize(
    ("text", "written"),
    [("3", "3"), ("true", "true"), ("2026-01-02", "2026-01-02"), ("007", '"007"'), ("no", '"no"')],
)
def test_typed_values_keep_their_meaning(text, written):
    assert set_property("", "k", typed(text)) == f"---\nk: {written}\n---\n"


def test_invalid_yaml_is_left_alone_and_its_body_is_readable():
    text = "---\ntitle: a: b\n---\nBody"
    with pytest.raises(InvalidNote):
        set_property(text, "k", "v")
    note = Note("a.md", text)
    assert (note.body, note.problem.facts["line"]) == ("Body", 2)


def test_a_value_that_others_refer_to_is_not_changed():
    with pytest.raises(InvalidNote):
        set_property("---\na: &x 1\nb: *x\n---\n", "a", "2")


BOMB = "a0: &a0 [x,x,x,x,x,x,x,x,x]\n" + "".join(
    f"a{n}: &a{n} [{','.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12)
)


@pytest.mark.parametrize(
    ("block", "named"),
    [
        (BOMB, "aliases"),
        ("a: " + "[" * 100_000 + "\n", "50 levels"),
        ("a:\n" + "- " * 60 + "x\n", "50 levels"),
        ("a: " + "x" * 300_000 + "\n", "256 KB"),
    ],
    ids=["alias bomb", "deep flow", "deep block", "large"],
)
def test_frontmatter_past_a_limit_is_refused_by_name(block, named):
    problem = Note("a.md", f"---\n{block}---\nBody").problem
    assert isinstance(problem, LimitExceeded)
    assert named in problem.message


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_removing_an_item_keeps_the_comments_above_the_others(newline):
    kept = "---\ntags:\n  - a\n  # legal asked\n  - b\n"
    text = f"{kept}  - c\n---\n".replace("\n", newline)
    assert set_property(text, "tags", ["a", "b"]) == f"{kept}---\n".replace("\n", newline)


def test_a_short_label_before_a_date_is_part_of_the_value():
    assert read_value("QA 2026-03-05").meaning != read_value("v2 2026-03-05").meaning
    assert read_value("Mar 5, 2026").meaning == read_value("2026-03-05").meaning
