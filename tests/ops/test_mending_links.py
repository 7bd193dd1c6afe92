"""`rename` and `merge` mend each link in the style that it had, wherever it stands."""

import json

import pytest
import yaml
from markdown_it import MarkdownIt

from chorus import Chorus
from tests.team import Member, sync_all, write


@pytest.fixture
def vault(tmp_path):
    """Makes a vault of people's own files. These tests need no git."""

    def make(files):
        for path, content in files.items():
            write(tmp_path / "vault", path, content)
        Chorus.init(tmp_path / "vault", group="acme", member="alice", backend="folder")
        return Member.at(tmp_path / "vault", "alice", backend="folder")

    return make


def properties(text):
    return yaml.safe_load(text.split("---")[1])


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("[A](/docs/alpha.md)", "[A](/docs/Q%20&%20A%20é.md)"),
        ("[p](alpha.md 'Q3')", "[p](Q%20&%20A%20é.md 'Q3')"),
        ('[p](./alpha.md#Risks "Q3")', '[p](./Q%20&%20A%20é.md#Risks "Q3")'),
        ("[p]( alpha (Q3) )", "[p]( Q%20&%20A%20é (Q3) )"),
        ("![p](<../docs/alpha.md>)", "![p](<Q & A é.md>)"),
        ("[p](docs/alpha.md#%C3%A9)", "[p](docs/Q%20&%20A%20%C3%A9.md#%C3%A9)"),
        ("[p]: alpha.md 'Q3'", "[p]: Q%20&%20A%20é.md 'Q3'"),
        ("  [p]: <alpha.md#A b>", "  [p]: <Q & A é.md#A b>"),
        ("[[ alpha |x]] [[/docs/alpha|y]]", "[[ Q & A é |x]] [[/docs/Q & A é|y]]"),
        ("[[Docs/alpha.md|x]] [[./alpha|y]]", "[[Docs/Q & A é.md|x]] [[./Q & A é|y]]"),
        (
            "> [!note] [[alpha|x]]\n\n[^1]: [[alpha|y]]",
            "> [!note] [[Q & A é|x]]\n\n[^1]: [[Q & A é|y]]",
        ),
        ("%% [[alpha|x]] %% a | [[alpha]]", "%% [[Q & A é|x]] %% a | [[Q & A é|alpha]]"),
        ("```dataview\nLIST FROM [[alpha]]\n```", "```dataview\nLIST FROM [[Q & A é]]\n```"),
        (
            "> ```dataview\r\n> FROM [[alpha]]\r\n> ```",
            "> ```dataview\r\n> FROM [[Q & A é]]\r\n> ```",
        ),
        ("`= [[alpha]].status` `[[alpha]]`", "`= [[Q & A é]].status` `[[alpha]]`"),
        ("```ad-note\n[[alpha]]\n```", "```ad-note\n[[Q & A é|alpha]]\n```"),
        (
            '```base\nfilters: file.hasLink("alpha")\n```',
            '```base\nfilters: file.hasLink("Q & A é")\n```',
        ),
        ("````md\n```dataview\n[[alpha]]\n```\n````", "````md\n```dataview\n[[alpha]]\n```\n````"),
    ],
)
def test_a_link_is_mended_in_its_own_style(vault, before, after):
    alice = vault({"docs/alpha.md": "", "docs/index.md": f"Top\n\n{before}\n"})
    assert alice.rename("alpha", "Q & A é").notices == ()
    assert alice.text("docs/index.md") == f"Top\n\n{after}\n"


def test_properties_stay_valid_yaml_through_a_name_with_an_apostrophe(vault):
    head = """---
who: '[[Tom]]' # as typed
also: ["[[Tom]]", '[t](Tom.md)']
said: 'it''s [[Tom]] again'
up: [[Tom]]
---
"""
    alice = vault({"Tom.md": "", "call.md": head})
    alice.rename("Tom", "Tom O'Neil")
    assert properties(alice.text("call.md")) == {
        "who": "[[Tom O'Neil|Tom]]",
        "also": ["[[Tom O'Neil|Tom]]", "[t](Tom%20O'Neil.md)"],
        "said": "it's [[Tom O'Neil|Tom]] again",
        "up": [["Tom O'Neil"]],
    }
    assert "# as typed" in alice.text("call.md")
    assert alice.read("Tom O'Neil").backlinks == ("call.md",)

    alice.rename("Tom O'Neil", "Thomas")
    assert properties(alice.text("call.md"))["who"] == "[[Thomas|Tom]]"


def test_a_property_that_the_new_name_would_split_is_named_instead(vault):
    alice = vault({"Tom.md": "", "call.md": '---\nup: [[Tom]]\nwho: "[[Tom]]"\n---\n'})
    [notice] = alice.rename("Tom", "Neil, Tom").notices
    assert "call.md (in a property)" in notice
    assert properties(alice.text("call.md")) == {"up": [["Tom"]], "who": "[[Neil, Tom|Tom]]"}


@pytest.mark.parametrize("margin", ["", "> "])
def test_a_table_without_outer_pipes_keeps_its_cells(vault, margin):
    table = "".join(f"{margin}{row}\n" for row in ("Who | Owes", "--- | ---", "[[Tom]] | 5"))
    alice = vault({"Tom.md": "", "debts.md": table})
    alice.rename("Tom", "Thomas")
    html = MarkdownIt().enable("table").render(alice.text("debts.md"))
    assert "<td>[[Thomas|Tom]]</td>\n<td>5</td>" in html


def test_links_to_the_title_heading_follow_it(vault):
    links = "![[Old plan#Old plan]] [[Old plan#old plan#Risks|r]] [a](Old%20plan.md#Old%20plan) "
    alice = vault(
        {
            "Old plan.md": "# Old plan\n\n[[#Old plan]]\n\n## Risks\n",
            "index.md": links + "[b](Old%20plan.md#old-plan)",
        }
    )
    alice.rename("Old plan", "Plan: B")
    assert alice.text("index.md") == (
        "![[Plan B#Plan B]] [[Plan B#Plan B#Risks|r]] [a](Plan%20B.md#Plan%20B) "
        "[b](Plan%20B.md#plan-b)"
    )
    assert "# Plan: B\n\n[[#Plan B]]\n" in alice.read("[[Plan B#Plan B]]").text


def test_a_canvas_changes_in_its_cards_alone(vault):
    nodes = [
        {"id": "1", "type": "text", "text": 'See [[Acme]],\n"Acme" and `[[Acme]]`'},
        {"id": "2", "type": "file", "file": "Other.md", "subpath": "#Acme"},
        {"id": "3", "subpath": "#Acme", "type": "file", "file": "Acme.md"},
    ]
    canvas = json.dumps({"nodes": nodes, "edges": []}, indent="\t")
    alice = vault({"Acme.md": "# Acme\n", "Other.md": "# Acme\n", "board.canvas": canvas})
    assert alice.rename("Acme.md", "Apex").mended == ("board.canvas",)
    nodes[0]["text"] = 'See [[Apex|Acme]],\n"Acme" and `[[Acme]]`'
    nodes[2] |= {"subpath": "#Apex", "file": "Apex.md"}
    assert alice.text("board.canvas") == json.dumps({"nodes": nodes, "edges": []}, indent="\t")


def test_a_base_goes_on_listing_the_same_notes(vault):
    base = """filters:\n  and:\n    - a.contains(link("Books"))\n    - '!file.hasLink("Books")'\n"""
    alice = vault({"Books.md": "", "all.base": base})
    assert alice.rename("Books", "Tom's books").notices == ()
    assert yaml.safe_load(alice.text("all.base"))["filters"]["and"] == [
        """a.contains(link("Tom's books"))""",
        """!file.hasLink("Tom's books")""",
    ]


@pytest.mark.parametrize(
    "text",
    [
        '```dataviewjs\ndv.page("Apollo")\n```\n',
        '```dataview\nLIST FROM "Apollo.md"\n```\n',
        "```tasks\npath includes Apollo\n```\n",
        '<a href="Apollo.md">it</a>\n',
        "[it](obsidian://open?vault=v&file=Apollo)\n",
    ],
)
def test_what_cannot_be_mended_is_named(vault, text):
    alice = vault({"Apollo.md": "", "query.md": text, "prose.md": 'We call it "Apollo".'})
    [notice] = alice.rename("Apollo", "Artemis").notices
    assert "query.md" in notice
    assert "prose.md" not in notice
    assert alice.text("query.md") == text


def test_a_rename_can_change_letter_case_alone(team):
    alice = team.found("alice", {"latex.md": "# latex\n", "a.md": "[[latex]] [l](latex.md)"})
    bob = team.join("bob")
    assert alice.rename("latex", "LaTeX").path == "LaTeX.md"
    sync_all(alice, bob)
    assert "latex.md" not in bob.files()
    assert bob.text("LaTeX.md") == "# LaTeX\n"
    assert bob.text("a.md") == "[[latex]] [l](LaTeX.md)"


def test_mending_another_members_file_passes_the_audit(team):
    alice, bob = team.found("alice", {"Plan.md": "# Plan\n"}), team.join("bob")
    path = bob.prefer("Read [it](/Plan.md#Plan).").path
    bob.write(path, bob.text(path) + "\n`= [[Plan]].status`\n")
    sync_all(bob, alice)
    [notice] = alice.rename("Plan", "Roadmap").notices
    assert path in notice
    assert "[it](/Roadmap.md#Roadmap)" in alice.text(path)
    assert alice.lint(commits="HEAD~1..HEAD").errors == 0


def test_a_merge_keeps_relative_links_relative(vault):
    alice = vault(
        {
            "a/old.md": "[n](near.md) ![p](./pic.png)\n",
            "a/near.md": "[o](old.md) [[old|o]]\n",
            "a/pic.png": b"",
            "b/kept.md": "Kept.\n",
        }
    )
    alice.merge("old", "kept")
    assert alice.text("a/near.md") == "[o](../b/kept.md) [[kept|o]]\n"
    assert "[n](../a/near.md) ![p](../a/pic.png)" in alice.text("b/kept.md")


def test_after_a_merge_each_link_and_footnote_opens_the_same_words(vault):
    alice = vault(
        {
            "Old.md": '---\nboss: "[[Tom]]"\n---\n# Old\n\nLate.[^1] ^a\n\n'
            "Notes\n---\nRude.\n\n[^1]: Bob\n",
            "Kept.md": "Early.[^1] ^a\n\n[^1]: Alice\n\n## 📝 Notes\n\nKind.\n",
            "Tom.md": "",
            "index.md": "![[Old#Old]]\n![[Old#^a]]\n![[Old#Notes]]\n![[Kept#^a]]",
        }
    )
    alice.merge("Old", "Kept")
    links = alice.text("index.md").split("\n")
    assert links[2] == "![[Kept#📝 Notes]]"
    for link, words in zip(links, ("Late.", "Late.[^1-2]", "Rude.", "Early.[^1]"), strict=True):
        assert words in alice.read(link).text
    assert "[^1-2]: Bob" in alice.text("Kept.md")
    assert "---\nRude" not in alice.text("Kept.md")
    assert alice.read("Tom").backlinks == ("Kept.md",)
