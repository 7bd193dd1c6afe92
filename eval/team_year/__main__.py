"""Import real decision records, play a team's year on them, and ask questions through MCP.

    python -m eval.team_year RECORDS [--show]

RECORDS is the folder `docs/architecture/decisions` of alphagov/govuk-aws. Each question has one
call, and words that its answer must hold or must not; all of them are model-labelled.

- `recall` answers if one of its first three hits shows the expected words as current.
- `list` and `task` answer if they give the expected rows and no other, `history` if it tells them.
- A question on something unknown is answered by the confidence `none`.
- An answer is stale if any hit or row that is not marked as ended shows words that no longer hold.
"""

import argparse
import asyncio
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from mcp import Client, StdioServerParameters

from chorus import Chorus
from eval import corpus
from eval.team_year.year import EVENTS, MEMBERS

FIRST_DAY, LAST_DAY = "2023-01-09", "2023-12-15"
FIRST_HITS = 3


def play(folder, records):
    """Give each member a clone, and make each event in its member's, between two syncs."""
    remote = folder / "remote.git"
    subprocess.run(["git", "init", "-q", "--bare", "-b", "main", remote], check=True)
    founder, *others = MEMBERS
    start = {"today": FIRST_DAY, "remote": remote, "timezone": "UTC", "yes": True}
    Chorus.init(folder / founder, group="platform", member=founder, **start)
    for member in others:
        Chorus.join(remote, folder / member, member=member, today=FIRST_DAY)
    importing = (FIRST_DAY, founder, "import_notes", (records,), {"apply": True})
    for day, member, method, arguments, keywords in (importing, *EVENTS):
        memory = Chorus.open(folder / member, member, today=day)
        memory.sync()
        if method in ("task_done", "task_assign"):
            [task] = [each for each in memory.task_list().tasks if arguments[0] in each.text]
            arguments = (task.id, *arguments[1:])
        getattr(memory, method)(*arguments, **keywords)
        memory.sync()
    return folder / founder


async def ask(vault, questions):
    command = ["-m", "chorus", "mcp", "--vault", str(vault), "--member", MEMBERS[0]]
    env = {**os.environ, "CHORUS_TODAY": LAST_DAY}
    answers = []
    async with Client(
        StdioServerParameters(command=sys.executable, args=command, env=env)
    ) as client:
        for each in questions:
            query = {"query": each["question"]} if each["tool"] == "recall" else {}
            result = await client.call_tool(each["tool"], query | each["arguments"])
            text = result.content[0].text
            answers.append({"error": text} if result.is_error else json.loads(text))
    return answers


def rows_of(answer):
    """What each hit, note, task or change gives as current. One marked as ended gives nothing."""
    for hit in answer.get("hits", ()):
        properties = (f"{key}: {value}" for key, value in hit.get("properties", {}).items())
        related = (each["text"] for each in hit.get("related", ()))
        has_ended = hit.get("superseded") or hit.get("retracted")
        yield "" if has_ended else " ".join([hit["snippet"], *properties, *related])
    yield from (note["title"] for note in answer.get("notes", ()))
    yield from (task["text"] for task in answer.get("tasks", ()))
    yield from (" ".join(change["story"]) for change in answer.get("changes", ()))


def judge(question, answer):
    """Return whether the question was answered, and whether the answer holds a stale fact."""
    rows = [" ".join(row.split()).lower() for row in rows_of(answer)]
    expected, stale = ([words.lower() for words in question[key]] for key in ("expect", "stale"))
    is_stale = any(words in row for words in stale for row in rows)
    if not expected:
        return answer.get("confidence") == "none", is_stale
    read = rows[:FIRST_HITS] if question["tool"] == "recall" else rows
    is_answered = all(any(words in row for row in read) for words in expected)
    if question["tool"] in ("list", "task"):
        is_answered &= len(rows) == len(expected)
    return is_answered, is_stale


def report(questions, answers, show):
    asked, answered, stale = Counter(), Counter(), Counter()
    for question, answer in zip(questions, answers, strict=True):
        is_answered, is_stale = judge(question, answer)
        for kind in (question["kind"], "all"):
            asked[kind] += 1
            answered[kind] += is_answered
            stale[kind] += is_stale
        if is_stale or not is_answered:
            print("Stale:" if is_stale else "Missed:", question["question"])
            if show:
                print(json.dumps(answer, ensure_ascii=False), end="\n\n")
    print("\n| Kind | Questions | Answered | Stale |\n|---|---|---|---|")
    for kind in sorted(asked, key=lambda kind: kind == "all"):
        print(f"| {kind} | {asked[kind]} | {answered[kind]} | {stale[kind]} |")
    return answered["all"] >= 0.9 * asked["all"] and not stale["all"]


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("records", type=Path, metavar="RECORDS")
    parser.add_argument("--show", action="store_true", help="print each wrong answer whole")
    options = parser.parse_args()
    questions = json.loads(Path(__file__).with_name("questions.json").read_bytes())
    with tempfile.TemporaryDirectory() as scratch:
        corpus.isolate(scratch)
        vault = play(Path(scratch), options.records.resolve())
        answers = asyncio.run(ask(vault, questions))
    sys.exit(0 if report(questions, answers, options.show) else 1)


if __name__ == "__main__":
    main()
