"""Score the pieces of one note against a question, and join the best into a snippet.

`answer.py` uses the scores to choose a statement, and the snippet is the text that the hit shows.

A piece scores the worth of the question's terms in it, and part of the worth of those in its
heading and in the pieces nearby. A run is a series of pieces with the same heading, author and
date, and a snippet never leaves its run. Terms, pieces and statements are known by their positions,
which is what a variable `at` holds, and `worths` maps a term's position to its worth.
"""

import math
import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from chorus.model.search.evidence import Matcher
from chorus.model.search.huge_notes import best_pieces
from chorus.model.search.pieces import cut_at_word
from chorus.model.statements.authorship import Credited
from chorus.model.statements.find import Form
from chorus.model.text import one_line

# How much of its worth a word keeps: if the note's name has it too, or only the heading above.
_IN_NAME, _IN_HEADING = 0.15, 0.6
# How much a piece takes on of the words in the pieces near it, by how far after it they stand.
# An answer often follows the line that has the question's words.
_FROM_NEIGHBOUR = {-2: 0.4, -1: 0.6, 1: 0.3, 2: 0.15}
_BY_THE_SPEAKER = 1.25  # for a line of minutes in which a person whom the question names speaks
_GOOD_SHARE = 0.4  # of the best score, which another piece of the run needs to be shown too
_CONTEXT_CHARS = 300  # A shorter snippet is filled up with what stands around it.
_GAP = " … "  # between the pieces of a snippet that do not follow one another in the note
_LARGEST_GAP = 1000  # characters between two statements, beyond which a new run starts
_MEANING_BONUS = 0.3  # of the question's worth, for the piece that is closest in meaning
# Of the worth in the note's name, for a piece that gives a reason when the question asks why.
_REASON_BONUS = 0.3
_GIVES_REASON = r"(?i)\b(?:because|since|so that|in order to|due to|reasons?|to avoid)\b"
_HEADS_REASON = r"(?i)\b(?:decision|context|rationale|reasons?|motivation|why)\b"


class Passage(NamedTuple):
    """A snippet, with its place in the note."""

    text: str
    line: int  # of the file, from 0, where it starts
    statements: frozenset[int]  # the positions of those that it shows, whole or in part


class _Piece(NamedTuple):
    statement: int  # its position in the note
    line: int
    text: str
    run: int  # Pieces with one number may be shown together: they share heading, author and date.
    worths: dict[int, float]  # of the terms that it holds
    is_by_the_speaker: bool


class Reading:
    """The scores of one note's pieces and statements for one question.

    `names` is the note's title, file name and aliases, and `labels` its tags, folder and
    properties. `named` has the worths of the terms in `names`. `meant_line` is the line that is
    closest in meaning, if a model says so, and `wants_reason` is set for a question that asks why.
    """

    def __init__(
        self,
        credited: Sequence[Credited],
        matcher: Matcher,
        names: str,
        labels: str,
        meant_line: int | None = None,
        wants_reason: bool = False,
    ) -> None:
        self.credited = credited
        self.named = matcher.worths_in_folded(names)
        self._label_worths = matcher.worths_in_folded(labels)
        self.pieces = _pieces(credited, matcher)
        self._headings = _words_above(credited)  # of each statement
        self._worths_by_heading = {words: matcher.worths(words) for words in set(self._headings)}
        self._shares = self._shares_of_terms()
        total = sum(weight.worth for weight in matcher.weights)
        self._from_name = _IN_NAME * sum(self.named.values())
        bonuses = self._bonuses(meant_line, wants_reason, total or 1)
        own_scores = [self._score(at, with_neighbours=False) for at in range(len(self.pieces))]
        self.piece_scores = [
            self._score(at, with_neighbours=True) + bonus for at, bonus in enumerate(bonuses)
        ]
        self.scores = [0.0] * len(credited)  # of each statement, by its best piece
        self.best_piece: dict[int, int] = {}  # of each statement
        for at, piece in enumerate(self.pieces):
            best = self.best_piece.setdefault(piece.statement, at)
            if self.piece_scores[at] > self.piece_scores[best]:
                self.best_piece[piece.statement] = at
            # A piece that scores only through its neighbours gives its statement nothing.
            if own_scores[at] or bonuses[at]:
                score = max(self.scores[piece.statement], self.piece_scores[at])
                self.scores[piece.statement] = score

    def is_close(self, score: float, best: float, share: float) -> bool:
        """Whether a score is near the best, and not just for repeating the note's name."""
        return score >= share * best and score > self._from_name

    def worth_around(self, statement: int) -> float:
        """The worth of the terms in the note's names, and around the statement's best piece."""
        at = self.best_piece.get(statement)
        if at is None:
            return sum(self.named.values())
        highest = self._label_worths | self.named
        near = [self.pieces[neighbour].worths for neighbour in self.neighbours(at, 2)]
        for worths in (self._heading_worths(at), self.pieces[at].worths, *near):
            for term, worth in worths.items():
                highest[term] = max(highest.get(term, 0), worth)
        return sum(highest.values())

    def own_terms(self, statement: int) -> set[int]:
        """The terms in a statement's best piece, apart from those in the note's name."""
        at = self.best_piece.get(statement)
        return set() if at is None else self.pieces[at].worths.keys() - self.named.keys()

    def heading_terms(self, statement: int) -> set[int]:
        """The terms in a statement's heading, apart from those in the note's name."""
        return self._worths_by_heading[self._headings[statement]].keys() - self.named.keys()

    def neighbours(self, at: int, reach: int) -> list[int]:
        """The pieces up to `reach` before and after one, that may be shown with it."""
        around = range(max(at - reach, 0), min(at + reach + 1, len(self.pieces)))
        run = self.pieces[at].run
        return [other for other in around if other != at and self.pieces[other].run == run]

    def _shares_of_terms(self) -> dict[int, float]:
        """Weigh each term within this note. One in its name, or all over it, counts less."""
        counts = Counter(term for piece in self.pieces for term in piece.worths)
        shares = {term: 1 / (1 + 0.15 * math.log(count)) for term, count in counts.items()}
        return shares | dict.fromkeys(self.named, _IN_NAME)

    def _heading_worths(self, at: int) -> dict[int, float]:
        return self._worths_by_heading[self._headings[self.pieces[at].statement]]

    def _score(self, at: int, *, with_neighbours: bool) -> float:
        """Score a piece. Each term counts once, by the place that gives it the most worth."""
        in_heading = self._heading_worths(at)
        sources = [(in_heading, _IN_HEADING)]
        if with_neighbours:
            for neighbour in self.neighbours(at, 2):
                sources.append((self.pieces[neighbour].worths, _FROM_NEIGHBOUR[neighbour - at]))
        highest = self.pieces[at].worths
        for worths, share in sources:
            for term, worth in worths.items():
                repeats_the_title = term in self.named and worths is in_heading
                if worth * share > highest.get(term, 0) and not repeats_the_title:
                    highest = {**highest, term: worth * share}  # The piece's own must not change.
        score = sum(worth * self._shares.get(term, 1) for term, worth in highest.items())
        return score * _BY_THE_SPEAKER if self.pieces[at].is_by_the_speaker else score

    def _bonuses(self, meant_line: int | None, wants_reason: bool, total: float) -> list[float]:
        """Return what each piece gains for being closest in meaning, or for giving a reason."""
        bonuses = [0.0] * len(self.pieces)
        if meant_line is not None:
            for at, piece in enumerate(self.pieces):
                if piece.line >= meant_line:
                    bonuses[at] = _MEANING_BONUS * total
                    break
        if wants_reason and self.named:
            per_sign = _REASON_BONUS * sum(self.named.values())
            for at, piece in enumerate(self.pieces):
                heading = self.credited[piece.statement].statement.heading or ""
                signs = (re.search(_GIVES_REASON, piece.text), re.search(_HEADS_REASON, heading))
                bonuses[at] += per_sign * len([sign for sign in signs if sign])
        return bonuses


def _words_above(credited: Sequence[Credited]) -> list[str]:
    """For each statement its heading, and for a row also the line that introduces its table."""
    above, introduction = [], ""
    for each in credited:
        statement, heading = each.statement, each.statement.heading or ""
        if statement.form is Form.ROW:
            above.append(f"{heading} {introduction}")
        else:
            above.append(heading)
            introduction = statement.words[-300:] if statement.words.endswith(":") else ""
    return above


def _pieces(credited: Sequence[Credited], matcher: Matcher) -> list[_Piece]:
    """Cut the statements into pieces, each with the terms that it holds and its run's number.

    A property, a table row and an ended statement are each a run of their own.
    """
    all_pieces = []
    run, last_run_key, last_end = 0, None, 0
    for number, each in enumerate(credited):
        statement = each.statement
        is_alone = statement.form in (Form.PROPERTY, Form.ROW) or not each.stands
        entry_end = statement.outer_end if statement.stamp else None
        run_key = (statement.heading, each.said, entry_end, number if is_alone else None)
        # Of a huge note only some statements are read, so the last one may be far above.
        if run_key != last_run_key or statement.outer_start > last_end + _LARGEST_GAP:
            run += 1
        last_run_key, last_end = run_key, statement.outer_end
        last_position, last_offset, is_spoken = -1, -1, False
        for position, (offset, text) in best_pieces(statement.text, matcher):
            if position > last_position + 1:  # Pieces of a huge statement were left out here.
                run += 1
            if offset != last_offset:  # The piece starts a line.
                is_spoken = matcher.names_the_speaker(text)
            last_position, last_offset = position, offset
            line = statement.line + offset
            all_pieces.append(_Piece(number, line, text, run, matcher.worths(text), is_spoken))
    return all_pieces


def snippet_around(reading: Reading, statement: int, chars: int) -> Passage:
    """Build a snippet of at most `chars` characters around a statement's best piece."""
    best = reading.best_piece.get(statement)
    if best is None:
        return Passage("", reading.credited[statement].statement.line, frozenset([statement]))
    all_pieces = reading.pieces
    chosen = _choose_pieces(reading, best, chars)
    windows = _windows(chosen)
    windows.sort(key=lambda window: best not in window)  # The one with the best piece leads.
    text = _GAP.join(_joined([all_pieces[at] for at in window]) for window in windows)
    first_piece = all_pieces[windows[0][0]]
    shown = frozenset(all_pieces[at].statement for at in chosen)
    return Passage(cut_at_word(one_line(text), chars), first_piece.line, shown)


def _choose_pieces(reading: Reading, best: int, chars: int) -> set[int]:
    """Choose the piece `best`, other good pieces of its run, and then the text around them."""
    all_pieces, scores = reading.pieces, reading.piece_scores
    best_piece = all_pieces[best]
    run = [at for at, piece in enumerate(all_pieces) if piece.run == best_piece.run]
    chosen = {best}
    room = chars - len(best_piece.text)

    good_score = _GOOD_SHARE * scores[best]
    good = [at for at in run if scores[at] >= good_score] if good_score > 0 else []
    for at in sorted(good, key=lambda at: -scores[at]):
        length = len(all_pieces[at].text) + len(_GAP)
        if at not in chosen and length <= room:
            chosen.add(at)
            room -= length

    # What is left goes to the rest of the statement, and to a little of what stands around it.
    # The nearest pieces come first, and of two that are equally near, the later one.
    for at in sorted(run, key=lambda at: (abs(at - best), -at)):
        piece = all_pieces[at]
        length = len(piece.text) + 1  # with a space
        is_wanted = piece.statement == best_piece.statement or chars - room < _CONTEXT_CHARS
        is_adjacent = at - 1 in chosen or at + 1 in chosen
        if at not in chosen and is_wanted and is_adjacent and length <= room:
            chosen.add(at)
            room -= length
    return chosen


def _joined(window: Sequence[_Piece]) -> str:
    """The pieces on one line. A semicolon follows a statement that ends in no mark."""
    text = window[0].text.strip()
    for before, piece in pairwise(window):
        runs_on = before.statement != piece.statement and text[-1:].isalnum()
        text += ("; " if runs_on else " ") + piece.text.strip()
    return text


def _windows(chosen: set[int]) -> list[list[int]]:
    """The chosen pieces, in groups that follow one another with no gap."""
    windows: list[list[int]] = []
    for at in sorted(chosen):
        if at - 1 in chosen:
            windows[-1].append(at)
        else:
            windows.append([at])
    return windows
