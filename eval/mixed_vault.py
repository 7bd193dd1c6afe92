"""How well recall answers in one vault of mixed notes, beside plain BM25.

    python -m eval.mixed_vault DATA.json.xz [--half tuning|aside] [--only NAME ...] [--model ID]
    python -m eval.mixed_vault DATA.json.xz --unanswerable

The file is {"notes": {path: text}, "questions": [{"question", "evidence": [path], "kind",
"quotes"}]}, or a mapping from names to such vaults. `kind` and `quotes` are optional. Ranking is
tuned on the even questions alone, so the odd ones are the half that is kept aside.

`--unanswerable` asks each kind of question in a vault without the folders that hold its answers.
"""

import argparse
import json
import lzma
import re
import sqlite3
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from chorus import Chorus
from eval import corpus

HITS = 5
HALVES = {"tuning": slice(0, None, 2), "aside": slice(1, None, 2), "all": slice(None)}
# Plain BM25 is spared the commonest English words, as any search box would be.
COMMON_WORDS = """a about an and are as at be by did do does for from had has have how i in is it
of on or that the their they this to was we were what when where which who why will with"""


def read_vaults(file):
    data = json.loads(lzma.decompress(file.read_bytes()))
    return {"mixed": data} if "notes" in data else data


def open_vault(folder, notes, model=None):
    """A vault of people's own notes, with the files that CHORUS adds around them."""
    for path, text in notes.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text, encoding="utf-8")
    Chorus.init(folder, group="eval", member="tester", backend="folder", yes=True)
    memory = Chorus.open(folder, member="tester", backend="folder")
    if model:
        memory.embed(model, wait=True)
    return memory


def plain_bm25(notes):
    """SQLite's own search, with its English stemmer, over each note's path and text."""
    db = sqlite3.connect(":memory:")
    db.execute("CREATE VIRTUAL TABLE notes USING fts5 (path, text, tokenize='porter unicode61')")
    db.executemany("INSERT INTO notes VALUES (?, ?)", notes.items())
    common = set(COMMON_WORDS.split())

    def search(question):
        words = set(re.findall(r"[^\s\"]+", question.lower().replace("'", " "))) - common
        match = " OR ".join(f'"{word}"' for word in sorted(words))
        rows = db.execute("SELECT path FROM notes (?) ORDER BY rank LIMIT ?", (match, HITS))
        return [path for (path,) in rows]

    return search


def share_found(paths, question):
    return len(set(paths) & set(question["evidence"])) / len(question["evidence"])


def shows_answer(hits, question):
    """Whether one of the lines that the set's authors marked as evidence is shown whole."""
    shown = " ".join(" ".join(hit.snippet for hit in hits).split())
    return any(" ".join(quote.split()) in shown for quote in question["quotes"])


def measure(memory, bm25, question):
    recalled = memory.recall(question["question"], limit=HITS)
    hits = recalled.hits
    measures = {
        "Plain BM25": share_found(bm25(question["question"]), question),
        "Recall@5": share_found([hit.path for hit in hits], question),
        "Characters": sum(len(hit.snippet) for hit in hits),
        "`none`": getattr(recalled, "confidence", "") == "none",
        "`strong`": getattr(recalled, "confidence", "") == "strong",
    }
    if question.get("quotes"):
        measures["Answer shown"] = shows_answer(hits, question)
    return measures


def print_row(name, rows, columns):
    cells = [name, len(rows)]
    for column in columns:
        values = [row[column] for row in rows if column in row]
        digits = 0 if column == "Characters" else 3
        cells.append(f"{fmean(values):.{digits}f}" if values else "")
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def without_answers(vault):
    """For each kind, its questions with only the notes of the top folders that answer none."""
    for kind in dict.fromkeys(question["kind"] for question in vault["questions"]):
        questions = [question for question in vault["questions"] if question["kind"] == kind]
        folders = {path.split("/")[0] for question in questions for path in question["evidence"]}
        notes = {p: text for p, text in vault["notes"].items() if p.split("/")[0] not in folders}
        yield f"without {kind}", {"notes": notes, "questions": questions}


def read_options():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--half", choices=HALVES, default="all")
    parser.add_argument("--only", nargs="+", metavar="NAME", help="use only these vaults")
    parser.add_argument("--model", help="a sentence model's Hugging Face id or folder")
    parser.add_argument("--unanswerable", action="store_true")
    return parser.parse_args()


def main():
    options = read_options()
    columns = ["Plain BM25", "Recall@5", "Answer shown", "Characters", "`strong`", "`none`"]
    print(f"| Set | Questions | {' | '.join(columns)} |\n{'|---' * (len(columns) + 2)}|")
    vaults = read_vaults(options.data)
    if options.unanswerable:
        vaults = dict(without_answers(vaults["mixed"]))
    with tempfile.TemporaryDirectory() as scratch:
        corpus.isolate(scratch)
        for name, vault in vaults.items():
            if options.only and name not in options.only:
                continue
            memory = open_vault(Path(scratch, name), vault["notes"], options.model)
            bm25 = plain_bm25(vault["notes"])
            by_kind = defaultdict(list)
            for question in vault["questions"][HALVES[options.half]]:
                by_kind[question.get("kind")].append(measure(memory, bm25, question))
            for kind in by_kind if len(by_kind) > 1 else ():
                print_row(kind, by_kind[kind], columns)
            print_row(name, [row for rows in by_kind.values() for row in rows], columns)


if __name__ == "__main__":
    main()
