"""CHORUS: one shared memory for a team and its agents."""

from chorus.api import Chorus
from chorus.errors import ChorusError
from chorus.version import __version__

__all__ = ["Chorus", "ChorusError", "__version__"]
