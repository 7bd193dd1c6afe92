"""Taking credentials out of commits that plain git made, before they are pushed."""

from chorus_adapters.git.commit import credential_in
from chorus_adapters.git.context import Context
from chorus_adapters.git.gather import held_back
from chorus_adapters.git.objects import Draft, Files, redraft
from chorus_adapters.git.records import Delta, Entry, Record, files_after, read_diff, read_tree


class Withholding:
    """Rewrites the commits without those changes. The live files stay, as pending hand edits."""

    def __init__(self, context: Context, shared: str | None) -> None:
        self._context = context
        self._checkout = context.checkout
        self._shared = shared
        # For each version with a credential, the last one without.
        self._last_clean: dict[Entry | None, Entry | None] = {}
        self._found: dict[str, str] = {}

    def run(self, outgoing: list[Record], checked: str | None) -> bool:
        """Whether the branch was rewritten. The commit `checked` is known to be clean."""
        drafts: list[Draft] = []
        places: dict[str, str | int] = {}
        for record in outgoing:
            held = [d for d in record.deltas if record.id != checked and self._is_held(d)]
            if held or any(parent in places for parent in record.parents):
                parents = tuple(places.get(parent, parent) for parent in record.parents)
                files = self._files(record, held)
                if files or len(parents) != 1:
                    places[record.id] = len(drafts)
                    drafts.append(redraft(record, files)._replace(parents=parents))
                else:
                    places[record.id] = parents[0]
        if places:
            tip = places[outgoing[-1].id]
            new = tip if isinstance(tip, str) else self._context.write(None, drafts)
            self._replace(outgoing[-1].id, new)
        return bool(places)

    def _is_held(self, delta: Delta) -> bool:
        objects = self._checkout.objects
        clean = self._last_clean.get(delta.old, delta.old)
        before, after = objects.read_or_none(clean) or b"", objects.read_or_none(delta.new)
        found = credential_in(delta.path, before, after)
        if found and self._shared:  # a merge may have brought it from the remote
            shared = objects.find(f"{self._shared}:{delta.path}") or b""
            found = credential_in(delta.path, before + b"\n" + shared, after)
        if found:
            self._last_clean[delta.new] = clean
            self._found[delta.path] = found
        return bool(found)

    def _files(self, record: Record, held: list[Delta]) -> Files:
        skipped = set(held)
        files = files_after(delta for delta in record.deltas if delta not in skipped)
        # A merge must not take back what the other side wrote in a file that is held.
        for parent in record.parents[1:2]:
            paths = [delta.path for delta in held]
            theirs = read_tree(self._checkout.git, parent, paths)
            files |= {p: self._last_clean.get(theirs[p], theirs[p]) for p in paths if p in theirs}
        return files

    def _replace(self, old: str, new: str) -> None:
        files = files_after(read_diff(self._checkout.git, old, new))
        self._checkout.advance(old, new, files, [])
        for path, found in self._found.items():
            gone = f"An unshared commit had a credential in {path}. That version was left out."
            self._context.tell(held_back(found) if path in files else gone)
