"""Find one statement in a note by its words, and plan to strike it through.

`append --replaces` ends a statement this way as replaced, and `forget` as retracted. This file
works on a draft, and leaves the marks in the text to `chorus.model.statements`.
"""

import re
from typing import NamedTuple

from chorus.errors import Ambiguous, InvalidNote, NotFound, UsageError
from chorus.model.language.words import is_unspaced, words_of
from chorus.model.markdown.entries import as_line
from chorus.model.markdown.sections import append_block, heading_key
from chorus.model.note import Note
from chorus.model.properties.keys import replace_key
from chorus.model.search.pieces import cut_at_word
from chorus.model.search.question import Filters
from chorus.model.statements import editing
from chorus.model.statements.authorship import Credited, credit, successors
from chorus.model.statements.endings import STRIKE, Ending, Said, remark_for
from chorus.model.statements.find import Form, Statement, statements_of
from chorus.model.text import fold, one_line
from chorus.system import quoted
from chorus.vault import Vault
from chorus.vault.answers import credited_in
from chorus.vault.draft import Draft

_MOST_LISTED = 5  # statements, in the error for words that several hold
# Signs that a comparison of words would miss, though they change the meaning: `-5`, `C++`, `<`.
_SIGN = r"[-+](?=\d)|(?<=\w)[+#]+|[<>=≤≥%$€£]"


class Statements(NamedTuple):
    """A note as a draft has it, with its statements' authors and dates."""

    note: Note
    credited: list[Credited]

    def under(self, heading: str | None) -> "Statements":
        """Only the statements right under a heading, if one is given."""
        if heading is None:
            return self
        wanted = heading_key(heading)
        kept = [
            each for each in self.credited if heading_key(each.statement.heading or "") == wanted
        ]
        return self._replace(credited=kept)

    def is_replaced_by(self, old_words: str, text: str) -> bool:
        """Return whether `text` has already replaced the statement that holds `old_words`.

        If so, the call that asks for this replacement is a repeat.
        """
        holding = self.holding(old_words)
        for old_position, new_position in successors(self.credited).items():
            old, new = self.credited[old_position], self.credited[new_position]
            if old in holding and new.stands and _is_written_from(new.statement.text, text):
                # If another standing statement holds the words, the call may mean that one.
                return not any(each.stands and each is not new for each in holding)
        return False

    def holding(self, words: str) -> list[Credited]:
        """The statements, standing or ended, that hold these words in this order."""
        wanted = " ".join(words_of(words))
        if not wanted:
            raise UsageError(
                f"{words[:80]!r} has no words to find a statement by. Give a few of its words."
            )
        # In a script without spaces, such as Chinese, the words may start and end anywhere.
        matches_anywhere = any(map(is_unspaced, wanted))

        def holds_them(statement: Statement) -> bool:
            for text in (statement.text, statement.words):
                if f" {wanted} " in f" {' '.join(words_of(text))} ":
                    return True
            return matches_anywhere and fold(words.strip()) in fold(statement.text)

        return [each for each in self.credited if holds_them(each.statement)]

    def the_one_holding(self, words: str) -> Credited:
        """Return the standing statement that holds the words, or raise `Ambiguous` or `NotFound`.

        Among several, one that consists of just these words is taken.
        """
        path, holding = self.note.path, self.holding(words)
        standing = [each for each in holding if each.stands]
        if len(standing) == 1:
            return standing[0]
        exact = [each for each in standing if words_of(each.statement.words) == words_of(words)]
        if len(exact) == 1:
            return exact[0]
        if standing:
            texts = [short(each) for each in standing[:_MOST_LISTED]]
            listing = "".join(f"\n  {text}" for text in texts)
            raise Ambiguous(
                f"{len(standing)} statements in {path} hold {words[:80]!r}, so nothing was "
                f"written. Give more of the words of one:{listing}",
                path=path,
                candidates=texts,
            )
        ended = holding[-1].statement.ending if holding else None
        cause = f"was {ended.how.value} already" if ended else "is not there"
        raise NotFound(
            f"A statement with {words[:80]!r} {cause} in {path}, so nothing was written. "
            f"See what it says now with `chorus read {quoted(path)}`.",
            path=path,
        )


def _is_written_from(statement: str, text: str) -> bool:
    """Return whether a statement is the one that writing `text` into a note would make."""
    statement_words, text_words = words_of(statement), words_of(text)
    if "\n\n" in text:  # Of several paragraphs, the statement is only the first.
        return text_words[: len(statement_words)] == statement_words
    unquoted = re.sub(r"(?m)^[> \t]+", "", text)
    has_same_signs = re.findall(_SIGN, unquoted) == re.findall(_SIGN, statement)
    return text_words == statement_words and has_same_signs


def read_statements(vault: Vault, draft: Draft, path: str) -> Statements:
    """Read a note's statements from the draft, with authors and dates from the index."""
    note = draft.note(path)
    statements = statements_of(note)
    if page := vault.index.page(path, Filters(everything=True)):
        return Statements(note, credited_in(vault, page, statements))
    return Statements(note, credit(statements, Said(note.credited_to, note.created), {}))


def short(credited: Credited) -> str:
    """Return the start of a statement on one line, to show in a message."""
    return cut_at_word(one_line(credited.statement.text), 120)


def plan_ending(
    draft: Draft, note: Note, old: Credited, ending: Ending, successor: str = ""
) -> None:
    """Strike a statement through, and put the entry `successor` below it, if one is given.

    A property cannot be struck through, so a struck line with its old value is added to the body.
    Without a successor the property is then removed. With one, the caller sets its new value.
    """
    statement, body = old.statement, note.body
    if statement.form is Form.VERBATIM:
        raise InvalidNote(
            f"Those words are in code or a comment in {note.path}, which cannot be struck through. "
            "Change them with `chorus edit`."
        )
    if key := statement.property_name:
        record = f"- {STRIKE}{as_line(statement.words)}{STRIKE}{remark_for(ending, old.said)}\n"
        draft.put(note.path, append_block(note.text, record))
        if not successor:
            parts = draft.note(note.path).parts
            without_key = parts._replace(block=replace_key(parts.block, key, ""))
            draft.put(note.path, without_key.head + parts.body)
        return
    if successor:
        body = editing.insert_below(body, statement, successor)
    draft.put(note.path, note.parts.head + editing.end(body, statement, ending, old.said))
