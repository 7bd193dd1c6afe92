"""Reach a vault through Obsidian's Local REST API plugin, versions 3 to 5."""
