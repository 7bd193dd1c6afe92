"""Private names and text, credentials, other programs' files and large files stay here."""

import json
import os
import subprocess

import pytest

from chorus import Chorus
from chorus.errors import PushRejected, SecretFound, UsageError
from chorus.model.limits import NOTE_BYTES
from tests.fakes import github_token
from tests.systems import needs_git_over_http, needs_gits_shell, needs_symlinks
from tests.team import Member, git, shell_script, sync_all, write

LAWYER = "---\ntitle: Divorce counsel\naliases: [Smith]\n---\nThe hearing is on the ninth of May.\n"
NOTE = "".join(f"Paragraph {number} of the plan.\n\n" for number in range(6))


def assert_nothing_private(team):
    history = team.history().lower()
    assert [word for word in ("lawyer", "divorce", "hearing", "attorney") if word in history] == []


@pytest.fixture
def lawyer(alice):
    alice.write("private/lawyer.md", LAWYER)
    return "private/lawyer.md"


def test_a_link_to_a_private_note_stays_as_typed(team, alice, lawyer):
    captured = alice.capture("concept", "Errands", "Call [[Smith]]")
    alice.log("called [[Smith]]")
    alice.save("Spoke to [[Smith]]")
    assert "Call [[Smith]]\n" in alice.text(captured.path)
    assert "only to a private note" in captured.notices[0]
    assert_nothing_private(team)


def test_a_private_note_may_link_to_another(alice, lawyer):
    alice.write("private/todo.md", "To do.\n")
    assert alice.append("private/todo.md", "Call [[Smith]]").notices == ()
    assert "[[private/lawyer|Smith]]" in alice.text("private/todo.md")


def test_superseding_triaging_and_renaming_keep_private_names_out(team, alice, lawyer):
    alice.capture("concept", "Counsel", "Found another.", supersedes="Smith")
    assert "superseded_by" in alice.text(lawyer)
    alice.triage(alice.inbox_add("bring the papers", group=True).id, to="Smith")
    assert "bring the papers" in alice.text(lawyer)
    alice.write("private/x.md", "Only mine.\n")
    alice.write("errands.md", "See [[x]].\n")
    assert "stays as it was" in alice.rename("private/x.md", "Attorney").notices[0]
    alice.merge("private/Attorney.md", into=lawyer)
    alice.undo()
    alice.sweep(apply=True)
    alice.rollup("week")
    alice.health(write=True)
    alice.sync()
    assert alice.text("errands.md") == "See [[x]].\n"
    assert_nothing_private(team)


def test_a_rename_does_not_point_a_shared_link_into_private(team, alice):
    alice.write("private/lawyer/plan.md", "Mine.\n")
    alice.write("errands.md", "See [[plan]].\n")
    alice.write("draft.md", "Ours.\n")
    alice.rename("draft.md", "plan", force=True)
    alice.sync()
    assert_nothing_private(team)


def test_the_write_path_refuses_a_plan_that_copies_from_a_private_note(alice, lawyer, mocker):
    mocker.patch("chorus.ops.write.capture.is_private", return_value=False)
    with pytest.raises(UsageError, match="name or the text of a private note"):
        alice.capture("concept", "Counsel", supersedes="Smith")


def test_results_mark_what_is_private(alice, lawyer):
    assert alice.recall("hearing").hits[0].private
    assert alice.read("Smith").private
    assert "do not repeat" in alice.cli("recall", "hearing").out
    assert not alice.read("group-profile").private


@pytest.mark.parametrize("how", ["append", "by hand", "by plain git", "delete"])
def test_a_private_file_that_was_once_committed_is_held_back(team, alice, bob, how):
    bob.write("private/todo.md", "Buy milk.\n")
    bob.git("add", "--force", "private")
    bob.push_by_git()
    alice.sync()
    if how == "append":
        alice.append("private/todo.md", "Call the lawyer.")
    elif how == "delete":
        (alice.root / "private/todo.md").unlink()
    else:
        alice.write("private/todo.md", "Call the lawyer.\n")
    if how == "by plain git":
        alice.commit()
    alice.log("went on")
    synced = alice.sync()
    assert "private/todo.md" in " ".join(synced.notices)
    assert synced.shared
    assert "private/todo.md" in team.shared_files()
    assert_nothing_private(team)


def test_doctors_command_untracks_a_private_file_and_nobody_loses_theirs(team, alice, bob):
    bob.write("private/todo.md", "Buy milk.\n")
    bob.git("add", "--force", "private")
    bob.push_by_git()
    alice.sync()
    [check] = [c for c in Chorus.doctor(vault=alice.root).checks if "Git tracks" in c.message]
    identity = {"GIT_AUTHOR_NAME": "a", "GIT_COMMITTER_NAME": "a", "EMAIL": "a@example.com"}
    for command in check.fix.split("`")[1::2]:
        subprocess.run(command, shell=True, cwd=alice.root, env=os.environ | identity, check=True)
    sync_all(alice, bob)
    assert "private/todo.md" not in team.shared_files()
    assert alice.text("private/todo.md") == bob.text("private/todo.md") == "Buy milk.\n"


TOOL_FILES = [
    *(".stversions/private/diary~1.md", "._x.md", "notes/.x.md.icloud", ".smart-env/multi/a.ajson"),
    *(".obsidian-mobile/plugins/git/data.json", ".obsidian/bookmarks.json", "notes/.plan.md.swp"),
    *(".obsidian/workspace.json", ".trash/old.md", "plan.md~", ".backups/private/diary.md"),
]


@pytest.mark.parametrize("by_plain_git", [False, True])
def test_other_programs_files_are_not_shared_from_an_existing_vault(team, alice, by_plain_git):
    alice.write(".gitignore", "/private/\n")
    for path in TOOL_FILES:
        alice.write(path, "The hearing is on the ninth.\n")
    alice.write(".obsidian-mobile/app.json", "{}")
    if by_plain_git:
        alice.commit()
    assert alice.sync().shared
    assert ".obsidian-mobile/app.json" in team.shared_files()
    assert set(TOOL_FILES) <= set(alice.files())
    assert_nothing_private(team)


def test_a_new_vault_keeps_them_from_plain_git_too(alice):
    for path in TOOL_FILES[:-1]:
        alice.write(path, "Mine.\n")
    assert alice.git("status", "--porcelain") == ""


def test_those_already_tracked_are_named_and_neither_changed_nor_deleted(team, alice):
    for path in (".obsidian/bookmarks.json", ".smart-env/index.json"):
        alice.write(path, "{}")
        alice.git("add", "--force", path)
    alice.push_by_git()
    alice.write(".obsidian/bookmarks.json", '{"path": "private/lawyer.md"}')
    (alice.root / ".smart-env/index.json").unlink()
    assert ".obsidian/bookmarks.json, .smart-env/index.json" in alice.sync().notices[0]
    assert ".smart-env/index.json" in team.shared_files()
    assert_nothing_private(team)


def test_a_vaults_own_exceptions_are_respected(team):
    files = {
        ".gitignore": "!.obsidian/bookmarks.json\n!/.drawings/\n",
        **dict.fromkeys([".obsidian/bookmarks.json", ".drawings/a.svg", ".smart-env/a"], "{}"),
    }
    team.found("alice", files)
    assert set(files) - set(team.shared_files()) == {".smart-env/a"}


def test_an_unknown_hidden_folder_is_held_back_with_advice_that_works(team, alice):
    alice.write(".some-plugin/cache.json", "{}")
    assert "`!/.some-plugin/`" in alice.sync().notices[0]
    assert ".some-plugin/cache.json" not in team.shared_files()
    alice.write(".gitignore", alice.text(".gitignore") + "!/.some-plugin/\n")
    assert alice.sync().notices == ()
    assert ".some-plugin/cache.json" in team.shared_files()


def test_a_history_with_private_files_is_adopted_without_them(team, tmp_path):
    root = tmp_path / "notes"
    write(root, "private/lawyer.md", LAWYER)
    write(root, "plan.md", NOTE)
    git(root, "init", "-b", "main")
    git(root, "add", "-A")
    git(root, "-c", "user.name=a", "-c", "user.email=a@b", "commit", "-m", "Add private/lawyer.md")
    Chorus.init(root, group="acme", member="alice", remote=team.remote, yes=True)
    assert "plan.md" in team.shared_files()
    assert Member.at(root, "alice").text("private/lawyer.md") == LAWYER
    assert_nothing_private(team)


@pytest.mark.parametrize("by_plain_git", [False, True])
def test_a_token_in_a_files_name_is_held_back(team, alice, by_plain_git):
    alice.write(f"{github_token()}.md", "A note.\n")
    alice.write("fine.md", "Fine.\n")
    if by_plain_git:
        alice.commit(f"vault backup: {github_token()}.md")
    notices = " ".join(alice.sync().notices)
    assert "holds a GitHub token" in notices
    assert github_token() not in team.history() + notices
    assert "fine.md" in team.shared_files()
    with pytest.raises(SecretFound):
        alice.append(f"{github_token()}.md", "More.")


def test_a_token_in_a_commit_message_is_taken_out(team, alice):
    alice.write("fine.md", "Fine.\n")
    alice.commit(f"Add a note\n\nPushed with {github_token()} today")
    assert "message held a credential" in alice.sync().notices[0]
    assert github_token() not in team.history()
    assert "Add a note" in team.history()


@pytest.mark.parametrize("by_plain_git", [False, True])
@pytest.mark.parametrize("target", ["archive/plan.md", "launch.md", "other.md"])
def test_a_note_that_is_moved_while_held_back_stays_for_the_others(
    team, alice, bob, target, by_plain_git
):
    alice.write("plan.md", NOTE)
    alice.write("other.md", "Another note.\n")
    sync_all(alice, bob)
    (alice.root / "plan.md").unlink()
    alice.write(target, f"{NOTE}{github_token()}\n")
    if by_plain_git:
        alice.commit()
    sync_all(alice, bob)
    assert bob.text("plan.md") == NOTE
    alice.replace(target, github_token(), "Gone.")
    sync_all(alice, bob)
    assert ("plan.md" in bob.files(), bob.text(target)) == (False, f"{NOTE}Gone.\n")
    assert github_token() not in team.history()


def test_a_note_that_icloud_has_moved_off_the_disk_is_not_deleted(team, alice):
    alice.write("plan.md", NOTE)
    alice.sync()
    (alice.root / "plan.md").rename(alice.root / ".plan.md.icloud")
    assert "iCloud" in alice.sync().notices[0]
    assert "plan.md" in team.shared_files()


def refuse_files_over(team, size, words):
    shell_script(
        team.remote / "hooks/pre-receive",
        "read old new ref\n"
        "git rev-list --objects $new --not --all | cut -d' ' -f1 |\n"
        "git cat-file --batch-check='%(objectsize)' |\n"
        f"awk '$1 > {size} {{ found = 1 }} END {{ exit found }}' || {{ echo {words}; exit 1; }}",
    )


@needs_gits_shell
@pytest.mark.parametrize("words", ["File exceeds the size limit", "no"])
@pytest.mark.parametrize("is_deleted", [False, True])
def test_a_file_over_the_hosts_limit_is_held_back(team, alice, words, is_deleted):
    refuse_files_over(team, 500_000, words)
    for name, size in (("film.mp4", 700_000), ("photo.jpg", 400_000), ("clip.mp4", 3_000_000)):
        alice.write(name, b"\0" + os.urandom(size))
    with team.outage():
        alice.save("Offline for now")
    if is_deleted:
        (alice.root / "clip.mp4").unlink()
    synced = alice.sync()
    assert all(name in " ".join(synced.notices) for name in ("film.mp4", "clip.mp4"))
    assert "photo.jpg" not in " ".join(synced.notices)
    assert {"film.mp4", "photo.jpg", "clip.mp4"} & set(team.shared_files()) == {"photo.jpg"}
    assert ("film.mp4" in alice.files(), synced.shared) == (True, True)


def test_the_advice_on_raising_the_size_limit_works(team, alice):
    alice.git("config", "chorus.maxFileSize", "100k")
    alice.write("film.mp4", b"\0" + os.urandom(700_000))
    [notice] = alice.sync().notices
    alice.git(*notice.split("`")[1].split()[1:])
    assert alice.sync().notices == ()
    assert "film.mp4" in team.shared_files()


@needs_gits_shell
def test_a_refusal_that_is_not_about_size_holds_nothing_back_for_later(team, alice):
    refuse_files_over(team, 0, "no")
    alice.write("photo.jpg", b"\0" + os.urandom(400_000))
    with pytest.raises(PushRejected) as raised:
        alice.sync()
    assert raised.value.notices == []
    (team.remote / "hooks/pre-receive").unlink()
    assert alice.sync().notices == ()
    assert "photo.jpg" in team.shared_files()


@needs_git_over_http
def test_the_trace_shows_calls_and_decisions_without_secrets(team, alice, lawyer, tmp_path):
    alice.write(f"{github_token()}.md", "A note.\n")
    alice.git("add", "--force", "-A")
    alice.commit()
    traced = alice.cli("sync", "--trace").err
    assert "git fetch" in traced
    assert "to take in" in traced
    alice.git("remote", "set-url", "origin", "http://alice:hunter2@127.0.0.1:1/vault.git")
    traced += alice.cli("doctor", "--trace").err
    steps = "".join(line for line in traced.split("\n") if line.startswith("trace"))
    assert "127.0.0.1:1" in steps
    assert [word for word in ("hunter2", github_token(), "lawyer") if word in steps] == []
    assert "trace " not in alice.cli("recall", "anything").err


@pytest.mark.parametrize("path", [".env", "private/todo.md", "scratch.md"])
def test_a_file_that_stays_here_is_not_touched_by_an_arriving_namesake(team, alice, bob, path):
    alice.write(".git/info/exclude", "scratch.md\n")
    alice.write(path, "My divorce.\n")
    bob.write(path, "Something else.\n")
    bob.git("add", "-f", path)
    bob.push_by_git()
    before = alice.files()
    assert f"{path} could not be brought up to date" in " ".join(alice.sync().notices)
    alice.sync()
    alice.push_by_git()
    assert alice.files() == before
    assert_nothing_private(team)


def test_the_second_version_of_a_programs_file_stays_here_too(team, alice):
    alice.write(".obsidian/bookmarks (alice 134006e2).json", '["private/lawyer.md"]')
    alice.write(".env (alice 134006e2)", "HEARING=May")
    alice.sync()
    assert_nothing_private(team)


@needs_symlinks
@pytest.mark.parametrize("by_git", [False, True])
def test_a_symbolic_link_does_not_share_a_private_name(team, alice, lawyer, by_git):
    (alice.root / "todo.md").symlink_to(lawyer)
    if by_git:
        alice.commit()
    assert "todo.md is a link to a private file" in " ".join(alice.sync().notices)
    assert_nothing_private(team)


@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("board.canvas", json.dumps({"nodes": [{"text": f"deploy key\n{github_token()}"}]})),
        ("board.canvas", '{"nodes":[{"text":"Password:\\nXk9fQ2mZ7pLw3RtV"}]}'),
        ("export.csv", "name,password,url\nadmin,Xk9fQ2mZ7pLw3RtV,https://example.com\n"),
        ("wifi.md", "> [!note] Password\n> Xk9fQ2mZ7pLw3RtV\n"),
        ("key.txt", github_token().encode("utf-16")),
    ],
    ids=["canvas token", "canvas password", "csv", "callout", "utf-16"],
)
def test_a_credential_is_found_as_other_programs_store_text(team, alice, path, content):
    alice.write(path, content)
    assert f"{path} holds" in " ".join(alice.sync().notices)
    assert path not in team.shared_files()


@pytest.mark.parametrize("by_plain_git", [False, True])
def test_a_credential_at_the_end_of_a_huge_file_is_named_with_its_line(team, alice, by_plain_git):
    row = "1,2,3".ljust(999) + "\n"
    rows = NOTE_BYTES // len(row) + 1
    alice.write("export.txt", row * rows + github_token())
    if by_plain_git:
        alice.commit()
    assert f"on line {rows + 1}," in " ".join(alice.sync().notices)
    assert "export.txt" not in team.shared_files()


def test_a_write_does_not_share_half_of_a_held_move(alice, bob):
    alice.write("plan.md", NOTE)
    alice.sync()
    alice.replace("plan.md", "Paragraph 2 of the plan.\n", "")
    alice.write("new.md", f"Paragraph 2 of the plan.\n{github_token()}\n")
    assert "waits" in " ".join(alice.append("plan.md", "Legal has agreed.").notices)
    sync_all(alice, bob)
    assert bob.text("plan.md") == NOTE
    alice.replace("new.md", github_token(), "")
    sync_all(alice, bob)
    assert "Legal has agreed." in bob.text("plan.md")


def test_a_file_that_the_remote_refuses_is_held_back_by_the_sync_that_commits_it(team, alice):
    git(team.remote, "config", "receive.maxInputSize", "200000")
    alice.write("big.zip", os.urandom(300_000))
    alice.write("plan.md", NOTE)
    assert "big.zip has" in " ".join(alice.sync().notices)
    assert "plan.md" in team.shared_files()
