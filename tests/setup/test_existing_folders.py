"""Joining in a clone that exists, and working in a vault that is no clone."""

import pytest

from chorus import Chorus
from chorus.errors import UsageError
from tests.team import Member, write


def test_a_plain_clone_can_be_joined_however_its_remote_is_spelled(team, alice):
    alice.git("clone", f"{team.remote}/", str(team.folder / "carol"))
    write(team.folder / "carol", "draft.md", "mine")
    assert Chorus.join(team.remote, team.folder / "carol", member="carol").shared
    with pytest.raises(UsageError, match=r"clone of .*remote\.git"):
        Chorus.join(team.folder / "other.git", team.folder / "carol", member="carol")


def test_a_vault_that_is_no_repository_is_not_called_shared_or_healthy(tmp_path):
    Chorus.init(tmp_path / "bare", group="acme", member="alice", backend="folder")
    alice = Member.at(tmp_path / "bare", "alice", backend="git")
    assert not alice.save("Alone").shared
    checks = Chorus.doctor(vault=alice.root, member="alice", backend="git").checks
    assert any(check.status == "warn" and "chorus init" in check.fix for check in checks)
