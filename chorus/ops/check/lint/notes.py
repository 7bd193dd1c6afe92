"""Apply the lint rules on one note: its frontmatter, conflicts, links and authors.

The `lint` operation in `__init__.py` runs these. The rules on names and bytes are in `files.py`.

An agent-written note is one with the property `agent_written: true`, and is held to more rules than
a note that a person wrote. A shared log is a note of the group in which each line names its own
author, such as a daily note or the group's inbox.
"""

import re
from collections.abc import Iterator

from chorus import lazy
from chorus.errors import LimitExceeded
from chorus.model.markdown.blocks import BULLET
from chorus.model.markdown.code import code_lines
from chorus.model.markdown.conflicts import find_conflicts
from chorus.model.markdown.entries import parse_entry
from chorus.model.markdown.sections import (
    AGENT_LOG,
    ROLLUP_HEADINGS,
    heading_key,
    headings,
    is_agent_log,
)
from chorus.model.merge.repair.markers import marker_lines
from chorus.model.merge.style import MergeStyle
from chorus.model.note import Note
from chorus.model.properties import full_yaml
from chorus.model.search.pieces import cut_at_word
from chorus.model.statements.disagreement import disagreements
from chorus.model.statements.find import statements_of
from chorus.model.text import one_line
from chorus.ops.check.lint.rules import Fault
from chorus.system import quoted
from chorus.vault.survey import Survey
from chorus_routing import Route

# What a template leaves to be filled in, such as `{{date}}` or `<% tp.file.title %>`.
_PLACEHOLDER = lazy.pattern(r"\{\{[^\n]{0,200}?\}\}|<%[^\n]{0,200}?%>")
_RUN_SWEEP = "Run `chorus sweep --apply`"


def note_faults(survey: Survey, note: Note) -> Iterator[Fault]:
    """Apply every rule that concerns this kind of note."""
    route = survey.vault.routes.match(note.path)
    yield from _frontmatter(note)
    yield from _conflicts(note)
    if (route is None or route.merge == MergeStyle.NOTE) and not note.retracted:
        yield from _disagreements(note)
    if route is None or route.merge != MergeStyle.GENERATED:
        yield from _links(survey, note)
    if note.agent_written:
        yield from _agent_note(survey, note, route)
    if route is not None and route.is_shared_log:
        yield from _shared_log(note, route)
        yield from _unknown_members(survey, note)
    elif note.agent_written:  # In a person's own note, `- 10:00 [lunch] …` is their own notation.
        yield from _unknown_members(survey, note)


def _frontmatter(note: Note) -> Iterator[Fault]:
    """Report frontmatter that is too large, is not valid YAML or repeats a key."""
    block, problem = note.parts.block, note.problem
    # In a person's own note it is only a warning. The YAML may be broken, so a pattern must tell.
    mild = re.search(r"(?im)^agent_written: *true", block) is None
    if problem is None:
        key_lines = re.findall(r"(?m)^[^\s#-]", block)
        if len(key_lines) > len(note.properties):
            for key, at in full_yaml.repeated_keys(block):
                message, fix = f"The property `{key}` stands twice.", "Keep one of them."
                yield Fault("invalid-frontmatter", note.path, at, message, fix, mild)
    elif isinstance(problem, LimitExceeded):
        yield Fault("over-limit", note.path, 1, _sentence(problem.message), "Shorten it.")
    elif not _is_valid_once_filled(note) and not marker_lines(note.parts.head):
        line = problem.facts.get("line")
        fix = "Correct it; a value that holds `: ` or starts with a sign needs quotes."
        at = line if isinstance(line, int) else 1
        yield Fault("invalid-frontmatter", note.path, at, _sentence(problem.message), fix, mild)


def _is_valid_once_filled(note: Note) -> bool:
    """Return whether the frontmatter is valid once Obsidian has filled in its placeholders."""
    return Note(note.path, _PLACEHOLDER.sub("x", note.parts.head)).problem is None


def _disagreements(note: Note) -> Iterator[Fault]:
    """Report each entry that gives another value than an earlier statement, which still stands."""
    if not note.entries:
        return
    for earlier, later in disagreements(statements_of(note)):
        old, new = (cut_at_word(one_line(each.words), 60) for each in (earlier, later))
        message = f"{new!r} disagrees with {old!r} in line {earlier.line + 1}."
        fix = (
            "If one no longer holds, strike it through, or run "
            f"`chorus forget {quoted(note.path)} --text WORDS`."
        )
        yield Fault("statements-disagree", note.path, later.line + 1, message, fix)


def _conflicts(note: Note) -> Iterator[Fault]:
    for line in marker_lines(note.text)[:1]:
        fix = "Run `chorus sync`, which merges the two sides."
        yield Fault("conflict-marker", note.path, line, "Git left conflict markers here.", fix)
    for conflict in find_conflicts(note.text):
        members = " and ".join(version.member for version in conflict.versions)
        fix = f"Run `chorus conflicts {quoted(note.path)} --keep MEMBER`, or edit the note."
        yield Fault("open-conflict", note.path, conflict.line, f"{members} disagree here.", fix)


def _links(survey: Survey, note: Note) -> Iterator[Fault]:
    line, counted_to = 1, 0
    for link in note.links:
        is_found = survey.resolver.resolve(link.target, note.path)
        if not is_found and not _PLACEHOLDER.search(link.target):
            line += note.text.count("\n", counted_to, link.start)
            counted_to = link.start
            message, fix = f"No file is called {link.target!r}.", "Add it, or correct the link."
            yield Fault("broken-link", note.path, line, message, fix, target=link.target)


def _agent_note(survey: Survey, note: Note, route: Route | None) -> Iterator[Fault]:
    routes = survey.vault.routes
    # A note at a path of schema 4 has a new path, and `files.py` reports that instead.
    if route is None and routes.successor(note.path, "") is None:
        known = note.kind in routes.capturable()
        fix = f"{_RUN_SWEEP}." if known else "Move it into the folder of its kind, or add a route."
        yield Fault("unrouted", note.path, 1, "No route leads to this agent-written note.", fix)
    if note.author is None and not (route and route.is_shared_log):
        fix = "Whoever wrote it adds `author: NAME`; `chorus history` shows who committed it."
        yield Fault("missing-author", note.path, 1, "This agent-written note has no author.", fix)
    for key in missing_fields(note, route):
        fix = f"{_RUN_SWEEP}, or `chorus edit {quoted(note.path)} --set {key}=…`."
        yield Fault("missing-field", note.path, 1, f"The property `{key}` is missing.", fix)


def missing_fields(note: Note, route: Route | None) -> list[str]:
    """List the properties that the note's route requires and the note lacks, except `author`."""
    required = route.required if route else ()
    return [key for key in required if key != "author" and not note.value(key)]


def _shared_log(note: Note, route: Route) -> Iterator[Fault]:
    """Report a doubled Agent Log heading, and list items that name no member."""
    heading_keys = {
        heading.line: heading_key(AGENT_LOG if is_agent_log(heading.title) else heading.title)
        for heading in headings(note.lines)
    }
    agent_logs = [at for at, key in heading_keys.items() if key == heading_key(AGENT_LOG)]
    for at in agent_logs[1:]:
        message = f"The heading {AGENT_LOG} stands a second time."
        yield Fault("duplicate-heading", note.path, note.first_line + at, message, f"{_RUN_SWEEP}.")
    for at, line in _log_lines(note, route, heading_keys):
        if _is_unattributed(line):
            stamp = "HH:MM" if route.written_by == "log" else "YYYY-MM-DD HH:MM"
            fix = f"Whoever wrote it starts it with `- {stamp} [name]`."
            message = "This line names no member."
            yield Fault("unattributed-line", note.path, note.first_line + at, message, fix)


def _log_lines(note: Note, route: Route, heading_keys: dict[int, str]) -> Iterator[tuple[int, str]]:
    """Yield the log's lines outside code and headings, each with its number in the body.

    A daily note or a rollup also holds people's prose, so only the log's own sections count there.
    `heading_keys` maps the line of each heading to its key.
    """
    log_titles = {"log": (AGENT_LOG,), "rollup": ROLLUP_HEADINGS}.get(route.written_by)
    log_keys = {heading_key(title) for title in log_titles or ()}
    is_all_log = log_titles is None
    is_in_log = is_all_log
    for at, (line, is_code) in enumerate(zip(note.lines, code_lines(note.lines), strict=True)):
        if at in heading_keys:
            is_in_log = is_all_log or heading_keys[at] in log_keys
        elif is_in_log and not is_code:
            yield at, line


def _is_unattributed(line: str) -> bool:
    return bool(re.match(rf"{BULLET}[ \t]+\S", line)) and not parse_entry(line)


def _unknown_members(survey: Survey, note: Note) -> Iterator[Fault]:
    """Report, once each, the names in a note's stamps and `author` that are no member's."""
    line_of = {entry.member: note.first_line + entry.start for entry in reversed(note.entries)}
    if note.author:
        found = re.search(r"(?im)^author:", note.parts.head)
        line_of[note.author] = note.text.count("\n", 0, found.start() if found else 0) + 1
    for name, line in line_of.items():
        if name not in survey.vault.roster.members:
            fix = "Correct the name, or have them run `chorus join`."
            yield Fault("unknown-member", note.path, line, f"{name!r} is not a member.", fix)


def _sentence(clause: str) -> str:
    return f"{clause[:1].upper()}{clause[1:].rstrip('.')}."
