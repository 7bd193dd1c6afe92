"""Tell whether a text mentions a given source file, and not another file of the same name.

This picks the statements to offer an agent about a file that it is working on.
`vault/hook_statements.py` calls it, as it calls `relevance.py` for a prompt. It is in `search`
because it decides which of the found statements are shown.
"""

import re
from collections.abc import Sequence

from chorus import lazy

# These file names occur in many projects, so the name alone does not say which file is meant.
_COMMON_NAME = lazy.pattern(
    r"(?i)(?:__\w+__|agents|app|base|changelog|claude|config|conftest|constants|dockerfile|helpers"
    r"|index|lib|license|main|makefile|mod|models|package|page|pyproject|readme|requirements|route"
    r"|settings|setup|test|types|urls|utils|views)(?:\.\w+)?"
)
# This matches the text before a mention that is only the end of another name or path, as `app.py`
# is in `webapp.py`.
_PART_OF_ANOTHER = lazy.pattern(r"[\w.-]$|[\w)\]-]/$", re.ASCII)


def names_file(text: str, parts: Sequence[str], *, is_same_project: bool) -> bool:
    """Return whether a text mentions a file, by its name or by the end of its path.

    `parts` is the path split up, as in `["src", "app.py"]`. Without a folder, a common name such as
    `app.py` counts only in a note of the same project, and a name that could be an ordinary word
    counts only after a backtick or `./`.
    """
    name = parts[-1]
    is_word = name.isalpha() and not name.endswith("file")
    for found in re.finditer(rf"{re.escape(name)}(?![\w/-]|\.\w)", text, re.ASCII):
        before = text[: found.start()].replace("\\", "/")
        rest = _without_folders(before, parts[:-1])
        if _PART_OF_ANOTHER.search(rest[-2:]):
            continue
        if rest != before:
            return True
        is_telling = is_same_project or not _COMMON_NAME.fullmatch(name)
        if is_telling and (not is_word or before.endswith(("`", "./"))):
            return True
    return False


def _without_folders(text: str, folders: Sequence[str]) -> str:
    """Take as many of a path's last folders off the end of a text as stand there."""
    for folder in reversed(folders):
        if not text.endswith(f"{folder}/"):
            break
        text = text.removesuffix(f"{folder}/")
    return text
