"""Word lists for reading a question: stop words in several languages, and irregular forms.

Search leaves out stop words such as "the", and uses the English forms to find "bought" for "buy".
`other_stop_words` guesses a question's language, to choose its list. Words that stay in a question
but weigh less are in `everyday.py`.
"""

from collections.abc import Iterator, Sequence
from functools import cache

from chorus.model.language.words import words_of

ENGLISH_STOP_WORDS = frozenset(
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

# These only frame a request, unless they are all that it has: "summarize what Bob said about X".
REQUEST_WORDS = frozenset(
    """
    according describe discuss discussed discussing discussion explain kind know likely list
    mention mentioned opinion regard regarding remember remind said say show sort summarise
    summarize summary talk talked talking tell think thought
    """.split()  # noqa: SIM905
)

# With a period of time, these ask for everything in it: "what happened last week?"
EVENT_WORDS = frozenset(
    """
    change changed changes done going happen happened happening new news up update updated updates
    """.split()  # noqa: SIM905
)

# The question words and commonest small words of other languages. A question word is rare in
# notes, so it would otherwise weigh a lot. A language that has no list here still works.
_OTHER_STOP_WORDS = (
    # German
    """
    ab aber als am an auch auf aus bei beim bis damit dann darf das dass dem den denn der deren
    des dessen die diese diesem diesen dieser dieses doch dort du durch ein eine einem einen einer
    eines er es etwas fur gab gegen gibt haben hat hatte hatten hier ich ihm ihn ihr ihre ihrem
    ihren ihrer ihres im in ins ist jemand kann kein keine konnen konnte man manche mir mit muss
    mussen nach nicht noch nur ob oder ohne schon sehr sein seine seinem seinen seiner seines seit
    sich sie sind soll sollen sollte uber um und uns unser unsere unserem unseren unserer unter
    viel viele vielen vom von vor wann war waren warum was weil welche welchem welchen welcher
    welches wem wen wenn wer werden weshalb wessen wie wieder wieso wir wird wo wobei wodurch
    wofur wogegen woher wohin womit wonach woran worauf woraus worden worin woruber worum wovon
    wozu wurde wurden zu zum zur zwischen
    """,
    # Spanish
    """
    a al algo algun alguna algunas algunos como con cual cuales cuando cuanta cuantas cuanto
    cuantos de del desde donde durante el ella ellos en entre era eran es esa ese eso esta estaba
    estan estas este esto estos fue fuera fueron ha habia hacia han hasta hay la las le les lo los
    mas me muy no nos nuestra nuestras nuestro nuestros o para pero por puede pueden que quien
    quienes se segun ser si sido sin sobre son su sus tambien tenia tiene tienen un una unas unos
    y ya
    """,
    # French
    """
    a au aux avec avons c ce ces cette combien comment d dans de des du elle en est et etait il
    ils l la le lequel les leur n ne nos notre nous on ont ou par pas pour pourquoi qu quand que
    quel quelle quelles quels qui quoi s sa se ses son sont sur t un une y
    """,
    # Portuguese
    """
    a ao as com como da das de do dos e em era foi foram ha na nas no nos nossa nosso o onde os ou
    para pela pelo por porque quais qual quando quantas quanto quantos que quem sao se seu sua tem
    um uma
    """,
    # Italian
    """
    a abbiamo al alla che chi come con cosa da dal dei del della delle di dove e era gli ha hanno
    i il in l la le lo nel nella non nostra nostro per perche qual quale quali quando quante
    quanti quanto si sono su un una
    """,
    # Dutch
    """
    aan bij dat de die dit een en er hebben heeft het hoe hoeveel in is met naar niet of om ons
    onze op te van voor waar waarom wanneer was wat we welk welke werd wie wij worden wordt zijn
    """,
    # Turkish
    """
    ama bazi ben bir biz bizim bu bunu bunun cok da daha de den en gibi gore hakkinda hangi
    hangileri hangisi hangisidir hem her icin ile ise kac kactir kadar ki kim kimden kimdi kimdir
    kime kimi kimin kimler kimlerdir mi midir miydi mu mudur nasil ne neden nedir neler nelerdi
    nelerdir nerede nerededir nereden neredeydi neresi neresidir neresiydi nereye neydi neye neyi
    neyin neyle nicin nin niye olan olarak oldu oldugu olmak olmustur olur onun su tarafindan var
    vardi vardir ve veya ya zaman
    """,
    # Russian
    """
    а будет бы был была были было быть в во вы где да для до его ее если есть еще же за зачем и из
    или им их к как какая какие каким какими каких каков какова каково каковы какого какое какой
    каком какому какую кем когда кого кому который кто куда ли между мне многие может можно мы на
    над нас наш наша нашего нашей нашем наши не некоторые ним них но о об около он она они оно от
    откуда перед по под после почему при с свое своего своей свои своих себя сколько со также то
    того тот у уже чего чей чем чему через что чтобы чье чьи чья эта эти этих это этого этой этом
    этот я является являются
    """,
    # Hindi
    """
    इस उस एक और कब कर करता करने कहाँ कहां का कि कितना कितनी कितने किन किया किस किसका किसकी किसके
    किसको किसने किसे की के कैसे को कौन क्या क्यों गई गए गया जाता जाती जाते जो था थी थे द्वारा ने
    पर में यह या लिए वह सा सी से हुआ हुई है हैं हो होता
    """,
    # Arabic
    """
    أن أو أي أين إلى التي الذي الذين به بها بم تم ذلك على عن في فيه فيها كان كانت كم كيف لا لم
    لماذا ما ماذا ماهو ماهي متى مع من هذا هذه هل هم هو هي يتم يمكن
    """,
    # Chinese, in the pairs of characters that it is cut into
    "什么 是什 么时 哪个 哪些 哪里 多少 如何 怎么 为什 是谁 我们",
)

# Commas separate the groups. A search for one word of a group also finds the others.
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
    index indices, analysis analyses, criterion criteria, decide decision,
    own owner, pay payment, choose choice
"""


@cache
def _irregular_forms() -> dict[str, list[str]]:
    forms: dict[str, list[str]] = {}
    for group in map(str.split, _IRREGULAR.split(",")):
        for word in group:
            forms[word] = forms.get(word, []) + group
    return forms


def forms_of(word: str) -> tuple[str, ...]:
    """Return the word followed by its irregular forms: `("buy", "bought")` for `buy`."""
    forms = _irregular_forms()
    base = word if word in forms else word.removesuffix("s")
    return tuple(dict.fromkeys([word, *forms.get(base, ())]))


def other_stop_words(words: Sequence[str], *, has_accents: bool = False) -> frozenset[str] | None:
    """The stop words for a question that is not in English, or None if it seems to be English.

    The language whose list has most of the words is taken. The set is empty for a question in
    another script that fits no list. `has_accents` says that the words had accents before
    `words_of` removed them.
    """

    def count_in(stop_words: frozenset[str]) -> int:
        return sum(word in stop_words for word in words)

    english_count = count_in(ENGLISH_STOP_WORDS)
    is_ascii = all(map(str.isascii, words))
    best_list = max(_other_lists(only_ascii=is_ascii), key=count_in)
    other_count = count_in(best_list)
    # One such word may well be English too: "die cast", "LA office".
    is_clearly_foreign = other_count > 1 or has_accents or not is_ascii
    if other_count > english_count and is_clearly_foreign:
        return best_list
    if is_ascii or english_count > 0:
        return None
    return frozenset()


def _other_lists(*, only_ascii: bool) -> Iterator[frozenset[str]]:
    """Yield the stop words of each other language, folded as a question's words are."""
    for text in _OTHER_STOP_WORDS:
        if text.isascii():
            yield frozenset(text.split())
        elif not only_ascii:
            yield frozenset(words_of(text))
