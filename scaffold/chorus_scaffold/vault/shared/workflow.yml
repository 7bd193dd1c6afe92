# Lints the vault, and audits the commits that have arrived since the last run.
# It runs on GitHub and Gitea Actions. `chorus sweep` keeps it current, unless you change it.
name: CHORUS lint

# Every sync is a push, so a job for each push would come to hundreds a day.
on:
  schedule:
    - cron: "23 */6 * * *"
  workflow_dispatch:
  pull_request:
  # A schedule runs only on the default branch. On any other, a saved session starts the job.
  push:
    branches-ignore: [main, master]

permissions:
  contents: read

jobs:
  lint:
    if: "github.event_name != 'push' || contains(github.event.head_commit.message, 'Chorus-Operation: save')"
    runs-on: ubuntu-latest
    timeout-minutes: 15
    env:
      # Where CHORUS is installed from: an HTTPS git URL or a wheel that this runner can reach.
      # A variable named CHORUS_SOURCE overrides it. So does a secret, for a URL with a token.
      DEFAULT_SOURCE: {{SOURCE}}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Install CHORUS
        id: install
        env:
          SOURCE: ${{ secrets.CHORUS_SOURCE || vars.CHORUS_SOURCE }}
        run: |
          source="${SOURCE:-$DEFAULT_SOURCE}"
          case "$source" in
            "")
              echo "::warning::Nothing was checked. Set the variable or the secret CHORUS_SOURCE to a git URL or a wheel of CHORUS."
              exit 0 ;;
            git+* | *.whl | *.tar.gz | *.zip) ;;
            *) source="git+$source" ;;
          esac
          if ! python -I -m pip install --quiet -- "$source"; then
            echo "::error::CHORUS could not be installed. If its source is private, put its URL with a token into the secret CHORUS_SOURCE."
            exit 1
          fi
          echo "done=true" >> "$GITHUB_OUTPUT"
      - name: Find the last commit that was audited
        if: steps.install.outputs.done
        uses: actions/cache/restore@v4
        with:
          path: .git/chorus-audited
          key: chorus-audited-${{ github.run_id }}
          restore-keys: chorus-audited-
      - name: Lint
        id: lint
        if: steps.install.outputs.done
        env:
          BASE: ${{ github.event.pull_request.base.sha }}
          # The merge that is checked out for a pull request bears the host's signature.
          TIP: ${{ github.event.pull_request.head.sha || 'HEAD' }}
        run: |
          base="${BASE:-$(cat .git/chorus-audited 2>/dev/null || true)}"
          if ! git cat-file -e "$base^{commit}" 2>/dev/null; then
            echo "No earlier run is on record, so this one audits the last seven days."
            base="$(git rev-list -1 --first-parent --before='7 days ago' HEAD --)"
          fi
          status=0
          chorus lint . --format github --commits "${base:+$base..}$TIP" || status=$?
          # A faulty commit fails one run, and not every run after it.
          if [ "$status" -le 1 ]; then
            git rev-parse HEAD > .git/chorus-audited
            echo "done=true" >> "$GITHUB_OUTPUT"
          fi
          exit "$status"
      - name: Record the last commit that was audited
        if: always() && steps.lint.outputs.done && github.event_name != 'pull_request'
        uses: actions/cache/save@v4
        with:
          path: .git/chorus-audited
          key: chorus-audited-${{ github.run_id }}
