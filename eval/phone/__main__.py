"""Real isomorphic-git, which Obsidian Git uses on phones, beside a CHORUS member over HTTP.

    npm install --prefix FOLDER isomorphic-git
    python -m eval.phone FOLDER

In each round both write, and the phone syncs second. Exits with 1 if any line is lost or doubled.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from chorus import Chorus
from eval.durability.checker import is_marked, read_notes
from eval.phone.server import serving

ROUNDS = 4


def play(folder: Path, address: str, mode: str) -> bool:
    url, desk, phone = f"{address}/{mode}.git", folder / f"{mode}-desk", folder / f"{mode}-phone"
    subprocess.run(
        ["git", "init", "-q", "--bare", "-b", "main", folder / f"{mode}.git"], check=True
    )
    Chorus.init(desk, group="acme", member="alice", remote=url)
    alice = Chorus.open(desk, member="alice")
    daily, project = alice.log("began").path, alice.capture("project", "Apollo").path
    alice.sync()
    _on_phone("clone", phone, url)
    written: list[str] = []
    conflicts = dropped = 0
    for number in range(ROUNDS):
        hers = [f"{what} in round {number}." for what in ("logged", "appended", "captured")]
        alice.log(hers[0])
        alice.append(project, hers[1])
        alice.capture("concept", f"Idea {number}", hers[2], force=True)
        alice.sync()
        with (phone / daily).open("a", encoding="utf-8") as note:
            note.write(f"\nOn the train, thought {number}.\n")
        written += [*hers, f"On the train, thought {number}."]
        conflicts += "conflict" in _on_phone("sync", phone, mode)
        dropped += sum(line not in "".join(read_notes(phone).values()) for line in hers)
        alice.sync()
        if number % 2:
            _on_phone("sync", phone, mode)  # Half of the time it pulls before its next typing.
    _on_phone("sync", phone, mode)
    text = "".join(read_notes(desk).values())
    wrong = [line for line in written if text.count(line) != 1]
    is_sound = (
        not wrong
        and not is_marked(text)
        and "=======" not in text
        and read_notes(phone) == read_notes(desk)
    )
    print(
        f"{mode}: {conflicts} conflicts, in which the phone dropped {dropped} of Alice's lines; "
        f"at the end {len(wrong)} of {len(written)} lost or doubled; "
        f"{len(alice.sync().removals)} left to decide; {'sound' if is_sound else 'NOT SOUND'}"
    )
    return is_sound


def _on_phone(*words: object) -> str:
    script = Path(__file__).with_name("phone.cjs")
    return subprocess.check_output(["node", script, *map(str, words)], text=True)


def main() -> int:
    formatter = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=formatter)
    parser.add_argument("folder", type=Path, help="where npm installed isomorphic-git")
    modules = parser.parse_args().folder.resolve() / "node_modules"
    with tempfile.TemporaryDirectory() as scratch, serving(Path(scratch)) as address:
        os.environ.update(HOME=scratch, NODE_PATH=str(modules), no_proxy="127.0.0.1")
        results = [play(Path(scratch), address, mode) for mode in ("blind", "markers")]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
