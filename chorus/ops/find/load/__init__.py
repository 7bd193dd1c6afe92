"""Gather what an agent needs to know at the start of a session, for `chorus load`.

The result is called a load. `parts.py` collects its sections, `budget.py` cuts them to a budget of
tokens, and `seen.py` records what was shown, so that the next load does not repeat the news.

A load mostly reads. But first it takes in others' changes by a sync, and onboards a member who is
new, which is why its effect is `ADDS`.
"""

from dataclasses import dataclass

from chorus.config.agent_sessions import take_notices
from chorus.errors import ReadOnly, UsageError
from chorus.model.notices import Notice, NoticeCode
from chorus.model.text import counted
from chorus.ops.find.load.budget import Section, fit, render
from chorus.ops.find.load.parts import parts
from chorus.ops.find.load.project import forget_shown_sessions
from chorus.ops.find.load.seen import Seen
from chorus.ops.operation import Effect, VaultOperation
from chorus.ops.result import Result
from chorus.ops.syncing.sync import open_removals, try_sync, unshared
from chorus.vault import Vault, onboarding

# Seconds that the start of a session may spend on the network.
_NETWORK_SECONDS = 5


@dataclass(frozen=True)
class Loaded(Result):
    """This is the context that `load` returns, in sections."""

    member: str
    group: str
    sections: tuple[Section, ...]
    left_out: tuple[str, ...]  # names of the sections that were cut or dropped
    unshared: int

    @property
    def text(self) -> str:
        """Return the sections as Markdown, for an agent's context."""
        return render(self.sections, self.left_out)


@dataclass(frozen=True, kw_only=True)
class LoadOperation(VaultOperation[Loaded]):
    """Return the context for the start of a session, within `budget` tokens.

    What it shows counts as seen on this machine, unless it only takes a `peek`, as for a subagent.
    """

    effect = Effect.ADDS

    all_members: bool = False
    budget: int = 2000
    sync: bool = True
    peek: bool = False

    @property
    def may_wait(self) -> bool:
        return False

    def run(self, vault: Vault) -> Loaded:
        member = vault.member
        if self.budget < 1:
            raise UsageError("The budget must be at least 1 token. The default is 2000.")
        if self.sync:
            try_sync(
                vault,
                gather=False,
                push=False,
                patience=min(_NETWORK_SECONDS, vault.config.timeout),
            )
        try:
            vault.marker.check_writable(vault.routes.schema_version)
            if not onboarding.is_onboarded(vault):
                from chorus.vault.writing import onboard  # Most loads write nothing.

                onboard(vault)
        except ReadOnly as error:
            vault.notify(error.message)
        onboarding.warn_if_gone(vault)
        _remind_of_removals(vault)
        vault.notify(*take_notices(vault.config))
        seen = Seen(vault)
        sections, left_out = fit(parts(vault, self.all_members, seen), self.budget)
        if not self.peek:
            seen.mark(section.text for section in sections)
            forget_shown_sessions(vault, sections)
        return Loaded(member, vault.marker.group, sections, left_out, unshared(vault))


def _remind_of_removals(vault: Vault) -> None:
    """Remind the member of removals that nobody has restored or dismissed.

    Those that this load's own sync has just reported are left out.
    """
    told = " ".join(vault.notices)
    if untold := [removal for removal in open_removals(vault) if removal.id not in told]:
        reminder = (
            f"{counted(len(untold), 'removal')} may be an accident, such as: {untold[-1].summary} "
            "`chorus sync` lists them, to restore or dismiss."
        )
        vault.notify(Notice(reminder, NoticeCode.OPEN_REMOVALS))
