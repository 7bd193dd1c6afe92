"""Define an error for every expected failure.

A message says what went wrong, then what to do next.
"""

import re


class ChorusError(Exception):
    """All our errors derive from this.

    `code` is stable for programs, and `exit_code` is the command's status. `facts` are details for
    programs, such as the `path` concerned.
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
    """A setting of this machine or of the vault is missing or not valid."""

    code = "config"


class NoMember(ConfigError):
    """The operation needs a member's name, and none is set."""

    code = "no-member"


class NoVault(ConfigError):
    """No vault is set, or the place that is set is not one."""

    code = "no-vault"


class NoGit(ConfigError):
    """Git is not installed, or is too old."""

    code = "no-git"


class UnknownKind(UsageError):
    """No route is defined for this kind of note."""

    code = "unknown-kind"


class UnsafePath(UsageError):
    """A path leaves the vault or enters one of its hidden folders."""

    code = "unsafe-path"


class LimitExceeded(UsageError):
    """A text or a file is past one of the size limits."""

    code = "limit"


class NeedsConfirmation(UsageError):
    """Nothing was done. The same call with `yes` goes ahead."""

    code = "needs-confirmation"


class InvalidProposals(UsageError):
    """Some proposals cannot be used, so none was applied."""

    code = "invalid-proposals"


class Unsupported(UsageError):
    """The backend cannot do this, for instance because it keeps no history."""

    code = "unsupported"


class NotFound(ChorusError):
    """No note, passage or item matches what was asked for."""

    code = "not-found"


class Ambiguous(ChorusError):
    """More than one note or passage matches what was asked for."""

    code = "ambiguous"


class InvalidNote(ChorusError):
    """A note cannot be changed safely as it stands."""

    code = "invalid-note"


class NotOwner(ChorusError):
    """The write would change another member's files or words."""

    code = "not-owner"


class SecretFound(ChorusError):
    """The write holds a credential, so it was refused."""

    code = "secret"


class ReadOnly(ChorusError):
    """A file cannot be written, or the vault has a schema that this release cannot write."""

    code = "read-only"


class StorageError(ChorusError):
    """The disk or the server did not take a read or a write."""

    code = "storage"


class Locked(ChorusError):
    """Another process held a lock for longer than we wait."""

    code = "locked"


class StaleVersion(ChorusError):
    """A file changed between being read and being written."""

    code = "stale-version"


class GitError(ChorusError):
    """Git failed, or the clone is in a state that does not allow the operation."""

    code = "git"


class Duplicate(ChorusError):
    """The subject has a note already, whose path is in `facts["path"]`."""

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
