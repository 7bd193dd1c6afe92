import sys

import pytest

from eval.durability.checker import Findings, Ledger, catches_planted_loss, private_in_history
from eval.durability.run import run
from eval.durability.with_git import WithGit
from eval.durability.workload import Sizes, Step, plan
from tests.team import git, write

BLOCK = "```sh\necho tk2x\n```\n"
QUOTED = "> [!conflict] a and b changed a passage above differently\n> > tk1x\n"
NOTHING = Findings([], [], [], [], [])


@pytest.fixture
def ledger():
    ledger = Ledger()
    for number, kind in enumerate(["log", "block", "inbox"], 1):
        ledger.record(Step("member1", kind, number), acknowledged=True)
    ledger.record(Step("member1", "triage", 4, target="tk3x"), acknowledged=True)
    ledger.record(Step("member1", "log", 5), acknowledged=False)
    return ledger


@pytest.mark.parametrize(
    ("text", "damage"),
    [
        (f"tk1x\n{BLOCK}", {}),
        (f"tk1x\ntk5x\n{BLOCK}", {}),
        (BLOCK, {"lost": ["tk1x"]}),
        (f"tk1x\ntk5x\ntk5x\n{BLOCK}", {"doubled": ["tk5x"]}),
        (f"tk1x\n{QUOTED}\n{BLOCK}", {}),
        (f"tk1x\n{QUOTED}\ntk1x\n{BLOCK}", {"doubled": ["tk1x"]}),
        (f"tk1x\n{QUOTED.replace('a passage above', 'this')}\n{BLOCK}", {"doubled": ["tk1x"]}),
        (f"tk1x\ntk3x\n{BLOCK}", {"revived": ["tk3x"]}),
        ("tk1x\n```sh\necho tk2x\n", {"torn": ["tk2x"]}),
        (f"<<<<<<< HEAD\ntk1x\n{BLOCK}", {"marked": ["a.md"]}),
    ],
)
def test_the_checker_names_each_kind_of_damage(ledger, text, damage):
    assert ledger.check({"a.md": text}) == NOTHING._replace(**damage)


def test_a_planted_loss_is_caught(ledger):
    assert catches_planted_loss(ledger, {"a.md": f"tk1x\n{BLOCK}"})


def test_a_private_token_is_found_in_a_file_a_name_and_a_message_of_old_commits(tmp_path):
    git(tmp_path, "init")
    write(tmp_path, "pv1x.md", "It says pv2x.")
    git(tmp_path, "add", "-A")
    identity = ("-c", "user.name=a", "-c", "user.email=a@example.com")
    git(tmp_path, *identity, "commit", "-m", "about pv3x")
    git(tmp_path, "rm", "pv1x.md")
    git(tmp_path, *identity, "commit", "-m", "gone")
    assert private_in_history(tmp_path) == ["pv1x", "pv2x", "pv3x"]


def test_a_seed_fixes_the_plan():
    assert plan(1, Sizes()) == plan(1, Sizes()) != plan(2, Sizes())
    assert sum(step.kill for step in plan(1, Sizes())) == Sizes().kills


@pytest.mark.skipif(sys.platform == "win32", reason="needs fork")
def test_plain_git_needs_a_person_on_the_same_workload(tmp_path):
    sizes = Sizes(members=1, operations=16, kills=0, syncs=0)._replace(
        phone_syncs=0, old_copies=0, backlog=0
    )
    report = run(WithGit(union=False), tmp_path, seed=1, sizes=sizes)
    assert report.counts["repair"] > 0
    assert (report.errors, report.findings.lost, report.apart) == ([], [], [])
