"""Applies an edit of a note to the note into which `chorus merge` has moved its text.

Sync calls it, in `cross_file_changes.py`, when one member edited a note while another merged that
note into a second one. The first note is the absorbed one, and the second is the target.
"""

from chorus.model.markdown.entries import as_line
from chorus.model.merge.line_endings import with_plain_endings
from chorus.model.merge.note import merge_note
from chorus.model.merge.sides import Side
from chorus.model.merge.style import MergeStyle
from chorus.model.note import Note
from chorus.model.properties import frontmatter


def with_edit_of_absorbed(target: Side, base: Note, edited: Side) -> str | None:
    """The target, with the changes from `base` to `edited`. None if a property has changed.

    The target keeps its own properties, so a changed value would have nowhere to go.
    """
    if _properties_but_updated(base) != _properties_but_updated(Note(base.path, edited.text)):
        return None
    # In the target, the absorbed text stands below its title and a heading `## From <old title>`.
    parts = frontmatter.split(with_plain_endings(target.text))
    first_line = parts.body.lstrip("\n").partition("\n")[0]
    opening = parts.head + (f"{first_line}\n\n" if first_line.startswith("# ") else "")
    opening += f"## {as_line(f'From {base.title}')}\n\n"

    def as_part_of_target(text: str) -> str:
        """The text under the headings that it has in the target, so that its blocks are found."""
        body = frontmatter.split(with_plain_endings(text)).body.lstrip("\n")
        return opening + body.removeprefix(f"# {base.title}\n").lstrip("\n")

    moved = edited._replace(text=as_part_of_target(edited.text))
    return merge_note(as_part_of_target(base.text), target, moved, MergeStyle.NOTE)


def _properties_but_updated(note: Note) -> dict[str, object]:
    return {key: value for key, value in note.properties.items() if key != "updated"}
