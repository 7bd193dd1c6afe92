"""Models that turn text into vectors. Each needs an extra, and is imported only to be used."""
