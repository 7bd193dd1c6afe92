"""Past a limit the refusal names it. Below it, a quadratic step would not end at these sizes."""

import sys

import pytest

from chorus.errors import LimitExceeded, NotFound
from chorus.model.credentials.detector import find_credentials
from chorus.model.limits import NOTE_BYTES, QUERY_CHARS, TITLE_CHARS
from chorus.model.markdown.entries import as_text
from chorus.model.markdown.sections import append_block
from chorus.model.note import Note
from chorus.model.search.pieces import pieces
from tests.team import process


def anchors(count, value):
    """Each key's value holds the one before it, where `value` has `*`."""
    later = (f"k{n}: &k{n} {value.replace('*', f'*k{n - 1}')}\n" for n in range(1, count))
    return "k0: &k0 [x]\n" + "".join(later)


FRONTMATTERS = {
    "large": f"key: {'x' * 300_000}\n",
    "deep": f"key: {'[' * 100_000}\n",
    "wide-by-aliases": anchors(30, "[*, *, *, *, *, *, *, *, *]"),
    "deep-by-aliases": anchors(60, f"{'[' * 40}*{']' * 40}"),
}


def test_names_and_queries_are_taken_up_to_their_limits(alice):
    path = alice.capture("concept", "t" * TITLE_CHARS).path
    assert not alice.recall("q" * QUERY_CHARS).hits
    long = "t" * (TITLE_CHARS + 1)
    for call in (
        lambda: alice.capture("concept", long),
        lambda: alice.capture("concept", "Short", aliases=[long]),
        lambda: alice.append(path, "Words", heading=long),
        lambda: alice.edit(path, set={long: "value"}),
        lambda: alice.edit(path, set={"key": "v" * 300_000}),
        lambda: alice.recall("q" * (QUERY_CHARS + 1)),
        lambda: alice.read("q" * (QUERY_CHARS + 1)),
    ):
        with pytest.raises(LimitExceeded, match="limit"):
            call()


def test_no_write_takes_a_note_past_the_limit(alice):
    alice.write("full.md", "End.\n".rjust(NOTE_BYTES))
    before, huge = alice.files(), "x" * (NOTE_BYTES + 1)
    for call in (
        lambda: alice.append("full.md", "More"),
        lambda: alice.edit("full.md", old="End", new="The end"),
        lambda: alice.edit("full.md", old="End", new=huge),
        lambda: alice.capture("concept", "Huge", huge),
        lambda: alice.log(huge),
    ):
        with pytest.raises(LimitExceeded, match="limit"):
            call()
    assert alice.files() == before


def test_a_note_past_the_limit_is_named_and_stops_nothing(alice):
    path = "_agent/members/alice/preferences.md"
    alice.write(path, "walrus ".ljust(NOTE_BYTES + 1))
    with pytest.raises(LimitExceeded, match="10 MB"):
        alice.read(path)

    assert not alice.recall("walrus").hits
    assert any("10 MB" in notice for notice in alice.load(sync=False).notices)
    assert [finding.rule for finding in alice.lint(path).findings] == ["over-limit"]
    assert alice.health().members


@pytest.mark.parametrize("block", FRONTMATTERS.values(), ids=FRONTMATTERS)
def test_frontmatter_past_a_limit_is_named_and_stops_nothing(alice, block):
    alice.write("bomb.md", f"---\n{block}---\nWalrus\n")
    alice.write("plain.md", "Walrus\n")

    assert [hit.path for hit in alice.recall("walrus").hits] == ["plain.md"]
    assert [finding.rule for finding in alice.lint("bomb.md").findings] == ["over-limit"]
    with pytest.raises(LimitExceeded):
        alice.edit("bomb.md", set={"key": "value"})


@pytest.mark.parametrize(
    "unit",
    ["x", " ", "[", "[[a", "](a(", "` ``", "%%", "<!--", ">", "- ", "- 1", "```\n", "# a\n",
     "token: ", "sk-", "eyJ-", "://a:b@", "-----BEGIN PRIVATE KEY" + "----- "],
)  # fmt: skip
def test_no_parser_is_quadratic_on_a_repeated_mark(unit):
    text = unit * (200_000 // len(unit)) + "\n\nlast\n"
    note = Note("a.md", text)

    assert (note.links, note.tags, note.entries, find_credentials(text)) == ([], [], [], [])
    assert as_text(text).endswith("last")
    assert append_block(text, "new", "Heading").endswith("## Heading\n\nnew\n")
    assert max(len(piece.text) for piece in pieces(text)) <= 400


def test_a_long_passage_is_found_or_missed_in_a_long_note(alice):
    alice.write("long.md", "a\r\n" * 200_000 + "end\r\n")
    with pytest.raises(NotFound):
        alice.edit("long.md", old="a\n" * 100_000 + "b", new="c")
    alice.edit("long.md", old="a\n" * 199_999 + "end", new="b\nc")
    assert alice.text("long.md") == "a\r\nb\r\nc\r\n"


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on memory")
def test_a_note_just_under_the_limit_is_recalled_in_modest_memory(alice, monkeypatch):
    import resource

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (500 * 2**20,) * 2)

    line = "- a line of the length that people write, with a `span` of code in it\n"
    alice.write("big.md", line * (NOTE_BYTES // len(line) - 1) + "\nWalrus\n")
    monkeypatch.setenv("CHORUS_SEMANTIC", "off")  # A model's libraries reserve more than the cap.
    ran = process("recall", "walrus", "--json", preexec_fn=cap)
    assert [hit["snippet"] for hit in ran.json["hits"]] == ["Walrus"]
