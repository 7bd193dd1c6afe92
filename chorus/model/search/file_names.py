"""Tell whether a statement names a file of the code, and not some other file of that name."""

import re
from collections.abc import Sequence

# Most projects have several of these, and every project has some.
_COMMON_NAME = re.compile(
    r"(?i)(?:__\w+__|agents|app|base|changelog|claude|config|conftest|constants|dockerfile|helpers"
    r"|index|lib|license|main|makefile|mod|models|package|page|pyproject|readme|requirements|route"
    r"|settings|setup|test|types|urls|utils|views)(?:\.\w+)?"
)


def names_file(text: str, parts: Sequence[str], *, is_same_project: bool) -> bool:
    """Return whether a text has the end of a file's path, whose folders and name are `parts`.

    A common name alone counts only in a note of the project at hand. A name that could be an
    ordinary word needs a folder or backticks.
    """
    name = parts[-1]
    for found in re.finditer(rf"(?<![\w.-]){re.escape(name)}(?![\w/-]|\.\w)", text):
        before = text[: found.start()].replace("\\", "/")
        if folders := _folders_at_end(before):
            if list(parts[-len(folders) - 1 : -1]) == folders:
                return True
        elif is_same_project or not _COMMON_NAME.fullmatch(name):
            is_word = name.isalpha() and not name.endswith("file")
            if not is_word or before.endswith(("`", "./")):
                return True
    return False


def _folders_at_end(text: str) -> list[str]:
    path = re.split(r"[^\w.@+/-]", text[-300:])[-1]
    return [folder for folder in path.split("/")[:-1] if folder.strip(".")]
