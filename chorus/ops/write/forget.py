"""Retract a note or one statement as wrong, for `chorus forget`.

Nothing is erased: the text stays, and is marked as retracted.

A note gets `status: retracted`, and a statement is struck through. What it had taken the place of,
an older note or statement, is in force again.
"""

from dataclasses import KW_ONLY, dataclass

from chorus.model.markdown.entries import as_line
from chorus.model.note import Note
from chorus.model.properties.keys import replace_key
from chorus.model.properties.values import typed
from chorus.model.statements import editing
from chorus.model.statements.as_of import in_the_form_of
from chorus.model.statements.authorship import Credited, successors
from chorus.model.statements.endings import Ending, How
from chorus.model.statements.find import statements_of
from chorus.ops.operation import Effect, VaultOperation
from chorus.ops.result import Written
from chorus.vault import Vault, inputs, seeds
from chorus.vault.draft import Draft
from chorus.vault.end_statement import Statements, plan_ending, read_statements
from chorus.vault.lookup import find_note
from chorus.vault.writing import write

_REASON_CHARS = 300
_ERASES_NOTHING = (
    "This erases nothing: the text stays in the note, marked as retracted, and in its history. "
    "If it holds a credential, change that credential."
)


@dataclass(frozen=True)
class ForgetOperation(VaultOperation[Written]):
    """Retract a note as wrong, or the one statement in it that holds the words `text`."""

    effect = Effect.CHANGES

    note: str
    _: KW_ONLY
    text: str | None = None
    reason: str | None = None

    def run(self, vault: Vault) -> Written:
        path = find_note(vault, self.note)
        reason = inputs.line(vault, self.reason, "reason")[:_REASON_CHARS] if self.reason else None
        ending = Ending(How.RETRACTED, vault.today, vault.member, reason)
        vault.build_index()

        def plan(draft: Draft) -> bool:
            if self.text is None:
                changed = _plan_note(vault, draft, path, ending)
            else:
                changed = _plan_statement(vault, draft, path, self.text, ending)
            if changed:
                seeds.touch(vault, draft, path)
            return changed

        changed = write(vault, "forget", path, plan)
        vault.notify(_ERASES_NOTHING)
        return Written(path, changed)


def _plan_note(vault: Vault, draft: Draft, path: str, ending: Ending) -> bool:
    """Retract a whole note, and return False if it was retracted already."""
    if draft.note(path).retracted:
        return False
    draft.set(path, "status", How.RETRACTED.value)
    draft.set(path, "retracted", vault.today)
    draft.set(path, "retracted_by", vault.member)
    if ending.reason:
        draft.set(path, "retracted_reason", ending.reason)
    for old in vault.index.linking_to(path):
        if vault.index.successor(old) == path and vault.routes.owner(old) in (None, vault.member):
            _plan_in_force_again(vault, draft, old)
    return True


def _plan_in_force_again(vault: Vault, draft: Draft, path: str) -> None:
    """Take the marks of being superseded off a note, since its successor was wrong."""
    note, route = draft.note(path), vault.routes.match(path)
    usual_status = route.status if route else None  # that a new note of its kind gets
    block = replace_key(note.parts.block, note.key("superseded_by"), "")
    is_marked = note.value("status").lower() == "superseded"
    if is_marked and not usual_status:
        block = replace_key(block, note.key("status"), "")
    draft.put(path, note.parts._replace(block=block).head + note.body)
    if is_marked and usual_status:
        draft.set(path, "status", usual_status)
    seeds.touch(vault, draft, path)
    if not note.retracted:
        vault.notify(f"{path} is in force again.")


def _plan_statement(vault: Vault, draft: Draft, path: str, words: str, ending: Ending) -> bool:
    """Retract the statement that holds the words, and return False if it was retracted already."""
    statements = read_statements(vault, draft, path)
    endings = [each.statement.ending for each in statements.holding(words)]
    if endings and all(each and each.how is How.RETRACTED for each in endings):
        return False
    wrong = statements.the_one_holding(words)
    earlier = _replaced_by(statements, wrong)
    plan_ending(draft, statements.note, wrong, ending)
    if earlier:
        _plan_reinstating(vault, draft, statements.note, earlier, wrong)
    return True


def _replaced_by(statements: Statements, newer: Credited) -> Credited | None:
    """Return the last of the statements that `newer` replaced, or None if it replaced none."""
    credited = statements.credited
    last_replaced = None
    for old_index, new_index in successors(credited).items():
        if credited[new_index] is newer:
            last_replaced = credited[old_index]
    return last_replaced


def _plan_reinstating(
    vault: Vault, draft: Draft, before: Note, replaced: Credited, wrong: Credited
) -> None:
    """Put back in force the statement that `wrong` had replaced.

    `before` is the note as it was until `wrong` was retracted in the draft.
    """
    path = before.path
    note = draft.note(path)
    old = replaced.statement
    # The draft has changed, so the statement is found again by its words and its ending.
    in_draft = next(s for s in statements_of(note) if (s.key, s.ending) == (old.key, old.ending))
    if key := wrong.statement.property_name:
        # The old value is a struck-through `key: value` in the body. It becomes the property again.
        body = note.body[: in_draft.outer_start] + note.body[in_draft.outer_end :]
        draft.put(path, note.parts.head + body)
        value = in_the_form_of(before, key, old.words.partition(": ")[2])
        draft.set(path, key, typed(value) if isinstance(value, str) else list(map(typed, value)))
    else:
        draft.put(path, note.parts.head + editing.reinstate(note.body, in_draft))
    vault.notify(f"What it had replaced is in force again: {as_line(old.text)[:120]}")
