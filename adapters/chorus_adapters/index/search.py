"""Find the candidate notes for a question in the index: by name, words, date and meaning.

`sqlite.py` calls this for `Index.search`, and `chorus.model.search` then ranks the candidates.

Each `_by_` method of `Search` is one way to find notes, and the candidates are all that any of them
finds. `size` limits each query. A term's *forms* are its own spellings in the vault, and its
*close* words are related ones, such as compounds. `terms.py` finds both.

`database.py` defines the tables. `words` is the full-text table, and `facts` holds the values by
which a note is looked up, such as its names and links. `creators` and `origins` come from history,
and say when a note was made and when its statements were added or reworded.
"""

import sqlite3
from collections.abc import Iterable, Mapping
from datetime import date
from typing import TYPE_CHECKING

from chorus.model.search.evidence import LABEL_WEIGHT, NAME_WEIGHT, Matcher
from chorus.model.search.question import Filters, Question
from chorus.model.search.ranking import TEMPLATE, Candidate, NameMatch
from chorus.ports.index import Matches
from chorus_adapters.index import lookup
from chorus_adapters.index.database import setting
from chorus_adapters.index.lookup import ANY, many
from chorus_adapters.index.terms import expression, weigh

if TYPE_CHECKING:
    from chorus_adapters.index.meaning import Closeness, Meaning

# SQLite's score for a full-text match, by names, labels and body. The lower, the better.
_BM25 = f"bm25(words, {NAME_WEIGHT}, {LABEL_WEIGHT}, 1)"
_HAS_FACT = "id IN (SELECT id FROM facts WHERE sort = ? AND value = ?)"
_IS_WRITTEN = "standing != 'untouched'"  # The note is more than the text that CHORUS seeded.
# Each day on which a note says that it changed, or history does.
_DAYS = """(
    SELECT id, value AS day FROM facts WHERE sort = 'day'
    UNION ALL SELECT id, day FROM origins JOIN notes USING (path) WHERE day > 0
    UNION ALL SELECT id, day FROM creators JOIN notes USING (path) WHERE created IS NULL
)"""
_NO_LIMIT = -1  # for SQLite's LIMIT
_MOST_BACKLINKS = 50  # Counting the links to a note stops here.
# The closeness from which a note is a hit by its meaning alone.
_LEAST_CLOSENESS = 0.2


class Search:
    """This runs one search. `_chosen` maps the id of each note found to how its name matched."""

    def __init__(self, db: sqlite3.Connection, question: Question, filters: Filters) -> None:
        self._db = db
        self._question = question
        self._filter, self._values = lookup.passing(filters)
        self._weighed = weigh(db, question)
        self._meanings: Mapping[int, Closeness] = {}
        self._chosen: dict[int, NameMatch] = {}
        self._in_project = lookup.in_project(db, question.project) if question.project else set()

    def matches(self, size: int, meaning: "Meaning | None") -> Matches:
        """Run each way of finding notes, and return the candidates with the terms' weights."""
        self._choose_notes(size, meaning)
        weighed = self._weighed
        matcher = Matcher(weighed.weights)
        usual_length = float(setting(self._db, "length") or 0) or 1
        candidates = [self._candidate(number, matcher, usual_length) for number in self._chosen]
        unknown = ", ".join(map(repr, weighed.guessed))
        notice = f"No note has {unknown}, so words spelled like it were searched for."
        return Matches(
            candidates=candidates,
            weights=weighed.weights,
            coverage=sum(weight.worth for weight in weighed.weights) / (weighed.total or 1),
            notices=(notice,) if unknown and candidates else (),
            missing=tuple(weighed.missing),
            total=weighed.total,
            rarest=weighed.rarest,
        )

    def _choose_notes(self, size: int, meaning: "Meaning | None") -> None:
        weighed = self._weighed
        self._by_name(size)
        self._by_words(weighed.forms, size)
        if weighed.close:
            close_size = size // 2 if self._question.is_english else size
            self._by_words(weighed.forms + weighed.close, close_size)
        self._by_project(size // 2)
        self._by_period(size // 2)
        self._by_recency(size // 2)
        if meaning and self._question.terms:
            self._by_meaning(meaning, size // 2)

    def _choose(self, rows: Iterable[tuple[int]], naming: NameMatch = NameMatch.NOTHING) -> None:
        for (number,) in rows:
            self._chosen.setdefault(number, naming)

    def _by_name(self, size: int) -> None:
        name = lookup.name_value(self._question.name)
        for sort, naming in (("name", NameMatch.NAME), ("alias", NameMatch.ALIAS)):
            self._choose(self._newest(size, _HAS_FACT, sort, name), naming)

    def _by_words(self, words: list[str], size: int, condition: str = "1", *values: object) -> None:
        """Choose the best full-text matches for any of the words, within an SQL condition."""
        if words:
            template_factor = 1 if self._question.wants_templates else TEMPLATE
            order = f"{_BM25} * iif(is_template, {template_factor}, 1), updated DESC, path"
            self._choose(self._matching(expression(words), order, size, condition, *values))

    def _by_project(self, size: int) -> None:
        """Choose the matching notes that belong to the project in which the agent works."""
        if self._in_project:
            self._by_words(self._weighed.forms, size, f"+id IN {ANY}", many(self._in_project))

    def _by_period(self, size: int) -> None:
        """Choose notes for a question that names a period, such as "last week".

        Those are the matching notes from in or near the period, and the newest of any inside it.
        """
        if (period := self._question.period) is None:
            return
        days = self._db.execute(f"SELECT DISTINCT day FROM {_DAYS}")
        nearness = {day: period.closeness(date.fromordinal(day)) for (day,) in days}
        on_days = f"id IN (SELECT id FROM {_DAYS} WHERE day IN {ANY})"
        near = many(day for day in nearness if nearness[day])
        # The `+` keeps SQLite from running the word search once for each note.
        self._by_words(self._weighed.forms, size, f"+{on_days}", near)
        inside = many(day for day in nearness if nearness[day] == 1)
        self._choose(self._newest(size, f"{on_days} AND {_IS_WRITTEN}", inside))

    def _by_recency(self, size: int) -> None:
        """Choose the newest matching notes, for a question such as "the last meeting".

        A note matches if its names or labels have any of the terms, or if it has all of them.
        """
        if not self._question.wants_latest:
            return
        term_queries = [f"({expression(weight.forms)})" for weight in self._weighed.weights]
        if not term_queries:
            if not self._question.terms:  # It asks only for the latest, of any subject.
                self._choose(self._newest(size, _IS_WRITTEN))
            return
        any_in_names = f"{{names labels}}: ({' OR '.join(term_queries)})"
        all_terms = " AND ".join(term_queries)
        for match in (any_in_names, all_terms):
            self._choose(self._matching(match, "own_day DESC", size))

    def _by_meaning(self, meaning: "Meaning", size: int) -> None:
        """Choose the notes that are closest in meaning, of those that pass the filters."""
        worths = {weight.term: weight.worth for weight in self._weighed.weights}
        words = [
            (term.word, worths.get(term, self._weighed.rarest)) for term in self._question.terms
        ]
        self._meanings = meaning.closeness(self._question.name, words)
        related = [
            number
            for number, closeness in self._meanings.items()
            if closeness.meaning >= _LEAST_CLOSENESS
        ]
        rows = self._newest(_NO_LIMIT, f"id IN {ANY} AND {_IS_WRITTEN}", many(related)).fetchall()
        closest_first = sorted(rows, key=lambda row: -self._meanings[row[0]].meaning)
        self._choose(closest_first[:size])

    def _matching(
        self, match: str, order: str, size: int, condition: str = "1", *values: object
    ) -> sqlite3.Cursor:
        return self._db.execute(
            "SELECT id FROM words CROSS JOIN cards ON id = words.rowid"
            f" WHERE words MATCH ? AND {condition} AND {self._filter} ORDER BY {order} LIMIT ?",
            (match, *values, *self._values, size),
        )

    def _newest(self, size: int, condition: str, *values: object) -> sqlite3.Cursor:
        return self._db.execute(
            f"SELECT id FROM cards WHERE {condition} AND {self._filter}"
            " ORDER BY is_template, last_day DESC, path LIMIT ?",
            (*values, *self._values, size),
        )

    def _candidate(self, number: int, matcher: Matcher, usual_length: float) -> Candidate:
        """Read what ranking needs to know of one chosen note."""
        db = self._db
        path, own_day, days, is_template, superseded, is_empty, names, labels, body = db.execute(
            "SELECT path, own_day, days, is_template, superseded, is_empty AND route = 'session',"
            " names, labels, body"
            " FROM cards JOIN texts USING (id) WHERE id = ?",
            (number,),
        ).fetchone()
        evidence = matcher.evidence(names, labels, body, len(body) / usual_length)
        if closeness := self._meanings.get(number):
            evidence = evidence._replace(meaning=closeness.meaning, meant_line=closeness.line)
        changes = db.execute("SELECT DISTINCT day FROM origins WHERE path = ?", (path,))
        ordinals = [own_day, *map(int, days.split()), *(day for (day,) in changes)]
        backlinks = db.execute(
            "SELECT count(*) FROM (SELECT 1 FROM facts WHERE sort = 'link' AND value = ? LIMIT ?)",
            (lookup.link_name(path), _MOST_BACKLINKS),
        ).fetchone()[0]
        return Candidate(
            path=path,
            evidence=evidence,
            days=tuple(date.fromordinal(day) for day in dict.fromkeys(ordinals) if day),
            backlinks=backlinks,
            is_template=bool(is_template) and not self._question.wants_templates,
            superseded=bool(superseded) and lookup.is_superseded(db, path),
            is_empty_session=bool(is_empty),
            naming=self._chosen[number],
            in_project=number in self._in_project,
        )
