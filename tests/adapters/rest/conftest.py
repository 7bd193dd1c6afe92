import pytest

from chorus import Chorus
from chorus.config import resolve
from eval.rest_server import RestServer


@pytest.fixture
def server(request, tmp_path, monkeypatch):
    with RestServer(tmp_path / "hosted", getattr(request, "param", "5.1.0")) as server:
        for name, value in server.variables.items():
            monkeypatch.setenv(name, value)
        Chorus.init(group="acme", member="alice", timezone="UTC")
        yield server


@pytest.fixture
def on(server, tmp_path):
    """A member on a machine of their own."""

    def on(member, machine=None, **settings):
        config = resolve(member=member, **settings)
        return Chorus(config._replace(state_root=tmp_path / (machine or member)))

    return on


@pytest.fixture
def queued(tmp_path):
    """The files in the queues of all machines."""
    return lambda: sorted(tmp_path.rglob("queue/*.json"))
