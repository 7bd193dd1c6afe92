"""Recognize everyday English words, such as "fix" or "file", that say little about a subject.

Search gives them less weight, so that a prompt does not match a note on such words alone. The stop
words of `word_lists.py`, by contrast, are left out of a question.
"""

from chorus.model.language.word_lists import ENGLISH_STOP_WORDS

# People say these whatever the subject. In a small vault they would pass for rare.
_EVERYDAY_WORDS = frozenset(
    """
    above across actually add ahead almost along already always amend another anymore anyway
    approach argument around ask away back bad below best better between big bit branch break broke
    broken bug build call case change check class clean clear clearer close code come command
    comment commit conflict constant continue convert copy correct create current debug delete
    detail diff difference different directory done double down draft easy edge edit else empty end
    enough error even every everything example exist existing expect extract fail failing failure
    far feature few file final find fine finish first fix folder follow format function generate get
    give go good got great handle happen hello help helper here hey hi idea implement import improve
    input inside instead investigate issue keep last later leave left let like line little long look
    loop lot main make may maybe mean meant merge message method mind missing mistake module more
    most move name need never new next nice nothing now number off often ok okay old once one only
    open option order out output over own part pass per pick place plan print probably problem pull
    push put quick quite rather read ready real really reason rebase refactor remove rename replace
    repo request resolve rest result return revert review right run same script second see seem
    separate set several short simple simpler simplify since small sorry split squash stack start
    step still stop string stuff sure syntax take task test text thank thanks thing three time today
    together touch trace try turn two type typo under understand undo unit until unused up update
    use value variable version wait want way well whole within without work write wrong yes yet
    """.split()  # noqa: SIM905
)
EVERYDAY_WEIGHT = 0.4  # where any other word weighs 1
_ENDINGS = ("s", "es", "d", "ed", "ing")


def is_everyday(word: str) -> bool:
    """Whether a word is a small number, a stop word, or a form of an everyday word."""
    roots = {word.removesuffix(ending) for ending in _ENDINGS}
    if word.endswith("ing"):
        roots |= {f"{word[:-3]}e", word[:-4]}  # "make" for "making", and "run" for "running"
    is_small_number = word.isdigit() and len(word) < 3
    return is_small_number or word in ENGLISH_STOP_WORDS or not _EVERYDAY_WORDS.isdisjoint(roots)
