"""A device whose clock is behind dates its commits before their parents, which misleads git."""

TODO = "- Pay the rent.\n"


def push_with_a_slow_clock(member, monkeypatch):
    member.git("pull", "--ff-only")
    with monkeypatch.context() as patch:
        patch.setenv("GIT_COMMITTER_DATE", "2020-01-01T09:00:00Z")
        for number in range(8):
            member.write("typed.md", f"Draft {number}.\n")
            member.commit()
    member.git("push")


def test_a_deletion_is_not_cancelled_by_the_shared_commit_that_added_the_line(
    alice, bob, monkeypatch
):
    alice.write("todo.md", TODO)
    alice.sync()
    alice.write("todo.md", f"{TODO}- Order more fuel.\n")
    alice.sync()
    bob.git("pull", "--ff-only")
    bob.replace("todo.md", "fuel.\n", "fuel.\n- Book a hall.\n")
    push_with_a_slow_clock(bob, monkeypatch)
    alice.write("todo.md", TODO)
    synced = alice.sync()
    bob.sync()
    assert alice.text("todo.md") == bob.text("todo.md") == f"{TODO}- Book a hall.\n"
    assert (synced.pulled, synced.pushed, synced.notices) == (8, 1, ())


def test_a_clone_that_is_only_behind_has_nothing_to_share(alice, bob, monkeypatch):
    alice.log("began the day")
    alice.sync()
    push_with_a_slow_clock(bob, monkeypatch)
    alice.git("fetch")
    assert alice.load(sync=False).unshared == 0
    assert alice.sync().pushed == 0


def test_the_audit_of_a_range_leaves_out_the_commits_before_it(alice, bob, monkeypatch):
    alice.write("log.md", "- 2026-01-02 [bob] I agree.\n")  # She writes in his name.
    alice.push_by_git()
    assert alice.lint(commits="HEAD~1..HEAD").findings
    push_with_a_slow_clock(bob, monkeypatch)
    alice.write("todo.md", TODO)
    alice.commit()
    alice.git("fetch")
    assert alice.lint(commits="origin/main..HEAD").findings == ()
