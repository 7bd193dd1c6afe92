"""Format the state of the vault as a note for Obsidian, with tables and charts.

The `health` operation in `__init__.py` saves it, with `--write`. The counts are from `measure.py`.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import date

from chorus.model.markdown.links import wikilink
from chorus.model.paths import stem
from chorus.model.text import counted, one_line
from chorus.ops.check.health.measure import RECENT_DAYS, STALE_DAYS, Health

_MAX_LISTED = 25


def report(health: Health, today: date) -> str:
    """Return the body of the health note."""
    members = [
        (a.member, a.notes, a.lines, a.edits, a.recent, a.last_active or "") for a in health.members
    ]
    inboxes = [
        (i.inbox, i.items, "" if i.oldest_days is None else i.oldest_days) for i in health.inboxes
    ]
    blocks = [
        f"# Vault health on {today}",
        f"> [!summary] {counted(health.notes, 'note')}, {counted(len(members), 'member')}\n"
        "> `chorus health --write` replaces this note, so keep your own remarks elsewhere.",
        "## Who writes",
        _table(
            ("Member", "Notes", "Lines", "Hand edits", f"Last {RECENT_DAYS} days", "Last active"),
            members,
        ),
        _pie(
            f"Notes, lines and hand edits, last {RECENT_DAYS} days",
            {a.member: a.recent for a in health.members},
        ),
        "## What is captured",
        _pie("Notes by kind", health.kinds) or "Nothing yet.",
        "## Inboxes",
        _table(("Inbox", "Items", "Oldest, in days"), inboxes),
        _listing("Open conflicts", list(map(_link, health.conflicts))),
        _listing("Statements that disagree", list(map(_link, health.disagreements))),
        _listing(
            "Possible duplicates", [f"{_link(a)} and {_link(b)}" for a, b in health.duplicates]
        ),
        _listing(f"Active, but unchanged for {STALE_DAYS} days", list(map(_link, health.stale))),
        _listing("No links in or out", list(map(_link, health.orphans))),
    ]
    return "\n\n".join(filter(None, blocks))


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(_plain(cell) for cell in line)} |" for line in lines)


def _pie(title: str, slices: Mapping[str, int]) -> str:
    lines = [f'    "{_plain(name)}" : {count}' for name, count in slices.items() if count]
    return "\n".join(["```mermaid", f"pie title {title}", *lines, "```"]) if lines else ""


def _listing(title: str, items: list[str]) -> str:
    more = [f"and {len(items) - _MAX_LISTED:,} more"] if len(items) > _MAX_LISTED else []
    bullets = "\n".join(f"- {item}" for item in items[:_MAX_LISTED] + more)
    return f"## {title}\n\n{bullets or 'None.'}"


def _link(path: str) -> str:
    return one_line(wikilink(path, stem(path)))


def _plain(value: object) -> str:
    """Remove the characters that could break a table or a chart."""
    return re.sub(r"[^\w ,-]", "", str(value))
