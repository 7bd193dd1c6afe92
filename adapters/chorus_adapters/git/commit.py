"""One operation as one commit, which holds what the operation wrote and nothing else."""

from collections.abc import Sequence

from chorus.errors import GitError, SecretFound
from chorus.model.credentials import OVERRIDE_HINT, new_credentials
from chorus.model.paths import is_private
from chorus.model.text import counted
from chorus.ports.store import Change, Operation
from chorus_adapters.folder.checks import checked_edits
from chorus_adapters.folder.combine import decode, is_text
from chorus_adapters.folder.steps import Edit
from chorus_adapters.git.checkout import Checkout
from chorus_adapters.git.command import Git, failure, fields, joined
from chorus_adapters.git.conversion import Conversion
from chorus_adapters.git.objects import Files
from chorus_adapters.git.records import EXECUTABLE, FILE, Entry, read_tree


def commit_changes(checkout: Checkout, changes: Sequence[Change], operation: Operation) -> None:
    with checkout.exclusive():
        edits = checked_edits(checkout.layout.root, changes, operation.member)
        if not edits:
            return
        if checkout.layout.unfinished() == "merge":
            # A commit would cut into that merge. Sync completes it, and then commits these.
            checkout.edit(edits)
        else:
            _require_branch(checkout)
            _commit(checkout, edits, operation)


def hand_edit(member: str, paths: Sequence[str]) -> Operation:
    return Operation(
        "hand-edit", member, paths[0] if len(paths) == 1 else counted(len(paths), "file")
    )


def credential_in(path: str, before: bytes | None, after: bytes | None) -> str | None:
    """Names the first credential that `after` adds: `a.md holds a GitHub token on line 3`."""
    if not after or not is_text(after):
        return None
    found = new_credentials(decode(before or b""), decode(after))
    return f"{path} holds {found[0].kind} on line {found[0].line}" if found else None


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


def _commit(checkout: Checkout, edits: list[Edit], operation: Operation) -> None:
    head, objects = checkout.layout.head(), checkout.objects
    committed = read_tree(checkout.git, head, [edit.path for edit in edits])
    ignored = _ignored(checkout.git, [edit.path for edit in edits if edit.path not in committed])
    shared = [edit for edit in edits if edit.path not in ignored]
    if not shared:
        checkout.edit(edits)
        return
    before, after = _entries(checkout, shared, committed)
    pending = {path: entry for path, entry in before.items() if entry != committed.get(path)}
    for edit in shared:
        if edit.path in pending:
            _refuse_credential(edit, objects.read_or_none(committed.get(edit.path)))
    drafts = [objects.draft(hand_edit(operation.member, list(pending)), pending)] if pending else []
    drafts.append(objects.draft(operation, after))
    checkout.advance(head, objects.write(head, drafts, operation.member), after, edits)


def _entries(
    checkout: Checkout, edits: list[Edit], committed: dict[str, Entry]
) -> tuple[Files, Files]:
    """The files as git would store them before the edits, and after."""
    conversion = Conversion(checkout.git, checkout.objects, (edit.path for edit in edits))

    def entry(path: str, data: bytes | None) -> Entry | None:
        mode = EXECUTABLE if path in committed and committed[path].mode == EXECUTABLE else FILE
        return None if data is None else Entry(mode, conversion.stored(path, data))

    before = {edit.path: entry(edit.path, edit.old) for edit in edits}
    return before, {edit.path: entry(edit.path, edit.new) for edit in edits}


def _refuse_credential(edit: Edit, committed: bytes | None) -> None:
    if found := credential_in(edit.path, committed, edit.old):
        raise SecretFound(
            f"{found}, from a hand edit that this write would commit. Nothing was written. "
            f"Remove it from the note and try again. {OVERRIDE_HINT}",
            path=edit.path,
        )


def _ignored(git: Git, paths: list[str]) -> set[str]:
    if not paths:
        return set()
    # This command takes no pathspec options, so `./` is what keeps a leading colon literal.
    feed, env = joined(f"./{path}" for path in paths), {"GIT_LITERAL_PATHSPECS": "0"}
    result = git.attempt("check-ignore", "--no-index", "-z", "--stdin", feed=feed, env=env)
    if result.status not in (0, 1):
        raise failure("check-ignore", result.errors)
    private = {path for path in paths if is_private(path)}
    return private | {path.removeprefix("./") for path in fields(result.output)}
