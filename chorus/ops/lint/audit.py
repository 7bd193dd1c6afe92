"""Whether commits were written only as their member, and only in that member's namespace."""

from collections.abc import Iterator

from chorus.model.credentials import new_credentials
from chorus.model.entries import added_entries
from chorus.model.note import Note
from chorus.model.paths import MARKER, is_note
from chorus.ops.lint.files import ROTATE
from chorus.ops.lint.rules import Fault
from chorus.ports.history import Commit, FileChange
from chorus.vault import Vault

# These put words where they were not, under the name of whoever first wrote them.
_QUOTING = {"rollup", "merge", "migrate", "undo", "settle", "sync"}

Versions = tuple[FileChange, Note, Note]


def commit_faults(vault: Vault, revisions: str, hosts: list[str]) -> Iterator[Fault]:
    for commit in reversed(vault.history.commits(revisions)):
        if commit.files:
            versions = _versions(vault, commit)
            yield from _secrets(commit, versions)
            # A first commit brings in what many wrote before there was a history.
            if commit.parents and vault.roster.member_of(commit.author) not in hosts:
                yield from _authorship(vault, commit, versions)


def _versions(vault: Vault, commit: Commit) -> list[Versions]:
    parent = f"{commit.id}^"
    files = [f for f in commit.files if is_note(f.path) or vault.routes.owner(f.path)]
    places = (p for f in files for p in ((parent, f.old_path or f.path), (commit.id, f.path)))
    data = iter(list(vault.history.files_at(places)))
    return [
        (file, Note.decode(file.path, old or b""), Note.decode(file.path, new or b""))
        for file, old, new in zip(files, data, data, strict=False)
    ]


def _secrets(commit: Commit, versions: list[Versions]) -> Iterator[Fault]:
    for file, before, after in versions:
        for found in new_credentials(before.text, after.text):
            message = f"Commit {commit.id[:8]} added {found.kind}."
            yield Fault("secret", file.path, found.line, message, ROTATE)


def _authorship(vault: Vault, commit: Commit, versions: list[Versions]) -> Iterator[Fault]:
    member = vault.roster.member_of(commit.author)
    by_email = vault.roster.member_of(commit.author._replace(member=None, name=""))
    if member is None or by_email not in (None, member):
        whose = f"is {by_email}'s, not {member}'s" if member else "belongs to no one member"
        message = f"Commit {commit.id[:8]} is by <{commit.author.email}>, which {whose}."
        fix = "List the address under `git_emails` in its member's public note."
        yield Fault(
            "unknown-identity", versions[0][0].path if versions else MARKER, 1, message, fix
        )
    if member is None or commit.operation == "sync":
        return
    who = f"Commit {commit.id[:8]} by {member}"
    fix = f"Check it with `git show {commit.id[:8]}`, and revert it if it is wrong."
    for file, before, after in versions:
        owners = {vault.routes.owner(path) for path in (file.path, file.old_path) if path}
        for owner in sorted(filter(None, owners - {member})):
            if file.status != "changed" or _without_links(before) != _without_links(after):
                yield Fault(
                    "foreign-namespace", file.path, 1, f"{who} changes {owner}'s file.", fix
                )
    if commit.operation not in _QUOTING:
        for path, line, what, name in _forgeries(vault, commit, member, versions):
            yield Fault("forged-author", path, line, f"{who} adds {what} in {name}'s name.", fix)


def _without_links(note: Note) -> str:
    """A rename may mend links anywhere, and that changes nothing else."""
    cuts = [0, *(at for link in note.links for at in (link.start, link.close or link.end))]
    spans = zip(cuts[::2], [*cuts[1::2], len(note.text)], strict=True)
    return "".join(note.text[start:end] for start, end in spans)


def _forgeries(
    vault: Vault, commit: Commit, member: str, versions: list[Versions]
) -> Iterator[tuple[str, int, str, str]]:
    moved_lines = {entry[:4] for _, before, _ in versions for entry in before.entries}
    moved_notes = {before.author for file, before, _ in versions if file.status == "deleted"}
    for file, before, after in versions:
        added = [
            entry
            for entry in added_entries(before.entries, after.entries)
            if entry.member != member and entry[:4] not in moved_lines
            if entry.member in vault.roster.members
        ]
        is_forged = after.author not in (None, member, before.author, *moved_notes)
        earlier = _earlier(vault, commit, file) if added or is_forged else []
        if after.author and is_forged and after.author not in {note.author for note in earlier}:
            yield file.path, 1, "a note", after.author
        restored = {entry[:4] for note in earlier for entry in note.entries}
        for entry in added:
            if entry[:4] not in restored:
                yield file.path, after.first_line + entry.start, "a line", entry.member


def _earlier(vault: Vault, commit: Commit, file: FileChange) -> list[Note]:
    """Putting back what a member did write is no forgery."""
    commits = vault.history.commits(commit.parents[0], path=file.old_path or file.path, limit=200)
    places = [(each.id, changed.path) for each in commits for changed in each.files]
    return [Note.decode(file.path, data) for data in vault.history.files_at(places) if data]
