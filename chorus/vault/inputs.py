"""Check and clean the text that a member gives, before it goes into a note.

The writing operations call this on their arguments. It needs the vault to point each link at the
note that it names, and it records the text in `Vault.typed` for `privacy.py`. The values of
properties are converted by `given_values.py`.
"""

from collections.abc import Iterable

from chorus.errors import LimitExceeded, UsageError
from chorus.model.limits import NOTE_BYTES, TITLE_CHARS, check_length
from chorus.model.markdown.entries import as_line, as_text
from chorus.model.markdown.links import find_links, retarget
from chorus.model.markdown.resolver import Resolver
from chorus.model.names import slug
from chorus.model.paths import is_private, stem
from chorus.model.text import fold, one_line
from chorus.vault import Vault


def title(text: str, what: str = "title") -> str:
    """Return a title on one line, refusing one that is empty or too long."""
    check_length(what, text.strip(), TITLE_CHARS)
    return _required(" ".join(one_line(text).split()), what)


def listed(values: str | Iterable[str] | None) -> list[str]:
    """Accept one text, several or none, and return them as a list."""
    return [values] if isinstance(values, str) else list(values or ())


def body(vault: Vault, text: str, *, path: str = "") -> str:
    """Prepare Markdown for a note. `path` names that note, where it may be a private one."""
    return with_working_links(vault, as_text(_within_limit(text)), path=path)


def passage(vault: Vault, text: str, what: str = "text", *, path: str = "") -> str:
    """Prepare Markdown as `body` does, and refuse it if it is empty."""
    return _required(body(vault, text, path=path), what)


def line(vault: Vault, text: str, what: str = "text", *, path: str = "") -> str:
    """Prepare a text as one line, and refuse it if it is empty."""
    return _required(with_working_links(vault, as_line(_within_limit(text)), path=path), what)


def _required(text: str, what: str) -> str:
    if not text.strip():
        raise UsageError(f"The {what} is empty. Give some words.")
    return text


def _within_limit(text: str) -> str:
    if len(text) > NOTE_BYTES:
        raise LimitExceeded("The text is larger than a note's limit of 10 MB. Split it.")
    return text


def with_working_links(vault: Vault, text: str, *, path: str = "") -> str:
    """Point the links in a text at the notes that they name.

    Obsidian follows file names, so `[[Acme Corp]]` is stored as `[[acme-corp|Acme Corp]]`.
    """
    vault.typed.append(text)
    text = f"\n{text}"  # So that a leading rule is not taken for frontmatter.
    links = [link for link in find_links(text) if link.close and link.target]
    if links:
        names = {link.target for link in links}
        files = vault.index.files(names)
        is_shared = not is_private(path)
        targets = {name: _link_target(vault, name, files, is_shared=is_shared) for name in names}
        moves = [(link, target) for link in links if (target := targets[link.target])]
        text = retarget(text, moves, keep_words=True)
    return text[1:]  # without the added line break


def _link_target(vault: Vault, name: str, files: list[str], *, is_shared: bool) -> str | None:
    """Return the path that the link `[[name]]` should get, or None if it stays as typed.

    `is_shared` says that the link is for a shared note, which must not lead to a private one.
    """

    def may_link_to(path: str) -> bool:
        return not (is_shared and is_private(path))

    if Resolver([path for path in files if may_link_to(path)]).resolve(name):
        return None  # It works as it is.
    named = vault.index.named(name.removesuffix(".md"))
    linkable = [note for note in named if may_link_to(note.path)]
    if linkable:
        return min(linkable, key=lambda note: (note.superseded, note.path)).path
    if named or Resolver(files).resolve(name):
        vault.notify(
            f"[[{name}]] leads only to a private note, so it stays as you typed it. Others will "
            "see those words, and cannot follow the link."
        )
        return None
    return _future_file_name(name)


def _future_file_name(name: str) -> str | None:
    """Return the file name that `capture` would give a note of this name, which no note has yet.

    Return None for a path, for an attachment, and for a name that would lead to that file anyway.
    """
    has_extension = "." in name and name.rpartition(".")[2].isalpha()
    if "/" in name or has_extension or slug(name) == fold(name):
        return None
    return f"{slug(stem(name))}.md"
