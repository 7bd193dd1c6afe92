"""Preview or apply what an agent proposes to remember at the end of a session.

This is `chorus reflect`. Each proposal becomes a new note, an addition to the note that has its
subject already, or a preference. This file only sorts the proposals into those three, which is why
it is in `organize`. The writing is planned by `capture`, `append` and `prefer` in `ops/write`.

A proposal looks like `{"kind": "decision", "title": "Use Postgres", "body": "…"}`, and may also
have `tags` and `aliases`. With the kind `preference`, it is added to the member's preferences.
"""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from itertools import islice

from chorus.errors import ChorusError, InvalidProposals, SecretFound, Unreachable, UsageError
from chorus.model.entities import Likeness, likeness
from chorus.model.jsonfile import lower_keys
from chorus.model.text import counted, one_line
from chorus.ops.operation import Effect, VaultOperation
from chorus.ops.result import Result
from chorus.ops.write import capture
from chorus.ops.write.append import plan_append
from chorus.ops.write.prefer import plan_preference
from chorus.vault import Vault, gate, guards, inputs
from chorus.vault.answers import Quote
from chorus.vault.draft import Draft
from chorus.vault.related import MOST, related_to
from chorus.vault.writing import write

PREFERENCE = "preference"
MOST_PROPOSALS = 200
_KEYS = ("kind", "title", "body", "tags", "aliases")


@dataclass(frozen=True)
class Outcome:
    """An outcome says what became, or would become, of one proposal."""

    action: str  # create, append, prefer, or skip if the memory has it already
    path: str
    kind: str
    title: str


@dataclass(frozen=True)
class Reflected(Result):
    proposals: tuple[Outcome, ...]
    applied: bool
    related: tuple[Quote, ...] = ()  # standing statements that the texts may contradict or repeat


@dataclass(frozen=True)
class ReflectOperation(VaultOperation[Reflected]):
    """Preview proposals of `kind`, `title` and `body`, or apply all of them or none."""

    effect = Effect.ADDS

    proposals: Sequence[Mapping[str, object]]
    _: KW_ONLY
    apply: bool = False

    @property
    def may_wait(self) -> bool:
        return self.apply

    def run(self, vault: Vault) -> Reflected:
        if not isinstance(self.proposals, list | tuple) or len(self.proposals) > MOST_PROPOSALS:
            raise UsageError(
                f"Give a JSON list of at most {MOST_PROPOSALS} proposals, like "
                '[{"kind": "decision", "title": "…", "body": "…"}].'
            )

        vault.build_index()

        bodies: dict[int, str] = {}  # by position, since the plan may run more than once

        def plan(draft: Draft) -> tuple[Outcome, ...]:
            outcomes: list[Outcome] = []
            problems: dict[int, ChorusError] = {}
            for position, proposal in enumerate(self.proposals, 1):
                try:
                    fields = _fields(vault, proposal)
                    bodies[position] = "".join(fields.get("body", ()))
                    outcomes.append(_plan_one(vault, draft, fields, outcomes, len(self.proposals)))
                except Unreachable:
                    raise
                except ChorusError as error:
                    problems[position] = error
            if problems:
                raise _refusal(problems)
            return tuple(outcomes)

        summary = counted(len(self.proposals), "proposal")
        outcomes = write(vault, "reflect", summary, plan, apply=self.apply)
        related = (
            quote
            for outcome, body in zip(outcomes, bodies.values(), strict=True)
            if outcome.action in ("create", "append")
            for quote in related_to(vault, outcome.path, outcome.title, body)
        )
        return Reflected(outcomes, self.apply, tuple(dict.fromkeys(islice(related, MOST))))


def _refusal(problems: dict[int, ChorusError]) -> ChorusError:
    listing = "".join(f"\n  proposal {n}: {error.message}" for n, error in problems.items())
    only_secrets = all(isinstance(error, SecretFound) for error in problems.values())
    failure = SecretFound if only_secrets else InvalidProposals
    return failure(f"Nothing was applied. Correct these:{listing}", positions=list(problems))


def _fields(vault: Vault, proposal: object) -> dict[str, list[str]]:
    """Check one proposal, and return the texts under each of its keys."""
    fields = {}
    given = lower_keys(proposal, "A proposal", UsageError)
    _check_keys(vault, given)
    for key, value in given.items():
        items = value if isinstance(value, list) and key in ("tags", "aliases") else [value]
        if key in _KEYS:
            if not all(isinstance(item, str | None) for item in items):
                raise UsageError(f'Its "{key}" is not text. Put it in quotes.')
            fields[key] = [item for item in items if item and item.strip()]
            guards.check_credentials("", "\n".join(fields[key]))
    return fields


def _check_keys(vault: Vault, given: Mapping[str, object]) -> None:
    """Refuse or report the keys that a proposal should not have.

    Words under a wrong key must not vanish while an empty note is made.
    """
    for key in (key for key, value in given.items() if value and key not in _KEYS):
        name = one_line(key)[:40]
        if isinstance(given[key], str | list | dict) and not given.get("body"):
            raise UsageError(f'Its "{name}" would be lost. Put the text under "body".')
        vault.notify(f'"{name}" is not stored. A proposal has: {", ".join(_KEYS)}.')


def _plan_one(
    vault: Vault, draft: Draft, fields: dict[str, list[str]], earlier: list[Outcome], batch: int
) -> Outcome:
    """Plan one proposal as a preference, a new note, or an addition to its subject's note.

    `earlier` has the outcomes of the proposals before it, and `batch` is the number of them all.
    """
    kind, title, body = ("".join(fields.get(key, ())) for key in ("kind", "title", "body"))
    if kind.strip().lower() == PREFERENCE:
        words = inputs.passage(vault, body or title, "body")
        written = plan_preference(vault, draft, words, batch=batch)
        return Outcome("prefer" if written.changed else "skip", written.path, PREFERENCE, title)
    new = capture.prepare(
        vault, kind, title, body, fields.get("tags", ()), fields.get("aliases", ())
    )
    kind = new.route.kind
    path = _existing(vault, new, earlier)
    if path is None:
        path = capture.plan_note(vault, draft, new._replace(is_tied=True))
        return Outcome("create", path, kind, new.title)
    has_these_lines = f"\n{new.body}\n" in f"\n{draft.note(path).body}\n".replace("\r\n", "\n")
    if not new.body or has_these_lines:
        return Outcome("skip", path, kind, new.title)
    added = plan_append(vault, draft, path, new.body, batch=batch)
    return Outcome("append" if added else "skip", path, kind, new.title)


def _existing(vault: Vault, new: capture.NewNote, earlier: list[Outcome]) -> str | None:
    """Find the note that has this subject already, in the vault or in an earlier proposal."""
    if vault.config.dup_gate == "off":
        return None
    for prior in earlier:
        is_same = likeness(new.title, new.route.kind, prior.title, prior.kind) is Likeness.SAME
        if is_same and prior.kind != PREFERENCE:
            return prior.path
    same, _ = gate.matches(vault, new.route.kind, [new.title, *new.aliases])
    return same[0].path if same else None
