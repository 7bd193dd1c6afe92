"""The CPU time of merging one 5,000-line note, for several kinds of change on both sides.

    python eval/merge_speed.py

To time another version, put its checkout first on PYTHONPATH.
"""

import time
from collections.abc import Iterator
from random import Random

from chorus.model.merge.note import Side, merge_note

WORDS = "budget client draft export feature invoice launch meeting office partner report server"
LINES, RUNS = 5000, 9


def cases() -> Iterator[tuple[str, str, list[str], list[str], list[str]]]:
    """Each is a name, a merge style, and the blocks of the base and of both sides."""
    dice = Random(1)

    def words() -> str:
        return f"{' '.join(dice.sample(WORDS.split(), 6))} {dice.randrange(10**6)}"

    def entry(member: str) -> str:
        return f"- 2026-03-02 [{member}] {words()}\n"

    def edited(blocks: list[str], old: str, new: str, step: int) -> list[str]:
        return [b if at % step else b.replace(old, new, 1) for at, b in enumerate(blocks)]

    log = [entry("carol") for _ in range(LINES)]
    for style in ("note", "log"):
        yield f"Both append to a {style}", style, log, [*log, entry("alice")], [*log, entry("bob")]
    note = [
        f"## {words()}\n\n{words()}.\n{words()}.\n\n- [ ] {words()}\n- [ ] {words()}\n"
        f"  - {words()}\n- {words()}\n\n"
        for _ in range(LINES // 10)
    ]
    for name, step in (("2", 250), ("20", 25), ("all 500", 1)):
        sides = edited(note, ".\n", " too.\n", step), edited(note, "[ ]", "[x]", step)
        yield f"Both edit {name} sections", "note", note, *sides
    for name, step in (("20", 25), ("all 500", 1)):
        alices, bobs = (edited(note, "\n  - ", f"\n  - {by}\n  - ", step) for by in ("al", "bo"))
        yield f"Both add to {name} lists", "note", note, alices, bobs
    sides = [*note[1:], note[0]], edited(note, "\n- [ ]", "\n- new\n- [ ]", len(note))
    yield "One moves a section, one adds to it", "note", note, *sides
    table = ["| who | state |\n|-|-|\n", *(f"| {words()} | open |\n" for _ in range(LINES - 2))]
    sides = edited(table, "open", "paid", 2001), edited(table, "open", "late", 3001)
    yield "Both edit rows of one table", "note", table, *sides


def main() -> None:
    print("| Change | ms |\n|---|---:|")
    for name, style, *versions in cases():
        base, alices, bobs = map("".join, versions)
        times = []
        for _ in range(RUNS):
            start = time.process_time()
            merge_note(base, Side(alices, "alice", 1), Side(bobs, "bob", 2), style)
            times.append(time.process_time() - start)
        print(f"| {name} | {min(times) * 1000:.0f} |")


if __name__ == "__main__":
    main()
