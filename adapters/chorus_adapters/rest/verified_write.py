"""Write one edit to the REST server, and read the file back until it holds the edit.

`store.py` sends every edit this way, since a request or its answer may be lost. If someone else has
changed the file meanwhile, the two versions are merged.
"""

from collections import Counter
from collections.abc import Callable

from chorus.errors import StorageError
from chorus.model.merge.files import FileVersion, combine
from chorus.model.merge.style import MergeStyle
from chorus_adapters.rest.client import RestClient
from chorus_adapters.rest.queue import QueuedEdit

_ROUNDS = 5


def write_and_verify(
    client: RestClient, edit: QueuedEdit, member: str, style: Callable[[str], MergeStyle]
) -> bytes | None:
    """Read, write if need be, and read again. Returns what the file holds in the end."""
    for _ in range(_ROUNDS):
        live = client.get(edit.path)
        if _is_on_the_server(edit, live):
            return live
        if edit.after is None:
            client.delete(edit.path)
        elif live is None or live == edit.before:
            client.put(edit.path, edit.after)
        else:
            mine, theirs = FileVersion(edit.after, member, 0), FileVersion(live, "others", 1)
            merged = combine(edit.path, edit.before, mine, theirs, style(edit.path))
            for path, data in merged.items():
                client.put(path, data)
            edit = QueuedEdit(edit.path, live, merged[edit.path])
    raise StorageError(f"{edit.path} keeps being overwritten. Close it in Obsidian, and try again.")


def _is_on_the_server(edit: QueuedEdit, live: bytes | None) -> bool:
    """Return whether the live file holds the edit, even if others have added to it since.

    A deletion counts as done if someone else has changed the file, since their edit wins.
    """
    if edit.after is None:
        return live is None or live != edit.before
    if live is None or live in (edit.before, edit.after):
        return live == edit.after
    before, after, now = (_lines(data) for data in (edit.before or b"", edit.after, live))
    has_added = all(now[line] >= after[line] for line in after - before)
    return has_added and all(now[line] <= after[line] for line in before - after)


def _lines(data: bytes) -> Counter[bytes]:
    """Count a file's lines, leaving out `updated:`, which any later change moves."""
    return Counter(line for line in data.splitlines() if line and not line.startswith(b"updated:"))
