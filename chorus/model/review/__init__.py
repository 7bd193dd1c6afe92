"""What a change did to a note, statement by statement, and saying that in words."""
