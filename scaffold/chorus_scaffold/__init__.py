"""The files that a new vault, a new member and a plugin build start from.

This package is data. `vault/` holds the seeds, which `seed` reads for `chorus.vault` and the
operations. `plugin/` holds the plugin's files, which `chorus/setup/build.py` packs.
"""

from pathlib import Path

ROOT = Path(__file__).parent


def seed(name: str, member: str = "") -> str:
    """Return the text of a file under `vault/`, with the member's name for `{{MEMBER}}`."""
    return (ROOT / "vault" / name).read_text(encoding="utf-8").replace("{{MEMBER}}", member)


def seed_names(folder: str) -> list[str]:
    """List the files in one folder under `vault/`, such as `templates`."""
    return sorted(path.name for path in (ROOT / "vault" / folder).iterdir())
