"""Fetch from the remote and push to it, with the member's own ssh command and credentials."""

import math
import os
import re
import tempfile
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import BinaryIO, NamedTuple

from chorus import lazy
from chorus.errors import ChorusError
from chorus_adapters.git.plumbing.command import Git, GitResult
from chorus_adapters.git.plumbing.layout import BRANCHES, Upstream
from chorus_adapters.git.plumbing.locks import outwait_ref_locks
from chorus_adapters.git.plumbing.process import has_ssh_askpass
from chorus_adapters.git.plumbing.remote_errors import NETWORK, SSH_LOGIN_FAILED, Refusals, gist

# What git says when another git has moved or locked the same reference.
_RACE = lazy.pattern(
    r"\(fetch first\)|\(non-fast-forward\)|failed to update ref|cannot lock ref"
    r"|incorrect old value|reference already exists|unable to update local ref"
)
# What a remote says when it refuses a push for its size.
ABOUT_SIZE = lazy.pattern(
    r"too (large|big)|size limit|file size|exceeds|maximum (allowed )?size|large file|\b413\b", re.I
)
_FETCH = ("fetch", "--progress", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules")
# After this many refused pushes with the remote unchanged, nobody else has pushed first.
_MAX_REFUSALS = 5


class RemoteListing(NamedTuple):
    """A listing is what a remote says of itself before anything is fetched."""

    branches: dict[str, str]  # the commit of each
    default: str | None  # None: the remote has no branch yet
    object_format: str  # sha1 or sha256


class Fetched(NamedTuple):
    head: str | None  # None: the remote does not have the branch yet
    rewritten: bool  # Its history was replaced, as by a forced push.


class Remote:
    """This runs git's network commands for one URL.

    A command is stopped after `timeout` seconds without progress, or at `deadline`, which is a
    value of `time.monotonic`.
    """

    def __init__(self, git: Git, url: str, timeout: float, deadline: float = math.inf) -> None:
        self._git = git
        self._url = url
        self._timeout = timeout
        self._deadline = deadline
        self._refused_pushes: Counter[str | None] = Counter()  # by the remote's head at the time

    def listing(self) -> RemoteListing:
        """Ask the remote for its branches and its object format."""
        with tempfile.TemporaryDirectory() as folder:
            # An empty remote lists no commit, so only the protocol tells its format.
            packets = Path(folder) / "packets"
            packets.touch()
            result = self._list({"GIT_TRACE_PACKET": str(packets)})
            is_sha256 = b"object-format=sha256" in packets.read_bytes()
        if result.status != 0:
            raise self._error_for(result)
        lines = os.fsdecode(result.output)
        tips = re.findall(rf"^(\w+)\t{BRANCHES}(.+)", lines, re.MULTILINE)
        branches = {name: commit for commit, name in tips}
        named_by_head = re.findall(rf"^ref: {BRANCHES}(.+)\tHEAD", lines, re.MULTILINE)
        preferred = (*named_by_head, "main", *branches)
        default = next((name for name in preferred if name in branches), None)
        is_sha256 = is_sha256 or any(len(commit) == 64 for commit in branches.values())
        return RemoteListing(branches, default, "sha256" if is_sha256 else "sha1")

    def _list(self, env: Mapping[str, str]) -> GitResult:
        references = ("HEAD", f"{BRANCHES}*")
        return self.call("ls-remote", "--symref", "--", self._name_or_url(), *references, env=env)

    def _name_or_url(self) -> str:
        """Say `origin` where that is this remote, so that git applies its settings."""
        is_origin = self._git.settings.get("remote.origin.url") == self._url
        return "origin" if is_origin else self._url

    def download(self, branch: str) -> None:
        """Fetch a branch's commits to look at them, and change no reference."""
        result = self.call(*_FETCH, "--refmap=", "--", self._name_or_url(), BRANCHES + branch)
        if result.status != 0:
            raise self._error_for(result)

    def fetch(self, upstream: Upstream, *more: str) -> Fetched:
        """Fetch the upstream branch. `more` holds further options for git."""
        refspec = f"+{BRANCHES}{upstream.branch}:{upstream.tracking_ref}"
        for _ in range(5):  # another git here may be fetching too
            outwait_ref_locks(self._git.layout, upstream.tracking_ref)
            result = self.call(*_FETCH, *more, "--", upstream.remote, refspec)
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
        # A failed pre-push hook gives only "failed to push". A network failure says more.
        is_hook = "failed to push" in answer and not re.search("fatal:|remote failure", answer)
        is_rejected = "[remote rejected]" in answer
        if is_hook and not is_rejected and NETWORK.search(answer):
            raise self._error_for(result)  # The hook of Git LFS could not upload.
        if is_rejected or is_hook or ABOUT_SIZE.search(gist(answer)):
            raise self.refusals.rejected(answer)
        raise self._error_for(result)

    def _count_refusal(self, upstream: Upstream, answer: str) -> None:
        """Raise `PushRejected` if pushes keep losing a race although the remote never moves."""
        head = self._git.layout.resolve(upstream.tracking_ref)
        self._refused_pushes[head] += 1
        if self._refused_pushes[head] >= _MAX_REFUSALS:
            raise self.refusals.branch_update_failed(answer)

    def call(
        self,
        *arguments: str,
        feed: bytes = b"",
        into: BinaryIO | None = None,
        env: Mapping[str, str] = {},
    ) -> GitResult:
        """Run a git command that may use the network."""
        if ssh := self._ssh_command():
            env = {"GIT_SSH_COMMAND": ssh, **env}
        return self._git.over_network(
            *arguments,
            silence=self._timeout,
            deadline=self._deadline,
            env=env,
            feed=feed,
            into=into,
        )

    def _ssh_command(self) -> str | None:
        """Return the member's ssh command, or else one that asks nothing.

        None means that the member has named a program with `GIT_SSH`, which takes no options.
        """
        own = os.environ.get("GIT_SSH_COMMAND") or self._git.settings.get("core.sshcommand")
        if own or "GIT_SSH" in os.environ:
            return own
        return "ssh" if has_ssh_askpass() else "ssh -o BatchMode=yes"

    @property
    def refusals(self) -> Refusals:
        return Refusals(self._url, has_work=self._git.layout.head() is not None)

    def _error_for(self, result: GitResult) -> ChorusError:
        """Return the error that fits a failed network command."""
        if result.status is None:
            return self.refusals.unreachable("it did not answer in time")
        if SSH_LOGIN_FAILED.search(result.errors) and (key := self._locked_key()):
            return self.refusals.locked_key(key)
        return self.refusals.of_failure(result.errors)

    def _locked_key(self) -> str | None:
        """Find a key that the host would accept, and that ssh could not unlock.

        Ssh fails in the same words as with no key at all, so only its log of another try tells.
        """
        if (ssh := self._ssh_command()) is None:
            return None
        log = self._list({"GIT_SSH_COMMAND": f"{ssh} -v"}).errors
        found = re.search(r"Server accepts key: (.+?) \S+ SHA256:", log)
        return found[1] if found and os.path.isfile(found[1]) else None
