"""A vault served by Obsidian's Local REST API plugin, versions 3 to 5."""
