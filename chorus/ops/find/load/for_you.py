"""Build the "For you" section of a load.

It holds the member's tasks, replies and mentions, the notes that they have been made the owner of,
and what others changed in their statements, which `changed_words.py` lists. `parts.py` adds the
section to the load.

`Seen` is this machine's record of what earlier loads have shown. An item that is passed to its
`offer` counts as seen only if the line survives the cut to the load's size. One that is passed to
`pass_over` counts as seen without being shown.
"""

from collections.abc import Iterator
from datetime import date
from itertools import islice

from chorus.model.paths import is_private
from chorus.model.search.question import Filters
from chorus.model.tasks.assignees import FINISHED
from chorus.model.text import counted, shorten
from chorus.ops.find.load.budget import Part
from chorus.ops.find.load.lines import MOST_NEWS, news_line
from chorus.ops.find.load.seen import Seen
from chorus.ops.tasks.listing import Task, tasks_of
from chorus.ports.index import Mention, NoteText
from chorus.vault import Vault

_MOST_TASKS = 6
_QUOTED_CHARS = 400  # of a task or a mention
# Under this name, `Seen` keeps the changes to the member's statements that no load has shown yet.
_CHANGED_WORDS = "changed-words"


def for_you(vault: Vault, seen: Seen) -> Part:
    """Return the part, in which every line that holds a member's words is quoted."""
    tasks = [
        task for task in tasks_of(vault, vault.member) if not _is_others_state(vault, task.path)
    ]
    news = [_mentions(vault, seen, tasks), _given_notes(vault, seen)]
    if seen.commits or seen.waiting(_CHANGED_WORDS) or vault.backend.history is None:
        from chorus.ops.find.load.changed_words import changed_words  # Most loads have no news.

        news.append(changed_words(vault, seen, _CHANGED_WORDS))
    lines = list(_task_lines(vault, seen, tasks))
    more = 0
    for lines_of_one_sort in news:
        lines += lines_of_one_sort[:MOST_NEWS]
        more += len(lines_of_one_sort[MOST_NEWS:])
    if more:
        lines.append(f"({more:,} more will come in the next load.)")
    return Part("for-you", "For you", lines, more="chorus load")


def _place(path: str) -> str:
    return f"{path}, which is private" if is_private(path) else path


def _is_others_state(vault: Vault, path: str) -> bool:
    """Return whether a note is another member's preferences, scope or inbox, which loads hide."""
    is_theirs = vault.routes.owner(path) not in (None, vault.member)
    return is_theirs and not path.startswith(vault.routes["session"].folder)


def _task_lines(vault: Vault, seen: Seen, tasks: list[Task]) -> Iterator[str]:
    """Yield the most urgent tasks, and those that are new however far down the list they are."""
    urgent = tasks[:_MOST_TASKS]
    new = [task for task in tasks if seen.is_new(task.path, task.id)]
    further = (task for task in new if task.author != vault.member and task not in urgent)
    shown = {task.id for task in (*urgent, *islice(further, _MOST_TASKS))}
    for task in tasks:
        if task.id in shown:
            yield seen.offer(_task_line(task), task.path, task.id)
    if more := len({task.id for task in tasks} - shown):
        yield f"({counted(more, 'more open task')}: `chorus task list --for me`)"


def _task_line(task: Task) -> str:
    label = f"task {task.id}"
    if task.due:
        label += f", OVERDUE since {task.due}" if task.overdue else f", due {task.due}"
    if task.conflict:
        label += ", in an open conflict"
    words = f"{label}: {shorten(task.text, _QUOTED_CHARS)} ({_place(task.path)})"
    return news_line(task.author, None, words)


def _mentions(vault: Vault, seen: Seen, tasks: list[Task]) -> list[str]:
    """Return a line for each new statement that mentions the member: replies, then the newest."""
    own_tasks = {(task.path, task.line) for task in tasks}
    new: list[Mention] = []
    for mention in vault.index.mentions(vault.member):
        if mention.author == vault.member or not seen.is_new(mention.path, mention.key):
            continue
        if seen.is_old(mention.path, mention.day) or (mention.path, mention.line) in own_tasks:
            seen.pass_over(mention.path, mention.key)
        elif not _is_others_state(vault, mention.path):
            new.append(mention)
    new.sort(key=lambda m: (m.text.startswith("Reply "), m.day or date.max, m.line), reverse=True)
    return [seen.offer(_mention_line(mention), mention.path, mention.key) for mention in new]


def _mention_line(mention: Mention) -> str:
    words = f"{shorten(mention.text, _QUOTED_CHARS)} ({_place(mention.path)})"
    return news_line(mention.author, mention.day, words)


def _given_notes(vault: Vault, seen: Seen) -> list[str]:
    """Return a line for each note whose owner this member has newly become, newest first."""
    given = vault.index.given_to(vault.member)  # each path, with a property such as `owner`
    new = [(path, key) for path, key in given if seen.is_new(path, key)]
    lines: list[str] = []
    for path, key in new:
        if len(lines) >= MOST_NEWS:
            lines.append("")  # `for_you` does not show this line, but counts it among the rest.
        elif line := _given_line(vault, seen, path, key):
            lines.append(seen.offer(line, path, key))
        else:
            seen.pass_over(path, key)
    return lines


def _given_line(vault: Vault, seen: Seen, path: str, key: str) -> str | None:
    """Say that the property `key` of a note now names the member. None if that is no news."""
    from chorus.vault.gist import gist, standing  # Most loads have no news.

    page = vault.index.page(path, Filters())
    if page is None or page.card.superseded or _is_others_state(vault, path):
        return None
    statements = standing(vault, page)
    ownership = next((each for each in statements if each.statement.property_name == key), None)
    status = _status(page)
    if ownership and vault.backend.history:
        author, day = ownership.author, ownership.day
    else:  # Without history, nothing says who set a property.
        author, day = None, page.card.updated
    if author == vault.member or seen.is_old(path, day) or status.lower() in FINISHED:
        return None
    about = f"{path}, {shorten(status, 40)}" if status else path
    words = f"you are now {key} of {shorten(page.card.title, 100)} ({about}) {gist(statements)}"
    return news_line(author, day, words)


def _status(page: NoteText) -> str:
    for name, values in page.properties.items():
        if name.lower() == "status":
            return values[0]
    return ""
