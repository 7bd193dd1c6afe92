"""Read and change a note's body: its blocks, sections, entries, links and conflicts."""
