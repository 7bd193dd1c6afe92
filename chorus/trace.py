"""Log each git call and each decision of a sync, for a member to attach to a report.

`CHORUS_TRACE=1` (or `on`, `true`, `yes`) writes it to standard error, and `0` (or `off`, `false`,
`no`) turns it off. Any other value names a file to append it to. Logins are taken out of URLs
first, by `without_logins`, which error messages use too.
"""

import os
import re
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from chorus import lazy
from chorus.model.text import one_line, shorten

VARIABLE = "CHORUS_TRACE"

_OFF = ("", "0", "off", "false", "no")
_TO_STANDARD_ERROR = ("1", "on", "true", "yes")
_LONGEST_LINE = 2000
# A name may hold spaces, so all that follows the folder goes.
_PRIVATE_NAME = lazy.pattern(r"(?<![\w/-])(private/).+", re.IGNORECASE)

_is_flag_set = False


@contextmanager
def tracing(is_on: bool) -> Iterator[None]:
    """Trace to standard error for a while, as `--trace` does."""
    global _is_flag_set
    _is_flag_set = is_on
    try:
        yield
    finally:
        _is_flag_set = False


def trace(message: str) -> None:
    """Write one line if tracing is on, without credentials and without private names."""
    target = "1" if _is_flag_set else os.environ.get(VARIABLE, "")
    if target.lower() in _OFF:
        return
    now = time.time()
    clock = time.strftime("%H:%M:%S", time.localtime(now)) + f".{int(now % 1 * 1000):03}"
    line = f"trace {clock} [{os.getpid()}] {_redacted(message)}\n"
    with suppress(OSError):  # A log that cannot be written must not fail the sync.
        if target.lower() in _TO_STANDARD_ERROR:
            sys.stderr.write(line)
        else:
            with open(target, "a", encoding="utf-8") as file:
                file.write(line)


def _redacted(message: str) -> str:
    from chorus.model.credentials.detector import mask_credentials  # Only a traced call needs it.

    lines = (_PRIVATE_NAME.sub(r"\1…", line) for line in re.split(r"[\r\n]", message))
    masked = mask_credentials(without_logins(" ".join(lines)))
    return shorten(one_line(masked), _LONGEST_LINE)


def without_logins(text: str) -> str:
    """Remove the user names, passwords and tokens that the URLs in a text carry."""
    return re.sub(r"(?<=://)(?!git@)[^/\s]*@", "", text)
