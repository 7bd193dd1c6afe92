"""Two notes for one entity become one. Every line keeps its author, and every link follows."""

from dataclasses import dataclass

from chorus.errors import InvalidNote, UsageError
from chorus.model.markdown.entries import as_line, format_entry
from chorus.model.markdown.sections import append_block, find_section, headings
from chorus.model.note import Note
from chorus.model.paths import is_private
from chorus.model.properties.keys import split_keys
from chorus.ops.operation import Effect, VaultOperation
from chorus.ops.organize.rename import Moved, check_movable, plan_listed
from chorus.vault import Vault, guards, seeds
from chorus.vault.draft import Draft
from chorus.vault.lookup import find_note
from chorus.vault.moving import plan_mending
from chorus.vault.writing import write

# These are carried over in another form, or describe only the note that goes.
_ACCOUNTED_FOR = {"type", "title", "created", "updated", "agent_written", "aliases", "tags"}


@dataclass(frozen=True)
class MergeOperation(VaultOperation[Moved]):
    """Move a note's text into another, and mend every link."""

    effect = Effect.CHANGES

    note: str
    into: str

    def run(self, vault: Vault) -> Moved:
        source, target = find_note(vault, self.note), find_note(vault, self.into)
        if source == target:
            raise UsageError(f"Both names mean {source}. Name two different notes.")
        if is_private(source) != is_private(target):
            raise UsageError("One note is private and the other is shared. Move one of them first.")
        guards.check_owner(target, vault.routes, vault.member)

        def plan(draft: Draft) -> Moved:
            check_movable(vault, draft.note(source))
            mended = plan_mending(vault, draft, {source: target})
            gone = draft.note(source)
            if gone.problem:
                raise InvalidNote(f"In {source}, {gone.problem.message}. Correct that first.")
            author = next((card.author for card in vault.index.cards([source])), None)
            draft.put(target, _with_body_of(vault, draft.note(target), gone, author))
            plan_listed(draft, target, "aliases", [gone.title, *gone.aliases])
            plan_listed(draft, target, "tags", gone.listed("tags", r"[,\s]"))
            seeds.touch(vault, draft, target)
            draft.put(source, None)
            return Moved(target, source, tuple(path for path in mended if path != target))

        return write(vault, "merge", f"{source} into {target}", plan)


def _with_body_of(vault: Vault, kept: Note, gone: Note, author: str | None) -> str:
    """A section joins the one of the same heading, so that no heading stands twice."""
    stamp = f"{gone.created or vault.today}"
    said = f"wrote in {gone.title}:" if author else f"merged in {gone.title}:"
    credit = format_entry(stamp, author or vault.member, as_line(said))
    (_, opening), *sections = _sections(gone)
    opening = "\n\n".join(filter(None, [opening, _other_properties(kept, gone)]))
    text = append_block(kept.text, f"{credit}\n{opening}", as_line(f"From {gone.title}"))
    for heading, content in sections:
        title = headings([heading])[0].title
        credited = content if not content or _is_entries(content) else f"{credit}\n{content}"
        if not find_section(kept.lines, title):
            text = append_block(text, f"{heading.rstrip()}\n\n{credited}")
        elif content:
            text = append_block(text, credited, title)
    return text


def _sections(note: Note) -> list[tuple[str, str]]:
    """The opening text, then each heading's line with what stands under it."""
    found = headings(note.lines)
    lines = [line.replace("\r\n", "\n") for line in note.lines]
    for underlined in (heading for heading in found if heading.end > heading.line + 1):
        whole = "".join(lines[underlined.line : underlined.end])
        lines[underlined.line : underlined.end] = [whole] + [""] * (whole.count("\n") - 1)
    if found and found[0].level == 1 and found[0].title == note.title:
        lines[found.pop(0).line] = ""
    cuts = [heading.line for heading in found]
    spans = zip([-1, *cuts], [*cuts, len(lines)], strict=True)
    return [(lines[a] if a >= 0 else "", "".join(lines[a + 1 : b]).strip("\n")) for a, b in spans]


def _is_entries(content: str) -> bool:
    note = Note("", f"\n{content}")
    return sum(entry.end - entry.start for entry in note.entries) == len(note.lines) - 1


def _other_properties(kept: Note, gone: Note) -> str:
    """As text, since the kept note's own values stand."""
    accounted = _ACCOUNTED_FOR | ({"author"} if gone.agent_written else set())
    lines = "".join(
        lines
        for key, lines in split_keys(gone.parts.block.replace("\r\n", "\n"))
        if key is None
        or (key not in accounted and gone.properties.get(key) != kept.properties.get(key))
    )
    return f"````yaml\n{lines}````" if lines.strip() else ""
