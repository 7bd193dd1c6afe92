"""Define an error for every expected failure.

A message says what went wrong, then what to do next.
"""

import re


class ChorusError(Exception):
    """All our errors derive from this.

    `code` is stable for programs, and `exit_code` is the command's status.
    """

    code = "failed"
    exit_code = 1

    def __init__(self, message: str, **facts: object) -> None:
        super().__init__(message)
        self.message = message
        self.facts = facts

    @property
    def cause(self) -> str:
        """Return the message's first sentence, without the next step."""
        return re.split(r"\. (?=[A-Z])", self.message, maxsplit=1)[0].removesuffix(".")

    @property
    def notices(self) -> list[str]:
        """Return what the member should know of the steps that came before the failure."""
        notices = self.facts.get("notices")
        return notices if isinstance(notices, list) else []

    def add_notices(self, earlier: list[str]) -> None:
        if earlier:
            self.facts["notices"] = list(dict.fromkeys([*earlier, *self.notices]))


class UsageError(ChorusError):
    """An argument cannot be used as given."""

    code = "usage"
    exit_code = 2


class ConfigError(UsageError):
    code = "config"


class NoMember(ConfigError):
    code = "no-member"


class NoVault(ConfigError):
    code = "no-vault"


class NoGit(ConfigError):
    code = "no-git"


class UnknownKind(UsageError):
    code = "unknown-kind"


class UnsafePath(UsageError):
    """A path leaves the vault or enters one of its hidden folders."""

    code = "unsafe-path"


class LimitExceeded(UsageError):
    code = "limit"


class NeedsConfirmation(UsageError):
    """Nothing was done. The same call with `yes` goes ahead."""

    code = "needs-confirmation"


class InvalidProposals(UsageError):
    code = "invalid-proposals"


class Unsupported(UsageError):
    """The backend cannot do this, for instance because it keeps no history."""

    code = "unsupported"


class NotFound(ChorusError):
    code = "not-found"


class Ambiguous(ChorusError):
    code = "ambiguous"


class InvalidNote(ChorusError):
    """A note cannot be changed safely as it stands."""

    code = "invalid-note"


class NotOwner(ChorusError):
    code = "not-owner"


class SecretFound(ChorusError):
    code = "secret"


class ReadOnly(ChorusError):
    code = "read-only"


class StorageError(ChorusError):
    """The disk or the server did not take a read or a write."""

    code = "storage"


class Locked(ChorusError):
    code = "locked"


class StaleVersion(ChorusError):
    """A file changed between being read and being written."""

    code = "stale-version"


class GitError(ChorusError):
    code = "git"


class Duplicate(ChorusError):
    code = "duplicate"
    exit_code = 3


class Unreachable(ChorusError):
    """The remote did not answer. All is safe locally, but not shared yet."""

    code = "offline"
    exit_code = 4


class AuthFailed(ChorusError):
    """The remote answered, and did not let us in."""

    code = "auth"


class Untrusted(ChorusError):
    """The server's certificate cannot be verified, so it is not sent the key."""

    code = "untrusted"


class PushRejected(ChorusError):
    """The remote's own rules, such as a protected branch, turned the push down."""

    code = "rejected"
