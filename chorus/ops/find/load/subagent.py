"""Build the short load that the start hook gives to a subagent.

It writes nothing, and nothing in it counts as seen. It is no operation: `hooks/start.py` calls it
directly. It is here since it is made of a load's parts, cut to a smaller budget.
"""

from chorus.ops.find.load.budget import fit, render
from chorus.ops.find.load.parts import standing_parts
from chorus.vault import Vault

_PARTS = ("marker", "project", "project-decisions", "project-procedures", "preferences", "scope")
_BUDGET_TOKENS = 600
_CLOSING = "For anything else that the team knows, use the CHORUS recall tool."


def short_load(vault: Vault) -> str:
    parts = [part for part in standing_parts(vault) if part.name in _PARTS and part.lines]
    sections, _ = fit(parts, _BUDGET_TOKENS)
    return f"{render(sections)}\n{_CLOSING}"
