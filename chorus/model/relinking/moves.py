"""Decides what each link has to say after some notes have moved.

A link stays as it is if it will still open the same file. Otherwise it gets a new target in its old
style where that works: relative, from the vault's root, or a short name.

`files.py` finds the links in a file, asks `Moves` about each, and rewrites them. Nothing is moved
here.
"""

import posixpath
from collections.abc import Callable, Iterator, Mapping

from chorus.model.markdown.links import Link, NewLink, with_extension_of
from chorus.model.markdown.resolver import Resolver
from chorus.model.paths import file_name, folder_of, without_extension
from chorus.model.text import fold

# Takes what follows a link's `#`, and gives what has to follow it from now on.
NewHeading = Callable[[str], str]


class Moves:
    """The files of a vault before and after a change.

    `paths` are all files before it. `moves` maps each moved note's old path to its new one.
    `headings` maps a note's old path to a function that renames its headings.
    """

    def __init__(
        self, paths: set[str], moves: Mapping[str, str], headings: Mapping[str, NewHeading]
    ) -> None:
        self.moves = moves
        self._headings = headings
        self._before = Resolver(paths)
        self._after = Resolver(paths - set(moves) | set(moves.values()))

    def meant_by(self, target: str, source: str) -> str | None:
        """The file that a link in the note `source` opens before the change."""
        return self._before.resolve(target, source)

    def new_heading(self, path: str, heading: str) -> str:
        return self._headings[path](heading) if heading and path in self._headings else heading

    def new_link(self, link: Link, source: str) -> NewLink | None:
        """How a link must change to open what it opens now. None if it can stay."""
        meant = self.meant_by(link.target, source)
        if meant is None:
            return None
        target = self._new_target(link, source, meant) if link.target else ""
        heading = self.new_heading(meant, link.heading)
        if (target, heading) == (link.target, link.heading):
            return None
        shows_another_name = fold(target) != fold(link.target)
        return NewLink(link, target, heading, keep_words=shows_another_name)

    def _new_target(self, link: Link, source: str, meant: str) -> str:
        """The target by which the link will open `meant`, the file that it opens now."""
        goal, new_source = self.moves.get(meant, meant), self.moves.get(source, source)
        is_relative = link.target.startswith(("./", "../"))
        # Other programs, such as a git host's, read every Markdown link from the note's folder.
        is_markdown_link = not link.close
        works_anywhere = is_markdown_link and _leads_from_folder(link.target, source, meant)
        still_works = self._after.resolve(link.target, new_source) == goal
        if still_works and (
            not works_anywhere or _leads_from_folder(link.target, new_source, goal)
        ):
            return link.target
        for path in self._spellings(link, new_source, goal, is_relative or works_anywhere):
            for target in (with_extension_of(link, path), path):
                if self._after.resolve(target, new_source) == goal:
                    return target
        return f"/{goal}"

    def _spellings(self, link: Link, source: str, goal: str, is_relative: bool) -> Iterator[str]:
        """The ways to name the goal, starting with the one that is most like the link."""
        typed_folder = link.target[: link.target.rfind("/") + 1]
        if is_relative:
            path = posixpath.relpath(f"/{goal}", f"/{folder_of(source)}")
            if not link.target.startswith("./") or path.startswith("../"):
                yield path
            yield f"./{path}"
        elif link.target.startswith("/"):
            yield f"/{goal}"
        # A short link is kept only where it can mean nothing else.
        elif self._after.candidates(typed_folder + file_name(goal), source) == [goal]:
            yield typed_folder + file_name(goal)
        yield goal


def _leads_from_folder(target: str, source: str, path: str) -> bool:
    """Whether the target is exactly the way from the source's folder to a path."""
    joined = posixpath.normpath(posixpath.join(folder_of(source), target))
    return without_extension(joined) == without_extension(path)
