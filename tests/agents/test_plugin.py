import hashlib
import json
import os
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest
import yaml

from chorus import Chorus, __version__
from chorus.errors import ConfigError
from chorus.hooks import HOOKS
from chorus.setup.engine_archive import source_files
from chorus_scaffold import ROOT
from tests.agents.test_mcp import session
from tests.team import git

PLUGIN = ROOT / "plugin"
REPOSITORY = Path(__file__).parents[2]
CLAUDE = shutil.which("claude")
COMMANDS = ("load", "save", "recall", "reflect", "triage", "sweep", "health", "doctor")


def unpacked(built, folder):
    with zipfile.ZipFile(built.path) as archive:
        archive.extractall(folder)
    return folder


def launch(plugin, home, *words):
    """On a machine with only git, and a Python with no packages."""
    path = str(Path(shutil.which("git")).parent)
    env = {"HOME": str(home), "USERPROFILE": str(home), "PATH": path}
    command = [sys._base_executable, "-S", plugin / "scripts/chorus_launcher.py", *words]
    return subprocess.run(command, input="{}", capture_output=True, text=True, env=env)


def test_the_plugin_has_its_parts():
    manifest = json.loads((PLUGIN / ".claude-plugin/plugin.json").read_bytes())
    assert (manifest["name"], manifest["version"]) == ("chorus-memory", __version__)
    assert {file.stem for file in PLUGIN.glob("commands/*")} == {f"chorus-{c}" for c in COMMANDS}
    skill = (PLUGIN / "skills/chorus-memory/SKILL.md").read_text(encoding="utf-8")
    assert len(yaml.safe_load(skill.split("---")[1])["description"]) <= 200
    references = list(PLUGIN.glob("skills/*/references/*"))
    assert len(references) == 4
    assert all(f"(references/{file.name})" in skill for file in references)


def test_the_version_changes_whenever_a_shipped_file_does():
    """`claude plugin update` does nothing until it has."""
    files = sorted((name, data.replace(b"\r\n", b"\n")) for name, data in source_files(PLUGIN))
    line = f"{__version__} {hashlib.sha256(repr(files).encode()).hexdigest()[:16]}"
    *earlier, last = (REPOSITORY / "tests/released/plugin-versions.txt").read_text().splitlines()
    assert last == line, f"Raise the version, and add this line to plugin-versions.txt: {line}"
    assert __version__ not in [each.split()[0] for each in earlier]


def test_the_plugin_has_every_hook_and_a_short_skill():
    assert set(json.loads((PLUGIN / "hooks/hooks.json").read_bytes())["hooks"]) == set(HOOKS)
    assert len((PLUGIN / "skills/chorus-memory/SKILL.md").read_text(encoding="utf-8")) <= 3520


def test_a_desktop_bundle_joins_and_serves_from_its_own_files(team, alice, tmp_path, monkeypatch):
    built = Chorus.build("bob", out=tmp_path, desktop=True)
    bundle = unpacked(built, tmp_path / "bundle")
    manifest = json.loads((bundle / "manifest.json").read_bytes())
    project = tomllib.loads((bundle / "pyproject.toml").read_text())["project"]
    assert built.path.endswith("chorus-memory-bob.mcpb")
    assert any(each.startswith("mcp") for each in project["dependencies"])
    (tmp_path / "bobs home").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "bobs home"))
    monkeypatch.setenv("USERPROFILE", str(tmp_path / "bobs home"))

    program = [str(bundle / manifest["server"]["entry_point"])]
    assert "You work for bob" in session(lambda call, client: call("load"), program=program)


def test_a_desktop_bundle_asks_for_a_key_that_is_not_baked_in(tmp_path):
    settings = {"group": "acme", "endpoint": "https://127.0.0.1:1", "key": "k3y-0f-the-gr0up"}
    bundle = unpacked(Chorus.build("bob", out=tmp_path, desktop=True, **settings), tmp_path / "b")
    assert json.loads((bundle / "manifest.json").read_bytes())["user_config"]["key"]["sensitive"]
    assert "k3y-0f" not in (bundle / "baked.json").read_text()


def test_an_archive_alone_sets_up_joins_and_onboards(team, alice, tmp_path):
    alice.log("waiting for bob")
    alice.sync()
    plugin = unpacked(Chorus.build("bob", out=tmp_path), tmp_path / "plugin")
    home = tmp_path / "bobs home"
    home.mkdir()

    context = json.loads(launch(plugin, home, "hook", "SessionStart").stdout)

    assert "You work for bob" in context["hookSpecificOutput"]["additionalContext"]
    assert "waiting for bob" in context["hookSpecificOutput"]["additionalContext"]
    assert launch(plugin, home, "capture", "concept", "Café: x").returncode == 0
    assert launch(plugin, home, "sync").returncode == 0
    assert git(team.remote, "log", "-2", "--format=%an") == "bob\nbob"
    assert "I am bob." in (plugin / "skills/chorus-memory/SKILL.md").read_text(encoding="utf-8")


def test_without_an_engine_the_launcher_says_what_is_missing(home, tmp_path):
    plugin = shutil.copytree(PLUGIN, tmp_path / "plugin")
    started, asked = launch(plugin, home, "hook", "SessionStart"), launch(plugin, home, "load")
    assert (started.returncode, asked.returncode) == (0, 2)
    assert "CHORUS_SOURCE" in started.stdout
    assert "CHORUS_SOURCE" in asked.stderr


@pytest.mark.parametrize("bake_key", [False, True])
def test_the_key_is_baked_only_when_asked(tmp_path, bake_key):
    settings = {"group": "acme", "endpoint": "https://127.0.0.1:1", "key": "k3y-0f-the-gr0up"}
    plugin = unpacked(
        Chorus.build("bob", bake_key=bake_key, out=tmp_path, **settings), tmp_path / "p"
    )
    holders = [f.name for f in plugin.rglob("*") if f.is_file() and b"k3y-0f" in f.read_bytes()]
    assert holders == ["baked.json"] * bake_key


def test_a_build_needs_a_place_and_a_good_name(tmp_path):
    for label, settings in (("bob", {"group": "g"}), ("../x", {"group": "g", "remote": "a:b"})):
        with pytest.raises(ConfigError):
            Chorus.build(label, out=tmp_path, **settings)
    assert not list(tmp_path.iterdir())


def test_the_example_in_a_vaults_agents_file_is_a_correct_note(alice):
    example = alice.text("AGENTS.md").split("```markdown\n")[1].partition("```")[0]
    alice.write("decisions/use-postgres.md", example)
    assert alice.read("Use Postgres").author == "alice"
    assert alice.lint(strict=True).passed


@pytest.mark.skipif(CLAUDE is None, reason="Claude Code is not on the PATH")
def test_claude_code_validates_the_plugin_and_fires_its_hook(alice, tmp_path):
    plugin = unpacked(Chorus.build("bob", out=tmp_path), tmp_path / "plugin")
    (tmp_path / "empty").mkdir()
    env = {**os.environ, "HOME": str(tmp_path / "empty"), "CHORUS_PYTHON": sys.executable}
    env |= {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", "DISABLE_AUTOUPDATER": "1"}
    quiet = {"env": env, "check": True, "stdin": subprocess.DEVNULL, "timeout": 120}
    for folder in (PLUGIN, REPOSITORY, plugin):
        subprocess.run([CLAUDE, "plugin", "validate", "--strict", folder], **quiet)
    log = tmp_path / "log"
    subprocess.run([CLAUDE, "--plugin-dir", plugin, "--init-only", "--debug-file", log], **quiet)
    assert "You work for bob" in log.read_text(encoding="utf-8")
