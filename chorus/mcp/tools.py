"""Define the MCP tools. An agent reads each tool's docstring, so every word of it costs tokens.

`__init__.py` registers them with the server. What a tool needs beyond a call of `api.Chorus` is in
`task_call.py`, `brief_results.py`, `importing.py` and, for syncing, `background.py`.
"""

import json
import keyword
import re
from collections.abc import Callable
from concurrent.futures import wait
from dataclasses import replace
from typing import Any, TypeVar

from mcp.server.mcpserver.exceptions import ToolError

from chorus import lazy
from chorus.api import Chorus
from chorus.errors import ChorusError
from chorus.mcp.background import BackgroundSync
from chorus.mcp.brief_results import brief_history, brief_list
from chorus.mcp.importing import in_project, in_short
from chorus.mcp.task_call import LIMIT, TaskCall
from chorus.model.notices import NoticeCode, code_of, without_repeats
from chorus.model.properties.editing import Typed
from chorus.ops.result import Result

R = TypeVar("R", bound=Result)

# Each tool, with the method of `Chorus` whose operation says whether it reads, adds or changes.
TOOLS = {
    "load": "load",
    "recall": "recall",
    "read": "read",
    "capture": "capture",
    "append": "append",
    "edit": "edit",
    "log": "log",
    "forget": "forget",
    "inbox": "inbox_add",
    "triage": "triage",
    "scope": "scope",
    "prefer": "prefer",
    "reflect": "reflect",
    "save": "save",
    "sync": "sync",
    "conflicts": "conflicts",
    "share": "share",
    "members": "members",
    "import": "import_notes",
    "list": "list",
    "history": "history",
    "undo": "undo",
    "task": "task_add",
}

# Seconds that a call waits for a sync that is about to finish. It never waits for a slow one.
_WAIT_SECONDS = 2
_SYNC_WAIT_SECONDS = 8  # for the `sync` tool itself
# The default of an optional argument. It is None, but lets the argument be typed plain `str`: the
# SDK would parse a text that is given for `str | None` as JSON.
_UNSET: Any = None
_DATE = lazy.pattern(r"\d{4}-\d\d-\d\d(?:T\d\d:\d\d(?::\d\d)?)?", re.ASCII)


class Tools:
    """Each public method is one tool, which calls the Python API and returns compact text.

    Most hand a function to `_read` or `_write`. Those open the vault, pass it to the function as
    `m`, a `Chorus`, and see to the sync in the background.
    """

    def __init__(self, open_memory: Callable[[], Chorus], background: BackgroundSync) -> None:
        self._open_memory = open_memory
        self._background = background

    def load(self, all_members: bool = False, budget: int = 2000, peek: bool = False) -> str:
        """Call first: your member's preferences, tasks, news and last session. all_members adds
        everyone's scope. budget is in tokens. A subagent sets peek."""
        wait([self._background.request()], _WAIT_SECONDS)
        loaded = self._call(
            lambda m: m.load(all_members=all_members, budget=budget, sync=False, peek=peek)
        )
        if loaded.unshared:
            self._background.request()
        notices = without_repeats(self._background.news(loaded.notices))
        return with_notices(loaded.text, notices)

    def recall(
        self,
        query: str,
        author: str = _UNSET,
        kind: str = _UNSET,
        tag: str = _UNSET,
        since: str = _UNSET,
        limit: int = 5,
        as_of: str = _UNSET,
        all: bool = False,
    ) -> str:
        """Search the team's memory by words or a question. confidence "none": not recorded.
        since, as_of (what was true then): YYYY-MM-DD. all adds retracted ones."""
        filters = {"author": author, "kind": kind, "tag": tag, "since": since, "as_of": as_of}
        return self._read(lambda m: m.recall(query, limit=limit, all=all, **filters))

    def read(self, note: str, as_of: str = _UNSET) -> str:
        """A note with its links, or a section: "Note#Heading"."""
        return self._read(lambda m: m.read(note, as_of=as_of))

    def capture(
        self,
        kind: str,
        title: str,
        body: str = "",
        tags: list[str] = _UNSET,
        aliases: list[str] = _UNSET,
        supersedes: str = _UNSET,
        force: bool = False,
        set: dict[str, Any] = _UNSET,
        private: bool = False,
    ) -> str:
        """A new note on one subject. kind: project, area, decision, person, company, concept,
        reference, meeting, semantic (lasting fact), episodic (event), working (scratch), skill.
        A known subject is refused: append to its note. force only for another subject.
        supersedes: the note it replaces. Link with [[Title]].
        set: as in edit. private, in any tool: for this machine alone."""
        more: dict[str, Any] = {"tags": tags or (), "aliases": aliases or (), "set": _values(set)}
        more |= {"supersedes": supersedes, "force": force, "private": private}
        return self._write(lambda m: m.capture(kind, title, body, **more))

    def append(
        self,
        note: str,
        text: str,
        heading: str = _UNSET,
        replaces: str = _UNSET,
        effective: str = _UNSET,
    ) -> str:
        """Add text to a note. If a fact changed, give words of the old statement in replaces, and
        in effective the day, if earlier. Replace what you contradict in `related`."""
        return self._write(
            lambda m: m.append(note, text, heading, replaces=replaces, effective=effective)
        )

    def forget(self, note: str, text: str = _UNSET, reason: str = _UNSET) -> str:
        """Retract a note, or its statement with the words text, as wrong. Erases nothing."""
        return self._write(lambda m: m.forget(note, text=text, reason=reason))

    def edit(
        self, note: str, set: dict[str, Any] = _UNSET, old: str = _UNSET, new: str = _UNSET
    ) -> str:
        """Set properties (null removes one), or replace the exact passage old by new."""
        return self._write(lambda m: m.edit(note, set=_values(set), old=old, new=new))

    def log(self, text: str) -> str:
        """A line in today's timeline: done or decided."""
        return self._write(lambda m: m.log(text))

    def inbox(self, text: str = _UNSET, group: bool = False, private: bool = False) -> str:
        """Park a thought in your member's inbox, or the group's. No text: list."""
        if text is None:
            return self._read(lambda m: m.inbox_list())
        return self._write(lambda m: m.inbox_add(text, group=group, private=private))

    def triage(self, id: str = _UNSET, to: str = _UNSET, title: str = _UNSET) -> str:
        """No id: list inbox items. Else send it to a kind (a new note, with title), a note,
        "preference" or "discard"."""
        return (self._write if id else self._read)(lambda m: m.triage(id, to, title))

    def scope(self, text: str = _UNSET) -> str:
        """Set what your member is working on. No text: show it."""
        return (self._write if text else self._read)(lambda m: m.scope(text))

    def prefer(self, text: str, private: bool = False) -> str:
        """How your member wants agents to behave. The team can read it."""
        return self._write(lambda m: m.prefer(text, private=private))

    def reflect(self, proposals: list[dict[str, Any]], apply: bool = False) -> str:
        """What this session taught, as [{kind, title, body}]; kind as in capture, or "preference".
        Previews unless apply."""
        return (self._write if apply else self._read)(lambda m: m.reflect(proposals, apply=apply))

    def save(self, summary: str, body: str = "", private: bool = False) -> str:
        """End a session: a one-line summary, and in body what is open or next."""
        saved = self._call(lambda m: m.save(summary, body, sync=False, private=private))
        syncing = self._background.request(gather=True)
        has_synced = bool(wait([syncing], _WAIT_SECONDS).done) and not syncing.exception()
        if has_synced and syncing.result().shared:
            notices = tuple(
                notice for notice in saved.notices if code_of(notice) is not NoticeCode.NOT_SHARED
            )
            saved = replace(saved, shared=not private, notices=notices)
        return self._compact(saved)

    def sync(self, restore: str = _UNSET, dismiss: str = _UNSET) -> str:
        """Share hand edits too, now. Writes sync by themselves. restore or dismiss takes a
        reported removal's id; ask your member which."""
        if restore or dismiss:
            syncing = self._background.close_removal(restore or False, dismiss or False)
        else:
            syncing = self._background.request(gather=True)
        if not wait([syncing], _SYNC_WAIT_SECONDS).done:
            return self._compact(Result(notices=("The remote is slow. The sync goes on.",)))
        return self._compact(self._call(lambda _: syncing.result()))

    def conflicts(self, note: str = _UNSET, keep: str = _UNSET) -> str:
        """Passages that two members changed differently. note and keep (a member) settle them,
        but only as your member tells you to."""
        return (self._write if keep else self._read)(lambda m: m.conflicts(note, keep))

    def share(self, note: str) -> str:
        """Publish a private note, if your member asks."""
        return self._write(lambda m: m.share(note))

    def members(self, leave: str = _UNSET) -> str:
        """List members. leave marks one as gone."""
        return (self._write if leave else self._read)(lambda m: m.members(leave=leave))

    def import_notes(self, path: str, apply: bool = False) -> str:
        """Preview or import ADRs or Markdown from this project."""
        call = self._write if apply else self._read
        return call(lambda m: in_short(m.import_notes(in_project(path), apply=apply)))

    def task(
        self,
        text: str = _UNSET,
        id: str = _UNSET,
        assignee: str = _UNSET,
        due: str = _UNSET,
        note: str = _UNSET,
        overdue: bool = False,
        done: bool = False,
    ) -> str:
        """No text or id: list. text: add a task or question. id+done: tick, text is the reply.
        id+assignee: hand on."""
        call = TaskCall(text, id, assignee, due, note, overdue, done)
        return (self._read if call.is_listing else self._write)(call.run)

    def history(
        self,
        note: str = _UNSET,
        since: str = _UNSET,
        by: str = _UNSET,
        diff: bool = False,
        limit: int = 0,
    ) -> str:
        """Who changed what, in words."""
        return self._read(
            lambda m: brief_history(
                m.history(note, since=since, by=by, diff=True, limit=limit or LIMIT), diff
            )
        )

    def undo(self, commit: str = _UNSET) -> str:
        """Take back a commit, or your last write."""
        return self._write(lambda m: m.undo(commit))

    def list(
        self,
        kind: str = _UNSET,
        where: list[str] = _UNSET,
        tag: str = _UNSET,
        sort: str = _UNSET,
        limit: int = 0,
        as_of: str = _UNSET,
    ) -> str:
        """Notes by property. where: ["owner=bob", "due<today"]. sort: "due desc"."""
        more = {"tag": tag, "sort": sort, "as_of": as_of}
        return self._read(
            lambda m: brief_list(m.list(kind, where=where, limit=limit or LIMIT, **more))
        )

    def _read(self, operation: Callable[[Chorus], Result]) -> str:
        """Run an operation that only reads, and keep the clone fresh in the background."""
        self._background.keep_fresh()
        return self._compact(self._call(operation))

    def _write(self, operation: Callable[[Chorus], Result]) -> str:
        """Run an operation that writes, and share it in the background."""
        result = self._call(operation)
        self._background.request()
        return self._compact(result)

    def _call(self, operation: Callable[[Chorus], R]) -> R:
        """Open the vault and run an operation. A `ChorusError` becomes the tool's error."""
        try:
            return operation(self._open_memory())
        except ChorusError as error:
            notices = self._background.news(error.notices, error.message)
            raise ToolError(with_notices(f"{error.code}: {error.message}", notices)) from error

    def _compact(self, result: Result) -> str:
        """Return a result as short JSON, with the notices of background syncs added."""
        data = {key: _pruned(value) for key, value in result.as_dict().items()}
        data["notices"] = self._background.news(result.notices) or None
        shown = {key: value for key, value in data.items() if value is not None}
        return json.dumps(shown, ensure_ascii=False, separators=(",", ":"))


def method_name(tool: str) -> str:
    """Return the method of `Tools` behind a tool. Python keeps the word `import` for itself."""
    return TOOLS[tool] if keyword.iskeyword(tool) else tool


def with_notices(text: str, notices: list[str]) -> str:
    """Add a line for each notice below an answer in plain text."""
    return "\n".join([text, *(f"Note: {notice}" for notice in notices)])


def _values(properties: dict[str, Any] | None) -> dict[str, Any]:
    return {key: _with_dates(value) for key, value in (properties or {}).items()}


def _with_dates(value: Any) -> Any:
    """Mark the items of a list that look like dates as dates, since JSON has no such type."""
    if not isinstance(value, list):
        return value
    return [Typed(item) if _looks_like_date(item) else item for item in value]


def _looks_like_date(value: object) -> bool:
    return isinstance(value, str) and _DATE.fullmatch(value) is not None


def _pruned(value: Any) -> Any:
    """Drop the nested keys whose value is None, False or empty, to save tokens."""
    if isinstance(value, list):
        return [_pruned(item) for item in value]
    if not isinstance(value, dict):
        return value
    kept = {}
    for key, item in value.items():
        if item is False or item in (None, [], {}):
            continue
        # A note's own properties stay whole, since a `false` among them is a fact.
        kept[key] = item if key == "properties" else _pruned(item)
    return kept
