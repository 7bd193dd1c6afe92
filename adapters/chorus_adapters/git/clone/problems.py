"""Find what in a clone gets in the way of sync, for `doctor`.

It is reached through `../repository.py`, and only reports. It asks the modules beside it what they
would repair, hold back or have set aside, and checks the clone's locks, branch and settings.
"""

from collections.abc import Iterable, Iterator

from chorus.model.paths import MARKER, is_private
from chorus.model.text import counted
from chorus.model.tool_files import tool_part
from chorus.system import quoted, removal_command
from chorus_adapters.git.clone.damage import find_damage
from chorus_adapters.git.clone.hold_back import OutgoingCheck
from chorus_adapters.git.clone.set_aside import read_set_aside
from chorus_adapters.git.plumbing.command import Git, fields
from chorus_adapters.git.plumbing.ignoring import ignore_rules
from chorus_adapters.git.plumbing.locks import is_abandoned, is_ours

Problem = tuple[str, str]  # what is wrong, and how to fix it

_SYNC_REPAIRS = "Run `chorus sync`, which repairs it."
_MAX_NAMED = 20


def problems(git: Git) -> Iterator[Problem]:
    """Yield each problem with its fix. Nothing is changed."""
    damages = list(find_damage(git, thorough=True))
    for damage in damages:
        yield f"{damage.what} is damaged.", _SYNC_REPAIRS
    yield from _lock_problems(git)
    if not damages:  # Git itself may not run until those are repaired.
        yield from _state_problems(git)
        yield from _file_problems(git)


def _lock_problems(git: Git) -> Iterator[Problem]:
    lock = git.layout.git_dir / "index.lock"
    if is_ours(lock) or is_abandoned(lock):
        yield "Git's index is locked.", _SYNC_REPAIRS
    elif lock.exists():
        fix = f"If no git program is running, run `{removal_command(lock)}`."
        yield "Another git program has locked the index.", fix


def _state_problems(git: Git) -> Iterator[Problem]:
    """Yield the problems with the clone's branch, settings and history."""
    layout = git.layout
    recorded = git.settings.get("chorus.branch")
    if command := layout.unfinished():
        yield f"A {command} is unfinished.", "Run `chorus sync`, which completes it."
    elif recorded and layout.branch() != recorded:
        yield f"The clone is not on the branch {recorded}.", f"Run `git switch {recorded}`."
    if git.settings.get("merge.conflictstyle", "merge") != "merge":
        problem = "With this merge.conflictStyle, a plain `git pull` can double a daily note."
        yield problem, "Run `git config merge.conflictStyle merge` in the vault."
    if layout.shallow_commits():
        problem = "The clone is shallow, so `history` and `undo` see only its newest commits."
        yield problem, "Run `git fetch --unshallow` in the vault."
    if set_aside := read_set_aside(layout):
        path = min(set_aside)
        cause = set_aside[path].cause
        problem = f"{counted(len(set_aside), 'file')} set aside, such as {path} ({cause})."
        yield problem, "Correct that, or have a member rename it, then run `chorus sync`."


def _file_problems(git: Git) -> Iterator[Problem]:
    """Yield the problems with which files git tracks or ignores."""
    tracked = fields(git.run("ls-files", "-z"))
    if held := OutgoingCheck(git).by_name(tracked, new=()):
        places = " ".join(map(quoted, _places(held)))
        yield (
            f"Git tracks {counted(len(held), 'file')} that should stay on one machine: {places}.",
            f'Run `git rm -r --cached -- {places}` and `git commit -m "Stop tracking"` in the '
            "vault, and revoke any key in them. Members who pull with plain git should copy theirs "
            "first.",
        )
    untracked = fields(git.run("ls-files", "-z", "--others", "--exclude-standard"))
    holds = OutgoingCheck(git).by_name(untracked, new=())
    if exposed := _places(holds):
        yield (
            f"Obsidian Git or plain git would share {', '.join(exposed)}, which CHORUS keeps here.",
            "Run `chorus init` in the vault, which completes its .gitignore.",
        )
    rule = ignore_rules(git, [MARKER]).get(MARKER) if MARKER not in tracked else None
    if rule and not rule.is_exception:
        yield (
            f"Git ignores {MARKER}, so nobody can join this vault.",
            f"Add `!/_agent/` below `{rule.pattern}` in {rule.source}, then run `chorus sync`.",
        )


def _places(paths: Iterable[str]) -> list[str]:
    """Shorten each path to its private folder or another program's, and list each place once."""
    places = set()
    for path in paths:
        if is_private(path):
            places.add(path.partition("/")[0])
        else:
            places.add(tool_part(path) or path)
    return sorted(places)[:_MAX_NAMED]
