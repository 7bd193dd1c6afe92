"""Fill git's index from a commit, for a new clone and for one whose index is damaged."""

from collections.abc import Mapping

from chorus_adapters.git.plumbing.command import Git


def fill_index(git: Git, commit: str | None, env: Mapping[str, str] = {}) -> None:
    """Make the index list a commit's files, apart from those whose names git refuses here.

    `git read-tree` would give up at such a name, as `Why?.md` is on Windows. `git update-index`
    skips it, and the next sync renames the file.
    """
    git.run("read-tree", "--empty", env=env)
    if commit:
        entries = git.run("ls-tree", "-r", "-z", commit)
        git.run("update-index", "--replace", "-z", "--index-info", feed=entries, env=env)
