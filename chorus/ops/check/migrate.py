"""Migrate a vault from schema 4 to 5, all or nothing, for `chorus migrate`.

Schema 4 keeps one person's files, such as the preferences, at fixed paths. They move into the
folders of the member who migrates, and links to them are updated. Like `sweep`, this repairs what
lint finds: here the rule `retired-path`.
"""

from dataclasses import dataclass

from chorus.errors import Unsupported
from chorus.model.markdown.sections import append_block
from chorus.model.paths import MARKER
from chorus.model.text import with_newline
from chorus.ops.operation import Effect, VaultOperation
from chorus.ops.result import Result
from chorus.vault import Vault
from chorus.vault.draft import Draft
from chorus.vault.moving import plan_mending, plan_move
from chorus.vault.scaffold import MANAGED_BY, plan_scaffold
from chorus.vault.writing import write

OLDEST_SCHEMA = 4


@dataclass(frozen=True)
class Move:
    source: str
    target: str


@dataclass(frozen=True)
class Migrated(Result):
    moves: tuple[Move, ...]
    mended: tuple[str, ...]  # the notes whose links change
    applied: bool
    needed: bool  # whether there was anything to do


@dataclass(frozen=True, kw_only=True)
class MigrateOperation(VaultOperation[Migrated]):
    """Preview, or make, the move from schema 4 to 5."""

    effect = Effect.CHANGES

    apply: bool = False

    @property
    def may_wait(self) -> bool:
        return False

    def run(self, vault: Vault) -> Migrated:
        current = vault.routes.schema_version
        if vault.marker.schema_version < OLDEST_SCHEMA:
            raise Unsupported(
                f"This vault has schema {vault.marker.schema_version}, and only schema 4 can be "
                "migrated. Bring it to schema 4 with the tool that made it."
            )
        if vault.marker.schema_version > current:
            vault.marker.check_writable(current)

        def plan(draft: Draft) -> Migrated:
            moves = {}
            for old in sorted(vault.store.scan()):
                if new := vault.routes.successor(old, vault.member):
                    moves[old] = new
            mended = plan_mending(vault, draft, moves) if moves else []
            for old, new in moves.items():
                _plan_move_or_append(draft, old, new)
            if vault.marker.schema_version < current:
                _plan_marker(vault, draft, current)
                plan_scaffold(vault, draft, vault.marker.timezone)
            listed = tuple(Move(*pair) for pair in moves.items())
            return Migrated(listed, tuple(mended), self.apply, needed=bool(draft.changes()))

        return write(vault, "migrate", f"to schema {current}", plan, apply=self.apply)


def _plan_move_or_append(draft: Draft, old: str, new: str) -> None:
    """Move a file to its new path. If the member has a file there, the old text is added to it."""
    if draft.data(new) in (None, draft.data(old)):
        plan_move(draft, old, new)
        return
    note = draft.note(old)
    properties = f"````yaml\n{note.parts.block}````\n\n" if note.parts.block.strip() else ""
    text = with_newline(properties + note.body.strip("\r\n"), "\n")
    draft.put(new, append_block(draft.note(new).text, text, "From schema 4"))
    draft.put(old, None)


def _plan_marker(vault: Vault, draft: Draft, version: int) -> None:
    draft.set(MARKER, "schema_version", version)
    draft.set(MARKER, "managed_by", MANAGED_BY)
    for key, value in (("group", vault.marker.group), ("timezone", vault.marker.timezone)):
        if not draft.note(MARKER).value(key):
            draft.set(MARKER, key, value)
