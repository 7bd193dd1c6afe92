"""Run one of CHORUS's own modules in another interpreter.

The index starts its workers (`workers.py`) and its background embedding (`embed_notes.py`) this
way. What differs between systems is left to `chorus.system`.
"""

import os
import subprocess
import sys
import threading

from chorus import system


def command_for(module: str) -> list[str]:
    """Return the command line that runs a module.

    `-P` keeps the current folder, which may be the vault, out of the module search path.
    """
    return [sys.executable, "-P", "-m", module]


def environment() -> dict[str, str]:
    """Give the variables with which the other interpreter finds the same modules as this one."""
    search_path = os.pathsep.join(path for path in sys.path if os.path.isabs(path))
    return {**os.environ, "PYTHONPATH": search_path}


def start_in_background(module: str, *arguments: str) -> None:
    """Start a module at a low priority. It shares no stream with this process, and outlives it."""
    silent = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    command = [*command_for(module), *arguments]
    process = system.start_detached(command, low_priority=True, env=environment(), **silent)
    # A long-running parent, such as the MCP server, must reap the child when that ends.
    threading.Thread(target=process.wait, daemon=True).start()
