"""Two members who worked apart."""

import pytest

from chorus.errors import GitError
from tests.adapters.clones import DAILY, HEADER, NOTE, Clone, converge, git
from tests.systems import needs_symlinks


def test_both_members_lines_arrive_in_time_order_without_a_merge_commit(alice, bob):
    alice.log("09:00", "first")
    alice.log("11:00", "third")
    bob.log("10:00", "second")
    bob.write({"bobs.md": "Bob's.\n"}, "capture")
    assert alice.sync()[:2] == (0, 2)
    assert bob.sync()[:3] == (2, 2, (DAILY,))
    converge(alice, bob)
    lines = "- 09:00 [alice] first\n- 10:00 [bob] second\n- 11:00 [alice] third\n"
    assert alice.text(DAILY) == HEADER + lines
    assert alice.git("rev-list", "--merges", "HEAD") == ""


def test_a_replayed_commit_keeps_its_author_time_and_trailers(alice, bob):
    alice.log("09:00", "first")
    bob.log("10:00", "second")
    before = bob.git("log", "-1", "--format=%an %ae %ad %B")
    converge(alice, bob)
    assert alice.git("log", "-1", "--format=%an %ae %ad %B") == before


def test_hand_edits_are_gathered_as_the_member(alice):
    alice.save("draft.md", "Draft.")
    alice.save("private/mine.md", "Mine.")
    (alice.root / "other.md").unlink()
    assert alice.sync(gather=False).pushed == 0
    assert alice.sync().pushed == 1
    commit = alice.history.commits(limit=1)[0]
    assert (commit.author.member, commit.operation) == ("alice", "hand-edit")
    assert [file.path for file in commit.files] == ["draft.md", "other.md"]


def test_two_edits_of_a_disputed_passage_make_one_callout(alice, bob):
    alice.write({"plan.md": NOTE.replace("Paragraph 3", "Alice's idea")})
    bob.write({"plan.md": NOTE.replace("Paragraph 3", "Early thought")})
    bob.write({"plan.md": NOTE.replace("Paragraph 3", "Final view")})
    converge(alice, bob)
    text = alice.text("plan.md")
    assert [text.count(part) for part in ("[!conflict]", "Alice's idea", "Final view")] == [1] * 3
    assert "Early thought" not in text


@pytest.fixture(params=["alice first", "bob first"])
def meet(request, alice, bob):
    return lambda: converge(*(alice, bob)[:: 1 if request.param == "alice first" else -1])


def test_an_edit_follows_a_rename(alice, bob, meet):
    alice.write({"plan.md": None, "moved/new.md": NOTE})
    bob.write({"plan.md": NOTE + "Bob's.\n"})
    meet()
    assert alice.text("moved/new.md") == NOTE + "Bob's.\n"
    assert "plan.md" not in bob.files()


def test_an_edit_follows_a_rename_that_git_cannot_see(alice, bob, meet):
    alice.write({"other.md": None, "new.md": "---\ntitle: A new title\n---\nOther.\n"}, "rename")
    bob.write({"other.md": "Other.\nBob's.\n"})
    meet()
    assert alice.text("new.md").endswith("Other.\nBob's.\n")
    assert "other.md" not in bob.files()


@pytest.mark.parametrize("gather", [True, False])
def test_an_edit_does_not_move_to_a_new_note_that_only_looks_alike(alice, bob, gather):
    alice.write({"plan.md": None}, "undo")
    alice.write({"alike.md": NOTE + "Alice's.\n"}, "capture")
    alice.sync()
    bob.save("plan.md", "Bob's.\n\n" + NOTE)
    bob.sync(gather=gather)
    assert (bob.text("plan.md"), bob.text("alike.md")) == ("Bob's.\n\n" + NOTE, NOTE + "Alice's.\n")


def test_an_edit_follows_a_note_that_was_renamed_twice(alice, bob, meet):
    alice.write({"plan.md": None, "a.md": NOTE})
    alice.write({"a.md": None, "b.md": NOTE})
    bob.write({"plan.md": NOTE + "Bob's.\n"})
    meet()
    assert alice.text("b.md") == NOTE + "Bob's.\n"
    assert {"plan.md", "a.md"}.isdisjoint(alice.files())


@pytest.mark.parametrize("second_name", ["a.md", "b.md"])
def test_a_note_that_both_renamed_stays_one_note(alice, bob, meet, second_name):
    alice.write({"plan.md": None, "a.md": "Alice's.\n\n" + NOTE})
    bob.write({"plan.md": None, second_name: NOTE + "Bob's.\n"})
    meet()
    notes = [data.decode() for data in alice.files().values() if b"Paragraph" in data]
    assert notes == [f"Alice's.\n\n{NOTE}Bob's.\n"]


def test_a_rename_onto_the_others_new_note_keeps_both_texts(alice, bob, meet):
    alice.write({"plan.md": None, "new.md": NOTE})
    bob.write({"new.md": "Bob's.\n"})
    meet()
    assert all(part in alice.text("new.md") for part in ("Bob's.", "Paragraph 7"))
    assert "plan.md" not in alice.files()


def test_an_edit_beats_a_deletion(alice, bob, meet):
    alice.write({"plan.md": None, "other.md": None})
    bob.write({"plan.md": NOTE + "Bob's.\n"})
    assert "plan.md was deleted on one side" in meet()
    assert alice.text("plan.md") == NOTE + "Bob's.\n"
    assert "other.md" not in bob.files()


@pytest.mark.parametrize("path", ["image.png", "board.canvas", "table.base"])
def test_both_versions_of_an_attachment_are_kept(alice, bob, meet, path):
    alice.save(path, "alice's")
    bob.save(path, "bob's")
    assert "two versions" in meet()
    assert {b"alice's", b"bob's"} <= set(alice.files().values())


def test_a_file_and_a_folder_of_one_name_are_both_kept(alice, bob, meet):
    alice.save("thing", "file")
    bob.save("thing/inner.md", "note")
    meet()
    assert {b"file", b"note"} <= set(alice.files().values())
    assert alice.files() == bob.files()


@pytest.mark.parametrize("names", [("Idea.md", "idea.md"), ("caf\u00e9.md", "cafe\u0301.md")])
def test_twin_names_become_one_note(alice, bob, meet, names):
    alice.save(names[0], "Alice's.\n")
    bob.save(names[1], "Bob's.\n")
    meet()
    (text,) = [data for data in alice.files().values() if b"Alice's" in data or b"Bob's" in data]
    assert b"Alice's" in text
    assert b"Bob's" in text


@pytest.mark.parametrize(
    ("first", "second"), [("Docs", "docs"), ("a/b/c", "A/b/C"), ("cafe\u0301", "caf\u00e9")]
)
def test_twin_folders_become_the_one_that_was_shared_first(alice, bob, first, second):
    alice.write({f"{first}/a.md": "A.\n", f"{first}/both.md": "Alice's.\n"})
    for name in ("b.md", "c.md", "both.md"):
        bob.save(f"{second}/{name}", f"Bob's {name}\n")
    assert "same folder" in converge(alice, bob)
    expected = {f"{first}/{name}.md" for name in ("a", "b", "c", "both")}
    assert {path for path in bob.files() if "/" in path} == expected
    assert bob.text(f"{first}/both.md").count("'s") == 2


def test_twin_folders_that_plain_git_pushed_become_the_fuller_one(alice, bob):
    for path in ("Docs/a.md", "Docs/b.md", "docs/c.md"):
        alice.save(path, path)
    alice.commit()
    alice.git("push")
    converge(bob, alice)
    assert alice.git("ls-files", ":(icase)docs").split() == [f"Docs/{n}.md" for n in "abc"]


def test_a_file_that_is_a_folders_twin_is_renamed(alice, bob):
    alice.save("thing", "A file.\n")
    bob.save("Thing/a.md", "In a folder.\n")
    converge(alice, bob)
    assert "thing" not in alice.files()
    assert {b"A file.\n", b"In a folder.\n"} <= set(alice.files().values())


def test_bytes_that_are_not_utf8_survive_a_merge(alice, bob):
    alice.save("plan.md", b"caf\xe9\n\n" + NOTE.encode())
    bob.save("plan.md", NOTE + "Bob's.\n")
    converge(alice, bob)
    assert alice.files()["plan.md"] == b"caf\xe9\n\n" + NOTE.encode() + b"Bob's.\n"


def test_each_clone_keeps_its_line_endings(alice, bob):
    bob.save("plan.md", NOTE.replace("\n", "\r\n"))
    alice.write({"plan.md": NOTE + "More.\n"})
    converge(alice, bob)
    assert alice.text("plan.md") == NOTE + "More.\n"
    assert bob.text("plan.md") == (NOTE + "More.\n").replace("\n", "\r\n")


@pytest.mark.parametrize(
    ("change", "path"),
    [
        ({"plan.md": NOTE + "More.\n"}, "plan.md"),
        ({"plan.md": None}, "plan.md"),
        ({"plan.md": None, "new.md": NOTE}, "new.md"),
    ],
)
def test_a_draft_stays_on_its_machine_and_in_its_note(alice, bob, change, path):
    alice.write(change)
    alice.sync()
    bob.save("plan.md", "Draft.\n\n" + NOTE)
    assert bob.sync(gather=False, push=False).pulled == 1
    assert bob.text(path) == "Draft.\n\n" + (change[path] or NOTE)
    assert bob.port.unshared() == 0


def test_a_private_note_is_not_merged_into_a_shared_one(alice, bob):
    bob.save("private/diary.md", "Bob's secret.\n")
    alice.save("private/diary.md", "Alice's.\n")
    alice.git("add", "--force", "private")
    alice.git("commit", "-m", "by mistake")
    converge(alice, bob)
    assert b"Bob's secret.\n" in bob.files().values()
    assert "secret" not in alice.git("log", "-p")


def test_without_a_remote_sync_only_commits(alice):
    alice.git("remote", "remove", "origin")
    alice.save("a.md", "a")
    outcome = alice.sync()
    assert outcome[:2] == (0, 0)
    assert "no remote" in outcome.notices[0]
    assert (alice.git("status", "--porcelain"), alice.port.unshared()) == ("", 0)


def test_another_branch_is_refused(alice):
    alice.git("switch", "-c", "experiment")
    with pytest.raises(GitError, match="git switch main"):
        alice.sync()


def test_unrelated_histories_are_joined(alice, remote, tmp_path):
    carol = Clone(tmp_path, "carol")
    carol.repository.prepare(str(remote))
    carol.write({"carols.md": "Carol's.\n"})
    converge(carol, alice)
    assert {"carols.md", "plan.md"} <= set(alice.files())


def test_a_rewritten_remote_costs_no_work(alice, bob, remote):
    bob.log("09:00", "shared, then dropped")
    bob.sync()
    bob.log("10:00", "not shared yet")
    alice.write({"a.md": "a"})
    alice.git("push", "--force")
    assert "rewritten" in converge(bob, alice)
    assert alice.text(DAILY).count("[bob]") == 2
    assert "a.md" in git(remote, "ls-tree", "main")


@needs_symlinks
def test_a_link_from_the_remote_is_never_followed(alice, bob, tmp_path):
    (tmp_path / "outside").mkdir()
    (alice.root / "link").symlink_to(tmp_path / "outside")
    converge(alice, bob)
    assert not (bob.root / "link").is_symlink()
    (bob.root / "link").unlink()
    bob.save("link/a.md", "text")
    converge(bob, alice)
    assert alice.text("link/a.md") == "text"
    assert list((tmp_path / "outside").iterdir()) == []


@pytest.mark.parametrize("folder", [".git", ".GIT", ".."])
def test_an_unsafe_path_from_the_remote_is_renamed(alice, bob, folder):
    blob = alice.git("hash-object", "-w", "--stdin", feed="planted")
    inner = alice.git("mktree", feed=f"100644 blob {blob}\tplanted")
    tree = alice.git(
        "mktree", feed=f"{alice.git('ls-tree', 'HEAD')}\n040000 tree {inner}\t{folder}"
    )
    alice.git("push", "origin", alice.git("commit-tree", tree, "-p", "HEAD", "-m", "x") + ":main")
    assert "not a safe name" in converge(bob, alice)
    assert not (bob.root / folder / "planted").exists()
    assert b"planted" in bob.files().values()
