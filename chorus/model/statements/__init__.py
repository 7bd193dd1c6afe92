"""Statements: the paragraphs, list items, table rows and properties that a note is made of.

Each has its own author and date, and may have been replaced or retracted. `find` reads them from a
note, `endings` says how an ended one is written, and `authorship` says who said each and when.
"""
