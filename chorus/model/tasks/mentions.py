"""Find where a text names people: `@bob` anywhere, and in a task `Bob:` or `[assignee:: bob]`.

Each such place is a `Naming`. `assignees.py` decides which of them say whom a task is for.
The index reads names outside tasks in the same way: `mentioned` in any statement, and `names_in`
in a property such as `owner`.
"""

import re
from collections.abc import Iterator

from chorus.model.markdown.code import without_code
from chorus.model.names import unaccented
from chorus.model.paths import stem
from chorus.model.tasks.assignees import AT_END, AT_START, IN_FIELD, IN_PASSING, Naming
from chorus.model.tasks.fields import VALUE, start_of_fields

_LETTERS = "[A-Za-z0-9À-ÖØ-öø-ɏ]++"
# An address such as `me@bob.org`, and a package such as `@types/node`, mention nobody.
_MENTION = rf"(?<![A-Za-z0-9@/.\\-])@({_LETTERS}(?:-++{_LETTERS})*+)(?![@_]|[./][A-Za-z0-9])"
_AND = r" *+(?:, *+and\b|[,&+]|\band\b) *+"
_MENTIONS = rf"{_MENTION}(?:(?:{_AND}| ++){_MENTION})*+"
_LINK = r"\[\[[^\[\]]{1,200}+\]\]"
# The words before a colon at the start of a task, as in `**Bob and Carol:**`.
_LABEL = rf"[*_]{{0,2}}+((?:{_LINK}|[\w@ ,&+-]){{1,60}}+)\*{{0,2}}+(?::[*_]{{0,2}}+(?!\S)|：)"
_FIELD = rf"(?i)[\[(] *+assignee{VALUE}"
# A mention after one of these is part of the sentence, as in `Send it to @bob`.
_PREPOSITIONS = (" to ", " with ", " from ", " for ", " by ")


def mentioned(text: str) -> list[str]:
    """The names that follow an `@` outside code, spelled as members' names are."""
    names = re.findall(_MENTION, without_code(text)) if "@" in text else ()
    return list(dict.fromkeys(map(unaccented, names)))


def find_namings(text: str) -> list[Naming]:
    """The places where a task's text names people, in order."""
    if not any(sign in text for sign in "@:："):
        return []
    return sorted(_namings(text, without_code(text)), key=lambda each: each.start)


def names_in(text: str) -> list[str]:
    """The names in a list such as `Bob, @carol and [[people/dave|David]]`."""
    return [name for part in re.split(rf"{_AND}| +(?=@)", text) if (name := _as_member(part))]


def _as_member(name: str) -> str:
    """Spell a name as members' names are, so that `[[people/Ana Silva]]` gives `ana-silva`."""
    name = name.strip(" \"'")
    if name.startswith("[["):
        name = stem(re.split(r"[|#\]]", name[2:])[0])
    return "-".join(unaccented(name).strip("@_ ").split())


def _namings(text: str, prose: str) -> Iterator[Naming]:
    """Yield the assignee fields, a label such as `Bob:`, and the mentions outside those.

    `prose` is the text with its code blanked out.
    """
    fields_and_label = [
        Naming(IN_FIELD, names_in(field[1]), *field.span()) for field in re.finditer(_FIELD, prose)
    ]
    label = re.match(_LABEL, prose)
    # In `Ask @bob: is it safe?` the words before the colon are no list of names.
    if label and ("@" not in label[1] or label[1].startswith("@")):
        fields_and_label.append(Naming(AT_START, names_in(label[1]), *label.span()))
    yield from fields_and_label
    fields_start = start_of_fields(text)
    for mentions in re.finditer(_MENTIONS, prose):
        start, end = mentions.span()
        if any(naming.start <= start < naming.end for naming in fields_and_label):
            continue
        if start == 0:
            place = AT_START
        elif end > fields_start:
            place = AT_END
        else:
            place = IN_PASSING
        is_in_sentence = place == IN_PASSING or prose.endswith(_PREPOSITIONS, 0, start)
        yield Naming(place, mentioned(mentions[0]), start, end, is_in_sentence)
