"""List the lint rules with their severities, and read the settings by which a group changes those.

By default, what can hurt the group is an error, and the rest is a warning. The checks themselves
are in the other files of this folder, which all report a broken rule as the `Fault` defined here.
"""

from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import NamedTuple

from chorus.errors import ConfigError
from chorus.model.jsonfile import lower_keys
from chorus.model.text import fold
from chorus_routing import GROUP_ROUTING, Routes

ERROR, WARNING, OFF = "error", "warning", "off"

# For each rule's name, its default severity and what it reports. Schema 4 is an older layout of
# the vault, whose files `chorus migrate` moves.
RULES = {
    "missing-author": (ERROR, "An agent-written note names no member"),
    "missing-field": (WARNING, "An agent-written note lacks a property that its route requires"),
    "invalid-frontmatter": (ERROR, "Unreadable frontmatter; on people's own notes a warning"),
    "unrouted": (ERROR, "An agent-written note lies where no route leads"),
    "retired-path": (ERROR, "A file at a schema-4 path"),
    "conflict-marker": (ERROR, "Git conflict markers outside a code block"),
    "open-conflict": (WARNING, "A disagreement that nobody has settled"),
    "statements-disagree": (WARNING, "Two standing statements of a note give different values"),
    "duplicate-heading": (WARNING, "A second Agent Log heading"),
    "unattributed-line": (WARNING, "A line in a shared log that names no member"),
    "unknown-member": (WARNING, "A note or a line in the name of someone who is not a member"),
    "broken-link": (WARNING, "A link that Obsidian cannot follow"),
    "duplicate-entity": (WARNING, "Two notes for one entity"),
    "unportable-name": (ERROR, "A name that Windows or macOS cannot check out"),
    "secret": (ERROR, "A credential"),
    "over-limit": (WARNING, "A note or a frontmatter past a limit of size"),
    "unreadable": (WARNING, "A note that is not UTF-8, or cannot be opened"),
    "invalid-routing": (ERROR, "The group's routing file or the marker cannot be used"),
    "foreign-namespace": (ERROR, "A commit changes another member's own files"),
    "forged-author": (ERROR, "A commit adds a note or a line in another member's name"),
    "dropped-work": (ERROR, "A merge left out one side's changes; a warning once they are back"),
    "unknown-identity": (WARNING, "A commit under an email that is not its member's"),
    "wrong-signature": (ERROR, "A commit in a member's name that another key signed"),
    "unsigned-key-change": (ERROR, "A change of signing keys that no verified member signed"),
    "unverified-commit": (WARNING, "An unsigned commit; an error if the group requires signatures"),
}  # fmt: skip


@dataclass(frozen=True)
class Finding:
    """A finding is one broken rule, with its place and its fix."""

    rule: str
    severity: str
    path: str
    line: int
    message: str
    fix: str


class Fault(NamedTuple):
    """A fault is a broken rule as a check reports it, before `Tuning` gives it a severity.

    A `mild` one is by default only a warning.
    """

    rule: str
    path: str
    line: int
    message: str
    fix: str
    mild: bool = False
    target: str = ""  # of a broken link


class Tuning(NamedTuple):
    """This holds the `lint` settings of the group's routing file. `docs/ci.md` shows their use."""

    severities: dict[str, str]  # by rule, the severity that replaces its default
    ignored: list[str]  # folders and path patterns in which nothing is reported
    # The members who serve their clone over REST. They commit what others wrote, so their commits
    # are not checked for authorship.
    hosts: list[str]
    requires_signatures: bool = False  # It makes `unverified-commit` an error by default.

    def finding(self, fault: Fault) -> Finding | None:
        """Give a fault its severity, or return None if the group ignores it."""
        default = WARNING if fault.mild else RULES[fault.rule][0]
        if self.requires_signatures and fault.rule == "unverified-commit":
            default = ERROR
        severity = self.severities.get(fault.rule, default)
        path = fold(fault.path)
        is_ignored = any(fnmatchcase(path, p) or path.startswith(f"{p}/") for p in self.ignored)
        if severity == OFF or is_ignored:
            return None
        return Finding(fault.rule, severity, fault.path, fault.line, fault.message, fault.fix)


def read_tuning(routes: Routes) -> Tuning:
    """Read and check the `lint` settings of the group's routing file.

    They look like this:

        {"rules": {"broken-link": "off"}, "ignore": ["archive", "drafts/*.md"],
         "hosts": ["alice"], "require_signatures": true}
    """
    where = f'"lint" in {GROUP_ROUTING}'
    settings = lower_keys(routes.settings.get("lint") or {}, where)
    given = lower_keys(settings.get("rules") or {}, f'"rules" of {where}')
    severities = {rule: str(severity).strip().lower() for rule, severity in given.items()}
    for rule, severity in severities.items():
        if rule not in RULES or severity not in (ERROR, WARNING, OFF):
            raise ConfigError(
                f'{where} sets "{rule[:80]}" to "{severity[:80]}". '
                "Set a rule's name to error, warning or off."
            )
    ignored = [pattern.replace("\\", "/").strip("/") for pattern in _texts(settings.get("ignore"))]
    required = str(settings.get("require_signatures", False)).strip().lower()
    if required not in ("true", "false"):
        raise ConfigError(f'"require_signatures" of {where} must be true or false. Correct it.')
    return Tuning(severities, ignored, _texts(settings.get("hosts")), required == "true")


def _texts(value: object) -> list[str]:
    return [fold(str(item)) for item in (value if isinstance(value, list) else [value]) if item]
