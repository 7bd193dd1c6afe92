"""List notes by their kind, tags and properties, as Bases and Dataview do in Obsidian."""

import datetime
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cache
from typing import Any, cast

from chorus.errors import Ambiguous, NotFound, UnsafePath, UsageError
from chorus.model.days import given_day
from chorus.model.limits import QUERY_CHARS, check_length
from chorus.model.paths import is_private
from chorus.model.properties.conditions import (
    Condition,
    Order,
    read_condition,
    read_order,
    sort_key,
)
from chorus.model.properties.values import PropertyValue, ValueType, read_value
from chorus.model.text import one_line
from chorus.ops.operation import Effect, VaultOperation
from chorus.ops.result import Result
from chorus.vault import Vault
from chorus.vault.filters import check_kind, filters_for

# Every note has these, unless a property of its own has the name.
_BUILT_IN = ("title", "kind", "path")


@dataclass(frozen=True)
class ListedNote:
    path: str
    title: str
    kind: str
    properties: Mapping[str, Any] = field(hash=False)  # inline fields included
    author: str | None = None
    superseded: bool = False
    private: bool = False  # it is on this machine alone, and must not be repeated to the group


@dataclass(frozen=True)
class Listed(Result):
    notes: tuple[ListedNote, ...]
    total: int  # how many match, of which a limit may leave some out
    asked: tuple[str, ...] = ()  # the properties that the conditions and the order name


@dataclass(frozen=True)
class ListOperation(VaultOperation[Listed]):
    """List the notes for which all conditions in `where` hold, such as `status=blocked`.

    `sort` names a property, as in `due` or `due desc`. `as_of` asks how it was on an earlier day.
    """

    effect = Effect.READS

    kind: str | None = None
    _: KW_ONLY
    where: str | Sequence[str] | None = None
    tag: str | Sequence[str] | None = None
    sort: str | None = None
    limit: int | None = None
    as_of: str | datetime.date | None = None

    def run(self, vault: Vault) -> Listed:
        if self.limit is not None and self.limit < 1:
            raise UsageError("Give a --limit of 1 or more.")
        as_of = given_day(self.as_of)
        where = [self.where] if isinstance(self.where, str) else self.where or ()
        check_length("conditions", "".join(where), QUERY_CHARS)
        conditions = [read_condition(each, lambda: as_of or vault.today) for each in where]
        order = None if self.sort is None else read_order(self.sort)
        notes = _Notes(vault, self.kind, self.tag, as_of)
        matching = set(notes.built_in)
        for condition in conditions:
            fitting = notes.fitting(condition)
            matching = matching - fitting if condition.is_negated else matching & fitting
        paths = notes.in_order(sorted(matching), order)[: self.limit]
        listed = notes.listed(paths)
        asked = [each.name for each in conditions] + ([order.name] if order else [])
        return Listed(listed, len(matching), tuple(dict.fromkeys(asked)))


class _Notes:
    """The notes of a kind and with certain tags, and the values of their properties."""

    def __init__(
        self,
        vault: Vault,
        kind: str | None,
        tag: str | Sequence[str] | None,
        as_of: datetime.date | None,
    ) -> None:
        self._vault = vault
        self._filters = filters_for(kind=kind, tag=tag)
        if kind := self._filters.kind:
            self._filters = self._filters._replace(kind=_singular(vault, kind))
        if as_of:
            from chorus.vault.past import set_back  # Few lists need history.

            set_back(vault, as_of)
        self.built_in = vault.index.listable(self._filters)

    def fitting(self, condition: Condition) -> set[str]:
        """Return the notes that have a value which fits, whether or not that is wanted."""
        values = self._values(condition.name)
        distinct = {value for each in values.values() for value in each}
        _check_comparable(condition, distinct)
        fits = {value for value in distinct if condition.fits(value)}
        links = {str(value.meaning) for value in distinct if value.type is ValueType.LINK}
        if (
            condition.operator == "="
            and links
            and (leads_there := self._leads_to(condition, links))
        ):
            fits = {value for value in fits if value.type is not ValueType.LINK}
            return {
                path
                for path, each in values.items()
                if any(value in fits or leads_there(value, path) for value in each)
            }
        return {path for path, each in values.items() if not fits.isdisjoint(each)}

    def in_order(self, paths: list[str], order: Order | None) -> list[str]:
        """Sort the paths. Notes without the property come last, in either direction."""
        if order is None:
            return paths
        values = self._values(order.name)
        having = [path for path in paths if path in values]
        having.sort(key=lambda path: sort_key(values[path]), reverse=order.is_descending)
        return having + [path for path in paths if path not in values]

    def listed(self, paths: list[str]) -> tuple[ListedNote, ...]:
        listings = self._vault.index.listings(paths)
        notes = []
        for path in filter(listings.__contains__, paths):
            (title, kind), (properties, author, superseded) = self.built_in[path], listings[path]
            notes.append(
                ListedNote(path, title, kind, properties, author, superseded, is_private(path))
            )
        return tuple(notes)

    def _values(self, name: str) -> dict[str, list[PropertyValue]]:
        values = self._vault.index.values_of(name, self._filters)
        if name in _BUILT_IN:
            at = _BUILT_IN.index(name)
            texts = ((path, (*own, path)[at]) for path, own in self.built_in.items())
            return {path: [read_value(text)] for path, text in texts if text} | values
        if not values:
            _notify_if_unknown(self._vault, name)
        return values

    def _leads_to(
        self, condition: Condition, links: set[str]
    ) -> Callable[[PropertyValue, str], bool] | None:
        """If the condition names a note, return the test of whether a note's value links to it."""
        from chorus.model.markdown.resolver import Resolver  # Few lists ask about links.
        from chorus.vault.lookup import find_note

        try:
            wanted = [find_note(self._vault, condition.value.text.removeprefix("@"))]
        except Ambiguous as error:
            wanted = cast("list[str]", error.facts["candidates"])
            self._vault.notify(f"Links to any of several notes were counted. {error.message}")
        except (NotFound, UnsafePath):
            return None
        resolver = Resolver(self._vault.index.files(links))
        resolve = cache(resolver.resolve)

        def leads_there(value: PropertyValue, source: str) -> bool:
            if value.type is not ValueType.LINK:
                return False
            opened = resolve(str(value.meaning), source)
            # A link that opens nothing can only be compared by its name.
            return opened in wanted if opened else condition.fits(value)

        return leads_there


def _singular(vault: Vault, kind: str) -> str:
    """Return the kind that `projects` or `people` means, and refuse one that does not exist."""
    singulars = (
        kind.removesuffix("s"),
        kind.removesuffix("ies") + "y",
        kind.replace("people", "person"),
    )
    for each in (kind, *singulars):
        if vault.index.has_kind(each) or each in vault.routes.capturable():
            return each
    check_kind(vault, kind)
    return kind


def _check_comparable(condition: Condition, values: set[PropertyValue]) -> None:
    """Refuse `due<soon`, which would match nothing and look like an answer."""
    types = {value.type for value in values}
    if condition.is_order and types and condition.value.type not in types:
        example = one_line(min(value.text for value in values))[:40]
        raise UsageError(
            f"{condition.value.text[:80]!r} cannot be compared with the values of "
            f"`{condition.name[:80]}`. Write it like one of them, such as {example!r}."
        )


def _notify_if_unknown(vault: Vault, name: str) -> None:
    import difflib

    known = vault.index.property_names()
    if name not in known:
        close = difflib.get_close_matches(name[:80], known, n=1)
        guess = f" Did you mean `{close[0]}`?" if close else ""
        vault.notify(f"No note has the property `{name[:80]}`.{guess}")
