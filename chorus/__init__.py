"""CHORUS: one shared memory for a team and its agents."""

from chorus.api import Chorus
from chorus.errors import ChorusError

__all__ = ["Chorus", "ChorusError"]
__version__ = "1.0.0"
