"""A seeded vault for benchmarks: notes of 1.6 KB in 20 folders, made of Zipf-distributed words."""

import itertools
import os
import random
import subprocess
from datetime import date, timedelta

RARE_WORD = "zebrafish"  # in one note of a hundred

_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
_random = random.Random(1)
WORDS = list(
    dict.fromkeys(
        "".join(_random.choices(_SYLLABLES, k=_random.randint(2, 4))) for _ in range(40_000)
    )
)
_ZIPF = list(itertools.accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))
# Its words are in about 85%, 30%, 7% and 2% of the notes.
QUESTION = "what did {} say about the {} {} of {}?".format(*(WORDS[n] for n in (9, 49, 249, 999)))


def isolate(folder):
    """Point this process and its children away from the user's own settings."""
    kept = {"CHORUS_SEMANTIC"}
    for name in [n for n in os.environ if n.startswith(("CHORUS_", "GIT_", "XDG_"))]:
        if name not in kept:
            del os.environ[name]
    os.environ.update(HOME=str(folder), USERPROFILE=str(folder), GIT_CONFIG_NOSYSTEM="1")
    # An installed package has its bytecode. Without it, a checkout is compiled on every run.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ["PYTHONPYCACHEPREFIX"] = os.path.join(folder, "bytecode")


def write_notes(vault, count):
    chance = random.Random(2)
    for number in range(count):
        file = vault / f"f{number % 20}" / f"Note {number}.md"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(_note(chance, number, count), encoding="utf-8")


def write_tasks(vault, count):
    """Lists of ten tasks, of which three are open."""
    (vault / "tasks").mkdir()
    for number in range(count):
        box, member = " " if number % 10 < 3 else "x", ("alice", "bob", "carol")[number % 3]
        words = " ".join(WORDS[2000 + 5 * number :][:5])
        due = date(2025, 1, 1) + timedelta(number % 700)
        with open(vault / "tasks" / f"List {number // 10}.md", "a", encoding="utf-8") as note:
            note.write(f"- [{box}] {words} @{member} 📅 {due}\n")


def _note(chance, number, count):
    def words(how_many):
        return " ".join(chance.choices(WORDS, cum_weights=_ZIPF, k=how_many))

    day = date(2024, 1, 1) + timedelta(number % 700)
    head = f"---\ntitle: Note {number}\ntype: note\ncreated: {day}\ntags: [{words(1)}]\n---\n"
    paragraphs = [f"{words(48)}." for _ in range(4)]
    facts = f"- [fact] {words(8)}\n- [fact] {words(8)} {RARE_WORD * (number % 100 == 0)}"
    links = " ".join(f"[[Note {chance.randrange(count)}]]" for _ in range(2))
    return head + "\n\n".join([f"# Note {number}", *paragraphs, facts, links]) + "\n"


def add_history(vault, commits):
    """Commits that each rewrite one of 100 notes, as other members' edits would."""
    git = ["git", "-C", str(vault)]
    branch = subprocess.check_output([*git, "symbolic-ref", "HEAD"], text=True).strip()
    stream = "".join(
        f"commit {branch}\ncommitter bob <bob@example.com> {1_700_000_000 + n} +0000\ndata 0\n"
        + (f"from {branch}^0\n" if n == 0 else "")
        + f"M 644 inline drafts/Draft {n % 100}.md\ndata 16\nrevision {n:06}\n\n"
        for n in range(commits)
    )
    subprocess.run([*git, "fast-import", "--quiet"], input=stream.encode(), check=True)
    subprocess.run([*git, "checkout", "-q", "HEAD", "--", "drafts"], check=True)
