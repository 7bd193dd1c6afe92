"""Check whether a rename that git has guessed from similar content is a real one.

Sync asks before it applies one member's edit to a note that another member seems to have renamed.
`rebase.py`, `update_files.py` and `removals/dropped_work.py` all do. This file gets the texts from
git, and `chorus.model.merge.same_note` compares them.
"""

from chorus.model.merge.same_note import is_renamed
from chorus.model.note import Note
from chorus.model.paths import is_note
from chorus.model.text import decode, encode, same_file_key
from chorus.trace import trace
from chorus_adapters.git.plumbing.records import CommitRecord, Delta
from chorus_adapters.git.sync.context import SyncContext


def is_real_rename(context: SyncContext, record: CommitRecord, delta: Delta) -> bool:
    """Return whether the file that `delta` renames is still the same note.

    Git is believed if `rename` or `undo` made the commit, if the content is unchanged, if only the
    name's letter case changed, or if the file is no note or too large to read. Otherwise
    `is_renamed` compares the two texts, and may ask which lines other notes had too.
    """
    if record.operation in ("rename", "undo") or not is_note(delta.path) or not record.parents:
        return True
    if delta.old == delta.new or same_file_key(delta.old_path) == same_file_key(delta.path):
        return True
    old, new = map(context.checkout.objects.read_small, (delta.old, delta.new))
    if old is None or new is None:
        return True

    def found_elsewhere(lines: list[str]) -> set[str]:
        """Return the lines of other files, before the commit, that hold one of these lines."""
        before = record.parents[0]
        plain_output = ("--no-color", "--no-line-number", "--no-column")
        search = ("grep", "-zIF", *plain_output, "-f", "-", before)
        output = context.checkout.git.attempt(*search, feed=encode("\n".join(lines))).output
        hits = (line.partition("\0") for line in decode(output).split("\n"))
        return {text.strip() for name, _, text in hits if name != f"{before}:{delta.old_path}"}

    is_real = is_renamed(
        Note(delta.old_path, decode(old)), Note(delta.path, decode(new)), found_elsewhere
    )
    if not is_real:
        trace(f"{delta.path} only resembles {delta.old_path}: no rename")
    return is_real
