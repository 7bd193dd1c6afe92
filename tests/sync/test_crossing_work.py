"""Two members whose work meets across files, and what plain git leaves inside code."""

import contextlib

import pytest

from chorus.model.markdown.conflicts import find_conflicts
from tests.team import sync_all

TEMPLATE = (
    "# {}\n\n## Terms\n\nAll prices are net of tax.\nInvoices go out on the first of the month.\n"
    "Reminders follow after two weeks.\n\n## Contact\n\n{}\n\n## Notes\n\nKeep this page short.\n"
)
ACME = TEMPLATE.format("Acme", "Dana")
DISCOUNT = "They get a discount.\n"


@pytest.fixture(params=["alice first", "bob first"])
def meet(request, alice, bob):
    def sync():
        first, second = (alice, bob)[:: 1 if request.param == "alice first" else -1]
        notices = [notice for each in (first, second, first) for notice in each.sync().notices]
        assert alice.files() == bob.files()
        return "\n".join(notices)

    return sync


def share(alice, bob, files):
    for path, text in files.items():
        alice.write(path, text)
    sync_all(alice, bob)


def replace_note(member, old, new, text):
    (member.root / old).unlink()
    member.write(new, text)


@pytest.mark.parametrize(
    ("others", "contact"),
    [({}, "Eli"), ({"Templates/c.md": TEMPLATE.format("{{title}}", "Dana")}, "Dana")],
)
def test_a_new_note_from_the_same_template_is_no_rename(alice, bob, meet, others, contact):
    share(alice, bob, {"Acme.md": ACME, **others})
    replace_note(alice, "Acme.md", "Globex.md", TEMPLATE.format("Globex", contact))
    bob.write("Acme.md", ACME + DISCOUNT)
    assert "Acme.md was deleted on one side" in meet()
    assert alice.text("Acme.md") == ACME + DISCOUNT
    assert alice.text("Globex.md") == TEMPLATE.format("Globex", contact)


def test_a_draft_does_not_follow_a_note_that_only_shares_its_template(alice, bob):
    share(alice, bob, {"Acme.md": ACME})
    replace_note(alice, "Acme.md", "Globex.md", TEMPLATE.format("Globex", "Eli"))
    alice.sync()
    bob.write("Acme.md", ACME + DISCOUNT)
    bob.load()
    assert bob.text("Acme.md") == ACME + DISCOUNT
    assert bob.text("Globex.md") == TEMPLATE.format("Globex", "Eli")


def test_an_edit_follows_a_note_that_was_renamed_and_retitled_by_hand(alice, bob, meet):
    share(alice, bob, {"Acme.md": ACME, "Apex.md": TEMPLATE.format("Apex", "Eli")})
    replace_note(alice, "Acme.md", "Acme Corp.md", TEMPLATE.format("Acme Corp", "Dana"))
    bob.write("Acme.md", ACME + DISCOUNT)
    meet()
    assert alice.text("Acme Corp.md") == TEMPLATE.format("Acme Corp", "Dana") + DISCOUNT
    assert "Acme.md" not in alice.files()


@pytest.mark.parametrize("heading", [None, "Terms", "Risks"])
def test_an_addition_follows_a_note_that_was_merged_into_another(alice, bob, meet, heading):
    source = alice.capture("project", "Apollo", "It flies.\n\n## Terms\n\nNet 30.").path
    target = alice.capture("project", "Moonshot", "It lands.\n\n## Terms\n\nIn euros.").path
    sync_all(alice, bob)
    alice.merge(source, into=target)
    bob.append(source, "It is late.", heading)
    assert f"{source} was merged into {target}" in meet()
    text = alice.text(target)
    assert source not in alice.files()
    assert not find_conflicts(text)
    said = ("It flies.", "It lands.", "Net 30.", "In euros.", "[bob] It is late.", "## Terms")
    assert [text.count(words) for words in said] == [1] * len(said)
    assert "It is late." in alice.read(f"{target}#{heading or 'Terms'}").text


def test_a_file_that_was_added_to_a_renamed_folder_is_named(alice, bob, meet):
    share(alice, bob, {"clients/a.md": "About a.\n", "clients/old/b.md": "About b.\n"})
    (alice.root / "clients").rename(alice.root / "customers")
    bob.write("clients/new.md", "New.\n")
    assert "clients was renamed to customers, while another member added clients/new.md" in meet()


@pytest.mark.parametrize(("first", "later"), [("thing/a.md", "thing"), ("thing", "thing/a.md")])
def test_a_second_clash_of_a_file_and_a_folder_replaces_nothing(alice, bob, first, later):
    for text in ("One.\n", "Two.\n"):
        alice.write(first, "Alice's.\n")
        bob.write(later, text)
        sync_all(alice, bob, alice)
        (alice.root / first).unlink()
        with contextlib.suppress(FileNotFoundError):
            (alice.root / "thing").rmdir()
        sync_all(alice, bob)
    assert {b"One.\n", b"Two.\n"} <= set(alice.files().values())


def test_moving_one_file_out_of_a_folder_is_no_rename_of_the_folder(alice, bob, meet):
    share(alice, bob, {"clients/a.md": "About a.\n", "clients/b.md": "About b.\n"})
    replace_note(alice, "clients/a.md", "archive/a.md", "About a.\n")
    bob.write("clients/new.md", "New.\n")
    assert "renamed" not in meet()


def test_an_item_that_both_triaged_is_named(alice, bob, meet):
    path = alice.capture("project", "Apollo", "It flies.").path
    item = alice.inbox_add("Order more fuel", group=True).id
    sync_all(alice, bob)
    alice.triage(item, to=path)
    bob.triage(item[:5], to="concept", title="Fuel")
    assert "was triaged twice" in meet()


def test_an_item_that_both_discarded_is_not_named_unlike_one_that_was_also_filed(alice, bob, meet):
    junk = alice.inbox_add("Buy a lottery ticket", group=True).id
    fuel = alice.inbox_add("Order more fuel", group=True).id
    sync_all(alice, bob)
    for member, item in ((alice, junk), (bob, junk), (alice, fuel)):
        member.triage(item, to="discard")
    bob.triage(fuel, to="concept", title="Fuel")
    notices = meet()
    assert f"{fuel} was triaged twice" in notices
    assert junk not in notices


def test_a_duplicate_is_named_when_it_arrives_and_not_again_with_each_edit(alice, bob):
    alice.capture("company", "Acme Inc")
    path = bob.capture("company", "Acme Corp").path
    bob.sync()
    assert len(alice.sync().duplicates) == 1
    bob.append(path, "They pay late.")
    bob.sync()
    assert not alice.sync().duplicates


def test_an_entry_that_plain_git_committed_twice_is_mended_only_in_a_log(alice, bob):
    daily = alice.log("picked the vendor").path
    once, entry = alice.text(daily), alice.text(daily).splitlines(keepends=True)[-1]
    dated = "- 2026-03-02 [alice] Ordered fuel.\n"
    typed = f"# Fuel\n\n{dated}{dated}"
    alice.write(daily, once + entry)
    alice.write("fuel.md", typed)
    alice.commit()
    sync_all(alice, bob)
    assert (bob.text(daily), bob.text("fuel.md")) == (once, typed)


def test_two_edits_of_a_drawing_leave_two_whole_files(alice, bob, meet):
    drawing = (
        "---\nexcalidraw-plugin: parsed\n---\n```compressed-json\n{}\n\nmid\n\n{}\n```\n".format
    )
    share(alice, bob, {"plan.excalidraw.md": drawing("a", "b")})
    alice.write("plan.excalidraw.md", drawing("A", "b"))
    bob.write("plan.excalidraw.md", drawing("a", "B"))
    assert "two versions" in meet()
    found = [data.decode() for path, data in alice.files().items() if path.startswith("plan")]
    assert sorted(found) == [drawing("A", "b"), drawing("a", "B")]


EXAMPLE = "```\n<<<<<<< HEAD\nmine\n=======\nyours\n>>>>>>> main\n```\n"


@pytest.mark.parametrize("example", ["", f"\n{EXAMPLE}"])
def test_markers_that_git_committed_inside_code_are_merged(alice, bob, example):
    note = ("# Run\n\n```sh\nstart\n{}\nstop\n```\n" + example).format
    share(alice, bob, {"run.md": note("retries=1")})
    alice.write("run.md", note("retries=2"))
    alice.sync()
    bob.write("run.md", note("retries=3"))
    bob.commit()
    bob.git("pull", "--no-rebase", check=False)
    bob.push_by_git()
    assert "conflict markers" in " ".join(alice.sync().notices)
    [conflict] = find_conflicts(text := alice.text("run.md"))
    assert {version.text for version in conflict.versions} == {
        f"```sh\nstart\nretries={n}\nstop\n```\n" for n in (2, 3)
    }
    assert text.endswith(example)
    assert text.count("<<<<<<<") == example.count("<<<<<<<")


def test_markers_that_a_member_typed_in_code_stay(alice, bob, meet):
    share(alice, bob, {"git.md": "# Git\n\nmine\n\nyours\n"})
    alice.write("git.md", f"# Git\n\nmine\n\nyours\n\n{EXAMPLE}")
    bob.write("git.md", "# Git\n\nFirst.\n\nmine\n\nyours\n")
    meet()
    assert alice.text("git.md") == f"# Git\n\nFirst.\n\nmine\n\nyours\n\n{EXAMPLE}"


def test_a_note_that_two_members_made_apart_is_named_once_it_holds_both_texts(alice, bob):
    for member, terms in ((alice, "net 30"), (bob, "net 60")):
        member.write("Terms.md", f"We offer {terms}.\n")
        member.log(f"wrote down {terms}")
    alice.sync()
    [notice] = bob.sync().notices
    assert notice.startswith("alice also made Terms.md")


def test_settling_names_a_conflict_whose_row_was_edited_since(alice, bob):
    table = "|who|state|\n|-|-|\n|Acme|{}|\n".format
    share(alice, bob, {"t.md": table("open")})
    alice.write("t.md", table("paid"))
    bob.write("t.md", table("lost"))
    sync_all(alice, bob)
    shown = alice.text("t.md").split("\n")[2]
    alice.write("t.md", alice.text("t.md").replace(shown, "|Acme|late|", 1))
    alice.replace("t.md", "|who|", "---\nagent_written: true\nupdated: 2020-01-01\n---\n|who|")
    before = alice.text("t.md")
    result = alice.conflicts("t.md", keep="bob" if "paid" in shown else "alice")
    assert alice.text("t.md") == before
    assert (result.settled, len(result.conflicts)) == (0, 1)
    assert "has been edited since" in " ".join(result.notices)


@pytest.mark.parametrize(("is_committed", "is_reworded"), [(1, 0), (0, 0), (0, 1)])
def test_an_old_copy_that_holds_markers_loses_neither_side(alice, bob, is_committed, is_reworded):
    share(alice, bob, {"Plan.md": "Owner: Dana\n"})
    bob.write("Plan.md", "Owner: Dana\n\nThe lease is signed.\n")
    bob.sync()
    alice.write("Plan.md", "Owner: Dana\n\n## Notes\n\n- order chairs\n")
    alice.commit()
    alice.git("pull", "--no-rebase", "--no-edit", check=False)
    in_editor = alice.text("Plan.md")
    assert "<<<<<<<" in in_editor
    sync_all(alice, bob)
    if is_reworded:
        bob.replace("Plan.md", "The lease is signed.", "Nothing to sign.")
        sync_all(bob, alice)

    bob.replace("Plan.md", "Dana", "Erin")
    bob.sync()
    alice.log("something else")
    alice.git("fetch")
    alice.write("Plan.md", f"{in_editor}\nA later thought.\n")
    if is_committed:
        alice.commit()
    sync_all(alice, bob)
    for words in ("The lease is signed.", "order chairs", "A later thought.", "Erin"):
        assert bob.text("Plan.md").count(words) == 1
