"""Resolve the conflict markers (`<<<<<<<`) that another git left in a live or committed file.

Sync calls this before it commits or merges such a file, in several of its steps, and so it is not
in `repair/`. It finds in history the versions that the markers came from, and `chorus.model.merge`
merges the text.

The *origin* is those three versions: the base, ours and theirs. The public functions return the
files that replace the marked one, as bytes by path. There are two if the sides cannot be merged.
"""

import re
from typing import NamedTuple

from chorus import lazy
from chorus.model.merge.files import FileVersion, combine, is_drawing, is_mergeable
from chorus.model.merge.note import merge_note
from chorus.model.merge.repair.losses import Loss
from chorus.model.merge.repair.marker_base import MergeInputs
from chorus.model.merge.repair.markers import (
    are_markers_in_code_real,
    as_added_by_both,
    has_markers,
    has_markers_anywhere,
    may_come_from,
    own_side,
    resolve_markers,
)
from chorus.model.merge.repair.restoring import bring_back
from chorus.model.merge.sides import Side
from chorus.model.merge.style import MergeStyle
from chorus.model.paths import is_note
from chorus.model.text import decode, encode, split_lines
from chorus_adapters.git.plumbing.records import read_log
from chorus_adapters.git.sync.context import SyncContext

OPENING = "<<<<<<<"
_OBSIDIAN_AND_GIT_FILES = (".json", ".canvas", ".base", ".gitignore", ".gitattributes")
_MARKER_LINE = lazy.pattern(r"(?:<{7}|>{7}|\|{7}) |={7}\s*$")
# One marked passage. Group 1 is our side, and group 2 is theirs.
_HUNK = lazy.pattern(
    rb"^<{7} [^\n]*\n(.*?)(?:^\|{7}[^\n]*\n.*?)?^={7}\r?\n(.*?)^>{7}[^\n]*\n?", re.M | re.S
)


class _Pull(NamedTuple):
    """The merge by another git that left the markers: who ran it, and its two commits."""

    member: str
    ours: str | None  # Either commit is None if history does not show it.
    theirs: str | None
    is_recorded: bool  # whether history has it as a merge commit


def without_markers(
    path: str, data: bytes, style: MergeStyle, members: tuple[str, str], origin: MergeInputs | None
) -> dict[str, bytes]:
    """Return the files that replace this one, or none if it has no markers. It reads no history.

    `members` are the authors of our side and of theirs.
    """
    if not _is_marked(path, data):
        return {}
    if _is_prose(path, data):
        if not has_markers(text := decode(data)):
            return {}
        return {path: encode(resolve_markers(text, style, *members, origin))}
    ours = FileVersion(_HUNK.sub(rb"\1", data), members[0], 0)
    theirs = FileVersion(_HUNK.sub(rb"\2", data), members[1], 0)
    return combine(path, None, ours, theirs, style)


def without_live_markers(context: SyncContext, path: str, data: bytes) -> dict[str, bytes]:
    """Return the files that replace a live file with markers, or none if it has no markers.

    Obsidian Git on a phone leaves markers with no other sign of a merge.
    """
    if not _is_marked(path, data):
        return {}
    layout = context.checkout.layout
    pull = _Pull(context.member, layout.head(), layout.shared_head(), is_recorded=False)
    return _resolved_with_history(context, path, data, pull)


def without_committed_markers(
    context: SyncContext, path: str, data: bytes, commit: str, pulled: str | None = None
) -> dict[str, bytes]:
    """Return the files that replace a committed file with markers, or none if it has no markers.

    `pulled` is taken for the other side, if the commit that brought the markers is no merge.
    """
    if not _is_marked(path, data):
        return {}
    key = (path, data, pulled)
    if key not in context.unmarked:
        pull = _find_pull(context, path, commit, pulled)
        context.unmarked[key] = _resolved_with_history(context, path, data, pull)
    return context.unmarked[key]


def ready_to_merge(context: SyncContext, path: str, data: bytes, commit: str) -> bytes:
    """Return a commit's version of a file with its markers resolved, as a merge would tear them."""
    pulled = context.checkout.layout.shared_head()
    clean = without_committed_markers(context, path, data, commit, pulled)
    return clean[path] if len(clean) == 1 else data


def _find_pull(context: SyncContext, path: str, commit: str, pulled: str | None) -> _Pull:
    """Work out the pull from the last commit, up to `commit`, that changed the file's markers."""
    search = ("-1", "--diff-merges=first-parent", "-G^(<<<<<<<|>>>>>>>)", commit, "--", path)
    records = read_log(context.checkout.git, *search)
    if not records:
        return _Pull(context.author_at(commit, path), None, None, is_recorded=False)
    record = records[0]
    member = context.author(record)
    if record.is_merge:
        return _Pull(member, record.parents[0], record.parents[1], is_recorded=True)
    if record.parents:
        return _Pull(member, record.parents[0], pulled, is_recorded=False)
    return _Pull(member, None, None, is_recorded=False)


def _is_marked(path: str, data: bytes) -> bool:
    """Whether the file may have markers, and is of a type in which sync resolves them."""
    if encode(OPENING) not in data or b">>>>>>>" not in data or not is_mergeable(data):
        return False
    if _is_prose(path, data):
        return has_markers_anywhere(decode(data))
    return (is_note(path) or path.endswith(_OBSIDIAN_AND_GIT_FILES)) and bool(_HUNK.search(data))


def _is_prose(path: str, data: bytes) -> bool:
    return is_note(path) and not is_drawing(decode(data))


def _resolved_with_history(
    context: SyncContext, path: str, data: bytes, pull: _Pull
) -> dict[str, bytes]:
    """Resolve a file's markers, with the help of the versions that `pull` merged if they fit.

    For a note whose origin is found, the cases are these, in order:
    - The markers are only text in a block of code: nothing changes.
    - The pull is not recorded as a merge: only this clone's side is kept.
    - The markers cannot come from that origin: they are resolved without one.
    - They stand in code, or the origin has markers itself: the note is merged anew.
    In every other case, each marked passage is merged where it stands.
    """
    origin = _origin(context, path, pull.ours, pull.theirs)
    members = pull.member, context.author_at(pull.theirs, path)
    if origin and _is_prose(path, data):
        text = decode(data)
        in_code = are_markers_in_code_real(text, origin)
        if not in_code and not has_markers(text):
            return {}
        if not pull.is_recorded:
            # Sync will merge the other side later. Merging it here as well could double its lines.
            our_text = own_side(text, origin)
            if our_text is not None:
                return {path: encode(our_text)}
        origin_fits = pull.is_recorded or in_code or may_come_from(text, origin)
        if not origin_fits:
            origin = None
        elif in_code or any(map(has_markers, origin)):
            return {path: encode(_merged_anew(context, path, text, pull, origin, members))}
    if origin is None and pull.ours and _is_prose(path, data):
        before = context.checkout.objects.find(f"{pull.ours}:{path}") or b""
        data = encode(as_added_by_both(decode(data), decode(before)))
    return without_markers(path, data, context.merge_style(path), members, origin)


def _merged_anew(
    context: SyncContext,
    path: str,
    text: str,
    pull: _Pull,
    origin: MergeInputs,
    members: tuple[str, str],
) -> str:
    """Merge the note again from history, where its markers cannot be resolved as they stand.

    Markers in code cut their block apart, and git tears up the markers that a side had already.
    """

    def unmarked(version: str, commit: str | None) -> str:
        data = encode(version)
        return decode(without_committed_markers(context, path, data, commit or "").get(path, data))

    base = unmarked(origin.base, context.merge_base(pull.ours or "", pull.theirs or ""))
    ours = unmarked(origin.ours, pull.ours)
    theirs = unmarked(origin.theirs, pull.theirs)
    style = context.merge_style(path)
    # The times 1 and 0 only set the order: theirs counts as written first.
    merged = merge_note(base, Side(ours, members[0], 1), Side(theirs, members[1], 0), style)
    # What was typed into the marked note afterwards is kept too.
    known = {line.strip() for version in origin for line in version.split("\n")}
    lines = [line for line in split_lines(text) if not _MARKER_LINE.match(line)]
    untyped = "".join(line for line in lines if line.strip() in known)
    typed = Loss("".join(lines), untyped)
    return bring_back(typed, Side(merged, members[1], 1), members[0], style)


def _origin(
    context: SyncContext, path: str, ours: str | None, theirs: str | None
) -> MergeInputs | None:
    """Read the file in the two commits and in their base. None if that can be no origin."""
    base = context.merge_base(ours, theirs) if ours and theirs else None
    if base in (None, ours, theirs):  # then no merge of these two made the markers
        return None
    base_data, our_data, their_data = (
        context.checkout.objects.find(f"{commit}:{path}") for commit in (base, ours, theirs)
    )
    if our_data is None or their_data is None:
        return None
    return MergeInputs(decode(base_data or b""), decode(our_data), decode(their_data))
