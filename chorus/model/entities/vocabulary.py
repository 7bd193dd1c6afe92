"""Word lists for deciding whether two names mean one entity. Search has its own, in `language`.

Some words can be ignored, such as `Dr` and `Inc`. Others make two names differ, such as `not`.
"""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _pairs(text: str) -> dict[str, str]:
    return dict(pair.split("=") for pair in text.split())


# Fillers and articles are left out when names are compared.
FILLERS = _words("the of and for")
ARTICLES = _words("a an")
# After one of these, "a" is a label and not an article, as in "Plan A review".
TAKE_A_LABEL = _words("plan series team option phase type class group model project tier track")
# Titles before a person's name, which can be ignored.
HONORIFICS = _words(
    "mr mrs ms miss mx dr doctor prof professor sir dame rev reverend hon capt captain "
    "herr frau mme mlle madame monsieur senor senora sra dott ing"
)
# Two of these may mean two people of one surname: Mr and Mrs Okafor.
GENDERED = _words("mr mrs ms miss herr frau mme mlle madame monsieur senor senora sra")
# Titles after a person's name, which can be ignored too.
POST_NOMINALS = _words("phd md esq mba cpa dds obe mbe san sama sensei")
# These can be ignored at the end of a company's name, and the leading ones at its start.
LEGAL_FORMS = _words(
    "inc incorporated corp corporation co company llc llp lp ltd limited plc gmbh mbh ag kg ug se "
    "sa sas sarl srl spa sl bv nv ab as asa aps oy oyj pty pte pvt kk ltda"
)
LEADING_LEGAL_FORMS = _words("ооо зао оао пао ао тов pt")
# A pattern for the legal forms and titles that scripts without spaces join to the name.
ATTACHED = (
    r"株式会社|有限会社|合同会社|股份有限公司|有限责任公司|有限公司|주식회사"
    r"|(?:さん|様|先生|女士|님)$"
)
# For each kind of note, the words that add nothing to its name: "Project Atlas" is "Atlas".
KIND_WORDS = {
    "project": _words("project"),
    "meeting": _words("meeting note with"),
    "decision": _words("decision"),
    "area": _words("area"),
}

# With one of these, word order is meaning: "Python to Go" is not "Go to Python".
DIRECTIONS = _words("to from over into before after instead than not under via by")
# Names that differ in one of these are different, however alike the rest.
CONTRASTS = _words("no not non never without anti jr sr plus sharp")

# In these two, the word before each `=` is replaced by the one after it, so both compare as equal.
SPELLED_OUT = _pairs(
    "intl=international natl=national mfg=manufacturing mgmt=management dept=department "
    "govt=government univ=university assn=association assoc=association bros=brothers "
    "inst=institute svc=service svcs=services ctr=center centre=center grp=group mtg=meeting "
    "mktg=marketing labs=laboratories lab=laboratory st=saint mt=mount versus=vs "
    "junior=jr senior=sr programme=program catalogue=catalog licence=license"
)
NUMBERS = _pairs(
    "one=1 two=2 three=3 four=4 five=5 six=6 seven=7 eight=8 nine=9 ten=10 eleven=11 twelve=12 "
    "first=1 second=2 third=3 fourth=4 fifth=5 ii=2 iii=3 iv=4 vii=7 viii=8"
)
