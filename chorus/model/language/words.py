"""Split text in any script into words, ignoring case and accents, which is called folding.

Notes and questions both go through this, so that their words match. Scripts without spaces, such
as Chinese, are cut into overlapping pairs of characters.

`name_key` folds a note's name likewise, for the index to look it up. Whether two names mean one
thing is a looser test, which has its own `entities/words.py`.
"""

import re
import unicodedata
from functools import lru_cache
from operator import add

from chorus import lazy
from chorus.model.names import spell_symbols, unaccented

_NOT_ASCII = lazy.pattern(r"[^\x00-\x7f]{1,10000}")  # The bound keeps memory low.
_PUNCTUATION_TO_SPACES = bytes(
    byte if byte > 127 or chr(byte).isalnum() or byte == ord("\n") else ord(" ")
    for byte in range(256)
)
_HUMP = lazy.pattern(r"[A-Z](?<=[a-z].)")  # a capital after a small letter, as in camelCase
_DOT_IN_NUMBER = lazy.pattern(r"\.(?<=[0-9].)(?=[0-9])")
# Letters that stand for the dot in a version number, since a dot would end the word.
VERSION_DOT = "dot"
# C++, C# and F# are words of their own.
_PROGRAMMING_LANGUAGES = {
    "++": (r"\+\+(?<=\b[A-Za-z]..)", "plusplus "),
    "#": (r"#(?<=\b[A-Za-z].)(?![A-Za-z^])", "sharp "),
}
# Letters of the scripts that put no space between words: Thai, Lao, Tibetan, Myanmar, Khmer,
# kana and Han. Korean is here because it joins particles to them.
_UNSPACED = (
    *(("\u0e01", "\u109f"), ("\u1100", "\u11ff"), ("\u1780", "\u17ff"), ("\u3005", "\u9fff")),
    *(("\uac00", "\ud7a3"), ("\uf900", "\ufaff"), ("\U00020000", "\U000323af")),
)
_UNSPACED_RUN = f"[{''.join(map('-'.join, _UNSPACED))}]+"
# Vowel points, which most writers leave out, and marks that only steer the display.
_OPTIONAL_MARKS = ("ARABIC", "HEBREW", "VARIATION", "COMBINING")


def searchable(text: str) -> str:
    """The text as it is indexed: folded, with the parts of each `camelCase` name after the name."""
    if _HUMP.search(text):
        text = re.sub(r"\b[A-Za-z0-9]*[a-z][A-Z][A-Za-z0-9]*", _with_parts, text, flags=re.ASCII)
    return _folded(_with_whole_versions(text))


def words_of(text: str) -> list[str]:
    """The words of a text, folded as the index has them."""
    return spaced(_folded(_with_whole_versions(text))).split()


def spaced(folded: str) -> str:
    """Folded text with its punctuation turned into spaces, so that `split` gives its words."""
    return folded.encode().translate(_PUNCTUATION_TO_SPACES).decode()


def name_key(name: str) -> str:
    """Return the form in which names are compared: without case, accents or punctuation."""
    return " ".join(spaced(_folded(spell_symbols(name))).split())


def word_starts(text: str) -> set[str]:
    """Return the starts of a text's longer words, for a rough comparison of subjects.

    Short words are mostly grammar. Scripts without spaces are compared by pairs of signs.
    """
    return set(re.findall(r"\b[a-zа-я]{4,5}|[^\W\da-zа-я]{2}", unaccented(text))) - {"with", "from"}


def _with_parts(name: re.Match[str]) -> str:
    """Turn `camelCase` into `camelCase camel Case`."""
    return f"{name[0]} {_HUMP.sub(lambda hump: ' ' + hump[0], name[0])}"


def _with_whole_versions(text: str) -> str:
    """Make one word of `v1.4.21`, so that it is told from 1.21.4 and found without its `v`."""
    if not _DOT_IN_NUMBER.search(text):
        return text
    text = re.sub(r"\b[vV](?=\d++\.\d)|(?<=[A-Za-z])(?=\d++\.\d)", " ", text, flags=re.ASCII)
    return _DOT_IN_NUMBER.sub(VERSION_DOT, text)


def _folded(text: str) -> str:
    """Fold case and accents, and cut text in a script without spaces into overlapping pairs."""
    for symbol, (pattern, spelled) in _PROGRAMMING_LANGUAGES.items():
        if symbol in text:
            text = re.sub(pattern, spelled, text, flags=re.ASCII)
    return text.lower() if text.isascii() else _NOT_ASCII.sub(_fold_run, text).lower()


def is_unspaced(character: str) -> bool:
    """Whether a character is of a script that is cut into pairs, such as Chinese or Thai."""
    return any(first <= character <= last for first, last in _UNSPACED)


def _fold_run(match: re.Match[str]) -> str:
    """Fold a run of characters beyond ASCII. A short one is likely to recur, and so is cached."""
    run = match[0]
    return _cached_fold(run) if len(run) < 24 else _fold(run)


def _fold(run: str) -> str:
    letters = unaccented(run).translate(_LETTERS)
    may_be_unspaced = max(letters, default="") > "\u0e00"  # `_UNSPACED` starts above this.
    return re.sub(_UNSPACED_RUN, _pairs, letters) if may_be_unspaced else letters


_cached_fold = lru_cache(maxsize=16384)(_fold)


class _Letters(dict[int, str]):
    """A table for `str.translate` that keeps letters, digits and the marks that spell a word."""

    def __missing__(self, code: int) -> str:
        return self.setdefault(code, _letter(chr(code)))


# Arabic and Hindi letters that writers use for one another.
_LETTERS = _Letters(str.maketrans(dict(zip("أإآٱةىँ़", [*"ااااهيं", ""], strict=True))))


def _letter(character: str) -> str:
    """What a character becomes in folded text: itself, an ASCII digit, a space or nothing."""
    category = unicodedata.category(character)
    if category == "Cf":  # Soft hyphens and joiners stand inside a word.
        return " " if character == "\u200b" else ""
    is_mark = category[0] == "M" or character == "\u0640"  # The tatweel only stretches a word.
    if is_mark and unicodedata.name(character, "").startswith(_OPTIONAL_MARKS):
        return ""
    if category == "Nd":
        return str(unicodedata.digit(character))
    return character if category[0] in "LMN" else " "


def _pairs(found: re.Match[str]) -> str:
    """Cut a run of characters into overlapping pairs.

    The last character stands alone too, so that every character starts some word.
    """
    run = found[0]
    return f" {' '.join(map(add, run, run[1:]))} {run[-1]} "
