"""Plain git and Obsidian Git work in the same clone."""

import pytest

from chorus.errors import GitError
from tests.adapters.clones import DAILY, HEADER, NOTE, converge


@pytest.fixture
def _disputed(alice, bob):
    for clone in (alice, bob):
        text = NOTE.replace("Paragraph 0", f"{clone.member} starts")
        clone.write({"plan.md": text.replace("Paragraph 7", f"{clone.member} ends")})
    alice.write({"alices.md": "Alice's.\n"})
    alice.sync()


def assert_both_kept(clone):
    text = clone.text("plan.md")
    assert [text.count(part) for part in ("alice ends", "bob ends", "<<<<<<<")] == [1, 1, 0]
    assert "alices.md" in clone.files()


@pytest.mark.usefixtures("_disputed")
@pytest.mark.parametrize("method", ["--no-rebase", "--rebase"])
def test_a_pull_that_stopped_on_a_conflict_is_completed(alice, bob, method):
    bob.write({"later.md": "Later.\n"})
    bob.git("pull", method, check=False)
    assert "Completed the git" in converge(bob, alice)
    assert_both_kept(alice)
    assert "later.md" in alice.files()
    assert "<<<<<<<" not in alice.git("log", "-p", "-m")


@pytest.mark.parametrize("who", ["alice", "bob"])
def test_completing_a_merge_keeps_a_script_executable(alice, bob, who):
    alice.write({"run.sh": "echo one\n"})
    converge(alice, bob)
    for clone in (alice, bob):
        clone.save("run.sh", f"echo one\necho {clone.member}\n")
        clone.git("config", "core.fileMode", "false")  # as on Windows, where only git has the mode
        clone.git("add", "--chmod=+x" if clone.member == who else "--chmod=-x", "run.sh")
        clone.git("commit", "-m", "Extend the script")
    alice.sync()
    bob.git("pull", "--no-rebase", check=False)
    converge(bob, alice)
    assert alice.git("ls-tree", "HEAD", "run.sh").startswith("100755")


@pytest.mark.usefixtures("_disputed")
def test_what_the_member_already_resolved_is_kept(alice, bob):
    bob.git("pull", check=False)
    text = bob.text("plan.md")
    bob.save("plan.md", "We agreed.\n\n" + text[text.index("Paragraph 1") :])
    converge(bob, alice)
    assert alice.text("plan.md").startswith("We agreed.\n")
    assert_both_kept(alice)


@pytest.mark.usefixtures("_disputed")
def test_a_write_during_a_merge_leaves_the_merge_alone(alice, bob):
    bob.git("pull", check=False)
    head = bob.history.head()
    bob.log("09:00", "meanwhile")
    assert (bob.history.head(), bob.git("ls-files", "--unmerged") != "") == (head, True)
    with pytest.raises(GitError, match="chorus sync"):
        bob.sync(gather=False)
    converge(bob, alice)
    assert "meanwhile" in alice.text(DAILY)


@pytest.mark.usefixtures("_disputed")
def test_markers_without_a_merge_in_progress_are_merged(alice, bob):
    bob.git("pull", check=False)
    bob.git("reset")
    converge(bob, alice)
    assert_both_kept(alice)


@pytest.mark.usefixtures("_disputed")
def test_markers_that_were_pushed_are_merged_on_arrival(alice, bob):
    bob.git("pull", check=False)
    bob.commit()
    bob.git("push")
    assert "conflict markers" in converge(alice, bob)
    assert_both_kept(bob)
    assert alice.history.commits(limit=1)[0].operation == "sync"


@pytest.mark.parametrize("is_typed_in", [False, True])
@pytest.mark.parametrize("marked", ["as a merge", "as an edit", "by the other side"])
def test_a_pull_that_stops_on_committed_markers_doubles_nothing(alice, bob, marked, is_typed_in):
    def end_with(clone, *paragraphs):
        clone.save("plan.md", "\n".join([NOTE, *(f"{each}\n" for each in paragraphs)]))
        clone.commit()

    end_with(alice, "Alice's first.")
    alice.git("push")
    end_with(bob, "Bob's first.")
    bob.git("pull", "--no-rebase", check=False)
    if marked == "as an edit":
        bob.git("reset")
    bob.save("plan.md", bob.text("plan.md") + "\nBob's second.\n")
    bob.commit()
    end_with(alice, "Alice's first.", "Alice's second.")
    pusher, puller = (bob, alice) if marked == "by the other side" else (alice, bob)
    pusher.git("push")
    puller.git("pull", "--no-rebase", check=False)
    assert puller.git("ls-files", "--unmerged")
    if is_typed_in:
        puller.save("plan.md", "Typed later.\n\n" + puller.text("plan.md"))
    converge(puller, pusher)
    text = alice.text("plan.md")
    parts = ("Alice's first.", "Alice's second.", "Bob's first.", "Bob's second.", ">>>>>>>")
    assert [text.count(part) for part in parts] == [1, 1, 1, 1, 0]
    assert text.count("Typed later.") == is_typed_in


def test_a_pull_that_stops_on_committed_markers_leaves_none_inside_a_conflict(alice, bob):
    alice.write({"plan.md": "## Notes\nAn old paragraph about the launch.\n"})
    converge(alice, bob)
    alice.write({"plan.md": "## Notes\nAlice's.\n"})
    alice.sync()
    bob.save("plan.md", "<<<<<<< HEAD\n## Notes\n=======\n>>>>>>> 8ef83ee\nBob's.\n")
    bob.commit()
    bob.git("pull", "--no-rebase", check=False)
    converge(bob, alice)
    parts = ("Alice's.", "Bob's.", "<<<<<<<", "=======", ">>>>>>>")
    assert [alice.text("plan.md").count(part) for part in parts] == [1, 1, 0, 0, 0]


@pytest.mark.parametrize("edit", ["{}A later line.\n", "A later line.\n\n{}"])
def test_an_edit_outside_the_markers_does_not_turn_two_appends_into_a_conflict(alice, bob, edit):
    alice.write({"plan.md": NOTE + "Alice adds this.\n"})
    alice.sync()
    bob.write({"plan.md": NOTE + "From Bob.\n"})
    bob.git("pull", check=False)
    bob.save("plan.md", edit.format(bob.text("plan.md")))
    converge(bob, alice)
    parts = ("Alice adds this.", "From Bob.", "A later line.", "[!conflict]")
    assert [alice.text("plan.md").count(part) for part in parts] == [1, 1, 1, 0]


def forget_the_merge(clone):
    """As Obsidian Git on a phone leaves it."""
    clone.git("reset")


def take_in_only(clone):
    forget_the_merge(clone)
    clone.sync(gather=False, push=False)


def commit_as_no_merge(clone):
    forget_the_merge(clone)
    clone.commit()


def push_the_markers(clone):
    clone.commit()
    clone.save("plan.md", "A later line.\n\n" + clone.text("plan.md"))
    clone.commit()
    clone.git("push")


def resolve_a_part(clone):
    text = clone.text("plan.md")
    clone.save("plan.md", "We agreed.\n\n" + text[text.index("Paragraph 1") :])


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "leave", [forget_the_merge, take_in_only, commit_as_no_merge, push_the_markers, resolve_a_part]
)
def test_markers_are_merged_with_their_base_however_they_were_left(alice, bob, leave, newline):
    start = NOTE.replace("Paragraph 4", "- stays\n- triaged\n\nParagraph 4")
    alice.write({"plan.md": start})
    converge(alice, bob)
    hers = start.replace("- triaged\n", "").replace("Paragraph 0", "Her start")
    alice.write({"plan.md": hers + "Alice adds this.\n"})
    alice.sync()
    his = start.replace("- triaged\n", "- triaged\n- new\n").replace("Paragraph 0", "His start")
    bob.write({"plan.md": his + "From Bob.\n"})
    bob.git("pull", check=False)
    bob.save("plan.md", bob.text("plan.md").replace("\n", newline))
    leave(bob)
    converge(bob, alice)
    text = alice.text("plan.md")
    once = ("Alice adds this.", "From Bob.", "- stays", "- new")
    assert [text.count(part) for part in (*once, "- triaged", "<<<<")] == [1, 1, 1, 1, 0, 0]
    disputes = 0 if leave is resolve_a_part else 1
    assert {text.count(part) for part in ("[!conflict]", "Her start", "His start")} == {disputes}


@pytest.mark.usefixtures("_disputed")
def test_words_typed_into_the_other_side_of_the_markers_are_kept(alice, bob):
    bob.git("pull", check=False)
    bob.replace("plan.md", "alice ends", "alice ends, typed by Bob,")
    take_in_only(bob)
    converge(bob, alice)
    assert "typed by Bob" in alice.text("plan.md")


@pytest.mark.usefixtures("_disputed")
def test_a_left_behind_conflict_names_who_changed_the_note_not_who_pushed_last(alice, bob):
    alice.save("later.md", "By someone else.\n")
    alice.commit()
    alice.git("push")
    bob.git("pull", check=False)
    converge(bob, alice)
    assert "[!quote] alice" in alice.text("plan.md")


@pytest.mark.parametrize("leave", [forget_the_merge, take_in_only, commit_as_no_merge])
def test_markers_in_a_note_that_both_created_double_nothing(alice, bob, leave):
    for clone in (alice, bob):
        header = f"---\nauthor: {clone.member}\ncreated: 2026-01-02\nagent_written: true\n---\n"
        clone.write({"dana.md": f"{header}\n# Dana\n\nSeen by {clone.member}.\n"})
    alice.sync()
    bob.git("pull", check=False)
    leave(bob)
    converge(bob, alice)
    assert [alice.text("dana.md").count(f"Seen by {name}") for name in ("alice", "bob")] == [1, 1]


def test_markers_from_a_stash_lose_no_line_that_was_just_pulled(alice, bob):
    alice.write({"plan.md": NOTE + "- Alice's\n"})
    alice.sync()
    bob.save("plan.md", NOTE + "- Bob's\n")
    bob.git("pull", "--rebase", "--autostash", check=False)
    assert "<<<<<<<" in bob.text("plan.md")
    converge(bob, alice)
    assert sorted(alice.text("plan.md").removeprefix(NOTE).splitlines()) == ["- Alice's", "- Bob's"]


def test_a_left_behind_merge_keeps_both_attachments_and_an_edited_note(alice, bob):
    alice.write({"a.png": b"\0alice", "other.md": None})
    alice.sync()
    bob.write({"a.png": b"\0bob", "other.md": "Edited.\n"})
    bob.git("pull", check=False)
    notices = converge(bob, alice)
    assert "a.png has two versions" in notices
    assert "other.md was deleted on one side" in notices
    assert {b"\0alice", b"\0bob", b"Edited.\n"} <= set(alice.files().values())


def test_quoted_markers_are_text(alice, bob):
    text = "```\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> main\n```\n"
    alice.save("other.md", text)
    converge(alice, bob)
    assert bob.text("other.md") == text


def test_a_union_merge_is_mended(alice, bob):
    for clone, time in ((alice, "09:00"), (bob, "10:00")):
        header = HEADER.replace("daily\n", f"daily\ncreated: 2026-01-02T{time}\n")
        clone.write({DAILY: f"{header}- {time} [{clone.member}] here\n"})
    alice.sync()
    bob.git("pull")
    assert bob.text(DAILY).count("created:") == 2
    converge(bob, alice)
    assert alice.text(DAILY).count("created:") == alice.text(DAILY).count("## Agent Log") == 1
    assert alice.text(DAILY).endswith("- 09:00 [alice] here\n- 10:00 [bob] here\n")


def test_an_unpushed_merge_commit_is_kept(alice, bob):
    alice.log("09:00", "first")
    alice.sync()
    bob.log("10:00", "second")
    bob.git("pull")
    merge = bob.history.head()
    alice.log("11:00", "third")
    converge(alice, bob)
    assert merge in alice.git("rev-list", "HEAD")
    assert alice.text(DAILY).count("- ") == 3


def test_operations_that_a_copy_of_the_clone_pushed_are_not_applied_twice(alice, bob):
    bob.log("10:00", "once")
    alice.git("pull", bob.root, "main")
    alice.git("commit", "--amend", "--no-edit")
    alice.replace(DAILY, "once", "reworded")
    converge(alice, bob)
    assert bob.text(DAILY) == HEADER + "- 10:00 [bob] reworded\n"


@pytest.mark.usefixtures("_disputed")
@pytest.mark.parametrize("command", ["merge", "rebase", "cherry-pick"])
def test_whatever_git_left_unfinished_the_advice_is_to_sync(bob, command):
    bob.git("fetch")
    bob.git(command, "origin/main~1", check=False)
    advice = (f"A {command} is unfinished.", "Run `chorus sync`, which completes it.")
    assert list(bob.repository.problems()) == [advice]
    bob.sync()
    assert list(bob.repository.problems()) == []
