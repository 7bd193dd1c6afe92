"""Import a folder of adr-tools records twice, and compare the notes with the files.

python -m eval.import_records FOLDER

The checker shares no code with CHORUS, which it runs as a command. It exits 1 on any fault.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from urllib.parse import unquote

import yaml

ADDRESS = re.compile(r"(?<=\]\()(?!\w+:|#)([^()\s#?]+)")


def chorus(home, *words):
    environment = {k: v for k, v in os.environ.items() if not k.startswith("CHORUS_")}
    environment |= {"HOME": str(home), "USERPROFILE": str(home)}
    command = [sys.executable, "-m", "chorus", *map(str, words), "--json"]
    return json.loads(subprocess.check_output(command, env=environment))


def state_of(vault):
    head = subprocess.check_output(["git", "-C", vault, "rev-parse", "HEAD"])
    return head, {file: file.read_bytes() for file in vault.rglob("*.md")}


def checks(file, note_of, vault):
    """Yield the name of each check of one record, with what was found and what was expected."""
    text, note = file.read_text(encoding="utf-8"), note_of[file]
    _, head, body = note.read_text(encoding="utf-8").split("---\n", 2)
    properties = yaml.safe_load(head)
    yield "date", str(properties["created"]), re.search(r"(?m)^Date: *(\S+)", text)[1]
    status = re.search(r"## Status\s+(.+)", text)[1].strip()
    yield "status", properties["status"], status.lower().split(" by ")[0]

    def linked(key, of=properties):
        return (vault / f"{of[key][2:].split('|')[0]}.md") if key in of else None

    is_superseded = status.startswith("Superseded by")
    successor = note_of[file.parent / ADDRESS.search(status)[1]] if is_superseded else None
    yield "successor", linked("superseded_by"), successor
    if successor:
        theirs = yaml.safe_load(successor.read_text(encoding="utf-8").split("---\n")[1])
        yield "predecessor", linked("supersedes", theirs), note
    yield "text", ADDRESS.sub("", body).strip(), ADDRESS.sub("", text).strip()
    for before, after in zip(ADDRESS.findall(text), ADDRESS.findall(body), strict=True):
        target, now = (file.parent / unquote(before)).resolve(), note.parent / unquote(after)
        if target in note_of:
            yield "link to a record", now.resolve(), note_of[target]
        elif target.is_file():
            yield "attachment", now.is_file() and now.read_bytes(), target.read_bytes()
        else:
            yield "link to a missing file, as typed", after, before


def main():
    source = Path(sys.argv[1]).resolve()
    passed, failed = Counter(), Counter()
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder).resolve()
        vault = home / "vault"
        chorus(home, "init", vault, "--group", "eval", "--member", "alice")
        importing = ("import", source, "--apply", "--vault", vault)
        notes = chorus(home, *importing)["notes"]
        note_of = {source / x["source"]: vault / x["path"] for x in notes if x["path"]}
        files = sorted(source.rglob("[0-9]*.md"))
        results = [(file, *each) for file in files for each in checks(file, note_of, vault)]
        before = state_of(vault)
        chorus(home, *importing)
        results.append((source, "no change on a second run", state_of(vault), before))
    for file, name, found, expected in results:
        (passed if found == expected else failed)[name] += 1
        if found != expected:
            print(f"{file.name}: {name}: {str(found)[:80]!r}, not {str(expected)[:80]!r}")
    print("| Check | Right | Wrong |\n|---|---:|---:|")
    for name in passed | failed:
        print(f"| {name} | {passed[name]} | {failed[name]} |")
    sys.exit(int(bool(failed) or not files))


if __name__ == "__main__":
    main()
