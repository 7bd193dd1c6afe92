"""Define `Chorus`, the Python API, which has one method for each operation.

The command line, the MCP server and the hooks call this class to do their work.

An operation is a dataclass in `chorus.ops`, which is called its *declaration* here: its fields are
the arguments, and its `run` does the work. A line such as `recall = _Method(...)` turns one into a
method. The static methods, such as `init`, need no open vault and call `chorus.setup`.
"""

from __future__ import annotations

import dataclasses
import inspect
import os
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from types import MethodType
from typing import TYPE_CHECKING, Concatenate, Generic, ParamSpec, TypeVar, cast, overload

from chorus import ops, setup, wiring
from chorus.config import Config, resolve
from chorus.errors import ChorusError
from chorus.ops.result import Result
from chorus.ports.progress import Progress, no_progress
from chorus.setup.first_use import opened

if TYPE_CHECKING:
    from chorus.ops.operation import VaultOperation
    from chorus.vault import Vault

P = ParamSpec("P")
R = TypeVar("R", bound=Result)
Folder = str | os.PathLike[str]


# For each method's name, a function that imports the operation's class and returns it.
_DECLARATIONS: dict[str, Callable[[], type[VaultOperation[Result]]]] = {}


def declaration_of(name: str) -> type[VaultOperation[Result]] | None:
    """Find the operation behind the method of that name."""
    return _DECLARATIONS[name]() if name in _DECLARATIONS else None


class _Method(Generic[P, R]):
    """A method of `Chorus` that takes an operation's fields as its arguments, and runs it.

    This is a descriptor. It imports the operation when the method is first used, so that a new
    process loads only the one that it runs.
    """

    def __init__(self, find_declaration: Callable[[], Callable[P, VaultOperation[R]]]) -> None:
        self._find_declaration = find_declaration

    def __set_name__(self, owner: type[Chorus], name: str) -> None:
        self._name = name
        _DECLARATIONS[name] = cast("Callable[[], type[VaultOperation[R]]]", self._find_declaration)

    @overload
    def __get__(self, memory: None, owner: type) -> Callable[Concatenate[Chorus, P], R]: ...

    @overload
    def __get__(self, memory: Chorus, owner: type) -> Callable[P, R]: ...

    def __get__(self, memory: Chorus | None, owner: type) -> Callable[..., R]:
        return self._function if memory is None else MethodType(self._function, memory)

    @cached_property
    def _function(self) -> Callable[Concatenate[Chorus, P], R]:
        """Build the function behind the method, with the operation's signature and docstring."""
        name, declaration = self._name, self._find_declaration()

        def method(memory: Chorus, /, *arguments: P.args, **keywords: P.kwargs) -> R:
            return memory._run(name, declaration(*arguments, **keywords))

        # So that `help` and other tools show the operation's own arguments, result and text.
        declared = _DECLARATIONS[name]()
        fields = inspect.signature(declaration).parameters.values()
        parameters = [inspect.Parameter("self", inspect.Parameter.POSITIONAL_OR_KEYWORD), *fields]
        result = declared.run.__annotations__["return"]
        vars(method)["__signature__"] = inspect.Signature(parameters, return_annotation=result)
        method.__name__, method.__qualname__ = name, f"Chorus.{name}"
        method.__doc__ = declared.__doc__
        return method


class Chorus:
    """One member's handle on a vault. It holds no open file, and threads may share it.

    A NOTE argument is a path, a title, an alias or a `[[wikilink]]`. Keyword `settings` are those
    of `config_show`, such as `backend` or `timeout`.
    """

    def __init__(self, config: Config, progress: Progress | None = None) -> None:
        self._progress = progress or no_progress
        self._config, notices = opened(config, self._progress)
        self._opening_notices = list(notices)  # These are added to the first result.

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
        branch: str | None = None,
        progress: Progress | None = None,
        **settings: object,
    ) -> setup.init.Ready:
        """Make a vault, or adopt one. `yes` confirms sharing the files that it already has."""
        config = setup.init.located(
            vault=path, group=group, member=member, remote=remote, **settings
        )
        return setup.init.init(
            config, progress or no_progress, timezone=timezone, yes=yes, branch=branch
        )

    @staticmethod
    def join(
        url: Folder,
        path: Folder | None = None,
        *,
        member: str | None = None,
        branch: str | None = None,
        progress: Progress | None = None,
        **settings: object,
    ) -> setup.init.Ready:
        """Clone the group's vault, by default to `~/chorus/<group>`, and become a member."""
        config = setup.join.unattached(resolve(vault=path, member=member, remote=url, **settings))
        return setup.join.join(config, config.remote or "", progress or no_progress, branch=branch)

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
        label: str,
        *,
        bake_key: bool = False,
        out: Folder = ".",
        desktop: bool = False,
        **settings: object,
    ) -> setup.build.Built:
        """Make a plugin archive for the member `label`, or a bundle for Claude Desktop."""
        config = resolve(**settings)
        return setup.build.build(
            config, label, bake_key=bake_key, folder=Path(out), desktop=desktop
        )

    @staticmethod
    def connect(
        client: str | None = None, *, remove: bool = False, **settings: object
    ) -> setup.connect.Connected:
        """Set up the server and hooks in an agent's client. With none, list those found."""
        return setup.connect.connect(resolve(**settings), client, remove=remove)

    @staticmethod
    def trust(*, yes: bool = False, **settings: object) -> setup.trust.Trusted:
        """Accept the REST server's self-signed certificate. `yes` confirms a changed one."""
        return setup.trust.trust(resolve(**settings), yes=yes)

    load = _Method(lambda: ops.find.load.LoadOperation)
    recall = _Method(lambda: ops.find.recall.RecallOperation)
    read = _Method(lambda: ops.find.read.ReadOperation)
    embed = _Method(lambda: ops.find.embed.EmbedOperation)
    list = _Method(lambda: ops.find.listing.ListOperation)

    capture = _Method(lambda: ops.write.capture.CaptureOperation)
    append = _Method(lambda: ops.write.append.AppendOperation)
    forget = _Method(lambda: ops.write.forget.ForgetOperation)
    edit = _Method(lambda: ops.write.edit.EditOperation)
    log = _Method(lambda: ops.write.log.LogOperation)
    inbox_add = _Method(lambda: ops.write.inbox.InboxAddOperation)
    inbox_list = _Method(lambda: ops.write.inbox.InboxListOperation)
    scope = _Method(lambda: ops.write.scope.ScopeOperation)
    link = _Method(lambda: ops.write.link.LinkOperation)
    prefer = _Method(lambda: ops.write.prefer.PreferOperation)
    save = _Method(lambda: ops.write.save.SaveOperation)
    import_notes = _Method(lambda: ops.write.importing.ImportOperation)

    task_add = _Method(lambda: ops.tasks.add.TaskAddOperation)
    task_list = _Method(lambda: ops.tasks.listing.TaskListOperation)
    task_done = _Method(lambda: ops.tasks.change.TaskDoneOperation)
    task_assign = _Method(lambda: ops.tasks.change.TaskAssignOperation)

    sync = _Method(lambda: ops.syncing.sync.SyncOperation)
    share = _Method(lambda: ops.write.share.ShareOperation)
    members = _Method(lambda: ops.organize.members.MembersOperation)
    conflicts = _Method(lambda: ops.syncing.conflicts.ConflictsOperation)

    triage = _Method(lambda: ops.organize.triage.TriageOperation)
    reflect = _Method(lambda: ops.organize.reflect.ReflectOperation)
    rollup = _Method(lambda: ops.organize.rollup.RollupOperation)
    rename = _Method(lambda: ops.organize.rename.RenameOperation)
    merge = _Method(lambda: ops.organize.merge.MergeOperation)
    history = _Method(lambda: ops.organize.history.HistoryOperation)
    undo = _Method(lambda: ops.organize.undo.UndoOperation)

    lint = _Method(lambda: ops.check.lint.LintOperation)
    sweep = _Method(lambda: ops.check.sweep.SweepOperation)
    health = _Method(lambda: ops.check.health.HealthOperation)
    migrate = _Method(lambda: ops.check.migrate.MigrateOperation)

    def watch(self, interval: float = 10) -> Iterator[ops.syncing.sync.Synced | ChorusError]:
        """Sync for as long as the caller iterates. A failure is yielded, and tried again."""
        return ops.syncing.watch.watch(
            lambda settled: self.sync(gather=settled),
            lambda: wiring.run(self._config, ops.syncing.watch.stamp_of_vault).stamp,
            interval,
        )

    def _run(self, name: str, operation: VaultOperation[R]) -> R:
        """Open the vault and run one operation on it, through the outbox if the backend has one."""

        def run(vault: Vault) -> R:
            if outbox := vault.backend.outbox:
                return ops.queueing.run(vault, outbox, name, operation, declaration_of)
            return operation.run(vault)

        result = wiring.run(self._config, run, self._progress)
        earlier, self._opening_notices = self._opening_notices, []
        return dataclasses.replace(result, notices=(*earlier, *result.notices))
