import pytest

from tests.adapters.clones import SEED, Clone, git


@pytest.fixture(autouse=True)
def _short_waits(mocker):
    mocker.patch("chorus_adapters.git.sync.repair.unfinished_merge.GRACE_SECONDS", 0)
    mocker.patch("chorus_adapters.git.sync.run.BACKOFF_SECONDS", 0.02)


@pytest.fixture
def remote(tmp_path):
    git(tmp_path, "init", "--bare", "--template=", "remote.git")
    return tmp_path / "remote.git"


@pytest.fixture
def alice(tmp_path, remote):
    clone = Clone(tmp_path, "alice")
    clone.repository.prepare(str(remote))
    clone.write(SEED, "init")
    clone.sync()
    return clone


@pytest.fixture
def bob(tmp_path, remote, alice):
    clone = Clone(tmp_path, "bob")
    clone.repository.clone(str(remote))
    clone.sync()
    return clone
