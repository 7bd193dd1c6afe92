"""Define the commands that write to the vault.

They are `capture`, `append`, `forget`, `edit`, `log`, `inbox`, `scope`, `prefer` and `save`.
Other files of commands borrow `done`, `show_related` and `item_line`, to show their results alike.
"""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from chorus.cli.command import (
    BODY,
    NOTE,
    TEXT,
    Command,
    argument,
    flag,
    memory,
    optional,
    repeated,
    text,
)
from chorus.cli.output import Line, faint, good, place, strong, warning, who
from chorus.cli.statement_text import as_words, credit
from chorus.errors import UsageError
from chorus.model.text import counted, one_line

if TYPE_CHECKING:
    from chorus.ops.result import Written
    from chorus.ops.write.capture import Captured
    from chorus.ops.write.inbox import Item, Items
    from chorus.ops.write.save import Saved
    from chorus.ops.write.scope import Scope
    from chorus.vault.answers import Quote


def done(verb: str) -> Callable[[Any, Namespace], Iterator[Line]]:
    """Return a `show` function that prints `verb` and the path, or that nothing changed."""

    def show(result: Any, args: Namespace) -> Iterator[Line]:
        changed = getattr(result, "changed", True)
        yield [good(f"{verb} ") if changed else faint("Nothing to change in "), place(result.path)]
        yield from show_related(getattr(result, "related", ()))

    return show


def show_related(related: Sequence[Quote]) -> Iterator[Line]:
    """Show the existing statements that a write may contradict."""
    if related:
        yield [
            warning("The memory also says this. If it no longer holds, use `append --replaces`:")
        ]
    for quote in related:
        yield [
            "  ",
            faint(f"{quote.heading} > " if quote.heading else ""),
            as_words(quote.text),
            who(credit(quote.author, quote.date)),
            "  ",
            place(quote.path),
        ]


def _append(args: Namespace) -> Written:
    return memory(args).append(
        args.note, text(args.text), args.heading, replaces=args.replaces, effective=args.effective
    )


def _capture(args: Namespace) -> Captured:
    return memory(args).capture(
        args.kind,
        text(args.title),
        text(args.body),
        tags=args.tag,
        aliases=args.alias,
        supersedes=args.supersedes,
        force=args.force,
        set=_properties(args),
        private=args.private,
    )


def _properties(args: Namespace) -> dict[str, str]:
    """Parse the `--set KEY=VALUE` options. A key may not be given two different values."""
    pairs = [pair.partition("=") for pair in args.set]
    if not all(sign for _, sign, _ in pairs):
        raise UsageError("Write --set as KEY=VALUE, such as --set status=done.")
    values = {key: value for key, _, value in pairs}
    for key, _, value in pairs:
        if value != values[key]:
            raise UsageError(f"--set names {key[:80]!r} twice. Write a list as KEY=a,b.")
    return values


def _save(args: Namespace) -> Saved:
    summary, body = text(args.summary), text(args.body)
    return memory(args).save(summary, body, sync=not args.no_sync, private=args.private)


def _edit(args: Namespace) -> Written:
    # Each key of --unset gets the value None, which removes the property.
    values = {**dict.fromkeys(args.unset), **_properties(args)}
    return memory(args).edit(args.note, set=values, old=text(args.old), new=text(args.new))


def _show_items(listed: Items, args: Namespace) -> Iterator[Line]:
    if not listed.items:
        yield "Both inboxes are empty."
    for item in listed.items:
        yield item_line(item)


def item_line(item: Item) -> Line:
    """Format an inbox item: its id, author, text, inbox and age."""
    age = "" if item.age_days is None else f", {counted(item.age_days, 'day')} old"
    own_inbox = "private" if item.private else "mine"
    inbox = "group" if item.inbox == "group" else own_inbox
    by = f"[{item.member}] " if item.member else ""
    return [place(item.id), "  ", who(by), one_line(item.text), faint(f"  ({inbox}{age})")]


def _show_scope(scope: Scope, args: Namespace) -> Iterator[Line]:
    if scope.scope is None:
        yield 'No scope is set. Set one with `chorus scope "…"`.'
    else:
        yield [good("Scope set: " if scope.changed else ""), strong(scope.scope)]


def _show_saved(saved: Saved, args: Namespace) -> Iterator[Line]:
    yield [good("Saved and shared " if saved.shared else "Saved "), place(saved.path)]


_SET = repeated("--set", "a property; a list is written a,b", "KEY=VALUE")
_PRIVATE = flag("--private", "keep it under private/, on this machine alone")

COMMANDS = (
    Command(
        "capture",
        "Make a new note, unless its subject already has one",
        [
            'chorus capture decision "Use Postgres" --body "We need row locks."',
            'chorus capture company "Acme Corp" --alias Acme --tag customer',
            'chorus capture project "SSO rollout" --set owner=bob --set due=2026-06-30',
        ],
        [
            argument(
                "kind",
                "project, area, decision, person, company, concept, reference, meeting, "
                "semantic, episodic, working, skill, or one of the group's own",
            ),
            argument("title", "up to 200 characters"),
            BODY,
            repeated("--tag", "a tag", "TAG"),
            repeated("--alias", "another name for the subject", "NAME"),
            _SET,
            argument("--supersedes", "the note that this one replaces", metavar="NOTE"),
            flag("--force", "pass the duplicate gate; never overwrites"),
            _PRIVATE,
        ],
        _capture,
        done("Captured"),
    ),
    Command(
        "append",
        "Add text to a note, under your name",
        [
            'chorus append "Acme Corp" "Invoices go to Dana." --heading Billing',
            'chorus append "Acme Corp" "Acme pays net 45." --replaces "net 30"',
        ],
        [
            NOTE,
            TEXT,
            argument("--heading", "the section, made if need be (default: the last)"),
            argument("--replaces", "words of the statement that no longer holds", metavar="OLD"),
            argument("--effective", "the earlier day on which it became true", metavar="DATE"),
        ],
        _append,
        done("Added to"),
    ),
    Command(
        "forget",
        "Retract a note or one statement as wrong",
        [
            'chorus forget "Acme Corp" --text "based in Oslo" --reason "that is Apex"',
            'chorus forget "Use MySQL"',
        ],
        [
            NOTE,
            argument("--text", "words of one statement (default: the whole note)", metavar="OLD"),
            argument("--reason", "why it is wrong", metavar="TEXT"),
        ],
        lambda args: memory(args).forget(args.note, text=args.text, reason=args.reason),
        done("Retracted in"),
    ),
    Command(
        "edit",
        "Change a property, or one exact passage",
        [
            'chorus edit "Use Postgres" --set status=proposed --set tags=database,infra',
            'chorus edit "Use Postgres" --old "row locks" --new "row locks and JSONB"',
        ],
        [
            NOTE,
            _SET,
            repeated("--unset", "a property to remove", "KEY"),
            argument("--old", "a passage that stands once in the note", metavar="TEXT"),
            argument("--new", "what replaces it", metavar="TEXT"),
        ],
        _edit,
        done("Edited"),
    ),
    Command(
        "log",
        "Add a line to today's Agent Log",
        ['chorus log "shipped the importer"'],
        [TEXT],
        lambda args: memory(args).log(text(args.text)),
        done("Logged in"),
    ),
    Command(
        "inbox add",
        "Note a thought now, to triage later",
        ['chorus inbox add "ask Acme about SSO"', 'chorus inbox add --group "renew the domain"'],
        [TEXT, flag("--group", "to the group's inbox instead of mine"), _PRIVATE],
        lambda args: memory(args).inbox_add(
            text(args.text), group=args.group, private=args.private
        ),
        done("Added to"),
    ),
    Command(
        "inbox list",
        "List my inbox and the group's",
        ["chorus inbox list"],
        [],
        lambda args: memory(args).inbox_list(),
        _show_items,
    ),
    Command(
        "scope",
        "Show or set what I am working on",
        ["chorus scope", 'chorus scope "Migrating billing to Postgres"'],
        [optional("text", "the new scope, or - for standard input")],
        lambda args: memory(args).scope(text(args.text)),
        _show_scope,
    ),
    Command(
        "prefer",
        "Add to my preferences, which the group can read unless --private",
        ['chorus prefer "Alice wants answers in bullet points."'],
        [TEXT, _PRIVATE],
        lambda args: memory(args).prefer(text(args.text), private=args.private),
        done("Added to"),
    ),
    Command(
        "save",
        "End a session: write its log, then sync",
        ['chorus save "Chose the database" --body "Next: write the migration."'],
        [argument("summary", "one line"), BODY, flag("--no-sync", "do not share yet"), _PRIVATE],
        _save,
        _show_saved,
    ),
)
