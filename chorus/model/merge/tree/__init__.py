"""The steps of merging a note's body as a tree. `chorus.model.merge.body` runs them in order."""
