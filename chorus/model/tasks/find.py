"""Find the tasks among a note's statements, each with its dates, named people and reply.

A naming is a place in a task's text that names people, such as `@bob`.

Each task gets a key, which identifies it within its note even after it is ticked or reassigned. The
key holds the entry's stamp and a hash of the task's words, leaving out the namings and the due and
closing dates. A repeating task's key also holds its due date. Last comes a number, which tells
apart the tasks whose keys would otherwise be equal.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from itertools import chain, filterfalse, groupby
from typing import NamedTuple

from chorus.model.limits import QUERY_CHARS
from chorus.model.markdown.checkboxes import CLOSED
from chorus.model.markdown.conflicts import OPENING, callout_spans
from chorus.model.note import Note
from chorus.model.statements.endings import STRIKE, read_ending
from chorus.model.statements.find import Form, Statement, key_of
from chorus.model.tasks.assignees import Naming
from chorus.model.tasks.fields import REPEATS, start_of_fields, without_days
from chorus.model.tasks.mentions import find_namings
from chorus.model.tasks.replies import quoted_words, quotes_in, read_reply


class FoundTask(NamedTuple):
    statement: Statement
    key: str  # tells it from the note's other tasks, and stays when it is ticked or assigned
    text: str  # on one line, without the dates that `due` and `closed_on` hold
    namings: list[Naming]  # in `text`
    due: date | None
    closed_on: date | None
    in_conflict: bool = False  # It is one version of what two members changed differently.
    reply: Statement | None = None

    @property
    def checkbox(self) -> str:
        """The character in the box, such as `x`. The statement's label ends in `[x] `."""
        return self.statement.label[-3]

    @property
    def is_open(self) -> bool:
        return self.checkbox not in CLOSED

    @property
    def repeats(self) -> bool:
        return re.search(REPEATS, self.text) is not None


def is_task(statement: Statement) -> bool:
    """Return whether a statement has a checkbox. In a conflict, a member's name precedes it."""
    return statement.form is Form.TEXT and statement.label.endswith("] ")


def find_tasks(note: Note, statements: Iterable[Statement]) -> list[FoundTask]:
    """Return the tasks among a note's statements, leaving out those that are struck through."""
    return sorted(each_task(note, statements), key=lambda task: task.statement.line)


def each_task(note: Note, statements: Iterable[Statement]) -> Iterator[FoundTask]:
    """As `find_tasks`, in no fixed order, and without holding all of a long list in memory.

    Only a task that a reply seems to quote has to wait until all statements have been read.
    """
    if note.retracted:
        return
    quoted = quotes_in(note.text)
    replies: list[Statement] = []
    waiting: list[FoundTask] = []

    def task_statements() -> Iterator[Statement]:
        for statement in statements:
            if is_task(statement):
                yield statement
            elif not statement.ending and read_reply(statement.words):
                replies.append(statement)

    for task in filterfalse(_is_struck, _numbered(note, task_statements())):
        if quoted and quoted_words(task.text) in quoted:
            waiting.append(task)
        else:
            yield task
    yield from _with_replies(waiting, replies)


def _with_replies(tasks: list[FoundTask], replies: Sequence[Statement]) -> list[FoundTask]:
    """Give each reply to the nearest task above it that has the words which it quotes."""
    by_line = {task.statement.line: task for task in tasks}
    statements = [task.statement for task in tasks] + list(replies)
    last_line_with: dict[str, int] = {}  # by a task's words, as a reply would quote them
    for statement in sorted(statements, key=lambda statement: statement.line):
        if task := by_line.get(statement.line):
            last_line_with[quoted_words(task.text)] = statement.line
            continue
        reply = read_reply(statement.words)
        if reply and reply.about in last_line_with:
            line = last_line_with[reply.about]
            by_line[line] = by_line[line]._replace(reply=statement._replace(words=reply.words))
    return list(by_line.values())


def _numbered(note: Note, statements: Iterable[Statement]) -> Iterator[FoundTask]:
    """Read the tasks, and add a number to each key, so that tasks with the same words differ.

    The versions of a task in a conflict are one task, and get the same number.
    """
    tasks = _with_versions(note, statements)
    counts: Counter[str] = Counter()
    for versions in _without_copies(tasks) if OPENING in note.body else tasks:
        key = versions[0].key
        counts[key] += 1
        yield from (task._replace(key=f"{key} {counts[key]}") for task in versions)


def _without_copies(tasks: Iterable[list[FoundTask]]) -> Iterator[list[FoundTask]]:
    """Leave out a task that a conflict further down shows as one of its versions.

    Where a merge was unsure, one version also stays in its place above the conflict.
    """
    by_key: dict[str, list[list[FoundTask]]] = defaultdict(list)
    for versions in tasks:
        alike = by_key[versions[0].key]
        if versions[0].in_conflict and alike and _is_among(alike[-1][0], versions):
            alike.pop()
        alike.append(versions)
    return chain.from_iterable(by_key.values())


def _with_versions(note: Note, statements: Iterable[Statement]) -> Iterator[list[FoundTask]]:
    """Each task in order: alone, or with its other versions in the same conflict."""
    conflict_at: dict[int, int] = {}  # for each line of the body in a conflict, where that starts
    for start, end in callout_spans(note.lines) if OPENING in note.body else []:
        conflict_at |= dict.fromkeys(range(start, end), start)
    lines_above = note.first_line - 1
    for conflict, group in groupby(
        statements, lambda each: conflict_at.get(each.line - lines_above)
    ):
        if conflict is None:
            yield from ([read_task(statement)] for statement in group)
            continue
        versions: dict[str, list[FoundTask]] = defaultdict(list)
        for task in map(read_task, group):
            versions[task.key].append(task._replace(in_conflict=True))
        yield from versions.values()


def _is_among(task: FoundTask, versions: Sequence[FoundTask]) -> bool:
    return (task.checkbox, task.text) in [(each.checkbox, each.text) for each in versions]


def read_task(statement: Statement) -> FoundTask:
    """Read a checkbox statement as a task. Its key has no number yet, which `find_tasks` adds."""
    text, due, closed_on = without_days(statement.words[:QUERY_CHARS])
    first_line, _, rest = (" ".join(part.split()) for part in text.partition("\n"))
    text = f"{first_line}\n{rest}".strip()
    namings = find_namings(text)
    stamp = " ".join(map(str, statement.stamp or ()))
    # A comma or an "and" may come to stand between two names, and then belongs to them.
    subject = re.sub(r"[,&+]|\band\b", " ", _without(text, namings))
    key = f"{stamp} {key_of(subject):x}"
    task = FoundTask(statement, key, text.replace("\n", " "), namings, due, closed_on)
    # The Tasks plugin puts the next turn of a repeating task above the last one.
    return task._replace(key=f"{key} {due}") if task.repeats else task


def _without(text: str, namings: Sequence[Naming]) -> str:
    for naming in reversed(namings):
        text = f"{text[: naming.start]} {text[naming.end :]}"
    return text


def _is_struck(task: FoundTask) -> bool:
    """Whether a task's words are struck through, even if its assignee and tags are not."""
    if task.statement.ending:
        return True
    if STRIKE not in task.text:
        return False
    words = _without(task.text, task.namings).strip()
    _, ending, _ = read_ending(words[: start_of_fields(words)])
    return ending is not None
