"""Pure functions on the text of notes: parsing, editing, merging and ranking.

Any part of CHORUS may import them. None touches the vault's files, a clock or a network.
"""
