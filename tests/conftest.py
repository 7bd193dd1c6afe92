import os

import pytest
from hypothesis import HealthCheck, settings

from tests.systems import WINDOWS
from tests.team import Team

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile(
    "long", settings.get_profile("seeded"), derandomize=False, max_examples=20_000
)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "seeded"))


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """A machine with no settings and no git identity."""
    home = tmp_path_factory.mktemp("home")
    for name in list(os.environ):
        if name.startswith(("CHORUS_", "GIT_", "XDG_", "CLAUDE_")) or name == "EMAIL":
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("USERPROFILE", str(home))
    monkeypatch.setenv("APPDATA", str(home / ".config"))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    if WINDOWS:  # Tests compare bytes after a plain `git pull`, which would write CRLF there.
        for name, value in {"COUNT": "1", "KEY_0": "core.eol", "VALUE_0": "lf"}.items():
            monkeypatch.setenv(f"GIT_CONFIG_{name}", value)
    monkeypatch.chdir(home)
    return home


@pytest.fixture
def team(tmp_path):
    return Team(tmp_path)


@pytest.fixture
def alice(team):
    return team.found("alice")


@pytest.fixture
def bob(team, alice):
    bob = team.join("bob")
    alice.sync()
    return bob
