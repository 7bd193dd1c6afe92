"""Show or set a member's scope, which is what they are working on."""

from dataclasses import dataclass

from chorus.model.markdown.entries import find_entries, format_entry
from chorus.model.markdown.sections import append_block, find_section, replace_section
from chorus.model.properties import frontmatter
from chorus.model.text import split_lines
from chorus.ops.operation import Effect, VaultOperation
from chorus.ops.result import Result
from chorus.vault import Vault, inputs, seeds
from chorus.vault.draft import Draft
from chorus.vault.writing import write

SCOPE = "Scope"
HISTORY = "Scope History"


@dataclass(frozen=True)
class Scope(Result):
    scope: str | None
    since: str | None
    path: str
    changed: bool = False


@dataclass(frozen=True)
class ScopeOperation(VaultOperation[Scope]):
    """Show the member's scope, or set it and move the old one to its history."""

    effect = Effect.ADDS

    text: str | None = None

    @property
    def may_wait(self) -> bool:
        return self.text is not None

    def run(self, vault: Vault) -> Scope:
        if self.text is None:
            return scope_of(vault, vault.member)
        words = inputs.passage(vault, self.text, "scope")
        return write(vault, "scope", "", lambda draft: _plan(vault, draft, words))


def scope_of(vault: Vault, member: str) -> Scope:
    """Read a member's current scope."""
    path = vault.routes["scope"].fill(member=member)
    note = vault.note(path)
    return _parsed(path, note.text if note else "")


def _scope_section(text: str) -> str:
    """Return what stands under the heading, up to the next heading of any level."""
    lines = split_lines(frontmatter.split(text).body.replace("\r\n", "\n"))
    section = find_section(lines, SCOPE)
    own = lines[section.text_start : section.own_end] if section else []
    return "".join(own).strip("\n").rstrip()


def _parsed(path: str, text: str) -> Scope:
    lines = split_lines(_scope_section(text))
    entries = find_entries(lines)
    if len(entries) == 1 and (entries[0].start, entries[0].end) == (0, len(lines)):
        return Scope(entries[0].text, entries[0].day or None, path)
    return Scope("".join(lines) or None, None, path)


def _plan(vault: Vault, draft: Draft, words: str) -> Scope:
    """Plan the new scope, and move the old one under the heading for its history."""
    path = seeds.own_file(vault, draft, "scope")
    text = draft.note(path).text
    before = _parsed(path, text)
    if before.scope == words:
        return before
    stamp = f"{vault.now:%Y-%m-%d %H:%M}"
    old = (
        _scope_section(text)
        if before.since
        else format_entry(stamp, vault.member, _scope_section(text))
    )
    text = replace_section(text, SCOPE, format_entry(stamp, vault.member, words))
    draft.put(path, append_block(text, old, HISTORY) if before.scope else text)
    seeds.touch(vault, draft, path)
    return Scope(words, f"{vault.today}", path, changed=True)
