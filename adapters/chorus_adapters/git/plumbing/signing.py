"""Sign commits where the member's git is set to sign, without ever waiting long for a key.

A write waits two seconds for the key, and otherwise leaves its commits for sync to sign. Once a try
has run out of time the key counts as *slow*, and writes do not try again until a sync has signed.

A write calls `signed_if_possible`, and `../sync/sign_outgoing.py` calls `rewrite_signed`.
Signatures are checked in `../signatures.py`.
"""

import json
import math
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

from chorus.errors import GitError
from chorus.model.text import encode
from chorus.trace import trace
from chorus_adapters.git.plumbing.command import Git
from chorus_adapters.git.plumbing.raw_commits import Person, RawCommit, read_raw_range
from chorus_adapters.git.plumbing.records import RESTORED
from chorus_adapters.git.plumbing.remote_errors import gist

WRITE_WAIT_SECONDS = 2.0
# Time for a person to touch a security key, or to answer a password manager's window.
SYNC_WAIT_SECONDS = 10.0
_SLOW_KEY = "slow-signing-key"  # a file in `.git/chorus` that exists while the key counts as slow


class SigningFailed(GitError):
    """Git could not sign a commit, most often because the key is locked."""


def signs_for(git: Git, member: str) -> bool:
    """Return whether git is set to sign here, with a key that is this member's.

    The key belongs to whoever joined the clone, and never signs for another who writes in it.
    """
    if not git.layout.is_on("commit.gpgsign"):
        return False
    try:  # `chorus.config` keeps this file, which names the member who joined.
        joined = json.loads((git.layout.git_dir / "chorus-clone.json").read_bytes())["member"]
    except (OSError, ValueError, LookupError, TypeError):
        return True
    return bool(joined == member)


def signed_if_possible(git: Git, base: str | None, tip: str, member: str) -> str:
    """Sign the commits that a write has just made on `base`, or else leave them for sync.

    `tip` is the last of them. Returns its id, which is a new one if it was signed.
    """
    if not signs_for(git, member) or is_key_slow(git):
        return tip
    commits = read_raw_range(git, f"{base}..{tip}" if base else tip)
    try:
        return rewrite_signed(git, commits, lambda _: True, WRITE_WAIT_SECONDS)[tip]
    except SigningFailed as error:
        trace(f"left unsigned until the next sync: {error.cause}")
        return tip


def is_key_slow(git: Git) -> bool:
    """Return whether the last try to sign ran out of time, as at a passphrase window."""
    return (git.layout.work / _SLOW_KEY).exists()


def rewrite_signed(
    git: Git,
    commits: Sequence[RawCommit],
    is_own: Callable[[RawCommit], bool],
    wait: float,
    deadline: float = math.inf,
    replaced: Mapping[str, str] = {},
) -> dict[str, str]:
    """Sign each of the member's own commits that is unsigned. Maps old ids to new ones.

    `commits` come parents first. The descendants of a changed commit change too, and other
    members' commits then lose their signatures. Trees, authors and times stay.
    `replaced` maps earlier commits that have changed already.
    """
    new_ids = dict(replaced)
    for commit in commits:
        old_parents = commit.values("parent")
        parents = [new_ids.get(parent, parent) for parent in old_parents]
        if parents != old_parents or (commit.signature is None and is_own(commit)):
            until = min(deadline, time.monotonic() + wait)
            updated = _with_updated_trailer(commit, new_ids)
            new_ids[commit.id] = _recommit(git, updated, parents, until, sign=is_own(commit))
    return new_ids


def _with_updated_trailer(commit: RawCommit, new_ids: Mapping[str, str]) -> RawCommit:
    """Put a merge's new id into the trailer of the commit that repaired that merge.

    The trailer `Chorus-Restored` names the merge by the start of its id, which signing changes.
    """
    prefix = commit.record.trailer(RESTORED)
    if not prefix:
        return commit
    new_id = next((new for old, new in new_ids.items() if old.startswith(prefix)), prefix)
    old_line = encode(f"{RESTORED}: {prefix}")
    new_line = encode(f"{RESTORED}: {new_id[: len(prefix)]}")
    return commit._replace(message=commit.message.replace(old_line, new_line))


def _recommit(git: Git, commit: RawCommit, parents: list[str], until: float, *, sign: bool) -> str:
    """Write a commit again on these parents, and return its id."""
    author, committer = commit.person("author"), commit.person("committer")
    if sign:  # Hosts look for the key in the account that has the committer's address.
        committer = committer._replace(email=git.settings.get("user.email") or committer.email)
    env = _environment_for(author, committer)
    encoding = next(iter(commit.values("encoding")), "UTF-8")
    command = ["-c", f"i18n.commitEncoding={encoding}", "commit-tree", commit.values("tree")[0]]
    for parent in parents:
        command += ["-p", parent]
    if not sign:
        return git.run(*command, "--no-gpg-sign", feed=commit.message, env=env).decode().strip()
    # Left to itself, git would ask gpg for the key of "member <address>", but keys bear full names.
    goes_by_address = "user.signingkey" not in git.settings and not _signs_with_ssh(git)
    command.append(f"--gpg-sign=<{committer.email}>" if goes_by_address else "--gpg-sign")
    return _run_signing(git, command, env, commit.message, until)


def _environment_for(author: Person, committer: Person) -> dict[str, str]:
    """Return the environment in which `git commit-tree` uses these names, addresses and dates."""
    env = {"GPG_TTY": ""}  # If set, gpg would ask for the passphrase on an agent's terminal.
    for role, person in (("AUTHOR", author), ("COMMITTER", committer)):
        env[f"GIT_{role}_NAME"] = person.name or "unknown"
        env[f"GIT_{role}_EMAIL"] = person.email
        env[f"GIT_{role}_DATE"] = f"@{person.date}"
    return env


def _run_signing(
    git: Git, command: list[str], env: dict[str, str], message: bytes, until: float
) -> str:
    """Run a `commit-tree` that signs, and return the new id. Record whether the key was slow."""
    # Like a network command, it runs with no terminal to ask on, and is ended when time is up.
    result = git.over_network(*command, silence=math.inf, deadline=until, env=env, feed=message)
    if result.status is None:
        with suppress(OSError):
            (git.layout.work / _SLOW_KEY).touch()
        raise _failure(git, "the key did not answer in time")
    if result.status != 0:
        raise _failure(git, result.errors)
    (git.layout.work / _SLOW_KEY).unlink(missing_ok=True)
    return result.output.decode().strip()


def _signs_with_ssh(git: Git) -> bool:
    return git.settings.get("gpg.format") == "ssh"


def _failure(git: Git, errors: str) -> SigningFailed:
    said = gist("\n".join(line for line in errors.split("\n") if "[GNUPG:]" not in line))
    unlock = "`ssh-add`" if _signs_with_ssh(git) else "`echo test | gpg --clearsign` in a terminal"
    return SigningFailed(
        f"Git is set to sign commits, and could not ({said}). Your work is safe on this machine, "
        f"but not shared yet. If the key is locked, unlock it with {unlock}, then run `chorus "
        "sync`. To share without signing, run `git config commit.gpgsign false` in the vault."
    )
