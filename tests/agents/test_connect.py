import json
import re
import shlex
import subprocess
import sys
import tomllib

import pytest

from chorus import Chorus
from chorus.errors import ConfigError, UsageError
from tests.agents.sessions import as_input
from tests.systems import WINDOWS, needs_symlinks
from tests.team import cli, files_of, write

APPS = "Library/Application Support" if sys.platform == "darwin" else ".config"
OTHER_SERVER = '{\r\n\t// mine\r\n\t"%s": {"other": {"command": "x"}}, /* é */\r\n}'
OTHER_HOOK = '{"hooks": {"%s": [{"hooks": [{"command": "chorus hook Stop; say done"}]}]}}\n'
THEIRS = {
    "claude-code": {
        ".claude.json": '{\n  "numStartups": 3\n}',
        ".claude/settings.json": OTHER_HOOK % "Stop",
    },
    "claude-desktop": {f"{APPS}/Claude/claude_desktop_config.json": OTHER_SERVER % "mcpServers"},
    "codex": {
        ".codex/config.toml": '# mine\nmodel = "o"\n\n[mcp_servers.other]\ncommand = "x" # é\n',
        ".codex/hooks.json": OTHER_HOOK % "Stop",
    },
    "gemini": {".gemini/settings.json": "\ufeff" + OTHER_SERVER % "mcpServers"},
    "cursor": {".cursor/mcp.json": OTHER_SERVER % "mcpServers"},
    "vscode": {f"{APPS}/Code/User/mcp.json": OTHER_SERVER % "servers"},
}


def settings_in(home):
    return {path: data for path, data in files_of(home).items() if "chorus-memory" not in path}


def check_of(client):
    [check] = [check for check in Chorus.doctor().checks if check.name == client]
    return check


def is_subsequence(part, whole):
    rest = iter(whole)
    return all(byte in rest for byte in part)


@pytest.mark.parametrize("has_settings", [False, True])
@pytest.mark.parametrize("client", THEIRS)
def test_connecting_only_adds_can_be_repeated_and_is_removed_without_trace(
    home, client, has_settings
):
    for path, text in THEIRS[client].items() if has_settings else ():
        write(home, path, text)
    before = settings_in(home)

    files = cli("connect", client, "--json").json["files"]

    after = settings_in(home)
    assert sorted(files) == sorted(str(home / path) for path in after)
    assert all(is_subsequence(data, after[path]) for path, data in before.items())
    assert check_of(client).status == "ok"
    assert [each.name for each in Chorus.connect().clients if each.connected] == [client]
    assert not Chorus.connect(client).changed
    assert settings_in(home) == after
    assert Chorus.connect(client, remove=True).changed
    assert settings_in(home) == before


@pytest.mark.parametrize(
    ("client", "path", "content"),
    [
        ("claude-code", ".claude/settings.json", '{"hooks": {'),
        ("claude-code", ".claude/settings.json", '{"hooks": {"Stop": "x"}}'),
        ("codex", ".codex/config.toml", "model = "),
        ("codex", ".codex/hooks.json", "[]"),
        ("cursor", ".cursor/mcp.json", "{}".encode("utf-16")),
    ],
)
def test_settings_that_do_not_parse_are_named_and_nothing_is_written(home, client, path, content):
    write(home, path, content)
    before = files_of(home)
    with pytest.raises(ConfigError, match=f"{re.escape(str(home / path))} .* left alone"):
        Chorus.connect(client)
    assert files_of(home) == before


def test_codex_and_gemini_are_told_to_pass_on_the_ssh_agent_and_keep_the_persons_choices(home):
    entry = '[mcp_servers.chorus]\ncommand = "chorus" # old\nenv_vars = ["MINE"]\n\n# next\n[tui]\n'
    write(home, ".codex/config.toml", entry)
    write(home, ".gemini/settings.json", '{"mcpServers": {"chorus": {"trust": false}}}')
    Chorus.connect("codex")
    Chorus.connect("gemini")

    text = (home / ".codex/config.toml").read_text()
    codex = tomllib.loads(text)["mcp_servers"]["chorus"]
    assert {"MINE", "SSH_AUTH_SOCK", "CHORUS_KEY"} <= set(codex["env_vars"])
    assert codex["required"]
    gemini = json.loads((home / ".gemini/settings.json").read_bytes())["mcpServers"]["chorus"]
    assert (gemini["env"]["SSH_AUTH_SOCK"], gemini["trust"]) == ("$SSH_AUTH_SOCK", False)
    Chorus.connect("codex", remove=True)
    assert "# next\n[tui]\n" in (home / ".codex/config.toml").read_text()


def test_a_hooks_line_runs_in_a_shell_with_the_vault_and_member_that_were_given(team, home):
    odd = team.found("alice").root.rename(
        team.folder / ("it's a vault" if WINDOWS else "it's $a vault")
    )
    Chorus.connect("claude-code", vault=odd, member="alice")
    [group] = json.loads((home / ".claude/settings.json").read_bytes())["hooks"]["SubagentStart"]
    line = group["hooks"][0]["command"]
    assert odd.as_posix() in shlex.split(line)
    assert b"You work for alice" in subprocess.check_output(line, shell=True, input=as_input())
    assert check_of("claude-code").status == "ok"


@needs_symlinks
def test_a_link_into_dotfiles_stays_a_link_with_its_permissions(home):
    write(home, "dotfiles/mcp.json", "{}")
    (home / "dotfiles/mcp.json").chmod(0o640)
    (home / ".cursor").mkdir()
    (home / ".cursor/mcp.json").symlink_to(home / "dotfiles/mcp.json")
    Chorus.connect("cursor")
    assert "chorus" in (home / "dotfiles/mcp.json").read_text()
    assert (home / "dotfiles/mcp.json").stat().st_mode & 0o777 == 0o640


def test_doctor_names_what_broke_in_a_connection_and_connecting_again_mends_it(home):
    Chorus.connect("gemini")
    file = home / ".gemini/settings.json"
    for damage, status, words in [
        (lambda s: s["mcpServers"]["chorus"].update(command="/gone/chorus"), "fail", "/gone"),
        (lambda s: s["mcpServers"].clear(), "fail", "not the server"),
        (lambda s: s["hooks"].pop("BeforeAgent"), "warn", "4 of the 5"),
    ]:
        settings = json.loads(file.read_bytes())
        damage(settings)
        file.write_text(json.dumps(settings))
        check = check_of("gemini")
        assert (check.status, check.fix) == (status, "Run `chorus connect gemini`.")
        assert words in check.message
        Chorus.connect("gemini")
        assert check_of("gemini").status == "ok"
    file.write_text(file.read_text()[:-5])
    assert "not valid JSON" in check_of("gemini").message


def test_claude_code_is_not_connected_beside_the_plugin(home):
    write(home, ".claude/settings.json", '{"enabledPlugins": {"chorus-memory@chorus": true}}')
    with pytest.raises(UsageError, match="plugin"):
        Chorus.connect("claude-code")
    assert check_of("claude-code").status == "ok"


def test_an_unknown_client_is_refused_with_the_known_ones():
    ran = cli("connect", "emacs")
    assert ran.status == 2
    assert "claude-desktop" in ran.err


def test_a_command_that_the_person_added_to_our_hook_is_kept(home):
    command = "chorus hook Stop --client claude-code; notify-send done"
    settings = {"hooks": {"Stop": [{"hooks": [{"command": command}]}]}}
    write(home, ".claude/settings.json", json.dumps(settings))
    for words in ((), ("--remove",)):
        cli("connect", "claude-code", *words)
        assert command in (home / ".claude/settings.json").read_text()


def test_doctors_advice_keeps_the_member_that_was_connected(home, alice):
    cli("connect", "codex", "--vault", alice.root, "--member", "alice")
    (home / ".codex/hooks.json").unlink()
    assert "--member alice" in check_of("codex").fix
