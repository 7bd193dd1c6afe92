"""Running git and reading what it prints. Nothing here knows what a vault is for."""
