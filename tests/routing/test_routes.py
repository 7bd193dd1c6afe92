import pytest

from chorus import Chorus
from chorus.errors import ConfigError
from chorus.model.paths import is_hidden
from chorus_routing import Routes


def test_no_built_in_routes_overlap():
    assert Routes().overlaps() == []


def test_every_seed_is_routed(alice):
    assert [p for p in alice.files() if not is_hidden(p) and not Routes().match(p)] == []


def test_every_route_is_written_by_an_operation_or_by_hand():
    operations = {name.partition("_")[0] for name in vars(Chorus)}
    assert {route.written_by for route in Routes()} - operations == {"hand"}


@pytest.mark.parametrize(
    ("path", "kind"),
    [
        ("_agent/memory/semantic/group-profile.md", "group-profile"),
        ("_agent/memory/semantic/fact.md", "semantic"),
        ("Projects/archive/X.md", "project"),
        ("journal/daily/2026-01-02.md", "daily"),
        ("journal/daily/ideas.md", None),
        ("_agent/sessions/bob/2026-01-02-0930-x.md", "session"),
    ],
)
def test_the_most_specific_route_wins(path, kind):
    assert getattr(Routes().match(path), "kind", None) == kind


@pytest.mark.parametrize(
    "kinds",
    [
        '{"a": "../<slug>.md"}',
        '{"a": ".git/hooks/<slug>.md"}',
        '{"a": ".obsidian/<slug>.md"}',
        '{"a": "/tmp/<slug>.md"}',
        '{"a": "a/<slug>.sh"}',
        '{"a": "a/<other>/<slug>.md"}',
        '{"a": {}}',
        '{"daily": {"date_format": "[../../]YYYY"}}',
        '{"preferences": "x/<member>.md"}',
        "[1]",
    ],
)
def test_a_groups_route_cannot_lead_astray(kinds):
    with pytest.raises(ConfigError, match=r"_agent/routing\.json"):
        Routes(f'{{"kinds": {kinds}}}'.encode())


def test_a_format_of_many_numbers_is_matched_at_once():
    routes = Routes(b'{"kinds": {"daily": {"date_format": "%s"}}}' % (b"MD" * 30))
    path = f"journal/daily/{'1' * 90}x.md"
    assert (routes.match(path), routes.day_of(path)) == (None, None)
