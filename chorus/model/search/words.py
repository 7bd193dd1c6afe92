"""Text in any script, turned into words that ASCII spaces and punctuation set apart."""

import re
import unicodedata
from functools import lru_cache
from itertools import groupby, pairwise

from chorus.model.names import spell_symbols, unaccented

_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
_WORD = re.compile(r"[^\x00-/:-@\[-`{-\x7f]+")
# C++, C# and F# are words of their own.
_LANGUAGES = {
    "++": (r"\+\+(?<=\b[A-Za-z]..)", "plusplus "),
    "#": (r"#(?<=\b[A-Za-z].)(?![A-Za-z^])", "sharp "),
}
# Scripts that put no space between words, and Korean, which joins particles to them.
_UNSPACED = (
    *("CJK", "HIRAGANA", "KATAKANA", "IDEOGRAPHIC", "HANGUL", "BOPOMOFO"),
    *("THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN"),
)
# Vowel points, which most writers leave out, and marks that only steer the display.
_OPTIONAL_MARKS = ("ARABIC", "HEBREW", "VARIATION", "COMBINING")


def searchable(text: str) -> str:
    """Case and accents folded, and each run of an unspaced script cut into overlapping pairs."""
    for symbol, (pattern, spelled) in _LANGUAGES.items():
        text = re.sub(pattern, spelled, text, flags=re.ASCII) if symbol in text else text
    return text.lower() if text.isascii() else _NOT_ASCII.sub(_fold_run, text).lower()


def words_of(text: str) -> list[str]:
    return _WORD.findall(searchable(text))


def name_key(name: str) -> str:
    """A name apart from its case, accents and punctuation."""
    return " ".join(words_of(spell_symbols(name)))


@lru_cache(maxsize=8192)
def is_unspaced(character: str) -> bool:
    is_letter = unicodedata.category(character) not in ("Nd", "Po", "Zs")
    return is_letter and unicodedata.name(character, "").startswith(_UNSPACED)


def _fold_run(found: re.Match[str]) -> str:
    return _fold_word(found[0]) if len(found[0]) < 24 else _fold(found[0])


def _fold(run: str) -> str:
    letters = "".join(map(_letter, unaccented(run)))
    parts = ((unspaced, "".join(part)) for unspaced, part in groupby(letters, is_unspaced))
    return "".join(_pairs(part) if unspaced else part for unspaced, part in parts)


_fold_word = lru_cache(maxsize=16384)(_fold)


@lru_cache(maxsize=8192)
def _letter(character: str) -> str:
    category = unicodedata.category(character)
    if category == "Cf":  # Soft hyphens and joiners stand inside a word.
        return " " if character == "\u200b" else ""
    is_mark = category[0] == "M" or character == "\u0640"  # The tatweel only stretches a word.
    if is_mark and unicodedata.name(character, "").startswith(_OPTIONAL_MARKS):
        return ""
    return character if category[0] in "LMN" else " "


def _pairs(run: str) -> str:
    """The last character stands alone too, so that every character starts some word."""
    return f" {' '.join([*map(''.join, pairwise(run)), run[-1]])} "
