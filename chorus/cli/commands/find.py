"""Define the commands that read and search the vault: `load`, `recall`, `read` and `embed`."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Iterator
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
_DOUBTS = {
    "weak": "These match only part of the question.",
    "none": "The memory does not seem to know this. These are only the nearest notes.",
}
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
    missing = f" No note has: {', '.join(recalled.missing[:8])}." if recalled.missing else ""
    if not recalled.hits and not "".join(args.query).strip():
        yield "There were no words to search for."
    elif not recalled.hits:
        is_filtered = args.author or args.kind or args.tag or args.since or args.as_of
        advice = "Try other words, or fewer filters." if is_filtered else "Try other words."
        yield f"Nothing found.{missing} {advice}"
    elif doubt := _DOUBTS.get(recalled.confidence):
        yield [warning(doubt), missing]
        yield ""
    for number, hit in enumerate(recalled.hits):
        if number:
            yield ""
        yield from _show_hit(hit, " ".join(args.query))


def _show_hit(hit: Hit, query: str) -> Iterator[Line]:
    by = [f"by {hit.author}"] if hit.author else []
    by += [f"line by {hit.line_author}"] if hit.line_author else []
    since = f"true since {hit.since}" if hit.since else None
    about = ", ".join(str(part) for part in (hit.kind, hit.date, since) if part)
    heading = f" > {as_words(hit.heading)}" if hit.heading and hit.heading != hit.title else ""
    yield [strong(hit.title), heading, who(f"  {', '.join(by)}" if by else ""), faint(f"  {about}")]
    state = "".join(f"  {key}: {as_words(value)}" for key, value in hit.properties.items())
    yield ["  ", place(f"{hit.path}:{hit.line}"), faint(state)]
    if hit.private:
        yield ["  ", warning(_PRIVATE)]
    if hit.retracted:
        yield ["  ", warning("no longer holds")]
    if hit.superseded:
        yield [
            "  ",
            warning(f"superseded by {hit.superseded_by}" if hit.superseded_by else "superseded"),
        ]
    if hit.conflict:
        yield ["  ", warning("has an open conflict: see `chorus conflicts`")]
    yield from wrapped(hit.snippet, query)
    for old in hit.replaced:
        until = f" until {old.until}" if old.until else ""
        said = credit(old.author, old.since or old.date, until)
        yield from wrapped(old.text + said, label="was: ")
    for other in hit.related:
        section = f"{other.heading} > " if other.heading not in (None, hit.heading) else ""
        yield from wrapped(section + other.text + credit(other.author, other.date), query, "also: ")


def _show_note(note: Read, args: Namespace) -> Iterator[Line]:
    yield from _show_markdown(note.text)
    yield from ("", [faint("Path: "), place(note.path)])
    if note.private:
        yield [warning(_PRIVATE)]
    through: dict[str, list[str]] = {}
    for relation in note.relations:
        through.setdefault(f"Backlinks as {relation.property}", []).append(relation.path)
    related = {relation.path for relation in note.relations}
    others = [path for path in note.backlinks if path not in related]
    for label, paths in (("Links", note.links), *through.items(), ("Backlinks", others)):
        if paths:
            more = f", and {len(paths) - 20} more" if len(paths) > 20 else ""
            yield [faint(f"{label}: "), ", ".join(paths[:20]), more]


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
