"""The pure steps of recall: read a question, rank the notes found, and choose what to show.

In order: `question.py` reads the question, `evidence.py` measures each note against it,
`ranking.py` orders the notes, `answer.py` picks a statement from each, and `confidence.py` judges
the result. The index, which finds the candidates, is in `chorus_adapters.index`.

`periods.py` serves the question, and `snippet.py`, `pieces.py` and `huge_notes.py` the answer.
`relevance.py` and `file_mentions.py` are for the hooks, which offer statements unasked.
"""
