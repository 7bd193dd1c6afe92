"""A vault as a git clone: one commit for each operation, its history, and sync."""
