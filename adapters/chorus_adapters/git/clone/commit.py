"""Turn one operation into one commit, which holds what the operation wrote and nothing else.

If a file that it writes has uncommitted hand edits, those get a commit of their own first. Some
writes change the files and are not committed: those to a private or ignored path, and those to a
note whose text was moved by hand into a file that is held back. During another git's unfinished
merge, the commits wait in `writes_in_merge.py`.

This is how `../store.py` writes. A `draft` here is a commit that is planned and not yet written,
and not the `Draft` of a plan.
"""

from collections.abc import Sequence

from chorus.errors import GitError, SecretFound, UsageError
from chorus.model.credentials.detector import OVERRIDE_HINT
from chorus.model.limits import NOTE_BYTES
from chorus.model.paths import is_note, is_private
from chorus.model.text import same_file_key
from chorus.ports.store import Change, Operation
from chorus_adapters.disk.checks import checked_edits
from chorus_adapters.disk.files import file_at, size_of
from chorus_adapters.disk.staging import FileEdit
from chorus_adapters.git.clone.checkout import Checkout
from chorus_adapters.git.clone.file_names import folders_of, paths_with_twins
from chorus_adapters.git.clone.hand_edits import (
    commit_respellings,
    hand_edit_draft,
    name_in_git,
    read_status,
)
from chorus_adapters.git.clone.hold_back import OutgoingCheck, Reason, clean_message
from chorus_adapters.git.clone.moves import (
    distinctive_lines,
    has_moved,
    has_same_name,
    waiting_notice,
)
from chorus_adapters.git.clone.set_aside import SetAside
from chorus_adapters.git.clone.writes_in_merge import WritesInMerge
from chorus_adapters.git.plumbing.command import fields
from chorus_adapters.git.plumbing.conversion import Conversion
from chorus_adapters.git.plumbing.ignoring import ignore_rules
from chorus_adapters.git.plumbing.objects import Files, NewCommit
from chorus_adapters.git.plumbing.records import (
    EXECUTABLE,
    FILE,
    SUBMODULE,
    TreeEntry,
    as_pathspec,
    read_tree,
    read_with_folders,
)
from chorus_adapters.git.plumbing.signing import signed_if_possible


def commit_changes(
    checkout: Checkout, changes: Sequence[Change], operation: Operation
) -> list[str]:
    """Make the changes and commit them. Returns what the member should be told."""
    with checkout.exclusive():
        edits = checked_edits(checkout.layout.root, changes, operation.member)
        if not edits:
            return []
        SetAside(checkout).refuse_writes(edit.path for edit in edits)
        if checkout.layout.unfinished() == "merge":
            return _commit_in_merge(checkout, edits, operation)
        _require_branch(checkout)
        return _commit(checkout, edits, operation)


def _require_branch(checkout: Checkout) -> None:
    if command := checkout.layout.unfinished():
        raise GitError(
            f"A git {command} is unfinished in the vault, and could discard this write. "
            "Run `chorus sync` to complete it, then try again."
        )
    if not checkout.layout.branch():
        raise GitError(
            "The vault is on no branch, so a commit would be lost. "
            "Run `git switch -` there, then try again."
        )


def _commit(checkout: Checkout, edits: list[FileEdit], operation: Operation) -> list[str]:
    """Make the edits, and commit them on the branch."""
    git, member = checkout.git, operation.member
    committed = read_with_folders(git, checkout.layout.head(), [edit.path for edit in edits])
    if checkout.spelling().ignores_case and any(edit.path not in committed for edit in edits):
        # On this disk, a path that seems new may be a tracked file in another letter case.
        commit_respellings(checkout, member)
        committed = read_tree(git, checkout.layout.head())
        edits = _spelled_as_in_git(checkout, edits, committed)
    drafts, notices = _plan_commits(checkout, edits, committed, operation)
    if not drafts:
        checkout.edit(edits)
        return notices
    head = checkout.layout.head()
    tip = signed_if_possible(git, head, checkout.objects.write(head, drafts, member), member)
    checkout.advance(head, tip, dict(drafts[-1].files), edits)
    return notices


def _commit_in_merge(checkout: Checkout, edits: list[FileEdit], operation: Operation) -> list[str]:
    """Make the edits, and keep their commits until sync has completed another git's merge.

    A write to a file in conflict, or to one of two names that differ only in case, gets no commit.
    """
    writes = WritesInMerge(checkout)
    onto = writes.tip(operation.member)
    committed = read_tree(checkout.git, onto)
    paths = {edit.path for edit in edits}
    is_in_conflict = checkout.git.run("ls-files", "--unmerged", "--", *as_pathspec(sorted(paths)))
    if is_in_conflict or paths & paths_with_twins(paths | committed.keys()):
        checkout.edit(edits)
        return []
    drafts, notices = _plan_commits(checkout, edits, committed, operation)
    tip = checkout.objects.write(onto, drafts, operation.member) if drafts else onto
    checkout.edit(edits)
    writes.add(tip)
    return notices


def _plan_commits(
    checkout: Checkout, edits: list[FileEdit], committed: dict[str, TreeEntry], operation: Operation
) -> tuple[list[NewCommit], list[str]]:
    """Plan the commit of the edits, after one for earlier hand edits of the same files.

    Returns the commits, of which the last has every changed file, and the notices for the member.
    """
    _refuse_submodules(edits, committed)
    local, notices = _paths_kept_local(checkout, [edit.path for edit in edits], committed)
    shared = [edit for edit in edits if edit.path not in local]
    if not shared:
        return [], notices
    before, after = _tree_entries(checkout, shared, committed)
    hand_edits = {path: entry for path, entry in before.items() if entry != committed.get(path)}
    drafts = []
    if hand_edits:
        on_hand_edits = [edit for edit in shared if edit.path in hand_edits]
        _refuse_credentials(checkout, on_hand_edits, committed)
        if source := _source_of_held_move(checkout, on_hand_edits, committed):
            return [], [*notices, waiting_notice(source)]
        on_new_files = [edit for edit in on_hand_edits if edit.path not in committed]
        deletions = _deletions_of_old_paths(checkout, on_new_files)
        files = hand_edits | deletions
        drafts.append(hand_edit_draft(checkout, operation.member, files, list(hand_edits)))
        after = deletions | after
    summary = clean_message(operation.summary)
    drafts.append(checkout.objects.draft(operation._replace(summary=summary), after))
    return drafts, notices


def _spelled_as_in_git(
    checkout: Checkout, edits: list[FileEdit], tracked: dict[str, TreeEntry]
) -> list[FileEdit]:
    """Give each edit the path under which git keeps its file, on a disk that ignores case.

    A note that this write renames to another letter case keeps the spelling that it is given.
    """
    deleted_keys = {same_file_key(edit.path) for edit in edits if edit.new is None}
    spelled = []
    for edit in edits:
        is_case_rename = edit.new is not None and same_file_key(edit.path) in deleted_keys
        if is_case_rename or edit.path in tracked:
            spelled.append(edit)
        else:
            spelled.append(edit._replace(path=name_in_git(checkout, edit.path, tracked)))
    return spelled


def _refuse_submodules(edits: list[FileEdit], committed: dict[str, TreeEntry]) -> None:
    for edit in edits:
        for folder in folders_of(edit.path):
            if folder in committed and committed[folder].mode == SUBMODULE:
                raise UsageError(
                    f"{edit.path} lies in the submodule {folder}, which is another repository. "
                    "Nothing was written. Change it there with git, or write to another note."
                )


def _paths_kept_local(
    checkout: Checkout, paths: list[str], committed: dict[str, TreeEntry]
) -> tuple[set[str], list[str]]:
    """Find the paths that are written but not committed: those held back by name, or ignored.

    Also returns up to three notices, for those that may surprise the member.
    """
    new = [path for path in paths if path not in committed]
    holds = OutgoingCheck(checkout.git).by_name(paths, new=new)
    for hold in holds.values():
        if hold.reason is Reason.CREDENTIAL:
            raise SecretFound(f"{hold.cause}. Nothing was written. Rename it and try again.")
    notices = [hold.notice for hold in holds.values() if not hold.is_for_good]
    local = set(holds)
    # A member's global rules are about code, and must not hide what they ask CHORUS to share.
    for path, rule in ignore_rules(checkout.git, set(new) - local).items():
        if not rule.is_exception and not rule.is_global:
            local.add(path)
            notices.append(
                f"{path} stays on this machine, because of `{rule.pattern}` in {rule.source}. "
                "To share it, change that rule and run `chorus sync`."
            )
    once_shared = [path for path in local if path in committed and is_private(path)]
    if once_shared:
        notices.append(
            f"{once_shared[0]} was once committed, so its earlier text is in the group's history. "
            "This change stays on your machine. See `chorus doctor`."
        )
    return local, notices[:3]


def _tree_entries(
    checkout: Checkout, edits: list[FileEdit], committed: dict[str, TreeEntry]
) -> tuple[Files, Files]:
    """Return the files as git would store them before the edits, and after them."""
    conversion = Conversion(checkout.git, checkout.objects, (edit.path for edit in edits))

    def entry(path: str, data: bytes | None) -> TreeEntry | None:
        mode = EXECUTABLE if path in committed and committed[path].mode == EXECUTABLE else FILE
        return None if data is None else TreeEntry(mode, conversion.stored(path, data))

    before = {edit.path: entry(edit.path, edit.old) for edit in edits}
    after = {edit.path: entry(edit.path, edit.new) for edit in edits}
    return before, after


def _refuse_credentials(
    checkout: Checkout, edits: list[FileEdit], committed: dict[str, TreeEntry]
) -> None:
    """Refuse the write if it would also commit a hand edit that holds a credential."""
    check = OutgoingCheck(checkout.git)
    for edit in edits:
        before = checkout.objects.read_small(committed.get(edit.path))
        if hold := check.by_content(edit.path, before, edit.old or b""):
            raise SecretFound(
                f"{hold.cause}, from a hand edit that this write would commit. Nothing was "
                f"written. Remove it from the note and try again. {OVERRIDE_HINT}",
                path=edit.path,
            )


def _source_of_held_move(
    checkout: Checkout, edits: list[FileEdit], committed: dict[str, TreeEntry]
) -> str | None:
    """Find a note from which text was moved by hand into a file that sync holds back.

    `edits` are those of this write whose files have uncommitted hand edits.
    """
    lost_by_path = {}
    for edit in edits:
        last_committed = checkout.objects.read_small(committed.get(edit.path))
        lost_by_path[edit.path] = distinctive_lines(last_committed) - distinctive_lines(edit.old)
    if not any(lost_by_path.values()):
        return None
    gained = _lines_added_to_held_notes(checkout)
    for path, lost in lost_by_path.items():
        if has_moved(lost, gained):
            return path
    return None


def _lines_added_to_held_notes(checkout: Checkout) -> set[bytes]:
    """Return the lines that hand edits have added to notes which wait for the member to act."""
    check = OutgoingCheck(checkout.git)
    changed = read_status(checkout).changed
    new = [path for path, change in changed.items() if not change.committed]
    held_by_name = check.by_name(changed, new=new)
    added: set[bytes] = set()
    for path, change in changed.items():
        if not is_note(path) or size_of(file_at(checkout.layout.root, path)) > NOTE_BYTES:
            continue
        before = checkout.objects.read_small(change.committed)
        live = checkout.live(path) or b""
        hold = held_by_name.get(path) or check.by_content(path, before, live)
        if hold and not hold.is_for_good:
            added |= distinctive_lines(live) - distinctive_lines(before)
    return added


def _deletions_of_old_paths(checkout: Checkout, edits: list[FileEdit]) -> Files:
    """Find the old paths of notes that were moved by hand, and return them as deletions.

    `edits` are to files that git does not track yet. With the deletion in the same commit as the
    new file, git sees one rename.
    """
    if not edits:
        return {}
    deleted = fields(checkout.git.run("ls-files", "--deleted", "-z"))
    entries = read_tree(checkout.git, checkout.layout.head(), deleted)
    held = OutgoingCheck(checkout.git).by_name(deleted, new=())
    candidates = {
        path: distinctive_lines(checkout.objects.read_small(entries[path]))
        for path in deleted
        if path in entries and path not in held
    }
    deletions: Files = {}
    for edit in edits:
        lines = distinctive_lines(edit.old)
        for path, lost in candidates.items():
            # A file without a distinctive line can be recognised only by its name.
            is_source = has_moved(lost, lines) if lost else has_same_name(path, edit.path)
            if is_source:
                deletions[path] = None
                del candidates[path]
                break
    return deletions
