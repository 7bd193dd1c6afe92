"""List and read the shared files, for the operations that check a whole vault.

`lint` and `health` use this, and `sweep` through `lint`. It reads the store, and needs no index.
"""

from collections.abc import Iterator
from functools import cached_property

from chorus.errors import ChorusError
from chorus.model.limits import NOTE_BYTES
from chorus.model.markdown.resolver import Resolver
from chorus.model.paths import is_note, is_private
from chorus.vault import Vault

_MEDIA = (
    *(".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".bmp", ".heic", ".pdf", ".zip"),
    *(".mp3", ".m4a", ".wav", ".ogg", ".flac", ".mp4", ".mov", ".mkv", ".webm"),
)


class Survey:
    """A survey lists the shared files once, and resolves links among them."""

    def __init__(self, vault: Vault) -> None:
        self.vault = vault
        self.paths = [path for path in vault.store.paths() if not is_private(path)]

    @cached_property
    def resolver(self) -> Resolver:
        return Resolver(self.paths)

    def files(self, task: str, *, notes_only: bool) -> Iterator[tuple[str, bytes | ChorusError]]:
        """Yield each file that may hold text, with its bytes or the error in reading it.

        `task` is the label under which progress is shown, such as "Checking".
        """
        if notes_only:
            paths = [path for path in self.paths if is_note(path)]
        else:
            paths = [path for path in self.paths if not path.lower().endswith(_MEDIA)]
        blobs = self.vault.store.read_many(paths, limit=NOTE_BYTES)
        for done, (path, blob) in enumerate(zip(paths, blobs, strict=True), 1):
            self.vault.progress(task, done, len(paths))
            if blob is not None:
                yield path, blob if isinstance(blob, ChorusError) else blob.data
