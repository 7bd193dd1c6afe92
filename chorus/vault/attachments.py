"""Choose the name and path for the copy of an attachment that `import` or `share` makes.

An attachment is a file that a note links to or embeds, such as an image. Both operations name it
here, so that the same file gets the same name from either.
"""

import hashlib

from chorus.model.names import slug
from chorus.model.paths import PRIVATE, file_name

_FOLDER = "resources/attachments"


def name_for(file: str, data: bytes) -> str:
    """Name an attachment by its content too, so that it never replaces another."""
    name, _, extension = file_name(file).rpartition(".")
    return f"{slug(name)}-{hashlib.sha256(data).hexdigest()[:8]}.{extension.lower()}"


def path_for(file: str, data: bytes, *, private: bool = False) -> str:
    """Return where the copy goes, such as `resources/attachments/logo-1a2b3c4d.png`."""
    return f"{PRIVATE if private else ''}{_FOLDER}/{name_for(file, data)}"
