"""Correct git's list of the commits in a range, `base..tip`.

Git walks history by commit date, and gives up early. If a device with a slow clock has dated some
commits before their parents, git also lists commits that `base` has. Sync would take those for
unshared and replay them, which cancels any later deletion of what they added. Git never leaves a
commit out, so it is enough to take the wrong ones away.
"""

from collections.abc import Mapping, Sequence

from chorus_adapters.git.plumbing.command import Git

_MOST_ARGUMENTS = 100


def wrongly_listed(git: Git, base: str, listed: Mapping[str, Sequence[str]]) -> set[str]:
    """Return those commits of a range that `base` has. `listed` maps each commit to its parents.

    If any commit is wrong, then so is one whose parents are not listed. So the whole history is
    read only after one of these has failed a quick check. A child of `base` needs no check.
    """
    oldest = [
        commit
        for commit, parents in listed.items()
        if base not in parents and not any(parent in listed for parent in parents)
    ]
    if not oldest:
        return set()
    if len(oldest) <= _MOST_ARGUMENTS:
        # This prints the commits that are no ancestor of any of the others.
        answer = git.attempt("merge-base", "--independent", "--end-of-options", base, *oldest)
        if set(oldest) <= set(answer.output.decode().split()):
            return set()
    return listed.keys() & git.text("rev-list", "--end-of-options", base, "--").split()


def count_range(git: Git, base: str | None, tip: str) -> int:
    """Count the commits that `tip` has and `base` lacks. With no `base`, count all."""
    if base is None:
        return int(git.text("rev-list", "--count", tip, "--"))
    lines = git.text("rev-list", "--parents", f"{base}..{tip}", "--").splitlines()
    listed = {commit: parents for commit, *parents in map(str.split, lines)}
    return len(listed) - len(wrongly_listed(git, base, listed))
