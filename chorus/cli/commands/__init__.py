"""Every command, grouped as the help shows them."""

from chorus.cli.commands import agents, checking, finding, sharing, starting, tending, writing

GROUPS = {
    "Start": starting.COMMANDS,
    "Find": finding.COMMANDS,
    "Write": writing.COMMANDS,
    "Share": sharing.COMMANDS,
    "Tend": tending.COMMANDS,
    "Check": checking.COMMANDS,
    "Agents": agents.COMMANDS,
}
COMMANDS = {command.name: command for group in GROUPS.values() for command in group}
