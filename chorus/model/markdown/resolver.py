"""Finds the file that a link opens, for the links that `links.py` reads from a note.

The rules are Obsidian's. Letter case is ignored, and titles and aliases play no part. A name that
only one file has opens that file. Otherwise the link is read as a path: from the note's folder if
it starts with `./` or `../`, and else from the vault's root. Failing that, it opens a file whose
path ends with it, preferring those under the note's folder, and then the shortest.

It reads no folder: the caller gives it the paths of the files.
"""

import posixpath
from collections import defaultdict
from collections.abc import Iterable

from chorus.model.paths import file_name, folder_of
from chorus.model.text import fold


class Resolver:
    """Resolves links among a given set of files."""

    def __init__(self, paths: Iterable[str]) -> None:
        # For each file name, the real paths by their spelling without case.
        self._by_name: dict[str, dict[str, str]] = defaultdict(dict)
        for path in paths:
            folded = fold(path)
            same_name = self._by_name[file_name(folded)]
            # Of two paths that differ only in case, every clone must choose the same.
            if folded not in same_name or path < same_name[folded]:
                same_name[folded] = path

    def resolve(self, target: str, source: str = "") -> str | None:
        """The file that a link to `target` in the note `source` opens."""
        if not target:  # as in `[[#Heading]]`
            return source
        return next(iter(self.candidates(target, source)), None)

    def candidates(self, target: str, source: str = "") -> list[str]:
        """The files that the link could mean, likeliest first."""
        link = fold(target)
        if "." not in file_name(link) or file_name(link) not in self._by_name:
            link += ".md"  # A note's extension is usually left out, and its name may hold a dot.
        same_name = self._by_name.get(file_name(link), {})
        if "/" not in link and len(same_name) == 1:
            return list(same_name.values())
        folder = fold(folder_of(source))
        if link.startswith(("./", "../")):
            link = posixpath.normpath(posixpath.join(folder, link))
        from_root = link.lstrip("/")
        if from_root in same_name:
            return [same_name[from_root]]
        same_ending = [path for path in same_name if path.endswith(f"/{link}")]
        same_ending.sort(key=lambda path: (not path.startswith(f"{folder}/"), len(path), path))
        return [same_name[path] for path in same_ending]
