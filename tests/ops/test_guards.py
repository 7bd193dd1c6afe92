"""What every write is checked for, whichever operation makes it."""

import pytest

from chorus.errors import SecretFound
from tests.fakes import github_token


@pytest.mark.parametrize("operation", ["append", "edit", "log"])
def test_a_credential_is_refused_and_nothing_is_written(alice, operation):
    path = alice.capture("concept", "Deploys", "They run at night.").path
    text, before = f"Use {github_token()} for them.", alice.files()
    calls = {
        "append": lambda: alice.append(path, text),
        "edit": lambda: alice.edit(path, old="They run at night.", new=text),
        "log": lambda: alice.log(text),
    }
    with pytest.raises(SecretFound):
        calls[operation]()
    assert alice.files() == before


def test_a_commits_subject_leaves_out_a_private_notes_name(alice):
    alice.capture("concept", "Salary talks", "Ask in May.", private=True)
    alice.share("Salary talks")
    assert alice.git("log", "-1", "--format=%s") == "share"


def test_a_commits_subject_is_cut_to_sixty_characters(alice):
    alice.log("x" * 200)
    assert len(alice.git("log", "-1", "--format=%s").removeprefix("log: ")) == 60


def test_a_password_in_three_groups_is_refused_and_a_name_in_two_parts_is_not(alice):
    with pytest.raises(SecretFound):
        alice.log(f"password: {'-'.join(['qzvk', 'xjwp', 'mfhd'])}")
    assert alice.log("password: mysql-pwdv2").changed
