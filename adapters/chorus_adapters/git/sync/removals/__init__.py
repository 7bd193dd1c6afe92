"""Find removals that may be accidents, list them in the ledger, and restore what they took."""
