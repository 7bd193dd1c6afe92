"""Read and safely replace the files of a vault on a local disk.

The folder backend and the git backend both build on this. Other adapters use `files.py` and
`lock.py` for their own files too.
"""
