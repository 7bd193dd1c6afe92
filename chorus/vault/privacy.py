"""Keep what is in `private/` out of shared files and commit messages.

`writing.py` checks every draft with this. It guards against what CHORUS itself would copy from a
private note, and never refuses words that the member gave.

Operations also ask here whether `private/` can be used on this machine, and `share` and `import`
take links to private notes out of a text with it.
"""

from collections import Counter
from collections.abc import Sequence

from chorus.errors import Unsupported, UsageError
from chorus.model.markdown.links import Link, find_links, whole_link
from chorus.model.note import Note
from chorus.model.paths import PRIVATE, is_note, is_private, stem, without_extension
from chorus.model.text import fold
from chorus.vault import Vault
from chorus.vault.draft import Draft

LINK_REPLACEMENT = "(a private note)"

_MIN_COPIED_LINE = 20  # characters; a shorter line may stand in two notes by chance


def has_folder(vault: Vault) -> bool:
    """Return whether the vault's files, and so its `private/`, are on this machine."""
    return vault.config.uses_git or vault.config.uses_folder


def home_for_write(vault: Vault, private: bool) -> str:
    """Return the folder above a write's usual path: `private/`, if it may be used, or nothing."""
    if not private:
        return ""
    require_private_folder(vault)
    warn_if_folder_is_shared(vault)
    return PRIVATE


def require_private_folder(vault: Vault) -> None:
    """Refuse a private write where `private/` would not be on this machine."""
    if not has_folder(vault):
        raise Unsupported(
            "Nothing was written: this vault lives on a server, where everyone with the key could "
            "read a private note. Use a git clone of the vault, or a vault of your own."
        )


def warn_if_folder_is_shared(vault: Vault) -> None:
    """Tell the member of a vault without git that `private/` depends on their sync tool."""
    if vault.config.uses_folder and not vault.config.uses_git:
        vault.notify(
            "CHORUS never shares private/, but a tool that syncs this folder would. "
            "Exclude private/ in that tool."
        )


def without_links(text: str, links: Sequence[Link]) -> str:
    """Replace links to private notes, with the words that they show, which are often a title."""
    pieces: list[str] = []
    done = 0  # how far the text has been dealt with
    for start, end in sorted(whole_link(text, link) for link in links):
        if start >= done:  # Otherwise this link overlaps the one before.
            pieces += [text[done:start], LINK_REPLACEMENT]
        done = max(done, end)
    return "".join(pieces) + text[done:]


def private_notes(draft: Draft) -> list[Note]:
    """Return each version of the private notes that a plan has read or written."""
    notes: list[Note] = []
    for path in filter(is_private, draft.paths()):
        versions = {draft.original(path), draft.data(path)}
        notes += [Note.decode(path, data) for data in versions if data is not None]
    return notes


def check_nothing_copied(draft: Draft, typed: Sequence[str]) -> None:
    """Refuse a plan that puts a private note's path or text into a shared file.

    It looks at the private notes that the plan has read or written. A link to one counts, and so
    does a whole line of one with 20 characters or more, unless it is in `typed`, the member's own
    input.
    """
    notes = private_notes(draft)
    if not notes:
        return
    own_words = fold("\n".join(typed))
    private_texts = _links_to(notes) | _long_stored_lines(draft, notes)
    for path, data, _ in draft.changes():
        if data is None or is_private(path) or not is_note(path):
            continue
        added = _lines_and_links(data) - _lines_and_links(draft.original(path) or b"")
        copied = private_texts.intersection(added)
        if path not in draft.carried and any(fold(text) not in own_words for text in copied):
            raise UsageError(
                f"Nothing was written: {path} is shared, and would have got the name or the text "
                "of a private note. Move that note out of private/ first, if it may be shared."
            )


def _links_to(notes: Sequence[Note]) -> set[str]:
    """Return the target of a link to each note's path, in the form that `_lines_and_links` has."""
    return {fold(without_extension(note.path)) for note in notes}


def _long_stored_lines(draft: Draft, notes: Sequence[Note]) -> set[str]:
    """Return the lines that these notes had before the plan, apart from short ones."""
    lines: set[str] = set()
    for note in notes:
        stored = Note.decode(note.path, draft.original(note.path) or b"")
        lines.update(line.strip() for line in stored.lines)
    return {line for line in lines if len(line) >= _MIN_COPIED_LINE}


def without_private_names(summary: str, draft: Draft) -> str:
    """Return a commit's summary, or nothing if it names a private note that the plan touched."""
    for note in private_notes(draft):
        names = (stem(note.path), note.title, *note.aliases)
        if any(fold(name) in fold(summary) for name in names):
            return ""
    return summary


def _lines_and_links(data: bytes) -> Counter[str]:
    """Count a note's lines, and the targets of its links."""
    text = data.decode(errors="replace")
    targets = (fold(without_extension(link.target)) for link in find_links(text))
    return Counter([*targets, *(line.strip() for line in text.split("\n"))])
