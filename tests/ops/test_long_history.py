"""Reading a history takes work in proportion to its length."""

import cProfile
import pstats


def calls_in(action):
    """How many functions an action calls, which unlike its time is the same in every run."""
    action()  # The first run imports modules, and brings the index up to date.
    with cProfile.Profile() as profile:
        action()
    return pstats.Stats(profile).total_calls


def test_ten_times_the_commits_cost_the_audit_and_blame_about_ten_times_the_work(alice):
    path = alice.capture("project", "Apollo", "The plan.").path
    start = alice.git("rev-parse", "HEAD").strip()
    actions = lambda: alice.lint(commits=f"{start}..HEAD"), lambda: alice.history(path, blame=True)
    work = []
    for numbers in (range(10), range(10, 100)):
        for number in numbers:
            alice.append(path, f"Step {number} is done.")
        work.append([calls_in(action) for action in actions])
    for short, long in zip(*work, strict=True):
        assert short < long < 12 * short
