"""Keep a vault in a git clone, with one commit for each operation, a history, and sync."""
