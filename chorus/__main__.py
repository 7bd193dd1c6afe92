"""Start the `chorus` command, and hand its arguments to `chorus.cli`.

For commands that use the index, it first starts a scan of the vault in a child process (the "head
start"), which runs while the rest is imported. So this file imports as little as it can.
"""

import gc
import os
import sys
from contextlib import suppress

from chorus.errors import ChorusError

# These commands use the index before they change any file, so an early scan is still valid.
_INDEX_COMMANDS = (
    ["recall"],
    ["read"],
    ["list"],
    ["task", "list"],
    ["load", "--no-sync"],
    ["capture"],
    ["append"],
    ["forget"],
    ["hook", "UserPromptSubmit"],
    ["hook", "PostToolUse"],
)


def main() -> int:
    words = sys.argv[1:]
    if sys.getfilesystemencoding() != "utf-8":
        # File names must come out the same in every clone, and only a restart changes this.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", "-P", "-m", "chorus", *words])
    # Collect garbage less often, since imports make many objects and no garbage.
    gc.set_threshold(50_000)
    uses_index = any(_is_command(words, command) for command in _INDEX_COMMANDS)
    if uses_index:
        _give_head_start(words)
    from chorus import cli

    status = cli.main(words)
    if uses_index and status == 0:
        os._exit(0)  # All is flushed and closed, and Python's own teardown takes 10 ms.
    return status


def _is_command(words: list[str], command: list[str]) -> bool:
    """Return whether the arguments start with the command's first word, and have all its others."""
    return words[:1] == command[:1] and all(word in words for word in command)


def _give_head_start(words: list[str]) -> None:
    """Guess which vault the command will use, and start scanning it in a child process.

    A wrong guess only wastes the scan. Errors are ignored, since the command meets them again.
    """
    from chorus.config import resolve
    from chorus_adapters.disk import head_start

    after_flag = words[words.index("--vault") + 1 :] if "--vault" in words else []
    with suppress(ChorusError, OSError):
        config = resolve(vault=after_flag[0] if after_flag else None)
        if config.vault and config.uses_folder:
            head_start.begin(config.vault)


if __name__ == "__main__":
    sys.exit(main())
