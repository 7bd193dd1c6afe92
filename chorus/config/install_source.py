"""Find the URL or path from which pip can install CHORUS, for the vault's CI workflow.

CHORUS is on no package index, so pip cannot install it by name. This is in `config` because it
gives the value of the setting `source`, whose default is where this machine's copy came from.
`chorus.vault.workflow` writes it into the workflow.
"""

import json
import os
import re
from importlib import metadata
from pathlib import Path

from chorus.config.settings import without_password

DISTRIBUTION = "chorus-memory"  # the name under which pip knows CHORUS


def install_source(configured: str | None) -> str:
    """Return what to give to pip: the setting, else this copy's origin, else an empty text."""
    return without_password(_requirement(configured) if configured else _own_origin())


def _requirement(source: str) -> str:
    """Turn a path or a git address into the form that pip takes.

    For example, `git@host:team/chorus.git` becomes `git+ssh://git@host/team/chorus.git`.
    """
    if source.startswith("git+") or source.endswith((".whl", ".tar.gz", ".zip")):
        return source
    if os.path.isabs(source):
        is_checkout = os.path.isfile(os.path.join(source, "pyproject.toml"))
        return source if is_checkout else f"git+{Path(source).as_uri()}"
    scp_like = re.fullmatch(r"([^/:]+):(?!//)/?(.*)", source)
    return f"git+ssh://{scp_like[1]}/{scp_like[2]}" if scp_like else f"git+{source}"


def _own_origin() -> str:
    """Return the URL from which pip installed the running copy."""
    try:
        recorded = metadata.distribution(DISTRIBUTION).read_text("direct_url.json")
    except metadata.PackageNotFoundError:
        recorded = None
    origin = json.loads(recorded or "{}")
    vcs = origin.get("vcs_info")
    return f"{vcs['vcs']}+{origin['url']}@{vcs['commit_id']}" if vcs else str(origin.get("url", ""))
