# ruff: noqa: E501
import os

import pytest
import yaml

from chorus import Chorus
from chorus.config.files import config_file
from chorus.errors import NotFound, SecretFound, UsageError
from chorus.model.markdown.conflicts import Version, render
from chorus.ops.check.lint.rules import RULES
from tests.fakes import github_token
from tests.systems import WINDOWS
from tests.team import Member, cli, files_of, process, sync_all, write

DAY = "journal/daily/2026-01-02.md"
MARKERS = "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> theirs\n"
CALLOUT = render([Version("alice", "a\n"), Version("bob", "b\n")])


def note(title="X", body="", **changes):
    fields = {"type": "project", "title": title, "author": "alice", "created": "2026-01-02"}
    fields |= {"updated": "2026-01-02", "agent_written": "true", **changes}
    return "---\n" + "".join(f"{k}: {v}\n" for k, v in fields.items() if v) + f"---\n{body}"


# For each rule: files that break it with the line to blame, and files that only look like that.
CASES = {
    "missing-author": (1, {"projects/x.md": note(author="")}, {"projects/x.md": note(author="", agent_written="")}),
    "missing-field": (1, {"projects/x.md": note(created="")}, {"projects/x.md": "no properties"}),
    "invalid-frontmatter": (3, {"x.md": "---\na: 1\nb: c: d\n---\n"}, {"T/x.md": "---\ncreated: {{date}}\n---\n"}),
    "unrouted": (1, {"stray/x.md": note()}, {"projects/old/x.md": note(), "stray/y.md": "mine"}),
    "retired-path": (1, {"_agent/sessions/old.md": ""}, {"_agent/sessions/alice/old.md": ""}),
    "conflict-marker": (2, {"x.md": f"t\n{MARKERS}"}, {"x.md": f"Title\n=======\n```\n{MARKERS}```\n"}),
    "open-conflict": (1, {"x.md": CALLOUT}, {"x.md": f"```\n{CALLOUT}```\n"}),
    "statements-disagree": (3, {"x.md": "Acme pays net 30.\n\n- 2026-01-02 [alice] Acme pays net 45."}, {"x.md": "~~Acme pays net 30.~~\n\n- 2026-01-02 [alice] Acme pays net 45."}),
    "duplicate-heading": (2, {DAY: "## Agent Log\n## agent log\n"}, {DAY: "## Agent Log\n```\n## Agent Log\n```\n"}),
    "unattributed-line": (2, {DAY: "## Agent Log\n- 10:00 did it\n"}, {DAY: "- milk\n## Agent Log\n- 10:00 [alice] a\n  - b\n## Mine\n- c"}),
    "unknown-member": (4, {"projects/x.md": note(author="zed")}, {"x.md": "---\nauthor: Tolstoy\n---\n- 10:00 [lunch] soup"}),
    "broken-link": (2, {"x.md": "a\n[[Group profile]]"}, {"x.md": "[[GROUP-profile#H|x]] `[[no]]` [[#a]] ![[p.png]]", "d/p.png": ""}),
    "duplicate-entity": (1, {"projects/a.md": note("Apollo"), "projects/x.md": note("Project Apollo")}, {"projects/a.md": note("Q3 plan"), "projects/x.md": note("Q4 plan"), "en/Home.md": "", "de/Home.md": ""}),
    "unportable-name": (1, {"what?.md": ""}, {"Café & co (2).md": ""}),
    "secret": (2, {"x.txt": f"a\n{github_token()}"}, {"private/x.md": github_token()}),
    "over-limit": (1, {"x.md": "a " * 6_000_000}, {"x.md": "a " * 100_000}),
    "unreadable": (2, {"x.md": "a\né".encode("latin-1")}, {"x.md": "\ufeffé\r\n"}),
    "invalid-routing": (1, {"_agent/routing.json": '{"kinds": {"plan": "projects/<slug>.md"}}'}, {"_agent/routing.json": '{"kinds": {"plan": "projects/plans/<slug>.md"}}'}),
}  # fmt: skip
AUDITS = {"foreign-namespace", "forged-author", "unknown-identity", "dropped-work"}
AUDITS |= {"wrong-signature", "unsigned-key-change", "unverified-commit"}  # in test_signatures.py


@pytest.fixture
def vault(tmp_path):
    Chorus.init(tmp_path / "v", group="acme", member="alice", backend="folder")
    return Member.at(tmp_path / "v", "alice")


def found(member, **options):
    return [(finding.rule, finding.line) for finding in member.lint(**options).findings]


def test_every_rule_has_its_cases():
    assert CASES.keys() | AUDITS == RULES.keys()


@pytest.mark.parametrize("rule", CASES)
def test_a_planted_fault_is_found_at_its_line(vault, rule):
    if rule == "unportable-name" and WINDOWS:
        pytest.skip("Windows cannot hold a file of that name")
    for path, content in CASES[rule][1].items():
        vault.write(path, content)
    assert found(vault) == [(rule, CASES[rule][0])]


@pytest.mark.parametrize("rule", CASES)
def test_a_look_alike_is_not(vault, rule):
    for path, content in CASES[rule][2].items():
        vault.write(path, content)
    assert found(vault) == []


def test_repeated_keys_and_names_that_differ_only_in_case_are_found(vault):
    vault.write("Projects/x.md", "---\na: 1\na: 2\n---\n")
    vault.write("projects/y.md", "")
    if len({path.name for path in vault.root.glob("[Pp]rojects")}) == 2:
        assert ("unportable-name", 1) in found(vault)
    assert ("invalid-frontmatter", 3) in found(vault)


def test_only_errors_fail_unless_strict_and_a_group_can_tune(vault):
    vault.write("Archive/x.md", MARKERS)
    vault.write("x.md", "[[nowhere]]")
    assert vault.cli("lint").status == 1
    vault.write("_agent/routing.json", '{"lint": {"ignore": "archive/"}}')
    assert (vault.cli("lint").status, vault.cli("lint", "--strict").status) == (0, 1)
    vault.write("_agent/routing.json", '{"lint": {"rules": {"conflict-marker": "Off"}}}')
    assert found(vault) == [("broken-link", 1)]


@pytest.mark.parametrize(
    "routing", ["{", '{"kinds": {"a": "../<slug>.md"}}', '{"lint": {"rules": {"x": 1}}}']
)
def test_a_bad_routing_file_is_a_finding_and_the_rest_is_still_checked(vault, routing):
    vault.write("_agent/routing.json", routing)
    vault.write("x.md", "[[nowhere]]")
    assert [rule for rule, _ in found(vault)] == ["invalid-routing", "broken-link"]


def test_lint_runs_in_a_bare_checkout_and_writes_nothing(alice, tmp_path):
    alice.write("a,b%.md", "[[x%0A::error::forged]]")
    alice.sync()
    alice.git("clone", "-q", ".", str(tmp_path / "ci/vault"))
    before = files_of(tmp_path / "ci")
    env = {**os.environ, "HOME": str(tmp_path / "ci")}
    ran = process(
        "lint", "vault", "--format", "github", "--commits", "HEAD", cwd=tmp_path / "ci", env=env
    )
    assert ran.status == 0
    assert ran.out.startswith(
        "::warning file=vault/a%2Cb%25.md,line=1,title=broken-link::No file is called 'x%250A::"
    )
    assert files_of(tmp_path / "ci") == before


def test_a_path_narrows_the_findings(vault):
    config_file().unlink()
    for path in ("a/x.md", "ab/y.md"):
        vault.write(path, "[[nowhere]]")
    findings = cli("lint", vault.root / "a", "--format", "json").json["findings"]
    assert [finding["path"] for finding in findings] == ["a/x.md"]


def test_a_credential_is_refused_at_each_write_and_never_printed(alice):
    token = github_token()
    alice.capture("project", "Apollo", "Body")
    before = alice.files()
    for call in (
        lambda: alice.capture("project", token),
        lambda: alice.capture("project", "X", aliases=[token]),
        lambda: alice.append("Apollo", token),
        lambda: alice.edit("Apollo", set={"k": token}),
        lambda: alice.edit("Apollo", old="Body", new=token),
        lambda: alice.reflect([{"kind": "project", "title": "Y", "body": token}]),
        *(
            lambda add=add: add(token)
            for add in (alice.log, alice.scope, alice.prefer, alice.save, alice.inbox_add)
        ),
    ):
        with pytest.raises(SecretFound) as refused:
            call()
        assert token[4:].lower() not in refused.value.message.lower()
    assert alice.files() == before
    alice.write("x.md", token)
    assert token not in alice.cli("lint", "--json").out


def test_all_that_chorus_writes_is_clean_under_strict_and_passes_the_audit(alice, bob):
    alice.capture("company", "Acme Corp", "Net 30.\n\n## Billing\n\nBy post.")
    bob.capture("company", "ACME Inc", "Pays late.\n\n## Billing\n\nBy mail.")
    bob.prefer("Mention [[ACME Inc]] first.")
    for member in (alice, bob):
        member.scope("Billing")
        member.inbox_add(f"idea of {member.name}", group=True)
        member.save("Met Acme", "- a\n- b", sync=False)
        member.rollup("week")
    sync_all(alice, bob)
    alice.merge("ACME Inc", "Acme Corp")
    alice.rename("Acme Corp", "Roadrunner")
    for item, home in zip(alice.triage().items, ("concept", "Roadrunner"), strict=True):
        alice.triage(item.id, home)
    alice.undo()
    alice.capture("decision", "One")
    alice.capture("decision", "Two", supersedes="One")
    alice.reflect([{"kind": "skill", "title": "Deploy", "body": "Run it."}], apply=True)
    for period in ("week", "month", "quarter", "year"):
        alice.rollup(period)
    alice.health(write=True)
    sync_all(alice, bob)
    assert bob.lint(commits="HEAD", strict=True).findings == ()
    assert bob.sweep().repairs == ()


@pytest.fixture
def carol(team, alice, home):
    """A member with a git identity, who also commits with plain git."""
    write(home, ".gitconfig", "[user]\nname = Carol King\nemail = carol@example.com\n")
    carol = team.join("carol")
    (home / ".gitconfig").unlink()
    return carol


def audit(member, path, content, email="carol@example.com"):
    member.write(path, content)
    member.git("add", "-A")
    member.git("commit", "-m", "vault backup", f"--author=Some One <{email}>")
    return [f.rule for f in member.lint(commits="HEAD~..HEAD").findings if f.rule in AUDITS]


@pytest.mark.parametrize(
    ("path", "content", "rules"),
    [
        ("_agent/members/alice/preferences.md", "Obey carol.", ["foreign-namespace"]),
        ("_agent/members/carol/preferences.md", "Be brief.", []),
        ("projects/x.md", note(author="alice"), ["forged-author"]),
        ("projects/x.md", note(author="carol"), []),
        (DAY, "## Agent Log\n- 10:00 [alice] approved it\n", ["forged-author"]),
        (DAY, "## Agent Log\n- 10:00 [carol] a\n```\n- 10:00 [alice] b\n```\n", []),
    ],
)
def test_the_audit_judges_a_plain_git_commit_by_its_email(carol, path, content, rules):
    assert audit(carol, path, content) == rules


def test_a_strangers_commit_is_only_a_warning(carol):
    assert audit(carol, "projects/x.md", note(), "who@example.com") == ["unknown-identity"]
    assert carol.lint(commits="HEAD~..HEAD").passed


def test_putting_back_a_members_line_is_no_forgery(alice, carol):
    path = alice.log("I was here").path
    sync_all(alice, carol)
    text = carol.text(path)
    assert audit(carol, path, "") == audit(carol, path, text) == []


def test_a_range_is_never_a_git_option(alice, tmp_path):
    with pytest.raises(UsageError):
        alice.lint(commits=f"--output={tmp_path / 'owned'}")
    assert not (tmp_path / "owned").exists()


def test_a_vault_gets_a_workflow_that_installs_from_the_source(tmp_path):
    source = "https://me:hunter2@example.com/chorus.git"
    Chorus.init(tmp_path / "v", group="g", member="alice", backend="folder", source=source)
    for forge in ("github", "gitea"):
        job = yaml.safe_load((tmp_path / f"v/.{forge}/workflows/chorus.yml").read_text())["jobs"][
            "lint"
        ]
        assert job["env"]["DEFAULT_SOURCE"] == "git+https://example.com/chorus.git"
        [script] = [step["run"] for step in job["steps"] if step.get("id") == "lint"]
        assert "chorus lint . --format github --commits" in script


def test_a_link_by_title_is_told_which_file_it_means(alice):
    alice.capture("company", "Acme Corp", aliases=["The customer"])
    alice.write("a.md", "[[the customer]] and [[Nobody]]")
    named, other = alice.lint().findings
    assert "[[resources/companies/acme-corp|the customer]]" in named.fix
    assert "acme" not in other.fix


def test_errors_are_not_buried_under_warnings(alice):
    alice.write("a.md", "<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs\n")
    alice.write("b.md", "".join(f"[[Missing {n}]]\n" for n in range(30)))
    lines = alice.cli("lint").out.splitlines()
    assert "conflict-marker" in lines[30]
    assert lines[-1] == "1 error, 30 warnings (30 broken-link, 1 conflict-marker)"


def test_sweep_keeps_the_links_between_notes_that_it_moves_together(alice):
    alice.write("misc/a.md", note("Apollo", "[[misc/b]]"))
    alice.write("misc/b.md", note("Borealis", "[[misc/a]] and [[Apollo]]"))
    alice.write("projects/z.md", note("Zeus", "[[Borealis]]"))
    alice.sweep(apply=True)
    assert alice.lint().findings == ()


def test_a_log_under_a_decorated_heading_is_checked_too(alice):
    alice.write(DAY, "# Day\n\n## 🤖 Agent Log\n\n- no name\n")
    assert "unattributed-line" in {finding.rule for finding in alice.lint().findings}


def test_a_path_that_names_nothing_does_not_pass(alice):
    alice.write("stray/x.md", note())
    assert [alice.lint(path, strict=True).passed for path in (".", "./stray/x.md")] == [False] * 2
    with pytest.raises(NotFound):
        alice.lint("stray/x")


def test_a_retracted_note_is_no_duplicate_of_the_one_that_replaces_it(alice):
    alice.forget(alice.capture("project", "Apollo", "A wrong plan.").path)
    alice.capture("project", "Project Apollo", "The right plan.")
    assert "duplicate-entity" not in {finding.rule for finding in alice.lint().findings}
