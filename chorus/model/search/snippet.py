"""Score the pieces of one note against a question, and join the best into a snippet.

`answer.py` uses the scores to choose a statement, and the snippet is the text that the hit shows.

A piece scores the worth of the question's terms in it, and part of the worth of those in its
heading and in the pieces nearby. A run is a series of pieces with the same heading, author and
date, and a snippet never leaves its run. Terms, pieces and statements are known by their positions,
so `worths` maps a term's position to its worth.
"""

import math
import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from chorus.model.search.evidence import Matcher
from chorus.model.search.passages import cut_at_word, pieces
from chorus.model.statements.authorship import Credited
from chorus.model.statements.find import Form
from chorus.model.text import one_line

# How much of its worth a word keeps: if the note's name has it too, or only the heading above.
_IN_NAME, _IN_HEADING = 0.15, 0.6
# How much a piece takes on of the words in the pieces near it, by how far after it they stand.
# An answer often follows the line that has the question's words.
_FROM_NEIGHBOUR = {-2: 0.4, -1: 0.6, 1: 0.3, 2: 0.15}
_BY_THE_SPEAKER = 1.25  # for a line of minutes in which a person whom the question names speaks
_SECOND_PLACE = 0.4  # of the best score, from which a piece elsewhere is shown too
_CONTEXT_CHARS = 300  # A shorter snippet is filled up with what stands around it.
_LARGEST_GAP = 1000  # characters between two statements that follow one another
_MEANT = 0.3  # of the question's worth, for the piece that is closest in meaning
_REASON = 0.3  # of the question's worth, for a piece that gives a reason when asked why
_GIVES_REASON = r"(?i)\b(?:because|since|so that|in order to|due to|reasons?|to avoid)\b"
_HEADS_REASON = r"(?i)\b(?:decision|context|rationale|reasons?|motivation|why)\b"


class Passage(NamedTuple):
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

    `names` and `labels` are as in `answer_in`, and `named` has the worths of the terms in `names`.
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
        self._labelled = matcher.worths_in_folded(labels)
        self.pieces = _pieces(credited, matcher)
        self._above = _words_above(credited)
        self._headed = {words: matcher.worths(words) for words in set(self._above)}
        self._shares = self._shares_of_terms()
        total = sum(weight.worth for weight in matcher.weights)
        self._from_name = _IN_NAME * sum(self.named.values())
        bonuses = self._bonuses(meant_line, wants_reason, total or 1)
        own = [self._score(at, with_neighbours=False) for at in range(len(self.pieces))]
        self.piece_scores = [
            self._score(at, with_neighbours=True) + bonus for at, bonus in enumerate(bonuses)
        ]
        self.scores = [0.0] * len(credited)  # of each statement, by its best piece
        self.best_piece: dict[int, int] = {}
        for at, piece in enumerate(self.pieces):
            best = self.best_piece.setdefault(piece.statement, at)
            if self.piece_scores[at] > self.piece_scores[best]:
                self.best_piece[piece.statement] = at
            if own[at] or bonuses[at]:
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
        found = self._labelled | self.named
        near = [self.pieces[other].worths for other in self.neighbours(at, 2)]
        for worths in (self._heading_worths(at), self.pieces[at].worths, *near):
            for term, worth in worths.items():
                found[term] = max(found.get(term, 0), worth)
        return sum(found.values())

    def own_terms(self, statement: int) -> set[int]:
        """The terms in a statement's best piece, apart from those in the note's name."""
        at = self.best_piece.get(statement)
        return set() if at is None else self.pieces[at].worths.keys() - self.named.keys()

    def heading_terms(self, statement: int) -> set[int]:
        return self._headed[self._above[statement]].keys() - self.named.keys()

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
        return self._headed[self._above[self.pieces[at].statement]]

    def _score(self, at: int, *, with_neighbours: bool) -> float:
        sources = [(self._heading_worths(at), _IN_HEADING)]
        if with_neighbours:
            for other in self.neighbours(at, 2):
                sources.append((self.pieces[other].worths, _FROM_NEIGHBOUR[other - at]))
        found = self.pieces[at].worths
        for worths, share in sources:
            for term, worth in worths.items():
                is_only_the_title = term in self.named and worths is sources[0][0]
                if worth * share > found.get(term, 0) and not is_only_the_title:
                    found = {**found, term: worth * share}
        score = sum(worth * self._shares.get(term, 1) for term, worth in found.items())
        return score * _BY_THE_SPEAKER if self.pieces[at].is_by_the_speaker else score

    def _bonuses(self, meant_line: int | None, wants_reason: bool, total: float) -> list[float]:
        bonuses = [0.0] * len(self.pieces)
        if meant_line is not None:
            later = (at for at, piece in enumerate(self.pieces) if piece.line >= meant_line)
            if (at := next(later, None)) is not None:
                bonuses[at] = _MEANT * total
        if wants_reason and self.named:
            for at, piece in enumerate(self.pieces):
                heading = self.credited[piece.statement].statement.heading or ""
                signs = (re.search(_GIVES_REASON, piece.text), re.search(_HEADS_REASON, heading))
                bonuses[at] += _REASON * sum(self.named.values()) * sum(map(bool, signs))
        return bonuses


def _words_above(credited: Sequence[Credited]) -> list[str]:
    """For each statement its heading, and for a row also the line that introduces its table."""
    found, introduction = [], ""
    for each in credited:
        statement, heading = each.statement, each.statement.heading or ""
        if statement.form is Form.ROW:
            found.append(f"{heading} {introduction}")
        else:
            found.append(heading)
            introduction = statement.words[-300:] if statement.words.endswith(":") else ""
    return found


def _pieces(credited: Sequence[Credited], matcher: Matcher) -> list[_Piece]:
    found = []
    run, last_setting, last_end = 0, None, 0
    for number, each in enumerate(credited):
        statement = each.statement
        is_alone = statement.form in (Form.PROPERTY, Form.ROW) or not each.stands
        entry = statement.outer_end if statement.stamp else None
        setting = (statement.heading, each.said, entry, number if is_alone else None)
        # Of a huge note, only some statements are read.
        run += setting != last_setting or statement.outer_start > last_end + _LARGEST_GAP
        last_setting, last_end = setting, statement.outer_end
        for line, parts in groupby(pieces(statement.text), key=lambda piece: piece.line):
            texts = [part.text for part in parts]
            is_spoken = matcher.names_the_speaker(texts[0])
            for text in texts:
                worths = matcher.worths(text)
                found.append(_Piece(number, statement.line + line, text, run, worths, is_spoken))
    return found


def snippet_around(reading: Reading, statement: int, chars: int) -> Passage:
    """The statement's best piece, with its surroundings and other good pieces of the same run."""
    if (first := reading.best_piece.get(statement)) is None:
        return Passage("", reading.credited[statement].statement.line, frozenset([statement]))
    all_pieces, scores = reading.pieces, reading.piece_scores
    run = [at for at, piece in enumerate(all_pieces) if piece.run == all_pieces[first].run]
    good = [at for at in run if scores[at] >= _SECOND_PLACE * scores[first] > 0]
    chosen, room = {first}, chars - len(all_pieces[first].text)
    for at in sorted(good, key=lambda at: -scores[at]):
        if at not in chosen and len(all_pieces[at].text) + 3 <= room:
            chosen.add(at)
            room -= len(all_pieces[at].text) + 3
    # What is left goes to the rest of the statement, then to a little of what stands around it.
    for at in sorted(run, key=lambda at: (abs(at - first - 0.25), at)):
        is_wanted = all_pieces[at].statement == statement or chars - room < _CONTEXT_CHARS
        touches = at - 1 in chosen or at + 1 in chosen
        if at not in chosen and is_wanted and touches and len(all_pieces[at].text) < room:
            chosen.add(at)
            room -= len(all_pieces[at].text) + 1
    windows = _windows(chosen)
    windows.sort(key=lambda window: first not in window)
    text = " … ".join(_joined([all_pieces[at] for at in each]) for each in windows)
    shown = frozenset(all_pieces[at].statement for at in chosen)
    return Passage(cut_at_word(one_line(text), chars), all_pieces[windows[0][0]].line, shown)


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
