"""Run git and read what it prints. Nothing here knows what a vault is for."""
