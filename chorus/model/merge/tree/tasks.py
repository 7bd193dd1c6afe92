"""Merges a task that both sides changed: its checkbox, description and each field separately.

`contents.py` calls it, so that one member can tick a task while another changes its due date.
`likeness.py` compares tasks by `subject_of`. Finding and editing tasks outside a merge is the job
of `chorus.model.tasks`.
"""

from collections.abc import Callable
from typing import NamedTuple

from chorus import lazy
from chorus.model.markdown.entries import parse_entry
from chorus.model.merge.sides import Texts, changed, is_disputed, merge_order
from chorus.model.tasks.fields import last_field

_DATED = r"([📅⏳🛫✅➕❌])\ufe0f? ?\d{4}-\d\d-\d\d"
_INLINE = r"[\[(]([\w -]{1,100})::[^\])\n]{0,200}[\])]"
_MENTION = r"(?<![\w.])(@)[\w.-]*\w"
_FIELD_ANYWHERE = lazy.pattern(f"{_DATED}|{_INLINE}|{_MENTION}")
_ASSIGNEE = lazy.pattern(r"(?i)(?<![\w.])@([\w.-]*\w)|[\[(]assignee:: *@?([^\])\n]*)|\A([\w.-]+): ")
# Where the item's first paragraph ends. What follows is a reply or a detail.
_END_OF_PARAGRAPH = lazy.pattern(r"\n[ \t]*(?:\n|[-*+] |\d+[.)] )")
_DONE = "xX"  # in the checkbox; `/` there means begun
_DONE_DATES = ("✅", "completion")  # the fields that say when a task was done


class _Task(NamedTuple):
    """The parts of a task's text from its checkbox on, in the order in which they are written."""

    box: str  # the character in the checkbox
    description: str  # with the space before it
    fields: dict[str, str]  # the dates, mentions, tags and block id that end a line, by their names
    rest: str  # the end of that line, and the lines below


def subject_of(item: str) -> str:
    """What a task is about: its words without its stamp, its fields and the replies below it."""
    task = _parts(_first_paragraph(item))
    return _FIELD_ANYWHERE.sub("", _without_stamp(task.description + task.rest)).strip()


def merge_task(texts: list[str], merge_prose: Callable[[str, str, str], Texts]) -> str | None:
    """Merge the base's and both sides' text of a task, from its checkbox on. None in a dispute."""
    if is_disputed(*map(_assignees, texts)):
        return None
    tasks = [_parts(text) for text in texts]
    box = merge_box(*(task.box for task in tasks))
    fields = _merge_fields([task.fields for task in tasks])
    description = merge_prose(*(f"{task.description}\n" for task in tasks))
    rest = merge_prose(*(task.rest for task in tasks))
    if box is None or fields is None:
        return None
    if description[0] != description[1] or rest[0] != rest[1]:  # The two views differ.
        return None
    return f"[{box}]{description[0][:-1]}{fields}{rest[0]}"


def _parts(item: str) -> _Task:
    """Take a task apart. Its fields end its first line, or else its first paragraph."""
    opening, _, text = item.partition("]")
    paragraph = _first_paragraph(text).rstrip()
    first_line = paragraph.partition("\n")[0].rstrip()
    description = paragraph if last_field(paragraph) else first_line
    rest = text[len(description) :]
    fields: dict[str, str] = {}
    while field := last_field(description):
        name = next(filter(None, field.groups()))
        fields = {name: field[0] + fields.pop(name, ""), **fields}
        description = description[: field.start()]
    return _Task(opening[-1], description, fields, rest)


def _assignees(item: str) -> set[str]:
    """Whom the task names, in whichever way: `@bob`, `[assignee:: bob]` or `Bob:` at its start."""
    words = _without_stamp(_first_paragraph(item).partition("]")[2])
    return {"".join(names).strip().lower() for names in _ASSIGNEE.findall(words)}


def _first_paragraph(item: str) -> str:
    return _END_OF_PARAGRAPH.split(item, maxsplit=1)[0]


def _without_stamp(words: str) -> str:
    entry = parse_entry(f"-{words}")
    return entry.text + "\n" + words.partition("\n")[2] if entry else words.lstrip()


def merge_box(base: str, first: str, second: str) -> str | None:
    """What stands in a checkbox after both sides' changes, or None if they disagree."""
    if not is_disputed(base, first, second):
        return changed(base, first, second)
    # Done is further on than begun. Given up is not, and is a real disagreement.
    for done, other in ((first, second), (second, first)):
        if done in _DONE and other in f"{_DONE}/":
            return done
    return None


def _merge_fields(versions: list[dict[str, str]]) -> str | None:
    """Merge the base's and both sides' fields by name, and join them. None in a dispute."""
    fields = []
    for name in merge_order(*map(list, versions)):
        was, ours, theirs = (each.get(name, "") for each in versions)
        if not is_disputed(was, ours, theirs):
            fields.append(changed(was, ours, theirs))
        elif name in _DONE_DATES and ours and theirs:
            fields.append(min(ours, theirs))  # It was done when the first of them did it.
        else:
            return None
    return "".join(sorted(fields, key=_rank))


def _rank(field: str) -> int:
    """Return a sort key that puts mentions first among a task's fields, and a block id last.

    Obsidian's Tasks plugin reads no date that a mention follows, and a block id must end its line.
    """
    return {"@": -1, "^": 1}.get(field.lstrip()[:1], 0)
