"""Repairing what another git left in the clone or in its history."""
