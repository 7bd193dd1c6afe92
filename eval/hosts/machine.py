"""A member's machine: a home folder with its own git and ssh settings."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from eval.hosts.servers import Gitea, OpenSsh, new_key, output
from eval.scenarios import expect


class Machine:
    def __init__(self, folder: Path, member: str) -> None:
        self.member, self.home = member, folder / member
        self.vault = self.home / "work" / "vault"
        self.home.mkdir(parents=True)
        self.env = {name: os.environ[name] for name in ("PATH", "PYTHONPATH") if name in os.environ}
        self.env |= {"HOME": str(self.home), "GIT_CONFIG_NOSYSTEM": "1"}
        self.configure("user.email", f"{member}@example.com")

    def configure(self, key: str, value: object) -> None:
        output("git", "config", "--global", key, value, env=self.env)

    def git(self, *words: object) -> str:
        return output(
            "git", *words, cwd=self.vault if self.vault.exists() else self.home, env=self.env
        )

    def script(self, name: str, text: str) -> Path:
        file = self.home / name
        file.parent.mkdir(exist_ok=True)
        file.write_text(f"#!/bin/sh\n{text}\n")
        file.chmod(0o755)
        return file

    def chorus(self, *words: object, status: int = 0) -> str:
        """Run a command, and return all that it printed."""
        command = [sys.executable, "-m", "chorus", *map(str, words)]
        done = subprocess.run(
            command,
            cwd=self.home,
            env=self.env,
            input="",
            capture_output=True,
            text=True,
            timeout=120,
        )
        said = done.stdout + done.stderr
        expect(
            done.returncode == status, f"{words} exits with {status}, not {done.returncode}: {said}"
        )
        return said

    def init(self, url: str, *more: str, status: int = 0) -> str:
        names = ("--group", "acme", "--member", self.member)
        return self.chorus(
            "init", self.vault, *names, "--remote", url, "--yes", *more, status=status
        )

    def join(self, url: str, status: int = 0) -> str:
        return self.chorus("join", url, self.vault, "--member", self.member, status=status)

    def write(self, path: str, text: str) -> None:
        self.vault.mkdir(parents=True, exist_ok=True)
        (self.vault / path).write_text(text)

    def ssh_command(self, server: OpenSsh, passphrase: str = "") -> str:
        """Make a key that the server accepts, and return an ssh command that uses it."""
        server.authorize(new_key(self.home / "key", passphrase))
        (self.home / "known_hosts").write_text(server.known_host())
        (self.home / "ssh_config").write_text(
            f"IdentityFile {self.home}/key\nIdentitiesOnly yes\n"
            f"UserKnownHostsFile {self.home}/known_hosts\n"
        )
        return f"{shutil.which('ssh')} -F {self.home}/ssh_config"

    def use_ssh(self, server: OpenSsh, passphrase: str = "") -> None:
        """Let a plain `ssh` reach the server. It finds `~/.ssh` without HOME, hence the script."""
        ssh = self.script("bin/ssh", f'exec {self.ssh_command(server, passphrase)} "$@"')
        self.env["PATH"] = f"{ssh.parent}{os.pathsep}{self.env['PATH']}"

    def trust(self, server: Gitea) -> None:
        self.configure(f"http.{server.url}.sslCAInfo", server.folder / "cert.pem")

    def sign_in(self, server: Gitea, token: str = "") -> None:
        self.trust(server)
        self.configure("credential.helper", "store")
        login = f"://{self.member}:{token or server.tokens[self.member]}@"
        (self.home / ".git-credentials").write_text(server.url.replace("://", login) + "\n")

    def sign_with(self, key: Path) -> None:
        self.configure("gpg.format", "ssh")
        self.configure("user.signingkey", key)
        self.configure("commit.gpgsign", "true")
