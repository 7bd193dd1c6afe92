"""Sign the member's unshared commits that lack a signature, before they are pushed.

A commit lacks one if sync made or replayed it, or if the signing key was locked when it was
written. This step of sync chooses the commits and moves the branch, and `plumbing/signing.py` makes
the signatures.
"""

from collections.abc import Callable
from functools import cache

from chorus_adapters.git.plumbing.command import Git
from chorus_adapters.git.plumbing.raw_commits import RawCommit, read_raw_range
from chorus_adapters.git.plumbing.signing import SYNC_WAIT_SECONDS, rewrite_signed
from chorus_adapters.git.sync.context import SyncContext


def sign_outgoing(
    context: SyncContext, theirs: str | None, tip: str, deadline: float, wait: float | None
) -> str:
    """Sign the member's unshared commits up to `tip`, move the branch, and return the new `tip`.

    `theirs` is the remote's newest commit. Signing must end by `deadline`, on the monotonic clock.
    The vault's write lock is taken only afterwards, so that no write waits for a key, and `wait` is
    how many seconds to wait for that lock.
    """
    checkout, git = context.checkout, context.checkout.git
    # What any remote branch holds is shared already, and is never rewritten.
    shared = ["--remotes", theirs] if theirs else ["--remotes"]
    unshared = read_raw_range(git, tip, "--not", *shared)
    is_own = _ownership(context, theirs)
    signed = rewrite_signed(git, unshared, is_own, SYNC_WAIT_SECONDS, deadline).get(tip, tip)
    if signed == tip:
        return tip
    with checkout.exclusive(wait):
        head = checkout.layout.head()
        if head and context.is_ancestor(tip, head):
            # What was written meanwhile follows unsigned, and is not part of this push.
            later = read_raw_range(git, f"{tip}..{head}")
            moved = rewrite_signed(git, later, lambda _: False, 0, replaced={tip: signed})
            checkout.advance(head, moved[head], {}, [])
    return signed


def _ownership(context: SyncContext, theirs: str | None) -> Callable[[RawCommit], bool]:
    """Return a test for whether the member made a commit, and so may sign it."""
    git = context.checkout.git
    email = git.settings.get("user.email", "").lower()
    received = cache(lambda: _once_on_the_remote(git, theirs))

    def is_own(commit: RawCommit) -> bool:
        author = commit.record.author
        member = context.rules.member_of(author)
        is_named = (member == context.member) if member else (author.email.lower() == email)
        return is_named and _identity(commit) not in received()

    return is_own


def _once_on_the_remote(git: Git, theirs: str | None) -> set[str]:
    """Identify the commits that were fetched once, and that the remote's branch now lacks.

    After a forced push they are shared again from here. Anyone may have written them in this
    member's name, so they must not get the member's signature.
    """
    upstream = git.layout.upstream()
    if upstream is None:
        return set()
    earlier = git.attempt("rev-list", "--walk-reflogs", upstream.tracking_ref, "--").output
    if not earlier:
        return set()
    feed = earlier + (f"^{theirs}\n".encode() if theirs else b"")
    return set(map(_identity, read_raw_range(git, "--stdin", feed=feed)))


def _identity(commit: RawCommit) -> str:
    """Return a text that identifies a commit, and stays the same when the commit is replayed."""
    record = commit.record
    return record.operation_id or f"{record.email} {record.date} {record.message.strip()}"
