import pytest

from chorus.model.repository_names import address_of


@pytest.mark.parametrize(
    "remote",
    [
        "https://github.com/acme/billing",
        "https://bob:hunter2@GitHub.com/Acme/Billing.git/",
        "https://token@github.com:443/acme/billing.git?private_token=x",
        "git@github.com:acme/billing.git",
        "ssh://git@ssh.github.com:443/acme/billing.git",
        "github.com/acme/billing",
    ],
)
def test_every_way_to_reach_a_repository_gives_one_address_with_no_login(remote):
    assert address_of(remote) == "github.com/acme/billing"


def test_hosts_with_another_path_for_ssh_give_one_address():
    by_ssh = address_of("git@ssh.dev.azure.com:v3/acme/money/billing")
    assert by_ssh == address_of("https://acme@dev.azure.com/acme/money/_git/billing")
    assert by_ssh == "dev.azure.com/acme/money/billing"


@pytest.mark.parametrize("remote", ["", "../billing", "billing", "https://bob:12/34@host/x.git"])
def test_a_remote_with_no_name_to_share_has_no_address(remote):
    assert address_of(remote) is None
