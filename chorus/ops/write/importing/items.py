"""Define `ImportItem`, in which the steps of an import record what they decide about one file."""

from dataclasses import dataclass

from chorus.model.imports.document import Document
from chorus.model.note import Note

# The values of `ImportItem.action`: what the import does with a file.
CREATE = "create"
UPDATE = "update"
UNCHANGED = "unchanged"
DUPLICATE = "duplicate"
SKIP = "skip"


@dataclass(eq=False)
class ImportItem:
    """An item is one file, on its way to being a note."""

    document: Document
    source_id: str  # the same for this file in every later import
    earlier: Note | None = None  # the note that an earlier import made of it
    action: str = CREATE
    path: str = ""  # in the vault
    reason: str = ""  # why it is left out, or what the member should check
    text: str = ""  # the note as the file alone gives it, without what members have added

    def skip(self, reason: str) -> None:
        self.action, self.reason = SKIP, reason
