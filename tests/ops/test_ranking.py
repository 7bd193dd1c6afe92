"""Ranking on a small, model-labelled set. Each question needs one signal to get its note first."""

import pytest

from chorus import Chorus
from tests.team import write

FILLER = "The team met and went through the usual list of things for the week. "
CHATTER = "\n\n".join([FILLER * 2] * 6)

NOTES = {
    **{f"Standup {name}.md": f"The service team saw the service of {name}." for name in "ABCDEF"},
    "Bird report.md": "A kestrel nests on the roof of the office.",
    "Service review.md": "The service team reviewed the service, and the team liked the service.",
    "Long notes.md": f"The printer is a new printer.\n\n{CHATTER}\n\nThe lease ends.",
    "Office costs.md": f"{CHATTER}\n\nThe printer lease runs for three years.\n\n{FILLER * 3}",
    "Almanac.md": f"{CHATTER}\n\nSomebody brought a samovar.\n\n{CHATTER}",
    "Kitchen.md": "Somebody brought a samovar.",
    "Backups.md": "They run at night, and are kept for a month.",
    "Audit.md": "They asked about backups, and are kept informed.",
    "Chores.md": "---\ntags: [gardening]\n---\nWater the ferns.",
    "Hiring.md": "---\nstatus: superseded\nsuperseded_by: '[[Headcount]]'\n---\nHire welders.",
    "Headcount.md": "We take on two apprentices.",
    "Vendors.md": f"{FILLER} Our caterer is Luigi.",
    "Templates/Vendor.md": "Our caterer is {{name}}.",
    "Retro one.md": "Priya: We should drop the pager.\nOmar: Lunch was fine.",
    "Retro two.md": "Omar: We should keep the pager.\nPriya: Lunch was fine.",
    "Outage north.md": "---\ndate: 2026-02-10\n---\nThe generator failed.",
    "Outage south.md": "---\ndate: 2026-05-12\n---\nThe generator failed.",
    "Alpha site.md": "The warehouse has a forklift.",
    "Beta site.md": "The warehouse has a forklift.",
    "Sites.md": "See [[Beta site]].",
    "Lease.md": "Der Mietvertrag läuft bis Ende März.",
    "Contracts.md": "The invoice is signed.",
    "Billing.md": "The invoicing is signed, and the invoices are sent.",
}

QUESTIONS = {
    "a rare word outweighs common ones": ("service team kestrel", "Bird report.md"),
    "words that stand together": ("printer lease", "Office costs.md"),
    "a short note over a long one": ("samovar", "Kitchen.md"),
    "a word in the title": ("how long are backups kept?", "Backups.md"),
    "a tag": ("gardening", "Chores.md"),
    "the successor": ("do we hire welders?", "Headcount.md"),
    "no template": ("who is our caterer?", "Vendors.md"),
    "who spoke": ("What did Omar say about the pager?", "Retro two.md"),
    "who else spoke": ("What did Priya say about the pager?", "Retro one.md"),
    "a period": ("generator failure in February 2026", "Outage north.md"),
    "the fresher of two": ("generator", "Outage south.md"),
    "the one that is linked to": ("forklift", "Beta site.md"),
    "part of a compound": ("Wann endet der Vertrag?", "Lease.md"),
    "a word said more often": ("invoices", "Billing.md"),
    "a slip": ("kestrle", "Bird report.md"),
}


@pytest.fixture
def memory(tmp_path, monkeypatch):
    monkeypatch.setenv("CHORUS_SEMANTIC", "off")
    for path, text in NOTES.items():
        write(tmp_path, path, text)
    settings = {"member": "alice", "backend": "folder"}
    Chorus.init(tmp_path, group="acme", yes=True, **settings)
    return Chorus.open(tmp_path, today="2026-06-01", **settings)


def test_every_question_gets_its_note_first(memory):
    first = {
        name: memory.recall(question).hits[0].path for name, (question, _) in QUESTIONS.items()
    }
    assert first == {name: path for name, (_, path) in QUESTIONS.items()}
