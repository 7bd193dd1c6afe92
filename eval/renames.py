"""Renames the most linked notes in a copy of a vault, and checks the result without CHORUS's code.

    python eval/renames.py VAULT [COUNT]

Every link must open the same file and heading as before, each property block must stay valid, each
table must keep its cells, and nothing but links may change outside the renamed note.
"""

import os
import posixpath
import re
import shutil
import sys
import tempfile
import unicodedata
from collections import Counter
from pathlib import Path
from urllib.parse import unquote

import yaml
from markdown_it import MarkdownIt

from chorus import Chorus, ChorusError

PARSER = MarkdownIt().enable("table")
WIKILINK = re.compile(r"\[\[([^\[\]\n]+)\]\]")
BASE_LINK = re.compile(r'[lL]ink\("([^"]+)"\)')
ANY_LINK = re.compile(rf"{WIKILINK.pattern}|\]\([^)\n]*\)|{BASE_LINK.pattern}")
HEAD = re.compile(r"\A\ufeff?---\r?\n(.*?)^---", re.DOTALL | re.MULTILINE)
NEW_NAMES = ("{} (O'Neil & Söhne)", "新しい {}", "{}, v1.2 100%")


def key(text):
    return unicodedata.normalize("NFC", text).lower()


def texts_in(value):
    if isinstance(value, dict | list):
        items = value.values() if isinstance(value, dict) else value
        return [text for item in items for text in texts_in(item)]
    return [value] if isinstance(value, str) else []


def read(path, text):
    """A file's link addresses, and its form: whether its YAML is valid, and its tables' cells."""
    head = HEAD.match(text)
    is_base = path.endswith(".base")
    try:
        values = texts_in(yaml.load(text if is_base else head[1] if head else "", yaml.BaseLoader))
    except yaml.YAMLError:
        values = None
    pattern = BASE_LINK if is_base else WIKILINK
    links = [link for value in values or () for link in pattern.findall(value)]
    tokens = [] if is_base else PARSER.parse(text[head.end() :] if head else text)
    for inline in (token.children for token in tokens if token.children):
        links += WIKILINK.findall("".join(x.content for x in inline if x.type == "text"))
        links += [unquote(x.attrs["href"]) for x in inline if x.type == "link_open"]
    cells = [ANY_LINK.sub("", token.content) for token in tokens if token.type == "inline"]
    return [link.partition("|")[0] for link in links], (values is None, cells)


def opened(address, source, files):
    """The file that Obsidian opens for an address, by its published rules."""
    target = key(address.partition("#")[0].strip())
    if not target:
        return source
    if target.startswith(("./", "../")):
        target = "/" + posixpath.normpath(posixpath.join(key(posixpath.dirname(source)), target))
    for name in (target, f"{target}.md"):
        ending = [
            p
            for p in files.get(name.rpartition("/")[2], ())
            if f"/{key(p)}".endswith("/" + name.lstrip("/"))
        ]
        exact = [path for path in ending if key(path) == name.lstrip("/")]
        near = posixpath.dirname(source) + "/"
        if found := exact or sorted(ending, key=lambda p: (not p.startswith(near), len(p), p)):
            return found[0]
    return None


class Snapshot:
    def __init__(self, root, earlier=None):
        paths = [p.relative_to(root).as_posix() for p in root.rglob("*") if p.is_file()]
        paths = [path for path in paths if not path.startswith(".")]
        files = {}
        for path in paths:
            files.setdefault(key(path).rpartition("/")[2], []).append(path)
        notes = (path for path in paths if path.endswith((".md", ".base")))
        self.texts = {path: (root / path).read_bytes().decode() for path in notes}
        self.read = {
            path: earlier.read[path]
            if earlier and earlier.texts.get(path) == text
            else read(path, text)
            for path, text in self.texts.items()
        }
        self.links = {
            path: [(opened(x, path, files), x.partition("#")[2]) for x in links]
            for path, (links, _) in self.read.items()
        }

    def has_heading(self, path, heading):
        titles = re.findall(r"(?m)^#+ (.*)", self.texts.get(path, ""))
        return re.findall(r"\w+", key(heading)) in [re.findall(r"\w+", key(x)) for x in titles]


def faults(before, after, old, new):
    for path, text in before.texts.items():
        now = new if path == old else path
        if path != old and ANY_LINK.sub("", text) != ANY_LINK.sub("", after.texts[now]):
            yield f"{path}: more than links changed"
        if path != old and before.read[path][1] != after.read[now][1]:
            yield f"{path}: its YAML or a table changed"
        if len(before.links[path]) != len(after.links[now]):
            yield f"{path}: it has another number of links"
        for (was, heading), (opens, new_heading) in zip(
            before.links[path], after.links[now], strict=False
        ):
            if was and opens != (new if was == old else was):
                yield f"{path}: a link to {was} opens {opens}"
            elif (
                heading
                and before.has_heading(was, heading)
                and not after.has_heading(opens, new_heading)
            ):
                yield f"{path}: a link to {was}#{heading} lost its heading"


def main(vault, count=9):
    with tempfile.TemporaryDirectory() as folder:
        root = Path(shutil.copytree(vault, Path(folder, "vault")))
        settings = {"member": "alice", "backend": "folder"}
        os.environ.update(CHORUS_CONFIG=f"{folder}/config.json", CHORUS_STATE_DIR=f"{folder}/state")
        Chorus.init(root, group="acme", **settings)
        memory, before = Chorus.open(root, **settings), Snapshot(root)
        linked = Counter(path for links in before.links.values() for path, _ in links)
        notes = [path for path, _ in linked.most_common() if path and path.endswith(".md")]
        totals = Counter(renames=0, links=0, faults=0)
        for number, old in enumerate(notes[: int(count)]):
            title = NEW_NAMES[number % len(NEW_NAMES)].format(Path(old).stem)
            try:
                moved = memory.rename(old, title, force=True)
            except ChorusError as error:
                print("refused:", error.message)
                continue
            after = Snapshot(root, before)
            found = list(faults(before, after, old, moved.path))
            for line in (*moved.notices, *found):
                print(f"{old}: {line}")
            totals.update(renames=1, links=linked[old], faults=len(found))
            before = after
        print(dict(totals))
        return 1 if totals["faults"] else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
