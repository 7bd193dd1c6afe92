"""List the words that a misspelled word may have been meant as.

The index tries them when a word of the question is in no note. This needs only the word and its
alphabet; `index/terms.py` in the adapters looks up which of the results the notes have.
"""

from chorus.model.language.words import is_unspaced

_SHORTEST, _LONGEST = 4, 24  # letters in a word that may be corrected


def may_be_a_typo(word: str) -> bool:
    """Whether to try correcting a word. Numbers, ids and short words are taken as typed."""
    return _SHORTEST <= len(word) <= _LONGEST and word.isalpha() and not is_unspaced(word[0])


def typos_of(word: str) -> list[str]:
    """The words that are one swapped, missing, extra or wrong letter away, likeliest first."""
    cuts = [(word[:at], word[at:]) for at in range(len(word) + 1)]
    letters = _alphabet(word)
    swapped = [left + right[1] + right[0] + right[2:] for left, right in cuts if len(right) > 1]
    inserted = [left + letter + right for left, right in cuts[1:] for letter in letters]
    variants = swapped + inserted
    if len(word) > _SHORTEST:
        around_a_letter = [(left, right[1:]) for left, right in cuts if right]
        deleted = [left + right for left, right in around_a_letter]
        replaced = [left + letter + right for left, right in around_a_letter for letter in letters]
        variants += deleted + replaced
    return [variant for variant in dict.fromkeys(variants) if variant != word]


def _alphabet(word: str) -> list[str]:
    """The lower-case letters of the word's script, which Unicode keeps close together."""
    block_start = ord(max(word)) // 128 * 128
    letters = map(chr, range(block_start, block_start + 128))
    return [letter for letter in letters if letter.isalpha() and not letter.isupper()]
