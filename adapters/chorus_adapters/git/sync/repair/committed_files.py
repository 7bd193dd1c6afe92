"""Repair committed files after the replay, before they reach the live files or the remote.

One commit resolves conflict markers, removes the lines that git's union merge doubled in a log, and
renames or joins the files whose names are unsafe or clash on some system. `portable_names.py` does
the part for names that some disk refuses.

*Twins* are paths that differ only in letter case or Unicode form. If the remote has one twin of a
note and this clone made the other, they are merged. Of other twin files, all but one are renamed.
Twin folders become one.
"""

from chorus.model.merge.files import FileVersion, combine, is_mergeable
from chorus.model.merge.repair.union import repair_union
from chorus.model.merge.style import MergeStyle
from chorus.model.paths import folder_of, is_note
from chorus.model.text import decode, encode
from chorus_adapters.git.clone.file_names import (
    FreeNames,
    folder_twins,
    is_safe_outside_windows,
    named_like_folders,
    respelled,
    twins,
)
from chorus_adapters.git.plumbing.command import fields
from chorus_adapters.git.plumbing.objects import Files
from chorus_adapters.git.plumbing.records import TreeEntry, is_file, read_diff, read_tree
from chorus_adapters.git.sync.context import UNKNOWN, SyncContext
from chorus_adapters.git.sync.markers import OPENING, without_committed_markers
from chorus_adapters.git.sync.repair.portable_names import make_portable


class FileRepair:
    """This repairs the files of the commit `tip`. `theirs` is the remote's newest commit."""

    def __init__(self, context: SyncContext, tip: str, theirs: str | None) -> None:
        self._context = context
        self._git, self._objects = context.checkout.git, context.checkout.objects
        self._tip, self._theirs = tip, theirs
        self._files: Files = {}  # the repairs so far

    def run(self, since: str | None) -> str:
        """Repair the files that changed after the commit `since`, or with None look at all files.

        Returns a new commit on top of the tip, or the tip itself if nothing needed repair.
        """
        if since:
            deltas = read_diff(self._git, since, self._tip)
            changed = {delta.path: delta.new for delta in deltas if delta.new}
            has_new_names = any(not delta.old or delta.path != delta.old_path for delta in deltas)
        else:
            changed, has_new_names = self._marked(), True
        for path, entry in changed.items():
            self._mend_text(path, entry)
        is_first_push = self._theirs is None and self._git.layout.upstream()
        if has_new_names or is_first_push:
            self._mend_names()
        if not self._files:
            return self._tip
        return self._context.write(self._tip, [self._context.draft("mend", self._files)])

    def _marked(self) -> dict[str, TreeEntry]:
        """Return the tip's files that hold `<<<<<<<`."""
        found = self._git.attempt("grep", "-lzIF", "--no-color", OPENING, self._tip, "--")
        paths = [name.partition(":")[2] for name in fields(found.output)]
        return read_tree(self._git, self._tip, paths)

    def _mend_text(self, path: str, entry: TreeEntry) -> None:
        """Resolve a file's conflict markers, and in a log remove the doubled lines."""
        if not is_file(entry) or self._objects.is_large(entry):
            return
        data, style = self._objects.read(entry), self._context.merge_style(path)
        files = {path: data}
        if clean := without_committed_markers(self._context, path, data, self._tip):
            files = dict(clean)
            self._context.tell(f"{path} was committed with conflict markers. They are merged now.")
        if style == MergeStyle.LOG and is_note(path) and is_mergeable(files[path]):
            files[path] = encode(repair_union(decode(files[path]), style))
        if files != {path: data}:
            self._put(files, entry.mode)

    def _mend_names(self) -> None:
        """Repair the names of all files. Each step sees the tree as the one before left it."""
        repaired = {path: entry for path, entry in self._files.items() if entry}
        tree = read_tree(self._git, self._tip) | repaired
        if self._git.layout.upstream():
            self._files |= make_portable(self._context, tree)
            tree = self._with_repairs(tree)
        self._separate_twins(tree)
        self._separate_from_folders(self._with_repairs(tree))
        self._join_twin_folders(self._with_repairs(tree))

    def _with_repairs(self, tree: dict[str, TreeEntry]) -> dict[str, TreeEntry]:
        """Return the tree as repaired so far, without unsafe names that wait for the next sync."""
        waiting = {
            path for path in self._context.cannot_rename if not is_safe_outside_windows(path)
        }
        repaired = tree | self._files
        return {path: entry for path, entry in repaired.items() if entry and path not in waiting}

    def _separate_twins(self, tree: dict[str, TreeEntry]) -> None:
        """Leave one file of each group of twins at its path: one that the remote has, if any."""
        groups = twins(tree)
        if not groups:
            return
        names = FreeNames(tree)
        for group in groups:
            shared = read_tree(self._git, self._theirs, group)
            kept, *others = sorted(group, key=lambda path: path not in shared)
            for path in others:
                # Two members made one note. Twins that one person made are two notes.
                is_one_note = kept in shared and path not in shared and is_note(path)
                self._separate(path, tree[path], kept, tree[kept] if is_one_note else None, names)

    def _separate_from_folders(self, tree: dict[str, TreeEntry]) -> None:
        """Rename each file that is the twin of a folder."""
        clashes = named_like_folders(tree)
        if not clashes:
            return
        names = FreeNames(tree)
        for path, folder in clashes.items():
            target = names.take_beside(path, "twin", path)
            self._files |= {path: None, target: tree[path]}
            self._context.tell(
                f"On macOS and Windows {path} has the name of the folder {folder}: "
                f"renamed to {target}."
            )

    def _join_twin_folders(self, tree: dict[str, TreeEntry]) -> None:
        if groups := folder_twins(tree):
            shared = read_tree(self._git, self._theirs)
            for path, target in respelled(tree, groups, shared).items():
                self._files |= {path: None, target: tree[path]}
                old, new = folder_of(path), folder_of(target)
                self._context.tell(
                    f"On macOS and Windows {old} is the same folder as {new}: merged into it."
                )

    def _separate(
        self, path: str, entry: TreeEntry, twin: str, into: TreeEntry | None, names: FreeNames
    ) -> None:
        """Free `path`, by merging its file into its twin's entry `into`, or else by renaming it."""
        self._files[path] = None
        is_large = self._objects.is_large(entry) or self._objects.is_large(into)
        if is_file(entry) and is_file(into) and not is_large:
            ours = self._version(path, entry)
            theirs = self._version(twin, self._files.get(twin) or into)
            self._put(combine(twin, None, ours, theirs, self._context.merge_style(twin)), into.mode)
            outcome = "merged into it"
        else:
            target = names.take_beside(path, "twin", path)
            self._files[target] = entry
            outcome = f"renamed to {target}"
        self._context.tell(f"On macOS and Windows {path} is the same file as {twin}: {outcome}.")

    def _version(self, path: str, entry: TreeEntry) -> FileVersion:
        record = self._context.last_change(self._tip, path)
        member, time = (self._context.author(record), record.time) if record else (UNKNOWN, 0)
        return FileVersion(self._objects.read(entry), member, time)

    def _put(self, files: dict[str, bytes], mode: str) -> None:
        self._files |= {
            path: TreeEntry(mode, self._objects.add(data)) for path, data in files.items()
        }
