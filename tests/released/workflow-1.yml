# Lints the vault, and audits who wrote the new commits. Runs on GitHub and Gitea Actions.
name: CHORUS lint

on: [push, pull_request]

permissions:
  contents: read

jobs:
  lint:
    runs-on: ubuntu-latest
    env:
      # Where CHORUS is installed from: a git URL or a wheel that this runner can reach.
      # A repository variable named CHORUS_SOURCE overrides it.
      DEFAULT_SOURCE: {{SOURCE}}
      SOURCE: ${{ vars.CHORUS_SOURCE }}
      BASE: ${{ github.event.pull_request.base.sha || github.event.before }}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Install CHORUS
        run: python -I -m pip install -- "${SOURCE:-${DEFAULT_SOURCE:?Set the variable CHORUS_SOURCE}}"
      - name: Lint
        run: |
          range=HEAD
          if git cat-file -e "$BASE^{commit}" 2>/dev/null; then range="$BASE..HEAD"; fi
          chorus lint . --format github --commits "$range"
