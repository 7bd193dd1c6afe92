"""State the release's version, in the one place that holds it."""

__version__ = "1.1.0"
