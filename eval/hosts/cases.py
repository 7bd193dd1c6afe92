"""What two members try on each server. A case raises `Failed` where CHORUS breaks a promise."""

import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager

from eval.hosts.machine import Machine
from eval.hosts.servers import Gitea, OpenSsh, new_key, output
from eval.scenarios import expect

_PASSPHRASE = "a passphrase"


def _work_together(alice: Machine, bob: Machine) -> None:
    """Both write at once, so that one commit is replayed. Plain git judges the outcome."""
    for machine in (alice, bob):
        machine.chorus("log", f"a line by {machine.member}")
    for machine in (bob, alice, bob):
        machine.chorus("sync")
    expect(alice.git("rev-parse", "HEAD") == bob.git("rev-parse", "HEAD"), "the clones agree")
    expect(bob.git("grep", "-h", "a line by").count("\n") == 1, "each line is there once")
    expect(bob.git("rev-parse", "HEAD") in bob.git("ls-remote"), "the remote has it all")
    bob.chorus("doctor")


def _start_and_work(alice: Machine, bob: Machine, url: str) -> None:
    alice.init(url)
    bob.join(url)
    _work_together(alice, bob)


def _join_fails(bob: Machine, url: str, step: str) -> None:
    said = bob.join(url, status=1)
    expect(step in said and "safe" not in said, f"the next step is {step!r}, but: {said}")
    expect(not bob.vault.exists(), "a failed join leaves nothing")


@contextmanager
def _agent_with_key(machine: Machine) -> Iterator[None]:
    address = machine.home / "agent"
    command = ["ssh-agent", "-D", "-a", str(address)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.STDOUT) as agent:
        try:
            while not address.exists() and agent.poll() is None:
                time.sleep(0.05)
            machine.env["SSH_AUTH_SOCK"] = str(address)
            output("ssh-add", machine.home / "key", env=machine.env | _ssh_askpass(machine))
            yield
        finally:
            agent.terminate()


def _ssh_askpass(machine: Machine) -> dict[str, str]:
    program = machine.script("askpass", f"echo '{_PASSPHRASE}'")
    return {"SSH_ASKPASS": str(program), "SSH_ASKPASS_REQUIRE": "force"}


def own_ssh_commands(ssh: OpenSsh, alice: Machine, bob: Machine) -> None:
    """Alice's is included for one folder only. Bob's is in a clone that he made himself."""
    url = ssh.repository("own")
    alice.git("config", "--file", "included", "core.sshCommand", alice.ssh_command(ssh))
    alice.configure("includeIf.gitdir:~/work/.path", "~/included")
    alice.write("old.md", "From before.\n")
    alice.init(url)
    bob.git("clone", "-c", f"core.sshCommand={bob.ssh_command(ssh)}", url, bob.vault)
    bob.join(url)
    _work_together(alice, bob)


def ssh_refusals(ssh: OpenSsh, alice: Machine, bob: Machine) -> None:
    """An unknown host key, a changed one, a key that the host lacks, and a wrong path."""
    url = ssh.repository("refusals")
    alice.use_ssh(ssh)
    alice.init(url)
    bob.use_ssh(ssh)
    _join_fails(bob, f"{url}-typo", "Check the address")
    known = bob.home / "known_hosts"
    known.write_text("")
    _join_fails(bob, url, "accept the key")
    known.write_text(ssh.known_host(new_key(bob.home / "other")))
    _join_fails(bob, url, "whether the key was changed")
    known.write_text(ssh.known_host())
    for suffix in ("", ".pub"):
        (bob.home / f"other{suffix}").replace(bob.home / f"key{suffix}")
    _join_fails(bob, url, "Add your public key")


def locked_ssh_keys(ssh: OpenSsh, alice: Machine, bob: Machine) -> None:
    """Alice has an askpass program. Bob has an agent, whose key also signs."""
    url = ssh.repository("locked")
    for machine in (alice, bob):
        machine.use_ssh(ssh, _PASSPHRASE)
    alice.env |= _ssh_askpass(alice)
    alice.init(url)
    _join_fails(bob, url, f"ssh-add {bob.home}/key")
    bob.sign_with(bob.home / "key.pub")
    with _agent_with_key(bob):
        bob.join(url)
    bob.chorus("capture", "project", "Written while locked")
    expect("ssh-add" in bob.chorus("sync", status=1), "sync says to unlock the key")
    with _agent_with_key(bob):
        _work_together(alice, bob)
    shown = alice.chorus("history", "Written while locked")
    expect("verified" in shown, f"the write was signed later, but: {shown}")
    alice.chorus("lint", "--strict", "--commits", "HEAD")


def sha256_and_reftable(ssh: OpenSsh, alice: Machine, bob: Machine) -> None:
    for machine in (alice, bob):
        machine.use_ssh(ssh)
        machine.sign_with(machine.home / "key")
    alice.env["GIT_DEFAULT_REF_FORMAT"] = "reftable"
    _start_and_work(alice, bob, ssh.repository("formats", "--object-format=sha256"))
    expect(alice.git("rev-parse", "--show-ref-format") == "reftable", "git knows reftable")
    bob.chorus("lint", "--strict", "--commits", "HEAD")


def readme_and_askpass(gitea: Gitea, alice: Machine, bob: Machine) -> None:
    url = gitea.repository("readme", auto_init=True, readme="Default", license="MIT")
    for machine in (alice, bob):
        machine.trust(gitea)
        name, token = machine.member, gitea.tokens[machine.member]
        answers = f'case "$1" in User*) echo {name};; *) echo {token};; esac'
        machine.env["GIT_ASKPASS"] = str(machine.script("askpass", answers))
    alice.write("README.md", "Our own.\n")
    _start_and_work(alice, bob, url)
    expect((bob.vault / "README.md").read_text() == "Our own.\n", "the vault's README is unchanged")


def https_refusals(gitea: Gitea, alice: Machine, bob: Machine) -> None:
    """An untrusted certificate, no login, a wrong token, a wrong path, and no right to write."""
    url = gitea.repository("refusals", bob_may="read")
    alice.sign_in(gitea)
    alice.init(url)
    _join_fails(bob, url, "sslCAInfo")
    bob.trust(gitea)
    _join_fails(bob, url, "credential helper")
    bob.sign_in(gitea, "0" * 40)
    _join_fails(bob, url, "new token")
    bob.sign_in(gitea)
    _join_fails(bob, url.replace("refusals", "typo"), "Check the address")
    said = bob.join(url, status=1)
    expect("right to read and write" in said and "Ready" not in said, f"not shared, but: {said}")


def sha256_over_https(gitea: Gitea, alice: Machine, bob: Machine) -> None:
    for machine in (alice, bob):
        machine.sign_in(gitea)
    alice.write("old.md", "From before.\n")
    _start_and_work(alice, bob, gitea.repository("sha256", object_format_name="sha256"))


def protected_main(gitea: Gitea, alice: Machine, bob: Machine) -> None:
    url = gitea.repository("protected", auto_init=True, readme="Default")
    gitea.call("POST", "repos/alice/protected/branch_protections", rule_name="main")
    for machine in (alice, bob):
        machine.sign_in(gitea)
    said = alice.init(url, status=1)
    expect("--branch" in said and "Ready" not in said, f"--branch is the next step, but: {said}")
    alice.init(url, "--branch", "memory")
    bob.join(url)
    _work_together(alice, bob)


def required_signatures(gitea: Gitea, alice: Machine, bob: Machine) -> None:
    """Both sign with the one key that the server trusts, once it has refused Bob."""
    url = gitea.repository("signed", auto_init=True, readme="Default")
    rule = {"rule_name": "main", "enable_push": True, "require_signed_commits": True}
    gitea.call("POST", "repos/alice/signed/branch_protections", **rule)
    for machine in (alice, bob):
        machine.sign_in(gitea)
    alice.sign_with(gitea.folder / "signing-key")
    alice.init(url)
    said = bob.join(url, status=1)
    expect("commit.gpgsign" in said, f"signing is the next step, but: {said}")
    bob.sign_with(gitea.folder / "signing-key")
    _work_together(alice, bob)


def workflow(gitea: Gitea, alice: Machine, bob: Machine) -> None:
    """The workflow passes actionlint, and Gitea reads it and starts no run for a push."""
    alice.sign_in(gitea)
    alice.init(gitea.repository("workflow"))
    files = (f".{host}/workflows/chorus.yml" for host in ("github", "gitea"))
    output("actionlint", *files, cwd=alice.vault)
    alice.chorus("save", "a session")
    gitea.wait_for_pushes()
    gitea.call("POST", "repos/alice/workflow/actions/workflows/chorus.yml/dispatches", ref="main")
    runs = gitea.call("GET", "repos/alice/workflow/actions/runs")["workflow_runs"]
    events = [run["event"] for run in runs]
    expect(events == ["workflow_dispatch"], f"only the run that was asked for waits, but: {events}")


ON_OPENSSH = (own_ssh_commands, ssh_refusals, locked_ssh_keys, sha256_and_reftable)
ON_GITEA = (
    readme_and_askpass,
    https_refusals,
    sha256_over_https,
    protected_main,
    required_signatures,
    workflow,
)
