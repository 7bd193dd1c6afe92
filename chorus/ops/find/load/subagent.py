"""Give a subagent a short load. It writes nothing, and nothing in it counts as seen."""

from chorus.ops.find.load.budget import fit, render
from chorus.ops.find.load.parts import parts
from chorus.vault import Vault

_PARTS = ("marker", "project", "project-decisions", "project-procedures", "preferences", "scope")
_BUDGET_TOKENS = 600
_CLOSING = "For anything else that the team knows, use the CHORUS recall tool."


def short_load(vault: Vault) -> str:
    sections, _ = fit([part for part in parts(vault, False) if part.name in _PARTS], _BUDGET_TOKENS)
    return f"{render(sections)}\n{_CLOSING}"
