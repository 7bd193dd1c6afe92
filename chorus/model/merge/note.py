"""Merges two versions of a whole note, in the style that its route names.

`merge_note` runs the steps of the merge in order: line endings, the special cases of a member's
state and of a note that both created, the frontmatter, the body, and the tidying after it.

Sync and the stores come here through `files.py`. The repairs, `undo` and `import` call it directly.
It is `model/note.py` that parses a single note.
"""

from chorus.model.merge.body import merge_body
from chorus.model.merge.callouts import each_version_once
from chorus.model.merge.creators import as_contribution, in_order_of_creation
from chorus.model.merge.fences import split_versions
from chorus.model.merge.line_endings import ends_its_line, with_endings_of, with_plain_endings
from chorus.model.merge.logs import tidy_log
from chorus.model.merge.member_state import newest_heartbeat, tidy_history, with_one_scope
from chorus.model.merge.properties import merge_header, with_callouts, with_later_values
from chorus.model.merge.rules import RULES
from chorus.model.merge.sides import Side, changed, is_disputed
from chorus.model.merge.style import MergeStyle
from chorus.model.note import Note

_TIDY = {MergeStyle.LOG: tidy_log, MergeStyle.STATE: tidy_history}


def merge_note(base: str | None, ours: Side, theirs: Side, style: MergeStyle) -> str:
    """Both sides' changes in one text, with our line endings. `base` is None for a new note.

    It never fails: where the sides really disagree, a callout holds both versions.
    Of two sides with one time, theirs counts as the earlier, since it is already shared.
    """
    if theirs.text in (base, ours.text):
        return ours.text
    first, second = sorted((theirs, ours), key=lambda side: side.time)
    first, second = (side._replace(text=with_plain_endings(side.text)) for side in (first, second))
    merged = _merge(with_plain_endings(base or ""), first, second, style)
    final_newlines = (ends_its_line(text) for text in (base or "", ours.text, theirs.text))
    return with_endings_of(merged, ours.text, final_newline=changed(*final_newlines))


def _merge(base: str, first: Side, second: Side, style: MergeStyle) -> str:
    """Merge texts with LF endings, beginning with the cases that need no merge by parts."""
    if not is_disputed(base, first.text, second.text):
        return changed(base, first.text, second.text)
    if style == MergeStyle.GENERATED:
        return second.text
    if style == MergeStyle.STATE:
        if heartbeat := newest_heartbeat(first, second):
            return heartbeat
        first, second = with_one_scope(base, first, second)
    if not base:  # Both created the note.
        first, second = in_order_of_creation(first, second)
        second = as_contribution(first, second)
    return _merge_parts(base, first, second, style)


def _merge_parts(base: str, first: Side, second: Side, style: MergeStyle) -> str:
    """Merge the frontmatter and the body separately, tidy the result, and put it together."""
    rules = RULES.get(style, RULES[MergeStyle.NOTE])
    members = first.member, second.member
    base_parts, first_parts, second_parts = split_versions(base, first.text, second.text)
    by_agents = Note("", first_parts.head).agent_written
    block, clashes = merge_header(
        base_parts.block, first_parts.block, second_parts.block, by_agents=by_agents
    )
    body = merge_body(base_parts.body, first_parts.body, second_parts.body, members, rules)
    both_changed_body = is_disputed(base_parts.body, first_parts.body, second_parts.body)
    if both_changed_body and style in _TIDY:
        body = _TIDY[style](body)
    if rules.has_callouts:
        if both_changed_body:
            body = each_version_once(body, first_parts.body, second_parts.body)
        body = with_later_values(body, base_parts.block, first_parts.block, first.member)
        body = with_later_values(body, base_parts.block, second_parts.block, second.member)
        body = with_callouts(body, clashes, members)
    # The two `---` lines around the frontmatter.
    opening = changed(base_parts.opening, first_parts.opening, second_parts.opening)
    closing = changed(base_parts.closing, first_parts.closing, second_parts.closing)
    if block or (opening and closing):
        return (opening or "---\n") + block + (closing or "---\n") + body
    return body
