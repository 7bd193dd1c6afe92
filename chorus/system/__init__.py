"""Provide one set of names for what differs between operating systems: processes, files, shells.

`posix.py` and `windows.py` each define all of these names, and this picks the right one. A recall
on an unchanged vault does not load this package.
"""

import sys

if sys.platform == "win32":
    from chorus.system import windows as _this
else:
    from chorus.system import posix as _this

# Processes
OWN_GROUP = _this.OWN_GROUP
start_detached = _this.start_detached
end_with_children = _this.end_with_children
program_path = _this.program_path
local_address = _this.local_address
is_broken_pipe = _this.is_broken_pipe

# Files
REFUSES_SOME_NAMES = _this.REFUSES_SOME_NAMES
REPLACES_OPEN_FILES = _this.REPLACES_OPEN_FILES
GIT_SETTINGS = _this.GIT_SETTINGS
when_free = _this.when_free
exchange = _this.exchange
keep_writers_out = _this.keep_writers_out
long_path = _this.long_path
application_data = _this.application_data

# Shells
PROGRAM_SUFFIX = _this.PROGRAM_SUFFIX
quoted = _this.quoted
hook_line = _this.hook_line
removal_command = _this.removal_command


def command_line(*words: str) -> str:
    """Join words into a command that a member can paste into their shell."""
    return " ".join(map(quoted, words))
