"""Run one sync: commit hand edits, fetch, rebase, update the live files and push.

`git_sync.py` starts it under the sync lock, and the other files in this folder are its steps. The
clone moves to the rebased commit before it is pushed. A push whose answer is lost then needs no
repair: the next fetch finds the clone's own commits on the remote.

`theirs` is the remote's newest commit, `head` is this clone's, and `tip` is the commit that is
being built to replace `head`. A commit is *examined* once a sync in this clone has looked in it for
accidental removals and for damage to repair. It is *checked* once it is known to hold nothing that
must stay on this machine.
"""

import math
import random
import time
from contextlib import closing

from chorus.errors import GitError, PushRejected, Unreachable
from chorus.model.notices import Notice, NoticeCode
from chorus.model.text import counted
from chorus.ports.sync import SyncOutcome
from chorus.trace import trace
from chorus_adapters.git.clone.damage import repair_clone
from chorus_adapters.git.plumbing.layout import Upstream
from chorus_adapters.git.plumbing.ranges import count_range
from chorus_adapters.git.plumbing.records import CommitRecord, read_diff, read_range
from chorus_adapters.git.plumbing.remote import Remote
from chorus_adapters.git.plumbing.signing import SigningFailed, is_key_slow, signs_for
from chorus_adapters.git.sync import lfs
from chorus_adapters.git.sync.context import SyncContext
from chorus_adapters.git.sync.cross_file_changes import reconciled
from chorus_adapters.git.sync.gather import Gathering
from chorus_adapters.git.sync.rebase import must_merge, rebased
from chorus_adapters.git.sync.removals.joined_repairs import mend_joins, mend_own_join
from chorus_adapters.git.sync.removals.large_deletions import require_small_deletion
from chorus_adapters.git.sync.removals.ledger import FILES, MERGE, Ledger, LedgerItem
from chorus_adapters.git.sync.removals.merge_repair import repair_merges, unshared_repairs
from chorus_adapters.git.sync.removals.removed_text import (
    record_incoming_removals,
    record_own_removals,
)
from chorus_adapters.git.sync.repair.committed_files import FileRepair
from chorus_adapters.git.sync.repair.unfinished_merge import complete_unfinished
from chorus_adapters.git.sync.sign_outgoing import sign_outgoing
from chorus_adapters.git.sync.size_limit import SizeSearch
from chorus_adapters.git.sync.strip_commits import CommitStripper
from chorus_adapters.git.sync.update_files import update_files

# How often to try when others push first. Each failure is another member's success, so this many
# can sync at once and all get through. Longer pauses would not help a slow replay against a busy
# team. More tries do.
ATTEMPTS = 50
BACKOFF_SECONDS = 0.5
_LONGEST_PAUSE_SECONDS = 4.0
_MOST_REMOVAL_NOTICES = 5


class SyncRun:
    """This is one sync. `_exchange` is its loop of fetch and push, and `_take_in` the work between.

    `timeout` is how long the remote may be silent, and `wait_limit` bounds the waits for locks and
    the network, both in seconds. `gather` commits hand edits, and `yes` confirms a large deletion.
    """

    def __init__(
        self,
        context: SyncContext,
        timeout: float,
        wait_limit: float | None,
        *,
        gather: bool,
        yes: bool,
    ) -> None:
        self._context = context
        self._checkout = context.checkout
        self._git, self._layout = self._checkout.git, self._checkout.layout
        self._timeout, self._wait_limit = timeout, wait_limit
        self._deadline = math.inf if wait_limit is None else time.monotonic() + wait_limit
        self._gathering = Gathering(context, yes=yes) if gather else None
        self._yes = yes
        # The last commit that a sync has looked over, whatever tool made it.
        self._examined_file = self._layout.work / "examined"
        self._examined: str | None = None
        # Unshared commits up to this one have passed the check of what leaves the machine.
        self._checked: str | None = None
        self._pulled = self._pushed = 0
        # Paths for the outcome, in dicts that serve as ordered sets.
        self._arrived: dict[str, None] = {}
        self._hand_edits: dict[str, None] = {}

    def run(self, *, push: bool) -> SyncOutcome:
        self._prepare()
        if upstream := self._layout.upstream():
            url = self._git.settings.get(f"remote.{upstream.remote}.url", upstream.remote)
            remote = Remote(self._git, url, self._timeout, self._deadline)
            self._exchange(remote, upstream, push)
            lfs.download(self._context, remote, self._deadline)
        else:
            tip = self._take_in(None, has_remote=False)
            self._signed(tip, None, will_push=False)
            if self._gathering and self._gathering.commits:
                self._context.tell(
                    "Your files are committed, and stay on this machine: the vault has no remote. "
                    "To share it, run `chorus init --remote URL`."
                )
        if self._context.cannot_rename:  # The next sync then looks at every name.
            self._examined_file.unlink(missing_ok=True)
        notices = tuple(self._context.notices)
        hand_edits = tuple(self._hand_edits if self._pushed else ())
        return SyncOutcome(self._pulled, self._pushed, tuple(self._arrived), hand_edits, notices)

    def _prepare(self) -> None:
        """Get the clone ready: repair it, complete what another git left, and commit hand edits."""
        with self._checkout.write_lock(self._wait_limit):
            for notice in self._checkout.repairs + repair_clone(self._git, thorough=True):
                self._context.tell(notice)
        if self._gathering and self._layout.unfinished():
            if self._layout.branch():
                require_branch(self._context)
            complete_unfinished(self._context)
        require_ready(self._context)
        if self._gathering:
            self._gathering.run(self._wait_limit)
        if self._yes:
            self._confirm_deletions()
        self._examined = self._read_examined()

    def _read_examined(self) -> str | None:
        """Return the last commit that a sync has examined, if git still has it."""
        if not self._examined_file.exists():
            return None
        commit = self._examined_file.read_text(encoding="utf-8", errors="replace")
        if commit == self._layout.head():
            return commit
        exists = commit.isalnum() and self._git.attempt("cat-file", "-e", commit).status == 0
        return commit if exists else None

    def _mark_examined(self, tip: str) -> None:
        """Record that the commits up to `tip` are examined and checked."""
        self._examined = self._checked = tip
        self._examined_file.write_text(tip, encoding="utf-8")

    def _confirm_deletions(self) -> None:
        """Dismiss the member's own large deletions in the ledger, as `--yes` asks."""
        ledger = Ledger(self._context)
        for item in ledger.open_items():
            if item.kind == FILES and item.member == self._context.member:
                ledger.close(item.id, dismissed_by=item.member)
        ledger.save()

    def _exchange(self, remote: Remote, upstream: Upstream, push: bool) -> None:
        """Fetch, replay and push, until a push goes through or there is nothing to push.

        It starts again if another member pushed first. It also does so for `SizeSearch`, which
        answers a refused push by holding back the largest files, to find the remote's size limit.
        """
        sizes = SizeSearch(self._context)
        lost_races = 0
        while True:
            theirs = self._fetch(remote, upstream)
            tip = self._take_in(theirs, has_remote=True)
            tip = self._signed(tip, theirs, will_push=push)
            try:
                if tip is None or tip == theirs or not push:
                    # With no smaller push to try, a refusal that did not mention size stands.
                    sizes.require_proof()
                    is_done = True
                else:
                    is_done = self._push(remote, upstream, theirs, tip)
            except PushRejected as refusal:
                # The limit on size may change, so every unshared commit must be checked again.
                self._checked = None
                if self._gathering:
                    self._gathering.commits.clear()
                if sizes.try_smaller(refusal, theirs, tip or ""):
                    continue
                if sizes.give_up() and self._gathering:
                    self._gathering.run(self._wait_limit)
                raise sizes.first_refusal or refusal from None
            if not is_done:
                lost_races += 1
                self._pause(lost_races)
            elif sizes.settle() and self._gathering:
                # The limit has gone up again, so more files may pass.
                self._gathering.run(self._wait_limit)
            else:
                return

    def _signed(self, tip: str | None, theirs: str | None, *, will_push: bool) -> str | None:
        """Sign the unshared commits if git is set to sign, and return the new tip.

        A failure to sign, as with a locked key, is raised only if a push is to follow.
        """
        if tip is None or tip == theirs or not signs_for(self._git, self._context.member):
            return tip
        if not will_push and is_key_slow(self._git) and self._wait_limit is not None:
            return tip
        try:
            tip = sign_outgoing(self._context, theirs, tip, self._deadline, self._wait_limit)
        except SigningFailed:
            if will_push:
                raise
        self._mark_examined(tip)
        return tip

    def _fetch(self, remote: Remote, upstream: Upstream) -> str | None:
        """Fetch, and return the remote's newest commit."""
        theirs, rewritten = remote.fetch(upstream)
        if rewritten:
            self._context.tell(
                "The remote's history was rewritten. What this clone had is kept, and is "
                "shared again. To drop it instead, join afresh in a new folder."
            )
        head = self._layout.head()
        # Where a merge starts below a shallow clone's cut, git cannot tell old commits from new.
        is_shallow = theirs and head and self._layout.shallow_commits()
        if is_shallow and (rewritten or self._has_merge(f"{head}...{theirs}")):
            trace("a merge has reached this shallow clone: fetching the whole history")
            theirs = remote.fetch(upstream, "--unshallow").head
        return theirs

    def _has_merge(self, commits: str) -> bool:
        return bool(self._git.text("rev-list", "--merges", "-1", commits, "--"))

    def _pause(self, lost_races: int) -> None:
        """Wait a random time before the next try, or raise `Unreachable` if none is left."""
        longest = min(_LONGEST_PAUSE_SECONDS, BACKOFF_SECONDS * 2 ** (lost_races - 1))
        pause = random.uniform(0, longest)
        if lost_races >= ATTEMPTS or time.monotonic() + pause > self._deadline:
            raise Unreachable(
                "Other members kept pushing first. Your work is safe on this machine, but not "
                "shared yet. Run `chorus sync` again."
            )
        trace(f"someone else pushed first: waiting {pause:.1f} s")
        time.sleep(pause)

    def _push(self, remote: Remote, upstream: Upstream, theirs: str | None, tip: str) -> bool:
        """Check for a large deletion, and push. Returns False if another member pushed first."""
        count = 0
        if theirs and not self._yes:
            outgoing = read_range(self._git, tip, theirs)
            self._require_small_deletion(outgoing, theirs, tip)
            count = len(outgoing)
        if not count:
            count = count_range(self._git, theirs, tip)
        is_pushed = remote.push(upstream, tip)
        if is_pushed:
            self._pushed += count
        return is_pushed

    def _require_small_deletion(self, outgoing: list[CommitRecord], theirs: str, tip: str) -> None:
        if not any(record.is_by_hand or record.is_merge for record in outgoing):
            return
        # A repair may repeat a deletion that a merge dropped. That is not this member's deletion.
        restores = (record for record in outgoing if record.is_restoring)
        exempt = {delta.path for record in restores for delta in record.deltas}
        deltas = [delta for delta in read_diff(self._git, theirs, tip) if delta.path not in exempt]
        require_small_deletion(self._context, theirs, deltas)

    def _take_in(self, theirs: str | None, *, has_remote: bool) -> str | None:
        """Replay the unshared commits on the remote's, repair them, and update the live files.

        These are steps 4 to 10 in docs/architecture.md. Returns the commit that is fit to be
        pushed, or None if neither side has a commit. `new_ours` and `new_theirs` are each side's
        commits that no sync here has searched for removals yet.
        """
        is_current = self._layout.head() == theirs and self._examined == theirs
        if is_current and not self._layout.has_set_aside():
            return theirs
        if self._gathering and self._layout.unfinished():
            complete_unfinished(self._context)
        ledger = Ledger(self._context)
        with self._checkout.exclusive(self._wait_limit):
            require_ready(self._context)
            outgoing = self._outgoing(theirs) if has_remote else []  # step 4
            head = self._layout.head()
            incoming = read_range(self._git, theirs, head)
            trace(f"{len(outgoing)} commits to share, and {len(incoming)} to take in")
            new_ours, new_theirs = self._unexamined(head, theirs, outgoing, incoming)

            # Our earlier repairs of the remote's merges are made anew, and not replayed.
            redone: dict[str, CommitRecord] = {}
            if theirs and incoming:
                redone = unshared_repairs(self._context, outgoing, theirs)
            to_repair = [*redone.values(), *new_theirs]

            # Step 5, for our commits. It comes before the replay, which would put them on top of
            # commits that their author had not seen, and so hide the save of an old copy.
            record_own_removals(self._context, ledger, new_ours)
            ledger.save(prune=False)
            # The ledger's items so far reflect our commits already. Those of merges are made anew.
            up_to_date = {item.id for item in ledger.all_items() if item.kind != MERGE}
            # A merge's repair has to know which removals may be accidents. Without a merge, the
            # search for the remote's removals waits until the lock is released.
            has_merge = any(record.is_merge for record in (*to_repair, *new_ours))
            if has_merge:
                record_incoming_removals(self._context, ledger, new_theirs)

            # Step 6. What the remote's merges dropped comes first, since local work builds on it.
            onto = None
            if theirs:
                to_replay = _to_replay(outgoing, redone)
                onto = repair_merges(self._context, ledger, to_repair, theirs, to_replay)
            arriving = incoming + read_range(self._git, onto, theirs)  # with those repairs
            if not arriving:
                tip = head
            elif not outgoing:
                tip = onto
            else:
                tip = self._replayed(outgoing, arriving, redone)  # steps 7 and 8
            if tip is None:
                return None
            tip = repair_merges(self._context, ledger, new_ours, tip)  # step 6, for our merges
            tip = mend_joins(self._context, tip, [*to_repair, *new_ours])  # step 8, for git's
            tip = FileRepair(self._context, tip, theirs).run(self._examined)  # step 9
            deltas = read_diff(self._git, head, tip)
            update_files(self._context, head, tip, deltas, incoming)  # step 10
        with closing(self._checkout.objects):
            if not has_merge:
                record_incoming_removals(self._context, ledger, new_theirs)
            if new_theirs or has_merge:
                # The removals found in the remote's commits take no account of our own commits,
                # which may have renamed their notes, or restored or dismissed them already.
                for record in outgoing:
                    ledger.follow(record, but=up_to_date)
            self._report_removals(ledger)
        self._mark_examined(tip)
        self._pulled += len(incoming)
        self._arrived |= _added(incoming)
        self._hand_edits |= _edited_by_hand(outgoing)
        return tip

    def _replayed(
        self,
        outgoing: list[CommitRecord],
        arriving: list[CommitRecord],
        redone: dict[str, CommitRecord],
    ) -> str:
        """Replay the outgoing commits on the arriving ones, and join work that crosses files."""
        tip = rebased(self._context, outgoing, arriving, redone.keys())
        if must_merge(outgoing):
            tip = mend_own_join(self._context, tip)
        return reconciled(self._context, tip, outgoing, arriving)

    def _outgoing(self, theirs: str | None) -> list[CommitRecord]:
        """Return the unshared commits, after taking out of them what must stay on this machine."""
        outgoing = read_range(self._git, self._layout.head(), theirs)
        ids = [record.id for record in outgoing]
        checked: set[str] = set()
        if self._checked in ids:
            checked.update(ids[: ids.index(self._checked) + 1])
        if self._gathering:
            checked |= self._gathering.commits
        was_rewritten = CommitStripper(self._context, theirs).run(outgoing, checked)
        if not was_rewritten:
            return outgoing
        if self._gathering:
            self._gathering.run_locked()
        return read_range(self._git, self._layout.head(), theirs)

    def _unexamined(
        self,
        head: str | None,
        theirs: str | None,
        outgoing: list[CommitRecord],
        incoming: list[CommitRecord],
    ) -> tuple[list[CommitRecord], list[CommitRecord]]:
        """Return the commits that no sync here has examined: the unshared ones, and the remote's.

        Plain git may have pulled since the last sync, so the clone may have some of the remote's
        already. A first sync examines only the commits by which the clone and the remote differ.
        """
        since = self._examined
        if since is None:
            return (outgoing if theirs else []), (incoming if head else [])
        if since == head:
            return [], incoming
        recent = read_range(self._git, head, since)
        self._tell_of_dropped_commits(since, head, recent + incoming)
        if not theirs:
            return recent, incoming
        unshared = {record.id for record in outgoing}
        own = [record for record in recent if record.id in unshared]
        pulled = [record for record in recent if record.id not in unshared]
        return own, pulled + incoming

    def _tell_of_dropped_commits(
        self, since: str, head: str | None, now: list[CommitRecord]
    ) -> None:
        """Warn of commits that plain git dropped, by a reset or by a rebase after a forced push."""
        kept = set(map(_identity, now))
        before = read_range(self._git, since, head)
        gone = [record for record in before if _identity(record) not in kept]
        dropped = [
            record
            for record in gone
            if record.operation != "sync" and record.deltas and not record.is_merge
        ]
        if dropped:
            self._context.tell(
                f"Another git has taken {counted(len(dropped), 'commit')} out of this clone's "
                f"history. If that was not meant, run `git merge {since[:12]}` in the vault, and "
                "sync again."
            )

    def _report_removals(self, ledger: Ledger) -> None:
        ledger.save()
        new = ledger.new_items()
        for item in new[:_MOST_REMOVAL_NOTICES]:
            self._context.tell(Notice(_notice(item), NoticeCode.REMOVAL))
        if more := len(new[_MOST_REMOVAL_NOTICES:]):
            self._context.tell(
                f"{more:,} more removals may be accidents. `chorus sync` lists them."
            )


def require_ready(context: SyncContext) -> None:
    """Raise `GitError` if a git command is unfinished, or the clone is on the wrong branch."""
    if command := context.checkout.layout.unfinished():
        raise GitError(f"A git {command} is unfinished in the vault. Run `chorus sync`.")
    require_branch(context)


def require_branch(context: SyncContext) -> None:
    """Raise `GitError` unless the clone is on the branch that CHORUS syncs."""
    layout = context.checkout.layout
    branch = layout.branch()
    recorded = layout.settings.get("chorus.branch") or branch
    if branch is None or branch != recorded:
        raise GitError(
            f"The vault is on {f'the branch {branch}' if branch else 'no branch'}, and CHORUS "
            f"syncs {recorded or 'a branch'}. Run `git switch {recorded or '-'}` there first. "
            "What was written meanwhile stays where it is, until you merge it with git."
        )


def _to_replay(outgoing: list[CommitRecord], redone: dict[str, CommitRecord]) -> list[CommitRecord]:
    """The commits that will be replayed one by one. With a merge among them, none is."""
    if must_merge(outgoing):
        return []
    return [record for record in outgoing if record.id not in redone]


def _identity(record: CommitRecord) -> str:
    """A key for a commit that stays the same when the commit is rebased."""
    return record.operation_id or f"{record.email} {record.date}"


def _notice(item: LedgerItem) -> str:
    restore = f"`chorus sync --restore {item.id}`"
    if item.dismissed_by:
        return f"{item.summary} {item.dismissed_by} says that it was meant. If not, run {restore}."
    return f"{item.summary} Run {restore}, or if it was meant `chorus sync --dismiss {item.id}`."


def _edited_by_hand(records: list[CommitRecord]) -> dict[str, None]:
    by_hand = (record for record in records if record.is_by_hand)
    return {delta.path: None for record in by_hand for delta in record.deltas}


def _added(records: list[CommitRecord]) -> dict[str, None]:
    return {delta.path: None for record in records for delta in record.deltas if not delta.old}
