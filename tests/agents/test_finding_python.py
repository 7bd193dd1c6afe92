"""The plugin's hooks find a Python under whichever name the machine has one.

On Windows, Claude Code runs them in Git Bash, and `python3` is missing or is a stand-in.
"""

import json
import os
import shutil
import subprocess
import sys

import pytest

from chorus_scaffold import ROOT
from tests.agents.sessions import as_input
from tests.systems import needs_scripts_on_path

pytestmark = needs_scripts_on_path
PLUGIN = ROOT / "plugin"
PYTHON = f'exec "{sys.executable}" "$@"'
STAND_IN = "echo Python was not found >&2; exit 49"


@pytest.fixture
def run_hook(tmp_path):
    """Run a hook's own line, on a machine that has sh, git and the given programs."""

    def run(event, programs, path=("WindowsApps", "bin"), **variables):
        (tmp_path / "bin").mkdir(exist_ok=True)
        for name in {"sh", "git"} - set(os.listdir(tmp_path / "bin")):
            (tmp_path / "bin" / name).symlink_to(shutil.which(name))
        for name, text in programs.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(f"#!/bin/sh\n{text}\n")
            (tmp_path / name).chmod(0o755)
        [group] = json.loads((PLUGIN / "hooks/hooks.json").read_bytes())["hooks"][event]
        folders = [each if each == "." else str(tmp_path / each) for each in path]
        variables |= {"PATH": os.pathsep.join(folders), "CLAUDE_PLUGIN_ROOT": str(PLUGIN)}
        command, env = group["hooks"][0]["command"], os.environ | variables
        return subprocess.check_output(command, shell=True, input=as_input(), env=env, cwd=tmp_path)

    return run


@pytest.mark.parametrize(
    ("programs", "advice"),
    [
        ({"bin/python3": PYTHON, "bin/python": "exit 1"}, None),
        ({"WindowsApps/python3": PYTHON}, None),
        ({"bin/python": PYTHON}, "python"),
        ({"WindowsApps/python3": STAND_IN, "WindowsApps/python": STAND_IN, "bin/py": PYTHON}, "py"),
    ],
)
def test_a_hook_runs_and_says_if_the_server_cannot(alice, run_hook, programs, advice):
    answer = json.loads(run_hook("SessionStart", programs))
    assert "You work for alice" in answer["hookSpecificOutput"]["additionalContext"]
    if advice:
        assert f"CHORUS_PYTHON to {advice}, and restart" in answer["systemMessage"]
    else:
        assert "systemMessage" not in answer


def test_the_chosen_python_goes_first(run_hook, tmp_path):
    programs = {"bin/python3": "echo default", "my python/own": "echo chosen"}
    assert run_hook("Stop", programs, CHORUS_PYTHON=str(tmp_path / "my python/own")) == b"chosen\n"


def test_with_no_python_the_first_hook_says_so_and_the_others_keep_quiet(run_hook):
    programs = {"WindowsApps/python3": STAND_IN}
    assert "needs Python 3.11" in json.loads(run_hook("SessionStart", programs))["systemMessage"]
    assert run_hook("Stop", programs) == b""


def test_no_python_comes_from_the_current_folder(run_hook):
    programs = {"python3": "echo planted", "bin/python": "echo installed"}
    assert run_hook("Stop", programs, path=(".", "bin")) == b"installed\n"
