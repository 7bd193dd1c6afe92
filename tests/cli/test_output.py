import json
import re
import sys
import unicodedata
from argparse import Namespace

import pytest

from chorus.cli import output
from chorus.cli.command import confirming
from chorus.errors import NeedsConfirmation, NotFound
from chorus.ops.result import Result

no_colons_on_windows = pytest.mark.skipif(sys.platform == "win32", reason="a colon in a file name")
COMMANDS = [
    "::error::x",
    "  ::stop-commands::x",
    "\u00a0::add-mask::x",
    "\u200b:\u200b:error::x",
    "##[error]x",
    "a ##[add-mask]x",
    "a ###[error]x",
    "#\u200b#[error]x",
    "a ##vso[task.complete]x",
]


def obeyed(printed):
    """The lines that a CI runner would take for commands."""
    seen = "".join(c for c in printed if unicodedata.category(c) != "Cf")
    lines = re.split(r"[\r\n]", seen)
    return [line for line in lines if line.lstrip().startswith("::") or re.search(r"##\w*\[", line)]


@no_colons_on_windows
def test_no_file_name_or_link_gives_lint_a_line_that_ci_obeys(alice):
    for command in COMMANDS:
        alice.write(f"{command}.md", "[[nowhere]] [a](<##[error]x.md>)")

    as_text, as_json = alice.cli("lint"), alice.cli("lint", "--json")

    assert not obeyed(as_text.out + as_text.err + as_json.out)
    assert "::error::x.md:1" in as_text.out
    assert {found["path"] for found in as_json.json["findings"]} == {f"{c}.md" for c in COMMANDS}


@no_colons_on_windows
def test_annotations_are_the_only_commands_in_the_github_format(alice):
    for command in COMMANDS:
        alice.write(f"{command}.md", "[[nowhere]]")
    printed = alice.cli("lint", "--format", "github").out
    assert len(obeyed(printed)) == len(alice.lint().findings)
    assert all(re.match(r"::(warning|error) file=[^:]*::", line) for line in obeyed(printed))
    assert "##[" not in printed


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("before", ["", "\n", "\r"])
def test_errors_and_notices_hold_no_line_that_ci_obeys(capsys, before, command):
    message = before + command
    output.fail(NotFound(message), as_json=False)
    output.report(Result(notices=(message,)), lambda: [message], as_json=False)
    printed = "".join(capsys.readouterr())
    assert not obeyed(printed)
    assert printed.replace("\\", "").count(command) == 3

    output.fail(NotFound(message), as_json=True)
    printed = capsys.readouterr().out
    assert not obeyed(printed)
    assert json.loads(printed)["error"]["message"] == message


def test_ordinary_colons_and_hashes_are_left_alone(capsys):
    lines = ["due:: today", "std::vector", "期限:: 今日", "## [Unreleased]", "#tag[1]"]
    output.write(lines, sys.stdout)
    assert capsys.readouterr().out.splitlines() == lines


def test_read_prints_a_note_as_it_is(alice):
    text = "\n".join(COMMANDS) + "\n"
    alice.write("ci.md", text)
    assert alice.cli("read", "ci").out.startswith(text)


def test_an_error_is_printed_after_its_notices(capsys):
    output.fail(NotFound("Gone.", notices=["First.", "Second."]), as_json=False)
    assert capsys.readouterr().err == "note: First.\nnote: Second.\nerror: Gone.\n"


def test_notices_are_not_lost_when_a_question_is_answered(capsys, monkeypatch):
    def call(yes):
        if not yes:
            raise NeedsConfirmation("Sure?", notices=["Mind this."])
        return "done"

    monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setattr("builtins.input", lambda *prompt: "y")
    assert confirming(Namespace(yes=False, json=False), call) == "done"
    assert capsys.readouterr().err.count("Mind this.") == 1
