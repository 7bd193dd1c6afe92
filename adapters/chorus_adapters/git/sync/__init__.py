"""Exchange a git clone's commits with its remote.

Callers come in through `git_sync.py`, and `run.py` takes the steps in order.
"""
