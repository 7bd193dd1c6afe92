"""Check a vault against the lint rules, for `chorus lint`. It needs no member and only reads.

The checks in `files.py`, `notes.py` and `audit.py` yield a `Fault` for each broken rule. The
group's lint settings, a `Tuning`, then drop it or give it a severity, which makes it a `Finding`.
"""

import posixpath
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass

from chorus.errors import ConfigError, NotFound, NoVault
from chorus.model.markdown.links import wikilink
from chorus.model.note import Note
from chorus.model.paths import MARKER, is_hidden, is_note
from chorus.model.text import fold
from chorus.ops.check.lint.audit import commit_faults
from chorus.ops.check.lint.duplicates import Duplicates
from chorus.ops.check.lint.files import content_faults, name_faults
from chorus.ops.check.lint.notes import note_faults
from chorus.ops.check.lint.rules import ERROR, Fault, Finding, Tuning, read_tuning
from chorus.ops.operation import Effect, VaultOperation
from chorus.ops.result import Result
from chorus.system import quoted
from chorus.vault import Vault, gate
from chorus.vault.survey import Survey
from chorus_routing import GROUP_ROUTING, Routes


@dataclass(frozen=True)
class Linted(Result):
    findings: tuple[Finding, ...]
    errors: int
    warnings: int
    passed: bool


@dataclass(frozen=True)
class LintOperation(VaultOperation[Linted]):
    """Check the vault, or one `path` in it, and audit a range of `commits`."""

    effect = Effect.READS

    path: str = ""
    _: KW_ONLY
    commits: str | None = None
    strict: bool = False

    def run(self, vault: Vault) -> Linted:
        within = posixpath.normpath(f"/{self.path}").strip("/")
        if within and not self.commits:  # A commit may have deleted it.
            _require_path(vault, within)
        tuning, faults = _settings(vault)
        if self.commits:
            faults += commit_faults(vault, self.commits, tuning)
        faults += _vault_faults(Survey(vault))
        if within:
            prefix = fold(f"{within}/")
            faults = [fault for fault in faults if fold(f"{fault.path}/").startswith(prefix)]
        findings = [finding for fault in faults if (finding := tuning.finding(fault))]
        findings.sort(key=lambda finding: (finding.path, finding.line))
        errors = [finding for finding in findings if finding.severity == ERROR]
        failing = findings if self.strict else errors
        return Linted(tuple(findings), len(errors), len(findings) - len(errors), passed=not failing)


def _require_path(vault: Vault, path: str) -> None:
    """Refuse a path that names nothing, for which lint would find no fault."""
    folder, _, name = path.rpartition("/")
    if is_hidden(path):
        return
    if fold(name) not in (fold(each.rstrip("/")) for each in vault.store.names(folder)):
        raise NotFound(
            f"The vault has no file or folder {path[:200]!r}. "
            "Give its path from the vault's root, with `.md` for a note."
        )


def _settings(vault: Vault) -> tuple[Tuning, list[Fault]]:
    """Return the group's lint settings, and the faults in the routing file and the marker.

    Settings that cannot be read do not stop lint, which goes on with the built-in ones.
    """
    tuning, faults = Tuning({}, [], []), []
    try:
        routes = vault.routes
    except ConfigError as error:
        vault.rules.routes = routes = Routes()
        faults.append(_invalid(GROUP_ROUTING, error.message))
    try:
        tuning = read_tuning(routes)
    except ConfigError as error:
        faults.append(_invalid(GROUP_ROUTING, error.message))
    for route, other in routes.overlaps():
        faults.append(_invalid(GROUP_ROUTING, f"The kinds {route.kind} and {other.kind} overlap."))
    try:
        # Reading this checks the marker and its time zone.
        vault.marker.zone  # noqa: B018
    except NoVault:
        raise
    except ConfigError as error:
        faults.append(_invalid(MARKER, error.message))
    return tuning, faults


def _invalid(path: str, message: str) -> Fault:
    return Fault("invalid-routing", path, 1, message, "Every member's writes depend on this file.")


def _vault_faults(survey: Survey) -> Iterator[Fault]:
    """Check every file's name and content, and then look for duplicates among the notes."""
    yield from name_faults(survey)
    duplicates = Duplicates(survey)
    faults: list[Fault] = []
    named: dict[str, set[str]] = defaultdict(set)  # the paths under each title and alias
    for path, data in survey.files("Checking", notes_only=False):
        yield from content_faults(path, data)
        if is_note(path) and isinstance(data, bytes):
            note = Note.decode(path, data)
            faults += note_faults(survey, note)
            duplicates.add(note)
            for name in (note.title, *note.aliases):
                named[fold(name)].add(path)
    yield from (_with_suggested_link(fault, named) for fault in faults)
    for duplicate, twin in duplicates.pairs():
        fix = (
            f"Run `chorus merge {quoted(duplicate.path)} --into {quoted(twin.path)}`, "
            "or if they differ link the other note in a `distinct_from` property."
        )
        message = f"This is the same entity as {gate.describe(twin)}."
        yield Fault("duplicate-entity", duplicate.path, 1, message, fix)


def _with_suggested_link(fault: Fault, named: dict[str, set[str]]) -> Fault:
    """Improve the fix of a broken link whose target is the title or alias of one note."""
    paths = named.get(fold(fault.target), ()) if fault.target else ()
    if len(paths) != 1:
        return fault
    link = wikilink(min(paths), fault.target)
    return fault._replace(fix=f"Obsidian follows no title or alias: write {link}.")
