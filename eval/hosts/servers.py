"""Start OpenSSH and Gitea on loopback, as the current user and with all their files in a folder."""

import shutil
import socket
import ssl
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import httpx

USERS = ("alice", "bob")

_SSHD_CONFIG = """\
ListenAddress 127.0.0.1:{port}
HostKey {folder}/host
AuthorizedKeysFile {folder}/authorized_keys
PidFile none
StrictModes no
PasswordAuthentication no
KbdInteractiveAuthentication no
PerSourcePenalties no
SetEnv PATH={path}
"""
_GITEA_CONFIG = """\
WORK_PATH = {folder}
[server]
PROTOCOL = https
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = https://127.0.0.1:{port}/
CERT_FILE = {folder}/cert.pem
KEY_FILE = {folder}/key.pem
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
PATH = {folder}/db.sqlite
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[repository.signing]
TRUSTED_SSH_KEYS = {trusted}
[cron.update_checker]
ENABLED = false
"""


def output(*command: object, **options: Any) -> str:
    words = list(map(str, command))
    done = subprocess.run(words, capture_output=True, text=True, **options)
    if done.returncode:
        raise RuntimeError(f"{' '.join(words)}: {done.stdout}{done.stderr}")
    return (done.stdout or done.stderr).strip()


def new_key(file: Path, passphrase: str = "") -> str:
    """Make an ssh key, and return its public half."""
    output("ssh-keygen", "-q", "-t", "ed25519", "-C", "", "-N", passphrase, "-f", file)
    return Path(f"{file}.pub").read_text().strip()


class OpenSsh(NamedTuple):
    folder: Path
    port: int

    def repository(self, name: str, *options: str) -> str:
        """Make an empty repository, and return its address."""
        output("git", "init", "-q", "--bare", "-b", "main", *options, self.folder / name)
        return f"ssh://127.0.0.1:{self.port}{self.folder / name}"

    def authorize(self, key: str) -> None:
        with (self.folder / "authorized_keys").open("a") as keys:
            keys.write(f"{key}\n")

    def known_host(self, key: str = "") -> str:
        """Return a line for `known_hosts`, by default with the server's real key."""
        return f"[127.0.0.1]:{self.port} {key or (self.folder / 'host.pub').read_text()}\n"


class Gitea(NamedTuple):
    folder: Path
    url: str
    tokens: dict[str, str]

    def call(self, method: str, path: str, **body: object) -> Any:
        """Call the API as Alice."""
        answer = httpx.request(
            method,
            f"{self.url}/api/v1/{path}",
            json=body or None,
            headers={"Authorization": f"token {self.tokens['alice']}"},
            verify=ssl.create_default_context(cafile=self.folder / "cert.pem"),
            trust_env=False,
            timeout=60,
        )
        return answer.raise_for_status().json() if answer.content else answer.raise_for_status()

    def repository(self, name: str, bob_may: str = "write", **options: object) -> str:
        """Make a private repository of Alice's, and return its address."""
        self.call("POST", "user/repos", name=name, private=True, default_branch="main", **options)
        self.call("PUT", f"repos/alice/{name}/collaborators/bob", permission=bob_may)
        return f"{self.url}/alice/{name}.git"

    def wait_for_pushes(self) -> None:
        """Wait until Gitea's queues are empty, since it acts on a push only after answering."""
        output("gitea", "-c", self.folder / "app.ini", "manager", "flush-queues")


@contextmanager
def openssh(folder: Path) -> Iterator[OpenSsh]:
    folder.mkdir()
    port = _free_port()
    new_key(folder / "host")
    path = Path(str(shutil.which("git"))).parent
    (folder / "config").write_text(_SSHD_CONFIG.format(port=port, folder=folder, path=path))
    with _serving(
        [str(shutil.which("sshd")), "-D", "-e", "-f", str(folder / "config")], folder, port
    ):
        yield OpenSsh(folder, port)


@contextmanager
def gitea(folder: Path) -> Iterator[Gitea]:
    """Serve over HTTPS with a self-signed certificate. Signatures by `signing-key` are trusted."""
    folder.mkdir()
    port = _free_port()
    certificate = "req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=localhost -keyout key.pem"
    names = ("-addext", "subjectAltName=IP:127.0.0.1")
    output("openssl", *certificate.split(), *names, "-out", "cert.pem", cwd=folder)
    trusted = new_key(folder / "signing-key")
    (folder / "app.ini").write_text(_GITEA_CONFIG.format(port=port, folder=folder, trusted=trusted))
    program = ["gitea", "-c", str(folder / "app.ini")]
    output(*program, "migrate")
    tokens = {}
    for user in USERS:
        account = f"--username {user} --email {user}@example.com --must-change-password=false"
        output(
            *program, "admin", "user", "create", *account.split(), "--password", f"for-{user}-only"
        )
        token = f"generate-access-token -u {user} --scopes all --raw"
        tokens[user] = output(*program, "admin", "user", *token.split()).split()[-1]
    with _serving([*program, "web"], folder, port):
        yield Gitea(folder, f"https://127.0.0.1:{port}", tokens)


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


@contextmanager
def _serving(command: list[str], folder: Path, port: int) -> Iterator[None]:
    log = folder / "server.log"
    with log.open("w") as stream:
        server = subprocess.Popen(command, cwd=folder, stdout=stream, stderr=stream)
    try:
        while not _is_open(port):
            if server.poll() is not None:
                raise RuntimeError(f"{command[0]} did not start: {log.read_text()}")
            time.sleep(0.1)
        yield
    finally:
        server.terminate()
        server.wait()


def _is_open(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
