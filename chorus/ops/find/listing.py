"""List notes by their kind, tags and properties, as Bases and Dataview do in Obsidian.

This is `chorus list`. Tasks are listed by `ops/tasks/listing.py`.

Each condition, such as `due<2026-06-01`, is tested here against the distinct values that its
property has in the vault. The index then selects the notes that have a value which fits.
"""

import datetime
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, cast

from chorus.errors import Ambiguous, NotFound, UsageError
from chorus.model.days import given_day
from chorus.model.limits import QUERY_CHARS, check_length
from chorus.model.paths import is_private
from chorus.model.properties.conditions import (
    Condition,
    read_condition,
    read_order,
)
from chorus.model.properties.values import PropertyValue, ValueType, property_name, read_value
from chorus.model.search.question import Filters
from chorus.model.text import one_line
from chorus.ops.operation import Effect, VaultOperation
from chorus.ops.result import Result
from chorus.ports.index import Match
from chorus.vault import Vault
from chorus.vault.filters import check_kind, filters_for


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
        filters = filters_for(kind=self.kind, tag=self.tag)
        if filters.kind:
            filters = filters._replace(kind=_singular(vault, filters.kind))
        if as_of:
            from chorus.vault.past import set_back  # Few lists need history.

            set_back(vault, as_of)
        matches = [_match(vault, condition, filters) for condition in conditions]
        paths = vault.index.select(filters, matches, order)
        notes = tuple(_listed(vault, paths[: self.limit]))
        asked = [condition.name for condition in conditions]
        if order:
            asked.append(order.name)
            if notes and order.name not in map(property_name, notes[0].properties):
                _values_or_warn(vault, order.name)  # only for its warning
        _warn_of_disputed(vault, asked)
        return Listed(notes, len(paths), tuple(dict.fromkeys(asked)))


def _listed(vault: Vault, paths: list[str]) -> Iterator[ListedNote]:
    listings = vault.index.listings(paths)
    for path in paths:
        if listing := listings.get(path):
            yield ListedNote(path, *listing, private=is_private(path))


def _warn_of_disputed(vault: Vault, names: list[str]) -> None:
    """Say where members disagree on one of these properties, since only one value is compared."""
    paths = vault.index.conflicted() if names else []
    if not paths:
        return
    from chorus.model.markdown.conflicts import find_conflicts  # Most vaults have none.

    disputed = []
    for path in paths:
        page = vault.index.page(path, Filters(everything=True))
        if page is None:
            continue
        for conflict in find_conflicts(page.head + page.body):
            if conflict.key and property_name(conflict.key) in names:
                disputed.append(f"`{conflict.key}` in {path}")
    if disputed:
        more = f" and {len(disputed) - 3} more" if len(disputed) > 3 else ""
        vault.notify(
            f"Members disagree on {', '.join(disputed[:3])}{more}, and only one version was "
            "compared. See `chorus conflicts`."
        )


def _match(vault: Vault, condition: Condition, filters: Filters) -> Match:
    """Turn a condition into the property values and the notes that the index should select.

    Each distinct value is tested once, however many notes have it.
    """
    values = _values_or_warn(vault, condition.name)
    _check_comparable(condition, values)
    fitting = [value for value in values if condition.fits(value)]
    linking: list[str] = []
    if condition.operator == "=":
        # If the condition names a note, links are compared by the note that they open.
        links = {str(value.meaning) for value in values if value.type is ValueType.LINK}
        if links and (wanted := _notes_named(vault, condition.value)):
            fitting = [value for value in fitting if value.type is not ValueType.LINK]
            linking = list(_linking(vault, condition, filters, links, wanted))
        if not fitting and not linking:
            _warn_of_alternatives(vault, condition, values)
    return Match(condition.name, [value.text for value in fitting], linking, condition.is_negated)


def _warn_of_alternatives(vault: Vault, condition: Condition, values: list[PropertyValue]) -> None:
    """Warn if a condition such as `status!=done,dropped` seems to be meant as several values.

    It is compared as the one value `done,dropped`, and the result would not show that mistake.
    """
    parts = re.split(r",|\|| or ", condition.value.text)
    if len(parts) < 2 or condition.value.type is not ValueType.TEXT:
        return
    singles = [condition._replace(value=read_value(part.strip(" []"))) for part in parts]
    if any(single.fits(value) for single in singles for value in values):
        vault.notify(
            f"{condition.value.text[:80]!r} was taken as one value, which no note has. Give "
            "each `!=` its own --where, and make one list for each `=`."
        )


def _values_or_warn(vault: Vault, name: str) -> list[PropertyValue]:
    """Return a property's distinct values. If it has none, warn that its name may be mistyped."""
    values = vault.index.distinct_values(name)
    if not values:
        import difflib

        close = difflib.get_close_matches(name[:80], vault.index.property_names(), n=1)
        guess = f" Did you mean `{close[0]}`?" if close else ""
        vault.notify(f"No note has the property `{name[:80]}`.{guess}")
    return values


def _notes_named(vault: Vault, value: PropertyValue) -> list[str]:
    from chorus.vault.lookup import find_note  # Few lists ask about links.

    try:
        return [find_note(vault, value.text.removeprefix("@"))]
    except Ambiguous as error:
        vault.notify(f"Links to any of several notes were counted. {error.message}")
        return cast("list[str]", error.facts["candidates"])
    except (NotFound, UsageError):
        return []


def _linking(
    vault: Vault, condition: Condition, filters: Filters, links: set[str], wanted: list[str]
) -> Iterator[str]:
    """Yield the notes in which the property links to a wanted note."""
    from chorus.model.markdown.resolver import Resolver

    resolver = Resolver(vault.index.files(links))
    for path, values in vault.index.values_of(condition.name, filters).items():
        for link in (value for value in values if value.type is ValueType.LINK):
            opened = resolver.resolve(str(link.meaning), path)
            # A link that opens nothing can only be compared by its name.
            is_wanted = opened in wanted if opened else condition.fits(link)
            if is_wanted:
                yield path


def _singular(vault: Vault, kind: str) -> str:
    """Return the kind that `projects` or `people` means, and refuse one that does not exist."""
    singulars = (
        kind.removesuffix("s"),
        kind.removesuffix("ies") + "y",
        kind.replace("people", "person"),
    )
    for spelling in (kind, *singulars):
        if vault.index.has_kind(spelling) or spelling in vault.routes.capturable():
            return spelling
    check_kind(vault, kind)
    return kind


def _check_comparable(condition: Condition, values: list[PropertyValue]) -> None:
    """Refuse `due<soon`, which would match nothing and look like an answer."""
    types = {value.type for value in values}
    # Where any note has a date or a number there, the condition must give one too.
    expected = (types & {ValueType.DATE, ValueType.NUMBER}) or types
    if condition.is_order and types and condition.value.type not in expected:
        example = one_line(next(value.text for value in values if value.type in expected))[:40]
        raise UsageError(
            f"{condition.value.text[:80]!r} cannot be compared with the values of "
            f"`{condition.name[:80]}`. Write it like one of them, such as {example!r}."
        )
