"""Check a range of commits, for `chorus lint --commits`.

It reports commits that change another member's files, write in another member's name, have an
unknown email or add a credential, and merges that drop one side's work. `signatures.py` checks who
signed them. The `lint` operation in `__init__.py` calls `commit_faults`.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from chorus.model.credentials.detector import new_credentials
from chorus.model.markdown.code import closing_fence
from chorus.model.markdown.entries import Entry, added_entries
from chorus.model.note import Note
from chorus.model.patches import changed_parts, changes_more_than_its_date
from chorus.model.paths import MARKER, is_note
from chorus.model.text import without_invisible
from chorus.ops.check.lint.files import ROTATE
from chorus.ops.check.lint.rules import Fault, Tuning
from chorus.ops.check.lint.signatures import signature_faults
from chorus.ports.history import Commit, FileChange
from chorus.vault import Vault

# These operations copy or restore words under their first author's name, which is no forgery.
_QUOTING_OPERATIONS = {"rollup", "merge", "migrate", "undo", "settle", "sync"}
_CONTEXT_BYTES = 4096  # above a change, in which the label of a credential may stand

Versions = tuple[FileChange, Note, Note]  # a file, with its note before and after a commit


class _Edit(NamedTuple):
    file: FileChange
    old: bytes
    new: bytes


def commit_faults(vault: Vault, revisions: str, tuning: Tuning) -> Iterator[Fault]:
    """Yield the faults of the commits in a range, such as `main..HEAD`.

    A member under `hosts` in the lint settings serves their clone over REST, and so commits what
    others wrote. Their commits are not checked for authorship.
    """
    commits = list(reversed(vault.history.commits(revisions)))
    yield from signature_faults(vault, commits, required=tuning.requires_signatures)
    for commit, edits in _with_edits(vault, commits):
        if len(commit.parents) > 1:
            yield from _dropped_work(vault, commit)
        yield from _secrets(commit, edits)
        # A first commit brings in what many wrote before there was a history.
        is_host = vault.roster.member_of(commit.author) in tuning.hosts
        if commit.files and commit.parents and not is_host:
            yield from _authorship(vault, commit, edits)


def _with_edits(vault: Vault, commits: Sequence[Commit]) -> Iterator[tuple[Commit, list[_Edit]]]:
    """Yield each commit with the notes that it changed. One git process reads them all."""

    def audited(commit: Commit) -> list[FileChange]:
        return [f for f in commit.files if is_note(f.path) or vault.routes.owner(f.path)]

    def places() -> Iterator[tuple[str, str]]:
        for commit in commits:
            for file in audited(commit):
                yield from commit.places_of(file)  # before the commit, and after it

    contents = vault.history.files_at(places())
    for commit in commits:
        edits = []
        for file in audited(commit):
            old, new = next(contents), next(contents)
            edits.append(_Edit(file, old or b"", new or b""))
        yield commit, edits


def _dropped_work(vault: Vault, merge: Commit) -> Iterator[Fault]:
    ledger = vault.backend.removals
    who = vault.roster.member_of(merge.author) or merge.author.name
    for path, is_back in ledger.dropped_by(merge.id) if ledger else ():
        message = f"The merge {merge.id[:8]} by {who} left out changes that one side had made."
        if is_back:
            fix = "A later sync has dealt with that."
        else:
            fix = "Run `chorus sync` in a member's clone, which restores or reports them."
        yield Fault("dropped-work", path, 1, message, fix, mild=is_back)


def _secrets(commit: Commit, edits: list[_Edit]) -> Iterator[Fault]:
    for file, old, new in edits:
        for part in changed_parts(old, new, context=_CONTEXT_BYTES):
            for found in new_credentials(_text(part.old), _text(part.new)):
                message = f"Commit {commit.id[:8]} added {found.kind}."
                yield Fault("secret", file.path, part.line + found.line, message, ROTATE)


def _may_be_foreign(vault: Vault, edit: _Edit, member: str) -> bool:
    """Return whether an edit could touch another member's words.

    It looks only at the changed lines, so that a long note is not parsed for each commit.
    """
    if edit.file.status != "changed":
        return True
    if vault.routes.owner(edit.file.path) not in (None, member):
        return True
    others_stamps = [f"[{name}]" for name in vault.roster.members if name != member]
    for part in changed_parts(edit.old, edit.new):
        if part.is_head and changes_more_than_its_date(part):
            return True
        old, new = _text(part.old), _text(part.new)
        # Removing a fence, or adding one alone, may uncover an entry further down.
        if "```" in old or "~~~" in old or closing_fence(new):
            return True
        if any(stamp in without_invisible(old + new) for stamp in others_stamps):
            return True
    return False


def _text(data: bytes) -> str:
    return data.decode(errors="replace")


def _authorship(vault: Vault, commit: Commit, edits: list[_Edit]) -> Iterator[Fault]:
    """Report an unknown email, a change to another member's files, and forged names."""
    member = vault.roster.member_of(commit.author)
    if problem := _email_problem(vault, commit, member):
        message = f"Commit {commit.id[:8]} is by <{commit.author.email}>, which {problem}."
        fix = "List the address under `git_emails` in its member's public note."
        yield Fault("unknown-identity", edits[0].file.path if edits else MARKER, 1, message, fix)
    if member is None or commit.operation == "sync":
        return
    suspects = [edit for edit in edits if _may_be_foreign(vault, edit, member)]
    versions = [(f, Note.decode(f.path, old), Note.decode(f.path, new)) for f, old, new in suspects]
    who = f"Commit {commit.id[:8]} by {member}"
    fix = f"Check it with `git show {commit.id[:8]}`, and revert it if it is wrong."
    for path, owner in _foreign_changes(vault, member, versions):
        yield Fault("foreign-namespace", path, 1, f"{who} changes {owner}'s file.", fix)
    if commit.operation not in _QUOTING_OPERATIONS:
        for path, line, what, name in _forgeries(vault, commit, member, versions):
            yield Fault("forged-author", path, line, f"{who} adds {what} in {name}'s name.", fix)


def _email_problem(vault: Vault, commit: Commit, member: str | None) -> str | None:
    """Say what is wrong with a commit's email, if it is nobody's or only another member's."""
    email_owner = vault.roster.member_of(commit.author._replace(member=None, name=""))
    if member is None:
        return "belongs to no one member"
    if email_owner in (None, member) or commit.author.email.lower() in vault.roster.emails(member):
        return None
    return f"is {email_owner}'s, not {member}'s"


def _foreign_changes(
    vault: Vault, member: str, versions: list[Versions]
) -> Iterator[tuple[str, str]]:
    """Yield the path and owner of each file of another member that changed beyond its links."""
    for file, before, after in versions:
        owners = {vault.routes.owner(path) for path in (file.path, file.old_path) if path}
        for owner in sorted(filter(None, owners - {member})):
            if file.status != "changed" or _without_links(before) != _without_links(after):
                yield file.path, owner


def _without_links(note: Note) -> str:
    """Return a note's text without its links, which a rename may update anywhere."""
    pieces, start = [], 0
    for link in note.links:
        pieces.append(note.text[start : link.start])
        start = link.close or link.heading_end
    return "".join(pieces) + note.text[start:]


def _forgeries(
    vault: Vault, commit: Commit, member: str, versions: list[Versions]
) -> Iterator[tuple[str, int, str, str]]:
    """Yield `(path, line, "a note" or "a line", name)` for what is added in another's name.

    What the commit only moves between files does not count, nor what the file has held before.
    """
    old_entries = {entry.identity for _, before, _ in versions for entry in before.entries}
    deleted_authors = {before.author for file, before, _ in versions if file.status == "deleted"}

    def is_suspect(entry: Entry) -> bool:
        if entry.member == member or entry.identity in old_entries:
            return False
        return entry.member in vault.roster.members

    for file, before, after in versions:
        suspects = list(filter(is_suspect, added_entries(before.entries, after.entries)))
        has_new_author = after.author not in (None, member, before.author, *deleted_authors)
        if not suspects and not has_new_author:
            continue
        earlier = _earlier_versions(vault, commit, file)
        if after.author and has_new_author and all(note.author != after.author for note in earlier):
            yield file.path, 1, "a note", after.author
        earlier_entries = {entry.identity for note in earlier for entry in note.entries}
        for entry in suspects:
            if entry.identity not in earlier_entries:
                yield file.path, after.first_line + entry.start, "a line", entry.member


def _earlier_versions(vault: Vault, commit: Commit, file: FileChange) -> list[Note]:
    """Return a file's earlier versions. Putting back what a member did write is no forgery."""
    commits = vault.history.commits(commit.parents[0], path=file.old_path or file.path, limit=200)
    places = [(each.id, changed.path) for each in commits for changed in each.files]
    return [Note.decode(file.path, data) for data in vault.history.files_at(places) if data]
