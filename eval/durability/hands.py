"""What a person does to the files, whichever system syncs them."""

import re
from pathlib import Path

from eval.durability.checker import is_marked
from eval.durability.workload import TOKEN, Step


def type_line(file: Path, token: str) -> None:
    """An editor's save. It appends, so the editor itself never erases a line that has arrived."""
    with file.open("a", encoding="utf-8") as stream:
        stream.write(f"\nTyped {token} by hand.\n")


def by_hand(vault: Path, step: Step) -> None:
    if step.kind == "type":
        type_line(vault / step.note, step.token)
    else:
        rewrite(vault / step.note, rf".*{step.target}.*\n", "")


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
