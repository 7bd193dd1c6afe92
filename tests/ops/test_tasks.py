from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chorus.errors import InvalidNote, NotFound, NotOwner, SecretFound, UsageError
from chorus.model.markdown.conflicts import Version, render
from chorus.model.note import Note
from chorus.model.tasks.assignees import assignees, task_id
from chorus.model.tasks.editing import assigned, ticked
from chorus.ops.tasks.add import tasks_in
from tests.team import sync_all

MEMBERS = {"alice", "bob", "carol", "mary-jane"}


def only_task(line):
    [task] = tasks_in(Note("n.md", line))
    return task


def id_of(task):
    return task_id("n.md", task.key, task.namings, MEMBERS)


@pytest.mark.parametrize(
    ("words", "names", "handed_to_carol"),
    [
        ("Pay @bob", ["bob"], "Pay @carol"),
        ("@Bob pay", ["bob"], "@carol pay"),
        ("Bob: ask @alice", ["bob"], "Carol: ask @alice"),
        ("**Bob:** pay", ["bob"], "**Carol:** pay"),
        ("Mary Jane: pay", ["mary-jane"], "Carol: pay"),
        ("Bob and Alice: pay", ["bob", "alice"], "Carol: pay"),
        ("[[people/bob|Robert]]: pay", ["bob"], "Carol: pay"),
        ("Pay @bob and @alice #ops", ["bob", "alice"], "Pay @carol #ops"),
        ("Pay (assignee:: [[bob]]) @alice", ["bob"], "Pay [assignee:: carol] @alice"),
        ("Ask @bob to pay", ["bob"], "Ask @bob to pay @carol"),
        ("Ask @bob: is it safe?", ["bob"], "Ask @bob: is it safe? @carol"),
        ("Talk to @bob", ["bob"], "Talk to @bob [assignee:: carol]"),
        ("Acme: pay 🔁 every week ⏫ 📅 2026-03-05 ^a1", [], None),
        ("Mail me@bob.org about `@bob` and @bob/tools", [], None),
        ("Pay @bobby", [], "Pay @bobby @carol"),
        ("Pay [assignee:: Dana] @bob", [], "Pay [assignee:: carol] @bob"),
    ],
)
def test_whom_a_task_is_for_and_how_it_is_handed_on(words, names, handed_to_carol):
    task = only_task(f"- [ ] {words}\n")
    assert assignees(task.namings, MEMBERS) == names
    after = assigned(words, "carol", MEMBERS)
    assert after == (handed_to_carol or after)
    assert assignees(only_task(f"- [ ] {after}\n").namings, MEMBERS) == ["carol"]
    assert id_of(only_task(f"- [ ] {after}\n")) == id_of(task)


PIECES = (
    "pay|Bob:|Acme:|@bob|@dana|and|to|#ops|📅 2026-03-05|[due:: 2026-03-05]|[assignee:: bob]"
    "|`@alice`|🔁 every day|⏫|[[Plan]]|支払う|,|\n  more"
)


@settings(max_examples=200)
@given(st.lists(st.sampled_from(PIECES.split("|")), max_size=6), st.sampled_from(["\n", "\r\n"]))
def test_an_id_survives_ticking_and_assigning(pieces, newline):
    words = " ".join(["Send" if len(pieces) % 2 else "Bob: send", *pieces]).replace("\n", newline)
    body = f"- [ ] {words}{newline}"
    task = only_task(body)
    done = only_task(ticked(body, task.statement, date(2026, 3, 6)))
    handed = only_task(f"- [ ] {assigned(words, 'carol', MEMBERS)}{newline}")
    assert (done.is_open, done.closed_on, done.due) == (False, date(2026, 3, 6), task.due)
    assert assignees(done.namings, MEMBERS) == assignees(task.namings, MEMBERS)
    assert assignees(handed.namings, MEMBERS) == ["carol"]
    assert id_of(done) == id_of(handed) == id_of(task)


MINUTES = """\
# Minutes

- [ ] Bob: send the invoice 📅 2026-03-05 ^pay
- [/] Book a room [assignee:: alice] [due:: 2026-02-01]
- [x] Old work @bob ✅ 2026-01-02
- [-] Given up
- [ ] ~~Struck by hand~~ @bob
- [ ] Acme: call
- [ ] Globex: call

> [!todo]
> 1. [ ] Quoted

```
- [ ] In code
```

%%
- [ ] In a comment
%%
"""


def test_the_checkboxes_that_people_write_are_the_tasks(alice, bob):
    alice.write("Minutes.md", "\ufeff" + MINUTES.replace("\n", "\r\n"))
    alice.write("Templates/Meeting.md", "- [ ] Pattern\n")
    alice.write("Wrong.md", "---\nstatus: retracted\n---\n- [ ] Retracted\n")
    sync_all(alice, bob)
    tasks = bob.on("2026-03-01").task_list().tasks
    assert [(t.text, t.assignee, t.due, t.overdue, t.line) for t in tasks] == [
        ("Book a room", "alice", date(2026, 2, 1), True, 4),
        ("send the invoice", "bob", date(2026, 3, 5), False, 3),
        ("Acme: call", None, None, False, 8),
        ("Globex: call", None, None, False, 9),
        ("Quoted", None, None, False, 12),
    ]
    assert [t.id for t in alice.task_list().tasks] == [t.id for t in tasks]
    assert {t.author for t in tasks} == {"alice"}
    assert {(t.text, t.cancelled) for t in bob.task_list(done=True).tasks} == {
        ("Old work", False),
        ("Given up", True),
    }
    assert [t.text for t in bob.task_list(assignee="me").tasks] == ["send the invoice"]
    assert len(bob.on("2026-03-01").task_list(overdue=True).tasks) == 1

    before = bob.text("Minutes.md")
    bob.on("2026-03-02").task_done(tasks[0].id)
    bob.on("2026-03-02").task_done(tasks[1].id[:5])
    bob.task_assign(tasks[3].id, "@Alice")
    assert bob.text("Minutes.md") == (
        before.replace("[/] Book", "[x] Book")
        .replace("2026-02-01]", "2026-02-01] [completion:: 2026-03-02]")
        .replace("[ ] Bob:", "[x] Bob:")
        .replace(" ^pay", " ✅ 2026-03-02 ^pay")
        .replace("Globex: call", "Globex: call @alice")
    )


def test_a_question_is_asked_handed_on_and_answered(team, alice, bob):
    carol = team.join("carol")
    asked = alice.on("2026-03-02").task_add("Which region?", assignee="bob", due="5 March 2026")
    assert not alice.task_add("Which region?", assignee="bob", due="2026-03-05").changed
    assert "- [ ] 2026-03-02 [alice] Which region? @bob 📅 2026-03-05\n" in alice.text(asked.path)
    sync_all(alice, bob)
    assert bob.task_assign(asked.id, "carol").id == asked.id
    sync_all(bob, carol)
    assert carol.on("2026-03-03").task_done(asked.id, "eu-west-1").changed
    assert not carol.on("2026-03-03").task_done(asked.id, "eu-west-1").changed
    sync_all(carol, alice)
    assert alice.text(asked.path).endswith(
        "- [x] 2026-03-02 [alice] Which region? @carol 📅 2026-03-05 ✅ 2026-03-03\n"
        "- 2026-03-03 [carol] Reply to @alice on “Which region?”: eu-west-1\n"
    )
    [task] = alice.task_list(done=True).tasks
    assert (task.id, task.reply, task.reply_by) == (asked.id, "eu-west-1", "carol")
    assert alice.lint(commits="HEAD~3..HEAD", strict=True).findings == ()


def test_the_reply_to_a_typed_task_goes_to_whoever_typed_it(team, alice, bob):
    carol = team.join("carol")
    bob.write("Plan.md", "# Plan\n")
    sync_all(bob, alice)
    alice.write("Plan.md", "# Plan\n\n- [ ] Bob: is staging up?\n")
    sync_all(alice, bob)
    task = bob.task_assign(bob.task_list().tasks[0].id, "carol")
    sync_all(bob, carol)
    carol.task_done(task.id, "Yes")
    assert "Reply to @alice" in carol.text("Plan.md")


def test_a_task_is_mine_unless_its_words_name_someone(alice, bob):
    alice.capture("project", "Apollo", "## Next\n\n- [ ] First\n\n## Notes\n\nText.")
    assert alice.task_add("- [ ] Pay", note="Apollo#Next").assignee == "alice"
    assert alice.task_add("Bob: pay").assignee == "bob"
    assert alice.task_add("Ask @bob", assignee="alice").assignee == "alice"
    assert "[alice] Pay @alice\n\n## Notes" in alice.text("projects/apollo.md")
    assert "Ask @bob [assignee:: alice]" in alice.text("inbox/tasks.md")


def test_the_tasks_plugins_own_settings_are_followed(alice):
    settings = '{"globalFilter": "#task", "taskFormat": "dataview"}'
    alice.write(".obsidian/plugins/obsidian-tasks-plugin/data.json", settings)
    path = alice.task_add("Pay", due="2026-03-05").path
    assert alice.text(path).endswith("Pay @alice #task [due:: 2026-03-05]\n")


def test_a_retracted_or_replaced_task_and_a_rollups_copy_are_none(alice):
    alice.task_add("Pay Acme")
    alice.task_add("Call Dana")
    alice.forget("inbox/tasks.md", text="Pay Acme")
    alice.append("inbox/tasks.md", "- [ ] Call Erin", replaces="Call Dana")
    alice.append(alice.log("start").path, "- [ ] Logged")
    alice.rollup("week")
    assert sorted(task.text for task in alice.task_list().tasks) == ["Call Erin", "Logged"]


def test_bad_input_writes_nothing(alice, bob):
    bob.save("Work", "- [ ] @alice look at this")
    sync_all(bob, alice)
    [theirs] = alice.task_list().tasks
    mine = alice.task_add("Pay").id
    before = alice.files()
    for error, call in [
        (UsageError, lambda: alice.task_add("x", assignee="bbo")),
        (UsageError, lambda: alice.task_add("x", due="2026-02-30")),
        (UsageError, lambda: alice.task_add("x 📅 2026-01-01", due="2026-01-02")),
        (UsageError, lambda: alice.task_add(" ")),
        (UsageError, lambda: alice.task_assign(mine, "nobody")),
        (UsageError, lambda: alice.task_list(assignee="nobody")),
        (NotFound, lambda: alice.task_add("x", note="Missing")),
        (NotFound, lambda: alice.task_done("")),
        (NotFound, lambda: alice.task_done("zzzzzzzz")),
        (InvalidNote, lambda: alice.task_add("x", note="_agent/templates/project-template.md")),
        (NotOwner, lambda: alice.task_done(theirs.id)),
        (SecretFound, lambda: alice.task_done(mine, "password: " + "q8Zr2LmX" + "v9Tk4Wp7")),
    ]:
        with pytest.raises(error):
            call()
    assert alice.files() == before


def test_a_day_may_be_given_in_words(alice):
    wednesday = alice.on("2026-03-04")
    for due in ("tomorrow", "Friday", "monday", "2w"):
        wednesday.task_add(f"Pay {due}", due=due)
    assert [task.due.day for task in wednesday.task_list().tasks] == [5, 6, 9, 18]


@pytest.mark.parametrize("stamp", ["", "2026-03-02 [alice] "])
@pytest.mark.parametrize("stays_above", [False, True])
def test_the_versions_of_a_task_in_a_conflict_keep_its_id(stamp, stays_above):
    lines = [f"- [ ] {stamp}Pay @{name}\n" for name in ("bob", "carol")]
    conflict = render([Version("alice", lines[0]), Version("bob", f"{lines[1]}\nNo task.\n")])
    versions = tasks_in(Note("n.md", f"{lines[0]}\n" * stays_above + conflict))
    expected = (id_of(only_task(lines[0])), True, " ")
    assert [(id_of(each), each.in_conflict, each.checkbox) for each in versions] == [expected] * 2
