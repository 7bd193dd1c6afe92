import os
import shlex
import subprocess
import sys

import pytest

from chorus import __version__
from chorus.cli.commands import COMMANDS
from chorus.cli.parser import parse
from chorus.config.files import config_file
from tests.team import cli, process


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_has_help_with_examples_that_parse(name):
    assert name in cli("--help").out
    helped = cli(*name.split(), "--help")
    assert helped.status == 0
    for example in COMMANDS[name].examples:
        assert example in helped.out
        words = shlex.split(example.partition(" < ")[0].partition(" > ")[0])
        assert parse(words[1:])[0].name == name


DAY = [
    (["capture", "project", "Apollo", "--body", "- a list"], {"path"}),
    (["append", "Apollo", "-5 degrees"], {"path", "changed"}),
    (["edit", "Apollo", "--set", "status=done"], {"path", "changed"}),
    (["read", "Apollo"], {"path", "text"}),
    (["log", "did it"], {"path", "changed"}),
    (["inbox", "add", "--group", "a thought"], {"path"}),
    (["inbox", "list"], {"items"}),
    (["scope", "Moon"], {"scope"}),
    (["prefer", "tea"], {"path", "changed"}),
    (["save", "Done"], {"path"}),
    (["load"], {"member", "sections"}),
    (["recall", "apollo"], {"hits"}),
    (["sync"], {"pulled", "pushed", "conflicts"}),
    (["conflicts"], {"conflicts"}),
]


def test_json_has_the_promised_keys(alice):
    for words, keys in DAY:
        ran = alice.cli(*words, "--json")
        assert (ran.status, ran.err) == (0, "")
        assert keys <= ran.json.keys()


def test_a_pipe_gets_plain_text(alice):
    for words, _ in DAY:
        ran = alice.cli(*words)
        assert ran.status == 0
        assert ran.out.strip()
        assert "\x1b" not in ran.out


@pytest.mark.parametrize(
    ("words", "status", "code", "next_step"),
    [
        (["capture", "thing", "x"], 2, "unknown-kind", "project"),
        (["capture", "person", "Alice"], 3, "duplicate", "chorus append"),
        (["append", "../x.md", "x"], 2, "unsafe-path", "relative"),
        (["read", "nothing"], 1, "not-found", "chorus recall"),
        (["log"], 2, "usage", "chorus log --help"),
        (["log", "x", "--wat"], 2, "usage", "chorus log --help"),
        (["recal", "x"], 2, "usage", "chorus recall"),
        (["inbox"], 2, "usage", "chorus inbox add"),
        (["edit", "alice", "--set", "x"], 2, "usage", "KEY=VALUE"),
    ],
)
def test_an_error_is_one_message_with_a_next_step(alice, words, status, code, next_step):
    before = alice.files()
    as_json, as_text = alice.cli(*words, "--json"), alice.cli(*words)
    assert (as_json.status, as_json.json["error"]["code"]) == (status, code)
    assert (as_text.status, as_text.out) == (status, "")
    assert next_step in as_text.err
    assert alice.files() == before


def test_no_vault_and_no_member(alice, tmp_path):
    config_file().unlink()
    assert cli("load", "--json").json["error"]["code"] == "no-vault"
    assert cli("recall", "x", "--vault", tmp_path, "--json").json["error"]["code"] == "no-vault"
    alice.git("clone", "-q", ".", str(tmp_path / "plain"))
    assert (
        cli("log", "x", "--vault", tmp_path / "plain", "--json").json["error"]["code"]
        == "no-member"
    )
    assert cli("recall", "alice", "--vault", tmp_path / "plain").status == 0


def test_sync_exits_4_offline(team, alice):
    with team.outage():
        assert alice.cli("sync").status == 4


def test_no_git_is_one_message_and_writes_nothing(alice, tmp_path):
    before = alice.files()
    for words in (["init", tmp_path / "new", "--group", "g"], ["log", "x"]):
        ran = process(*words, "--json", env={**os.environ, "PATH": ""})
        assert (ran.status, ran.json["error"]["code"]) == (2, "no-git")
    assert alice.files() == before
    assert not (tmp_path / "new").exists()


def test_text_is_utf8_whatever_the_locale(alice):
    ascii_only = {**os.environ, "LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    body = "\ufeff我们决定使用缓存\r\n".encode()
    assert (
        process("capture", "concept", "Café 日本", "--body", "-", stdin=body, env=ascii_only).status
        == 0
    )
    assert "Café 日本" in process("recall", "缓存", env=ascii_only).out
    assert alice.read("Café 日本").path == "resources/concepts/cafe-日本.md"


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_terminal_gets_colour_but_never_a_notes_escape_codes(alice):
    import pty

    alice.write("trap.md", "# Title\n\x1b]0;owned\x07")
    leader, follower = pty.openpty()
    command = [sys.executable, "-m", "chorus", "read", "trap"]
    subprocess.run(command, stdout=follower, env={**os.environ, "TERM": "xterm"}, check=True)
    shown = os.read(leader, 10_000)
    assert b"\x1b[1m# Title" in shown
    assert b"\x1b]" not in shown


@pytest.mark.parametrize("words", [["--help"], ["recall", "alice"]])
def test_a_cold_read_imports_nothing_heavy(alice, words):
    alice.recall("warm")
    ran = process(*words, env={**os.environ, "PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in ran.err.splitlines()}
    assert "chorus.api" in imported
    assert not imported & {"git", "ruamel.yaml", "rich", "mcp", "httpx"}


@pytest.mark.skipif(sys.platform == "win32", reason="needs bash")
@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("rec", "recall"),
        ("inbox a", "add"),
        ("inbox add x --g", "--group"),
        ("lint --s", "--strict"),
    ],
)
def test_bash_completes_commands_and_flags(typed, offered):
    line = f"COMP_WORDS=(chorus {typed}); COMP_CWORD={len(typed.split())}; _chorus"
    script = f'{cli("completion", "bash").out}\n{line}; echo "${{COMPREPLY[*]}}"'
    assert subprocess.check_output(["bash", "-c", script], text=True).strip() == offered


def test_version():
    assert cli("--version").out == f"chorus {__version__}\n"


def test_a_cold_recall_sees_an_edit_of_equal_size_and_the_right_vault(alice, bob):
    for word in ("zebra", "zebra", "otter"):
        if not (alice.root / "a.md").exists() or alice.text("a.md") != word:
            alice.write("a.md", word)
        assert process("recall", word, "--json", "--vault", alice.root).json["hits"]
    alice.write("a.md", "hyena")
    assert process("recall", "hyena", "--json", f"--vault={alice.root}").json["hits"]
