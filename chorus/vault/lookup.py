"""Find a note's path from what a member calls it: a path, title, alias or wikilink."""

import os
from pathlib import Path

from chorus.errors import Ambiguous, NotFound, UnsafePath, UsageError
from chorus.model.limits import QUERY_CHARS, check_length
from chorus.model.markdown.resolver import Resolver
from chorus.model.names import slug
from chorus.model.paths import check_visible, is_note, without_extension
from chorus.vault import Vault

_MAX_LISTED = 10


def find_note(vault: Vault, name: str) -> str:
    """Return the path of the note with this name. Raises `NotFound` or `Ambiguous`."""
    return find_place(vault, name)[0]


def find_place(vault: Vault, name: str) -> tuple[str, str | None]:
    """Return the note's path, and the heading if the name is `NOTE#Heading`."""
    check_length("name of the note", name, QUERY_CHARS)
    name = _target(vault, name.strip())
    if not name:
        raise UsageError("The name of the note is empty. Give its path, title or alias.")
    # A title may hold `#` itself, as in "C# SDK", so the longest reading goes first.
    cuts = [at for at, character in enumerate(name) if character == "#" and at][:8]
    for cut in [len(name), *reversed(cuts)]:
        if path := _find(vault, name[:cut].strip()):
            return path, name[cut + 1 :].strip() or None
    has_heading = bool(cuts) and not name.startswith("# ", cuts[0])
    raise _not_found(vault, name[: cuts[0]] if has_heading else name)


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
    path = name.replace("\\", "/")
    if not _is_visible(path):
        return _only_match(vault, name, [note.path for note in vault.index.named(name)])
    if is_note(path) and len(path) < 1000 and _exists(vault, path):
        return path
    linked = Resolver(vault.index.files([path])).candidates(path)
    named = [note.path for note in vault.index.named(without_extension(name))]
    found = [each for each in dict.fromkeys(linked + named) if is_note(each)]
    if not found and "/" not in path:
        found = [note.path for note in vault.index.named(slug(name))]
    return _only_match(vault, name, found)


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
    """Return the one match, preferring a note that is not superseded. Several raise `Ambiguous`."""
    if len(paths) > 1:
        current = [note.path for note in vault.index.cards(paths) if not note.superseded]
        current = [path for path in current if not vault.rules.is_template(path)] or current
        paths = current if len(current) == 1 else sorted(paths)
    if len(paths) > 1:
        more = f"\n  … and {len(paths) - _MAX_LISTED} more" if len(paths) > _MAX_LISTED else ""
        listing = "".join(f"\n  {path}" for path in paths[:_MAX_LISTED])
        raise Ambiguous(
            f"{name!r} could be {len(paths)} notes. Give one of these paths:{listing}{more}",
            candidates=paths,
        )
    return paths[0] if paths else None


def _not_found(vault: Vault, name: str) -> NotFound:
    folder = name.rstrip("/\\")
    # Asked to list a file, the REST server sends the file.
    may_be_folder = len(folder) < 1000 and _is_visible(folder)
    if may_be_folder and (name != folder or ("." not in name and vault.store.names(folder))):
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
