"""Find the folders in which an existing vault already keeps each kind of note.

`scaffold.py` routes new notes to them when it sets up the vault, so that CHORUS does not create a
second set of folders beside them.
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
    first, _, rest = route.folder.partition("/")
    parent = _find_folder(store, "", first)
    if not rest:
        return parent or first
    if parent and (inside := _find_folder(store, parent, rest)):
        return f"{parent}/{inside}"
    names = (rest,) if first == "resources" else _NAMES_AT_ROOT.get(route.kind, ())
    at_root = (_find_folder(store, "", name) for name in names)
    return next(filter(None, at_root), f"{parent or first}/{rest}")


def _find_folder(store: Store, parent: str, name: str) -> str | None:
    """The folder of that name in any letter case, also behind a sorting prefix such as `01 - `."""
    folders = [each[:-1] for each in store.names(parent) if each.endswith("/") and "<" not in each]
    prefix = r"^(?!.*(?:19|20)\d\d)[\W\d_]+"  # A year is none: `2019 Projects` are old ones.
    alike = [each for each in folders if re.sub(prefix, "", fold(each)) == name]
    return name if name in folders else next(iter(alike), None)


def _count_days(store: Store, folder: str) -> int:
    names = map(without_extension, store.names(folder))
    return sum(DateFormat().first_day(name) is not None for name in names)
