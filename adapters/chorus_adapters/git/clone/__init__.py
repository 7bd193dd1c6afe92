"""The member's own clone: committing a write, and keeping files, branch and index in step."""
