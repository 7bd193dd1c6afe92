"""Complete a merge, rebase, cherry-pick or revert that another git left unfinished.

Sync does this before it commits hand edits. Nothing is ever aborted.
"""

import time
from contextlib import suppress

from chorus.errors import GitError
from chorus.model.merge.files import FileVersion, combine
from chorus.model.merge.repair.marker_base import MergeInputs
from chorus.model.text import decode
from chorus_adapters.disk.staging import FileEdit
from chorus_adapters.git.clone.writes_in_merge import WritesInMerge
from chorus_adapters.git.plumbing.command import fields
from chorus_adapters.git.plumbing.conversion import Conversion
from chorus_adapters.git.plumbing.objects import Files
from chorus_adapters.git.plumbing.records import (
    COMPLETE_A_MERGE,
    FILE,
    TreeEntry,
    files_after,
    is_file,
    parse_deltas,
)
from chorus_adapters.git.sync.context import SyncContext
from chorus_adapters.git.sync.file_merge import both_kept, edit_kept, merged_mode
from chorus_adapters.git.sync.markers import ready_to_merge, without_markers

GRACE_SECONDS = 1.0  # how long git's index must be unchanged before sync takes over
# For each git command, the ref in which it keeps the commit that it is bringing in.
_OTHER_SIDE = {
    "merge": "MERGE_HEAD",
    "rebase": "REBASE_HEAD",
    "cherry-pick": "CHERRY_PICK_HEAD",
    "revert": "REVERT_HEAD",
}

# The versions of an unmerged file in git's index, by stage number. Ours is HEAD's.
Stages = dict[int, TreeEntry]
_BASE, _OURS, _THEIRS = 1, 2, 3


def complete_unfinished(context: SyncContext) -> None:
    """Wait briefly for another git that is still at work, and then complete what it left."""
    checkout = context.checkout
    deadline = time.monotonic() + 5 * GRACE_SECONDS
    while checkout.layout.unfinished() and _is_fresh(context) and time.monotonic() < deadline:
        time.sleep(0.05)
    with checkout.write_lock():
        while command := checkout.layout.unfinished():
            if command == "merge":
                with checkout.exclusive():
                    _complete_merge(context)
            else:
                _continue(context, command)
            context.tell(f"Completed the git {command} that was left unfinished in the vault.")


def _is_fresh(context: SyncContext) -> bool:
    """Return whether git's index has only just changed, so the other git may still be at work."""
    with suppress(FileNotFoundError):
        changed = (context.checkout.layout.git_dir / "index").stat().st_mtime
        return abs(time.time() - changed) < GRACE_SECONDS
    return False


def _complete_merge(context: SyncContext) -> None:
    """Resolve the conflicts of an unfinished merge, commit it, and then the writes made in it."""
    checkout, git = context.checkout, context.checkout.git
    head, merge_head = checkout.layout.head(), checkout.layout.git_dir / "MERGE_HEAD"
    others = merge_head.read_text(encoding="utf-8").split() if merge_head.exists() else []
    tip = head
    # After a kill, the merge may be committed already.
    if head and others and git.text("rev-list", "-1", *others, f"^{head}"):
        _resolve(context, None, others[0])
        staged = parse_deltas(git.run("diff-index", "--cached", "--raw", "-z", head, "--"))
        merge = context.draft(COMPLETE_A_MERGE, files_after(staged))
        tip = context.write(None, [merge._replace(parents=(head, *others))])
    written: Files = {}
    if tip and (writes := WritesInMerge(checkout).drafts(tip)):
        tip = context.write(tip, writes)
        written = {path: entry for write in writes for path, entry in write.files.items()}
    if tip != head:
        checkout.advance(head, tip, written, [])
    if (checkout.layout.git_dir / "MERGE_AUTOSTASH").exists():
        context.tell("That merge had set edits aside. Run `git stash pop` in the vault for them.")
    git.run("merge", "--quit")


def _continue(context: SyncContext, command: str) -> None:
    """Resolve the conflicts of a rebase, cherry-pick or revert, and have git go on with it.

    Raises `GitError` if it is then still stopped at the same commit.
    """
    checkout, git, layout = context.checkout, context.checkout.git, context.checkout.layout
    head, other = layout.head(), layout.resolve(_OTHER_SIDE[command])
    reason = "it was paused on purpose"
    if not (layout.git_dir / "rebase-merge" / "amend").exists():
        with checkout.exclusive():
            _resolve(context, head, other)
            with checkout.index_copy() as env:
                git.run("add", "--update", env=env)  # git goes on only in a clean work tree
        env = {"GIT_COMMITTER_NAME": context.member}
        env["GIT_COMMITTER_EMAIL"] = checkout.objects.email(context.member)
        result = git.attempt("-c", "commit.gpgSign=false", command, "--continue", env=env)
        reason = " ".join(result.errors.split())[:200]
    if not layout.unfinished():
        return
    if (layout.head(), layout.resolve(_OTHER_SIDE[command])) == (head, other):
        raise GitError(
            f"A git {command} is unfinished in the vault ({reason}). "
            f"Run `git {command} --continue` there, then `chorus sync`."
        )


def _resolve(context: SyncContext, ours: str | None, theirs: str | None) -> None:
    """Resolve every unmerged path, both in the live files and in git's index.

    The commits `ours` and `theirs` tell whom to name as each side's author. If `ours` is None, our
    side is credited to the member.
    """
    checkout, unmerged = context.checkout, _unmerged(context)
    conversion = Conversion(checkout.git, checkout.objects, unmerged)
    files: Files = {}
    edits = []
    for path, stages in unmerged.items():
        if any(map(checkout.objects.is_large, stages.values())) or conversion.is_in_lfs(path):
            # One version is kept here. The check of merges then reports the other.
            files[path] = stages.get(_OURS) or stages.get(_THEIRS)
            continue
        live = checkout.live(path)
        files[path] = None  # deleted, unless `settled` has it
        member = context.author_at(ours, path) if ours else context.member
        members = member, context.author_at(theirs, path)
        settled = _settled(context, path, stages, live, members, (ours, theirs))
        one_side_deleted = stages.keys() in ({_BASE, _OURS}, {_BASE, _THEIRS})
        if len(settled) > 1:
            context.tell(both_kept(path))
        elif settled and one_side_deleted:
            context.tell(edit_kept(path))
        for name, data in settled.items():
            mode = merged_mode(stages.get(_BASE), stages.values())
            files[name] = TreeEntry(mode, conversion.stored(name, data))
            old = live if name == path else checkout.live(name)
            edits.append(FileEdit(name, old, data, members))
    if files:
        context.write(None, [context.draft("resolve", files)])  # only to store the blobs
        head = checkout.layout.head()
        checkout.advance(head, head, files, [edit for edit in edits if edit.old != edit.new])


def _settled(
    context: SyncContext,
    path: str,
    stages: Stages,
    live: bytes | None,
    members: tuple[str, str],
    commits: tuple[str | None, str | None],
) -> dict[str, bytes]:
    """Return the files that replace one unmerged file, as bytes by path.

    A file that is still as git left it is merged anew from its stages. In one that the member has
    edited since, only the remaining markers are resolved. One that they deleted stays deleted.
    """
    if live is None:
        return {}
    objects, style = context.checkout.objects, context.merge_style(path)
    if not (is_file(stages.get(_OURS)) and is_file(stages.get(_THEIRS))):
        return without_markers(path, live, style, members, None) or {path: live}
    base = objects.read_small(stages.get(_BASE))
    # The times 1 and 0 only set the order: theirs counts as written first.
    ours = FileVersion(objects.read(stages[_OURS]), members[0], 1)
    theirs = FileVersion(objects.read(stages[_THEIRS]), members[1], 0)
    marked = objects.find(f"AUTO_MERGE:{path}") or b""  # the file as git left it
    if live.replace(b"\r\n", b"\n") != marked.replace(b"\r\n", b"\n"):  # the member worked on it
        origin = MergeInputs(*map(decode, (base or b"", ours.data, theirs.data)))
        return without_markers(path, live, style, members, origin) or {path: live}
    ours, theirs = (
        side._replace(data=ready_to_merge(context, path, side.data, commit or "HEAD"))
        for side, commit in zip((ours, theirs), commits, strict=True)
    )
    merged = combine(path, base, ours, theirs, style)
    conversion = Conversion(context.checkout.git, objects, merged)
    return {
        name: conversion.live(name, TreeEntry(FILE, objects.add(data)), live)
        for name, data in merged.items()
    }


def _unmerged(context: SyncContext) -> dict[str, Stages]:
    unmerged: dict[str, Stages] = {}
    for line in fields(context.checkout.git.run("ls-files", "--unmerged", "-z")):
        facts, _, path = line.partition("\t")
        mode, blob, stage = facts.split()
        unmerged.setdefault(path, {})[int(stage)] = TreeEntry(mode, blob)
    return unmerged
