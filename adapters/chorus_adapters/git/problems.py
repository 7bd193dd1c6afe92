"""What in a clone gets in the way of sync, each with its fix."""

from collections.abc import Iterator

from chorus_adapters.git.command import Git, fields


def problems(git: Git) -> Iterator[tuple[str, str]]:
    layout = git.layout
    recorded = git.settings.get("chorus.branch")
    if command := layout.unfinished():
        yield f"A {command} is unfinished.", "Run `chorus sync`, which completes it."
    elif recorded and layout.branch() != recorded:
        yield f"The clone is not on the branch {recorded}.", f"Run `git switch {recorded}`."
    if (layout.git_dir / "index.lock").exists():
        yield "Git's index is locked.", "If no git program is running, run `chorus sync`."
    if git.settings.get("merge.conflictstyle", "merge") != "merge":
        problem = "With this merge.conflictStyle, a plain `git pull` can double a daily note."
        yield problem, "Run `git config merge.conflictStyle merge` in the vault."
    for path in ("private", ".obsidian/plugins"):
        if fields(git.run("ls-files", "-z", "--", path)):
            problem = f"Git tracks files in {path}/, which is meant to stay on one machine."
            yield problem, f"Run `git rm -r --cached {path}`, and revoke any key that was in it."
