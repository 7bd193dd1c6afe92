"""List every command, grouped as the help shows them.

Each file here declares commands: their arguments, their call of `api.Chorus`, and how the result is
shown. `../parser.py` looks a command up in `COMMANDS`.
"""

from chorus.cli.commands import (
    agents,
    check,
    find,
    importing,
    listing,
    organize,
    share,
    start,
    tasks,
    write,
)

GROUPS = {
    "Start": start.COMMANDS,
    "Find": (*find.COMMANDS, *listing.COMMANDS),
    "Write": (*write.COMMANDS, importing.IMPORT),
    "Tasks": tasks.COMMANDS,
    "Share": share.COMMANDS,
    "Tend": organize.COMMANDS,
    "Check": check.COMMANDS,
    "Agents": agents.COMMANDS,
}
COMMANDS = {command.name: command for group in GROUPS.values() for command in group}
