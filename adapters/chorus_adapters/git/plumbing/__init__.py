"""Run git and read what it prints. Nothing here parses a note."""
