"""Find the git repository of the code that a member works on, and the addresses of its remotes.

This is the `CodeRepositories` port, by which a working folder is matched with a project's note. The
vault's own repository is the job of `repository.py`.

An *address* is a remote's URL in a form that every clone shares, such as `github.com/acme/billing`.
"""

import json
import os
import zlib
from contextlib import suppress
from pathlib import Path

from chorus.errors import ChorusError
from chorus.model.repository_names import address_of
from chorus.ports.code import CodeRepository
from chorus_adapters.git.plumbing.layout import Layout

_FIRST_REMOTES = ("origin", "upstream")  # Their addresses are listed before any other's.


class GitCodeRepositories:
    """This implements the `CodeRepositories` port, where its methods are described.

    Git is asked for a clone's remotes once, and again only when its settings file changes.
    """

    def __init__(self, state: Path) -> None:
        self._cache = state / "repositories"

    def around(self, folder: Path) -> CodeRepository | None:
        for root in (folder, *folder.parents):
            with suppress(ChorusError, OSError, ValueError):
                if os.path.exists(root / ".git") and (layout := Layout(root)).exists():
                    git_folder = Path(os.path.realpath(layout.common_dir))
                    return CodeRepository(root, git_folder, layout.branch())
        return None

    def addresses(self, git_folder: Path) -> list[str]:
        # A submodule's folder lies in that of its parent, whose project it shares by default.
        parents = [folder for folder in git_folder.parents if folder.name == ".git"]
        addresses = []
        for folder in (git_folder, *parents):
            addresses += self._cached(folder)
        return addresses

    def _cached(self, git_folder: Path) -> list[str]:
        """Return one repository's addresses, from the cache unless its `config` has changed."""
        file = self._cache / f"{zlib.crc32(os.fsencode(git_folder)):08x}.json"
        try:
            settings = (git_folder / "config").stat()
        except OSError:
            return []
        stamp = [str(git_folder), settings.st_mtime_ns, settings.st_size]
        with suppress(OSError, ValueError, TypeError):
            cached_stamp, addresses = json.loads(file.read_bytes())
            if cached_stamp == stamp:
                return list(addresses)
        addresses = _asked_of_git(git_folder)
        with suppress(OSError):
            self._cache.mkdir(parents=True, exist_ok=True)
            file.write_text(json.dumps([stamp, addresses]), encoding="utf-8")
        return list(addresses)


def _asked_of_git(git_folder: Path) -> list[str]:
    """Ask git for the addresses of a clone's remotes, with `origin` and `upstream` first.

    Each URL is read both as it is written and as `insteadOf` rewrites it. These commands only read
    git's settings, and start no other program.
    """
    from chorus_adapters.git.plumbing.process import started

    place = Layout(git_folder)
    place.git_dir = place.common_dir = git_folder

    def listed(*arguments: str) -> list[str]:
        with started(place, ("--git-dir", str(git_folder), *arguments)) as process:
            return process.communicate()[0].decode(errors="replace").splitlines()

    urls = []  # each with the name of its remote
    for line in listed("config", "--get-regexp", r"^remote\..*\.url$"):  # `remote.NAME.url URL`
        key, _, url = line.partition(" ")
        urls.append((key.removeprefix("remote.").removesuffix(".url"), url))
    for line in listed("remote", "-v"):  # `NAME<tab>URL (fetch)`, after rewriting
        name, _, rest = line.partition("\t")
        if "(fetch)" in rest:
            urls.append((name, rest.rpartition(" (")[0]))
    named = [(name, address) for name, url in urls if (address := address_of(url))]

    def order(pair: tuple[str, str]) -> tuple[int, bool]:
        name, address = pair
        is_shorthand = "." not in address.partition("/")[0]  # such as `gh:acme/billing`
        rank = _FIRST_REMOTES.index(name) if name in _FIRST_REMOTES else len(_FIRST_REMOTES)
        return rank, is_shorthand

    return list(dict.fromkeys(address for _, address in sorted(named, key=order)))
