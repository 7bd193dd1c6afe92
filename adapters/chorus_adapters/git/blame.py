"""Which commit last changed each line of a live file."""

import re

from chorus.model.text import split_lines
from chorus.ports.history import BlamedLine
from chorus_adapters.folder.files import disk_errors, real_path
from chorus_adapters.git.command import Git, failure
from chorus_adapters.git.records import read_log


def blame(git: Git, path: str) -> list[BlamedLine]:
    path = real_path(git.layout.root, path)
    # -C follows lines that a rename or a merge of notes took from another file.
    result = git.attempt("blame", "--porcelain", "-C10", "--no-textconv", "--", path)
    if result.status != 0:
        if "no such" not in result.errors:
            raise failure("blame", result.errors)
        return _uncommitted(git, path)
    output = result.output.decode("utf-8", "replace")
    lines = re.findall(r"^([0-9a-f]{40,64}) \d.*\n(?:[^\t].*\n)*\t(.*)", output, re.MULTILINE)
    ids = "".join(f"{commit}\n" for commit in {commit for commit, _ in lines if commit.strip("0")})
    log = read_log(git, "--no-walk", "--no-patch", "--stdin", feed=ids.encode()) if ids else []
    origins = {record.id: (record.id, record.author, record.time) for record in log}
    nobody = (None, None, None)
    return [BlamedLine(text.rstrip("\r"), *origins.get(commit, nobody)) for commit, text in lines]


def _uncommitted(git: Git, path: str) -> list[BlamedLine]:
    with disk_errors(f"read {path}"):
        text = (git.layout.root / path).read_bytes().decode("utf-8", "replace")
    return [BlamedLine(line.rstrip("\r\n"), None, None, None) for line in split_lines(text)]
