import pytest

from eval.scenarios import SCENARIOS, git_team


@pytest.mark.parametrize("name", SCENARIOS)
def test_two_members_get_what_the_scenario_promises(name, tmp_path):
    SCENARIOS[name](*git_team(tmp_path))
