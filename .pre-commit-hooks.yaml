- id: chorus-lint
  name: chorus lint
  description: Check a CHORUS vault before each commit.
  entry: chorus lint .
  language: python
  pass_filenames: false
  always_run: true
