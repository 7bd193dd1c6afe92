"""The machines of one run, and the git server between them, which no kill reaches."""

import os
import signal
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from eval.durability.workload import Step


class Site(NamedTuple):
    folder: Path
    url: str
    dead_url: str  # a port of ours on which nothing listens

    def vault(self, machine: str) -> Path:
        return self.folder / machine / "vault"

    def enter(self, step: Step) -> None:
        """Make this process one on the step's machine, with or without its network."""
        home = self.folder / step.machine
        home.mkdir(exist_ok=True)
        for name in [name for name in os.environ if name.startswith(("CHORUS_", "GIT_", "XDG_"))]:
            del os.environ[name]
        os.environ.update(HOME=str(home), GIT_CONFIG_NOSYSTEM="1", GIT_EDITOR="true")
        os.chdir(home)
        settings = f"[user]\nname = {step.member}\nemail = {step.member}@example.com\n"
        outage = f'[url "{self.dead_url}"]\ninsteadOf = {self.url}\n' if step.offline else ""
        (home / ".gitconfig").write_text(settings + outage, encoding="utf-8")


def git(folder: Path, *words: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        ["git", *words], cwd=folder, capture_output=True, encoding="utf-8", check=False
    )


@contextmanager
def open_site(folder: Path) -> Iterator[Site]:
    git(folder, "init", "--bare", "-b", "main", "remote.git").check_returncode()
    with socket.socket() as dead:
        dead.bind(("127.0.0.1", 0))
        with _serving(folder) as port:
            urls = (f"git://127.0.0.1:{n}/remote.git" for n in (port, dead.getsockname()[1]))
            yield Site(folder, *urls)


@contextmanager
def _serving(folder: Path) -> Iterator[int]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = ["--listen=127.0.0.1", f"--port={port}", f"--base-path={folder}", "--export-all"]
    log = folder / "server.log"
    with log.open("wb") as errors:
        command = ["git", "daemon", "--verbose", "--reuseaddr", "--enable=receive-pack", *options]
        server = subprocess.Popen(command, stdout=errors, stderr=errors, start_new_session=True)
    try:
        # The daemon says so in its log once it listens.
        while b"Ready" not in log.read_bytes():
            if server.poll() is not None:
                raise RuntimeError(f"git daemon did not start: {log.read_text(encoding='utf-8')}")
            time.sleep(0.01)
        yield port
    finally:
        if server.poll() is None:
            os.killpg(server.pid, signal.SIGTERM)
        server.wait()
