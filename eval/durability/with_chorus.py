"""The workload through CHORUS's Python API. Each step runs in a process of its own."""

import gc
import importlib
import pkgutil
from contextlib import suppress
from pathlib import Path

from chorus import Chorus
from chorus.errors import Duplicate, NotFound, Unreachable
from chorus.model.note import Note
from eval.durability.hands import by_hand, on_a_phone, save_old_copy
from eval.durability.site import Site, git
from eval.durability.workload import BY_HAND, FIRST_OWNER, GROUP_INBOX, PROJECTS, SHALLOW, Step

_MODULES = ("chorus_adapters.disk.scan", "chorus_adapters.index.catch_up")
_PACKAGES = ("chorus.ops", "chorus.model", "chorus.setup", "chorus.vault", "chorus_adapters.git")


class WithChorus:
    name = "CHORUS"

    def __init__(self) -> None:
        """Import everything now, so that a kill lands in the work and not in start-up."""
        for name in (*_MODULES, "chorus_adapters.index.sqlite"):
            importlib.import_module(name)
        for name in _PACKAGES:
            for module in pkgutil.walk_packages(importlib.import_module(name).__path__, f"{name}."):
                importlib.import_module(module.name)
        gc.freeze()  # Or each child's first collection would copy all of this process's memory.

    def perform(self, site: Site, step: Step) -> list[str]:
        """Nothing is ever repaired here: a step that fails raises, and counts as a repair."""
        vault = site.vault(step.machine)
        if step.kind == "found":
            _found(site, step)
        elif step.kind == "join":
            if step.machine == SHALLOW:
                git(site.folder, "clone", "--depth=1", site.url, str(vault)).check_returncode()
            Chorus.join(site.url, vault, member=step.member)
        elif step.kind in BY_HAND:
            by_hand(vault, step)
        elif step.kind == "plain_sync":
            _plain_sync(vault)
        elif step.kind == "phone":
            on_a_phone(vault, step)
        elif step.kind == "sync":
            return _sync(Chorus.open(vault, member=step.member), step)
        elif step.kind == "old_copy":
            save_old_copy(vault, step, Chorus.open(vault, member=step.member).sync)
        elif step.kind == "private":
            _write_privately(Chorus.open(vault, member=step.member), vault, step)
        else:
            _write(Chorus.open(vault, member=step.member), vault, step)
        return []


def _found(site: Site, step: Step) -> None:
    vault = site.vault(step.machine)
    Chorus.init(vault, group="durable", member=step.member, remote=site.url, timezone="UTC")
    memory = Chorus.open(vault, member=step.member)
    for project in PROJECTS:
        memory.capture("project", project, f"Owner: {FIRST_OWNER}", tags=["shared"])
    memory.sync()


def _sync(memory: Chorus, step: Step) -> list[str]:
    """Sync, and answer its reports as a member would: their triage was meant, the rest was not."""
    events = []
    try:
        for removal in memory.sync().removals:
            if removal.member == step.member or removal.kind == "merge":
                is_triage = removal.paths == (GROUP_INBOX,) and removal.kind != "merge"
                with suppress(NotFound):  # Another machine has answered it first.
                    memory.sync(**{"dismiss" if is_triage else "restore": removal.id})
                    events += [] if is_triage else ["restored"]
    except Unreachable:
        if not step.offline:
            raise
    return events


def _write_privately(memory: Chorus, vault: Path, step: Step) -> None:
    """Make a private note, and use it in one of the ways by which it could get out."""
    secret, alias = f"pv{step.number}x", f"contact {step.number}"
    text = f"---\ntitle: Title {secret}\naliases: [{alias}]\n---\nThe private text is {secret}.\n"
    for folder in ("private", ".stversions/private"):
        (vault / folder).mkdir(parents=True, exist_ok=True)
        (vault / folder / f"{secret}.md").write_text(text, encoding="utf-8")
    match step.number % 5:
        case 0:
            memory.append(step.note, f"ask [[{alias}]]")
        case 1:
            memory.capture("concept", step.title, supersedes=alias, force=True)
        case 2:
            memory.triage(memory.inbox_add(f"an errand, number {step.number}").id, to=alias)
        case 3:
            memory.rename(alias, f"Renamed {secret}", force=True)
        case _:
            memory.append(alias, f"more on {secret}")
            memory.undo()


def _plain_sync(vault: Path) -> None:
    """Like Obsidian Git, it pauses while a conflict is open, and leaves that behind."""
    if not (vault / ".git/MERGE_HEAD").exists():
        for command in ("add -A", "commit -m backup", "pull --no-rebase --no-edit", "push"):
            git(vault, *command.split())


def _write(memory: Chorus, vault: Path, step: Step) -> None:
    match step.kind:
        case "log":
            memory.log(step.text)
        case "append" | "block":
            memory.append(step.note, step.text, "Notes" if step.number % 3 else None)
        case "capture":
            memory.capture("concept", step.title, step.text, force=True)
        case "meet":
            _capture_or_append(memory, step)
        case "inbox":
            memory.inbox_add(step.text, group=True)
        case "scope":
            memory.scope(step.text)
        case "save":
            memory.save(f"Session {step.number}", step.text, sync=False)
        case "tag":
            tags = Note.decode(step.note, (vault / step.note).read_bytes()).values("tags")
            memory.edit(step.note, set={"tags": [*tags, step.token]})
        case "undo":
            memory.log(step.text)
            memory.undo()
        case "reassign":
            memory.edit(step.note, old=step.target, new=step.token)
        case _:
            raise ValueError(step.kind)


def _capture_or_append(memory: Chorus, step: Step) -> None:
    try:
        memory.capture("concept", step.title, step.text)
    except Duplicate:
        memory.append(step.title, step.text)
