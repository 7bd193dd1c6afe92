"""The process that is `chorus`. Until the head start is given, it imports as little as it can."""

import atexit
import gc
import os
import sys
from contextlib import suppress

from chorus.errors import ChorusError

_ONLY_READING = (["recall"], ["read"], ["load", "--no-sync"])


def main() -> int:
    words = sys.argv[1:]
    if sys.getfilesystemencoding() != "utf-8":
        # File names must come out the same in every clone, and only a restart changes this.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", "-P", "-m", "chorus", *words])
    # Collecting garbage during imports and on the way out is a tenth of a recall.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    if any(words[:1] == each[:1] and set(each) <= set(words) for each in _ONLY_READING):
        _give_head_start(words)
    from chorus import cli

    return cli.main(words)


def _give_head_start(words: list[str]) -> None:
    """A wrong guess at the vault only wastes the head start, and errors are met again later."""
    from chorus.config import resolve
    from chorus_adapters.folder import head_start

    after_flag = words[words.index("--vault") + 1 :] if "--vault" in words else []
    with suppress(ChorusError, OSError):
        config = resolve(vault=next(iter(after_flag), None))
        if config.vault and config.backend in ("git", "folder"):
            head_start.begin(config.vault)


if __name__ == "__main__":
    sys.exit(main())
