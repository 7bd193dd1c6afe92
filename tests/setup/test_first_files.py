"""A file that git cannot write into a new clone stops no other, and passes for no hand edit."""

import os
import shlex
import shutil

import pytest

from chorus.errors import GitError
from chorus.model.paths import MARKER
from tests.systems import needs_gits_shell, needs_scripts_on_path, skip_on_windows
from tests.team import git, shell_script

LONG_NOTE = "".join(f"- Line {number} of a long meeting.\n" for number in range(40_000))


@needs_scripts_on_path
def test_a_half_written_note_is_not_shared_as_an_edit(team, alice, tmp_path, monkeypatch):
    alice.write("meeting.md", LONG_NOTE)
    alice.sync()
    cut_short = 'case " $* " in *" reset "*|*" checkout-index "*) trap "" XFSZ; ulimit -f 400; esac'
    real_git = shlex.quote(shutil.which("git"))
    shell_script(tmp_path / "bin/git", f'{cut_short}\nexec {real_git} "$@"')
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    bob = team.join("bob")
    bob.sync()
    alice.sync()
    assert len(alice.text("meeting.md")) == len(LONG_NOTE)
    assert bob.files() == alice.files()
    assert bob.git("status", "--porcelain") == ""


@skip_on_windows("a path may be that long there")
def test_a_path_that_is_too_long_as_a_whole_stops_no_other_file(team, alice):
    path = "/".join(["A" * 200] * 21) + "/a.md"
    blob = alice.git("rev-parse", f"HEAD:{MARKER}")
    alice.git("update-index", "--add", "--cacheinfo", f"100644,{blob},{path}")
    alice.git("commit", "-m", "deep")
    alice.git("push")
    bob = team.join("bob")
    assert [notice for notice in bob.sync().notices if "set aside" in notice]
    assert path in team.shared_files()
    assert all((bob.root / other).is_file() for other in team.shared_files() if other != path)


def break_filter_for(path, alice, tmp_path):
    """From now on, git fails to write this file on the test's machine."""
    attributes = tmp_path / "attributes"
    attributes.write_text(f"{path} filter=locked\n")
    git(alice.root, "config", "--global", "core.attributesFile", attributes.as_posix())
    for key, value in {"smudge": "false", "clean": "cat", "required": "true"}.items():
        git(alice.root, "config", "--global", f"filter.locked.{key}", value)


@needs_gits_shell
def test_a_filter_that_fails_on_one_file_stops_no_other(team, alice, tmp_path):
    alice.write("Archive/a.md", "Old.\n")
    alice.write("z.md", "New.\n")
    alice.sync()
    break_filter_for("Archive/a.md", alice, tmp_path)
    bob = team.join("bob")
    assert bob.text("z.md") == "New.\n"
    assert [notice for notice in bob.sync().notices if "Archive/a.md" in notice]
    git(bob.root, "config", "--global", "filter.locked.smudge", "cat")
    bob.sync()
    assert bob.text("Archive/a.md") == "Old.\n"


@needs_gits_shell
def test_a_marker_that_cannot_be_written_is_not_taken_for_no_vault(team, alice, tmp_path):
    break_filter_for(MARKER, alice, tmp_path)
    with pytest.raises(GitError, match="filter locked failed"):
        team.join("bob")
    assert not (team.folder / "bob").exists()
