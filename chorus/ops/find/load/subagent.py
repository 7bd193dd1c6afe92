"""Build the short load that the start hook gives to a subagent.

A subagent is an agent that the session's own agent starts for one job. Its load has only sections
that describe the present, such as the project and the member's preferences, cut to a small budget.
It has no news and records nothing, so the next full load still shows what is new.

This is no operation: `hooks/start.py` calls it directly.
"""

from chorus.ops.find.load.budget import fit, render
from chorus.ops.find.load.parts import standing_parts
from chorus.vault import Vault

# The sections that it keeps, by their names in `standing_parts`. "marker" is the opening lines.
_PARTS = ("marker", "project", "project-decisions", "project-procedures", "preferences", "scope")
_BUDGET_TOKENS = 600
_CLOSING = "For anything else that the team knows, use the CHORUS recall tool."


def short_load(vault: Vault) -> str:
    parts = [part for part in standing_parts(vault) if part.name in _PARTS and part.lines]
    sections, _ = fit(parts, _BUDGET_TOKENS)
    return f"{render(sections)}\n{_CLOSING}"
