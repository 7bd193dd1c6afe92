"""Read the marker note, which gives the vault's schema, group and time zone.

Operations get it as `Vault.marker`, and `writing.py` asks it whether this CHORUS may write.
"""

import re
from datetime import UTC, tzinfo
from typing import NamedTuple
from zoneinfo import ZoneInfo, available_timezones

from chorus.config import Config, is_joined_clone, no_vault_at
from chorus.errors import ConfigError, ReadOnly
from chorus.model.note import Note
from chorus.model.paths import MARKER


class Marker(NamedTuple):
    schema_version: int
    group: str
    timezone: str

    @property
    def zone(self) -> tzinfo:
        return find_zone(self.timezone, f"in {MARKER}")

    def check_writable(self, supported: int) -> None:
        """Refuse to write to a vault whose schema is not the supported one."""
        if self.schema_version > supported:
            raise ReadOnly(
                f"This vault has schema {self.schema_version} and this CHORUS knows {supported}, "
                "so it is read-only here. Upgrade CHORUS to write to it."
            )
        if self.schema_version < supported:
            raise ReadOnly(
                f"This vault has schema {self.schema_version}. Run `chorus migrate` to preview "
                f"the move to schema {supported}, then `chorus migrate --apply`."
            )


def read_marker(note: Note | None, config: Config) -> Marker:
    """Parse the marker note, or raise `NoVault` if there is none."""
    if note is None:
        raise no_vault_at(config.place, is_clone=is_joined_clone(config.vault))
    return parse_marker(note, config.group or "the group")


def parse_marker(note: Note, default_group: str) -> Marker:
    version = re.fullmatch(r"(\d{1,6})(?:\.0)?", note.value("schema_version"))
    if version is None:
        cause = note.problem.message if note.problem else "it has no number as `schema_version`"
        raise ConfigError(f"Cannot read {MARKER}: {cause}. Correct it in an editor.")
    group = note.value("group") or default_group
    return Marker(int(version[1]), group, note.value("timezone") or "UTC")


def find_zone(name: str, where: str) -> tzinfo:
    """Find a time zone by its name in any letter case. `where` says where the name stood."""
    if name.upper() == "UTC":
        return UTC
    try:
        return ZoneInfo(name[:100])  # It imports a package for each `/`, by recursion.
    except (KeyError, ValueError, OSError):
        spelled = {zone.lower(): zone for zone in available_timezones()}.get(name.lower())
    if spelled is None:
        raise ConfigError(
            f"The time zone {name[:80]!r} {where} is unknown. Use a name such as Europe/Berlin."
        )
    return ZoneInfo(spelled)
