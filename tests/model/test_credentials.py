import hashlib
from base64 import b64encode

import pytest

from chorus.model.credentials import OVERRIDE, find_credentials, new_credentials
from tests.fakes import github_token, noise

HEX = hashlib.sha256(b"x").hexdigest()


@pytest.mark.parametrize(
    "text",
    [
        github_token(),
        "AK" + "IA" + noise(16).upper(),
        f"key sk-ant-api03-{noise(60)}",
        f"xo{'x'}b-1234567890-{noise(24)}",
        f"postgres://app:{noise(12)}@db.internal/app",
        f"Authorization: Bearer {HEX}",
        f'api_key = "{noise(32)}"',
        f"The password is {noise(14)}.",
        f"> -----BEGIN RSA PRIVATE {'KEY'}-----\r\n> {b64encode(HEX.encode()).decode()}",
        f"eyJ{noise(20)}.eyJ{noise(30)}.{noise(43)}",
    ],
    ids=range(10),
)
def test_a_credential_is_found_on_its_line_unless_overridden(text):
    assert [found.line for found in find_credentials(f"one\n{text}\nthree")] == [2]
    assert not find_credentials(f"one\n{OVERRIDE} {text}\nthree")


@pytest.mark.parametrize(
    "text",
    [
        f"commit {HEX[:40]}, sha256: {HEX}",
        "id: 123e4567-e89b-12d3-a456-426614174000",
        "AK" + "IAIOSFODNN7EXAMPLE",
        "ghp_" + "x" * 36,
        "password: <your password>, token: ${GITHUB_TOKEN}, api_key=os.environ['KEY_2X4']",
        "postgres://user:password@host/db",
        "The token is refreshed hourly, and the secret is kept in 1Password.",
        "risk-management-and-task-force-planning-2026-overview",
        f"It starts with -----BEGIN PRIVATE {'KEY'}----- and goes on.",
    ],
)
def test_hashes_placeholders_and_prose_are_not_credentials(text):
    assert not find_credentials(text)


def test_what_history_already_holds_is_not_new():
    before = f"a {github_token()}\n"
    assert not new_credentials(before, f"more\r\n{before}")
    assert new_credentials(before, f"{before}b {github_token()}")
