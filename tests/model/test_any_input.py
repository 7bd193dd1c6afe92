"""Properties of the small parsers: any input gives a result or an error of our own."""

import json
from contextlib import suppress
from datetime import date

from hypothesis import given
from hypothesis import strategies as st

from chorus.errors import ChorusError, ConfigError, UnsafePath
from chorus.model.credentials.detector import find_credentials
from chorus.model.days import find_day
from chorus.model.inbox import open_items, without_item
from chorus.model.markdown.code import without_code
from chorus.model.note import Note
from chorus.model.paths import check_visible
from chorus.model.properties.editing import set_property
from chorus.model.properties.keys import split_keys
from chorus.model.text import offset_with_crlf, with_newline
from chorus_routing import Routes
from tests.model.test_note import markdown


def made_of(*pieces):
    return st.lists(st.sampled_from(pieces), max_size=14).map("".join)


yaml_like = made_of(
    *("a: ", "b:", "\n", "\r\n", "\r", "  ", "\t", "- ", "? ", "[", "]", "{", "}", ",", "x", "é"),
    *("&a ", "*a", "!t ", "|", ">", "'", '"', "\\", " #", "%", "...", "<<: ", "\x85", "\ufeff"),
)
path_like = made_of("a", "/", "\\", ".", "..", " ", ".git", "C:", "<slug>", "<date>", "<x>", "é")
json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | path_like.map("{}.md".format) | st.text(),
    lambda inner: st.lists(inner, max_size=2),
    max_leaves=3,
)
fields = st.dictionaries(
    st.sampled_from(
        [
            *("path", "required", "status", "merge", "date_format"),
            *("language", "week_start", "earlier", "folder", "template"),
        ]
    ),
    json_values,
)


@given(yaml_like)
def test_any_frontmatter_takes_a_property_or_refuses_it(block):
    before = Note("a.md", f"---\n{block}\n---\nBody")
    assert "".join(piece.text for piece in split_keys(block)) == block
    for key, value in (("a", "new"), ("b", ["x", "new"])):
        with suppress(ChorusError):
            after = Note("a.md", set_property(before.text, key, value))
            assert (after.properties, after.body) == ({**before.properties, key: value}, "Body")


@given(st.sampled_from(["daily", "week", "project", "session", "recipe"]), fields | json_values)
def test_any_routing_is_refused_or_stays_in_the_vault(kind, given_fields):
    with suppress(ConfigError):
        route = Routes(json.dumps({"kinds": {kind: given_fields}}).encode())[kind]
        check_visible(route.fill(slug="a", member="al", time="0900", day=date(2026, 12, 31)))


@given(path_like)
def test_a_visible_path_has_no_step_up_and_no_hidden_part(path):
    with suppress(UnsafePath):
        check_visible(path)
        assert all(part and part[0] != "." for part in path.replace("\\", "/").split("/"))


@given(made_of("2026", "0", "1", "31", "-", "/", ".", " ", "may", "th", "年", "月", "٣", "²"))
def test_any_spelling_is_a_day_or_none(text):
    day = find_day(text)
    assert day is None or find_day(day.isoformat()) == day


@given(markdown)
def test_blanking_code_keeps_every_character_in_its_place(text):
    assert all(new in (old, "\0") for old, new in zip(text, without_code(text), strict=True))


@given(markdown)
def test_taking_an_item_out_keeps_the_lines_around_it(text):
    note = Note("inbox.md", f"First\n{text}\n\nLast")
    items = open_items(note)
    assert len({item.id for item in items}) == len(items)
    for left in (without_item(note, item) for item in items):
        assert left.startswith("First\n")
        assert left.endswith("\nLast")


@given(markdown, markdown)
def test_a_credential_is_found_on_its_line_amid_any_text(before, after):
    token = "ghp" + "_" + "a1B2c3" * 6
    [found] = find_credentials(f"{before} {token} {after}")
    assert found.line == before.count("\n") + 1


@given(made_of("a", "\n", "\r\n"), made_of("a", "\n", "\r\n"))
def test_a_place_is_found_again_whatever_the_line_endings(before, after):
    assert offset_with_crlf(before + after, len(with_newline(before, "\n"))) == len(before)
