"""What a stemmer does not know about English."""

STOP_WORDS = frozenset(
    """
    a about after again all also am an and any anyone anything are aren as at be because been
    before being both but by can could couldn d did didn do does doesn doing don during each
    either ever for from had hadn has hasn have haven having he her here hers herself him himself
    his how i if in into is isn it its itself just ll m many me might much must my myself no nor
    not of on onto or other our ours ourselves please re s shall she should shouldn so some
    someone something such t than that the their theirs them themselves then there these they
    this those through to too upon us ve very was wasn we were weren what when where whether
    which while who whom whose why will with would wouldn you your yours yourself
    """.split()  # noqa: SIM905
)

# Beside a period, these ask for all of it: "what happened last week?"
EVENT_WORDS = frozenset({"done", "going", "happen", "happened", "happening", "new", "up"})

_IRREGULAR = """
    become became, begin began begun, break broke broken, bring brought, build built, buy bought,
    catch caught, choose chose chosen, come came, deal dealt, draw drew drawn, drink drank drunk,
    drive drove driven, eat ate eaten, fall fell fallen, feed fed, feel felt, fight fought,
    find found, fly flew flown, forbid forbade forbidden, forget forgot forgotten,
    freeze froze frozen, get got gotten, give gave given, go went gone goes, grow grew grown,
    hang hung, hear heard, hide hid hidden, hold held, keep kept, know knew known, lead led,
    learn learnt, leave left, lend lent, lose lost, make made, mean meant, meet met, pay paid,
    rebuild rebuilt, rewrite rewrote rewritten, ride rode ridden, rise risen, run ran, say said,
    see saw seen, seek sought, sell sold, send sent, shoot shot, show shown, sing sang sung,
    sit sat, sleep slept, speak spoke spoken, spend spent, stand stood, steal stole stolen,
    stick stuck, swim swam swum, take took taken, teach taught, tell told, think thought,
    throw threw thrown, understand understood, wake woke woken, wear wore worn, win won,
    withdraw withdrew withdrawn, write wrote written, child children, person people, man men,
    woman women, foot feet, tooth teeth, mouse mice, wife wives, knife knives, shelf shelves,
    index indices, analysis analyses, criterion criteria, decide decision
"""
_FORMS = {word: forms for forms in map(str.split, _IRREGULAR.split(",")) for word in forms}


def forms_of(word: str) -> tuple[str, ...]:
    """The word, then the forms of it that share no stem with it: buy, bought."""
    return (word, *(form for form in _FORMS.get(word, ()) if form != word))
