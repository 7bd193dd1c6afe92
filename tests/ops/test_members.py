import pytest

from chorus.errors import NotFound, UsageError
from tests.team import Member, git, sync_all

TASKS = """\
- [ ] @bob renew the domain
- [ ] Bob: call Acme
- [ ] pay rent [assignee:: bob]
- [x] @bob finished
- [ ] @bobby is someone else, as is bob@example.com or x@bob
- [ ] tell @bob [assignee:: alice]

```
- [ ] @bob in code
```
"""


def states(listed):
    return {each.member: each.active for each in listed.members}


def test_a_leavers_work_is_listed_and_handed_to_the_group_once(alice, bob):
    bob.inbox_add("ask about SSO")
    bob.capture("project", "Apollo", TASKS, set={"owner": "[[bob]]"})
    bob.capture("project", "Gemini", set={"owner": "bob", "status": "done"})
    alice.capture("area", "Quokka", "- [ ] @bob quokka", set={"owner": "bob"}, private=True)
    sync_all(bob, alice)
    assert states(alice.members()) == {"alice": True, "bob": True}
    left = alice.members(leave="Bob")
    assert states(left) == {"alice": True, "bob": False}
    assert [(held.kind, held.text) for held in left.held] == [
        ("inbox", "ask about SSO"),
        ("note", "owner"),
        ("task", "renew the domain"),
        ("task", "call Acme"),
        ("task", "pay rent"),
    ]
    changed = alice.git("show", "--name-only", "--format=").split()
    assert changed == ["inbox/captures/group.md", "resources/people/bob.md"]
    assert not alice.lint(commits="HEAD").findings
    items = alice.inbox_list().items
    assert len(items) == left.copied == 4
    alice.triage(items[0].id, "discard")
    assert not alice.members(leave="bob").changed
    with pytest.raises(UsageError, match="has left"):
        alice.task_add("More work", assignee="bob")
    assert len(alice.task_list(assignee="bob").tasks) == 4
    assert "[bob] scope" not in alice.load(all_members=True).text


def test_one_who_writes_after_leaving_is_told_how_to_come_back(alice, bob):
    alice.members(leave="bob")
    sync_all(alice, bob)
    assert "--unset left" in bob.log("still here").notices[0]
    bob.edit("resources/people/bob.md", set={"left": None})
    assert states(bob.members())["bob"]


def test_a_removed_typo_gives_its_email_back(team, home):
    git(home, "config", "--global", "user.email", "a@example.com")
    alice = team.found("alice")
    assert "members --leave alcie" in Member.at(alice.root, "alcie").log("oops").notices[-1]
    alice.write("minutes.md", "We chose quokkas.")
    git(alice.root, "add", "-A")
    git(alice.root, "-c", "user.name=A. Liddell", "commit", "-m", "by hand")
    assert alice.recall("quokkas").hits[0].author is None
    assert states(alice.members(leave="alcie")) == {"alcie": False, "alice": True}
    assert alice.recall("quokkas").hits[0].author == "alice"
    assert not alice.lint(commits="HEAD").findings


def test_a_member_without_a_public_note_can_leave(alice, bob):
    (alice.root / "resources/people/bob.md").unlink()
    assert not states(alice.members(leave="bob"))["bob"]


@pytest.mark.parametrize("name", ["bbo", "", "../bob"])
def test_an_unknown_name_changes_nothing(alice, bob, name):
    before = alice.files()
    with pytest.raises(NotFound, match="not a member"):
        alice.members(leave=name)
    assert alice.files() == before


def test_a_leaver_may_be_named_as_people_write_the_name(team, alice):
    sync_all(team.join("mary-ann"), alice)
    assert not states(alice.members(leave="@Mary Ann"))["mary-ann"]
