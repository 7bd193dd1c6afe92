"""Find the agent session that a hook's event belongs to: its record, folder and git branch.

The hooks call `session_of`, which also records that the session is going on. The record itself is
kept by `chorus.config.agent_sessions`.
"""

import os
from pathlib import Path
from typing import NamedTuple

from chorus import wiring
from chorus.config import Config
from chorus.config.agent_sessions import SessionRecord
from chorus.hooks.protocol import Event
from chorus.setup.first_use import with_clone


class Session(NamedTuple):
    """This is one conversation of an agent, with its record and the place in which it runs."""

    config: Config
    record: SessionRecord
    root: Path  # of its repository, or else the folder in which it runs
    place: str  # its repository's git folder, or else `root`; saves are recorded under it
    branch: str | None

    def relative(self, file: str) -> str:
        """Return a file's path from the root, or its full path if it lies elsewhere."""
        path = Path(os.path.realpath(file))
        return (path.relative_to(self.root) if path.is_relative_to(self.root) else path).as_posix()


def session_of(event: Event, config: Config) -> Session | None:
    """Return the event's session, and record that it is going on.

    None means that this machine has no vault or no member yet.
    """
    config = with_clone(config)
    if not config.member or (config.uses_folder and not config.vault):
        return None
    folder = config.workdir or Path.cwd()
    repository = wiring.code_repositories(config).around(folder)
    # An event that names no session gets a record of its own, under a random name.
    record = SessionRecord.of(config, event.session or os.urandom(8).hex())
    if repository:
        place = str(repository.git_folder)
        session = Session(config, record, repository.root, place, repository.branch)
    else:
        session = Session(config, record, folder, str(folder), None)
    record.note_place(session.place, session.branch)
    return session
