"""`init` and `join` on remotes as teams have them. `eval/hosts` does the same on real servers."""

import re
import shlex

import pytest

from chorus import Chorus
from chorus.config import resolve
from chorus.errors import AuthFailed, GitError, Unreachable, UsageError
from chorus_adapters.git.plumbing.remote_errors import Refusals
from chorus_adapters.git.repository import GitRepository
from tests.systems import needs_gits_shell, skip_on_windows
from tests.team import Member, cli, files_of, git, shell_script, sync_all, write

GIT_VERSION = tuple(map(int, re.findall(r"\d+", git(".", "--version"))[:2]))
NAMES = ("--group", "acme", "--member", "alice")
# In place of ssh, this runs the remote's command on this machine.
RUN_HERE = 'for last; do :; done; exec sh -c "$last"'
needs_posix_paths = skip_on_windows("its ssh command and its URL have POSIX paths")


def start_with(team, files, branch="main"):
    """Give the remote a first commit, as a host does."""
    root = team.folder / "starter"
    for path, content in files.items():
        write(root, path, content)
    git(root, "init", "-q", "-b", branch)
    git(root, "add", "-A")
    git(root, "-c", "user.name=host", "-c", "user.email=h@example.com", "commit", "-m", "first")
    git(root, "push", "-q", team.remote, branch)
    git(team.remote, "symbolic-ref", "HEAD", f"refs/heads/{branch}")


def protect_main(team):
    refuse = 'grep -q " refs/heads/main$" && echo "protected branch" && exit 1; exit 0'
    shell_script(team.remote / "hooks/pre-receive", refuse)


def assert_they_share(alice, bob):
    path = alice.log("from Alice").path
    bob.log("from Bob")
    sync_all(alice, bob)
    assert "from Bob" in alice.text(path)
    assert alice.files() == bob.files()


@pytest.mark.parametrize("branch", ["main", "master"])
@pytest.mark.parametrize("own", [{}, {"a.md": "A\n"}, {"README.md": "Our notes\n"}])
def test_a_remote_made_with_a_readme_is_adopted(team, own, branch):
    start_with(team, {"README.md": "# memory\n", "LICENSE": "MIT\n"}, branch)
    alice, bob = team.found("alice", own), team.join("bob")
    assert {path: bob.text(path) for path in own} == own
    assert {b"# memory\n", b"MIT\n"} <= set(bob.files().values())
    assert git(team.remote, "branch", "--format=%(refname:short)") == branch
    assert_they_share(alice, bob)


def test_a_vault_with_its_own_history_is_shared_on_a_remote_with_a_readme(team):
    start_with(team, {"README.md": "# memory\n"})
    Chorus.init(team.folder / "alice", group="acme", member="alice")
    Member.at(team.folder / "alice", "alice").capture("project", "Apollo")
    assert_they_share(team.found("alice"), team.join("bob"))
    assert {"README.md", "projects/apollo.md"} <= set(team.shared_files())


def test_a_remote_with_other_files_is_not_mixed_into_a_vault(team):
    start_with(team, {"main.py": "print()\n"})
    with pytest.raises(UsageError, match="--branch"):
        team.found("alice", {"a.md": "A\n"})
    assert [path.name for path in (team.folder / "alice").iterdir()] == ["a.md"]


@needs_gits_shell
def test_a_protected_main_fails_init_and_the_named_step_works(team):
    start_with(team, {"README.md": "# memory\n"})
    protect_main(team)
    root = team.folder / "alice"
    refused = cli("init", root, *NAMES, "--remote", team.remote)
    assert (refused.status, "Ready" in refused.out) == (1, False)
    assert "chorus init --branch" in refused.out + refused.err
    ran = cli("init", root, "--branch", "memory", "--yes")
    assert (ran.status, "--branch memory" in ran.out) == (0, True)
    assert_they_share(Member.at(root, "alice"), team.join("bob"))
    assert team.shared_files() == ["README.md"]


@needs_gits_shell
def test_a_group_moves_to_another_branch_with_its_unshared_work(team, alice, bob):
    protect_main(team)
    bob.capture("project", "Apollo")
    assert Chorus.init(alice.root, member="alice", branch="team/memory").shared
    assert Chorus.join(team.remote, bob.root, member="bob", branch="team/memory").shared
    assert_they_share(alice, bob)
    assert "projects/apollo.md" in alice.files()


@pytest.mark.parametrize("branch", ["typo", "--upload-pack=x", "a..b", ""])
def test_joining_a_branch_that_is_not_there_leaves_nothing(team, alice, branch):
    with pytest.raises(UsageError, match="branch"):
        Chorus.join(team.remote, team.folder / "bob", member="bob", branch=branch)
    assert not (team.folder / "bob").exists()


@pytest.mark.parametrize("own", [{}, {"a.md": "A\n"}])
def test_a_sha256_remote_works_with_a_default_git(team, own):
    team.remote = team.folder / "sha256.git"
    git(team.folder, "init", "-q", "--bare", "-b", "main", "--object-format=sha256", team.remote)
    assert_they_share(team.found("alice", own), team.join("bob"))


def test_a_history_in_another_format_than_the_remotes_is_named(team):
    team.remote = team.folder / "sha256.git"
    git(team.folder, "init", "-q", "--bare", "--object-format=sha256", team.remote)
    Chorus.init(team.folder / "alice", group="acme", member="alice")
    with pytest.raises(GitError, match="SHA-256"):
        team.found("alice")


@pytest.mark.skipif(GIT_VERSION < (2, 45), reason="reftable needs git 2.45")
def test_reftable_works(team, monkeypatch):
    monkeypatch.setenv("GIT_DEFAULT_REF_FORMAT", "reftable")
    alice, bob = team.found("alice"), team.join("bob")
    assert bob.git("rev-parse", "--show-ref-format") == "reftable"
    bob.git("tag", "main")  # Git then calls the branch `heads/main`.
    (bob.root / ".git/reftable/tables.list.lock").touch()  # as a killed git leaves it
    assert_they_share(alice, bob)
    bob.git("revert", "--no-commit", "HEAD")
    assert [check for check in bob.doctor().checks if "revert is unfinished" in check.message]


@needs_posix_paths
def test_an_ssh_command_that_applies_only_in_the_vaults_folders_is_used(team, home):
    ssh = shell_script(home / "own-ssh", RUN_HERE)
    git(home, "config", "--file", home / "work", "core.sshCommand", str(ssh))
    for name in ("alice", "bob"):
        include = f"includeIf.gitdir:{team.folder / name}/.path"
        git(home, "config", "--global", include, str(home / "work"))
    team.remote = f"ssh://127.0.0.1:1{team.remote}"
    git(home, "config", "--global", "ssh.variant", "ssh")
    alice, bob = team.found("alice", {"a.md": "A\n"}), team.join("bob")
    assert_they_share(alice, bob)
    assert all(check.ok for check in bob.doctor().checks)


@needs_posix_paths
def test_init_uses_the_ssh_command_of_a_repository_that_is_there(team, home):
    ssh = shell_script(home / "own-ssh", RUN_HERE)
    git(team.folder, "init", "-q", "-b", "main", "alice")
    git(team.folder / "alice", "config", "core.sshCommand", str(ssh))
    git(team.folder / "alice", "config", "ssh.variant", "ssh")
    url = f"ssh://127.0.0.1:1{team.remote}"
    assert Chorus.init(team.folder / "alice", group="acme", member="alice", remote=url).shared
    assert "AGENTS.md" in team.shared_files()


def test_init_offline_keeps_the_vault_and_does_not_say_ready(tmp_path):
    ran = cli("init", tmp_path / "v", *NAMES, "--remote", "git://127.0.0.1:1/remote.git")
    assert ran.out.startswith("Not shared")
    assert "chorus join" not in ran.out


def test_a_failed_join_does_not_call_any_work_safe(tmp_path):
    with pytest.raises(Unreachable) as failed:
        Chorus.join("git://127.0.0.1:1/remote.git", tmp_path / "bob", member="bob")
    assert "safe" not in failed.value.message
    assert not files_of(tmp_path)


@pytest.mark.parametrize(
    ("said", "step"),
    [
        ("Host key verification failed.", "fingerprint"),
        ("REMOTE HOST IDENTIFICATION HAS CHANGED!\nHost key verification failed.", "was changed"),
        ("git@host: Permission denied (publickey).", "Add your public key"),
        ("fatal: unable to access 'x': server certificate verification failed.", "sslCAInfo"),
        ("fatal: could not read Username for 'x': terminal prompts disabled", "credential helper"),
        ("fatal: Authentication failed for 'x'", "new token"),
        ("fatal: repository 'x' not found", "Check the address"),
    ],
)
def test_each_refusal_has_its_own_next_step_and_shows_no_password(said, step):
    error = Refusals("https://me:hunter2@host/a.git", has_work=True).of_failure(said)
    assert isinstance(error, AuthFailed)
    assert step in error.message
    assert "hunter2" not in error.message


def test_a_second_join_says_that_the_default_changed_and_how_to_go_back(team, alice):
    [notice] = [n for n in Chorus.join(team.remote, member="bob").notices if "default" in n]
    assert cli(*shlex.split(notice.split("`")[-2])[1:]).status == 0
    assert (resolve().vault, resolve().member) == (alice.root, "alice")


def test_the_demo_shows_why_its_first_push_failed(tmp_path, mocker):
    def create_refusing(repository):
        git(tmp_path, "init", "-q", "--bare", repository._root)
        git(repository._root, "config", "receive.hideRefs", "refs/heads")

    mocker.patch.object(GitRepository, "create_bare", create_refusing)
    ran = cli("demo", tmp_path / "demo")
    assert (ran.status, "hidden ref" in ran.err) == (1, True)


@pytest.mark.parametrize(
    "said", ["error: object file ./objects/ab/cd is empty", "fatal: write: No space left on device"]
)
def test_a_fault_on_the_remote_is_not_blamed_on_this_clone(said):
    refusals = Refusals("https://host/a.git", has_work=True)
    assert "use the remote" in refusals.of_failure(f"remote: {said}\n").message
    assert "use the remote" not in refusals.of_failure(f"{said}\n").message
