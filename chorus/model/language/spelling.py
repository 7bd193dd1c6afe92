"""List the words that a misspelled word may have been meant as.

The index tries them when a word of the question is in no note.
"""

from chorus.model.language.words import is_unspaced

_SHORTEST, _LONGEST = 4, 24


def may_be_a_typo(word: str) -> bool:
    """Whether to try correcting a word. Numbers, ids and short words are taken as typed."""
    return _SHORTEST <= len(word) <= _LONGEST and word.isalpha() and not is_unspaced(word[0])


def typos_of(word: str) -> list[str]:
    """The words that are one swapped, missing, extra or wrong letter away, likeliest first."""
    cuts = [(word[:at], word[at:]) for at in range(len(word) + 1)]
    letters = _alphabet(word)
    near = [a + b[1] + b[0] + b[2:] for a, b in cuts if len(b) > 1]
    near += [a + letter + b for a, b in cuts[1:] for letter in letters]
    if len(word) > _SHORTEST:
        near += [a + b[1:] for a, b in cuts if b]
        near += [a + letter + b[1:] for a, b in cuts if b for letter in letters]
    return [other for other in dict.fromkeys(near) if other != word]


def _alphabet(word: str) -> list[str]:
    """The lower-case letters of the word's script, which Unicode keeps close together."""
    block = ord(max(word)) & ~0x7F
    letters = map(chr, range(block, block + 0x80))
    return [letter for letter in letters if letter.isalpha() and not letter.isupper()]
