"""Fetch from the remote and push to it, and explain why that failed."""

import math
import os
import re
from collections import Counter
from typing import BinaryIO, NamedTuple

from chorus.errors import AuthFailed, ChorusError, GitError, PushRejected, Unreachable
from chorus.model.text import one_line
from chorus.trace import without_logins
from chorus_adapters.git.plumbing.command import Git, GitResult
from chorus_adapters.git.plumbing.failures import failure, is_disk_full
from chorus_adapters.git.plumbing.layout import BRANCHES, Upstream
from chorus_adapters.git.plumbing.locks import outwait_ref_locks

_RACE = re.compile(
    r"\(fetch first\)|\(non-fast-forward\)|failed to update ref|cannot lock ref"
    r"|incorrect old value|reference already exists|unable to update local ref"
)
_AUTH = re.compile(
    r"Authentication failed|could not read (Username|Password)|returned error: 40[134]"
    r"|Permission denied \(|Permission to .* denied|[Aa]ccess denied|Host key verification failed"
    r"|[Rr]epository (.* )?not found|certificate"
)
_NETWORK = re.compile(
    r"[Cc]ould(n't| not) (resolve|connect)|(Failed|unable) to (connect|look up)|[Tt]imed? ?out"
    r"|Connection (refused|reset|closed|aborted)|Network is|No route to host|Host is down"
    r"|Temporary failure|Name or service|early EOF|hung up|unexpected disconnect|Broken pipe"
    r"|RPC failed|returned error: (408|429|5\d\d)|Empty reply|(Recv|Send) failure|SSL_connect"
    r"|SSL_read|gnutls_|TLS connection|kex_exchange|banner exchange|CONNECT tunnel|dial tcp"
    r"|remote end|[Tt]oo slow|transfer closed|from proxy"
)
ABOUT_SIZE = re.compile(
    r"too (large|big)|size limit|file size|exceeds|maximum (allowed )?size|large file|\b413\b", re.I
)
_NOISE = re.compile(
    r"(Enumerating|Counting|Compressing|Writing|Total|Delta|Done$|To |hint:|$)"
    r"|failed to push some refs|Could not read from remote repository|.*% \("
)
_PREAMBLE = re.compile(
    r"^(remote: *|fatal: |error: |unable to access '[^']*': |!\t\S+\t\[[a-z ]+\] )+"
)
# Git's advice, from here on, is about a terminal or about the wrong machine.
_ADVICE = re.compile("Please make sure|Another git process")
# A race is lost to someone's push. If none shows after this many tries, it was no race.
_MAX_REFUSALS = 5
_SAFE = "Your work is safe on this machine, but not shared yet."


class Fetched(NamedTuple):
    head: str | None  # None: the remote does not have the branch yet
    rewritten: bool


class Remote:
    """This runs git's network commands for one URL, within a timeout and a deadline."""

    def __init__(self, git: Git, url: str, timeout: float, deadline: float = math.inf) -> None:
        self._git = git
        self._url = url
        self._timeout = timeout
        self._deadline = deadline
        self._refusals: Counter[str | None] = Counter()  # by the remote's head at the time

    def branches(self) -> tuple[list[str], str | None]:
        """Return the remote's branches, and the one that it calls its default."""
        result = self.call("ls-remote", "--symref", "--", self._url, "HEAD", f"{BRANCHES}*")
        if result.status != 0:
            raise self._error_for(result)
        listing = os.fsdecode(result.output)
        default = re.search(rf"^ref: {BRANCHES}(.+)\tHEAD", listing, re.MULTILINE)
        names = re.findall(rf"^\w+\t{BRANCHES}(.+)", listing, re.MULTILINE)
        return names, default[1] if default else None

    def fetch(self, upstream: Upstream, *more: str) -> Fetched:
        """Fetch the upstream branch. `more` holds further options for git."""
        options = ("--progress", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules")
        refspec = f"+{BRANCHES}{upstream.branch}:{upstream.tracking_ref}"
        for _ in range(5):  # another git here may be fetching too
            outwait_ref_locks(self._git.layout, upstream.tracking_ref)
            result = self.call("fetch", *options, *more, "--", upstream.remote, refspec)
            if result.status == 0:
                head = self._git.layout.resolve(upstream.tracking_ref)
                return Fetched(head, "(forced update)" in result.errors)
            if "couldn't find remote ref" in result.errors:
                return Fetched(None, False)
            if not _RACE.search(result.errors) and not self._forget_lost_commit(result.errors):
                break
        raise self._error_for(result)

    def _forget_lost_commit(self, errors: str) -> bool:
        """Delete a remote-tracking reference that git calls bad, and return whether that was done.

        After a crash it may name a commit that was never stored.
        """
        found = re.search(r"bad object (refs/remotes/\S+)", errors)
        return bool(found and self._git.attempt("update-ref", "-d", found[1]).status == 0)

    def push(self, upstream: Upstream, commit: str) -> bool:
        """Push a commit to the upstream branch. Return False if someone else pushed first."""
        options = ("--porcelain", "--progress", "--no-follow-tags", "--no-recurse-submodules")
        refspec = f"{commit}:{BRANCHES}{upstream.branch}"
        result = self.call("push", *options, "--", upstream.remote, refspec)
        answer = result.errors + result.output.decode("utf-8", "replace")
        if result.status == 0:
            return True
        if _RACE.search(answer):
            self._count_refusal(upstream, answer)
            return False
        # The clone's own pre-push hook fails without a word from git, where a network never does.
        is_hook = "failed to push" in answer and not re.search("fatal:|remote failure", answer)
        if "[remote rejected]" in answer or is_hook or ABOUT_SIZE.search(gist(answer)):
            if is_hook and "[remote rejected]" not in answer and _NETWORK.search(answer):
                raise self._error_for(result)  # The hook of Git LFS could not upload.
            raise PushRejected(
                f"The push to {without_logins(self._url)} was rejected ({gist(answer)}). "
                f"{_SAFE} Do what that asks, or ask whoever runs the remote. Then sync again.",
                reason=gist(answer),
            )
        raise self._error_for(result)

    def _count_refusal(self, upstream: Upstream, answer: str) -> None:
        """Raise `PushRejected` if pushes keep losing a race although the remote never moves."""
        head = self._git.layout.resolve(upstream.tracking_ref)
        self._refusals[head] += 1
        if self._refusals[head] >= _MAX_REFUSALS:
            raise PushRejected(
                f"The remote {without_logins(self._url)} cannot update its branch "
                f"({gist(answer)}). {_SAFE} If `chorus sync` keeps failing so, tell whoever runs "
                "the remote: a git that crashed there may have left a lock file.",
                reason="it cannot update its branch",
            )

    def call(self, *arguments: str, feed: bytes = b"", into: BinaryIO | None = None) -> GitResult:
        """Run a git command that may use the network."""
        has_own_ssh = {"GIT_SSH", "GIT_SSH_COMMAND"} & set(os.environ)
        batch = not has_own_ssh and "core.sshcommand" not in self._git.settings
        env = {"GIT_SSH_COMMAND": "ssh -o BatchMode=yes"} if batch else {}
        return self._git.over_network(
            *arguments,
            silence=self._timeout,
            deadline=self._deadline,
            env=env,
            feed=feed,
            into=into,
        )

    def _error_for(self, result: GitResult) -> ChorusError:
        """Return the error that fits a failed network command."""
        url, said = without_logins(self._url), gist(result.errors)
        is_local_fault = re.search("cannot lock ref|insufficient perm|is (empty|corrupt)", said)
        if is_local_fault or is_disk_full(said):
            return failure("fetch", said)
        has_host = re.match(r"(?!file:)[^/\\]{2,}:", self._url)
        is_no_repository = "not appear to be a git" in result.errors
        if _AUTH.search(result.errors) or (has_host and is_no_repository):
            return AuthFailed(
                f"The remote {url} refused access ({said}). {_SAFE} Check the address and your "
                f"credentials: authentication must work without a prompt in `git ls-remote {url}`."
            )
        # A missing folder is a drive that is not mounted.
        is_unmounted = is_no_repository and not os.path.exists(self._url.removeprefix("file://"))
        if is_unmounted:
            return Unreachable(
                f"Could not reach the remote {url}: there is no such folder. {_SAFE} "
                "Connect its drive, or correct it with `git remote set-url`, then sync again."
            )
        if result.status is None or _NETWORK.search(result.errors):
            cause = "it did not answer in time" if result.status is None else said
            return Unreachable(
                f"Could not reach the remote {url} ({cause}). {_SAFE} "
                "Run `chorus sync` when you are online again."
            )
        return GitError(
            f"Git could not use the remote {url} ({said or 'no reason given'}). {_SAFE} "
            "`chorus sync --trace` shows each step."
        )


def gist(errors: str) -> str:
    """Put git's reasons for a failure on one line, without its progress and its advice."""
    lines = re.split(r"[\r\n]", _ADVICE.split(without_logins(errors))[0])
    said = (one_line(_PREAMBLE.sub("", line)).strip() for line in lines)
    reasons = (re.sub(r"^\((.*)\)$|\.$", r"\1", each) for each in said if not _NOISE.match(each))
    return "; ".join(reasons)[:300]
