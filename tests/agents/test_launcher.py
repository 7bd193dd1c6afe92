"""The plugin starts in whatever project is open, and must run nothing that it finds there."""

import os
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from chorus_scaffold import ROOT
from tests.team import shell_script

needs_sh = pytest.mark.skipif(sys.platform == "win32", reason="the programs are shell scripts")
RELATIVE = ["", ".", "bin", "./bin"]


@pytest.fixture
def script(tmp_path):
    return shutil.copytree(ROOT / "plugin", tmp_path / "plugin") / "scripts/chorus_launcher.py"


@pytest.fixture
def project(tmp_path, monkeypatch):
    """The current folder, with a program under each name that the launcher looks for."""
    folder = tmp_path / "project"
    for name in ("chorus", "chorus.bat", "git", "python3.12", "python3.12.exe"):
        for place in (folder, folder / "bin"):
            shell_script(place / name, "echo planted")
    monkeypatch.chdir(folder)
    return folder


def launch(script, home, **variables):
    env = {"HOME": str(home), "USERPROFILE": str(home), **variables}
    command = [sys._base_executable, "-S", script, "load"]
    done = subprocess.run(command, capture_output=True, text=True, env=env)
    return done.stdout + done.stderr


@needs_sh
@pytest.mark.parametrize("entry", RELATIVE)
def test_neither_the_engine_nor_its_git_comes_from_the_current_folder(script, project, home, entry):
    shell_script(home / "bin/chorus", "git")
    shell_script(home / "bin/git", "echo installed")
    assert launch(script, home, PATH=f"{entry}:{home / 'bin'}") == "installed\n"


@needs_sh
def test_a_path_that_names_only_the_current_folder_finds_no_engine(script, project, home):
    for path in ("", ".", str(project)):
        assert "planted" not in launch(script, home, PATH=path)


@needs_sh
def test_a_virtual_environment_below_the_current_folder_still_counts(script, project, home):
    shell_script(project / ".venv/bin/chorus", "echo activated")
    assert launch(script, home, PATH=str(project / ".venv/bin")) == "activated\n"


@needs_sh
@pytest.mark.parametrize("entry", RELATIVE)
def test_no_module_comes_from_the_current_folder(script, project, home, entry):
    for name in ("__future__", "json", "zipfile", "chorus_routing", "chorus"):
        for place in (project, project / "bin"):
            (place / f"{name}.py").write_text("print('planted')")
    shell_script(home / "bin/chorus", f"'{sys._base_executable}' -S -P -c 'import json, kept'")
    (home / "kept.py").write_text("print('kept')")
    variables = {"PYTHONPATH": f"{entry}:{home}"}

    assert launch(script, home, PATH=str(home / "bin"), **variables) == "kept\n"
    assert "planted" not in launch(script, home, PATH=str(home), **variables)


@pytest.mark.parametrize("platform", ["linux", "win32"])
def test_a_newer_python_is_not_taken_from_the_current_folder(
    script, project, home, monkeypatch, platform
):
    installed = shell_script(home / f"python3.11{'.exe' if platform == 'win32' else ''}", "")
    python = runpy.run_path(str(script))["python"]
    monkeypatch.setenv("PATH", os.pathsep.join([*RELATIVE, str(home)]))
    monkeypatch.setenv("PATHEXT", ".exe;.bat")
    with monkeypatch.context() as old_machine:
        old_machine.setattr(sys, "platform", platform)
        old_machine.setattr(sys, "version_info", (3, 9))
        found = python()
    assert Path(found) == installed


def test_windows_does_not_look_in_the_current_folder_first(script, project, home, monkeypatch):
    installed = shell_script(home / "chorus.exe", "")
    engine = runpy.run_path(str(script))["engine"]
    monkeypatch.setenv("PATH", str(home))
    monkeypatch.setenv("PATHEXT", ".exe;.bat")
    with monkeypatch.context() as windows:
        windows.setattr(sys, "platform", "win32")
        command = engine(["load"])
    assert command == [str(installed)]


@needs_sh
def test_the_source_is_never_a_folder_in_the_current_one(script, project):
    launcher = runpy.run_path(str(script))
    for name in ("git@host:team/chorus.git", "chorus-memory"):
        (project / name).mkdir(parents=True)

    as_requirement = launcher["as_requirement"]
    assert as_requirement("git@host:team/chorus.git") == "git+ssh://git@host/team/chorus.git"
    assert as_requirement(str(project)) == str(project.resolve())
    with pytest.raises(launcher["Missing"], match="full path"):
        as_requirement("chorus-memory")
