"""A merge by another git that leaves one side's work out, as Obsidian Git's does on a phone."""

import pytest

from chorus.errors import NotFound
from chorus.model.markdown.conflicts import Version, render
from tests.fakes import github_token
from tests.team import sync_all

PLAN = "# Plan\n\nWe ship on Monday.\n\nThe budget is fixed.\n\nMarketing starts in May.\n"


@pytest.fixture
def phone(team, alice, bob):
    """Bob's second clone, in which only plain git runs."""
    alice.write("plan.md", PLAN)
    alice.write("old.md", "An old note, which has had its day.\n")
    alice.log("began the day")
    sync_all(alice, bob)
    return team.join("bob", "phone")


def daily(member):
    return next(path for path in member.files() if path.startswith("journal/daily/2"))


def type_into_daily(phone, words="Typed on the phone."):
    phone.write(daily(phone), f"{phone.text(daily(phone))}\n{words}\n")


def everything(member):
    return b"".join(member.files().values()).decode(errors="replace")


def drop_alices_work(alice, phone):
    alice.log("picked the vendor")
    alice.append("plan.md", "Legal has agreed.")
    alice.capture("decision", "Use Postgres", "We need transactions.")
    alice.write("logo.png", b"\0logo")
    alice.sync()
    type_into_daily(phone)
    phone.merge_like_a_phone()


def assert_all_there_once(member):
    for words in (
        "picked the vendor",
        "Legal has agreed",
        "transactions",
        "\0logo",
        "on the phone",
    ):
        assert everything(member).count(words) == 1, words


@pytest.mark.parametrize("first", ["alice", "bob"])
def test_what_a_merge_dropped_comes_back_and_is_reported(alice, bob, phone, first):
    drop_alices_work(alice, phone)
    for member in (alice, bob) if first == "alice" else (bob, alice):
        synced = member.sync()
        assert "by bob dropped work of alice" in " ".join(synced.notices)
        assert synced.removals == ()
        assert_all_there_once(member)
    assert alice.sync().notices == ()


def test_it_comes_back_once_when_two_clones_notice(alice, bob, phone):
    drop_alices_work(alice, phone)
    alice.load()
    bob.load()
    bob.log("went on working")
    sync_all(alice, bob)
    assert_all_there_once(alice)
    assert alice.files() == bob.files()
    assert alice.git("log", "--format=%s").count("bring back") == 1


def test_what_is_deleted_after_it_came_back_stays_deleted(team, alice, bob, phone):
    carol = team.join("carol")
    drop_alices_work(alice, phone)
    bob.load()  # He has restored it too, and has not shared that yet.
    alice.sync()
    alice.write("plan.md", PLAN)
    (alice.root / "logo.png").unlink()
    sync_all(alice, bob, carol)
    for member in (alice, bob, carol):
        assert member.text("plan.md") == PLAN
        assert "logo.png" not in member.files()
        assert member.sync().removals == ()


def test_what_a_merge_removes_a_second_time_is_reported_and_not_brought_back(alice, phone):
    drop_alices_work(alice, phone)
    alice.sync()
    phone.merge_like_a_phone()
    [removal] = alice.sync().removals
    assert "Legal has agreed" not in everything(alice)
    assert "decisions/use-postgres.md" in removal.paths
    assert alice.sync(restore=removal.id).removals == ()
    assert_all_there_once(alice)


def test_another_accident_that_drops_newer_work_too_is_no_second_removal(alice, phone):
    drop_alices_work(alice, phone)
    alice.log("a newer line")
    alice.sync()
    type_into_daily(phone, "More typing.")
    phone.merge_like_a_phone()
    assert alice.sync().removals == ()
    assert everything(alice).count("a newer line") == 1
    assert_all_there_once(alice)


def test_an_unshared_deletion_of_what_a_merge_dropped_still_counts(alice, bob, phone):
    alice.inbox_add("renew the domain", group=True)
    sync_all(alice, bob)
    bob.triage(bob.inbox_list().items[0].id, "discard")
    phone.merge_like_a_phone()
    bob.load()
    sync_all(alice, bob)
    assert alice.inbox_list().items == ()


@pytest.mark.parametrize("first", ["the repair", "the deletion"])
def test_a_deletion_counts_though_plain_git_has_pulled_the_merge_that_dropped_it(
    alice, bob, phone, first
):
    alice.append("plan.md", "Legal has agreed.")
    sync_all(alice, bob)
    type_into_daily(phone)
    phone.merge_like_a_phone()
    alice.write("plan.md", PLAN)
    bob.write("other.md", "Bob has a merge of his own.\n")
    for member in (alice, bob):
        member.commit()
        member.git("pull", "--no-rebase", "--no-edit")
    if first == "the deletion":
        bob.load()  # This repairs the merge, and pushes nothing.
        alice.git("push")
    sync_all(bob, alice, bob)
    assert "Legal has agreed" not in everything(alice) + everything(bob)


def test_what_came_back_and_went_again_is_reported_once_to_a_clone_that_comes_late(
    team, alice, bob, phone
):
    late = team.join("carol")
    alice.append("plan.md", "Legal has agreed.")
    alice.sync()
    type_into_daily(phone)
    phone.merge_like_a_phone()
    sync_all(alice, bob)
    bob.write("plan.md", f"{PLAN}\nWritten for the board.\n")
    [removal] = bob.sync().removals
    assert late.sync().removals == (removal,)
    bob.sync(dismiss=removal.id)
    assert late.sync().removals == ()


def test_a_passage_that_both_changed_is_reported_and_the_entry_below_comes_back(alice, bob, phone):
    alice.replace("plan.md", "in May", "in June")
    alice.replace("plan.md", "Monday", "Tuesday")
    alice.append("plan.md", "Legal has agreed.")
    alice.sync()
    phone.replace("plan.md", "in May", "in July")
    phone.merge_like_a_phone()
    [removal] = alice.sync().removals
    assert bob.sync().removals == (removal,)
    text = alice.text("plan.md")
    found = [words in text for words in ("Tuesday", "Legal", "July", "June", "[!conflict]")]
    assert found == [True, True, True, False, False]

    assert bob.sync(restore=True).conflicts == ("plan.md",)
    assert alice.sync().removals == ()
    assert [alice.text("plan.md").count(words) for words in ("June", "July", "Legal")] == [1, 1, 1]
    with pytest.raises(NotFound, match="restored already"):
        alice.sync(restore=removal.id)


def test_dropped_deletions_and_renames_are_made_again(alice, phone):
    alice.inbox_add("renew the domain", group=True)
    alice.sync()
    phone.git("pull")
    alice.triage(alice.inbox_list().items[0].id, "discard")
    alice.rename("plan.md", "Launch")
    (alice.root / "old.md").unlink()
    alice.sync()
    phone.replace("plan.md", "fixed", "fixed at ten")
    phone.merge_like_a_phone()
    alice.sync()
    assert alice.inbox_list().items == ()
    assert {"plan.md", "old.md"}.isdisjoint(alice.files())
    assert "fixed at ten" in alice.text("Launch.md")


def test_a_day_that_both_began_keeps_both_texts(alice, phone):
    alice.on("2031-05-05").log("the first line")
    alice.sync()
    phone.write("journal/daily/2031-05-05.md", "Thoughts on the train.\n")
    phone.merge_like_a_phone()
    assert alice.sync().removals == ()
    text = alice.text("journal/daily/2031-05-05.md")
    assert (text.count("the first line"), text.count("on the train")) == (1, 1)


def test_credentials_and_private_files_do_not_come_back(alice, bob, phone):
    alice.write("plan.md", f"{PLAN}\nThe key is {github_token()}\n\nLegal has agreed.\n")
    alice.write("private/diary.md", "My own.\n")
    alice.write("keys.txt", github_token())
    alice.git("add", "--force", "private")
    alice.push_by_git()
    phone.merge_like_a_phone()
    assert "revoke" in " ".join(bob.sync().notices)
    bob.sync(restore=True)
    assert "Legal has agreed." in bob.text("plan.md")
    assert github_token() not in everything(bob)
    assert "private/diary.md" not in bob.files()


def test_no_line_of_a_dropped_paragraph_with_a_credential_comes_back(alice, bob, phone):
    secret = f"The key is {github_token()}\nand it goes on with xyzzy.\n"
    alice.write("plan.md", f"{PLAN}\n{secret}\nLegal has agreed.\n")
    alice.push_by_git()
    phone.merge_like_a_phone()
    bob.sync()
    assert bob.text("plan.md").removeprefix(PLAN).strip() == "Legal has agreed."


def test_two_phones_that_drop_each_others_work_lose_nothing(team, alice, phone):
    tablet = team.join("bob", "tablet")
    alice.log("seen by the tablet")
    alice.sync()
    tablet.git("pull")
    type_into_daily(phone)
    phone.merge_like_a_phone()
    alice.load()
    type_into_daily(tablet, "Written on a tablet, at home.")
    tablet.merge_like_a_phone()
    alice.sync()
    for words in ("seen by the tablet", "Typed on the phone", "Written on a tablet"):
        assert everything(alice).count(words) == 1


@pytest.mark.parametrize("state", ["pulled", "committed", "unfinished"])
def test_a_merge_that_plain_git_brought_into_the_clone_is_repaired(alice, bob, phone, state):
    if state == "pulled":
        drop_alices_work(alice, phone)
        bob.git("pull")
    else:
        alice.log("picked the vendor")
        alice.sync()
        type_into_daily(bob)
        bob.commit()
        bob.git("fetch")
        bob.git("merge", "-s", "ours", "--no-commit", "origin/main")
        if state == "committed":
            bob.commit()
    sync_all(bob, alice)
    assert everything(alice).count("picked the vendor") == 1


def test_a_clean_merge_and_a_conflict_settled_by_hand_stay_quiet(alice, phone):
    alice.replace("plan.md", "Monday", "Tuesday")
    alice.log("moved the launch")
    alice.sync()
    phone.replace("plan.md", "Monday", "Friday")
    type_into_daily(phone)
    phone.commit()
    phone.git("pull", check=False)
    phone.write("plan.md", PLAN.replace("We ship on Monday.", "The date is open again."))
    phone.push_by_git()
    synced = alice.sync()
    assert (synced.notices, synced.removals) == ((), ())
    assert "Tuesday" not in alice.text("plan.md")


def test_a_new_member_takes_old_merges_as_settled(team, alice, phone):
    drop_alices_work(alice, phone)
    assert "Legal has agreed" not in everything(team.join("carol"))


def test_a_shallow_clone_repairs_a_merge_that_starts_below_its_cut(team, alice, phone):
    alice.log("first")
    alice.append("plan.md", "Legal has agreed.")
    alice.sync()
    carol = team.join_shallow("carol")
    phone.merge_like_a_phone()
    sync_all(carol, alice)
    assert alice.text("plan.md").count("Legal has agreed") == 1


def test_the_audit_names_the_merge(alice, phone):
    start = alice.git("rev-parse", "HEAD")
    drop_alices_work(alice, phone)

    def findings(member):
        linted = member.lint(commits=f"{start}..HEAD")
        return {(f.path, f.severity) for f in linted.findings if f.rule == "dropped-work"}

    assert ("plan.md", "error") in findings(phone)
    alice.sync()
    assert {severity for _, severity in findings(alice)} == {"warning"}


def test_markers_that_a_phone_commits_again_and_again_are_merged_whole(alice, phone):
    for number in range(3):
        alice.log(f"line number {number}")
        alice.sync()
        type_into_daily(phone, f"On the train, thought {number}.")
        phone.commit()
        phone.git("-c", "merge.union.driver=git merge-file %A %O %B", "pull", check=False)
        phone.push_by_git()
        alice.sync()
    text = alice.text(daily(alice))
    assert [text.count(f"{words} {n}") for words in ("number", "thought") for n in range(3)] == [
        1
    ] * 6
    assert [mark for mark in ("<<<<", "====", ">>>>") if mark in text] == []


def test_a_dropped_tick_comes_back(alice, phone):
    alice.write("tasks.md", "- [ ] Pay the invoice\n")
    sync_all(alice, phone)
    alice.replace("tasks.md", "[ ]", "[x]")
    alice.sync()
    type_into_daily(phone)
    phone.merge_like_a_phone()
    alice.sync()
    assert alice.text("tasks.md") == "- [x] Pay the invoice\n"


def test_a_repair_does_not_repeat_what_an_old_copy_took_out(alice, bob, phone):
    bob.write("plan.md", PLAN + "\nHiring is frozen.\n")
    sync_all(bob, alice, phone)
    alice.write("plan.md", PLAN + "\nWritten for the board.\n")
    alice.sync()
    type_into_daily(phone)
    phone.merge_like_a_phone()
    bob.sync()
    assert [bob.text("plan.md").count(words) for words in ("Hiring", "the board")] == [1, 1]


def test_two_reports_of_the_same_text_are_restored_together(alice, bob, phone):
    alice.append("plan.md", "Legal has agreed.")
    for words in ("Once.", "Twice."):
        alice.sync()
        type_into_daily(phone, words)
        phone.merge_like_a_phone()
    assert "has restored" not in " ".join(bob.sync().notices)
    assert bob.sync(restore=True).removals == ()
    assert bob.text("plan.md").count("Legal has agreed") == 1


def test_a_restored_conflict_names_who_wrote_each_version(team, alice, bob, phone):
    carol = team.join("carol")
    sync_all(carol, alice, phone)
    alice.replace("plan.md", "Monday", "Tuesday")
    alice.sync()
    phone.replace("plan.md", "Monday", "Friday")
    phone.merge_like_a_phone()
    carol.sync()
    carol.sync(restore=True)
    assert "[!conflict] alice and bob " in carol.text("plan.md")


def test_a_deletion_that_a_phone_drops_twice_is_made_again_each_time(alice, phone):
    alice.replace("plan.md", "The budget is fixed.\n\n", "")
    for words in ("Once.", "Twice."):
        alice.log(f"said {words}")
        alice.sync()
        type_into_daily(phone, words)
        phone.merge_like_a_phone()
    alice.sync()
    assert "budget" not in alice.text("plan.md")


@pytest.mark.parametrize("is_repaired_between", [True, False])
def test_work_that_one_phone_drops_and_another_brings_back_survives_a_third_merge(
    team, alice, bob, is_repaired_between
):
    """No commit in the third merge's range wrote that work. The second merge only kept it."""
    alice.write("Plan.md", "Intro.\n\n- order chairs\n")
    alice.write("Old.md", "Obsolete.\n")
    alice.sync()
    first_phone, second_phone = team.join("bob", "first"), team.join("alice", "second")
    alice.replace("Plan.md", "- order chairs\n", "")
    (alice.root / "Old.md").unlink()
    alice.append("Plan", "The lease is signed.")
    new = alice.capture("company", "Acme", "Pays net 30.").path
    alice.sync()
    second_phone.git("pull", "--ff-only")

    first_phone.write("One.md", "Typed on the first phone.\n")
    first_phone.merge_like_a_phone()
    if is_repaired_between:
        alice.sync()
    second_phone.write("Two.md", "Typed on the second phone.\n")
    second_phone.merge_like_a_phone()
    alice.sync()
    first_phone.write("Three.md", "Typed on the first phone again.\n")
    first_phone.merge_like_a_phone()
    if alice.sync().removals:
        alice.sync(restore=True)

    assert "The lease is signed." in alice.text("Plan.md")
    assert "order chairs" not in alice.text("Plan.md")
    assert {new, "One.md", "Two.md", "Three.md"} <= alice.files().keys()
    assert "Old.md" not in alice.files()


def test_a_line_that_became_a_version_of_a_conflict_was_not_removed(team, alice, bob, phone):
    carol = team.join("carol")
    sync_all(carol, alice, bob, phone)
    alice.replace("plan.md", "Monday", "Tuesday")
    alice.sync()
    phone.write("One.md", "Typed on the phone.\n")
    phone.commit()
    phone.git("fetch")
    phone.git("merge", "-s", "ours", "--no-edit", "origin/main")  # It is not pushed yet.
    carol.replace("plan.md", "Monday", "Friday")
    carol.sync()
    phone.merge_like_a_phone()
    if bob.sync().removals:
        bob.sync(restore=True)
    text = bob.text("plan.md")
    assert [text.count(day) for day in ("Monday", "Tuesday", "Friday")] == [0, 1, 1]


def test_a_triaged_item_stays_out_although_the_one_in_its_place_was_triaged_too(alice, bob, phone):
    def inbox(*items):
        alice.write(path, "".join(f"- 2026-01-02 09:00 [alice] Call {item}\n" for item in items))
        alice.sync()

    path = "inbox/captures/group.md"
    inbox("Acme")
    phone.git("pull", "--ff-only")
    inbox("Zeta")
    phone.write("One.md", "Typed on the phone.\n")
    phone.commit()
    phone.git("fetch")
    phone.git("merge", "-s", "ours", "--no-edit", "origin/main")  # It is not pushed yet.
    alice.write(path, "- 2026-01-02 09:05 [alice] Order chairs\n")
    alice.sync()
    phone.merge_like_a_phone()
    bob.sync()
    assert bob.text(path).strip() == "- 2026-01-02 09:05 [alice] Order chairs"


def test_an_entry_that_was_changed_and_changed_back_stays(alice, bob, phone):
    entry = "- 2026-01-02 [alice] Ship {}.\n".format
    alice.write("log.md", entry("Friday"))
    alice.sync()
    phone.git("pull", "--ff-only")
    alice.write("log.md", entry("Monday"))
    alice.sync()
    phone.write("One.md", "Typed on the phone.\n")
    phone.merge_like_a_phone()
    for day in ("Monday", "Friday"):
        phone.write("log.md", entry(day))
        phone.push_by_git()
    alice.sync()
    assert alice.text("log.md") == entry("Friday")


def test_paragraphs_that_went_into_a_dropped_conflict_do_not_stand_beside_it(alice, bob, phone):
    passage = "We ship on Monday.\n\nThe budget is fixed.\n"
    versions = [Version("alice", "We wait for legal.\n"), Version("bob", passage)]
    with_conflict = PLAN.replace(f"{passage}\n", "") + "\n" + render(versions)
    alice.write("plan.md", with_conflict)
    alice.sync()
    type_into_daily(phone)
    phone.merge_like_a_phone()
    sync_all(bob, alice)
    assert alice.text("plan.md") == with_conflict


def test_a_deleted_line_that_one_phone_kept_and_another_dropped_stays_deleted(team, alice, bob):
    alice.write("todo.md", "- Pay the rent.\n")
    sync_all(alice, bob)
    second_phone = team.join("bob", "second phone")
    alice.write("todo.md", "- Pay the rent.\n- Order more fuel.\n")
    alice.sync()
    first_phone = team.join("alice", "first phone")
    alice.write("todo.md", "- Pay the rent.\n")
    alice.write("other.md", "The first phone drops this too.\n")
    alice.sync()
    for phone in (first_phone, second_phone):
        phone.write(f"{phone.name}.md", "Typed on a phone.\n")
        phone.merge_like_a_phone()
    sync_all(alice, bob)
    assert bob.text("todo.md") == "- Pay the rent.\n"
    assert {"alice.md", "bob.md", "other.md"} <= set(bob.files())


def test_a_dropped_line_does_not_replace_those_that_another_merge_dropped_in_its_place(
    team, alice, bob
):
    alice.write("todo.md", "- Pay the rent.\n")
    sync_all(alice, bob)
    first_phone, second_phone = team.join("alice", "first phone"), team.join("bob", "second phone")
    alice.write("todo.md", "- Pay the rent.\n- Order more fuel.\n")
    alice.sync()
    second_phone.write("bob.md", "Typed on a phone.\n")
    second_phone.commit()
    second_phone.git("pull", "--no-rebase", "--no-edit", "-s", "ours")
    first_phone.write("alice.md", "Typed on a phone.\n")
    first_phone.merge_like_a_phone()
    first_phone.write("todo.md", "- Pay the rent.\n- Book a hall.\n")
    first_phone.push_by_git()
    second_phone.merge_like_a_phone()
    result = alice.sync()
    assert sorted(alice.text("todo.md").splitlines()) == [
        "- Book a hall.",
        "- Order more fuel.",
        "- Pay the rent.",
    ]
    assert not result.removals


def test_a_dropped_line_comes_back_though_its_twin_was_deleted(team, alice, bob):
    alice.write("todo.md", "## Monday\n\n- Pay the rent.\n\n## Tuesday\n\n- Call Acme.\n")
    sync_all(alice, bob)
    phone = team.join("bob", "phone")
    alice.replace("todo.md", "rent.\n", "rent.\n- Water the plants.\n")
    alice.replace("todo.md", "Acme.\n", "Acme.\n- Water the plants.\n")
    alice.sync()
    alice.replace("todo.md", "rent.\n- Water the plants.\n", "rent.\n")
    alice.sync()
    wanted = alice.text("todo.md")
    bob.write("bob.md", "Typed at a desk.\n")
    bob.commit()
    bob.git("pull", "--no-rebase", "--no-edit")
    bob.git("push")
    phone.write("phone.md", "Typed on a phone.\n")
    phone.merge_like_a_phone()
    alice.sync()
    assert alice.text("todo.md") == wanted


INBOX = "inbox/captures/group.md"


def drop_two_items(alice, phone):
    for words in ("renew the domain", "order chairs"):
        alice.inbox_add(words, group=True)
    alice.sync()
    phone.merge_like_a_phone()


def delete_item(member, words):
    lines = member.text(INBOX).splitlines(keepends=True)
    member.write(INBOX, "".join(line for line in lines if words not in line))


def items(member):
    return [item.text for item in member.inbox_list().items]


@pytest.mark.parametrize("joins", ["who deleted", "who repaired"])
def test_a_repair_that_knew_nothing_of_a_deletion_does_not_make_it_a_loss(
    team, alice, bob, phone, joins
):
    late = team.join("carol")
    bob.inbox_add("renew the domain", group=True)
    bob.sync()
    phone.merge_like_a_phone()
    delete_item(bob, "renew")
    bob.commit()
    if joins == "who deleted":
        alice.sync()
        bob.git("pull", "--no-rebase", "--no-edit")
        bob.git("push")
    else:
        alice.load()
        bob.git("pull", "--no-rebase", "--no-edit", "-X", "ours")
        bob.git("push")
        alice.git("pull", "--no-rebase", "--no-edit", check=False)
    for member in (alice, bob, late, alice):
        assert member.sync().removals == ()
    assert items(alice) == items(bob) == items(late) == []


@pytest.mark.parametrize("seen_first", [False, True])
def test_others_learn_of_a_deletion_although_a_merge_had_just_dropped_the_same_line(
    team, alice, bob, phone, seen_first
):
    late = team.join("carol")
    drop_two_items(alice, phone)
    alice.sync()
    delete_item(alice, "renew")
    phone.merge_like_a_phone()  # What is dropped a second time does not come back by itself.
    if seen_first:
        bob.sync()
    sync_all(alice, bob, late)
    assert items(alice) == []
    late.sync(restore=True)
    sync_all(alice, bob, late)
    assert items(alice) == items(bob) == ["order chairs"]
    assert bob.sync().removals == ()


@pytest.mark.parametrize("seen_first", [False, True])
def test_a_deletion_of_one_line_reaches_the_others_while_the_rest_of_a_merge_is_repaired(
    team, alice, bob, phone, seen_first
):
    alice.inbox_add("order chairs", group=True)
    sync_all(alice, bob, phone)
    alice.inbox_add("renew the domain", group=True)
    alice.sync()
    phone.merge_like_a_phone()
    alice.append("plan.md", "Legal has agreed.")
    alice.write("old.md", "The phone takes this one.\n")
    alice.sync()
    delete_item(alice, "renew")
    phone.write("old.md", alice.text("old.md"))
    phone.merge_like_a_phone()
    if seen_first:
        bob.sync()
    for member in (alice, bob, alice):
        assert member.sync().removals == ()
        assert items(member) == ["order chairs"]
        assert member.text("plan.md").count("Legal has agreed") == 1


def test_a_merge_that_is_repaired_already_has_none_of_its_deletions_repeated(alice, bob, phone):
    before = "# Plan\n\nWe ship on Monday.\n\nLegal has agreed.\n\nHiring is frozen.\n"
    alice.write("steps.md", before)
    sync_all(alice, bob, phone)
    alice.replace("steps.md", "Legal has agreed.\n\n", "")
    alice.sync()
    phone.merge_like_a_phone()
    bob.sync()
    assert "Legal" not in bob.text("steps.md")
    bob.write("steps.md", before)
    bob.sync()
    alice.replace("steps.md", "We ship on Monday.\n\n", "")
    sync_all(alice, bob)
    assert bob.text("steps.md") == "# Plan\n\nLegal has agreed.\n\nHiring is frozen.\n"


def test_an_old_copy_is_reported_again_when_a_repair_repeats_what_it_took_out(
    team, alice, bob, phone
):
    bob.write("plan.md", PLAN + "\nHiring is frozen.\n")
    sync_all(bob, alice, phone)
    alice.write("plan.md", PLAN + "\nWritten for the board.\n")
    [removal] = alice.sync().removals
    carol = team.join("carol")  # Her clone has not seen the save, so she takes it for a deletion.
    type_into_daily(phone)
    phone.merge_like_a_phone()
    alice.load()
    assert "Hiring" in alice.text("plan.md")
    assert "looks like an old copy" not in alice.cli("load").out

    carol.sync()
    synced = alice.sync()

    assert "Hiring" not in alice.text("plan.md")
    assert synced.removals == (removal,)
    assert removal.id in " ".join(synced.notices)
    assert alice.sync(restore=removal.id).removals == ()
    carol.sync()
    assert [carol.text("plan.md").count(words) for words in ("Hiring", "the board")] == [1, 1]


@pytest.mark.parametrize("later", ["# Plan\n\nIt is all off.\n", None])
def test_an_old_copy_whose_text_came_back_is_not_reported_when_someone_deletes_that(
    alice, bob, phone, later
):
    bob.write("plan.md", PLAN + "\nHiring is frozen.\n")
    sync_all(bob, alice, phone)
    alice.write("plan.md", PLAN + "\nWritten for the board.\n")
    [removal] = alice.sync().removals
    type_into_daily(phone)
    phone.merge_like_a_phone()
    sync_all(alice, bob)
    with pytest.raises(NotFound):
        alice.sync(restore=removal.id)
    if later:
        bob.write("plan.md", later)
    else:
        (bob.root / "plan.md").unlink()
    assert bob.sync().removals == alice.sync().removals == ()


def test_an_entry_that_came_back_twice_stays_when_somebody_deletes_one_copy(alice, bob, phone):
    entry = "- 2026-01-02 [bob] Legal has agreed.\n"
    alice.write("plan.md", f"{PLAN}\n{entry}")
    alice.sync()
    phone.merge_like_a_phone()
    bob.load()
    phone.write("plan.md", PLAN.replace("\nWe ship", f"\n{entry}\nWe ship"))
    phone.push_by_git()
    bob.git("pull", "--no-rebase", "--no-edit")
    bob.replace("plan.md", f"\n{entry}\nWe ship", "\nWe ship")
    sync_all(bob, alice)
    assert alice.text("plan.md") == f"{PLAN}\n{entry}"


def test_a_deletion_stays_when_git_joins_two_repairs_and_sync_merges_again(team, alice, bob, phone):
    carol = team.join("carol")
    drop_two_items(alice, phone)
    alice.load()
    delete_item(alice, "renew")
    alice.inbox_add("pay the rent", group=True)
    bob.sync()
    alice.git("pull", "--no-rebase", "--no-edit", check=False)
    carol.inbox_add("book a hall", group=True)
    sync_all(carol, alice, bob)
    assert sorted(items(bob)) == ["book a hall", "order chairs", "pay the rent"]


def test_a_deletion_stays_when_a_phone_has_kept_the_entry_that_another_dropped(
    team, alice, bob, phone
):
    bob.inbox_add("renew the domain", group=True)
    sync_all(bob, alice)
    other_phone = team.join("alice", "other phone")
    phone.merge_like_a_phone()
    other_phone.write("typed.md", "Typed on a phone.\n")
    other_phone.commit()
    other_phone.git("pull", "--no-rebase", "--no-edit", "-s", "ours")
    delete_item(bob, "renew")
    bob.sync()
    other_phone.merge_like_a_phone()
    assert "deleted it again" in " ".join(alice.sync().notices)
    bob.sync()
    assert items(alice) == items(bob) == []


def pull_and_push(member):
    member.commit()
    member.git("pull", "--no-rebase", "--no-edit")
    member.git("push")


@pytest.mark.parametrize("was_dropped", [False, True])
def test_a_new_entry_stays_when_git_merges_it_with_the_deletion_of_its_twin(
    alice, bob, phone, was_dropped
):
    entry = "- 2026-01-02 [bob] Restarted.\n"
    note = f"# Servers\n\n## A\n\n- Debian\n{entry}\n## B\n\n- Ubuntu\n"
    bob.write("servers.md", note)
    sync_all(bob, alice, phone)
    bob.write("servers.md", note + entry)
    bob.sync()
    if was_dropped:
        phone.merge_like_a_phone()
        alice.sync()
    phone.replace("servers.md", entry, "")
    pull_and_push(phone)
    alice.sync()
    assert alice.text("servers.md") == note.replace(entry, "") + entry


@pytest.mark.parametrize("joined_by", ["sync", "git"])
def test_a_deletion_stays_when_only_a_phones_merge_has_kept_the_entry(team, alice, bob, joined_by):
    sync_all(alice, bob)
    dropping, keeping = team.join("alice", "first phone"), team.join("bob", "second phone")
    before = alice.text(INBOX)
    alice.inbox_add("renew the domain", group=True)
    alice.sync()
    keeping.git("pull")
    dropping.write("first.md", "Typed on a phone.\n")
    dropping.merge_like_a_phone()
    alice.write(INBOX, before)
    alice.commit()
    alice.git("pull", "--no-rebase", "--no-edit")
    keeping.write("second.md", "Typed on a phone.\n")
    keeping.merge_like_a_phone()
    if joined_by == "git":
        alice.git("pull", "--no-rebase", "--no-edit")
    sync_all(alice, bob)
    assert "renew the domain" not in bob.text(INBOX)
    assert {"first.md", "second.md"} <= set(bob.files())


def test_a_clone_that_comes_late_does_not_undo_a_restore(alice, bob, phone):
    for number in range(15):
        alice.write(f"notes/{number}.md", f"Note number {number}.\n")
    sync_all(alice, bob, phone)
    alice.inbox_add("renew the domain", group=True)
    alice.sync()
    phone.merge_like_a_phone()
    alice.sync()
    pull_and_push(phone)
    alice.sync()
    phone.git("rm", "-rq", "notes", INBOX)
    phone.push_by_git()
    assert alice.sync(restore=True).removals == ()
    sync_all(bob, alice)
    assert items(alice) == items(bob) == ["renew the domain"]


def test_a_note_that_was_deleted_and_edited_keeps_its_repaired_entry(alice, bob, phone):
    alice.append("plan.md", "Legal has agreed.")
    alice.sync()
    phone.merge_like_a_phone()
    alice.load()
    (alice.root / "plan.md").unlink()
    alice.commit()
    bob.sync()
    alice.git("pull", "--no-rebase", "--no-edit", check=False)
    sync_all(alice, bob)
    assert "Legal has agreed" in bob.text("plan.md")


def test_deleting_a_note_that_then_stays_brings_back_nothing(alice, phone):
    alice.append("plan.md", "Legal has agreed.")
    alice.sync()
    phone.merge_like_a_phone()
    alice.sync()
    (alice.root / "plan.md").unlink()
    phone.replace("plan.md", "Monday", "Friday")
    phone.merge_like_a_phone()
    alice.sync()
    assert alice.text("plan.md") == PLAN.replace("Monday", "Friday")
