"""Decide which changes may be shared, and which must be held back on this machine.

Writes, hand edits, commits by other gits and restored text all pass through this check. It judges a
file's name, its size and its content, and a commit's message.

Private files and *tool files*, which other programs leave in a vault, are held back for good. The
other holds last until the member acts: a credential, a file over the size limit, settings that
would break the vault, a link to a private file, and a new file that lies in an unknown hidden
folder or has an unsafe name.
"""

import codecs
import csv
import posixpath
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from enum import Enum, auto
from functools import cached_property
from itertools import zip_longest
from typing import NamedTuple

from chorus import lazy
from chorus.model.credentials.detector import (
    OVERRIDE_HINT,
    find_credentials,
    mask_credentials,
    new_credentials,
)
from chorus.model.notices import Notice, NoticeCode
from chorus.model.patches import changed_parts
from chorus.model.paths import folder_of, is_note, is_private, original_name
from chorus.model.text import counted, decode, encode, is_text
from chorus.model.tool_files import is_copy_of_private, tool_part, unknown_hidden_folder
from chorus_adapters.git.clone.file_names import is_safe, portable_name
from chorus_adapters.git.plumbing.command import Git
from chorus_adapters.git.plumbing.ignoring import IgnoreRule, ignore_rules
from chorus_adapters.git.plumbing.records import read_tree

SIZE_SETTING = "chorus.maxFileSize"
DEFAULT_SIZE_LIMIT = 100 * 2**20  # GitHub's, and the lowest among the common hosts

_CONTEXT_BYTES = 4096  # around a change, in which the label of a credential may stand
_MAX_NAMED = 5  # files in one notice
NOTE_ALWAYS_SHARED = 2**20  # A note of up to this many bytes passes any size limit.
_PRIVATE_PATH = lazy.pattern(r"(?<![\w/-])private/[^\n]*?(?:\.\w{1,8}\b|$)", re.I | re.M)


class Reason(Enum):
    PRIVATE = auto()
    PRIVATE_NAME = auto()  # a symbolic link that would give away a private file's name
    TOOL_FILE = auto()
    HIDDEN_FOLDER = auto()
    UNSAFE_NAME = auto()
    CREDENTIAL = auto()
    TOO_LARGE = auto()
    BROKEN_SETTINGS = auto()


class Hold(NamedTuple):
    """A hold says why a file's change stays on this machine."""

    reason: Reason
    cause: str = ""  # a clause that names the file
    fix: str = ""

    @property
    def is_for_good(self) -> bool:
        """Return whether the file is never meant to be shared, so that nothing needs fixing."""
        return self.reason in (Reason.PRIVATE, Reason.TOOL_FILE)

    @property
    def notice(self) -> str:
        code = NoticeCode.TOO_LARGE if self.reason is Reason.TOO_LARGE else None
        return Notice(f"{self.cause}, so it was held back. {self.fix}", code)


class OutgoingCheck:
    """Each `by_` method checks one aspect of a file, and returns a `Hold` if it must stay here."""

    def __init__(
        self, git: Git, settings_problem: Callable[[str, bytes], str | None] = lambda *_: None
    ) -> None:
        """`settings_problem` is given a path and its bytes, and says what they would break."""
        self._git = git
        self._settings_problem = settings_problem

    @cached_property
    def size_limit(self) -> int:
        """Return the largest file that is shared, in bytes."""
        if SIZE_SETTING.lower() not in self._git.settings:
            return DEFAULT_SIZE_LIMIT
        return int(self._git.text("config", "--type=int", SIZE_SETTING))

    def by_name(self, paths: Iterable[str], *, new: Collection[str]) -> dict[str, Hold]:
        """Find the paths that stay here whatever they hold. `new` ones are not in history yet."""
        new = set(new)
        holds = {path: hold for path in paths if (hold := _hold_for_name(path, path in new))}
        allowed = self._in_shared_folders(holds) | self._unignored(holds)
        return {path: hold for path, hold in holds.items() if path not in allowed}

    def _in_shared_folders(self, holds: dict[str, Hold]) -> set[str]:
        """Find the held files that lie in a hidden folder which the group shares already."""
        folders = {
            path: unknown_hidden_folder(path) or ""
            for path, hold in holds.items()
            if hold.reason is Reason.HIDDEN_FOLDER
        }
        if not folders:
            return set()
        shared_head = self._git.layout.shared_head()
        shared_files = read_tree(self._git, shared_head, sorted(set(folders.values())))
        shared_folders = {unknown_hidden_folder(path) for path in shared_files}
        return {path for path, folder in folders.items() if folder in shared_folders}

    def _unignored(self, holds: dict[str, Hold]) -> set[str]:
        """Find the files of other programs that a `!` rule of the vault asks to share.

        The rule may name the file, or the start of its path for which it is held, as `.stversions`
        is for `.stversions/a.md`.
        """
        prefixes = {
            path: tool_part(path) or unknown_hidden_folder(path) or path
            for path, hold in holds.items()
            if hold.reason in (Reason.TOOL_FILE, Reason.HIDDEN_FOLDER)
        }
        rules = ignore_rules(self._git, {*prefixes, *prefixes.values()})
        wanted = {path for path, rule in rules.items() if _asks_to_share(rule)}
        return {path for path, prefix in prefixes.items() if path in wanted or prefix in wanted}

    def by_size(self, path: str, size: int) -> Hold | None:
        """Hold a file that is larger than the remote is taken to accept."""
        if size <= self.size_limit or (is_note(path) and size <= NOTE_ALWAYS_SHARED):
            return None
        return Hold(
            Reason.TOO_LARGE,
            f"{path} has {_megabytes(size)}, more than the remote is taken to accept",
            "Make it smaller, track it with Git LFS, or move it out of the vault. If the remote "
            f"does accept it, run `git config {SIZE_SETTING} {size // 2**20 + 1}m` in the vault.",
        )

    def by_content(self, path: str, before: bytes | None, after: bytes) -> Hold | None:
        """Hold a change that breaks the vault's settings or adds a credential.

        Only what it adds is judged, since what is in history already cannot be held back.
        """
        problem = self._settings_problem(path, after)
        if problem and before != after:
            cause = f"{path} would stop every member's writes ({problem.rstrip('.')})"
            return Hold(Reason.BROKEN_SETTINGS, cause, "Correct it, then run `chorus sync`.")
        before, after = _as_plain_text(path, before or b""), _as_plain_text(path, after)
        if not is_text(after):
            return None
        for part in changed_parts(before, after, context=_CONTEXT_BYTES):
            if found := new_credentials(decode(part.old), decode(part.new)):
                return _credential_hold(path, found[0].kind, part.line + found[0].line)
        return None

    def by_target(self, path: str, target: bytes) -> Hold | None:
        """Hold a symbolic link to a private file, since git shares the path that it points to."""
        place = decode(target).replace("\\", "/")
        inside = posixpath.normpath(posixpath.join(folder_of(path), place))
        if is_private(inside) or (place.startswith("/") and "/private/" in place[1:].lower()):
            cause = f"{path} is a link to a private file, and would share its name"
            return Hold(Reason.PRIVATE_NAME, cause, "Delete the link, or add it to .gitignore.")
        return None

    def by_chunks(self, path: str, chunks: Iterator[bytes]) -> Hold | None:
        """Hold a text file with a credential, reading it in chunks since it may be very large."""
        # Each chunk is searched with the end of the one before, which may hold half a credential.
        first_line, overlap = 0, b""
        for chunk in chunks:
            if not is_text(chunk):
                return None
            text = overlap + chunk
            if found := find_credentials(decode(text)):
                return _credential_hold(path, found[0].kind, first_line + found[0].line)
            overlap = text[-_CONTEXT_BYTES:]
            first_line += text.count(b"\n") - overlap.count(b"\n")
        return None


def clean_message(message: str) -> str:
    """Remove credentials and the names of private files from a commit's message."""
    return mask_credentials(_PRIVATE_PATH.sub("a private file", message))


def tracked_by_mistake(paths: Collection[str]) -> str:
    """Return the notice for tracked files that are meant to stay on one machine."""
    named = sorted(paths)[:_MAX_NAMED]
    more = f" and {len(paths) - len(named):,} more" if len(paths) > len(named) else ""
    return (
        f"Git tracks {counted(len(paths), 'file')} that should stay on one machine: "
        f"{', '.join(named)}{more}. Changes to them are held back. "
        "`chorus doctor` gives the command that makes git forget them."
    )


def until_renamed(paths: Iterable[str]) -> dict[str, Hold]:
    """Hold the files whose names Windows refuses, in a sync that may not rename them."""
    fix = "The next `chorus sync` renames it to {}, mends the links to it, and shares it."
    holds = {}
    for path in paths:
        new_path = portable_name(path)
        if new_path != path:
            cause = f"Windows cannot hold the name {path!r}"
            holds[path] = Hold(Reason.UNSAFE_NAME, cause, fix.format(new_path))
    return holds


def _asks_to_share(rule: IgnoreRule) -> bool:
    """Return whether this is one of the vault's own `!` rules, and names something."""
    has_a_name = bool(rule.pattern.strip("!*/"))  # `!*/` only lets git look into folders.
    return rule.is_exception and not rule.is_global and has_a_name


def _hold_for_name(path: str, is_new: bool) -> Hold | None:
    """Judge a path by its name alone. Some names matter only while they are new to history."""
    if is_private(path) or is_copy_of_private(path):
        return Hold(Reason.PRIVATE)
    if tool_part(original_name(path)):
        return Hold(Reason.TOOL_FILE)
    if not is_new:
        return None
    if folder := unknown_hidden_folder(path):
        cause = f"{folder}/ is a hidden folder, which may be another program's"
        fix = f"To share it, add the line `!/{folder}/` to .gitignore. If not, add `/{folder}/`."
        return Hold(Reason.HIDDEN_FOLDER, cause, fix)
    if found := find_credentials(path):
        cause = f"The name of {mask_credentials(path)} holds {found[0].kind}"
        return Hold(Reason.CREDENTIAL, cause, "Rename it, then run `chorus sync`.")
    if not is_safe(path):
        cause = f"{path} has a name that other systems cannot hold"
        return Hold(Reason.UNSAFE_NAME, cause, "Rename it, then run `chorus sync`.")
    return None


def _as_plain_text(path: str, data: bytes) -> bytes:
    """Rewrite UTF-16 and CSV, in which a credential would go unseen. Line numbers stay the same.

    Each CSV cell is labelled with its column: under `user,password`, the row `al,x` becomes
    `user: al ; password: x`.
    """
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        data = data.decode("utf-16", "replace").encode()
    if not path.lower().endswith(".csv"):
        return data
    try:
        header, *rows = (next(csv.reader([line])) for line in decode(data).split("\n"))
    except csv.Error:
        return data
    lines = [",".join(header)]
    for row in rows:
        cells = [f"{column}: {cell}" for column, cell in zip_longest(header, row, fillvalue="")]
        lines.append(" ; ".join(cells))
    return encode("\n".join(lines))


def _credential_hold(path: str, kind: str, line: int) -> Hold:
    fix = f"Remove it, then run `chorus sync`. {OVERRIDE_HINT}"
    return Hold(Reason.CREDENTIAL, f"{path} holds {kind} on line {line}", fix)


def _megabytes(size: int) -> str:
    return f"{size / 2**20:,.1f} MB" if size >= 2**20 else f"{size / 2**10:,.0f} KB"
