import pytest


@pytest.fixture(autouse=True)
def _short_waits(mocker):
    mocker.patch("chorus_adapters.git.sync.repair.unfinished_merge.GRACE_SECONDS", 0)
    mocker.patch("chorus_adapters.git.sync.run.BACKOFF_SECONDS", 0.02)
