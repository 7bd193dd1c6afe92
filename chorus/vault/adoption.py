"""Find the folders in which an existing vault already keeps each kind of note.

`scaffold.py` routes new notes to them when `init` or `migrate` sets up the vault, so that CHORUS
does not create a second set of folders beside them.
"""

import re

from chorus.model.calendar.formats import DateFormat
from chorus.model.paths import without_extension
from chorus.model.templates import in_usual_folder
from chorus.model.text import fold
from chorus.ports.store import Store
from chorus_routing import Route, Routes
from chorus_routing.additions import Kinds

# Other names under which a folder is found in the vault's root.
_NAMES_AT_ROOT = {
    "daily": ("daily", "daily notes", "dailies"),
    "week": ("weekly", "weekly notes"),
    "month": ("monthly", "monthly notes"),
    "quarter": ("quarterly", "quarterly notes"),
    "year": ("yearly", "yearly notes"),
}


def existing_folders(store: Store) -> Kinds:
    """Return a path for each kind whose notes the vault already keeps in another folder.

    The result has the form of `kinds` in the routing file: `{"daily": {"path": "<date>.md"}}`.
    """
    kinds: Kinds = {}
    for route in Routes():
        if route.folder and not route.path.startswith("_agent/"):
            folder = _folder_for(store, route)
            # Obsidian puts daily notes in the root until it is told otherwise.
            if route.kind == "daily" and _count_days(store, "") > _count_days(store, folder):
                kinds[route.kind] = {"path": "<date>.md"}
            elif folder != route.folder:
                kinds[route.kind] = {"path": folder + route.path.removeprefix(route.folder)}
    return kinds


def existing_template_folder(store: Store) -> str | None:
    """A folder in the vault's root with a name such as `Templates`."""
    return next((name[:-1] for name in store.names("") if in_usual_folder(name)), None)


def _folder_for(store: Store, route: Route) -> str:
    """Return the existing folder that stands for a route's folder, or else the one to create.

    For `resources/people`, that may be `03 Resources/People`, or `People` in the vault's root.
    """
    top, _, subfolder = route.folder.partition("/")
    parent = _find_folder(store, "", top)
    if not subfolder:
        return parent or top
    if parent and (inside := _find_folder(store, parent, subfolder)):
        return f"{parent}/{inside}"
    names = (subfolder,) if top == "resources" else _NAMES_AT_ROOT.get(route.kind, ())
    for name in names:
        if at_root := _find_folder(store, "", name):
            return at_root
    return f"{parent or top}/{subfolder}"


def _find_folder(store: Store, parent: str, name: str) -> str | None:
    """The folder of that name in any letter case, also behind a sorting prefix such as `01 - `."""
    # A `<` in a folder's name would be taken for the start of a route's placeholder.
    folders = [
        entry.removesuffix("/")
        for entry in store.names(parent)
        if entry.endswith("/") and "<" not in entry
    ]
    if name in folders:
        return name
    # A year is no sorting prefix: `2019 Projects` holds old projects.
    prefix = r"^(?!.*(?:19|20)\d\d)[\W\d_]+"
    return next((folder for folder in folders if re.sub(prefix, "", fold(folder)) == name), None)


def _count_days(store: Store, folder: str) -> int:
    """Count the files in a folder that are named for a day, such as `2026-03-04.md`."""
    names = map(without_extension, store.names(folder))
    return sum(DateFormat().first_day(name) is not None for name in names)
