"""What CHORUS prints must suit the shell and the pipe that it is printed to."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from chorus.errors import Duplicate
from chorus.system import windows_shells
from tests.systems import WINDOWS
from tests.team import process

CHORUS = f'"{sys.executable}" -m chorus'


def test_a_piped_note_keeps_its_line_endings_and_gains_none(alice):
    alice.write("crlf.md", "One.\r\n\r\nTwo.\r\n")
    alice.write("lf.md", "One.\n\nTwo.\n")
    assert "One.\r\n\r\nTwo." in process("read", "crlf.md").out
    assert "\r" not in process("read", "lf.md").out


def test_a_reader_that_leaves_early_is_no_error(alice):
    alice.write("long.md", "A line of the note.\n" * 20_000)
    command = [sys.executable, "-m", "chorus", "read", "long.md"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as reading:
        reading.stdout.close()
        assert (reading.stderr.read(), reading.wait()) == (b"", 0)


def test_a_printed_command_runs_in_the_systems_own_shell(alice):
    path = "resources/companies/Bob's R&D firm.md"
    alice.write(path, "---\ntype: company\ntitle: Acme\n---\n")
    with pytest.raises(Duplicate) as raised:
        alice.capture("company", "Acme")
    command = raised.value.message.split("`")[1].replace("…", "Pays on time.")
    subprocess.run(command.replace("chorus", CHORUS, 1), shell=True, check=True)
    assert "Pays on time." in alice.text(path)


WORDS = ["plain.md", "Bob's R&D (old); a|b.md", "@team", "a,b=c", "#1 ~x", r"C:\Users\a b\v.git"]
EXPANDED = ["$HOME $(exit 3) `exit 3`.md", "Hello!there", "“curly” name"]
AWKWARD = ["Bob's $5 & more.md", 'say "hi"', "C:\\vault\\", ""]


def words_seen_by(shell, line):
    """Run a line whose program prints its arguments."""
    if not (program := shutil.which(shell)):
        pytest.skip(f"needs {shell}")
    if shell == "cmd":
        return json.loads(subprocess.check_output(line, shell=True))
    options = ["-NoProfile", "-Command"] if shell == "pwsh" else ["-c"]
    return json.loads(subprocess.check_output([program, *options, line]))


@pytest.fixture
def echo(tmp_path):
    script = tmp_path / "a folder" / "echo.py"
    script.parent.mkdir()
    script.write_text("import json, sys; print(json.dumps(sys.argv[1:]))")
    return [sys.executable, str(script)]


@pytest.mark.parametrize(
    ("shell", "words"),
    [("cmd", WORDS), ("pwsh", WORDS + EXPANDED), ("bash", WORDS + EXPANDED + AWKWARD)],
)
def test_words_that_are_quoted_for_windows_arrive_whole_in_its_shells(echo, shell, words):
    line = " ".join([windows_shells.hook_line(echo), *map(windows_shells.quoted, words)])
    assert words_seen_by(shell, line) == words


@pytest.mark.parametrize("shell", ["cmd", "pwsh", "bash"])
def test_a_hook_for_windows_starts_a_program_whose_path_has_a_space(echo, home, monkeypatch, shell):
    if WINDOWS:
        program = shutil.copy(sys._base_executable, home / "Jo Smith.exe")
        monkeypatch.setenv("PATH", sys.base_prefix, prepend=os.pathsep)  # for its libraries
        monkeypatch.setenv("PYTHONHOME", sys.base_prefix)
    else:
        program = home / "Jo Smith"
        program.symlink_to(sys._base_executable)
    line = windows_shells.hook_line([str(program), echo[1], "hook", "Stop"])
    assert words_seen_by(shell, line) == ["hook", "Stop"]
