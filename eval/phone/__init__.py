"""A phone's git beside a CHORUS member."""
