"""What `history`, `lint --commits` and `doctor` make of signatures and of the members' keys."""

import pytest

from chorus import Chorus
from tests.signing import Key, needs_ssh_keygen, signing_member
from tests.team import sync_all

pytestmark = needs_ssh_keygen
AS_ALICE = ("--author", "alice <alice@example.com>")
UNSIGNED = "--no-gpg-sign"


@pytest.fixture
def alice(team):
    return signing_member(team, "alice")


@pytest.fixture
def bob(team, alice):
    bob = signing_member(team, "bob")
    alice.sync()
    return bob


def note_of(member, name):
    [path] = [path for path in member.files() if path.endswith(f"people/{name}.md")]
    return path


def commit(member, *options):
    member.git("add", "-A")
    member.git("commit", "--allow-empty", "-m", "by hand", *options)


def list_key(member, name, key):
    member.replace(note_of(member, name), "signing_keys:\n", f"signing_keys:\n  - {key.public}\n")


def audit(member, commits="HEAD~..HEAD"):
    return sorted((f.rule, f.severity) for f in member.lint(commits=commits).findings)


def is_verified(member):
    return member.history(limit=1).changes[0].verified


def test_joining_lists_the_key_and_history_marks_what_it_signed(team, alice, bob):
    assert bob.key.public in alice.text(note_of(alice, "bob"))
    carol = team.join("carol")
    for member in (bob, carol):
        path = member.log(f"a line by {member.name}").path
    sync_all(bob, carol, alice)
    marks = {(change.member, change.verified) for change in alice.history().changes}
    assert marks == {("alice", True), ("bob", True), ("carol", False)}
    lines = alice.cli("history", path, "--blame").out.splitlines()
    assert ["verified" in line for line in lines if "a line by" in line] == [True, False]
    assert audit(alice, "HEAD") == []


def test_a_commit_in_a_members_name_that_another_key_signed_fails(bob):
    commit(bob, *AS_ALICE)
    assert audit(bob) == [("wrong-signature", "error")]
    assert not is_verified(bob)


def test_an_unsigned_commit_warns_unless_the_group_requires_signatures(alice):
    commit(alice, UNSIGNED)
    assert audit(alice) == [("unverified-commit", "warning")]
    alice.write("_agent/routing.json", '{"lint": {"require_signatures": true}}')
    assert audit(alice) == [("unverified-commit", "error")]


def test_required_signatures_are_not_escaped_by_listing_no_key(team, alice):
    carol = team.join("carol")
    carol.write("_agent/routing.json", '{"lint": {"require_signatures": true}}')
    assert audit(carol) == [("unverified-commit", "error")]


@pytest.mark.parametrize("approver", ["alice", "bob"])
def test_a_key_counts_if_its_member_or_another_verified_one_lists_it(team, alice, bob, approver):
    member, laptop = {"alice": alice, "bob": bob}[approver], Key(team.folder, "laptop")
    list_key(member, "alice", laptop)
    sync_all(member, alice)
    laptop.use_in(alice.root)
    alice.log("from the laptop")
    assert is_verified(alice)
    assert audit(alice, "HEAD") == []


@pytest.mark.parametrize("how", [AS_ALICE, (UNSIGNED,), ()])
def test_a_key_that_no_verified_member_listed_fails_and_never_counts(team, alice, how):
    mallory, key = team.join("mallory"), Key(team.folder, "mallory")
    key.use_in(mallory.root)
    list_key(mallory, "alice", key)
    commit(mallory, *how)
    assert ("unsigned-key-change", "error") in audit(mallory)
    commit(mallory, *AS_ALICE)
    assert audit(mallory) == [("wrong-signature", "error")]
    assert not is_verified(mallory)


def test_taking_the_keys_out_unsigned_fails_and_frees_no_name(alice, bob):
    (bob.root / note_of(bob, "alice")).unlink()
    commit(bob, UNSIGNED)
    assert ("unsigned-key-change", "error") in audit(bob)
    commit(bob, *AS_ALICE)
    assert ("wrong-signature", "error") in audit(bob)


def test_a_replaced_key_still_verifies_its_time_and_nothing_later(team, alice):
    alice.replace(note_of(alice, "alice"), alice.key.public, Key(team.folder, "new").public)
    commit(alice)
    commit(alice)
    assert [change.verified for change in alice.history().changes] == [False, True, True]


def test_a_branch_from_before_a_members_keys_is_judged_by_them(alice, bob):
    alice.git("switch", "-c", "side", "HEAD~")
    commit(alice, "--author", "bob <bob@example.com>")
    alice.git("switch", "main")
    alice.git("merge", "-m", "merge", "side")
    assert audit(alice, "origin/main..HEAD") == [("wrong-signature", "error")]


def test_other_first_keys_from_such_a_branch_fail_and_verify_nothing(alice, bob):
    path = note_of(alice, "bob")
    forged = alice.text(path).replace(bob.key.public, alice.key.public)
    alice.git("switch", "-c", "side", "HEAD~")
    alice.write(path, forged)
    commit(alice, "--author", "bob <bob@example.com>")
    alice.git("switch", "main")
    alice.git("merge", "-X", "theirs", "-m", "merge", "side")
    assert ("unsigned-key-change", "error") in audit(alice, "origin/main..HEAD")
    commit(alice, "--author", "bob <bob@example.com>")
    assert not any(change.verified for change in alice.history().changes if change.member == "bob")


def test_sync_does_not_vouch_for_a_key_that_it_brings_back(team, alice):
    mallory, key = team.join("mallory"), Key(team.folder, "mallory")
    list_key(mallory, "alice", key)
    mallory.push_by_git()
    mallory.git("reset", "--hard", "HEAD~")
    mallory.write("other.md", "x\n")
    mallory.merge_like_a_phone()
    sync_all(alice, mallory)
    assert key.public in mallory.text(note_of(mallory, "alice"))
    key.use_in(mallory.root)
    commit(mallory, *AS_ALICE)
    assert not is_verified(mallory)


def test_a_second_machines_key_is_not_listed_but_its_member_is_told_how(team, alice):
    laptop = Key(team.folder, "laptop")
    laptop.use_in(alice.root)
    notices = Chorus.join(team.remote, alice.root, member="alice").notices
    assert [notice for notice in notices if laptop.public in notice]
    assert laptop.public not in team.history()
    [check] = [check for check in alice.doctor().checks if check.name == "signing"]
    assert laptop.public in check.fix
