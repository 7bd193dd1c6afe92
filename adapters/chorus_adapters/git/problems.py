"""What in a clone gets in the way of sync, each with its fix."""

from collections.abc import Iterator

from chorus_adapters.git.command import Git, fields

_UNFINISHED = {
    "MERGE_HEAD": ("A merge is unfinished.", "Run `chorus sync`, which completes it."),
    "rebase-merge": ("A rebase is unfinished.", "Run `git rebase --continue` or `--abort`."),
    "index.lock": ("Git's index is locked.", "If no git program is running, run `chorus sync`."),
}


def problems(git: Git) -> Iterator[tuple[str, str]]:
    layout = git.layout
    recorded = git.settings.get("chorus.branch")
    if recorded and layout.branch() != recorded:
        yield f"The clone is not on the branch {recorded}.", f"Run `git switch {recorded}`."
    yield from (found for name, found in _UNFINISHED.items() if (layout.git_dir / name).exists())
    if git.settings.get("merge.conflictstyle", "merge") != "merge":
        problem = "With this merge.conflictStyle, a plain `git pull` can double a daily note."
        yield problem, "Run `git config merge.conflictStyle merge` in the vault."
    for path in ("private", ".obsidian/plugins"):
        if fields(git.run("ls-files", "-z", "--", path)):
            problem = f"Git tracks files in {path}/, which is meant to stay on one machine."
            yield problem, f"Run `git rm -r --cached {path}`, and revoke any key that was in it."
