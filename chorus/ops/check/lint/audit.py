"""Check a range of commits, for `chorus lint --commits`.

It reports commits that change another member's files, write in another member's name or add a
credential, and merges that drop one side's work. `signatures.py` checks who signed them.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from chorus.model.credentials.detector import new_credentials
from chorus.model.markdown.code import closing_fence
from chorus.model.markdown.entries import added_entries
from chorus.model.note import Note
from chorus.model.patches import changed_parts, changes_more_than_its_date
from chorus.model.paths import MARKER, is_note
from chorus.model.text import without_invisible
from chorus.ops.check.lint.files import ROTATE
from chorus.ops.check.lint.rules import Fault, Tuning
from chorus.ops.check.lint.signatures import signature_faults
from chorus.ports.history import Commit, FileChange
from chorus.vault import Vault

# These put words where they were not, under the name of whoever first wrote them.
_QUOTING_OPERATIONS = {"rollup", "merge", "migrate", "undo", "settle", "sync"}
_CONTEXT_BYTES = 4096  # above a change, in which the label of a credential may stand

Versions = tuple[FileChange, Note, Note]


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

    places = (
        place
        for commit in commits
        for file in audited(commit)
        for place in ((f"{commit.id}^", file.old_path or file.path), (commit.id, file.path))
    )
    data = vault.history.files_at(places)
    for commit in commits:
        edits = [_Edit(file, next(data) or b"", next(data) or b"") for file in audited(commit)]
        yield commit, edits


def _dropped_work(vault: Vault, merge: Commit) -> Iterator[Fault]:
    ledger = vault.backend.removals
    who = vault.roster.member_of(merge.author) or merge.author.name
    for path, is_back in ledger.dropped_by(merge.id) if ledger else ():
        message = f"The merge {merge.id[:8]} by {who} left out changes that one side had made."
        fix = "Run `chorus sync` in a member's clone, which restores or reports them."
        fix = "A later sync has dealt with that." if is_back else fix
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
    if edit.file.status != "changed" or vault.routes.owner(edit.file.path) not in (None, member):
        return True
    others = [f"[{name}]" for name in vault.roster.members if name != member]
    for part in changed_parts(edit.old, edit.new):
        if part.is_head and changes_more_than_its_date(part):
            return True
        old, new = _text(part.old), _text(part.new)
        # Removing a fence, or adding one alone, may uncover an entry further down.
        moves_a_fence = "```" in old or "~~~" in old or closing_fence(new)
        if moves_a_fence or any(name in without_invisible(old + new) for name in others):
            return True
    return False


def _text(data: bytes) -> str:
    return data.decode(errors="replace")


def _authorship(vault: Vault, commit: Commit, edits: list[_Edit]) -> Iterator[Fault]:
    """Report an unknown email, a change to another member's files, and forged names."""
    member = vault.roster.member_of(commit.author)
    by_email = vault.roster.member_of(commit.author._replace(member=None, name=""))
    is_anothers = by_email not in (None, member)
    if member is None or (
        is_anothers and commit.author.email.lower() not in vault.roster.emails(member)
    ):
        whose = f"is {by_email}'s, not {member}'s" if member else "belongs to no one member"
        message = f"Commit {commit.id[:8]} is by <{commit.author.email}>, which {whose}."
        fix = "List the address under `git_emails` in its member's public note."
        yield Fault("unknown-identity", edits[0].file.path if edits else MARKER, 1, message, fix)
    if member is None or commit.operation == "sync":
        return
    suspects = [edit for edit in edits if _may_be_foreign(vault, edit, member)]
    versions = [(f, Note.decode(f.path, old), Note.decode(f.path, new)) for f, old, new in suspects]
    who = f"Commit {commit.id[:8]} by {member}"
    fix = f"Check it with `git show {commit.id[:8]}`, and revert it if it is wrong."
    for file, before, after in versions:
        owners = {vault.routes.owner(path) for path in (file.path, file.old_path) if path}
        for owner in sorted(filter(None, owners - {member})):
            if file.status != "changed" or _without_links(before) != _without_links(after):
                yield Fault(
                    "foreign-namespace", file.path, 1, f"{who} changes {owner}'s file.", fix
                )
    if commit.operation not in _QUOTING_OPERATIONS:
        for path, line, what, name in _forgeries(vault, commit, member, versions):
            yield Fault("forged-author", path, line, f"{who} adds {what} in {name}'s name.", fix)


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
    """Yield each note or line that a commit adds in another member's name."""
    moved_lines = {entry.identity for _, before, _ in versions for entry in before.entries}
    moved_notes = {before.author for file, before, _ in versions if file.status == "deleted"}
    for file, before, after in versions:
        added = [
            entry
            for entry in added_entries(before.entries, after.entries)
            if entry.member != member and entry.identity not in moved_lines
            if entry.member in vault.roster.members
        ]
        is_forged = after.author not in (None, member, before.author, *moved_notes)
        earlier = _earlier_versions(vault, commit, file) if added or is_forged else []
        if after.author and is_forged and after.author not in {note.author for note in earlier}:
            yield file.path, 1, "a note", after.author
        restored = {entry.identity for note in earlier for entry in note.entries}
        for entry in added:
            if entry.identity not in restored:
                yield file.path, after.first_line + entry.start, "a line", entry.member


def _earlier_versions(vault: Vault, commit: Commit, file: FileChange) -> list[Note]:
    """Return a file's earlier versions. Putting back what a member did write is no forgery."""
    commits = vault.history.commits(commit.parents[0], path=file.old_path or file.path, limit=200)
    places = [(each.id, changed.path) for each in commits for changed in each.files]
    return [Note.decode(file.path, data) for data in vault.history.files_at(places) if data]
