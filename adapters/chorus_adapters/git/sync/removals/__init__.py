"""Finding removals that may be accidents, listing them, and restoring what they took."""
