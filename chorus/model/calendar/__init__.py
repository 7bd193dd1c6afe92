"""How Obsidian names its daily, weekly and other periodic notes."""
