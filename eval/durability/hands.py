"""What a person does to the files, whichever system syncs them."""

import re
from collections.abc import Callable
from pathlib import Path

from eval.durability.checker import is_marked
from eval.durability.site import git
from eval.durability.workload import TOKEN, Step

_ENTRY = re.compile(r"^- [\d: -]+\[member", re.MULTILINE)


def type_line(file: Path, token: str) -> None:
    """An editor's save. It appends, so the editor itself never erases a line that has arrived."""
    with file.open("a", encoding="utf-8") as stream:
        stream.write(f"\nTyped {token} by hand.\n")


def by_hand(vault: Path, step: Step) -> None:
    if step.kind == "type":
        type_line(vault / step.note, step.token)
    else:
        rewrite(vault / step.note, rf".*{step.target}.*\n", "")


def on_a_phone(vault: Path, step: Step) -> None:
    """Type a line and sync, as Obsidian Git does on a phone.

    Its git knows no union merge. After a conflict it commits a merge with both parents and only
    its own files. If the push is refused, it tries again the next time.
    """
    if step.number % 2:
        git(vault, "pull", "--ff-only")
    if step.number:
        type_line(vault / step.note, step.token)
    for command in ("add -A", "commit -m backup", "fetch"):
        git(vault, *command.split())
    if git(vault, "-c", "merge.union.driver=false", "merge", "--no-edit", "origin/main").returncode:
        git(vault, "merge", "--abort")
        git(vault, "merge", "-s", "ours", "--no-edit", "origin/main").check_returncode()
    git(vault, "push")


def save_old_copy(vault: Path, step: Step, sync: Callable[[], object]) -> None:
    """An editor misses what a sync brings, and saves the note as it had it, with a new line."""
    file = vault / step.note
    in_editor = file.read_text(encoding="utf-8")
    sync()
    now = file.read_text(encoding="utf-8")
    # Going back over nothing but a conflict is how a person settles one, and no accident.
    has_missed_entries = len(_ENTRY.findall(now)) > len(_ENTRY.findall(in_editor))
    saved = in_editor if has_missed_entries else now
    file.write_text(
        f"{saved}\nWhile away from my desk I thought of {step.token}.\n", encoding="utf-8"
    )


def rewrite(file: Path, pattern: str, replacement: str) -> None:
    text = re.sub(pattern, replacement, file.read_text(encoding="utf-8"), count=1)
    file.write_text(text, encoding="utf-8")


def aimed(vault: Path, step: Step) -> Step:
    """The step with a target from its member's copy, or a log line if there is none to take."""
    if step.kind not in ("triage", "reassign"):
        return step
    file = vault / step.note
    text = file.read_text(encoding="utf-8") if file.exists() else ""
    lead = "Owner: " if step.kind == "reassign" else ""
    targets = [t for t in re.findall(rf"{lead}({TOKEN.pattern})", text) if text.count(t) == 1]
    if not targets or is_marked(text):
        return step._replace(kind="log")
    return step._replace(target=targets[step.number % len(targets)])
