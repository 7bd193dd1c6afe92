"""Tell a randomly generated value, which may be a secret, from a word, a name or code.

`values.py` asks this about the value after a label such as `password`.

A name such as `k8s-db-creds-v2` mixes letters and digits just as a password does. What sets it
apart is that it is made of a few pieces, and that those are spelled like words.

A part is what stands between separators such as `-`. A piece is smaller: a run of digits, a word
that ends where the case changes, or one symbol. Unless its parts settle the matter, we estimate how
many bits it takes to describe the value, once as a name and once as random characters. It is
"noise" if the name takes more, by a margin that depends on its length.
"""

import math
import re
from itertools import pairwise

from chorus import lazy

# For each letter, those that often follow it in English words and in programs.
_FOLLOWERS = {
    "a": "bcdfgiklmnprstuvwxy", "b": "aceilorsuy", "c": "acehiklorstuy", "d": "abdeilnorstu",
    "e": "abcdefgilmnopqrstvwxy", "f": "aefilorstuy", "g": "aeghilmnorsu", "h": "aeiortu",
    "i": "abcdefglmnoprstvxz", "j": "aeosu", "k": "aeilos", "l": "acdeilopstuy", "m": "abeimopsu",
    "n": "acdefgiklnopstuv", "o": "abcdfgiklmnoprstuvwx", "p": "aehiloprstuy", "q": "u",
    "r": "acdefgiklmnoprstuvy", "s": "acdefhiklmopstuwy", "t": "acdefhilmoprstuwy",
    "u": "abcdefgilmnoprst", "v": "aeio", "w": "aehinors", "x": "ceipt", "y": "imnpst",
    "z": "aeiou",
}  # fmt: skip

# How surprising each thing is in a name, in bits.
_FIRST_LETTER = 4.4
_COMMON_PAIR = 3.3
_RARE_PAIR = 8.0
_DIGIT = 3.3
_JOINT = 3.5  # where the case changes, or letters meet digits
_SHORT_PIECE = 2.5  # one or two letters on their own
_SEPARATOR = 3.0
_CODE_SYMBOL = 8.0
_OTHER_SYMBOL = 12.0

_SEPARATORS = "-_/.:"
_CODE_SYMBOLS = "()[]{}<>$'\",=\\"
_PIECE = lazy.pattern(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+|.")
_WORD = lazy.pattern(r"(?:[A-Z]?[a-z]{4,}|[A-Z][a-z]{3}|[A-Z]{4,})[0-9]*")
# A short part of a name, such as k8s, v2a, SHA256, OAuth2 or Ed25519.
_ABBREVIATION = lazy.pattern(
    r"[0-9]*(?:[A-Z]{0,2}[a-z]{1,6}|[A-Z]{1,6})(?:[0-9]+[A-Za-z]?)?|[0-9]+"
)
# The same in camel case, where a run of capitals is too weak a sign.
_HUMP = lazy.pattern(r"[A-Za-z](?:[a-z]{1,4}[0-9]*|[0-9]+[a-z]?)|OAuth2?|[A-Z]{2,4}[0-9]+")
_LICENCE_KEY = lazy.pattern(r"[A-Z0-9]{4,6}(?:-[A-Z0-9]{4,6}){3,}")
_SCRAMBLED_CASE = lazy.pattern(r"[a-z][A-Z]+[a-z]?[A-Z]|[0-9][a-z][A-Z]")
_LONG_PART = 12  # characters from which one part, or a plain number, can be a secret by itself


def looks_random(value: str) -> bool:
    """Return whether a value of printable ASCII seems to come from a random generator."""
    parts = [part for part in re.split(f"[{_SEPARATORS}]", value.lstrip("@$")) if part]
    if _LICENCE_KEY.fullmatch(value):
        return _is_noise("".join(parts))
    if len(parts) > 1 and all(part.isalnum() for part in parts):
        if any(map(_is_long_noise, parts)):
            return True
        has_a_word = any(map(_is_word, parts))
        if has_a_word and not any(map(_SCRAMBLED_CASE.search, parts)):
            return False
        if _are_groups(parts):
            return _is_noise("".join(parts))
        if all(map(_ABBREVIATION.fullmatch, parts)):
            return False
    return _is_noise(value)


def _is_long_noise(part: str) -> bool:
    return len(part) >= _LONG_PART and not part.isdigit() and _is_noise(part)


def _is_word(part: str) -> bool:
    """Return whether a part is spelled like a word, which digits may follow."""
    letters = part.rstrip("0123456789").lower()
    may_be_hexadecimal = not letters.strip("abcdef")
    if not _WORD.fullmatch(part) or may_be_hexadecimal:
        return False
    return _rare_pairs(letters) <= len(letters) // 6


def _rare_pairs(text: str) -> int:
    """Count the neighbouring letters that seldom follow each other in words."""
    pairs = pairwise(text.lower())
    return sum(a.isalpha() and b.isalpha() and b not in _FOLLOWERS[a] for a, b in pairs)


def _are_groups(parts: list[str]) -> bool:
    """Return whether the parts all have one length, as some generators cut a password."""
    return len(parts) >= 3 and len(parts[0]) >= 4 and len(set(map(len, parts))) == 1


def _is_noise(value: str) -> bool:
    """Return whether the value is less likely as a name than as characters drawn at random."""
    if value.isdigit():
        return len(value) >= _LONG_PART
    if not value.islower() and not value.isupper() and _is_camel_case(value):
        return False
    # A short value gives little evidence, and many short words are unusual.
    margin = max(0, 16 - len(value)) * 2.5 - 4
    return _bits_as_name(value) > _bits_as_random(value) + margin


def _is_camel_case(value: str) -> bool:
    """Return whether it is words and abbreviations, each begun by a capital: K8sDbCredsV2."""
    parts = re.split(r"(?<=[a-z0-9])(?=[A-Z])", value)
    if not all(_is_word(part) or _HUMP.fullmatch(part) for part in parts):
        return False
    return any(map(_is_word, parts)) or sum(map(_rare_pairs, parts)) <= 1


def _bits_as_random(value: str) -> float:
    return len(value) * math.log2(_alphabet_size(value))


def _alphabet_size(value: str) -> int:
    if re.fullmatch(r"[0-9a-f-]+|[0-9A-F-]+", value):
        return 16
    sizes = {"[a-z]": 26, "[A-Z]": 26, "[0-9]": 10, "[^a-zA-Z0-9]": 2}
    return sum(size for kind, size in sizes.items() if re.search(kind, value))


def _bits_as_name(value: str) -> float:
    """Return how surprising the value would be as a name, in bits."""
    pieces = _PIECE.findall(value)
    joints = sum(a.isalnum() and b.isalnum() for a, b in pairwise(pieces))
    return joints * _JOINT + sum(map(_bits_of_piece, pieces))


def _bits_of_piece(piece: str) -> float:
    if piece.isdigit():
        return len(piece) * _DIGIT
    if piece.isalpha():
        pairs = pairwise(piece.lower())
        spelling = sum(_COMMON_PAIR if b in _FOLLOWERS[a] else _RARE_PAIR for a, b in pairs)
        return _FIRST_LETTER + spelling + (_SHORT_PIECE if len(piece) <= 2 else 0)
    if piece in _SEPARATORS:
        return _SEPARATOR
    return _CODE_SYMBOL if piece in _CODE_SYMBOLS else _OTHER_SYMBOL
