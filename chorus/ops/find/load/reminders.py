"""Build the reminders in a load's "To tend" section: old inbox items, and an outdated scope.

A scope is what the member has said that they are working on. `parts.py` adds the section, whose
name is `reconcile`.
"""

from collections.abc import Sequence

from chorus.model.language.words import word_starts
from chorus.model.paths import file_name
from chorus.model.text import counted
from chorus.ops.write.inbox import Item
from chorus.ops.write.scope import Scope
from chorus.vault import Vault, sessions

AGING_DAYS = 7  # from which an inbox item counts as old
_SESSIONS_TO_DRIFT = 3  # in a row on other things, after which the scope looks outdated


def reconcile(vault: Vault, scope: Scope, inbox: Sequence[Item]) -> list[str]:
    """Return a reminder for old inbox items, and one for a scope that looks out of date."""
    lines = []
    if ages := [item.age_days for item in inbox if (item.age_days or 0) >= AGING_DAYS]:
        lines.append(
            f"- Aging in the inbox: {counted(len(ages), 'item')}, the oldest for "
            f"{max(filter(None, ages))} days. Run `chorus triage`."
        )
    if _has_drifted(vault, scope):
        lines.append(
            f"- The scope has drifted: the last {_SESSIONS_TO_DRIFT} sessions were about other "
            'things. If it has changed, run `chorus scope "…"`.'
        )
    return lines


def _has_drifted(vault: Vault, scope: Scope) -> bool:
    """Return whether the last few sessions share no word with the scope."""
    paths = sessions.sessions_here(vault)
    since_scope = [path for path in paths if file_name(path) >= (scope.since or "")]
    recent = since_scope[-_SESSIONS_TO_DRIFT:]
    if not scope.scope or len(recent) < _SESSIONS_TO_DRIFT:
        return False
    told = " ".join(note.body for note in filter(None, map(vault.note, recent)))
    return not word_starts(scope.scope) & word_starts(told)
