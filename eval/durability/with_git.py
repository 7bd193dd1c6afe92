"""The workload on plain files: one commit for each write, `pull --rebase --autostash`, `push`.

Where git stops, a script stands in for a careful person and is counted as one repair. It deletes
stale locks, keeps both sides of every conflict, and aborts a rebase that was killed or is stuck.
"""

import re
import shutil
import time
from pathlib import Path

from eval.durability.hands import by_hand, on_a_phone, rewrite, save_old_copy
from eval.durability.site import Site, git
from eval.durability.workload import BY_HAND, FIRST_OWNER, PROJECTS, Step, project_path

_ATTEMPTS = 12
_IDLE_TRIES = 5
_MARKER_LINE = re.compile(r"^(?:<{7} .*|={7}|>{7} .*)\n", re.MULTILINE)


class WithGit:
    def __init__(self, *, union: bool) -> None:
        self.name = "git, merge=union" if union else "plain git"
        self._attributes = "*.md merge=union\n" if union else ""

    def perform(self, site: Site, step: Step) -> list[str]:
        vault = site.vault(step.machine)
        if step.kind in ("found", "join"):
            git(site.folder, "clone", site.url, str(vault)).check_returncode()
            return self._found(vault) if step.kind == "found" else []
        if step.kind in BY_HAND:
            by_hand(vault, step)
            return []
        if step.kind in ("private", "undo"):  # Plain files have no such operations.
            return []
        if step.kind == "phone":
            on_a_phone(vault, step)
            return []
        events = _unstick(vault)
        if step.kind == "old_copy":
            save_old_copy(vault, step, lambda: events.extend(_sync(vault, step)))
            return events
        if step.kind == "sync":
            return events + _sync(vault, step)
        _write(vault, step)
        _commit(vault)
        return events

    def _found(self, vault: Path) -> list[str]:
        _append(vault / ".gitattributes", self._attributes)
        for name in PROJECTS:
            note = f"---\ntags: [shared]\n---\n# {name}\n\nOwner: {FIRST_OWNER}\n\n## Notes\n\n"
            _append(vault / project_path(name), note)
        _commit(vault)
        git(vault, "branch", "-M", "main")
        git(vault, "push", "-u", "origin", "main").check_returncode()
        return []


def _write(vault: Path, step: Step) -> None:
    entry = f"- {time.strftime('%H:%M')} [{step.member}] {step.text}\n"
    if step.kind == "tag":
        rewrite(vault / step.note, r"(tags: \[.*)\]", rf"\1, {step.token}]")
    elif step.kind == "reassign":
        rewrite(vault / step.note, step.target, step.token)
    elif step.kind in ("capture", "meet"):
        header = f"---\nauthor: {step.member}\n---\n# {step.title}\n\n"
        _append(vault / f"concepts/{step.title}.md", entry, header)
    else:
        paths = {
            "log": "journal/today.md",
            "scope": f"members/{step.member}/scope.md",
            "save": f"sessions/{step.member}/{step.number}.md",
        }
        _append(vault / paths.get(step.kind, step.note), entry)


def _append(file: Path, text: str, header: str = "") -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("a", encoding="utf-8") as stream:
        stream.write(text if stream.tell() else header + text)


def _commit(vault: Path) -> None:
    git(vault, "add", "-A")
    git(vault, "commit", "-m", "notes")


def _sync(vault: Path, step: Step) -> list[str]:
    events: set[str] = set()
    for _ in range(1 if step.offline else _ATTEMPTS):
        _commit(vault)
        git(vault, "pull", "--rebase", "--autostash")
        events |= _finish_rebase(vault)
        if git(vault, "push").returncode == 0:
            break
    return sorted(events)


def _finish_rebase(vault: Path) -> set[str]:
    events = set()
    idle_tries = 0
    while idle_tries < _IDLE_TRIES:
        unmerged = git(vault, "diff", "--name-only", "--diff-filter=U").stdout.splitlines()
        if not unmerged and not _is_rebasing(vault):
            break
        idle_tries += not unmerged
        events |= {"repair", "markers"} if unmerged else {"repair"}
        for file in (vault / path for path in unmerged if (vault / path).exists()):
            text = file.read_text(encoding="utf-8")
            file.write_text(_MARKER_LINE.sub("", text), encoding="utf-8")
        _commit(vault)
        git(vault, "rebase", "--continue")
    return events | set(_unstick(vault))


def _is_rebasing(vault: Path) -> bool:
    return (vault / ".git/rebase-merge").exists()


def _unstick(vault: Path) -> list[str]:
    locks = [*(vault / ".git").glob("*.lock"), *(vault / ".git/refs").rglob("*.lock")]
    for lock in locks:
        lock.unlink(missing_ok=True)
    if was_rebasing := _is_rebasing(vault):
        git(vault, "rebase", "--abort")
        shutil.rmtree(vault / ".git/rebase-merge", ignore_errors=True)
        git(vault, "switch", "main")
    return ["repair"] if locks or was_rebasing else []
