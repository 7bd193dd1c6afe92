"""CHORUS: one shared memory for a team and its agents."""

from typing import TYPE_CHECKING

from chorus.errors import ChorusError
from chorus.version import __version__

__all__ = ["Chorus", "ChorusError", "__version__"]


if TYPE_CHECKING:
    from chorus.api import Chorus
else:

    def __getattr__(name: str) -> object:
        """Import `Chorus` on first use, so that importing the package stays fast."""
        if name != "Chorus":
            raise AttributeError(f"module 'chorus' has no attribute {name!r}")
        from chorus.api import Chorus

        return Chorus
