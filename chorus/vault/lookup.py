"""Find a note's path from what a member calls it: a path, title, alias or wikilink.

Operations that take a note as an argument call this. Members are found by `member_lookup.py`.
"""

import os
from pathlib import Path

from chorus.errors import Ambiguous, NotFound, UnsafePath, UsageError
from chorus.model.limits import QUERY_CHARS, check_length
from chorus.model.markdown.resolver import Resolver
from chorus.model.names import slug
from chorus.model.paths import check_visible, is_note, without_extension
from chorus.vault import Vault

_MAX_LISTED = 10  # paths, in the error for a name that fits several notes
_MAX_HASHES = 8  # how many `#` in a name are tried as the start of a heading
_MAX_PATH_CHARS = 1000


def find_note(vault: Vault, name: str) -> str:
    """Return the path of the note with this name. Raises `NotFound` or `Ambiguous`."""
    return find_place(vault, name)[0]


def find_place(vault: Vault, name: str) -> tuple[str, str | None]:
    """Return the note's path, and the heading if the name is `NOTE#Heading`."""
    check_length("name of the note", name, QUERY_CHARS)
    name = _target(vault, name.strip())
    if not name:
        raise UsageError("The name of the note is empty. Give its path, title or alias.")
    # A title may hold `#` itself, as in "C# SDK". So the whole name is tried first, and then the
    # part before each `#`, from the longest to the shortest.
    hashes = [at for at in range(1, len(name)) if name[at] == "#"][:_MAX_HASHES]
    for end in [len(name), *reversed(hashes)]:
        note_name, heading = name[:end].strip(), name[end + 1 :].strip()
        if path := _find(vault, note_name):
            return path, heading or None
    has_heading = bool(hashes) and not name.startswith("# ", hashes[0])
    raise _not_found(vault, name[: hashes[0]] if has_heading else name)


def _target(vault: Vault, name: str) -> str:
    """Strip a name of wikilink brackets, or of the vault's own folder."""
    if name.lstrip("!").startswith("[[") and name.endswith("]]"):
        return name.lstrip("!")[2:-2].partition("|")[0].removesuffix("\\").strip()
    root = vault.config.vault
    if root and "\0" not in name and os.path.isabs(name):
        resolved = Path(os.path.realpath(name))
        return resolved.relative_to(root).as_posix() if resolved.is_relative_to(root) else name
    return name.removeprefix("./")


def _find(vault: Vault, name: str) -> str | None:
    """Return the note that a name means, or None. Several raise `Ambiguous`.

    An exact path wins. Next the name is read as a link, title or alias, and last as the file name
    that `capture` would make of it.
    """
    path = name.replace("\\", "/")
    if not _is_visible(path):  # It can still be a title, such as `.NET`.
        return _only_match(vault, name, _paths_named(vault, name))
    if is_note(path) and len(path) < _MAX_PATH_CHARS and _exists(vault, path):
        return path
    linked = Resolver(vault.index.files([path])).candidates(path)
    named = _paths_named(vault, without_extension(name))
    notes = [file for file in dict.fromkeys(linked + named) if is_note(file)]
    if not notes and "/" not in path:
        notes = _paths_named(vault, slug(name))
    return _only_match(vault, name, notes)


def _paths_named(vault: Vault, name: str) -> list[str]:
    return [note.path for note in vault.index.named(name)]


def _exists(vault: Vault, path: str) -> bool:
    """Return whether a file exists in exactly this spelling.

    Opening it would not tell, on a disk that ignores case.
    """
    folder, _, name = path.rpartition("/")
    return name in vault.store.names(folder)


def _is_visible(path: str) -> bool:
    try:
        check_visible(path)
    except UnsafePath:
        return False
    return True


def _only_match(vault: Vault, name: str, paths: list[str]) -> str | None:
    """Return the one match, or None if there is none.

    Among several, superseded notes give way, and then templates. Unless that leaves exactly one,
    this raises `Ambiguous`.
    """
    if not paths:
        return None
    if len(paths) == 1:
        return paths[0]
    current = [note.path for note in vault.index.cards(paths) if not note.superseded]
    without_templates = [path for path in current if not vault.rules.is_template(path)]
    preferred = without_templates or current
    if len(preferred) == 1:
        return preferred[0]
    raise _ambiguous(name, sorted(paths))


def _ambiguous(name: str, paths: list[str]) -> Ambiguous:
    more = f"\n  … and {len(paths) - _MAX_LISTED} more" if len(paths) > _MAX_LISTED else ""
    listing = "".join(f"\n  {path}" for path in paths[:_MAX_LISTED])
    return Ambiguous(
        f"{name!r} could be {len(paths)} notes. Give one of these paths:{listing}{more}",
        candidates=paths,
    )


def _names_a_folder(vault: Vault, name: str) -> bool:
    """Return whether a name ends in a slash, or is the path of a folder with something in it."""
    folder = name.rstrip("/\\")
    if len(folder) >= _MAX_PATH_CHARS or not _is_visible(folder):
        return False
    if folder != name:
        return True
    # A name with a dot may be a file's. Asked to list a file, the REST server sends the file.
    return "." not in name and bool(vault.store.names(folder))


def _not_found(vault: Vault, name: str) -> NotFound:
    """Make the error for a name that means no note. A hidden or outside path raises its own."""
    if _names_a_folder(vault, name):
        return NotFound(
            f"{name[:200]!r} names a folder, not a note. "
            "To see the notes of a kind, use `list`, as in `list project`."
        )
    if "/" in name or "\\" in name or name.endswith(".md"):
        check_visible(name)
    close = [note.path for note in vault.index.lookalikes([without_extension(name)[-200:]])][:3]
    guess = f" Did you mean {' or '.join(close)}?" if close else ""
    return NotFound(
        f"No note is called {name[:200]!r}.{guess} "
        "Find it with `chorus recall`, or make it with `chorus capture`."
    )
