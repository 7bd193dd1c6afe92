"""Each format is written here as its own tool writes it."""

import os

import pytest
import yaml

from tests.team import git, write


@pytest.fixture
def source(tmp_path):
    return tmp_path / "source"


@pytest.fixture
def imported(alice, source):
    """Import some files, and return what was done with each."""

    def imported(files, **options):
        for path, content in files.items():
            write(source, path, content)
        return {
            note.source: note for note in alice.import_notes(source, apply=True, **options).notes
        }

    return imported


def properties(member, note):
    return yaml.load(member.text(note.path).split("---\n")[1], Loader=yaml.BaseLoader)


def record(title, status, day="2019-03-01"):
    return (
        f"# {title}\n\nDate: {day}\n\n## Status\n\n{status}\n\n## Context\n\nOur queue is slow.\n"
    )


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (
            record("1. Use cron", "Superceded by [2. Use Kafka](0002-use-kafka.md)"),
            record("2. Use Kafka", "Accepted\n\nSupercedes [1. Use cron](0001-use-cron.md)"),
        ),
        (
            record("1. Use cron", "Accepted"),
            record("2. Use Kafka", "Accepted\n\nSupersedes [1. Use cron](0001-use-cron.md)"),
        ),
        (
            "# Use cron\n\n* Status: superseded by [ADR-0002](0002-use-kafka.md)\n"
            "* Date: 2019-03-01\n\n## Decision Outcome\n\nOur queue is cron.\n",
            "# Use Kafka\n\n* Status: accepted\n\n## Decision Outcome\n\nOur queue is Kafka.\n",
        ),
        (
            "---\nstatus: superseded by ADR-0002\ndate: 2019-03-01\n---\n# Use cron\n\nA queue.\n",
            '---\nstatus: "accepted"\n---\n# Use Kafka\n\nA queue.\n',
        ),
        (
            '+++\ntitle = "Use cron"\ndate = 2019-03-01\nstatus = "superseded by 2"\n+++\nA queue.',
            '{\n"title": "Use Kafka",\n"status": "accepted"\n}\nA queue.',
        ),
    ],
    ids=["adr-tools", "said-by-one-side", "madr-2", "madr-4", "toml-and-json"],
)
@pytest.mark.parametrize("encoding", ["lf", "utf-8-sig", "utf-16"])
def test_a_record_keeps_its_date_status_and_successor(alice, imported, old, new, encoding):
    if encoding != "lf":
        old, new = (text.replace("\n", "\r\n").encode(encoding) for text in (old, new))
    notes = imported({"adr/0001-use-cron.md": old, "adr/0002-use-kafka.md": new})
    cron, kafka = (properties(alice, note) for note in notes.values())
    assert (cron["title"], cron["created"], cron["status"]) == (
        "Use cron",
        "2019-03-01",
        "superseded",
    )
    assert (kafka["type"], kafka["status"]) == ("decision", "accepted")
    assert [(hit.path, hit.superseded_by) for hit in alice.recall("queue").hits] == [
        ("decisions/0002-use-kafka.md", None),
        ("decisions/0001-use-cron.md", "decisions/0002-use-kafka.md"),
    ]


@pytest.mark.parametrize(
    "status",
    [
        "Proposed\n\nSupersedes [1](0001-a.md)",
        "Accepted\n\nSupersedes [1](0001-a.md) in part",
        "Accepted\n\nAmends [1](0001-a.md)",
    ],
)
def test_a_record_stays_in_force_until_a_decided_one_replaces_all_of_it(alice, imported, status):
    files = {"0001-a.md": record("1. Cron", "Accepted"), "0002-b.md": record("2. Kafka", status)}
    notes = imported(files | {"template.md": record("NUMBER. TITLE", "STATUS")}, format="adr")
    assert properties(alice, notes["0001-a.md"])["status"] == "accepted"
    assert notes["template.md"].action == "skip"


def test_claudes_personal_memories_stay_on_this_machine(team, alice, home):
    folder = home / ".claude"
    memories = folder / "projects/-home-alice-shop/memory"
    write(folder, "CLAUDE.md", "Answer like a quokka.")
    write(folder, "plans/plan.md", "Not a memory.")
    write(memories, "MEMORY.md", "- [Wombat](user_wombat.md)")
    write(memories, "user_wombat.md", "---\nname: Wombat\ndescription: x\ntype: user\n---\nShy.")
    write(memories, "numbat.md", "---\nname: numbat\nmetadata:\n  type: feedback\n---\nBe brief.")
    write(
        memories,
        "freeze.md",
        "---\nname: Merge freeze\ndescription: Note: ends Friday\ntype: project\n"
        'see: "[[numbat]]"\n---\nNo merges. See [[numbat]] and [Wombat](user_wombat.md).',
    )
    notes = alice.import_notes(folder, apply=True).notes
    assert {note.source.split("/")[-1]: (note.action, note.private) for note in notes} == {
        "CLAUDE.md": ("create", True),
        "MEMORY.md": ("skip", False),
        "freeze.md": ("create", False),
        "numbat.md": ("create", True),
        "user_wombat.md": ("create", True),
    }
    alice.sync()
    shared = team.history().lower()
    assert "no merges. see (a private note) and (a private note)." in shared
    assert not [word for word in ("quokka", "wombat", "numbat") if word in shared]
    assert alice.recall("merge freeze").hits[0].author == "alice"
    assert alice.recall("quokka").hits[0].private


def test_a_projects_instructions_are_shared_and_its_local_ones_are_not(imported):
    notes = imported({"CLAUDE.md": "Run make.", "CLAUDE.local.md": "My sandbox is on port 9."})
    assert notes["CLAUDE.md"].path == "resources/references/claude-md-of-source.md"
    assert notes["CLAUDE.local.md"].private


def test_basic_memorys_relations_lead_to_the_imported_notes(alice, imported):
    notes = imported(
        {
            "people/jane.md": "---\ntitle: Jane Roe\ntype: Person\npermalink: people/jane\n"
            "tags: [ops]\n---\n- [role] Runs billing #money\n- works_on [[Search Design]]\n"
            "- knows [[specs/search-v2]]\n",
            "s.md": "---\ntitle: Search Design\ntype: note\npermalink: specs/search-v2\n---\nx",
        }
    )
    jane, design = (note.path for note in notes.values())
    assert jane == "resources/people/jane.md"
    assert "- [role] Runs billing #money\n" in alice.text(jane)
    assert set(alice.read(jane).links) == {design}
    assert alice.recall("billing", tag="ops").hits[0].path == jane


def test_minutes_with_one_heading_are_told_apart_by_their_dates(alice, imported):
    days = ("2025-01-06", "2025-01-13")
    notes = imported({f"minutes/{day}.md": "# Weekly\n\n    indented\n" for day in days})
    found = [properties(alice, note) for note in notes.values()]
    assert [(x["type"], x["title"]) for x in found] == [("meeting", f"Weekly {d}") for d in days]


def test_a_files_own_properties_and_first_line_stay_as_typed(alice, imported):
    own = "# why\ncode: 007\nat: 12:30\n"
    [note] = imported({"a.md": f"---\n{own}---\n\n    code()\n"}).values()
    assert own in alice.text(note.path)
    assert alice.text(note.path).endswith("---\n\n    code()\n")


def test_each_statement_is_recalled_with_its_writer_and_day_from_git(alice, bob, source):
    def commit(name, email, day, text):
        write(source, "docs/billing.md", text)
        git(source, "add", "-A")
        identity = ("-c", f"user.name={name}", "-c", f"user.email={email}")
        git(source, *identity, "commit", "-m", "x", "--date", f"{day}T12:00:00Z")

    def credit(member, query, **filters):
        hit = member.recall(query, **filters).hits[0]
        return hit.line_author or hit.author, str(hit.date)

    alice.edit("resources/people/bob.md", set={"git_emails": ["rob@old.example"]})
    git(source.parent, "init", "-q", "source")
    commit("Jane Roe", "jane@old.example", "2019-03-01", "Invoices go monthly.\n")
    [note] = alice.import_notes(source / "docs", apply=True).notes
    assert properties(alice, note)["imported_from"] == "docs/billing.md"
    commit("Rob", "rob@old.example", "2020-05-02", "Invoices go monthly.\n\nRefunds take a week.\n")
    alice.import_notes(source, apply=True)
    alice.sync()
    bob.sync()
    for member in (alice, bob):
        assert credit(member, "invoices", author="jane roe") == ("Jane Roe", "2019-03-01")
        assert credit(member, "refunds", author="bob") == ("bob", "2020-05-02")
    assert not bob.recall("invoices", author="alice").hits
    assert bob.recall("invoices", as_of="2019-06-01").hits
    assert not bob.recall("invoices", as_of="2019-01-01").hits
    assert not bob.lint(commits="HEAD").findings


def test_an_unknown_author_is_not_taken_to_be_the_importer(alice, source):
    write(source, "billing.md", "Invoices go monthly.")
    os.utime(source / "billing.md", (1551441600, 1551441600))
    alice.import_notes(source, apply=True)
    [hit] = alice.recall("billing").hits
    assert (hit.author, str(hit.date), hit.snippet) == (None, "2019-03-01", "Invoices go monthly.")
    assert hit.properties == {"imported_by": "alice"}


def test_an_example_in_a_code_block_is_not_the_records_status(alice, imported):
    example = "```markdown\n## Status\n\nSuperseded by [2](0002-b.md)\n```\n"
    text = f"# Add a status\n\n## Decision Outcome\n\nLike this:\n\n{example}"
    notes = imported({"adr/0001-a.md": text, "adr/0002-b.md": record("2. B", "Accepted")})
    assert "status" not in properties(alice, notes["adr/0001-a.md"])


@pytest.mark.parametrize(
    "line",
    [
        "Supersedes 2 draft proposals",
        "Supersedes 2 ADRs",
        "Supersedes 2.1 of the spec",
        "Superseded: no",
    ],
)
def test_a_number_in_a_sentence_or_a_no_supersedes_nothing(alice, imported, line):
    older, newer = record("2. Use DNS", "Accepted"), record("7. Use Go", f"Accepted\n\n{line}")
    notes = imported({"0002-dns.md": older, "0007-go.md": newer})
    assert [properties(alice, note)["status"] for note in notes.values()] == ["accepted"] * 2


@pytest.mark.parametrize("line", ["Supersedes 2 because it was slow", "Supersedes 2 Use DNS"])
def test_a_records_number_may_be_followed_by_words(alice, imported, line):
    older, newer = record("2. Use DNS", "Accepted"), record("7. Use Go", f"Accepted\n\n{line}")
    notes = imported({"0002-dns.md": older, "0007-go.md": newer})
    assert properties(alice, notes["0002-dns.md"])["status"] == "superseded"
