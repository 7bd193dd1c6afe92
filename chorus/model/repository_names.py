"""Turn a code repository's remote URL into a name that is the same for every clone of it.

A project's note lists such names, by which CHORUS finds the project that an agent is working in.
The remote is not the vault's own. This is in the model because it only rewrites text, and both the
git adapter and `chorus link` must arrive at the same name.
"""

import re
from urllib.parse import unquote

from chorus import lazy

# Names of properties. In the first, a project's note lists its repositories. In the second, a note
# that was written in one of those links to the project.
REPOSITORIES, PROJECT = "repositories", "project"

_URL = lazy.pattern(r"[\w+.-]+://(?:[^/]*@)?(\[[^\]]*\]|[^/:@]*)(?::\d*)?(/[^?#]*)(?:[?#].*)?")
_SCP_LIKE = lazy.pattern(r"(?:[^/]*@)?(\[[^\]]*\]|[^/\\:@]{2,}):(?!//)([^?#]+)")
_HOST_AND_PATH = lazy.pattern(r"(\[[^\]]*\]|\w[\w.-]*)(/[^?#]+)")
_FULL_PATH = lazy.pattern(r"/|[A-Za-z]:[/\\]")
# Some hosts have another name, or another path, for ssh than for HTTPS.
_HOST_REWRITES = (
    (r"^(?:ssh|altssh|www)\.(?=[^/]+\.)", ""),
    (r"^(?:dev\.azure\.com|vs-ssh\.visualstudio\.com)/v3/", "dev.azure.com/"),
    (r"^([\w-]+)\.visualstudio\.com/(?:defaultcollection/)?", r"dev.azure.com/\1/"),
    (r"/_git/", "/"),
    (r"^([^/]+)/scm/(?=[^/]+/[^/]+$)", r"\1/"),  # Bitbucket on a server of one's own
)


def address_of(remote: str) -> str | None:
    """Return a remote's host and path, as in `github.com/acme/billing`, and never its login.

    A remote in a folder is named by its full path. None means that it has no name to share.
    """
    remote = remote.strip()
    if _FULL_PATH.match(remote):
        return _without_ending(remote.replace("\\", "/")) or None
    parts = (
        _URL.fullmatch(remote) or _SCP_LIKE.fullmatch(remote) or _HOST_AND_PATH.fullmatch(remote)
    )
    if not parts:
        return None
    host, path = parts[1], _without_ending(unquote(parts[2])).strip("/")
    # An `@` that is left over ends a password that has a `/` in it.
    if not path or "@" in path or not path.isprintable():
        return None
    if not host:
        return f"/{path}"
    address = f"{host}/{path}".lower()
    for pattern, replacement in _HOST_REWRITES:
        address = re.sub(pattern, replacement, address)
    return address


def _without_ending(path: str) -> str:
    return path.rstrip("/").removesuffix(".git").rstrip("/")
