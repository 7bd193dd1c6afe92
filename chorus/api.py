"""The Python API. The command line, the MCP server and the hooks are faces over this class."""

from __future__ import annotations

import dataclasses
import datetime
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from chorus import ops, setup, wiring
from chorus.config import Config, resolve
from chorus.config.reminders import Reminders
from chorus.errors import ChorusError
from chorus.ops.result import Result, Written
from chorus.ports.progress import Progress, no_progress
from chorus.setup.first_use import opened
from chorus.vault.inputs import listed

if TYPE_CHECKING:
    from chorus.errors import ChorusError
    from chorus.model.properties.editing import Value
    from chorus.vault import Vault

R = TypeVar("R", bound=Result)
Folder = str | os.PathLike[str]


class Chorus:
    """One member's handle on a vault. It holds no open file, and threads may share it.

    A NOTE argument is a path, a title, an alias or a `[[wikilink]]`. Keyword `settings` are those
    of `config_show`, such as `backend` or `timeout`.
    """

    def __init__(self, config: Config, progress: Progress | None = None) -> None:
        self._progress = progress or no_progress
        self._config, notices = opened(config, self._progress)
        self._untold = list(notices)

    @classmethod
    def open(
        cls,
        vault: Folder | None = None,
        member: str | None = None,
        *,
        progress: Progress | None = None,
        **settings: object,
    ) -> Chorus:
        """Open a vault. What is not given comes from the environment or the config file."""
        return cls(resolve(vault=vault, member=member, **settings), progress)

    @staticmethod
    def init(
        path: Folder | None = None,
        *,
        group: str | None = None,
        member: str | None = None,
        remote: Folder | None = None,
        yes: bool = False,
        timezone: str | None = None,
        progress: Progress | None = None,
        **settings: object,
    ) -> setup.init.Ready:
        """Make a vault, or adopt one. `yes` confirms sharing the files that it already has."""
        config = setup.init.located(
            vault=path, group=group, member=member, remote=remote, **settings
        )
        return setup.init.init(config, progress or no_progress, timezone=timezone, yes=yes)

    @staticmethod
    def join(
        url: Folder,
        path: Folder | None = None,
        *,
        member: str | None = None,
        progress: Progress | None = None,
        **settings: object,
    ) -> setup.init.Ready:
        """Clone the group's vault, by default to `~/chorus/<group>`, and become a member."""
        config = setup.join.unattached(resolve(vault=path, member=member, remote=url, **settings))
        return setup.join.join(config, config.remote or "", progress or no_progress)

    @staticmethod
    def demo(folder: Folder | None = None) -> setup.demo.Demo:
        """Play two members on a local remote, leaving this machine's settings alone."""
        return setup.demo.demo(Path(folder) if folder else None)

    @staticmethod
    def config_show(**settings: object) -> setup.configure.Settings:
        """Each setting, and where its value came from."""
        return setup.configure.show(resolve(**settings))

    @staticmethod
    def config_set(**settings: object) -> setup.configure.Settings:
        """Save settings in the config file. An empty text removes one."""
        return setup.configure.set_settings(settings)

    @staticmethod
    def doctor(**settings: object) -> setup.doctor.Diagnosis:
        """Check this machine. What is wrong comes back as a check with its fix."""
        return setup.doctor.doctor(lambda: resolve(**settings))

    @staticmethod
    def build(
        label: str, *, bake_key: bool = False, out: Folder = ".", **settings: object
    ) -> setup.build.Built:
        """Make a plugin archive for the member `label`, in the folder `out`."""
        return setup.build.build(resolve(**settings), label, bake_key=bake_key, folder=Path(out))

    @staticmethod
    def trust(*, yes: bool = False, **settings: object) -> setup.trust.Trusted:
        """Accept the REST server's self-signed certificate. `yes` confirms a changed one."""
        return setup.trust.trust(resolve(**settings), yes=yes)

    def load(
        self, *, all_members: bool = False, budget: int = 2000, sync: bool = True
    ) -> ops.find.load.Loaded:
        """The context for a cold start, within `budget` tokens."""
        return self._run(ops.find.load.load, all_members=all_members, budget=budget, sync=sync)

    def recall(
        self,
        query: str,
        *,
        author: str | None = None,
        kind: str | None = None,
        tag: str | Sequence[str] | None = None,
        since: str | datetime.date | None = None,
        limit: int = 10,
    ) -> ops.find.recall.Recalled:
        """Search by plain words or a whole question."""
        filters = {"author": author, "kind": kind, "tag": tag, "since": since}
        return self._run(ops.find.recall.recall, query=query, limit=limit, **filters)

    def read(self, note: str) -> ops.find.read.Read:
        """A note, or with `NOTE#Heading` one section, with its links and backlinks."""
        return self._run(ops.find.read.read, note=note)

    def capture(
        self,
        kind: str,
        title: str,
        body: str = "",
        *,
        tags: str | Iterable[str] = (),
        aliases: str | Iterable[str] = (),
        supersedes: str | None = None,
        force: bool = False,
    ) -> ops.write.capture.Captured:
        """Make a note. Raises `Duplicate` if its entity has one, unless `force`."""
        return self._write(
            ops.write.capture.capture,
            kind=kind,
            title=title,
            body=body or "",
            tags=listed(tags),
            aliases=listed(aliases),
            supersedes=supersedes,
            force=force,
        )

    def append(self, note: str, text: str, heading: str | None = None) -> Written:
        """Add attributed text, making the heading if need be. Repeating it changes nothing."""
        return self._write(ops.write.append.append, note=note, text=text, heading=heading)

    def edit(
        self,
        note: str,
        *,
        set: Mapping[str, Value | None] | None = None,
        old: str | None = None,
        new: str | None = None,
    ) -> Written:
        """Set properties (None removes one), or replace the one passage `old` by `new`."""
        return self._write(ops.write.edit.edit, note=note, set=dict(set or {}), old=old, new=new)

    def log(self, text: str) -> Written:
        """Add a line to today's Agent Log."""
        return self._write(ops.write.log.log, text=text)

    def inbox_add(self, text: str, *, group: bool = False) -> ops.write.inbox.Added:
        """Capture a thought in my inbox, or in the group's."""
        return self._write(ops.write.inbox.inbox_add, text=text, group=group)

    def inbox_list(self) -> ops.write.inbox.Items:
        """The open items of my inbox and the group's."""
        return self._run(ops.write.inbox.inbox_list)

    def scope(self, text: str | None = None) -> ops.write.scope.Scope:
        """Show my scope, or set it and move the old one to its history."""
        return (self._run if text is None else self._write)(ops.write.scope.scope, text=text)

    def prefer(self, text: str) -> Written:
        """Add to my preferences, which the whole group can read."""
        return self._write(ops.write.prefer.prefer, text=text)

    def save(self, summary: str, body: str = "", *, sync: bool = True) -> ops.write.save.Saved:
        """End a session: its log, the heartbeat and an Agent Log line, then sync."""
        saved = self._write(ops.write.save.save, summary=summary, body=body or "", sync=sync)
        Reminders(self._config).note_save()
        return saved

    def sync(
        self,
        *,
        yes: bool = False,
        gather: bool = True,
        restore: bool | str = False,
        dismiss: bool | str = False,
    ) -> ops.share.sync.Synced:
        """Pull, merge and push. `gather` commits hand edits; `yes` confirms a large deletion.

        `restore` puts back the reported removal with that id, or with True all of them.
        `dismiss` closes it, or them, for every member.
        """
        return self._run(
            ops.share.sync.sync, yes=yes, gather=gather, restore=restore, dismiss=dismiss
        )

    def watch(self, interval: float = 10) -> Iterator[ops.share.sync.Synced | ChorusError]:
        """Sync for as long as the caller iterates. A failure is yielded, and tried again."""
        return ops.share.watch.watch(
            lambda settled: self.sync(gather=settled),
            lambda: self._run(ops.share.watch.look).stamp,
            interval,
        )

    def conflicts(
        self, note: str | None = None, keep: str | None = None
    ) -> ops.share.conflicts.Conflicts:
        """List the open conflicts, or settle a note's by keeping one member's versions."""
        return (self._write if keep else self._run)(
            ops.share.conflicts.conflicts, note=note, keep=keep
        )

    def triage(
        self, id: str | None = None, to: str | None = None, title: str | None = None
    ) -> ops.organize.triage.Triaged:
        """List both inboxes, or send an item `to` a kind, a NOTE, "preference" or "discard"."""
        return (self._write if id else self._run)(
            ops.organize.triage.triage, id=id, to=to, title=title
        )

    def reflect(
        self, proposals: Sequence[Mapping[str, object]], *, apply: bool = False
    ) -> ops.organize.reflect.Reflected:
        """Preview proposals of `kind`, `title` and `body`, or apply all of them or none."""
        run = self._write if apply else self._run
        return run(ops.organize.reflect.reflect, proposals=proposals, apply=apply)

    def rollup(self, period: str, date: str | datetime.date | None = None) -> Written:
        """Write or complete the rollup of the week, month, quarter or year around a date."""
        return self._write(ops.organize.rollup.rollup, period=period, day=date and str(date))

    def rename(self, note: str, title: str, *, force: bool = False) -> ops.organize.rename.Moved:
        """Give a note a new title and file name, and mend every link."""
        return self._write(ops.organize.rename.rename, note=note, title=title, force=force)

    def merge(self, note: str, into: str) -> ops.organize.rename.Moved:
        """Move a note's text into another, and mend every link."""
        return self._write(ops.organize.merge.merge, note=note, into=into)

    def history(
        self, note: str | None = None, *, blame: bool = False, limit: int = 50
    ) -> ops.organize.history.Changes:
        """The newest changes of the vault or a note, or with `blame` who wrote each line."""
        return self._run(ops.organize.history.history, note=note, blame=blame, limit=limit)

    def undo(self) -> ops.organize.undo.Undone:
        """Take back my last operation. Calling it again takes back the one before."""
        return self._run(ops.organize.undo.undo)

    def lint(
        self, path: str = "", *, commits: str | None = None, strict: bool = False
    ) -> ops.check.lint.Linted:
        """Check the vault, or one `path` in it, and audit a range of `commits`."""
        return self._run(
            ops.check.lint.lint, within=path.strip("/"), commits=commits, strict=strict
        )

    def sweep(self, *, apply: bool = False) -> ops.check.sweep.Swept:
        """Preview, or make, the mechanical repairs of what lint finds."""
        return (self._write if apply else self._run)(ops.check.sweep.sweep, apply=apply)

    def health(self, *, write: bool = False) -> ops.check.health.Health:
        """The state of the vault, with `write` also as a note."""
        return (self._write if write else self._run)(ops.check.health.health, write=write)

    def migrate(self, *, apply: bool = False) -> ops.check.migrate.Migrated:
        """Preview, or make, the move from schema 4 to 5."""
        return self._run(ops.check.migrate.migrate, apply=apply)

    def _write(self, operation: Callable[..., R], **arguments: Any) -> R:
        """An operation that may wait in a backend's queue, so its arguments must suit JSON."""
        return self._perform(operation, arguments, writes=True)

    def _run(self, operation: Callable[..., R], **arguments: Any) -> R:
        return self._perform(operation, arguments, writes=False)

    def _perform(self, operation: Callable[..., R], arguments: dict[str, Any], writes: bool) -> R:
        def perform(vault: Vault) -> R:
            if outbox := vault.backend.outbox:
                return ops.queueing.perform(vault, outbox, operation, arguments, writes=writes)
            return operation(vault, **arguments)

        result = wiring.run(self._config, perform, self._progress)
        untold, self._untold = self._untold, []
        return dataclasses.replace(result, notices=(*untold, *result.notices))
