"""Decide which notes are templates, by the vault's settings or by the name of their folder.

A template is a form to fill in, so its text does not count as something that the group knows.
This goes by paths alone, and fills nothing in. `vault/rules.py` supplies the settings.
"""

from typing import NamedTuple

from chorus import lazy
from chorus.model.text import fold

# `Templates`, also behind the signs, digits or letters that sort it: `_templates`, `99 Templater`.
_USUAL_NAME = r"(?:[^\w/]|[\d_]|z+|x(?=[\W_]))*+template[sr]?[^\w/]*+/"
_USUAL_FOLDER = lazy.pattern(rf"(?:^|/){_USUAL_NAME}")


class Templates(NamedTuple):
    """The places that a vault's settings name as templates."""

    folders: tuple[str, ...] = ()
    files: tuple[str, ...] = ()  # such as the template of the daily notes

    def holds(self, path: str) -> bool:
        """Whether a note is a template: by the settings, or by the usual name of its folder."""
        path = fold(path)
        return (
            in_usual_folder(path)
            or any(path.startswith(f"{fold(folder)}/") for folder in self.folders)
            or any(path == fold(file) for file in self.files)
        )


def in_usual_folder(path: str) -> bool:
    """Whether a path lies in a folder with a name such as `Templates`, at any depth."""
    path = path.lower()
    return "template" in path and _USUAL_FOLDER.search(path) is not None
