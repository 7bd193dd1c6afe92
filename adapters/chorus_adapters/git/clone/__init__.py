"""Commit writes in the member's own clone, and keep its files, branch and index in step."""
