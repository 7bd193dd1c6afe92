"""One bad file, or a damaged clone, never stops the rest."""

import os
import shutil
import subprocess
import sys
import threading
import time

import pytest

from chorus import Chorus
from chorus.errors import ConfigError, GitError, NeedsConfirmation, StorageError, UsageError
from chorus_adapters.disk.staging import Stage
from tests.systems import needs_scripts_on_path
from tests.team import git, process, sync_all, write

MARKER, ROUTING = "_agent/chorus-vault.md", "_agent/routing.json"
BREAKAGES = {
    "no _agent": lambda member: shutil.rmtree(member.root / "_agent"),
    "no marker": lambda member: (member.root / MARKER).unlink(),
    "marker": lambda member: member.write(MARKER, "---\nschema_version: [\n---\nOops.\n"),
    "time zone": lambda member: member.replace(MARKER, "UTC", "Mars/Olympus"),
    "routing": lambda member: member.write(ROUTING, '{"kinds": '),
}


@pytest.mark.parametrize("breakage", BREAKAGES)
@pytest.mark.parametrize("cure", ["restore", "pull"])
def test_a_vault_that_a_push_broke_can_be_restored_or_corrected(alice, bob, breakage, cure):
    before = bob.files()
    BREAKAGES[breakage](alice)
    alice.push_by_git()
    synced = bob.cli("sync")
    assert (synced.status, "--restore" in synced.err) == (0, True)
    assert bob.cli("log", "anything").status == 2
    checks = {check["name"]: check for check in bob.cli("doctor", "--json").json["checks"]}
    assert (checks["vault"]["ok"], checks["remote"]["ok"]) == (False, True)
    if cure == "pull":
        alice.git("revert", "--no-edit", "HEAD")
        alice.git("push")
    cured = process("sync", *["--restore"] * (cure == "restore"), "--json", cwd=bob.root).json
    assert (cured["removals"], cured["shared"], bob.files()) == ([], True, before)
    assert bob.log("works again").changed


@pytest.mark.parametrize("breakage", ["marker", "time zone", "routing"])
def test_a_hand_edit_that_would_break_every_clone_is_held_back(alice, bob, breakage):
    BREAKAGES[breakage](alice)
    alice.write("fine.md", "Fine.\n")
    assert "would stop every member's writes" in alice.sync().notices[0]
    assert bob.sync().notices == ()
    assert "fine.md" in bob.files()


def test_deleting_the_marker_needs_a_confirmation(alice):
    (alice.root / MARKER).unlink()
    with pytest.raises(ConfigError, match="sync --restore"):
        alice.log("anything")
    with pytest.raises(NeedsConfirmation, match="makes it a vault"):
        alice.sync()
    alice.sync(restore=True)
    assert alice.log("works again").changed


def push_file(member, path, content, mode="100644"):
    """Share a file that no disk here need be able to hold."""
    command = ["git", "-C", member.root, "hash-object", "-w", "--stdin"]
    blob = subprocess.check_output(command, input=content.encode()).decode().strip()
    member.git("update-index", "--add", "--cacheinfo", f"{mode},{blob},{path}")
    member.git("commit", "-m", "from elsewhere")
    member.git("push")


@pytest.mark.parametrize("arrives", ["by sync", "by join"])
@pytest.mark.parametrize(
    "path", ["名" * 100 + ".md", "/".join(["folder" * 30] * 30) + "/a.md"], ids=["name", "path"]
)
def test_a_name_that_the_disk_cannot_hold_is_named_and_the_rest_syncs(
    team, alice, bob, path, arrives
):
    alice.write("fine.md", "Fine.\n")
    alice.commit()
    push_file(alice, path, "The text of the long one.\n")
    if arrives == "by sync":
        member, notices = bob, bob.sync().notices
    else:
        notices = Chorus.join(team.remote, team.folder / "carol", member="carol").notices
        member = type(bob).at(team.folder / "carol", "carol")
    assert path[:60] in " ".join(notices)
    assert member.text("fine.md") == "Fine.\n"
    member.log("went on")
    member.commit()
    assert member.sync().shared
    assert "The text of the long one." in git(team.remote, "grep", "long one", "main")


def test_a_file_that_cannot_be_written_is_set_aside_and_caught_up_later(alice, bob, mocker):
    alice.write("plan.md", "One.\n\nTwo.\n")
    sync_all(alice, bob)
    alice.write("plan.md", "One.\n\nTwo.\n\nThree.\n")
    alice.write("fine.md", "Fine.\n")
    alice.sync()
    real = Stage._clear_way

    def refuse(stage, path):
        if path == "plan.md":
            raise PermissionError(13, "Permission denied")
        real(stage, path)

    fault = mocker.patch.object(Stage, "_clear_way", refuse)
    assert "plan.md could not be brought up to date" in bob.sync().notices[0]
    assert (bob.text("fine.md"), bob.text("plan.md")) == ("Fine.\n", "One.\n\nTwo.\n")
    with pytest.raises(StorageError, match="set aside"):
        bob.append("plan.md", "More.")
    bob.write("plan.md", "Zero.\n\nOne.\n\nTwo.\n")
    bob.commit()
    sync_all(bob, alice)
    assert alice.text("plan.md").endswith("Three.\n")

    mocker.patch.object(Stage, "_clear_way", real)
    assert fault is refuse
    sync_all(bob, bob, alice)
    assert alice.text("plan.md") == "Zero.\n\nOne.\n\nTwo.\n\nThree.\n"


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory from Linux")
def test_a_large_file_is_streamed_both_ways(alice, bob):
    size = 150 * 2**20
    with (alice.root / "film.mp4").open("wb") as film:
        film.truncate(size)

    def peak_of_sync(member):
        program = (
            "import resource, sys; from chorus import Chorus;"
            "print(Chorus.open(sys.argv[1], sys.argv[2]).sync().notices);"
            "print([x for x in open('/proc/self/status') if 'VmHWM' in x][0].split()[1])"
        )
        command = [sys.executable, "-c", program, member.root, member.name]
        notices, peak = subprocess.check_output(command, text=True).split("\n")[:2]
        assert int(peak) * 1024 < size / 2
        return notices

    assert "film.mp4 has 150.0 MB" in peak_of_sync(alice)
    alice.git("config", "chorus.maxFileSize", "200m")
    assert peak_of_sync(alice) == peak_of_sync(bob) == "()"
    assert (bob.root / "film.mp4").stat().st_size == size


def test_two_versions_of_a_large_file_are_both_kept(alice, bob):
    def film(letter):
        return b"\0" + letter * 11 * 2**20

    alice.write("film.mp4", film(b"a"))
    sync_all(alice, bob)
    alice.write("film.mp4", film(b"b"))
    alice.sync()
    bob.write("film.mp4", film(b"c"))
    bob.load()
    assert {film(b"b"), film(b"c")} <= set(bob.files().values())
    (alice.root / "film.mp4").rename(alice.root / "old.mp4")
    sync_all(alice, bob)
    assert (bob.files()["old.mp4"], "film.mp4" in bob.files()) == (film(b"b"), False)


needs_lfs = pytest.mark.skipif(not shutil.which("git-lfs"), reason="needs Git LFS")
PHOTO = b"\0a photo" * 1000


@pytest.fixture
def lfs_photo(team, alice, bob, home):
    git(home, "lfs", "install", "--skip-repo")
    for member in (alice, bob):
        member.git("remote", "set-url", "origin", team.remote.as_uri())
    alice.write(".gitattributes", alice.text(".gitattributes") + "*.jpg filter=lfs -text\n")
    alice.write("photo.jpg", PHOTO)
    alice.write("fine.md", "Fine.\n")
    alice.sync()
    assert git(team.remote, "show", "main:photo.jpg").startswith("version https://git-lfs")


@needs_lfs
@pytest.mark.usefixtures("lfs_photo")
def test_an_lfs_file_that_arrives_with_its_rule_is_downloaded(team, alice, bob):
    assert bob.sync().notices == ()
    assert (bob.files()["photo.jpg"], bob.git("status", "--porcelain")) == (PHOTO, "")
    bob.write("photo.jpg", PHOTO * 2)
    sync_all(bob, alice)
    Chorus.join(team.remote.as_uri(), team.folder / "carol", member="carol")
    assert alice.files()["photo.jpg"] == (team.folder / "carol/photo.jpg").read_bytes() == PHOTO * 2


@needs_lfs
@pytest.mark.usefixtures("lfs_photo")
def test_a_missing_lfs_object_is_named_and_tried_again(team, bob):
    (team.remote / "lfs").rename(team.remote / "away")
    bob.log("went on")
    synced = bob.sync()
    assert "photo.jpg could not be downloaded" in synced.notices[0]
    assert (synced.shared, bob.text("fine.md")) == (True, "Fine.\n")
    shutil.rmtree(team.remote / "lfs", ignore_errors=True)
    (team.remote / "away").rename(team.remote / "lfs")
    assert bob.sync().notices == ()
    assert bob.files()["photo.jpg"] == PHOTO


@needs_lfs
@needs_scripts_on_path
@pytest.mark.usefixtures("lfs_photo")
def test_no_write_waits_for_a_slow_lfs_download(bob, tmp_path, monkeypatch):
    began, go_on = tmp_path / "began", tmp_path / "go on"
    wait = f'touch "{began}"; until [ -e "{go_on}" ]; do sleep 0.05; done'
    script = f'#!/bin/sh\n[ "$1" = smudge ] && {{ {wait}; }}\nexec {shutil.which("git-lfs")} "$@"\n'
    write(tmp_path, "bin/git-lfs", script)
    (tmp_path / "bin/git-lfs").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    syncing = threading.Thread(target=bob.sync)
    syncing.start()
    try:
        while not began.exists() and syncing.is_alive():
            time.sleep(0.02)
        assert bob.log("meanwhile").changed
        assert syncing.is_alive()
    finally:
        go_on.touch()
        syncing.join()
    assert bob.files()["photo.jpg"] == PHOTO


@needs_lfs
@pytest.mark.usefixtures("lfs_photo")
def test_without_git_lfs_the_member_is_told_to_install_it(bob, home):
    git(home, "lfs", "uninstall", "--skip-repo")
    assert "Install Git LFS" in bob.sync().notices[0]


def old_lock(file):
    file.write_bytes(b"DIRC")
    os.utime(file, (time.time() - 3 * 86400,) * 2)


DAMAGE = {
    "old lock": lambda folder: old_lock(folder / "index.lock"),
    "empty index": lambda folder: (folder / "index").write_bytes(b""),
    "cut index": lambda folder: os.truncate(folder / "index", 500),
    "no index": lambda folder: (folder / "index").unlink(),
    "empty tracking ref": lambda folder: (folder / "refs/remotes/origin/main").write_bytes(b""),
    "zeroed branch": lambda folder: (folder / "refs/heads/main").write_bytes(bytes(41)),
    "empty HEAD": lambda folder: (folder / "HEAD").write_bytes(b""),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_sync_repairs_what_a_crash_left_in_the_clone(alice, bob, damage):
    alice.write("alices.md", "Alice's.\n")
    alice.sync()
    bob.log("not shared yet")
    bob.write("bobs.md", "Bob's.\n")
    DAMAGE[damage](bob.root / ".git")
    fixes = [c.fix for c in Chorus.doctor(vault=bob.root).checks if c.name == "clone"]
    assert fixes == ["Run `chorus sync`, which repairs it."]
    sync_all(bob, alice)
    assert alice.files() == bob.files()
    assert "not shared yet" in alice.recall("shared yet").hits[0].snippet
    assert bob.git("status", "--porcelain") == ""


def test_a_tracking_ref_to_a_lost_commit_is_fetched_again(alice, bob):
    alice.log("new")
    alice.sync()
    (bob.root / ".git/refs/remotes/origin/main").write_text("1" * 40 + "\n")
    assert bob.sync().pulled == 1


def test_for_a_fresh_lock_doctor_gives_the_command_that_removes_it(alice):
    (alice.root / ".git/index.lock").touch()
    [check] = [c for c in Chorus.doctor(vault=alice.root).checks if c.name == "clone"]
    subprocess.run(check.fix.split("`")[1], shell=True, check=True)
    assert alice.sync().notices == ()


def test_a_global_ignore_rule_hides_no_write_and_names_what_it_hides(team, home):
    write(home, ".config/git/ignore", "working/\n_*\n")
    alice = team.found("alice")
    path = alice.capture("working", "Scratch").path
    alice.write("_drafts/idea.md", "An idea.\n")
    notices = " ".join(alice.sync().notices)
    assert "_drafts/ is not shared, because of `_*`" in notices
    assert path in team.join("bob").files()
    alice.write(".gitignore", alice.text(".gitignore") + "!_*\n")
    alice.sync()
    assert "_drafts/idea.md" in team.shared_files()


def test_a_write_that_the_vaults_own_rules_ignore_says_so(alice):
    alice.write(".gitignore", "working/\n")
    assert "stays on this machine" in alice.capture("working", "Scratch").notices[0]


def test_a_folder_with_its_own_repository_is_named(team, alice):
    alice.write("handbook/intro.md", "Welcome.\n")
    git(alice.root / "handbook", "init")
    assert "handbook/ is a git repository of its own" in alice.sync().notices[0]


@pytest.mark.parametrize("is_checked_out", [True, False])
def test_a_write_inside_a_submodule_is_refused(team, alice, is_checked_out):
    alice.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},projects/lib")
    alice.git("commit", "-m", "add a submodule")
    alice.write("projects/lib/notes.md", "Theirs.\n")
    if is_checked_out:
        git(alice.root / "projects/lib", "init")
    with pytest.raises(UsageError, match="submodule projects/lib"):
        alice.append("projects/lib/notes.md", "Mine.")
    alice.sync()
    assert "projects/lib" in team.shared_files()
    assert alice.text("projects/lib/notes.md") == "Theirs.\n"


def test_git_reads_its_own_config(alice, bob):
    config = bob.root / ".git/config"
    text = config.read_text().replace("refs/heads/main\n", "refs/heads/main # x\n")
    (config.parent / "more").write_text(text[text.index("[remote") :])
    config.write_text(text[: text.index("[remote")] + "[include]\npath = more\n")
    bob.log("here")
    assert bob.sync().pushed == 1
    assert alice.sync().pulled == 1


@pytest.mark.parametrize("url", ["{home}", "gopher2://127.0.0.1/vault"])
def test_a_remote_that_cannot_work_is_not_called_offline(alice, home, url):
    alice.git("remote", "set-url", "origin", url.format(home=home))
    with pytest.raises(GitError, match=r"could not use the remote|is no git repository"):
        alice.sync()


@pytest.mark.parametrize("place", ["_Agent", "archive/_agent"])
@pytest.mark.parametrize("by_git", [False, True])
def test_moving_the_vaults_own_folder_counts_as_deleting_it(alice, bob, place, by_git):
    if (alice.root / place).exists():
        pytest.skip("on a disk that ignores case, that is the same folder")
    (alice.root / "archive").mkdir(exist_ok=True)
    (alice.root / "_agent").rename(alice.root / place)
    if by_git:
        alice.push_by_git()
        bob.sync()
    else:
        assert alice.cli("sync").status != 0
    member = bob if by_git else alice
    assert member.cli("sync", "--restore").status == 0
    assert member.cli("log", "writing again").status == 0
    assert [path for path in member.files() if path.startswith(place)] == []


def cut_packed_refs(git_dir, size):
    git(git_dir.parent, "pack-refs", "--all")
    os.truncate(git_dir / "packed-refs", size((git_dir / "packed-refs").stat().st_size))


REFERENCE_DAMAGE = {
    "branch gone": lambda git_dir: (git_dir / "refs/heads/main").unlink(),
    "packed emptied": lambda git_dir: cut_packed_refs(git_dir, lambda size: 0),
    "packed cut": lambda git_dir: cut_packed_refs(git_dir, lambda size: size - 9),
    "desktop.ini": lambda git_dir: write(git_dir, "refs/desktop.ini", ""),
    "junk": lambda git_dir: write(git_dir, "refs/heads/Thumbs.db", "junk"),
    "cloud copy": lambda git_dir: shutil.copy(
        git_dir / "refs/heads/main", git_dir / "refs/heads/main 2"
    ),
}


@pytest.mark.parametrize("damage", REFERENCE_DAMAGE)
def test_damaged_references_are_repaired_and_no_note_suffers(alice, bob, damage):
    alice.write("plan.md", "We ship on Monday.\n")
    alice.write("old.md", "An old note.\n")
    sync_all(alice, bob)
    bob.replace("plan.md", "Monday", "Friday")
    (bob.root / "old.md").unlink()
    bob.sync()
    alice.log("still unshared")
    REFERENCE_DAMAGE[damage](alice.root / ".git")
    assert "is repaired" in " ".join(alice.sync().notices)
    bob.sync()
    assert (alice.text("plan.md"), "old.md" in alice.files()) == ("We ship on Friday.\n", False)
    assert b"still unshared" in b"".join(bob.files().values())


def test_commits_that_another_git_dropped_from_the_clone_are_named(alice, bob):
    alice.log("picked the vendor")
    alice.sync()
    bob.commit()
    bob.git("push", "--force")
    alice.git("pull", "--rebase")
    [notice] = alice.sync().notices
    alice.git(*notice.split("`")[1].split()[1:], "--no-edit")
    sync_all(alice, bob)
    assert b"picked the vendor" in b"".join(bob.files().values())


def test_a_git_that_cannot_be_started_is_named_and_the_next_try_works(alice, mocker):
    fault = mocker.patch("subprocess.Popen", side_effect=OSError(12, "Cannot allocate memory"))
    ran = alice.cli("log", "began")
    assert (ran.status, "Git could not be started (Cannot allocate" in ran.err) == (1, True)
    mocker.stop(fault)
    assert alice.log("began").changed
