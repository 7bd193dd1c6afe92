"""Repairing what other tools did to a note: conflict markers, doubled lines and lost text."""
