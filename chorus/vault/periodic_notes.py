"""Find the note of a day, a week or another period, and fill in the template for a new one.

`log` and `rollup` write to these notes, and `load` shows today's. This file follows their routes,
and `periodic_routes.py` keeps those routes in line with Obsidian's settings.
"""

from contextlib import suppress
from datetime import date

from chorus.errors import ChorusError
from chorus.model.calendar.languages import languages
from chorus.model.calendar.placeholders import fill_template
from chorus.model.credentials.detector import find_credentials
from chorus.model.limits import NOTE_BYTES
from chorus.model.paths import check_visible, is_private
from chorus.model.text import BOM, fold, saving_problem
from chorus.vault import Vault
from chorus.vault.draft import Draft
from chorus_routing import Route, Routes

# For each folder that has been listed, its names by their folded form.
Listings = dict[str, dict[str, str]]


def note_path(vault: Vault, kind: str, day: date) -> str:
    """The path of the note for the period that starts on a day, whether it exists or not."""
    route = vault.routes[kind]
    usual = route.fill(day=day)
    with suppress(ChorusError):  # Whoever reads the note next says what is wrong with it.
        if vault.store.read(usual, limit=NOTE_BYTES):  # This spares a listing of years of notes.
            return usual
    return next(iter(_existing(vault, route, day, {})), usual)


def path_to_write(vault: Vault, draft: Draft, kind: str, day: date) -> str:
    """Return the path as `note_path` does, but give a new note's folders their case on disk."""
    path = note_path(vault, kind, day)
    return path if draft.data(path) is not None else draft.spelled(path)


def daily_notes(vault: Vault, days: list[date]) -> list[tuple[date, str]]:
    """Every daily note of these days, also those at the places where they were kept before."""
    listings: Listings = {}
    routes = vault.routes.places("daily")
    notes: list[tuple[date, str]] = []
    for day in days:
        for route in routes:
            notes += [(day, path) for path in _existing(vault, route, day, listings)]
    return list(dict.fromkeys(notes))


def text_of_new_note(vault: Vault, kind: str, day: date) -> str | None:
    """The kind's template, filled in for the period that starts on a day. None if it has none."""
    _tell_of_other_settings(vault, kind)
    route = vault.routes[kind]
    template = _read_template(vault, route) if route.template else None
    if template is None:
        return None
    text = fill_template(template, day, route.names)
    if "<%" in text:
        vault.notify(
            f"{route.template} holds Templater code, which CHORUS does not run. "
            "In the new note, use Templater's command to replace the templates in the active file."
        )
    return text


def _existing(vault: Vault, route: Route, day: date, listings: Listings) -> list[str]:
    """The notes that are there for a day: first in the route's language, then in any other."""
    routes = [route]
    if route.names.has_words:  # such as a month's name, which each language spells in its own way
        routes += (route._replace(language=code) for code in languages())
    wanted = dict.fromkeys(each.fill(day=day) for each in routes)
    found = (_as_it_exists(vault, path, listings) for path in wanted)
    paths = list(dict.fromkeys(filter(None, found)))
    # One language's name for this day may be the route's own name for another, as in `03/04/2026`.
    if len(routes) > 1 and route.kind == "daily":
        return [path for path in paths if route.day_of(path) in (day, None)]
    return paths


def _as_it_exists(vault: Vault, path: str, listings: Listings) -> str | None:
    """The path in the letter case and Unicode form of the file that is there, if one is."""
    *folders, name = path.split("/")
    path_so_far = ""
    for part in [*(f"{folder}/" for folder in folders), name]:
        if path_so_far not in listings:
            listings[path_so_far] = _listing(vault, path_so_far)
        listing = listings[path_so_far]
        spelled = listing.get(part) or listing.get(fold(part))
        if spelled is None:
            return None
        path_so_far += spelled
    return path_so_far


def _listing(vault: Vault, folder: str) -> dict[str, str]:
    """Return a folder's names, each under its folded form and under itself."""
    names = vault.store.names(folder.rstrip("/"))
    return {fold(name): name for name in names} | {name: name for name in names}


def _read_template(vault: Vault, route: Route) -> str | None:
    """Return the text of the route's template, or None if it cannot be used.

    A bad template gives a notice and no error, so that the write still succeeds.
    """
    path = route.template
    try:
        check_visible(path)
        blob = None if is_private(path) else vault.store.read(path, limit=NOTE_BYTES)
    except ChorusError:
        blob = None
    if blob is None:
        cause = "is missing, or is not a shared note"
    elif problem := saving_problem(blob.data):
        cause = f"is not saved {problem[0]}"
    elif find_credentials(blob.data.decode()):
        cause = "holds a credential"
    else:
        return blob.data.decode().removeprefix(BOM)
    # The built-in template may simply be missing, which is not worth a notice.
    if blob or path != Routes()[route.kind].template:
        vault.notify(f"The template {path} {cause}, so the note was started without it.")
    return None


def _tell_of_other_settings(vault: Vault, kind: str) -> None:
    """Add a notice if Obsidian's settings for this kind differ from the group's route."""
    from chorus.vault.periodic_routes import differences  # Most writes start no note.

    try:
        mismatches = differences(vault.store, vault.routes)
    except ChorusError:  # `doctor` reports it.
        return
    for mismatch in mismatches:
        if mismatch.wanted.kind == kind and not mismatch.problem:
            vault.notify(f"{mismatch.message} Run `chorus sweep --apply` to follow Obsidian.")
