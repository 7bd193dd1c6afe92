"""Keep the index: a disposable SQLite copy of what the notes say, and of who said it.

`extract` turns one note into a record, `writer` stores records in bulk, and `catch_up` and
`authors` keep them in step with the files and the history. `sqlite` is the one way in for
questions, which `lookup`, `listing`, `tasks` and `search` answer. `database` has the tables.

For search by meaning, `meaning_upkeep` decides when vectors are made, `embed_notes` makes them,
`vectors` stores them, and `meaning` compares them with a question.
"""
