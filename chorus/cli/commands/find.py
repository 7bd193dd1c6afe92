"""Define the commands that read and search the vault: `load`, `recall`, `read` and `embed`."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from chorus.cli.command import Command, argument, flag, memory, optional, repeated, text
from chorus.cli.output import Line, Verbatim, faint, place, strong, warning, who
from chorus.cli.statement_text import as_words, credit, wrapped

if TYPE_CHECKING:
    from chorus.ops.find.embed import Embedded
    from chorus.ops.find.load import Loaded
    from chorus.ops.find.read import Read
    from chorus.ops.find.recall import Hit, Recalled

_PRIVATE = "private: on this machine alone, so do not repeat it to the group"
# What to say above the hits, for each confidence that calls for a warning.
_CONFIDENCE_WARNINGS = {
    "weak": "These match only part of the question.",
    "none": "The memory does not seem to know this. These are only the nearest notes.",
}
_MOST_LINKS = 20  # that `read` lists under one label
_AS_OF = argument("--as-of", "as things stood at the end of this day", metavar="DATE")


def _load(args: Namespace) -> Loaded:
    return memory(args).load(
        all_members=args.all_members, budget=args.budget, sync=not args.no_sync, peek=args.peek
    )


def _show_markdown(markdown: str) -> Iterator[Line]:
    for line in markdown.removesuffix("\n").split("\n"):
        yield Verbatim([strong(line) if line.startswith("#") else line])


def _recall(args: Namespace) -> Recalled:
    return memory(args).recall(
        text(" ".join(args.query)),
        author=args.author,
        kind=args.kind,
        tag=args.tag,
        since=args.since,
        limit=args.limit,
        as_of=args.as_of,
        all=args.all,
    )


def _show_hits(recalled: Recalled, args: Namespace) -> Iterator[Line]:
    """Show the result of `recall`: its hits, after a warning if they match poorly."""
    query = " ".join(args.query)
    missing = f" No note has: {', '.join(recalled.missing[:8])}." if recalled.missing else ""
    if not recalled.hits:
        if query.strip():
            yield f"Nothing found.{missing} {_search_advice(args)}"
        else:
            yield "There were no words to search for."
        return
    if caution := _CONFIDENCE_WARNINGS.get(recalled.confidence):
        yield [warning(caution), missing]
        yield ""
    for number, hit in enumerate(recalled.hits):
        if number > 0:
            yield ""
        yield from _show_hit(hit, query)


def _search_advice(args: Namespace) -> str:
    is_filtered = any((args.author, args.kind, args.tag, args.since, args.as_of))
    return "Try other words, or fewer filters." if is_filtered else "Try other words."


def _show_hit(hit: Hit, query: str) -> Iterator[Line]:
    """Show one hit: its title, path, warnings and snippet, then replaced and related statements."""
    yield _title_line(hit)
    properties = "".join(f"  {key}: {as_words(value)}" for key, value in hit.properties.items())
    yield ["  ", place(f"{hit.path}:{hit.line}"), faint(properties)]
    for message in _warnings_about(hit):
        yield ["  ", warning(message)]
    yield from wrapped(hit.snippet, query)
    for old in hit.replaced:
        until = f" until {old.until}" if old.until else ""
        byline = credit(old.author, old.since or old.date, until)
        yield from wrapped(old.text + byline, label="was: ")
    for quote in hit.related:
        section = f"{quote.heading} > " if quote.heading not in (None, hit.heading) else ""
        byline = credit(quote.author, quote.date)
        yield from wrapped(section + quote.text + byline, query, label="also: ")


def _title_line(hit: Hit) -> Line:
    """Return a line such as `Acme Corp > Billing  by alice, line by bob  company, 2026-03-02`."""
    heading = f" > {as_words(hit.heading)}" if hit.heading and hit.heading != hit.title else ""
    authors = []
    if hit.author:
        authors.append(f"by {hit.author}")
    if hit.line_author:
        authors.append(f"line by {hit.line_author}")
    byline = f"  {', '.join(authors)}" if authors else ""
    since = f"true since {hit.since}" if hit.since else None
    details = ", ".join(str(part) for part in (hit.kind, hit.date, since) if part)
    return [strong(hit.title), heading, who(byline), faint(f"  {details}")]


def _warnings_about(hit: Hit) -> Iterator[str]:
    if hit.private:
        yield _PRIVATE
    if hit.retracted:
        yield "no longer holds"
    if hit.superseded:
        yield f"superseded by {hit.superseded_by}" if hit.superseded_by else "superseded"
    if hit.conflict:
        yield "has an open conflict: see `chorus conflicts`"


def _show_note(note: Read, args: Namespace) -> Iterator[Line]:
    """Show the result of `read`: the note's text, its path, and its links in both directions."""
    yield from _show_markdown(note.text)
    yield ""
    yield [faint("Path: "), place(note.path)]
    if note.private:
        yield [warning(_PRIVATE)]
    yield from _show_links("Links", note.links)
    # A relation is a backlink through a property or inline field, such as `client: [[Acme]]`.
    paths_by_property: dict[str, list[str]] = {}
    for relation in note.relations:
        paths_by_property.setdefault(relation.property, []).append(relation.path)
    for name, paths in paths_by_property.items():
        yield from _show_links(f"Backlinks as {name}", paths)
    shown = {relation.path for relation in note.relations}
    yield from _show_links("Backlinks", [path for path in note.backlinks if path not in shown])


def _show_links(label: str, paths: Sequence[str]) -> Iterator[Line]:
    if paths:
        more = f", and {len(paths) - _MOST_LINKS} more" if len(paths) > _MOST_LINKS else ""
        yield [faint(f"{label}: "), ", ".join(paths[:_MOST_LINKS]), more]


def _show_embedded(embedded: Embedded, args: Namespace) -> Iterator[Line]:
    if embedded.model is None:
        yield "Recall searches by words alone. `chorus embed --help` shows how to add a model."
    elif embedded.done == embedded.total:
        yield [strong(embedded.model), f" has read all {embedded.total:,} notes."]
    else:
        yield [strong(embedded.model), f" has read {embedded.done:,} of {embedded.total:,} notes."]
        yield "It goes on in the background, and recall works meanwhile."


COMMANDS = (
    Command(
        "load",
        "Get the context to start a session with",
        ["chorus load", "chorus load --all-members --budget 4000"],
        [
            flag("--all-members", "add each member's scope and last session"),
            argument("--budget", "default: 2000", type=int, default=2000, metavar="TOKENS"),
            flag("--no-sync", "do not take in what others shared first"),
            flag("--peek", "count nothing as seen, as for a subagent"),
        ],
        _load,
        lambda loaded, args: _show_markdown(loaded.text),
    ),
    Command(
        "recall",
        "Search the memory by words or a whole question",
        [
            'chorus recall "which database did we pick?"',
            "chorus recall billing --author bob",
            'chorus recall "Acme payment terms" --as-of 2026-03-31',
        ],
        [
            argument("query", "words in any script, or - for standard input", nargs="+"),
            argument("--author", "notes and lines by this member", metavar="MEMBER"),
            argument("--kind", "notes of this kind"),
            repeated("--tag", "notes with this tag", "TAG"),
            argument("--since", "notes changed on or after this day", metavar="DATE"),
            argument("--limit", "how many hits (default: 10)", type=int, default=10, metavar="N"),
            _AS_OF,
            flag("--all", "also what was retracted or archived"),
        ],
        _recall,
        _show_hits,
    ),
    Command(
        "read",
        "Show a note or one section, with its links and backlinks",
        ['chorus read "Acme Corp"', 'chorus read "Acme Corp#Billing"'],
        [
            argument("note", "a path, title, alias or [[wikilink]], with #Heading for one section"),
            _AS_OF,
        ],
        lambda args: memory(args).read(args.note, as_of=args.as_of),
        _show_note,
    ),
    Command(
        "embed",
        "Search by meaning too, with a sentence model",
        ["chorus embed Xenova/all-MiniLM-L6-v2", "chorus embed --wait"],
        [
            optional(
                "model", "a Hugging Face id to download, or a folder (default: show progress)"
            ),
            flag("--wait", "read the notes now, and not in the background"),
            flag("--off", "stop using the model on this machine"),
        ],
        lambda args: memory(args).embed(args.model, wait=args.wait, off=args.off),
        _show_embedded,
    ),
)
