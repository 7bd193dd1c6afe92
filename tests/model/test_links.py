import pytest

from chorus.model.markdown.links import find_links, retarget
from chorus.model.markdown.resolver import Resolver


@pytest.mark.parametrize(
    ("text", "targets"),
    [
        ("[[A]] ![[b.png|100]] [[d/C#H|x]] [[#Here]]", ["A", "b.png", "d/C", ""]),
        ("| [[A\\|shown]] |", ["A"]),
        (
            "[x](d/My%20Note.md#H) [y](<a b.md>) [z](https://example.com/a.md)",
            ["d/My Note.md", "a b.md"],
        ),
        ("`[[A]]` <!-- [[B]] --> %% [[C]] %% \\[[D]]", ["C"]),
        ("```\n[[A]]\n```\n> ~~~\n> [[B]]\n\n[[C]]", ["C"]),
        ("- item\n  ```\n  [[A]]\n  ```\n\n    [[B]]\n\ntext\n\n    [[C]]", ["B"]),
        ('---\na: "[[A]]"\nb: [[B]]\nc:\n  - "[x](C.md)"\n---\n', ["A", "C.md"]),
    ],
)
def test_links_count_where_obsidian_counts_them(text, targets):
    assert [link.target for link in find_links(text)] == targets


FILES = [
    "Note.md",
    "a/Note.md",
    "a/b/Deep.md",
    "c/Deep.md",
    "v1.2.md",
    "a/pic.png",
    "Cafe\u0301.md",
]


@pytest.mark.parametrize(
    ("target", "source", "found"),
    [
        ("note", "a/x.md", "Note.md"),
        ("./Note", "a/x.md", "a/Note.md"),
        ("../Note.md", "a/b/x.md", "a/Note.md"),
        ("Deep", "a/x.md", "a/b/Deep.md"),
        ("Deep", "x.md", "c/Deep.md"),
        ("b/Deep", "x.md", "a/b/Deep.md"),
        ("/b/Deep", "x.md", None),
        ("v1.2", "x.md", "v1.2.md"),
        ("pic", "x.md", None),
        ("PIC.png", "x.md", "a/pic.png"),
        ("Café", "x.md", "Cafe\u0301.md"),
        ("../../Note", "a/x.md", None),
    ],
)
def test_links_resolve_as_in_obsidian(target, source, found):
    assert Resolver(FILES).resolve(target, source) == found


def test_a_retargeted_link_keeps_its_form_and_words():
    text = "[[Old]] [[Old#H|x]] ![[Old]] [y](Old.md#H)\n| [[Old]] |"
    moved = retarget(text, [(link, "d/new one.md") for link in find_links(text)], keep_words=True)
    assert moved == (
        "[[d/new one|Old]] [[d/new one#H|x]] ![[d/new one]] [y](d/new%20one.md#H)\n"
        "| [[d/new one\\|Old]] |"
    )


def test_the_order_of_the_files_does_not_decide_between_names_that_differ_only_in_case():
    paths = ["a/Plan.md", "a/plan.md"]
    assert Resolver(paths).resolve("plan") == Resolver(reversed(paths)).resolve("plan")
