"""Turn text into vectors, for search by meaning.

Each model needs an optional extra of the package, and is imported only when it is used.
"""
