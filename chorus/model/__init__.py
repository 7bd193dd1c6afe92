"""These pure functions work on the text of notes. None touches a disk, a clock or a network."""
