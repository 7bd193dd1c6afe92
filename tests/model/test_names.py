import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chorus.errors import ConfigError
from chorus.model.entities import Likeness, likeness, lookup_keys, probe_keys
from chorus.model.names import check_member, portability_problem, slug
from chorus.model.paths import check_visible


@given(st.text(max_size=200))
def test_any_title_gives_one_safe_file_name(title):
    name = slug(title) + ".md"
    check_visible(name)
    assert portability_problem(name) is None
    assert not set(name) & set("/#^[]| ")
    assert unicodedata.is_normalized("NFC", name)


@pytest.mark.parametrize(
    ("title", "name"),
    [
        ("Café Müller", "cafe-muller"),
        ("Cafe\u0301 Mu\u0308ller", "cafe-muller"),
        ("C# SDK", "c-sharp-sdk"),
        ("C++ SDK", "c-plus-plus-sdk"),
        ("API v1.2.", "api-v1.2"),
        ("../../etc", "etc"),
        ("CON", "note-con"),
        ("Новый проект", "новый-проект"),
        ("हिन्दी नोट", "हिन्दी-नोट"),
    ],
)
def test_file_names(title, name):
    assert slug(title) == name


@pytest.mark.parametrize(
    "name", ["Alice", "-a", "a-", "a/b", "..", "nul", "a b", "é", "a\n", "a" * 99]
)
def test_a_member_name_must_be_a_safe_folder_name(name):
    with pytest.raises(ConfigError):
        check_member(name)


SAME = [
    ("company", "Acme Corp", "ACME, Inc."),
    ("company", "Böhm & Söhne GmbH", "Boehm and Soehne"),
    ("company", "Blue Bird", "Bluebird Ltd"),
    ("company", "株式会社みどり", "みどり"),
    ("company", "ООО Ромашка", "Ромашка"),
    ("person", "Dr. José Núñez", "Nunez, Jose"),
    ("person", "Ann B. Lee", "Ann Lee"),
    ("project", "Project Apollo", "The Apollo project"),
    ("project", "Migration of billing", "Billing migrations"),
    ("project", "Phase II rollout", "Phase 2 rollout"),
    ("decision", "Use Postgres", "Using Postgres"),
    ("concept", "Colour normalisation", "Color normalization"),
    ("concept", "Single sign-on (SSO)", "Single Sign On"),
    ("meeting", "Retro 2026-03-04", "Retro, 4 March 2026"),
]
NEAR = [
    ("company", "Acme", "Acme Robotics"),
    ("person", "Jon Weber", "Jonathan Weber"),
    ("person", "J. Weber", "Jonathan Weber"),
    ("person", "Mr Okafor", "Mrs Okafor"),
    ("person", "Dan William", "Dan Williams"),
    ("concept", "SSO", "Single sign on"),
    ("decision", "Redis replaces Memcached", "Memcached replaces Redis"),
    ("decision", "Move from Go to Rust", "Move from Rust to Go"),
]
DIFFERENT = [
    ("project", "Q3 plan", "Q4 plan"),
    ("reference", "C# SDK", "C++ SDK"),
    ("reference", "C SDK", "C++ SDK"),
    ("reference", "API 1.10", "API 1.1"),
    ("reference", "API 1.2", "API 12"),
    ("reference", "v1.6", "v1.6.0"),
    ("project", "Plan A", "Plan B"),
    ("decision", "Use Redis", "Don't use Redis"),
    ("person", "Sam Cole Jr", "Sam Cole Sr"),
    ("meeting", "Retro 2026-03-04", "Retro 2026-04-03"),
    ("concept", "काम", "कम"),
    ("concept", "🚀", "🎉"),
]


@pytest.mark.parametrize(
    ("kind", "a", "b", "expected"),
    [(*pair, Likeness.SAME) for pair in SAME]
    + [(*pair, Likeness.NEAR) for pair in NEAR]
    + [(*pair, Likeness.DIFFERENT) for pair in DIFFERENT],
)
def test_likeness_of_names(kind, a, b, expected):
    for x, y in ((a, b), (b, a)):
        assert likeness(x, kind, y, kind) == expected
        assert expected == Likeness.DIFFERENT or probe_keys(x) & lookup_keys(y)


def test_a_project_may_be_named_after_a_company():
    assert likeness("Project Acme", "project", "Acme Inc", "company") == Likeness.NEAR
    assert likeness("Acme", "project", "acme", "company") == Likeness.SAME


@given(st.text(max_size=60), st.sampled_from(["", "person", "company", "decision"]))
def test_every_name_is_itself_and_can_be_found(name, kind):
    assert likeness(name, kind, name, kind) == Likeness.SAME
    assert probe_keys(name) & lookup_keys(name)
