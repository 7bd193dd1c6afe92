"""Text and files that a hand edit takes out: what is reported, and what stays quiet."""

import json
import shutil

import pytest

from chorus.errors import NeedsConfirmation, NotFound, Unreachable
from tests.fakes import github_token
from tests.systems import needs_gits_shell
from tests.team import shell_script, sync_all

PLAN = "# Plan\n\nWe ship on Monday.\n\nThe budget is fixed.\n\nMarketing starts in May.\n"
INBOX = "inbox/captures/group.md"


@pytest.fixture(autouse=True)
def daily(alice, bob):
    alice.write("plan.md", PLAN)
    path = alice.log("began the day").path
    sync_all(alice, bob)
    return path


def is_quiet(*members):
    results = [member.sync() for member in members]
    return all(not each.notices and not each.removals for each in results)


def test_an_editors_old_copies_are_reported_in_every_clone_and_restored(alice, bob, daily):
    buffers = {path: alice.text(path) for path in (daily, "plan.md", INBOX)}
    alice.log("my agent's line")
    bob.append("plan.md", "Legal has agreed.")
    bob.inbox_add("renew the domain", group=True)
    sync_all(bob, alice)
    for path, text in buffers.items():
        alice.write(path, f"{text}\nSome fresh thought.\n")
    here, there = alice.sync(), bob.sync()
    assert {path for removal in here.removals for path in removal.paths} == set(buffers)
    assert here.removals == there.removals
    assert all(f"--restore {removal.id}" in " ".join(there.notices) for removal in there.removals)

    assert bob.sync(restore=True).removals == alice.sync().removals == ()
    for path, words in zip(buffers, ("my agent's", "Legal has", "renew the"), strict=True):
        assert (alice.text(path).count(words), alice.text(path).count("fresh thought")) == (1, 1)


@pytest.mark.parametrize("newer", ["none", "unseen", "merged into the draft"])
def test_an_old_copy_that_takes_back_typed_text_is_reported(alice, bob, newer):
    bob.replace("plan.md", "Monday", "Friday")
    bob.write("plan.md", bob.text("plan.md") + "\nHiring is frozen.\n")
    sync_all(bob, alice)
    alice.write("plan.md", PLAN.replace("# Plan\n", "# Plan\n\nWritten for the board.\n"))
    if newer != "none":
        bob.replace("plan.md", "fixed", "fixed at ten")
        bob.sync()
    if newer == "merged into the draft":
        alice.load()
    [removal] = alice.sync().removals
    assert (removal.kind, bob.sync().removals) == ("old-copy", (removal,))
    alice.sync(restore=removal.id[:4])
    text = alice.text("plan.md")
    assert all(words in text for words in ("Friday", "Hiring is frozen", "for the board"))
    assert ("Monday" in text, "at ten" in text) == (False, newer != "none")


@pytest.mark.parametrize("is_seen", [False, True])
def test_a_restore_brings_back_a_missed_line_that_resembles_the_one_typed_in_its_place(
    alice, bob, is_seen
):
    bob.write("plan.md", f"{PLAN}\nCall Acme on Tuesday.\n")
    bob.sync()
    seen = "Hiring is frozen.\n\n" if is_seen else ""  # It shows that her editor had the call too.
    bob.replace("plan.md", "The budget", f"{seen}The budget")
    bob.sync()
    bob.replace("plan.md", "We ship", "- 2026-01-05 [bob] Legal has agreed.\n\nWe ship")
    sync_all(bob, alice)
    in_editor = PLAN.replace("The budget", f"{seen}The budget")
    alice.write("plan.md", f"{in_editor}\nCall Apex on Tuesday.\n")
    [removal] = alice.sync().removals
    alice.sync(restore=removal.id)
    counts = [alice.text("plan.md").count(words) for words in ("Legal", "Apex", "Acme")]
    assert counts == [1, 1, 0 if is_seen else 1]


@pytest.mark.parametrize("kind", ["old-copy", "entries"])
def test_a_line_that_an_old_copy_set_back_is_not_taken_for_reworded(alice, bob, kind):
    bob.replace("plan.md", "Monday", "Friday")
    bob.sync()
    if kind == "entries":  # The save then does not take back the latest change.
        bob.append("plan.md", "Legal has agreed.")
    # The copy has this later line, as it may after a merge.
    bob.replace("plan.md", "Marketing", "Hiring is frozen.\n\nMarketing")
    bob.sync()
    if kind == "old-copy":
        bob.append("plan.md", "Legal has agreed.")
    sync_all(bob, alice)
    alice.write("plan.md", PLAN.replace("Marketing", "Hiring is frozen.\n\nMarketing") + "\nNew.\n")
    [removal] = alice.sync().removals
    assert removal.kind == kind
    alice.sync(restore=removal.id)
    counts = [alice.text("plan.md").count(words) for words in ("Legal", "Friday", "Monday")]
    assert counts == [1, 1, 0]


@pytest.mark.parametrize("is_in_the_same_clone", [False, True])
def test_a_missed_line_is_not_taken_for_reworded_into_one_that_only_moved(
    alice, bob, is_in_the_same_clone
):
    def plan(*floors):
        return PLAN + "\n" + "".join(f"- Floor {floor}\n" for floor in floors)

    for floors in ((1, 2), (2, 1, 3), (2, 1, 3, 4), (2, 1, 3, 4, 5)):
        bob.write("plan.md", plan(*floors))
        bob.sync()
    bob.replace("plan.md", "We ship", "- 2026-01-05 [bob] Legal has agreed.\n\nWe ship")
    sync_all(bob, alice)
    alice.write("plan.md", plan(1, 2, 4) + "\nNew.\n")
    [removal] = alice.sync().removals
    restorer = alice if is_in_the_same_clone else bob
    restorer.sync()
    restorer.sync(restore=removal.id)
    assert [restorer.text("plan.md").count(f"Floor {n}") for n in range(1, 6)] == [1] * 5


def test_a_restore_brings_back_a_missed_line_that_came_before_one_that_the_copy_has(alice, bob):
    for new in ("The office moves.", "Hiring is frozen."):
        bob.replace("plan.md", "Marketing", f"{new}\n\nMarketing")
        bob.sync()
    bob.append("plan.md", "Legal has agreed.")
    sync_all(bob, alice)
    alice.write("plan.md", PLAN.replace("Marketing", "Hiring is frozen.\n\nMarketing") + "\nNew.\n")
    [removal] = alice.sync().removals
    assert removal.kind == "old-copy"
    alice.sync(restore=removal.id)
    counts = [alice.text("plan.md").count(words) for words in ("Legal", "office", "Hiring", "New.")]
    assert counts == [1, 1, 1, 1]


def test_an_old_copy_is_reported_though_my_own_commits_were_replayed_above_what_it_missed(
    alice, bob
):
    bob.write("plan.md", PLAN.replace("# Plan\n", "# Plan\n\nHiring is frozen.\n"))
    bob.sync()
    alice.append("plan.md", "Legal has agreed.")
    in_editor = alice.text("plan.md")
    alice.sync()
    alice.write("plan.md", f"{in_editor}\nWritten for the board.\n")
    assert [each.kind for each in alice.sync().removals + bob.sync().removals] == ["old-copy"] * 2


@pytest.mark.parametrize("committer", ["sync", "git", "git, and pushed"])
@pytest.mark.parametrize("writer", ["bob", "alice"])
@pytest.mark.parametrize("loads", ["once", "twice", "after a fetch"])
def test_an_old_copy_is_reported_though_load_has_merged_newer_text_into_it(
    team, alice, committer, writer, loads
):
    elsewhere = team.join(writer, "laptop")

    def add(line):
        elsewhere.replace("plan.md", "The budget", f"{line}\n\nThe budget")
        elsewhere.sync()

    add("Legal has agreed.")
    alice.sync()
    alice.write("plan.md", f"{PLAN}\nWritten for the board.\n")
    add("Hiring is frozen.")
    if loads == "after a fetch":
        alice.git("fetch")
    alice.load()
    if loads == "twice":
        add("Sales wants a demo.")
        alice.load()
    if committer != "sync":
        alice.commit()
    if committer == "git, and pushed":
        alice.git("push")

    [removal] = alice.sync().removals
    alice.sync(restore=removal.id)
    elsewhere.sync()
    for words in ("Legal has agreed.", "Hiring is frozen.", "for the board"):
        assert elsewhere.text("plan.md").count(words) == 1, words


@pytest.mark.parametrize("draft", ["committed", "discarded", "in another note"])
def test_a_draft_that_load_merged_into_makes_no_later_deletion_suspect(alice, bob, daily, draft):
    bob.replace("plan.md", "The budget", "Legal has agreed.\n\nThe budget")
    sync_all(bob, alice)
    path = daily if draft == "in another note" else "plan.md"
    alice.write(path, f"{alice.text(path)}\nWritten for the board.\n")
    bob.replace("plan.md", "The budget", "Hiring is frozen.\n\nThe budget")
    bob.log("had lunch")
    bob.sync()
    alice.load()
    if draft == "committed":
        alice.commit()
    elif draft == "discarded":
        alice.git("restore", "plan.md")
        alice.sync()
    alice.replace("plan.md", "Legal has agreed.\n\n", "")
    alice.replace("plan.md", "# Plan\n", "# Plan\n\nA new idea.\n")
    alice.commit()
    assert is_quiet(alice, bob)


@pytest.mark.parametrize("command", ["pull --rebase", "reflog expire --expire=now --all"])
def test_my_own_typing_is_not_taken_for_another_devices_after(alice, bob, command):
    alice.write("plan.md", PLAN + "\nHiring is frozen.\n")
    alice.commit()
    if "rebase" in command:
        bob.log("had lunch")
        bob.sync()
    alice.git(*command.split())
    alice.sync()
    alice.write("plan.md", PLAN + "\nWritten for the board.\n")
    assert is_quiet(alice)


@pytest.mark.parametrize("is_committed_by_a_write", [False, True])
def test_an_old_copy_is_reported_though_only_a_merge_brought_what_it_missed(
    alice, bob, is_committed_by_a_write
):
    bob.write("other.md", "Typed at a desk.\n")
    bob.commit()
    alice.log("had lunch")
    alice.sync()
    bob.git("pull", "--no-rebase", "--no-commit")
    bob.replace("plan.md", "The budget", "Legal has agreed.\n\nThe budget")
    bob.push_by_git()
    alice.sync()
    alice.write("plan.md", f"{PLAN}\nNew.\n")
    if is_committed_by_a_write:
        alice.append("plan.md", "Hiring is frozen.")
    [removal] = alice.sync().removals
    alice.sync(restore=removal.id)
    assert [alice.text("plan.md").count(words) for words in ("Legal", "New.")] == [1, 1]


def test_a_restore_keeps_a_line_that_was_deleted_long_ago_and_typed_anew(alice, bob):
    alice.replace("plan.md", "The budget is fixed.\n\n", "")
    sync_all(alice, bob)
    entry = "- 2026-01-05 [bob] Legal has agreed.\n\n"
    bob.replace("plan.md", "We ship", f"{entry}We ship")
    sync_all(bob, alice)
    alice.replace("plan.md", "in May", "in June")
    alice.sync()
    alice.replace("plan.md", entry, "")
    alice.replace("plan.md", "Marketing", "The budget is fixed.\n\nMarketing")
    [removal] = alice.sync().removals
    alice.sync(restore=removal.id)
    assert [alice.text("plan.md").count(words) for words in ("Legal", "budget")] == [1, 1]


def test_a_restore_keeps_a_rewording_beside_which_more_was_typed(alice, bob):
    bob.replace("plan.md", "The budget", "The hall is booked.\n\nOrder 20 chairs.\n\nThe budget")
    sync_all(bob, alice)
    in_editor = alice.text("plan.md")
    bob.append("plan.md", "Legal has agreed.")
    sync_all(bob, alice)
    alice.write("plan.md", in_editor.replace("20 chairs.", "35 chairs.\n\nPrint badges."))
    [removal] = alice.sync().removals
    alice.sync(restore=removal.id)
    assert [alice.text("plan.md").count(words) for words in ("Legal", "35 ", "20 ")] == [1, 1, 0]


def test_deleting_an_older_paragraph_while_typing_stays_quiet(alice, bob):
    bob.write("plan.md", PLAN + "\nHiring is frozen.\n")
    sync_all(bob, alice)
    alice.append("plan.md", "Legal has agreed.")
    alice.sync()
    alice.replace("plan.md", "Hiring is frozen.", "Written for the board.")
    assert is_quiet(alice, bob)


@pytest.mark.parametrize("typed_with", ["sync", "push_by_git"])
@pytest.mark.parametrize("saved_with", ["sync", "push_by_git"])
def test_an_old_copy_on_my_other_machine_is_reported(team, alice, typed_with, saved_with):
    laptop = team.join("alice", "laptop")
    laptop.write("plan.md", PLAN + "\nHiring is frozen.\n")
    getattr(laptop, typed_with)()
    alice.sync()
    alice.write("plan.md", PLAN + "\nWritten for the board.\n")
    getattr(alice, saved_with)()
    assert [removal.kind for removal in alice.sync().removals] == ["old-copy"]


@pytest.mark.parametrize("typed_with", ["sync", "push_by_git", "commit"])
@pytest.mark.parametrize("saved_with", ["sync", "push_by_git"])
def test_replacing_what_i_just_typed_on_this_machine_stays_quiet_on_all(
    team, alice, bob, typed_with, saved_with
):
    laptop = team.join("alice", "laptop")
    alice.write("plan.md", PLAN + "\nHiring is frozen.\n")
    getattr(alice, typed_with)()
    bob.log("had lunch")
    sync_all(bob, alice, laptop)
    alice.write("plan.md", PLAN + "\nWritten for the board.\n")
    getattr(alice, saved_with)()
    laptop.git("pull")
    assert is_quiet(alice, laptop, bob)


@pytest.mark.parametrize("path", ["plan.md", "other.md"])
def test_an_old_copy_is_reported_though_the_editor_also_saves_old_conflict_markers(
    alice, bob, path
):
    alice.write("other.md", PLAN)
    sync_all(alice, bob)
    bob.replace("plan.md", "Monday", "Friday")
    bob.sync()
    alice.replace("plan.md", "Monday", "Tuesday")
    alice.commit()
    alice.git("pull", "--no-rebase", check=False)
    buffers = {name: alice.text(name) for name in ("plan.md", path)}
    assert "<<<<<<<" in buffers["plan.md"]
    bob.write(path, bob.text(path) + "\nHiring is frozen.\n")
    sync_all(bob, alice)

    for name, text in buffers.items():
        alice.write(name, f"{text}\nWritten for the board.\n")
    [removal] = alice.sync().removals
    assert (removal.kind, bob.sync().removals) == ("old-copy", (removal,))
    alice.sync(restore=True)
    text = alice.text(path)
    assert (text.count("Hiring is frozen"), text.count("for the board")) == (1, 1)


def test_old_conflict_markers_around_what_has_been_merged_since_make_no_conflict(alice, bob):
    bob.write("plan.md", f"{PLAN}\nHiring is frozen.\n")
    bob.sync()
    alice.write("plan.md", f"{PLAN}\nLegal has agreed.\n")
    alice.commit()
    alice.git("pull", "--no-rebase", check=False)
    in_editor = alice.text("plan.md")
    assert "<<<<<<<" in in_editor
    alice.sync()
    alice.write("plan.md", f"{in_editor}\nWritten for the board.\n")
    assert alice.sync().removals == ()
    added = alice.text("plan.md").removeprefix(PLAN).split("\n")
    assert sorted(filter(None, added)) == [
        "Hiring is frozen.",
        "Legal has agreed.",
        "Written for the board.",
    ]


def test_a_pull_by_reset_is_reported_with_the_notes_that_it_deleted(alice, bob):
    alice.append("plan.md", "Legal has agreed.")
    alice.capture("decision", "Use Postgres", "We need row locks.")
    alice.sync()
    bob.git("fetch")
    bob.git("reset", "origin/main")
    bob.push_by_git()
    assert len(alice.sync().removals) == 2
    alice.sync(restore=True)
    assert "Legal has agreed" in alice.text("plan.md")
    assert "row locks" in alice.text("decisions/use-postgres.md")


@pytest.mark.parametrize("how", ["by hand", "with edit", "with its note", "by emptying"])
def test_removing_another_members_entry_is_reported(alice, bob, how):
    bob.append("plan.md", "Legal has agreed.")
    bob.append("plan.md", "The press is told.")
    sync_all(bob, alice)
    line = next(x for x in alice.text("plan.md").splitlines(keepends=True) if "Legal" in x)
    if how == "by hand":
        alice.replace("plan.md", line, "")
    elif how == "with edit":
        alice.edit("plan.md", old=line, new="")
    elif how == "with its note":
        (alice.root / "plan.md").unlink()
    else:
        alice.write("plan.md", "")
    assert "of bob from plan.md" in alice.sync().notices[0]
    bob.sync(restore=True)
    assert [bob.text("plan.md").count(words) for words in ("Legal", "press", "Monday")] == [1] * 3


def remove_entry(remover, writer, path, words):
    writer.append(path, words)
    writer.append(path, f"More on {path}.")
    sync_all(writer, remover)
    lines = remover.text(path).splitlines(keepends=True)
    remover.write(path, "".join(line for line in lines if words not in line))


@pytest.mark.parametrize("syncs", [1, 2])
def test_two_removals_both_come_back(alice, bob, daily, syncs):
    bob.append(daily, "Called the bank.")
    remove_entry(alice, bob, "plan.md", "Legal has agreed.")
    if syncs == 2:
        alice.sync()
    alice.replace(daily, next(x for x in alice.text(daily).split("\n") if "bank" in x) + "\n", "")
    assert len(alice.sync().removals) == 2
    alice.sync(restore=True)
    assert "Legal has agreed" in alice.text("plan.md")
    assert "Called the bank" in alice.text(daily)


def test_a_removal_stays_listed_until_it_is_dismissed_for_everyone(team, alice, bob):
    carol = team.join("carol")
    remove_entry(alice, bob, "plan.md", "Legal has agreed.")
    [removal] = alice.sync().removals
    bob.sync()
    assert f"Open removal {removal.id}" in bob.cli("sync").out
    assert "removed 1 entry of bob" in " ".join(bob.load().notices)
    assert any(removal.id in (check.fix or "") for check in bob.doctor(vault=bob.root).checks)

    assert alice.cli("sync", "--dismiss", "--json").json["removals"] == []
    assert is_quiet(alice, bob)
    assert "alice says that it was meant" in carol.sync().notices[0]
    assert "nothing to restore" in bob.sync(restore=True).notices[0]
    assert "Legal" not in bob.text("plan.md")
    bob.sync(restore=removal.id)
    assert "Legal" in bob.text("plan.md")


def test_dismissing_all_leaves_a_removal_that_was_never_shown(alice, bob):
    remove_entry(alice, bob, "plan.md", "Legal has agreed.")
    alice.sync()
    assert len(bob.sync(dismiss=True).removals) == 1


def test_restoring_works_offline_and_in_two_clones_at_once(team, alice, bob):
    remove_entry(alice, bob, "plan.md", "Legal has agreed.")
    sync_all(alice, bob)
    with team.outage():
        for member in (alice, bob):
            with pytest.raises(Unreachable) as raised:
                member.sync(restore=True)
            assert "Restored" in raised.value.facts["notices"][0]
    sync_all(alice, bob)
    assert alice.text("plan.md").count("Legal has agreed") == 1


def test_a_removal_follows_its_note_and_closes_when_the_text_is_typed_back(alice, bob):
    remove_entry(alice, bob, "plan.md", "Legal has agreed.")
    line = next(x for x in bob.text("plan.md").splitlines(keepends=True) if "Legal" in x)
    alice.rename("plan.md", "Launch")
    assert alice.sync().removals[0].paths == ("Launch.md",)
    alice.write("Launch.md", alice.text("Launch.md") + line)
    assert is_quiet(alice, bob)


def test_an_unknown_id_is_refused(alice):
    with pytest.raises(NotFound, match="None is open"):
        alice.sync(dismiss="0badc0de")


def test_a_removed_credential_is_not_restored(alice, bob):
    bob.write("plan.md", f"{PLAN}\n- 2026-01-02 [bob] {github_token()}\n- 2026-01-02 [bob] Fine.\n")
    bob.push_by_git()
    alice.sync()
    alice.write("plan.md", PLAN)
    assert github_token() not in str(alice.sync())
    alice.sync(restore=True)
    assert ("Fine." in alice.text("plan.md"), github_token() in alice.text("plan.md")) == (
        True,
        False,
    )


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Hiring is frozen.", "Hiring is frozen until March."),
        ("Hiring is frozen.", "- [x] Hiring is frozen."),
        ("\nHiring is frozen.\n", ""),
        ("We ship on Monday.", "Nobody knows when."),
        ("The budget is fixed.\n\nMarketing starts in May.\n\nHiring is frozen.", "All open."),
    ],
)
def test_ordinary_editing_stays_quiet(alice, bob, old, new):
    bob.write("plan.md", PLAN + "\nHiring is frozen.\n")
    sync_all(bob, alice)
    alice.replace("plan.md", old, new)
    assert is_quiet(alice, bob)


def test_what_a_member_does_with_their_own_words_stays_quiet(alice, bob, daily):
    before = alice.text(daily)
    alice.log("a slip")
    alice.write("plan.md", PLAN + "\nA first draft.\n")
    alice.sync()
    alice.write(daily, before)
    alice.write("plan.md", PLAN + "\nSomething else entirely.\n")
    assert is_quiet(alice, bob)
    assert bob.text(daily) == before


def test_deleting_a_note_and_moving_an_entry_stay_quiet(alice, bob):
    path = bob.capture("concept", "Fog", "It comes in autumn.").path
    bob.append("plan.md", "Legal has agreed.")
    sync_all(bob, alice)
    (alice.root / path).unlink()
    alice.write("legal.md", alice.text("plan.md").removeprefix(PLAN))
    alice.write("plan.md", PLAN)
    assert is_quiet(alice, bob)


def test_triage_undo_and_settled_conflicts_stay_quiet(alice, bob):
    bob.inbox_add("renew the domain", group=True)
    bob.replace("plan.md", "Monday", "Friday")
    bob.replace("plan.md", "in May", "in July")
    alice.replace("plan.md", "Monday", "Tuesday")
    sync_all(alice, bob)
    alice.triage(alice.inbox_list().items[0].id, "discard")
    bob.log("a slip")
    bob.undo()
    alice.write("plan.md", PLAN.replace("Monday", "Tuesday").replace("May", "July") + "\nDone.\n")
    assert is_quiet(alice, bob, alice)


@pytest.fixture
def archive(alice, bob):
    for number in range(30):
        alice.write(f"archive/{number}.md", f"---\ntags: [old]\n---\nNote {number}.\n")
    sync_all(alice, bob)
    return [f"archive/{number}.md" for number in range(30)]


@pytest.mark.parametrize("left", ["", "\n", "\0" * 30, "---\ntags: [old]\n---\n"])
def test_emptying_many_notes_is_stopped_as_deleting_them_is(alice, archive, left):
    before = alice.files()
    for path in archive:
        alice.write(path, left)
    with pytest.raises(NeedsConfirmation, match="emptied 30 of"):
        alice.sync()
    assert alice.sync(restore=True).pushed == 0
    assert alice.files() == before


def test_many_emptied_notes_that_arrive_are_reported(alice, bob, archive):
    before = bob.files()
    for path in archive:
        alice.write(path, "")
    assert alice.sync(yes=True).removals == ()
    assert "alice emptied 30 of" in bob.sync().notices[0]
    bob.sync(restore=True)
    assert is_quiet(alice)
    assert alice.files() == before


def test_small_deletions_that_arrive_together_add_up(alice, bob, archive):
    for start in range(0, 30, 5):
        for path in archive[start : start + 5]:
            (alice.root / path).unlink()
        alice.push_by_git()
    assert len(bob.sync().removals[0].paths) == 30


@needs_gits_shell
def test_a_notice_survives_the_failure_of_the_push_after_it(team, alice, bob, archive):
    shutil.rmtree(alice.root / "archive")
    alice.sync(yes=True)
    shell_script(team.remote / "hooks/pre-receive", "echo main is protected; exit 1")
    bob.log("still here")
    assert "deleted 30 of" in bob.cli("sync", "--json").json["error"]["notices"][0]


def test_a_link_that_obsidian_mends_in_anothers_entry_stays_quiet(alice, bob):
    alice.append("plan.md", "See [[Kyoto]]")
    sync_all(alice, bob)
    bob.replace("plan.md", "[[Kyoto]]", "[[The old capital of Japan]]")
    assert is_quiet(bob, alice)


def test_undo_takes_back_a_restore(alice, bob):
    decision = alice.capture("decision", "Use Postgres", "We need transactions.").path
    bob.append("plan.md", "Legal has agreed.")
    sync_all(bob, alice)
    alice.write("plan.md", PLAN)
    alice.sync()
    alice.sync(restore=True)
    alice.undo()
    assert ("Legal" in alice.text("plan.md"), decision in alice.files()) == (False, True)


def test_an_old_copy_of_a_canvas_is_reported(alice, bob):
    def canvas(*ids):
        return json.dumps({"nodes": [{"id": id, "text": f"card {id}"} for id in ids]})

    alice.write("board.canvas", canvas("1"))
    sync_all(alice, bob)
    bob.write("board.canvas", canvas("1", "2"))
    sync_all(bob, alice)
    alice.write("board.canvas", canvas("1", "3"))
    assert [each.kind for each in alice.sync().removals + bob.sync().removals] == ["old-copy"] * 2
    assert bob.sync(restore=True).removals == ()
    boards = b"".join(data for path, data in bob.files().items() if path.endswith(".canvas"))
    assert b"card 2" in boards
    assert b"card 3" in bob.files()["board.canvas"]


def test_an_old_copy_that_takes_back_a_tick_is_reported(alice, bob):
    alice.write("tasks.md", "- [ ] Pay the invoice\n")
    sync_all(alice, bob)
    bob.replace("tasks.md", "[ ]", "[x]")
    sync_all(bob, alice)
    alice.write("tasks.md", "- [ ] Pay the invoice\n- [ ] Call the bank\n")
    alice.sync()
    alice.sync(restore=True)
    assert alice.text("tasks.md") == "- [x] Pay the invoice\n- [ ] Call the bank\n"


def test_restoring_one_old_copy_does_not_repeat_the_loss_of_another(alice, bob):
    bob.write("plan.md", PLAN + "\nHiring is frozen.\n")
    sync_all(bob, alice)
    with_hiring = bob.text("plan.md")
    alice.write("plan.md", PLAN + "\nWritten for the board.\n")
    alice.append("plan.md", "Legal has agreed.")
    sync_all(alice, bob)
    bob.write("plan.md", with_hiring + "\nA thought from the train.\n")
    bob.sync()
    bob.sync(restore=True)
    for words in ("Hiring", "the board", "Legal", "the train"):
        assert bob.text("plan.md").count(words) == 1, words


def test_a_restore_keeps_a_line_that_another_clone_has_restored_meanwhile(alice, bob):
    alice.replace("plan.md", "The budget", "Legal has agreed.\n\nThe budget")
    sync_all(alice, bob)
    bob.write("plan.md", f"{PLAN}\nWritten for the board.\n")
    alice.replace("plan.md", "Marketing", "Hiring is frozen.\n\nMarketing")
    alice.sync()
    in_editor = alice.text("plan.md")
    bob.load()
    bob.commit()
    [only_bob_sees] = bob.sync().removals
    assert is_quiet(alice)
    bob.sync(restore=only_bob_sees.id)

    alice.write("plan.md", in_editor.replace("# Plan\n", "# Plan\n\nA new idea.\n"))
    [removal] = alice.sync().removals
    alice.sync(restore=removal.id)
    for words in ("Legal has agreed.", "for the board", "A new idea."):
        assert alice.text("plan.md").count(words) == 1, words


def test_with_anothers_entry_comes_back_the_rest_of_theirs_but_not_my_own(alice, bob):
    bob.write("plan.md", PLAN + "\nHiring is frozen.\n")
    bob.append("plan.md", "Legal has agreed.")
    bob.append("plan.md", "Sales has agreed.")
    sync_all(bob, alice)
    lines = alice.text("plan.md").splitlines(keepends=True)
    gone = ("Hiring", "Legal", "budget")
    alice.write("plan.md", "".join(x for x in lines if not any(word in x for word in gone)))
    sync_all(alice, bob)
    bob.sync(restore=True)
    assert [word in bob.text("plan.md") for word in gone] == [True, True, False]


def test_an_old_copy_is_reported_although_its_new_line_resembles_a_lost_one_elsewhere(alice, bob):
    bob.replace("plan.md", "The budget", "Remember to call Acme today.\n\nThe budget")
    bob.replace("plan.md", "Marketing", "Legal has agreed.\n\nMarketing")
    sync_all(bob, alice)
    alice.write("plan.md", f"{PLAN}\nRemember to call Zeta today.\n")
    assert [removal.kind for removal in alice.sync().removals] == ["old-copy"]


def test_a_new_task_that_is_ticked_and_moved_stays_quiet(alice, bob):
    bob.replace("plan.md", "The budget", "- [ ] Call Acme today\n\nThe budget")
    sync_all(bob, alice)
    alice.write("plan.md", f"{PLAN}\n- [x] Call Acme today\n")
    assert is_quiet(alice, bob)


@pytest.mark.parametrize("line", ["- 2026-03-02 [bob] Legal has agreed.", "Hiring is frozen."])
def test_a_restore_brings_back_what_was_first_committed_with_a_merge(team, alice, bob, line):
    alice.write("other.md", "Something else.\n")
    alice.sync()
    bob.commit()
    bob.git("pull", "--no-rebase", "--no-commit")
    bob.replace("plan.md", "The budget", f"{line}\n\nThe budget")
    bob.push_by_git()
    bob.append("plan.md", "Sales has agreed.")
    sync_all(bob, alice)
    carol = team.join("carol")  # Her clone has never had the version that alice goes back to.
    alice.sync()
    alice.write("plan.md", f"{PLAN}\nA thought from the train.\n")
    alice.push_by_git()
    carol.sync()
    carol.sync(restore=True)
    for words in (line, "Sales has agreed.", "from the train"):
        assert carol.text("plan.md").count(words) == 1, words


def test_a_restore_that_takes_a_settled_conflict_out_again_brings_back_its_text(alice, bob):
    alice.replace("plan.md", "Monday", "Tuesday")
    bob.replace("plan.md", "Monday", "Friday")
    sync_all(alice, bob)
    with_conflict = alice.text("plan.md")
    bob.write("plan.md", PLAN.replace("Monday", "Friday"))
    bob.append("plan.md", "Legal has agreed.")
    sync_all(bob, alice)
    alice.write("plan.md", with_conflict.replace("The budget is fixed.\n\n", ""))
    sync_all(alice, bob)
    bob.sync(restore=True)
    assert "Legal has agreed." in bob.text("plan.md")
    assert "We ship on Friday." in bob.text("plan.md")


@pytest.mark.parametrize("how", ["written", "renamed"])
def test_a_restore_leaves_out_my_own_deletion_in_a_note_whose_name_was_used_before(alice, bob, how):
    alice.write("again.md", "An earlier note of this name.\n")
    alice.sync()
    (alice.root / "again.md").unlink()
    alice.sync()
    if how == "written":
        alice.write("again.md", PLAN)
    else:
        (alice.root / "plan.md").rename(alice.root / "again.md")
    sync_all(alice, bob)
    bob.append("again.md", "Legal has agreed.")
    sync_all(bob, alice)
    alice.write("again.md", PLAN.replace("The budget is fixed.\n\n", "") + "\nA new thought.\n")
    alice.sync()
    alice.sync(restore=True)
    assert [word in alice.text("again.md") for word in ("Legal", "budget")] == [True, False]
