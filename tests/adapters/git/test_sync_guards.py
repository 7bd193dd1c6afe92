"""What sync does not share without a word."""

import shutil

import pytest

from chorus.errors import NeedsConfirmation
from tests.adapters.clones import DAILY, NOTE, TOKEN, converge, git


def pushed_text(remote):
    return git(remote, "log", "--all", "-p", "-m")


@pytest.mark.parametrize("by_plain_git", [False, True])
def test_a_credential_is_held_back_while_the_rest_syncs(alice, bob, remote, by_plain_git):
    alice.write({"plan.md": "Alice's.\n\n" + NOTE})
    alice.sync()
    bob.save("plan.md", f"{NOTE}{TOKEN}\n")
    bob.save("fine.md", "Fine.\n")
    if by_plain_git:
        bob.commit()
    (notice,) = bob.sync().notices
    assert notice.startswith("plan.md holds a GitHub token on line 17")
    assert bob.text("plan.md") == f"Alice's.\n\n{NOTE}{TOKEN}\n"
    assert "Fine." in pushed_text(remote)
    bob.replace("plan.md", TOKEN, "Gone.")
    converge(bob, alice)
    assert alice.text("plan.md").endswith("Gone.\n")
    assert TOKEN not in pushed_text(remote)


def test_a_credential_that_a_later_commit_removed_is_left_out(alice, remote):
    for text in (TOKEN, "Clean."):
        alice.save("a.md", text)
        alice.commit()
    assert "left out" in alice.sync().notices[0]
    assert git(remote, "show", "main:a.md") == "Clean."
    assert TOKEN not in pushed_text(remote)


def test_a_commit_that_holds_only_a_credential_is_not_pushed_empty(alice):
    alice.save("a.md", TOKEN)
    alice.commit()
    assert alice.sync().pushed == 0
    assert alice.text("a.md") == TOKEN


def test_holding_back_a_merged_file_keeps_the_others_lines(alice, bob, remote):
    alice.write({"plan.md": "Alice's.\n\n" + NOTE})
    alice.sync()
    bob.save("plan.md", f"{NOTE}{TOKEN}\n")
    bob.commit()
    bob.git("pull")
    bob.sync()
    assert git(remote, "show", "main:plan.md").startswith("Alice's.")
    assert TOKEN not in pushed_text(remote)
    assert TOKEN in bob.text("plan.md")


@pytest.fixture
def archive(alice):
    alice.write({f"archive/{number}.md": f"Note {number}.\n" for number in range(12)})
    alice.sync()
    return alice.root / "archive"


@pytest.mark.parametrize("by_plain_git", [False, True])
def test_a_large_deletion_can_be_taken_back(alice, remote, archive, by_plain_git):
    before = alice.files()
    shutil.rmtree(archive)
    if by_plain_git:
        alice.commit()
    with pytest.raises(NeedsConfirmation, match="12 of the vault's 16 files"):
        alice.sync()
    assert "archive" in git(remote, "ls-tree", "main")
    alice.sync(restore=True)
    assert (alice.files(), alice.port.unshared()) == (before, 0)


def test_a_large_deletion_can_be_confirmed(alice, remote, archive):
    shutil.rmtree(archive)
    alice.sync(yes=True)
    assert "archive" not in git(remote, "ls-tree", "main")


def test_a_large_deletion_that_arrives_is_reported_and_can_be_taken_back(alice, bob, archive):
    bob.sync()
    before = alice.files()
    shutil.rmtree(archive)
    alice.commit()
    alice.git("push")
    assert "deleted 12 of the vault's 16 files" in bob.sync().notices[0]
    bob.sync(restore=True)
    converge(alice, bob)
    assert alice.files() == before


def test_moving_a_folder_is_no_deletion(alice, archive):
    archive.rename(alice.root / "attic")
    assert alice.sync().pushed == 1


@pytest.mark.parametrize("restorer", ["alice", "bob"])
def test_removed_log_lines_are_reported_and_can_be_restored(alice, bob, restorer):
    bob.log("09:00", "Bob's line")
    converge(bob, alice)
    alice.replace(DAILY, "- 09:00 [bob] Bob's line\n", "- 10:00 [alice] mine\n")
    for clone in (alice, bob):
        assert "Bob's line" in clone.sync().notices[0]
    assert alice.sync().notices == ()
    {"alice": alice, "bob": bob}[restorer].sync(restore=True)
    converge(alice, bob)
    assert alice.text(DAILY).endswith("- 09:00 [bob] Bob's line\n- 10:00 [alice] mine\n")


def test_removing_ones_own_line_is_not_reported(alice):
    alice.log("09:00", "mine")
    alice.sync()
    alice.replace(DAILY, "- 09:00 [alice] mine\n", "")
    assert alice.sync().notices == ()
