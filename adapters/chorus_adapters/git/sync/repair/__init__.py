"""Repair what another git left in the clone or in its history, as part of a sync."""
