"""Repair those of lint's findings that need no judgement, for `chorus sweep`.

It repairs only agent-written notes and shared logs, and never guesses an author. It also brings the
routes of periodic notes, the guide for agents and the CI workflow up to date.

An agent-written note is one with the property `agent_written: true`. A shared log is a note of the
group in which each line names its own author, such as a daily note.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from chorus.errors import ConfigError, InvalidNote, LimitExceeded
from chorus.model.markdown.links import retarget
from chorus.model.markdown.resolver import Resolver
from chorus.model.markdown.sections import headings
from chorus.model.merge.repair.markers import has_markers
from chorus.model.merge.repair.union import repair_union
from chorus.model.note import Note
from chorus.model.paths import file_name, is_private, stem
from chorus.model.properties.editing import Value
from chorus.ops.check.lint import LintOperation
from chorus.ops.check.lint.notes import missing_fields
from chorus.ops.operation import Effect, VaultOperation
from chorus.ops.result import Result
from chorus.vault import Vault, periodic_routes, workflow
from chorus.vault.draft import Draft
from chorus.vault.moving import plan_mending, plan_move
from chorus.vault.scaffold import plan_new_guide, plan_new_routing
from chorus.vault.writing import write
from chorus_routing import GROUP_ROUTING, Route

# The lint rules whose findings a sweep can repair.
_MECHANICAL = {
    "duplicate-heading",
    "invalid-frontmatter",
    "missing-field",
    "broken-link",
    "unrouted",
}


@dataclass(frozen=True)
class Repair:
    rule: str
    path: str
    message: str


@dataclass(frozen=True)
class Swept(Result):
    repairs: tuple[Repair, ...]
    applied: bool


@dataclass(frozen=True, kw_only=True)
class SweepOperation(VaultOperation[Swept]):
    """Preview, or make, the mechanical repairs of what lint finds."""

    effect = Effect.CHANGES

    apply: bool = False

    @property
    def may_wait(self) -> bool:
        return self.apply

    def run(self, vault: Vault) -> Swept:
        faults: dict[str, set[str]] = {}  # for each path, the rules that it breaks
        for finding in LintOperation().run(vault).findings:
            may_write = vault.routes.owner(finding.path) in (None, vault.member)
            if finding.rule in _MECHANICAL and may_write:
                faults.setdefault(finding.path, set()).add(finding.rule)

        def plan(draft: Draft) -> tuple[Repair, ...]:
            repairs = _plan_periodic_routes(vault, draft)
            repairs += _plan_guide(vault, draft)
            repairs += _plan_workflows(vault, draft)
            repairs += _plan_notes(vault, draft, faults)
            return tuple(repairs)

        return Swept(write(vault, "sweep", "", plan, apply=self.apply), self.apply)


def _plan_periodic_routes(vault: Vault, draft: Draft) -> list[Repair]:
    """Follow Obsidian's settings for periodic notes. The notes that exist stay where they are."""
    try:
        differences = periodic_routes.differences(vault.store, vault.routes)
    except (ConfigError, LimitExceeded) as error:
        vault.notify(error.message)
        return []
    vault.notify(*(difference.message for difference in differences if difference.problem))
    adopted = [difference for difference in differences if not difference.problem]
    if adopted:
        before = draft.data(GROUP_ROUTING) or b""
        after = periodic_routes.with_routes(before, adopted, keep_earlier=True)
        plan_new_routing(draft, vault.routes, after)
    messages = (f"{difference.message} Follow Obsidian from now on." for difference in adopted)
    return [Repair("periodic-notes", GROUP_ROUTING, message) for message in messages]


def _plan_workflows(vault: Vault, draft: Draft) -> list[Repair]:
    repairs = []
    for path, text in workflow.updates(vault):
        draft.put(path, text)
        repairs.append(Repair("ci-workflow", path, "Bring the CI workflow up to date."))
    return repairs


def _plan_guide(vault: Vault, draft: Draft) -> list[Repair]:
    try:
        paths = plan_new_guide(draft, vault.routes)
    except (InvalidNote, LimitExceeded) as error:
        vault.notify(error.message)
        return []
    return [Repair("guide", path, "Add what is new in the rules for agents.") for path in paths]


def _plan_notes(vault: Vault, draft: Draft, faults: dict[str, set[str]]) -> list[Repair]:
    """Repair the notes. Those that move do so together and last, so that their links hold."""
    resolver = Resolver(vault.store.paths())
    unrouted = [path for path, rules in faults.items() if "unrouted" in rules]
    moves = _reserve_new_paths(vault, draft, unrouted, resolver)
    repairs: list[Repair] = []
    for path, rules in faults.items():
        try:
            repairs += _plan_repairs(vault, draft, path, rules, resolver, moves)
        except (InvalidNote, LimitExceeded) as error:
            vault.notify(error.message)
    if moves:
        plan_mending(vault, draft, moves)
    for path, new_path in moves.items():
        plan_move(draft, path, new_path)
        repairs.append(Repair("unrouted", path, f"Move it to {new_path}."))
    return repairs


def _reserve_new_paths(
    vault: Vault, draft: Draft, unrouted: list[str], resolver: Resolver
) -> dict[str, str]:
    """Map each note that lies outside its route, and can move, to a path reserved for it."""
    moves = {}
    for path in unrouted:
        with suppress(InvalidNote, LimitExceeded):  # `_plan_notes` reports it.
            note = draft.note(path)
            if not _may_repair(vault, note):
                continue
            new_path = _routed_path(vault, draft, note, resolver)
            if new_path and draft.reserve(new_path):
                moves[path] = new_path
    return moves


def _may_repair(vault: Vault, note: Note) -> bool:
    route = vault.routes.match(note.path)
    is_log = route is not None and route.is_shared_log
    return (note.agent_written or is_log) and not note.problem and not has_markers(note.text)


def _plan_repairs(
    vault: Vault,
    draft: Draft,
    path: str,
    rules: set[str],
    resolver: Resolver,
    moves: dict[str, str],
) -> Iterator[Repair]:
    """Repair one note where it is: what a merge doubled, its links and its missing properties."""
    note = draft.note(path)
    if not _may_repair(vault, note):
        return
    for rule in sorted(rules & {"duplicate-heading", "invalid-frontmatter"}):
        if draft.put(path, repair_union(note.text, vault.routes.merge_style(path))):
            yield Repair(rule, path, "Join what a merge doubled.")
    if "broken-link" in rules and note.agent_written:
        yield from _plan_links(vault, draft, path, resolver, moves)
    final_route = vault.routes.match(moves.get(path, path))
    for key in missing_fields(note, final_route) if note.agent_written else ():
        if value := _known_value(vault, note, final_route, key):
            draft.set(path, key, value)
            yield Repair("missing-field", path, f"Set `{key}` to {value}.")


def _plan_links(
    vault: Vault, draft: Draft, path: str, resolver: Resolver, moves: dict[str, str]
) -> Iterator[Repair]:
    """Mend each broken link that gives the title or an alias of exactly one shared note."""
    note = draft.note(path)
    targets = []
    for link in note.links:
        if not resolver.resolve(link.target, path):
            cards = [c for c in vault.index.named(link.target) if not is_private(c.path)]
            if len(cards) == 1:
                target = moves.get(cards[0].path, cards[0].path)
                targets.append((link, target))
                yield Repair("broken-link", path, f"Point {link.target!r} at {target}.")
    draft.put(path, retarget(note.text, targets, keep_words=True))


def _routed_path(vault: Vault, draft: Draft, note: Note, resolver: Resolver) -> str | None:
    """Return the path that a note's route gives it, or None if it should not move there.

    It stays if that path is taken, or if the move might change a link in a note that a person
    wrote.
    """
    if note.kind not in vault.routes.capturable():
        return None
    route = vault.routes[note.kind]
    new_path = route.fill(
        slug=stem(note.path), member=vault.member, day=note.created or vault.today
    )
    if vault.routes.match(new_path) != route or draft.data(draft.spelled(new_path)) is not None:
        return None
    is_unique = resolver.candidates(file_name(note.path)) == [note.path]
    for source in filter(None, map(vault.note, vault.index.linking_to(note.path))):
        links_by_path = any("/" in link.target for link in source.links)
        if not source.agent_written and (links_by_path or not is_unique):
            return None
    return new_path


def _known_value(vault: Vault, note: Note, route: Route | None, key: str) -> Value | None:
    """The value of a missing property, where the note's path, heading or history tells it."""
    if key == "type":
        return route.kind if route else None
    if key == "title":
        first = next(iter(headings(note.lines)), None)
        return first.title if first and first.level == 1 else stem(note.path)
    if key not in ("created", "updated"):
        return None
    history = vault.backend.history
    commits = history.commits(path=note.path) if history else ()  # newest first
    if not commits:
        return note.created if key == "updated" else None
    commit = commits[-1] if key == "created" else commits[0]
    return datetime.fromtimestamp(commit.time, vault.marker.zone).date()
