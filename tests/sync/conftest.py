import pytest


@pytest.fixture(autouse=True)
def _short_waits(mocker):
    mocker.patch("chorus_adapters.git.unfinished.GRACE_SECONDS", 0)
    mocker.patch("chorus_adapters.git.run.BACKOFF_SECONDS", 0.02)
