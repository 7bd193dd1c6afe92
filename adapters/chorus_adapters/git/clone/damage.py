"""Find and repair what a crash or a power cut breaks in `.git`, where that loses nothing.

Each write runs the quick checks, through `checkout.py`, and sync the thorough ones. `problems.py`
reports the same damage to `doctor`, and repairs nothing.
"""

import hashlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from chorus import lazy
from chorus_adapters.disk.files import open_to_read, replace
from chorus_adapters.git.plumbing.command import Git
from chorus_adapters.git.plumbing.index_file import fill_index
from chorus_adapters.git.plumbing.layout import BRANCHES, COMMIT_ID, Layout
from chorus_adapters.git.plumbing.locks import is_abandoned

_BAD_REFERENCE_NAME = lazy.pattern(r"[\0- ~^:?*[\\]|\.\.|@\{")
# The locks of the index and of single references are cleared by `../plumbing/locks.py`.
_OTHER_LOCKS = ("config.lock", "packed-refs.lock", "shallow.lock")


class Damage(NamedTuple):
    """A damage names one broken thing, and knows how to repair it."""

    what: str  # reads before "was damaged"
    repair: Callable[[], object]


def repair_clone(git: Git, *, thorough: bool) -> list[str]:
    """Repair what `find_damage` finds, and return a notice for each. Needs the write lock."""
    notices = []
    for damage in find_damage(git, thorough=thorough):
        damage.repair()
        notices.append(f"{damage.what} was damaged, by a crash or another program. It is repaired.")
    return notices


def find_damage(git: Git, *, thorough: bool) -> Iterator[Damage]:
    """Yield the damage to what a write needs, or with `thorough` to all that a sync needs."""
    layout = git.layout
    if _is_blank(layout.git_dir / "HEAD"):
        yield Damage("Git's file HEAD", lambda: _repair_head(git))
    if not (layout.common_dir / "reftable").is_dir():
        yield from _reference_damage(git, thorough=thorough)
    if not _is_index_intact(layout, thorough=thorough):
        yield Damage("Git's index", lambda: _rebuild_index(git))
    if thorough:
        for name in _OTHER_LOCKS:
            lock = layout.common_dir / name
            if is_abandoned(lock):
                yield Damage(f"Git's lock {name}", lock.unlink)


def _is_blank(file: Path) -> bool:
    """Return whether a file is empty or full of zeros, as after a power cut during a write."""
    try:
        return not file.read_bytes().strip(b"\0\n ")
    except OSError:
        return False


def _repair_head(git: Git) -> None:
    config = str(git.layout.common_dir / "config")
    recorded = git.attempt("config", "--file", config, "chorus.branch").output.strip()
    (git.layout.git_dir / "HEAD").write_bytes(b"ref: refs/heads/%b\n" % (recorded or b"main"))


def _reference_damage(git: Git, *, thorough: bool) -> Iterator[Damage]:
    """Yield the broken references.

    A branch is set to the last commit in its log. Any other reference is fetched again.
    """
    folder = git.layout.common_dir
    if thorough:
        yield from _packed_refs_damage(folder / "packed-refs")
    branch = git.layout.branch()
    suspects = []
    if branch and git.layout.head() is None:
        suspects.append(BRANCHES + branch)
    if thorough:
        suspects += _bad_files_in_refs(folder)
    for name in dict.fromkeys(suspects):
        file = folder / name
        what = f"Git's reference {name}"
        commit = None if name.startswith("refs/remotes/") else _last_logged(git, name)
        if commit and not _BAD_REFERENCE_NAME.search(name):
            yield Damage(what, partial(_write_reference, file, commit))
        elif file.is_file() and name != f"{BRANCHES}{branch}":
            yield Damage(what, partial(_move_to_damaged_folder, git.layout, file))


def _packed_refs_damage(file: Path) -> Iterator[Damage]:
    """Yield a damage if the file ends in the middle of a line. The repair drops that line."""
    data = file.read_bytes() if file.is_file() else b""
    if data and not data.endswith(b"\n"):
        whole_lines = data[: data.rfind(b"\n") + 1]
        yield Damage("Git's file packed-refs", partial(file.write_bytes, whole_lines))


def _bad_files_in_refs(git_folder: Path) -> list[str]:
    """Return the names of the files under `refs/` at which git would stop."""
    names = []
    for file in (git_folder / "refs").rglob("*"):
        name = file.relative_to(git_folder).as_posix()
        if file.is_file() and file.suffix != ".lock" and not _is_reference(name, file):
            names.append(name)
    return names


def _is_reference(name: str, file: Path) -> bool:
    """Return whether git can get past this file in `refs/`.

    Cloud drives and file managers leave files among the references, and git stops at those.
    """
    try:
        text = file.read_text(encoding="ascii", errors="replace").strip()
    except OSError:
        return True
    if file.name.startswith("."):  # Git skips these.
        return True
    has_valid_text = bool(COMMIT_ID.fullmatch(text)) or text.startswith("ref: ")
    return has_valid_text and not _BAD_REFERENCE_NAME.search(name)


def _write_reference(file: Path, commit: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(f"{commit}\n".encode())


def _move_to_damaged_folder(layout: Layout, file: Path) -> None:
    folder = layout.work / "damaged"
    folder.mkdir(parents=True, exist_ok=True)
    file.replace(folder / file.name)


def _last_logged(git: Git, reference: str) -> str | None:
    """Return the newest commit in a reference's log that still exists."""
    log = git.layout.common_dir / "logs" / reference
    lines = log.read_text(encoding="utf-8", errors="replace").split("\n") if log.exists() else []
    for line in reversed(lines):
        commit = line.partition(" ")[2].partition(" ")[0]  # A line starts with `OLD-ID NEW-ID `.
        if COMMIT_ID.fullmatch(commit) and git.attempt("cat-file", "-e", commit).status == 0:
            return commit
    return None


def _is_index_intact(layout: Layout, *, thorough: bool) -> bool:
    """Check the header of git's index, and with `thorough` also its checksum."""
    try:
        with open_to_read(layout.git_dir / "index") as index:
            data = index.read() if thorough else index.read(32)
    except FileNotFoundError:
        return layout.head() is None
    if len(data) < 32 or not data.startswith(b"DIRC"):  # the least size, and git's signature
        return False
    if not thorough:
        return True
    # The index ends in a checksum of the rest, or in zeros where `index.skipHash` is set.
    algorithm = layout.object_format()
    size = hashlib.new(algorithm).digest_size
    content, checksum = data[:-size], data[-size:]
    if checksum == bytes(size):
        return layout.is_on("index.skiphash") or layout.is_on("feature.manyfiles")
    return checksum == hashlib.new(algorithm, content).digest()


def _rebuild_index(git: Git) -> None:
    """Rebuild git's index. It only repeats the last commit and the files, so nothing is lost."""
    layout = git.layout
    fresh = layout.work / "index-rebuilt"
    fresh.unlink(missing_ok=True)
    fill_index(git, layout.head(), env={"GIT_INDEX_FILE": str(fresh)})
    replace(fresh, layout.git_dir / "index")
