"""Git for Windows is installed with `core.autocrlf` on."""

from tests.team import git, sync_all


def test_files_arrive_alike_by_join_and_by_sync_and_typed_endings_stay(team, home):
    alice = team.found("alice", {"first.md": "One.\n\nTwo.\n"})
    git(home, "config", "--global", "core.autocrlf", "true")
    bob = team.join("bob")
    alice.write("later.md", "Later.\n")
    sync_all(alice, bob)
    assert (bob.text("first.md"), bob.text("later.md")) == ("One.\n\nTwo.\n", "Later.\n")

    bob.write("first.md", "One, by Bob.\r\n\r\nTwo.\r\n")
    alice.replace("first.md", "Two.", "Two, by Alice.")
    sync_all(alice, bob)
    assert bob.text("first.md") == "One, by Bob.\r\n\r\nTwo, by Alice.\r\n"
    assert alice.text("first.md") == "One, by Bob.\n\nTwo, by Alice.\n"
    assert bob.git("status", "--porcelain") == ""
