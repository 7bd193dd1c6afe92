"""Create and open repositories as GitPython objects, for setting up a vault and for `import`.

Importing GitPython takes about 100 ms and starts git, so recall, load, writes and sync never
import this module. Every command that these objects run goes through `plumbing/command.py`. It is
therefore traced, cannot prompt, runs nothing from the vault, and fails with a `ChorusError`.

It implements no port itself: `repository.py` and `source_history.py` use it.
"""

from __future__ import annotations

from pathlib import Path
from typing import Any

from chorus.errors import NoGit
from chorus.model.text import decode
from chorus_adapters.git.plumbing.command import Git
from chorus_adapters.git.plumbing.failures import failure
from chorus_adapters.git.plumbing.layout import Layout
from chorus_adapters.git.plumbing.process import NO_GIT

try:
    import git
except ModuleNotFoundError:
    raise
except ImportError:  # GitPython raises this when it finds no git.
    raise NoGit(NO_GIT) from None


class _Runner(git.Git):
    """This passes GitPython's commands to our own `Git`. It does not support streamed output."""

    def __init__(self, folder: str | Path) -> None:
        super().__init__(folder)
        self._folder = Path(folder)  # GitPython's `working_dir` expands a `$` in the path.

    def execute(self, command: Any, **options: Any) -> Any:  # type: ignore[override]
        runner = Git(Layout(self._folder))
        arguments = map(str, command[1:])
        return decode(runner.run(*arguments, env=options.get("env", {}))).removesuffix("\n")


class _Repo(git.Repo):
    """This is a `Repo` that runs git through `_Runner`, and takes a `$` in its path literally."""

    GitCommandWrapperType: Any = _Runner

    def __init__(self, path: Path, **options: Any) -> None:
        super().__init__(path, expand_vars=False, **options)


def git_version(folder: Path) -> tuple[int, ...]:
    """Return the version of the installed git, which is started in `folder`."""
    return _Runner(folder).version_info


def create_repo(
    root: Path, *, use_template: bool = True, object_format: str | None = None
) -> git.Repo:
    """Create a repository on the branch `main`, by default from the member's git template."""
    env = {} if use_template else {"GIT_TEMPLATE_DIR": ""}
    if object_format:
        env["GIT_DEFAULT_HASH"] = object_format
    return _Repo.init(root, expand_vars=False, initial_branch="main", quiet=True, env=env)


def open_repo(root: Path, command: str) -> git.Repo:
    """Open a repository. `command` is what an error says has failed."""
    try:
        return _Repo(root)
    except git.InvalidGitRepositoryError:
        raise failure(command, f"{root} is not a git repository") from None


def add_origin(root: Path, url: str) -> None:
    """Add the remote `origin` to a clone, with the address exactly as it is given."""
    with open_repo(root, "remote") as repo:
        # GitPython's check can refuse an IPv6 address. Our runner already forbids `ext::`.
        origin = repo.create_remote("origin", url, allow_unsafe_protocols=True)
        if git.Git.polish_url(url) != url:  # GitPython has rewritten a `\` or a `$` in it.
            origin.set_url(url, allow_unsafe_protocols=True)
