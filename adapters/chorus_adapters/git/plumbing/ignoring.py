"""Ask git which rule, if any, makes it ignore a path."""

import os
from collections.abc import Iterable
from typing import NamedTuple

from chorus_adapters.git.plumbing.command import Git, fields, joined
from chorus_adapters.git.plumbing.failures import failure


class IgnoreRule(NamedTuple):
    source: str  # the file that holds it
    pattern: str

    @property
    def is_exception(self) -> bool:
        """Return whether the rule starts with `!`, and so stops a path from being ignored."""
        return self.pattern.startswith("!")

    @property
    def is_global(self) -> bool:
        """Return whether the rule is the member's for all repositories, and not this vault's."""
        if self.source.endswith("info/exclude"):
            return False
        return os.path.isabs(self.source) or not self.source.endswith(".gitignore")


def ignore_rules(git: Git, paths: Iterable[str]) -> dict[str, IgnoreRule]:
    """Return the rule that decides each path, for those that have one. It may be an exception."""
    # This command takes no pathspec options, so `./` is what keeps a leading colon literal.
    feed = joined(f"./{path}" for path in paths)
    env = {"GIT_LITERAL_PATHSPECS": "0"}
    if not feed:
        return {}
    result = git.attempt("check-ignore", "-v", "--no-index", "-z", "--stdin", feed=feed, env=env)
    if result.status not in (0, 1):
        raise failure("check-ignore", result.errors)
    parts = fields(result.output)  # four for each path: source, line number, pattern and path
    rows = zip(parts[::4], parts[2::4], parts[3::4], strict=True)
    return {path.removeprefix("./"): IgnoreRule(source, pattern) for source, pattern, path in rows}
