"""Work out what a change did to a note, statement by statement, and describe it in words."""
