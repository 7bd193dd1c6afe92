"""A code repository is tied to a project, and what is loaded and written there is about it."""

import pytest

from chorus.errors import UsageError
from tests.agents.sessions import linked, repository, within
from tests.team import cli, git, sync_all

INFRA = "git@git.example.com:acme/infra.git"


@pytest.fixture
def billing(alice, tmp_path):
    return linked(alice, tmp_path / "billing")


def section(member, name):
    return next((s.text for s in member.load(sync=False).sections if s.name == name), "")


def test_one_link_holds_for_any_clone_worktree_or_subfolder_of_anyone(team, alice, bob, tmp_path):
    with_login = "https://alice:s3cr3t-t0ken@git.example.com/acme/billing.git"
    billing = linked(alice, tmp_path / "billing", url=with_login)
    assert not billing.link("Billing").changed
    sync_all(alice, bob)
    clone = repository(tmp_path / "other name", "git@git.example.com:Acme/billing")
    identity = ("-c", "user.name=b", "-c", "user.email=b@example.com")
    git(clone, *identity, "commit", "--allow-empty", "-m", "first")
    git(clone, "worktree", "add", tmp_path / "tree")
    (clone / "src").mkdir()

    for folder in (clone, clone / "src", tmp_path / "tree"):
        assert within(folder, bob).link().path == "projects/billing.md"
    assert within(repository(tmp_path / "infra", INFRA), bob).link().path is None
    assert "s3cr3t" not in team.history()
    assert bob.lint(commits="HEAD", strict=True).passed


def test_a_link_moves_follows_a_rename_and_can_be_removed(alice, billing, tmp_path, monkeypatch):
    before = alice.text(alice.capture("project", "Payments").path)
    assert "projects/billing.md" in billing.link("Payments").notices[0]
    assert "repositories" not in alice.text("projects/billing.md")
    assert billing.link(remove=True).changed
    assert alice.text("projects/payments.md") == before

    billing.link("Billing")
    billing.scope("The ledger")
    billing.save("Moved the ledger")
    renamed = alice.rename("Billing", "Invoicing").path
    monkeypatch.chdir(tmp_path / "billing")
    assert cli("link", "--json").json["path"] == renamed
    assert billing.scope().scope == "The ledger"
    assert "Moved the ledger" in section(billing, "last-session")


def test_what_cannot_be_linked_is_refused_with_the_next_step(alice, billing, tmp_path):
    alice.write("private/plan.md", "Mine.")
    alice.capture("decision", "Use Postgres")
    git(repository(tmp_path / "local"), "remote", "remove", "origin")
    before = alice.files()
    for member, note, step in [
        (alice, "Billing", "inside one"),
        (within(alice.root, alice), "Billing", "inside one"),
        (within(tmp_path / "local", alice), "Billing", "git remote add"),
        (billing, "private/plan.md", "shared note"),
        (billing, "Use Postgres", "capture project"),
    ]:
        with pytest.raises(UsageError, match=step):
            member.link(note)
    assert alice.files() == before


def test_each_project_has_its_own_scope_and_last_session(alice, billing, tmp_path):
    alice.scope("Hiring")
    alice.save("Read applications", "Next: call Carol")
    infra = linked(alice, tmp_path / "infra", "Infra", INFRA)
    billing.scope("The ledger")
    billing.save("Moved the ledger", "Next: check the totals")
    infra.scope("The cluster")
    infra.save("Planned the cluster", "Next: run terraform apply")

    for member, scope, step in [
        (billing, "The ledger", "check the totals"),
        (infra, "The cluster", "terraform apply"),
        (alice, "Hiring", "call Carol"),
    ]:
        assert section(member, "scope") == f"> {scope}"
        assert step in section(member, "last-session")
    infra.save("In private", "Next: run terraform destroy", private=True)
    assert "destroy" in section(infra, "private-session")
    assert "terraform" not in billing.load(sync=False).text


def test_a_scope_and_session_from_before_any_link_still_load_in_a_repository(alice, tmp_path):
    alice.scope("Hiring")
    alice.save("Read applications")
    there = within(repository(tmp_path / "billing"), alice)
    assert section(there, "scope") == "> Hiring"
    assert "Read applications" in section(there, "last-session")
    assert "chorus link" in section(there, "project")


def test_load_opens_with_the_projects_state_decisions_in_force_and_procedures(alice, billing):
    alice.append("Billing", "is under way", heading="Notes")
    alice.append("Billing", "The launch is in May.")
    alice.append("Billing", "The launch is in June.", replaces="launch is in May")
    billing.capture("decision", "Use MySQL")
    billing.capture("decision", "Use Postgres", "For row locks.", supersedes="Use MySQL")
    billing.reflect([{"kind": "skill", "title": "Close a month", "body": "Lock it."}], apply=True)
    alice.capture("decision", "Hire two designers")

    names = [each.name for each in billing.load(sync=False).sections]
    assert names[:4] == ["marker", "project", "project-decisions", "project-procedures"]
    assert "June" in section(billing, "project")
    assert "May" not in section(billing, "project")
    [decision] = section(billing, "project-decisions").splitlines()
    assert decision.startswith("> Use Postgres (decisions/use-postgres.md) [alice, ")
    assert "Lock it." in section(billing, "project-procedures")
    assert alice.lint(strict=True).passed


def test_a_decision_record_is_told_by_its_words_and_not_by_its_date_or_status(alice, billing):
    head = "---\ntype: decision\nproject: '[[Billing]]'\n---\n# Queues\n\nDate: 2026-01-05\n\n"
    alice.write("Queues.md", f"{head}## Status\n\nAccepted\n\n## Proposal\n\nUse one queue.\n")
    assert section(billing, "project-decisions").endswith("Use one queue.")


def test_a_conflict_in_the_projects_note_shows_each_version_once(alice, bob, billing):
    path = alice.append("Billing", "The plan:").path
    alice.write(path, alice.text(path) + "\n1. The launch is in May.\n2. Party.\n")
    sync_all(alice, bob)
    alice.replace(path, "May", "June")
    bob.replace(path, "May", "July")
    sync_all(alice, bob)
    assert [section(billing, "project").count(month) for month in ("June", "July")] == [1, 1]


def test_recall_prefers_the_projects_notes_and_hides_no_others(alice, billing, tmp_path):
    infra = linked(alice, tmp_path / "infra", "Infra", INFRA)
    ours = billing.capture("semantic", "Ledger", "Backups run at noon.").path
    theirs = infra.capture("semantic", "Cluster", "Backups run at dawn.").path
    assert [hit.path for hit in billing.recall("backups").hits] == [ours, theirs]
    assert [hit.path for hit in infra.recall("backups").hits] == [theirs, ours]


@pytest.mark.parametrize(("status", "is_shown"), [("done", True), ("cancelled", False)])
def test_a_decision_that_is_not_in_force_is_not_loaded_with_its_project(billing, status, is_shown):
    path = billing.capture("decision", "Use Stripe", "It is cheaper.").path
    billing.edit(path, set={"status": status})
    assert (
        "Use Stripe"
        in "".join(s.text for s in billing.load(sync=False).sections if "project" in s.name)
    ) == is_shown
