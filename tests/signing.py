"""Real ssh keys for members, and plain git's own verdict on what they signed."""

import shutil
import subprocess

import pytest

from chorus import Chorus
from tests.team import Member, git

needs_ssh_keygen = pytest.mark.skipif(not shutil.which("ssh-keygen"), reason="needs ssh-keygen")


class Key:
    def __init__(self, folder, name):
        self.file = folder / f"{name}.key"
        self._keygen("-t", "ed25519", "-N", "")
        self.public = " ".join(self.file.with_suffix(".key.pub").read_text().split()[:2])
        self.settings = {"commit.gpgsign": "true", "gpg.format": "ssh"}
        self.settings["user.signingkey"] = str(self.file)

    def lock(self):
        self._keygen("-p", "-a", "1", "-P", "", "-N", "a passphrase")

    def unlock(self):
        self._keygen("-p", "-P", "a passphrase", "-N", "")

    def _keygen(self, *words):
        subprocess.run(["ssh-keygen", "-q", "-f", self.file, *words], check=True)

    def use_in(self, root):
        for name, value in self.settings.items():
            git(root, "config", name, value)

    def signed(self, root, *revisions):
        """For each commit, newest first, whether git finds that this key signed it."""
        signers = self.file.with_suffix(".signers")
        signers.write_text(f"member {self.public}\n")
        trust = f"gpg.ssh.allowedSignersFile={signers}"
        marks = git(root, "-c", trust, "log", "--format=%G?", *revisions).split()
        return [mark == "G" for mark in marks]


def signing_member(team, name):
    """Add a member whose git signs. The first one founds the group."""
    root, key = team.folder / name, Key(team.folder, name)
    git(team.folder, "clone", "-q", "-c", f"user.email={name}@example.com", team.remote, name)
    key.use_in(root)
    if (root / "_agent").exists():
        Chorus.join(team.remote, root, member=name)
    else:
        git(root, "symbolic-ref", "HEAD", "refs/heads/main")
        Chorus.init(root, group="acme", member=name, timezone="UTC")
    member = Member.at(root, name)
    member.key = key
    return member
