import json

import yaml
from hypothesis import given
from hypothesis import strategies as st

from chorus.model.markdown.links import find_links
from chorus.model.markdown.resolver import Resolver
from chorus.model.relinking.files import mend_file
from chorus.model.relinking.headings import renamed_headings
from chorus.model.relinking.moves import Moves

NOTE = """---
a: '[[old]]'
b: ["[[d/old|x]]", '[y](old.md)']
---
[[old]] ![[/d/old#H]] [y](./old.md 'z') [y](<old.md>) [y](/d/old.md#H)

a | b
--|--
[[old]] | [y](old.md)
"""
names = st.text("ab é語'(),&%!{}~;=+@$_-.", min_size=1).map(lambda name: name.strip(". ") + "x")
pieces = st.sampled_from(
    [
        *("[[", "]]", "old", "|", "#", "](", ")", "'", '"', "\\", "\n", "---\n", "a: ", "`", "= "),
        *("```dataview\n", "```base\n", "```\n", 'link("', "> ", "\r\n", "\\ud800", " ", "{"),
    ]
)


def moving_to(new):
    return Moves({"d/old.md", "d/note.md"}, {"d/old.md": new}, {})


@given(names, st.sampled_from(["", "d/", "e/f/"]))
def test_every_link_follows_a_note_to_any_name(name, folder):
    new = f"{folder}{name}.md"
    mended = mend_file(NOTE, "d/note.md", moving_to(new))
    resolver = Resolver([new, "d/note.md"])
    opened = [resolver.resolve(link.target, "d/note.md") for link in find_links(mended.text)]
    assert (opened, mended.left) == ([new] * 10, ())
    assert len(yaml.safe_load(mended.text.split("---\n")[1])["b"]) == 2


@given(st.lists(pieces).map("".join), st.sampled_from(["a.md", "a.base", "a.canvas"]))
def test_any_text_is_taken_and_changes_only_where_it_names_the_note(text, path):
    if path.endswith(".canvas"):
        text = json.dumps({"nodes": [{"text": text, "file": text, "subpath": text}]})
    mended = mend_file(text, path, moving_to("d/new.md")).text
    assert mended == text or ("old" in text and "new" in mended)


def test_an_admonition_is_mended_as_any_markdown():
    text = "````ad-note\n[[A]] `= [[A]].x`\n```dataview\nLIST FROM [[A]]\n```\n````\n"
    moves = Moves({"A.md", "n.md"}, {"A.md": "B.md"}, {})
    mended = text.replace("[[A]]", "[[B|A]]", 1).replace("[[A]]", "[[B]]")
    assert mend_file(text, "n.md", moves).text == mended
    deep = "``` Ad-note\n" * 600 + "[[A]]\n"
    assert mend_file(f"[[A]]\n{deep}", "n.md", moves).text == f"[[B|A]]\n{deep}"


def test_a_canvas_changes_the_right_card_and_a_groups_picture():
    def canvas(heading, picture):
        cards = [("A.md", None), ("B.md", "#Old"), ("A.md", heading)]
        nodes = [{"file": file, "subpath": subpath} for file, subpath in cards]
        return json.dumps({"nodes": [*nodes, {"type": "group", "background": picture}]})

    headings = {"A.md": renamed_headings({"Old": "New"})}
    moves = Moves({"A.md", "B.md", "c.canvas", "a.png"}, {"a.png": "b.png"}, headings)
    assert mend_file(canvas("#Old", "a.png"), "c.canvas", moves).text == canvas("#New", "b.png")
