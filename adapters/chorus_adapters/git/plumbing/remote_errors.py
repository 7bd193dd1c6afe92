"""Turn git's messages about a remote into errors that say what to do next.

`remote.py` runs the commands and raises these. `failures.py` explains a failure on this machine.
`gist`, which puts git's messages on one line, also serves signing and Git LFS.
"""

import os
import re
from typing import NamedTuple

from chorus import lazy
from chorus.errors import AuthFailed, ChorusError, GitError, PushRejected, Unreachable
from chorus.model.text import one_line
from chorus.system import quoted
from chorus.trace import without_logins
from chorus_adapters.git.plumbing.failures import failure, is_disk_full

NETWORK = lazy.pattern(
    r"[Cc]ould(n't| not) (resolve|connect)|(Failed|unable) to (connect|look up)|[Tt]imed? ?out"
    r"|Connection (refused|reset|closed|aborted)|Network is|No route to host|Host is down"
    r"|Temporary failure|Name or service|early EOF|hung up|unexpected disconnect|Broken pipe"
    r"|RPC failed|returned error: (408|429|5\d\d)|Empty reply|(Recv|Send) failure|SSL_connect"
    r"|SSL_read|gnutls_|TLS connection|kex_exchange|banner exchange|CONNECT tunnel|dial tcp"
    r"|remote end|[Tt]oo slow|transfer closed|from proxy"
)
SSH_LOGIN_FAILED = lazy.pattern(r"Permission denied \(|Too many authentication failures")
_OTHER_HASH = lazy.pattern(r"mismatched algorithms|not support this repository's hash algorithm")
# Lines that give no reason, such as git's progress.
_NOISE = lazy.pattern(
    r"(Enumerating|Counting|Compressing|Writing|Total|Delta|Done$|To |hint:|$)"
    r"|failed to push some refs|Could not read from remote repository|.*% \("
)
_PREAMBLE = lazy.pattern(
    r"^(remote: *|fatal: |error: |unable to access '[^']*': |!\t\S+\t\[[a-z ]+\] )+"
)
# Git's advice, from here on, is about a terminal or about the wrong machine.
_ADVICE = lazy.pattern("Please make sure|Another git process")


class _Cause(NamedTuple):
    """One reason for which a remote refuses access, recognised by `pattern` in git's messages.

    `what` follows "The remote URL" in the error, and `{said}` in it stands for git's own words. In
    `fix`, `{check}` stands for a command to try, and `{site}` for the URL's scheme and host.
    """

    pattern: str
    what: str
    fix: str


# The first that matches counts.
_ACCESS_CAUSES = (
    _Cause(
        "IDENTIFICATION HAS CHANGED|[Hh]ost key for .* has changed",
        "has another host key than this machine remembers",
        "Ask whoever runs it whether the key was changed. Only then run {check} in a terminal, "
        "which shows how to forget the old key.",
    ),
    _Cause(
        "Host key verification failed",
        "has a host key that this machine does not know yet",
        "Run {check} in a terminal, and accept the key if its fingerprint is the host's.",
    ),
    _Cause(
        SSH_LOGIN_FAILED.pattern,
        "refused access: it accepts none of your ssh keys",
        "Add your public key to your account there, or load the right key with `ssh-add`.",
    ),
    _Cause(
        r"SSL certificate|server certificate verif|certificate subject name|CAfile|SEC_E_UNTRUSTED",
        "has a certificate that git does not trust ({said})",
        "If your group has its own certificate authority, get its file from them, and run "
        "`git config --global http.{site}.sslCAInfo FILE`.",
    ),
    _Cause(
        "could not read (Username|Password)|unable to get password",
        "asks for a login, and git has no credentials stored for it",
        "Set up a credential helper, then run {check} in a terminal and sign in once.",
    ),
    _Cause(
        "Authentication failed|returned error: 401",
        "refused access: your password or token is wrong or has expired",
        "Make a new token there, then run {check} in a terminal and sign in with it.",
    ),
    _Cause(
        r"[Rr]epository (.* )?not found|returned error: 404|Cannot find repository",
        "has no such repository, or hides it from your account ({said})",
        "Check the address. If it is right, ask its owner for access.",
    ),
    _Cause(
        r"returned error: 403|Permission to .* denied|[Aa]ccess denied|permission denied for",
        "refused access to your account ({said})",
        "Ask its owner for the right to read and write, and check that your token allows both.",
    ),
)
# Patterns in a remote's reason for rejecting a push, each with its advice.
_REJECTION_FIXES = (
    (
        r"unverified commit|verified signature|\b(un)?signed\b",
        "It takes only signed commits. Set git to sign, with `commit.gpgsign` and "
        "`user.signingkey`, and add that key to your account there. The next sync signs your "
        "unshared commits.",
    ),
    (
        r"workflow.{0,3} (scope|permission)",
        "Your token may not change CI workflows. Give it the `workflow` scope, then sync again.",
    ),
    (
        r"protected branch|through a pull request",
        "Its branch is protected. Ask for the right to push to it, or move the group to another "
        "branch: each member runs `chorus init --branch NAME` in the vault.",
    ),
    (
        r"permission denied for writing|not allowed to push",
        "Ask its owner for the right to read and write, then sync again.",
    ),
)


class Refusals:
    """This makes the errors for one remote. `has_work` says whether the clone has any commit."""

    def __init__(self, url: str, *, has_work: bool) -> None:
        self._url = without_logins(url)
        self._safe = " Your work is safe on this machine, but not shared yet." if has_work else ""
        self._retry = "Run `chorus sync`" if has_work else "Try again"

    def of_failure(self, errors: str) -> ChorusError:
        """Return the error for a network command that failed with these messages."""
        url, said = self._url, gist(errors)
        local = gist(re.sub(r"(?m)^remote:.*", "", errors))  # what this machine's own git said
        is_local_fault = re.search("cannot lock ref|insufficient perm|is (empty|corrupt)", local)
        if is_local_fault or is_disk_full(local):
            return failure("fetch", local)
        if _OTHER_HASH.search(errors):
            return self.other_hash()
        for cause in _ACCESS_CAUSES:
            if re.search(cause.pattern, errors):
                return self._no_access(cause, said)
        if "not appear to be a git" in errors:
            return self._no_repository(said)
        if NETWORK.search(errors):
            return self.unreachable(said)
        return GitError(
            f"Git could not use the remote {url} ({said or 'no reason given'}).{self._safe} "
            "Repeat the command with --trace to see each step."
        )

    def unreachable(self, cause: str) -> Unreachable:
        return Unreachable(
            f"Could not reach the remote {self._url} ({cause}).{self._safe} "
            f"{self._retry} when you are online again."
        )

    def locked_key(self, key: str) -> AuthFailed:
        return AuthFailed(
            f"The remote {self._url} accepts your ssh key, but the key is locked with a "
            f"passphrase.{self._safe} Unlock it with `ssh-add {quoted(key)}`."
        )

    def other_hash(self) -> GitError:
        return GitError(
            f"The remote {self._url} and this vault's history use different object formats, one "
            f"SHA-1 and one SHA-256, and git cannot convert between them.{self._safe} Make the "
            "remote anew, in the format that `git rev-parse --show-object-format` gives here."
        )

    def rejected(self, answer: str) -> PushRejected:
        """Return the error for a push that the remote's own rules turned down."""
        said = gist(answer)
        fixes = (fix for pattern, fix in _REJECTION_FIXES if re.search(pattern, said, re.I))
        fix = next(fixes, "Do what that asks, or ask whoever runs the remote. Then sync again.")
        return PushRejected(
            f"The push to {self._url} was rejected ({said}).{self._safe} {fix}", reason=said
        )

    def branch_update_failed(self, answer: str) -> PushRejected:
        return PushRejected(
            f"The remote {self._url} cannot update its branch ({gist(answer)}).{self._safe} "
            "If `chorus sync` keeps failing so, tell whoever runs the remote: a git that crashed "
            "there may have left a lock file.",
            reason="it cannot update its branch",
        )

    def _no_access(self, cause: _Cause, said: str) -> AuthFailed:
        site = "/".join(self._url.split("/")[:3])
        fix = cause.fix.format(check=f"`git ls-remote {quoted(self._url)}`", site=site)
        what = cause.what.format(said=said)
        return AuthFailed(f"The remote {self._url} {what}.{self._safe} {fix}")

    def _no_repository(self, said: str) -> ChorusError:
        url = self._url
        has_host = re.match(r"(?!file:)[^/\\]{2,}:", url)
        if has_host or os.path.exists(url.removeprefix("file://")):
            kind = AuthFailed if has_host else GitError
            return kind(
                f"The remote {url} is no git repository ({said}).{self._safe} "
                "Check the address, or make the repository there first."
            )
        # A missing folder may be a drive that is not mounted.
        correct = "correct it with `git remote set-url`" if self._safe else "correct the address"
        return Unreachable(
            f"Could not reach the remote {url}: there is no such folder.{self._safe} "
            f"Connect its drive, or {correct}. Then try again."
        )


def gist(errors: str) -> str:
    """Put git's reasons for a failure on one line, without its progress and its advice."""
    before_advice = _ADVICE.split(without_logins(errors))[0]
    reasons = []
    for line in re.split(r"[\r\n]", before_advice):
        reason = one_line(_PREAMBLE.sub("", line)).strip()
        if not _NOISE.match(reason):
            # Drop brackets around the whole reason, or its full stop.
            reasons.append(re.sub(r"^\((.*)\)$|\.$", r"\1", reason))
    return "; ".join(reasons)[:300]
