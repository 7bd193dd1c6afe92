"""The files that a new vault, a new member and a plugin build start from."""

from pathlib import Path

ROOT = Path(__file__).parent


def seed(name: str, member: str = "") -> str:
    """Return the text of a file under `vault/`, with the member's name for `{{MEMBER}}`."""
    return (ROOT / "vault" / name).read_text(encoding="utf-8").replace("{{MEMBER}}", member)


def seed_names(folder: str) -> list[str]:
    return sorted(path.name for path in (ROOT / "vault" / folder).iterdir())
