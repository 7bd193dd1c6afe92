"""Check commits' signatures against given keys, for the `Signatures` port.

The keys that this machine's own git or gpg trusts play no part. The port also gives the member's
own public key, and the ancestry of commits. Signatures are made in `plumbing/signing.py`.
"""

import base64
import binascii
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from chorus.model.signing_keys import OPENPGP, parse_key
from chorus.ports.history import Identity
from chorus.ports.signatures import Ancestor
from chorus.trace import trace
from chorus_adapters.disk.files import disk_errors
from chorus_adapters.git.plumbing.command import Git, fields
from chorus_adapters.git.plumbing.layout import Layout
from chorus_adapters.git.plumbing.raw_commits import RawCommit, read_raw
from chorus_adapters.git.plumbing.signing import signs_for

_PROGRAM_SECONDS = 10


class GitSignatures:
    """This implements the `Signatures` port, where its methods are described."""

    def __init__(self, root: Path) -> None:
        self._git = Git(Layout(root))
        self._signed_commits: dict[str, RawCommit] = {}  # kept by `signed` for `verify`

    def own_key(self, member: str) -> str | None:
        if not signs_for(self._git, member):
            return None
        settings = self._git.settings
        name = settings.get("user.signingkey", "")
        match settings.get("gpg.format", OPENPGP):
            case "ssh":
                return _ssh_key(name, self._git.layout.root)
            case "openpgp":
                program = settings.get("gpg.openpgp.program") or settings.get("gpg.program", "gpg")
                return _openpgp_key(program, name or f"<{settings.get('user.email')}>")
        return None

    def signed(self, commits: Iterable[str]) -> dict[str, Identity]:
        signed = {raw.id: raw for raw in read_raw(self._git, commits) if raw.signature}
        self._signed_commits |= signed
        return {commit: raw.record.author for commit, raw in signed.items()}

    def verify(self, commit: str, keys: Collection[str]) -> bool | None:
        raw = self._signed_commits.get(commit) or read_raw(self._git, [commit])[0]
        signature = raw.signature or b""
        pgp_keys = [key.split()[1] for key in keys if key.startswith(OPENPGP)]
        ssh_keys = [key for key in keys if not key.startswith(OPENPGP)]
        if ssh_keys and signature.startswith(b"-----BEGIN SSH SIGNATURE"):
            return _verify_ssh(raw, ssh_keys)
        if pgp_keys and signature.startswith(b"-----BEGIN PGP SIGNATURE"):
            return _verify_openpgp(raw, pgp_keys)
        return False

    def ancestry(self, commits: Collection[str], file_names: Collection[str]) -> Sequence[Ancestor]:
        feed = "".join(f"{commit}\n" for commit in commits).encode()
        changed = self._changed_paths(feed, file_names) if file_names else {}
        details = {}  # only for the commits that changed one of the files
        for raw in read_raw(self._git, changed):
            details[raw.id] = (raw.record.author, tuple(changed[raw.id]), raw.record.operation)
        order = ("--parents", "--reverse", "--topo-order", "--stdin")
        lines = self._git.run("rev-list", *order, feed=feed).decode().splitlines()
        ancestors = []
        for line in lines:
            commit, *parents = line.split()
            author, paths, operation = details.get(commit, (None, (), None))
            ancestors.append(Ancestor(commit, tuple(parents), author, paths, operation))
        return ancestors

    def _changed_paths(self, tips: bytes, file_names: Collection[str]) -> dict[str, list[str]]:
        """Map each commit that changed a file of one of these names to the paths."""
        options = ("--full-history", "--root", "--no-renames", "--no-follow", "--name-only", "-z")
        patterns = (f":(glob,icase)**/{name}" for name in file_names)
        command = ("log", *options, "-c", "--format=/%H", "--stdin", "--", *patterns)
        changed: dict[str, list[str]] = {}
        commit = ""
        for part in fields(self._git.run(*command, feed=tips, env={"GIT_LITERAL_PATHSPECS": "0"})):
            if part.startswith("/"):  # The format marks a commit's id so, since no path starts so.
                commit = part[1:]
            elif path := part.lstrip("\n"):
                changed.setdefault(commit, []).append(path)
        return changed


def _ssh_key(name: str, root: Path) -> str | None:
    """Return the public ssh key for `name`, which is the value of `user.signingkey`.

    That may be the key itself, the path of its file, or the path of the private key beside it.
    """
    if key := parse_key(name.removeprefix("key::")):
        return key
    file = root / os.path.expanduser(name)
    for candidate in (file, Path(f"{file}.pub")):
        try:
            if key := parse_key(candidate.read_text(encoding="utf-8", errors="replace")):
                return key
        except OSError:
            continue
    return None


def _openpgp_key(program: str, name: str) -> str | None:
    """Export the public key that gpg signs with under this name."""
    listed = _run([program, "--batch", "--with-colons", "--list-secret-keys", "--", name])
    fingerprint = re.search(rb"^fpr:+(\w+):", listed.stdout, re.MULTILINE) if listed else None
    if fingerprint is None:
        return None
    options = ("--batch", "--no-armor", "--export-options", "export-minimal")
    exported = _run([program, *options, "--export", fingerprint[1].decode()])
    data = exported.stdout if exported else b""
    return f"{OPENPGP} {base64.b64encode(data).decode()}" if data else None


def _verify_ssh(commit: RawCommit, keys: list[str]) -> bool | None:
    signers = "".join(f"member {key}\n" for key in keys).encode()
    command = ["ssh-keygen", "-Y", "verify", "-n", "git", "-I", "member", "-f", "keys"]
    return _check([*command, "-s", "signature"], commit, signers)


def _verify_openpgp(commit: RawCommit, keys: list[str]) -> bool | None:
    command = ["gpgv", "--homedir", ".", "--keyring", "./keys", "signature", "-"]
    # One at a time, so that a damaged key does not hide those after it.
    answers = [_check(command, commit, _decoded(key)) for key in keys]
    if None in answers:
        return None
    return any(answers)


def _decoded(key: str) -> bytes:
    try:
        return base64.b64decode(key)
    except binascii.Error:
        return b""


def _check(command: list[str], commit: RawCommit, keys: bytes) -> bool | None:
    """Return whether a verifying program accepts the commit, or None if it cannot be run.

    It runs in a temporary folder that holds the files `keys` and `signature`.
    """
    with disk_errors("check a signature"), tempfile.TemporaryDirectory() as folder:
        Path(folder, "keys").write_bytes(keys)
        Path(folder, "signature").write_bytes(commit.signature or b"")
        done = _run(command, commit.signed_bytes, folder)
    return done.returncode == 0 if done else None


def _run(
    command: list[str], feed: bytes = b"", folder: str | None = None
) -> "subprocess.CompletedProcess[bytes] | None":
    """Run a program, or return None if it is not installed or does not finish."""
    trace(" ".join(command))
    program = shutil.which(command[0])
    # Windows also looks in the current folder, which may be a vault.
    if program is None or not os.path.isabs(program):
        return None
    try:
        return subprocess.run(
            [program, *command[1:]],
            input=feed,
            cwd=folder,
            capture_output=True,
            timeout=_PROGRAM_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
