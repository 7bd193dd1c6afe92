"""The index: a SQLite file in the state folder, derived from the notes."""
