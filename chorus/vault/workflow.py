"""Generate the vault's CI workflow, and keep it current unless the group has changed it.

The workflow runs `chorus lint` on the git host, to check the notes and the new commits. `init`
writes it for GitHub and Gitea, `sweep` updates it, and `doctor` checks it. It is scaffolding inside
the vault, like the files of `scaffold.py`.

The workflow's source is the URL from which the CI runner installs CHORUS.
"""

import hashlib
import json
import re
from collections.abc import Iterator

from chorus import lazy
from chorus.config.install_source import install_source
from chorus.vault import Vault
from chorus_scaffold import seed

PATHS = (".github/workflows/chorus.yml", ".gitea/workflows/chorus.yml")

NO_SOURCE = "The vault's CI workflow names no address to install CHORUS from."
HOW_TO_SET_SOURCE = (
    "It checks nothing unless the git host has a variable or a secret CHORUS_SOURCE with an HTTPS "
    "git URL. Set that, or run `chorus config set --source URL`, then `chorus sweep --apply`."
)

_SOURCE_LINE = lazy.pattern(r"^( *DEFAULT_SOURCE: )(.*)$", re.MULTILINE)
# A runner has neither this machine's folders nor a member's ssh key.
_REACHABLE = lazy.pattern(r"(git\+)?(https?|git)://", re.IGNORECASE)
# The SHA-256 of each template that an earlier release had.
_EARLIER_TEMPLATES = {"5d8e8dcd7bb6be58a9abff390f5ffae3ec4607960d566f1f6e4c67839bb68d11"}


def generated(vault: Vault, source: str = "") -> str:
    """Return the workflow, which installs from `source` or else from this machine's source."""
    source = source or _if_reachable(install_source(vault.config.source))
    # The runner would evaluate `${{` even inside quotes.
    while "${{" in source:
        source = source.replace("${{", "")
    return seed("shared/workflow.yml").replace("{{SOURCE}}", json.dumps(source))


def updates(vault: Vault) -> Iterator[tuple[str, str]]:
    """Yield the path and the new text of each generated workflow that is out of date.

    It keeps its source if a runner can reach that. One that was deleted stays deleted.
    """
    for path, text in _present(vault):
        template = _SOURCE_LINE.sub(r"\1{{SOURCE}}", text)
        is_earlier = hashlib.sha256(template.encode()).hexdigest() in _EARLIER_TEMPLATES
        is_unedited = is_earlier or template == seed("shared/workflow.yml")
        if is_unedited:
            current = generated(vault, _source_in(text))
            if current != text:
                yield path, current
        elif "on: [push, pull_request]" in text:
            vault.notify(
                f"{path} starts a job for every push, and was changed by hand, so it stays as it "
                "is. For the current one, delete it and run `chorus init`."
            )


def lacks_source(vault: Vault) -> bool:
    """Return whether a workflow names no source that a runner can reach."""
    texts = (text for _, text in _present(vault) if _SOURCE_LINE.search(text))
    return any(not _source_in(text) for text in texts)


def _present(vault: Vault) -> Iterator[tuple[str, str]]:
    """Yield the path and text of each workflow, whatever line endings it was checked out with."""
    for path in PATHS:
        if blob := vault.store.read(path):
            yield path, blob.data.decode("utf-8-sig", "replace").replace("\r\n", "\n")


def _source_in(text: str) -> str:
    found = _SOURCE_LINE.search(text)
    return _if_reachable(found[2].strip("\"' ")) if found else ""


def _if_reachable(source: str) -> str:
    return source if _REACHABLE.match(source) else ""
