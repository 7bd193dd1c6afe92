"""A note's body: its blocks, sections, entries, links and conflicts."""
