"""The time and memory of the first `recall` after a note of 10 MB is added. Linux and macOS.

    python -m eval.large_note

The note is indexed and then searched, in one cold process, for each of several kinds of text.
"""

import tempfile
from pathlib import Path
from random import Random

from chorus import Chorus
from eval import corpus, speed

SIZE = 10**7  # bytes


def prose(number):
    return f"The budget of {' '.join(Random(number).sample(corpus.WORDS[:5000], 30))}.\n\n"


def item(number):
    return f"- item {number} about the budget for [[Note {number}]] is due #tag{number}\n"


def entry(number):
    return f"- 2026-03-02 [alice] item {number} about the budget is due in the coming week\n"


def task(number):
    return f"- [ ] item {number} about the budget is due in the coming week @alice\n"


def row(number):
    return f"| budget | {Random(number).getrandbits(64):x} | {number} |\n"


KINDS = {
    "Paragraphs": prose,
    "List items, each with a link and a tag of its own": item,
    "Entries": entry,
    "Tasks": task,
    "Table rows, each with two words of its own": row,
}


def text_of(line):
    """As many lines as fit in `SIZE`."""
    lines, size = [], 0
    while (size := size + len(next_line := line(len(lines)))) <= SIZE:
        lines.append(next_line)
    return "".join(lines)


def main():
    print("| Note | Lines | Seconds | Peak MB |\n|---|---:|---:|---:|")
    with tempfile.TemporaryDirectory() as scratch:
        corpus.isolate(scratch)
        for name, line in KINDS.items():
            vault = Path(scratch, line.__name__)
            Chorus.init(vault, group="eval", member="alice")
            recall = [speed.PROGRAM, "recall", "budget", "--vault", str(vault)]
            speed.timed(recall, vault)
            text = text_of(line)
            (vault / "large.md").write_text(text, encoding="utf-8")
            seconds, megabytes = speed.timed(recall, vault)
            lines = text.count("\n")
            print(f"| {name} | {lines:,} | {seconds:.1f} | {megabytes:.0f} |", flush=True)


if __name__ == "__main__":
    main()
