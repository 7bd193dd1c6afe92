"""Merges a passage that both sides edited, word by word.

It is the last thing tried before a line, a table cell or a property becomes a conflict.
"""

from chorus import lazy
from chorus.model.merge.diff import diff, regions
from chorus.model.merge.sides import changed, is_disputed

# Scripts that put no spaces between words. Each of their characters counts as a word.
UNSPACED = "\u0e00-\u0eff\u1780-\u17ff\u3000-\u30ff\u3400-\u9fff\uff00-\uffef"

# A word is whatever stands between spaces, so a date or an address is never blended. Each comes
# with the space before it, and an empty word at the end carries the last space.
_SPACED_WORD = lazy.pattern(rf"\s*+(?:[{UNSPACED}]|[^\s{UNSPACED}]+|\Z)")


def merge_words(base: str, first: str, second: str) -> str | None:
    """Both sides' changes, or None if they changed the same words or words next to each other.

    Spaces and line breaks merge apart from the words, so rewrapping collides with nothing.
    """
    spaced = [_spaced_words(text) for text in (base, first, second)]
    words = [[word.lstrip() for word in version] for version in spaced]
    hunks = diff(words[0], words[1]), diff(words[0], words[2])
    merged: list[str] = []
    for region in regions(words, hunks, touching=True):
        # A region is one slice each of the base and of both sides.
        old, ours, theirs = (version[part] for version, part in zip(words, region, strict=True))
        typed = [version[part] for version, part in zip(spaced, region, strict=True)]
        if is_disputed(old, ours, theirs):
            return None
        if ours == old and theirs == old:  # At most the spaces differ.
            merged += map(changed, *typed)
        else:
            merged += typed[2] if ours == old else typed[1]
    return "".join(merged)


def _spaced_words(text: str) -> list[str]:
    found = _SPACED_WORD.findall(text)
    return found[:-1] if len(found) > 1 and not found[-2].strip() else found
