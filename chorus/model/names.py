"""Makes and checks member names, file names and tags, so that they are safe on every system.

It also has `fingerprint`, the short hash in file names and in ids such as those of inbox items and
removals. `unaccented` and `spell_symbols` serve the comparing of words as well as `slug`. Whole
paths in a vault are the matter of `paths.py`.
"""

import re
import unicodedata

from chorus.errors import ConfigError, UsageError
from chorus.model.text import one_line

MEMBER_PATTERN = r"[a-z0-9]+(?:-+[a-z0-9]+)*"
MEMBER_CHARS = 64
# Leaves room under Windows' 260-character paths, and for a suffix within 255 bytes.
SLUG_BYTES = 120

# The file names that Windows reserves.
_DEVICES = {"con", "prn", "aux", "nul", *(f"{d}{n}" for d in ("com", "lpt") for n in "123456789")}
# Letters that Unicode does not split into a plain letter and an accent.
_UNACCENTED = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "æ": "ae", "œ": "oe", "ı": "i", "ħ": "h"}
)


def check_member(name: str) -> str:
    """Return a valid member name, or raise `ConfigError` with one that would do."""
    if re.fullmatch(MEMBER_PATTERN, name) and len(name) <= MEMBER_CHARS and name not in _DEVICES:
        return name
    suggestion = re.sub(r"[^a-z0-9]+", "-", unaccented(name))[:MEMBER_CHARS].strip("-")
    example = suggestion if suggestion and suggestion not in _DEVICES else "alice"
    raise ConfigError(
        f"{name[:80]!r} cannot be a member name, because it must be safe as a folder name. "
        f"Use lower-case letters, digits and inner hyphens, such as {example}."
    )


def unaccented(text: str) -> str:
    """The text in lower case, without the accents of Latin, Greek and Cyrillic letters."""
    if text.isascii():
        return text.lower()
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", bare).translate(_UNACCENTED)


def spell_symbols(text: str) -> str:
    """Write `+` and `#` as words, so that `C++` and `C#` differ from `C` without punctuation."""
    if "+" not in text and "#" not in text:
        return text
    text = re.sub(r"(?<=\w)\++(?!\w)", lambda run: " plus" * len(run[0]) + " ", text)
    return re.sub(r"(?<=[^\W\d])#(?!\w)", " sharp ", text)


def slug(title: str) -> str:
    """Turn a title into a file name without its extension: `Café plan` gives `cafe-plan`.

    One title gives the same name in every clone.
    """
    text = re.sub("['’]", "", spell_symbols(unicodedata.normalize("NFKC", title).lower()))
    text = "".join(map(_slug_character, text))
    text = re.sub(r"-+", "-", re.sub(r"(?<!\d)\.|\.(?!\d)", "-", text)).strip("-")
    if not text:
        return f"note-{fingerprint(title)}"
    if len(text.encode()) > SLUG_BYTES:
        start = text.encode()[: SLUG_BYTES - 9].decode(errors="ignore").rstrip("-.")
        return f"{start}-{fingerprint(text)}"
    return f"note-{text}" if text.partition(".")[0] in _DEVICES else text


def _slug_character(character: str) -> str:
    if (latin := unaccented(character)).isascii() and latin.isalnum():
        return latin
    return character if character == "." or unicodedata.category(character)[0] in "LMN" else "-"


def fingerprint(*parts: str) -> str:
    """A short id that depends on the content alone, and so is the same in every clone."""
    import hashlib  # Not needed to recall, where every import counts.

    return hashlib.sha256("\0".join(parts).encode(errors="replace")).hexdigest()[:8]


def portability_problem(path: str) -> str | None:
    """Why a member on another system could not check this path out, if so."""
    for part in path.split("/"):
        if found := re.search(r'[\\:*?"<>|\x00-\x1f]', part):
            return f"Windows refuses {found[0]!r} in a name"
        if part.endswith((".", " ")):
            return "Windows refuses a name that ends in a dot or a space"
        if part.partition(".")[0].rstrip().lower() in _DEVICES:
            return f"Windows reserves the name {part.partition('.')[0]}"
        if len(part.encode(errors="replace")) > 255:
            return "a name is longer than 255 bytes"
    return None


def clean_tag(tag: str) -> str:
    """A tag as Obsidian takes it: without its `#`, and with hyphens for spaces."""
    cleaned = re.sub(r"\s+", "-", one_line(tag).lstrip("#").strip())
    if not cleaned or cleaned.isdigit() or re.search(r"[!-,.:-@\[-^`{-~]", cleaned):
        raise UsageError(
            f"{tag[:80]!r} cannot be a tag in Obsidian. "
            "Use letters, digits, _, - and /, and not digits alone."
        )
    return unicodedata.normalize("NFC", cleaned)
