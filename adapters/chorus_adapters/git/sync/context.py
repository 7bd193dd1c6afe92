"""Hold what all steps of one sync share: the clone, the member, the rules and the notices.

Through it the steps also ask who made a commit or last changed a file, find a merge base, and plan
and write sync's own commits. A *draft* here is a commit that is planned and not yet written.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

from chorus.model.merge.style import MergeStyle
from chorus.ports.rules import VaultRules
from chorus.ports.store import Operation
from chorus.trace import trace
from chorus_adapters.git.clone.checkout import Checkout
from chorus_adapters.git.clone.hold_back import OutgoingCheck
from chorus_adapters.git.plumbing.objects import Files, NewCommit
from chorus_adapters.git.plumbing.records import CommitRecord, read_log

UNKNOWN = "remote"  # stands for the other side where no commit names its member


@dataclass(frozen=True)
class SyncContext:
    """One of these is passed to every step of a sync. Its lists and sets fill up along the way."""

    checkout: Checkout
    member: str
    rules: VaultRules
    check: OutgoingCheck  # says which files must not leave this machine
    notices: list[str] = field(default_factory=list)
    # `markers.without_committed_markers` resolves git's conflict markers in a file, and caches the
    # result here, since one merge may build on many before it. The key is the file's path, its
    # bytes and the pulled commit. The value is the files that replace it.
    unmarked: dict[tuple[str, bytes, str | None], dict[str, bytes]] = field(default_factory=dict)
    # The ids of the removals that were reported as possible accidents, and never dismissed.
    reported_removals: set[str] = field(default_factory=set)
    # Committed files that Windows cannot hold, and that this sync may not rename.
    cannot_rename: set[str] = field(default_factory=set)

    def tell(self, notice: str) -> None:
        """Add a notice for the member, unless it is there already."""
        if notice not in self.notices:
            trace(f"notice: {notice}")
            self.notices.append(notice)

    def merge_style(self, path: str) -> MergeStyle:
        return self.rules.merge_style(path)

    def author(self, record: CommitRecord) -> str:
        """Return the member who made a commit, or else the author's name in git."""
        identity = record.author
        return identity.member or self.rules.member_of(identity) or record.name or UNKNOWN

    def author_at(self, commit: str | None, path: str) -> str:
        """Return who last changed the file, as of that commit."""
        record = self.last_change(commit, path) if commit else None
        return self.author(record) if record else UNKNOWN

    def last_change(self, commit: str, path: str) -> CommitRecord | None:
        records = read_log(self.checkout.git, "-1", "--no-patch", commit, "--", path)
        return records[0] if records else None

    def merge_base(self, ours: str, theirs: str) -> str | None:
        result = self.checkout.git.attempt("merge-base", ours, theirs)
        return result.output.decode().strip() or None

    def is_ancestor(self, earlier: str, later: str) -> bool:
        result = self.checkout.git.attempt("merge-base", "--is-ancestor", earlier, later)
        return result.status == 0

    def draft(self, summary: str, files: Files, trailers: Mapping[str, str] = {}) -> NewCommit:
        """Plan a commit with the operation `sync`, which may hold text that any member wrote."""
        operation = Operation("sync", self.member, summary)
        return self.checkout.objects.draft(operation, files, trailers)

    def write(self, onto: str | None, drafts: list[NewCommit]) -> str:
        return self.checkout.objects.write(onto, drafts, self.member)
