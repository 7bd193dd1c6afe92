"""Sync for a git clone. `run` has the steps in order, and `ports` is the way in."""
