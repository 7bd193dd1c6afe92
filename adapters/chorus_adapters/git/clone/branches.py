"""Choose the branch that a clone syncs, and switch the clone to it.

`../repository.py` uses this when `init` or `join` sets a clone up. The branch is recorded in git's
setting `chorus.branch`.
"""

from chorus.errors import GitError, UsageError
from chorus.model.paths import MARKER
from chorus.trace import without_logins
from chorus_adapters.git.plumbing.command import Git
from chorus_adapters.git.plumbing.layout import BRANCHES
from chorus_adapters.git.plumbing.records import read_tree
from chorus_adapters.git.plumbing.remote import Remote, RemoteListing

_MOST_SEARCHED = 10  # A repository with more branches than this is some project's code.


def branch_with_vault(git: Git, remote: Remote, listing: RemoteListing) -> str | None:
    """Return the remote's default branch, unless it holds no vault and one other branch does."""

    def has_vault(name: str) -> bool:
        remote.download(name)
        return MARKER in read_tree(git, listing.branches[name], [MARKER])

    default = listing.default
    is_worth_searching = 1 < len(listing.branches) <= _MOST_SEARCHED
    if default is None or not is_worth_searching or has_vault(default):
        return default
    with_vault = [name for name in listing.branches if name != default and has_vault(name)]
    if len(with_vault) > 1:
        raise UsageError(
            f"Several branches hold a vault: {', '.join(with_vault)}. Ask which one the group "
            "uses, and give it with --branch."
        )
    return with_vault[0] if with_vault else default


def no_such_branch(url: str, branch: str, listing: RemoteListing) -> UsageError:
    names = ", ".join(list(listing.branches)[:_MOST_SEARCHED])
    return UsageError(
        f"{without_logins(url)} has no branch {branch}. Give one of these with --branch: {names}."
    )


def continue_on(git: Git, branch: str) -> None:
    """Put the clone on this branch and record that. No file changes, and no commit is lost."""
    layout, reference = git.layout, BRANCHES + branch
    if layout.branch() != branch:
        if command := layout.unfinished():
            raise GitError(f"A git {command} is unfinished in the vault. Run `chorus sync` first.")
        head, existing = layout.head(), layout.resolve(reference)
        if existing and git.attempt("merge-base", "--is-ancestor", existing, "HEAD").status != 0:
            raise UsageError(
                f"The vault has a branch {branch} already, with other commits. "
                f"Run `git switch {branch}` there, and then this command again."
            )
        if head:
            git.run("update-ref", "-m", "chorus", reference, head, existing or "")
        git.run("symbolic-ref", "HEAD", reference)
    git.run("config", "chorus.branch", branch)
    # A branch that was made from another may still have that one as its upstream.
    if (key := f"branch.{branch}.merge") in git.settings:
        git.run("config", "--replace-all", key, reference)
