import json
import stat
import sys

import pytest

from chorus import Chorus
from chorus.config import resolve
from chorus.config.files import config_file
from chorus.config.settings import parse_setting
from chorus.errors import ConfigError
from tests.team import cli, write


def test_each_source_wins_over_the_next(home, monkeypatch):
    Chorus.config_set(member="file")
    assert resolve().member == "file"
    monkeypatch.setenv("CHORUS_MEMBER", "variable")
    assert resolve().member == "variable"
    write(home, "baked.json", '{"member": "baked"}')
    monkeypatch.setenv("CHORUS_BAKED", str(home / "baked.json"))
    assert resolve().member == "baked"
    assert resolve(member="flag").member == "flag"


def test_the_nearest_vault_and_its_member_win_over_the_file(alice, bob, monkeypatch):
    assert (resolve().vault, resolve().member) == (bob.root, "bob")
    monkeypatch.chdir(alice.root / "projects")
    assert (resolve().vault, resolve().member) == (alice.root, "alice")
    monkeypatch.setenv("CHORUS_VAULT", str(bob.root))
    assert resolve().vault == bob.root
    assert alice.git("status", "--porcelain") == ""


def test_a_second_vault_does_not_inherit_the_first_ones_remote(alice, tmp_path):
    write(tmp_path, "diary/secret.md", "mine alone")
    assert Chorus.init(tmp_path / "diary", group="me", member="alice").remote is None


def test_vaults_keep_their_state_apart(tmp_path):
    assert resolve(vault=tmp_path / "a/v").state != resolve(vault=tmp_path / "b/v").state


def test_an_endpoint_with_no_vault_means_rest(tmp_path):
    assert resolve(endpoint="https://127.0.0.1:1").backend == "rest"
    assert resolve(endpoint="https://127.0.0.1:1", vault=tmp_path).backend == "git"


def test_show_names_each_origin_and_hides_secrets(monkeypatch):
    cli("config", "set", "--key", "s3cr3t", "--remote", "https://me:hunter2@example.com/v.git")
    monkeypatch.setenv("CHORUS_MEMBER", "alice")
    shown = cli("config", "show", "--json")
    assert shown.json["settings"]["member"] == {"value": "alice", "origin": "CHORUS_MEMBER"}
    for text in (shown.out, cli("config", "show").out, repr(resolve())):
        assert "s3cr3t" not in text
        assert "hunter2" not in text
    assert sys.platform == "win32" or stat.S_IMODE(config_file().stat().st_mode) == 0o600


def test_set_keeps_other_keys_and_an_empty_value_removes_one(home):
    write(home, config_file(), '{"theirs": [1], "group": "old"}')
    Chorus.config_set(member="alice", group="")
    assert json.loads(config_file().read_text()) == {"theirs": [1], "member": "alice"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_file_may_come_from_windows(home, encoding):
    text = '{\r\n"Member": " alice ",\r\n"group": "Équipe", "vault": "", "remote": null}'
    write(home, config_file(), text.encode(encoding))
    assert resolve()[1:5] == ("alice", "Équipe", None, None)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"member": "alice",}', "line 1"),
        ("[]", "JSON object"),
        ('{"member": "Alice"}', "such as alice"),
        ('{"member": ["a"]}', "one text"),
        ('{"group": "é"}'.encode("latin-1"), "UTF-8"),
        ("[" * 100_000, "nested"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_file_is_named_with_its_cause(home, content, cause):
    write(home, config_file(), content)
    with pytest.raises(ConfigError, match=cause):
        resolve()


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("CHORUS_TIMEOUT", "nan"),
        ("CHORUS_DUP_GATE", "maybe"),
        ("CHORUS_TODAY", "01/02/2026"),
        ("CHORUS_REMOTE", "--upload-pack=x"),
        ("CHORUS_REMOTE", "ext::sh -c x"),
    ],
)
def test_a_bad_variable_is_named(monkeypatch, variable, value):
    monkeypatch.setenv(variable, value)
    with pytest.raises(ConfigError, match=variable):
        resolve()


def test_echo_settings_mean_nothing(monkeypatch):
    monkeypatch.setenv("ECHO_MEMBER", "alice")
    assert resolve().member is None


@pytest.mark.parametrize("name", ["remote", "source"])
def test_an_invalid_address_is_not_repeated(name):
    with pytest.raises(ConfigError) as refusal:
        parse_setting(name, "https://al:hunter2@example.com/vault.git\n", "the environment")
    assert "hunter2" not in str(refusal.value)
