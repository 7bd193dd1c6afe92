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

_ROUNDS = 5  # of reading and writing, before giving up


def write_and_verify(
    client: RestClient, edit: QueuedEdit, member: str, style: Callable[[str], MergeStyle]
) -> bytes | None:
    """Apply one edit on the server, and return what the file holds in the end.

    Each round reads the `live` file, which is the one on the server now, and writes only if that
    lacks the edit. `style` gives the way in which a path is merged.
    """
    for _ in range(_ROUNDS):
        live = client.get(edit.path)
        if _is_on_the_server(edit, live):
            return live
        if edit.after is None:
            client.delete(edit.path)
        elif live is None or live == edit.before:
            client.put(edit.path, edit.after)
        else:
            # The times 0 and 1 only tell the merge that this edit counts as the earlier one.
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
    if live == edit.after:
        return True
    if live is None or live == edit.before:
        return False
    # Someone else has changed the file too, so compare how often each line occurs.
    before, after, now = _lines(edit.before or b""), _lines(edit.after), _lines(live)
    added, removed = after - before, before - after
    has_additions = all(now[line] >= after[line] for line in added)
    return has_additions and all(now[line] <= after[line] for line in removed)


def _lines(data: bytes) -> Counter[bytes]:
    """Count a file's lines, except empty ones and `updated:`, which any later change rewrites."""
    return Counter(line for line in data.splitlines() if line and not line.startswith(b"updated:"))
