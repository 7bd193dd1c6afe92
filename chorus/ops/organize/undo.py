"""Take back the member's last operation, or a chosen commit, for `chorus undo`.

It does so with a new commit, and keeps the work that came later. `undoable.py` finds and checks a
chosen commit, and `chorus/vault/local_writes.py` finds the last operation.

A file that has changed since is merged three ways: the base is what the operation left, one side is
the file as it is now, and the other is the file before the operation. If that gives a new conflict,
nothing is undone. A local write is one that made no commit, such as a write to `private/`, and is
taken back from this machine's record of it.
"""

from dataclasses import dataclass

from chorus.errors import GitError, InvalidNote, NotFound
from chorus.model.credentials.detector import mask_credentials
from chorus.model.markdown.conflicts import find_conflicts
from chorus.model.markdown.sections import headings
from chorus.model.merge.note import merge_note
from chorus.model.merge.sides import Side
from chorus.model.merge.style import MergeStyle
from chorus.model.paths import is_note
from chorus.model.properties import frontmatter
from chorus.model.text import is_text, newline_of, saving_problem, split_lines, with_newline
from chorus.ops.operation import Effect, VaultOperation
from chorus.ops.organize.history import Change, change_of
from chorus.ops.organize.undoable import chosen_commit, summary_for
from chorus.ops.result import Result
from chorus.ports.history import Commit, FileChange
from chorus.vault import Vault
from chorus.vault.draft import Draft
from chorus.vault.local_writes import LocalWrite, LocalWrites, last_operation
from chorus.vault.moving import is_free, plan_mending, plan_move
from chorus.vault.writing import write

# In these styles the newest version wins, so a merge in them would take nothing back.
_MERGED_AS = {MergeStyle.STATE: MergeStyle.NOTE, MergeStyle.GENERATED: MergeStyle.NOTE}


@dataclass(frozen=True)
class Undone(Result):
    changes: tuple[Change, ...]  # the operation that was taken back
    paths: tuple[str, ...]


@dataclass(frozen=True)
class UndoOperation(VaultOperation[Undone]):
    """Take back the member's last operation. Calling it again takes back the one before.

    With `commit`, an id from `history`, it takes back that change, whoever made it.
    """

    effect = Effect.CHANGES

    commit: str | None = None

    @property
    def may_wait(self) -> bool:
        return False

    def run(self, vault: Vault) -> Undone:
        if self.commit is not None:
            chosen, later = chosen_commit(vault, self.commit)
            return _undo_commit(vault, chosen, later, None, summary_for(vault, chosen))
        target, later = last_operation(vault.history, vault.member)
        writes = LocalWrites(vault.config.state, vault.member)
        local = writes.next_to_undo(target)
        # The local write is either the private part of `target`, or a later operation of its own.
        if local and not local.is_part_of_operation:
            return _undo_local(vault, local, writes)
        if target is None:
            raise NotFound(
                f"{vault.member} has no operation to undo. `chorus history` shows what there is."
            )
        if not target.parents:
            raise GitError(
                "This clone is shallow, so it cannot tell what your last operation "
                f"({target.subject}) changed. Nothing was undone. Run `git fetch --unshallow` in "
                "the vault, then try again."
            )
        undone = _undo_commit(vault, target, later, local, target.subject)
        if local:
            writes.drop_last()
        return undone


def _undo_local(vault: Vault, local: LocalWrite, writes: LocalWrites) -> Undone:
    """Take back a write that made no commit, and drop it from this machine's record.

    If none of its changes is left to take back, it is dropped too, and `NotFound` is raised.
    """

    def plan(draft: Draft) -> tuple[str, ...]:
        _plan_local(vault, draft, local)
        return tuple(change.path for change in draft.changes())

    paths = write(vault, "undo", local.undo_summary, plan)
    writes.drop_last()
    if not paths:
        raise NotFound(f"Nothing is left of your last operation ({local.subject}) to undo.")
    name = local.subject.partition(":")[0]
    change = Change(None, vault.member, vault.member, local.time, name, local.subject, paths)
    return Undone((change,), paths)


def _plan_local(vault: Vault, draft: Draft, local: LocalWrite) -> None:
    for path, before, after in local.files:
        _plan_revert(vault, draft, FileChange("changed", path, None), before, after)


def _undo_commit(
    vault: Vault, target: Commit, later: list[Commit], local: LocalWrite | None, summary: str
) -> Undone:
    """Take back a commit, and the private part of the same operation if it had one.

    `later` are the commits since, oldest first. Each file's content is restored where the file is
    now, and then the commit's renames are reversed.
    """
    places = (place for file in target.files for place in target.places_of(file))
    versions = list(vault.history.files_at(places))  # two for each file: before, and after
    befores, afters = versions[::2], versions[1::2]
    files = [file._replace(path=_current_path(file.path, later)) for file in target.files]

    def plan(draft: Draft) -> tuple[str, ...]:
        for file, before, after in zip(files, befores, afters, strict=True):
            _plan_file(vault, draft, file, before, after)
        if local:
            _plan_local(vault, draft, local)
        restored = {change.path for change in draft.changes()}
        for file in files:
            _plan_move_back(vault, draft, file, restored)
        if not draft.changes():
            raise NotFound(
                f"Nothing is left of {target.id[:8]} ({mask_credentials(target.subject)}) to undo. "
                "For another change, give its id from `chorus history`."
            )
        return tuple(change.path for change in draft.changes())

    return Undone((change_of(vault, target),), write(vault, "undo", summary, plan))


def _current_path(path: str, later: list[Commit]) -> str:
    """Follow a path through the renames of later commits."""
    for commit in later:
        path = next((file.path for file in commit.files if file.old_path == path), path)
    return path


def _plan_file(
    vault: Vault, draft: Draft, file: FileChange, before: bytes | None, after: bytes | None
) -> None:
    """Take back a commit's change to one file. Only a note can be merged with later changes.

    `before` and `after` are the file around that commit, and `live` is the file now. None means
    that it is absent.
    """
    live = draft.data(file.path)
    if live == after:
        draft.put(file.path, before, carried=True)
    elif live == before:
        return
    elif is_note(file.path) and live is not None and after is not None:
        if any(saving_problem(data) for data in (before, after) if data):
            raise _changed_since(file.path)
        text_before = None if before is None else before.decode()
        _plan_revert(vault, draft, file, text_before, after.decode())
    elif live is None or after is None:
        _tell_of_later_change(vault, file.path, is_deleted=live is None)
    elif is_text(live) and is_text(after) and live.split() == after.split():
        draft.put(file.path, before, carried=True)  # Git has only changed its line endings.
    else:
        raise _changed_since(file.path)


def _tell_of_later_change(vault: Vault, path: str, *, is_deleted: bool) -> None:
    """Say why a file is left out of an undo: it has been deleted since, or made anew."""
    if is_deleted:
        vault.notify(f"{path} has been deleted since, and stays deleted.")
    else:
        vault.notify(f"{path} has been made anew since, and stays as it is.")


def _changed_since(path: str) -> InvalidNote:
    return InvalidNote(
        f"What that did to {path} has been changed since, so nothing was undone. "
        "Undo the later change first, or use `chorus edit`."
    )


def _plan_revert(
    vault: Vault, draft: Draft, file: FileChange, before: str | None, after: str | None
) -> None:
    """Take back one file's change from `before` to `after`, keeping later changes to it."""
    data = draft.data(file.path)
    if before is None and data is not None and data.decode(errors="replace") == after:
        draft.put(file.path, None, carried=True)  # It may be an attachment, which is no text.
        return
    live = draft.text(file.path)
    if live is None and after is None:  # The change deleted the file, and it is still gone.
        draft.put(file.path, before, carried=True)
    elif live is None or after is None:
        if live != before:
            _tell_of_later_change(vault, file.path, is_deleted=live is None)
    elif with_newline(live, "\n") == with_newline(after, "\n"):
        restored = with_newline(before, newline_of(live)) if before else before
        draft.put(file.path, restored, carried=True)
    else:
        _plan_merged_revert(vault, draft, file.path, before, after, live)


def _plan_merged_revert(
    vault: Vault, draft: Draft, path: str, before: str | None, after: str, live: str
) -> None:
    """Take a change out of a note that has changed again since, by a three-way merge."""
    style = vault.routes.merge_style(path)
    reverted = Side(_skeleton(after) if before is None else before, vault.member, 0)
    merged = merge_note(after, Side(live, "later", 1), reverted, _MERGED_AS.get(style, style))
    known_conflicts = len(find_conflicts(before or "")) + len(find_conflicts(live))
    if len(find_conflicts(merged)) > known_conflicts:
        raise _changed_since(path)
    draft.put(path, merged, carried=True)
    if before is None:
        vault.notify(f"{path} stays, with what was added to it since.")


def _skeleton(text: str) -> str:
    """Return only the frontmatter and headings of a note.

    If a note has changed since it was created, undoing its creation reverts it to this, so that the
    later additions keep their place.
    """
    parts = frontmatter.split(text)
    lines = split_lines(parts.body)
    heading_lines: set[int] = set()
    for heading in headings(lines):
        heading_lines.update(range(heading.line, heading.end))
    kept = []
    for number, line in enumerate(lines[: max(heading_lines, default=-1) + 1]):
        if number in heading_lines or not line.strip():
            kept.append(line)
    return parts.head + "".join(kept)


def _plan_move_back(vault: Vault, draft: Draft, file: FileChange, restored: set[str]) -> None:
    """Give a renamed file its old path if that is free, and point the links to it there.

    The `restored` files have their earlier text back, with its links to the old path.
    """
    is_there = draft.data(file.path) is not None
    if file.old_path and is_there and is_free(vault, draft, file.old_path, file.path):
        plan_mending(vault, draft, {file.path: file.old_path}, restored=restored)
        plan_move(draft, file.path, file.old_path)
