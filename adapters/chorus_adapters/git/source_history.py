"""Ask the git repository around an imported folder who added each file, and when.

`../source.py` calls this for `chorus import`. It also learns here which files that repository
ignores. The vault's own history is read by `history.py`.

One `git log` answers for all files. Asking GitPython's commit objects would start git for each.
"""

from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import NamedTuple

from chorus.ports.history import Identity
from chorus.ports.source import Origin
from chorus_adapters.git.gitpython import open_repo

# Let `*.md` act as a pattern, and stop a partial clone from downloading missing objects.
_ENVIRONMENT = {"GIT_LITERAL_PATHSPECS": "0", "GIT_NO_LAZY_FETCH": "1"}
_FIELDS = "%x01%P%x01%as%x01%aE%x01%aN"  # parents, day, email and name
_LOG = ("-z", "--name-status", "-M", "--topo-order", "--root", f"--format={_FIELDS}")


class SourceHistory(NamedTuple):
    """Who added each file of an imported folder, and what git ignores, by paths inside it."""

    identity: str  # the first commit
    prefix: str  # the folder's path in the repository
    origins: dict[str, Origin]
    ignored: set[str]  # folders end in `/`


class _Change(NamedTuple):
    status: str  # git's letter: A for added, D for deleted, R100 for renamed with no edit
    old_path: str
    path: str
    author: Identity
    day: date | None
    has_parent: bool


def read_history(top: Path, folder: Path) -> SourceHistory | None:
    """Read the history of a folder in the clone at `top`. Returns None if git has none of it."""
    prefix = "".join(f"{part}/" for part in folder.relative_to(top).parts)
    with open_repo(top, "log") as repo:
        if not repo.git.rev_list("--max-count=1", "--ignore-missing", "HEAD", "--"):
            return None
        only_ignored = ("-z", "--others", "--ignored", "--exclude-standard", "--directory")
        ignored = repo.git.ls_files(*only_ignored).split("\0")[:-1]
        if any(path.endswith("/") and prefix.startswith(path) for path in ignored):
            return None
        first = repo.git.rev_list("--max-parents=0", "--first-parent", "HEAD", "--")
        log = repo.git.log(*_LOG, "HEAD", "--", ":(icase)*.md", env=_ENVIRONMENT)
        is_shallow = Path(repo.common_dir, "shallow").exists()
    origins = _origins(log, is_shallow=is_shallow)
    origins_inside = {
        path.removeprefix(prefix): origin
        for path, origin in origins.items()
        if path.startswith(prefix)
    }
    ignored_inside = {path.removeprefix(prefix) for path in ignored if path.startswith(prefix)}
    return SourceHistory(first, prefix, origins_inside, ignored_inside)


def _origins(log: str, *, is_shallow: bool) -> dict[str, Origin]:
    """Follow each file from the commit that added it, through its changes and renames."""
    origins: dict[str, Origin] = {}
    for change in reversed(list(_changes(log))):
        known = origins.pop(change.old_path, None)
        if change.status == "A":
            # Where a shallow clone's history ends, one commit seems to have added every file.
            is_sure = change.has_parent or not is_shallow
            origins[change.path] = Origin(change.author if is_sure else None, change.day)
        elif known and change.status != "D":
            is_only_moved = change.status == "R100"
            changed = known._replace(updated=change.day, updated_by=change.author)
            origins[change.path] = known if is_only_moved else changed
    return origins


def _changes(log: str) -> Iterator[_Change]:
    """Yield the changes to files that the log lists, newest first."""
    fields = iter(log.split("\0"))
    parents = day = email = name = ""
    for field in fields:
        status = field.lstrip("\n")
        if status.startswith("\x01"):  # the start of a commit, in the format of `_FIELDS`
            parents, day, email, name = status[1:].split("\x01", 3)
        elif status:
            old_path = next(fields)
            path = next(fields) if status[0] == "R" else old_path
            when = date.fromisoformat(day) if len(day) == len("2026-01-31") else None
            author = Identity(None, name, email)
            yield _Change(status, old_path, path, author, when, bool(parents))
