"""CHORUS: one shared memory for a team and its agents."""

__version__ = "1.0.0"
