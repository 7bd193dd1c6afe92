"""Define the base class of what operations return, and convert a result to JSON.

The commands in `chorus.setup` return these too. `Written` is the result that several writing
operations share. The base class of the operations themselves is in `operation.py`.
"""

from dataclasses import dataclass, field, is_dataclass
from typing import Any

_SCALARS = (str, int, float)


@dataclass(frozen=True)
class Result:
    """Every result has `notices`: things that the member should know, each with its next step."""

    notices: tuple[str, ...] = field(default=(), kw_only=True)

    def as_dict(self) -> dict[str, Any]:
        """Return what `--json` prints."""
        data: dict[str, Any] = plain(self)
        data["notices"] = data.pop("notices")  # This moves the key to the end.
        return data


@dataclass(frozen=True)
class Written(Result):
    """This names the note that was written to. `changed` is False if it needed no change."""

    path: str
    changed: bool


def plain(value: Any) -> Any:
    """Convert a value into the dicts, lists and scalars that JSON can hold."""
    if value is None or isinstance(value, _SCALARS):
        return value
    if is_dataclass(value):
        return {name: plain(getattr(value, name)) for name in value.__dataclass_fields__}
    if hasattr(value, "_asdict"):
        return plain(value._asdict())
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return str(value)
