"""Rewrite unpushed commits without what must stay on this machine, such as credentials.

Sync does this before the replay. Other gits commit without the check in `clone/hold_back.py`, and
an older CHORUS may have checked less.

A *held* change is one that fails that check. It is left out, so that the file keeps its last
*clean* version, which passed. A commit that has no other change is dropped.
"""

from chorus.trace import trace
from chorus_adapters.git.clone.hold_back import Hold, Reason, clean_message, tracked_by_mistake
from chorus_adapters.git.clone.moves import distinctive_lines, has_moved, has_same_name
from chorus_adapters.git.plumbing.objects import Files, NewCommit, redraft
from chorus_adapters.git.plumbing.records import (
    SYMLINK,
    CommitRecord,
    Delta,
    TreeEntry,
    files_after,
    is_file,
    read_diff,
    read_tree,
)
from chorus_adapters.git.sync.context import SyncContext


class CommitStripper:
    """This rewrites the commits. The live files keep the held changes, as uncommitted edits."""

    def __init__(self, context: SyncContext, shared: str | None) -> None:
        self._context = context
        self._checkout = context.checkout
        self._objects = context.checkout.objects
        self._shared = shared  # the remote's newest commit
        # For each path and version that is held, the last version that was not.
        self._last_clean: dict[tuple[str, TreeEntry | None], TreeEntry | None] = {}
        self._holds: dict[str, Hold] = {}

    def run(self, outgoing: list[CommitRecord], checked: set[str]) -> bool:
        """Rewrite the branch if it has held changes, and return whether it did.

        The commits in `checked` are known to be clean.
        """
        unchecked = [record for record in outgoing if record.id not in checked]
        by_name = self._holds_by_name(unchecked)
        new_commits: list[NewCommit] = []
        # What replaces each changed commit: an existing one's id, or a position in `new_commits`.
        replaced: dict[str, str | int] = {}
        for record in outgoing:
            held: list[Delta] = []
            message = record.message
            # Once one commit is rewritten, the later ones are checked again too.
            if record.id not in checked or replaced:
                held = self._held_deltas(record, by_name)
                message = self._clean_message(record)
            has_new_parent = any(parent in replaced for parent in record.parents)
            if not held and message == record.message and not has_new_parent:
                continue
            parents = tuple(replaced.get(parent, parent) for parent in record.parents)
            files = self._files(record, held)
            became_empty = bool(record.deltas) and not files
            if became_empty and len(parents) == 1:
                replaced[record.id] = parents[0]  # The commit is dropped.
            else:
                replaced[record.id] = len(new_commits)
                new_commits.append(
                    redraft(record, files)._replace(parents=parents, message=message)
                )
        if not replaced:
            return False
        head = outgoing[-1].id
        tip = replaced[head]
        new_head = tip if isinstance(tip, str) else self._context.write(None, new_commits)
        trace(f"rewrote {len(replaced)} unshared commits without {len(self._holds)} files")
        self._replace(head, new_head)
        return True

    def _clean_message(self, record: CommitRecord) -> str:
        message = clean_message(record.message)
        if message != record.message:
            self._context.tell(
                "An unshared commit's message held a credential or the name of a private "
                "file. That was taken out of it."
            )
        return message

    def _holds_by_name(self, records: list[CommitRecord]) -> dict[str, Hold]:
        """Return the holds that follow from a file's path alone, whatever its content."""
        written = [delta for record in records for delta in record.deltas if delta.new]
        new = {delta.path for delta in written if not delta.old or delta.old_path != delta.path}
        return self._context.check.by_name({delta.path for delta in written}, new=new)

    def _held_deltas(self, record: CommitRecord, by_name: dict[str, Hold]) -> list[Delta]:
        """Return the changes that must be left out of a commit, and remember why."""
        merged_in: dict[str, TreeEntry] = {}
        if record.is_merge:
            paths = [delta.path for delta in record.deltas]
            merged_in = read_tree(self._checkout.git, record.parents[1], paths)
        held = []
        for delta in record.deltas:
            if delta.new is None:
                continue
            # What a merge took unchanged from its other parent was judged there, or is shared.
            was_held = (delta.path, delta.new) in self._last_clean
            if merged_in.get(delta.path) == delta.new and not was_held:
                continue
            clean = self._last_clean.get((delta.old_path, delta.old), delta.old)
            if hold := by_name.get(delta.path) or self._hold_for(delta.path, clean, delta.new):
                self._last_clean[delta.path, delta.new] = clean
                self._holds[delta.path] = hold
                held.append(delta)
        return held + self._halves_of_held_moves(record, held)

    def _hold_for(self, path: str, clean: TreeEntry | None, new: TreeEntry) -> Hold | None:
        """Return why the step from a file's `clean` version to `new` must be held, if it must."""
        check, objects = self._context.check, self._objects
        if new.mode == SYMLINK and new != clean:
            return check.by_target(path, objects.read_small(new) or b"")
        if not is_file(new) or (clean and clean.blob == new.blob):
            return None
        if hold := check.by_size(path, objects.size(new)):
            return hold
        after = objects.read_small(new)
        if after is None:  # too large to read at once
            return check.by_chunks(path, objects.chunks(new))
        before = objects.read_small(clean) or b""
        hold = check.by_content(path, before, after)
        if hold and hold.reason is Reason.CREDENTIAL and self._shared:
            # A merge may have brought it from the remote.
            shared = objects.find(f"{self._shared}:{path}") or b""
            return check.by_content(path, b"\n" + before + b"\n" + shared, after)
        return hold

    def _halves_of_held_moves(self, record: CommitRecord, held: list[Delta]) -> list[Delta]:
        """Return the commit's deletions of files whose text it moved into a held file."""
        targets = [delta for delta in held if not self._holds[delta.path].is_for_good]
        if not targets:
            return []
        read = self._objects.read_small
        gained = set().union(*(distinctive_lines(read(delta.new)) for delta in targets))

        def went_to_target(deletion: Delta) -> bool:
            if has_moved(distinctive_lines(read(deletion.old)), gained):
                return True
            return any(has_same_name(deletion.path, target.path) for target in targets)

        return [delta for delta in record.deltas if delta.new is None and went_to_target(delta)]

    def _files(self, record: CommitRecord, held: list[Delta]) -> Files:
        """Return the files that the commit changes without its held changes."""
        skipped = set(held)
        files = files_after(delta for delta in record.deltas if delta not in skipped)
        # A merge must not take back what the other side wrote in a file that is held.
        if record.is_merge:
            paths = [delta.path for delta in held]
            theirs = read_tree(self._checkout.git, record.parents[1], paths)
            for path in set(paths) & theirs.keys():
                files[path] = self._last_clean.get((path, theirs[path]), theirs[path])
        return files

    def _replace(self, old: str, new: str) -> None:
        """Move the branch from `old` to `new`, and tell the member what was left out."""
        files = files_after(read_diff(self._checkout.git, old, new))
        self._checkout.advance(old, new, files, [])
        local = {path for path, hold in self._holds.items() if hold.is_for_good}
        if tracked := local & read_tree(self._checkout.git, new, sorted(local)).keys():
            self._context.tell(tracked_by_mistake(tracked))
        if untracked := sorted(local - tracked):
            more = f" and {len(untracked) - 1:,} more" if len(untracked) > 1 else ""
            self._context.tell(
                f"Another git had committed {untracked[0]}{more}, which should stay on one "
                "machine. The unshared commits were rewritten without that. No file changed."
            )
        for path, hold in self._holds.items():
            if path in local:
                continue
            gone = f"In an unshared commit, {hold.cause}. That version was left out."
            self._context.tell(hold.notice if path in files else gone)
