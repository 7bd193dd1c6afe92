"""Find a path's real letter case, on a disk that takes `Plan.md` and `plan.md` for one file.

Git misses a rename that changes only letter case on such a disk. So the git backend asks here how a
path is really spelled, and has folders renamed to the spelling that a commit gives them.
"""

import os
import unicodedata
from functools import cached_property
from pathlib import Path

from chorus import system
from chorus.model.text import same_file_key
from chorus_adapters.disk.files import file_at, reachable


class Spelling:
    """This reads the names on a disk, once for each folder.

    Make a new one after files have changed.
    """

    def __init__(self, root: Path, probe: Path) -> None:
        """Look at the disk under `root`. `probe` is any file on it whose name has a letter."""
        self._root = root
        self._probe = probe
        self._listings: dict[str, dict[str, str]] = {}

    @cached_property
    def ignores_case(self) -> bool:
        return os.path.lexists(self._probe.with_name(self._probe.name.swapcase()))

    def on_disk(self, path: str) -> str:
        """Return the path in the letter case that the disk shows, as far as it exists.

        A name that differs only in Unicode form stays as given: macOS programs mix the two forms
        freely, so that is never a rename.
        """
        if not self.ignores_case:
            return path
        spelled = ""
        for name in path.split("/"):
            spelled += self._name_in(spelled, name) + "/"
        return spelled.removesuffix("/")

    def _name_in(self, folder: str, name: str) -> str:
        """Return one name of a path in the letter case that its folder shows."""
        listing = self._listing(folder)
        shown = listing.get(name) or listing.get(same_file_key(name), name)
        if shown == name or composed(shown) == composed(name):
            return name
        # Windows tells Unicode forms apart, and `ß` from `ss`, so the disk has the last word.
        return composed(shown) if os.path.lexists(file_at(self._root, folder + name)) else name

    def _listing(self, folder: str) -> dict[str, str]:
        """Return a folder's names, each under two keys: itself, and its `same_file_key`."""
        if folder not in self._listings:
            try:
                names = os.listdir(file_at(self._root, folder))
            except OSError:
                names = []
            by_key = {same_file_key(name): name for name in names}
            self._listings[folder] = by_key | {name: name for name in names}
        return self._listings[folder]

    def is_same_file(self, path: str, other: str) -> bool:
        try:
            return os.path.samefile(file_at(self._root, path), file_at(self._root, other))
        except OSError:
            return False

    def respell_folder(self, folder: str) -> None:
        """Rename a folder, and those above it, to the letter case given here."""
        parent = Path(reachable(str(self._root), folder))
        for name, shown in zip(folder.split("/"), self.on_disk(folder).split("/"), strict=True):
            if name != shown:
                system.when_free(os.rename, parent / shown, parent / name)
            parent /= name
        self._listings.clear()


def composed(text: str) -> str:
    """Return the text in Unicode's form NFC, in which Obsidian and git on macOS give names."""
    return unicodedata.normalize("NFC", text)
