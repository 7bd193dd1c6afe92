"""A transfer may take as long as it likes, so long as it reports progress."""

import random
import socket
import subprocess
import threading
import time
from contextlib import contextmanager, suppress

import pytest

from chorus.errors import Unreachable
from chorus_adapters.git.plumbing.command import Git
from chorus_adapters.git.plumbing.layout import Layout, Upstream
from chorus_adapters.git.plumbing.remote import Remote
from tests.systems import skip_under_wine
from tests.team import git, write

SILENCE = 5
MAIN = Upstream("origin", "main")
IDENTITY = ("-c", "user.name=a", "-c", "user.email=a@example.com")


def packet(data):
    return b"%04x%s" % (len(data) + 4, data)


@contextmanager
def listening(answer):
    """Answer one connection on loopback, and yield its URL."""

    def serve():
        with suppress(OSError), server.accept()[0] as client, client.makefile("rb") as asked:
            answer(client, asked)
            asked.read()

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=serve, daemon=True).start()
        yield f"git://127.0.0.1:{server.getsockname()[1]}/vault"


def host(source, before_the_pack):
    """Serve one fetch of `source` in git's own protocol."""
    head = git(source, "rev-parse", "HEAD").encode()
    packing = ["git", "-C", source, "pack-objects", "-q", "--all", "--stdout"]
    pack = subprocess.check_output(packing, input=b"")

    def send_pack(client, asked):
        client.sendall(packet(head + b" refs/heads/main\0side-band-64k\n") + b"0000")
        next(line for line in asked if line.endswith(b"done\n"))
        client.sendall(packet(b"NAK\n"))
        before_the_pack(lambda text: client.sendall(packet(b"\2" + text)))
        client.sendall(packet(b"\1" + pack) + b"0000")

    return listening(send_pack)


@pytest.fixture
def source(tmp_path):
    git(tmp_path, "init", "-q", "-b", "main", "source")
    git(tmp_path / "source", *IDENTITY, "commit", "-q", "--allow-empty", "-m", "first")
    return tmp_path / "source"


def remote_at(url, tmp_path, silence):
    git(tmp_path, "init", "-q", "-b", "main", "clone")
    git(tmp_path / "clone", "remote", "add", "origin", url)
    return Remote(Git(Layout(tmp_path / "clone")), url, silence)


def test_a_fetch_that_reports_progress_outlasts_the_timeout(source, tmp_path):
    def count_slowly(say):
        for count in range(SILENCE * 12):
            say(b"Counting objects: %d\r" % count)
            time.sleep(0.1)

    with host(source, count_slowly) as url:
        fetched = remote_at(url, tmp_path, SILENCE).fetch(MAIN)
    assert fetched.head == git(source, "rev-parse", "HEAD")


@skip_under_wine("plain git also hangs there on a large push to a git:// URL")
def test_a_push_over_a_slow_line_outlasts_the_timeout(source):
    noise = random.Random(0)
    for number in range(20):
        write(source, f"{number}.png", noise.randbytes(1_000_000))
    git(source, "add", "-A")
    git(source, *IDENTITY, "commit", "-q", "-m", "pictures")

    def receive_slowly(client, asked):
        client.sendall(packet(b"0" * 40 + b" capabilities^{}\0report-status\n") + b"0000")
        for _ in range(SILENCE * 12):
            asked.read(250_000)
            time.sleep(0.1)
        client.sendall(packet(b"unpack ok\n") + packet(b"ok refs/heads/main\n") + b"0000")

    with listening(receive_slowly) as url:
        git(source, "remote", "add", "origin", url)
        remote = Remote(Git(Layout(source)), url, SILENCE)
        assert remote.push(MAIN, git(source, "rev-parse", "HEAD"))


def test_a_fetch_that_falls_silent_is_given_up(source, tmp_path):
    given_up = threading.Event()

    def stall(say):
        say(b"Counting objects: 1\r")
        given_up.wait()

    with host(source, stall) as url, pytest.raises(Unreachable, match="did not answer in time"):
        remote_at(url, tmp_path, 1).fetch(MAIN)
    given_up.set()
