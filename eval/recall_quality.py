"""Recall@5 on labelled questions, through the public API, beside qmd and basic-memory if asked.

    python -m eval.recall_quality DATA.json [--peers] [--pooled] [--only ID ...]

The file is a list of {"id", "notes": [{"name", "body"}], "questions": [{"q", "gold": [name]}]}.
Each item becomes a vault of people's own notes, with CHORUS's scaffolding around them.
"""

import argparse
import json
import tempfile
from collections import defaultdict
from contextlib import contextmanager
from pathlib import Path
from statistics import fmean

from chorus import Chorus
from chorus.model.language.word_lists import ENGLISH_STOP_WORDS as STOP_WORDS
from chorus.model.language.words import words_of
from eval import corpus, peers

DEPTH = 10


@contextmanager
def chorus(vault):
    Chorus.init(vault, group="eval", member="tester", backend="folder", yes=True)
    memory = Chorus.open(vault, member="tester", backend="folder")
    yield lambda query, limit: [hit.path for hit in memory.recall(query, limit=limit).hits]


@contextmanager
def qmd(program, vault):
    """It finds only notes that hold every word, so it is spared the stop words."""
    peer = peers.Qmd(program, vault)
    peer.index()
    yield lambda query, limit: peer.search(
        " ".join(word for word in words_of(query) if word not in STOP_WORDS) or query, limit
    )


def systems(options):
    """CHORUS comes last, because it adds its scaffolding to the folder."""
    qmd_program, bm_program = peers.programs(options)
    if qmd_program:
        yield "qmd", lambda vault: qmd(qmd_program, vault)
    if bm_program:
        yield "basic-memory", lambda vault: peers.basic_memory(bm_program, vault)
    yield "CHORUS", chorus


def write_vault(vault, items):
    for item in items:
        (vault / item["id"]).mkdir(parents=True)
        for note in item["notes"]:
            (vault / item["id"] / f"{note['name']}.md").write_text(note["body"], encoding="utf-8")


def measures(found, gold):
    """Recall@5, hit@5, recall@1 and the reciprocal rank."""
    ranks = [rank for rank, path in enumerate(dict.fromkeys(found), 1) if path in gold]
    in_five = sum(rank <= 5 for rank in ranks)
    return in_five / len(gold), in_five > 0, (1 in ranks) / len(gold), 1 / ranks[0] if ranks else 0


def ask(search, items):
    for item in items:
        for question in item["questions"]:
            gold = {f"{item['id']}/{name}.md" for name in question["gold"]}
            yield measures(search(question["q"], DEPTH), gold)


def read_options():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", metavar="ID", help="use only these items")
    parser.add_argument("--pooled", action="store_true", help="put all items in one vault")
    peers.add_options(parser)
    return parser.parse_args()


def main():
    options = read_options()
    items = json.loads(options.data.read_text(encoding="utf-8"))
    items = [item for item in items if not options.only or item["id"] in options.only]
    scores = defaultdict(list)
    with tempfile.TemporaryDirectory() as scratch:
        corpus.isolate(scratch)
        for number, group in enumerate([items] if options.pooled else [[item] for item in items]):
            vault = Path(scratch, f"vault{number}")
            write_vault(vault, group)
            for name, opened in systems(options):
                with opened(vault) as search:
                    scores[name] += ask(search, group)
    print(f"| System | Questions | Recall@5 | Hit@5 | Recall@1 | MRR@{DEPTH} |\n{'|---' * 6}|")
    for name, rows in scores.items():
        means = " | ".join(f"{fmean(column):.3f}" for column in zip(*rows, strict=True))
        print(f"| {name} | {len(rows)} | {means} |")


if __name__ == "__main__":
    main()
