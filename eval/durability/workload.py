"""The seeded plan of who does what. Every system under test is given the same one."""

import random
import re
from typing import NamedTuple

# Each line that a step writes holds one token, which the checker looks for.
TOKEN = re.compile(r"tk\d+x")
# Each name, title and line under `private/` holds one of these, which must never be shared.
PRIVATE_TOKEN = re.compile(r"pv\d+x")
FIRST_OWNER = "tk0x"
PROJECTS = ("apollo", "borealis", "calypso")
GROUP_INBOX = "inbox/captures/group.md"

WRITES = {
    "log": 26,
    "append": 14,
    "block": 6,  # a fenced block of several lines
    "capture": 10,
    "meet": 4,  # a note that other members create at about the same time
    "inbox": 12,
    "triage": 7,  # by hand: removes an inbox item
    "scope": 5,
    "save": 3,
    "tag": 4,
    "reassign": 3,  # changes the one line of a project that everybody changes
    "type": 6,  # by hand: adds a paragraph
}
BY_HAND = {"triage", "type"}
PHONES = ("member1_phone", "member2_phone")  # only plain git runs on these
SHALLOW = "member2_shallow"  # a clone of depth 1
RETURNING = "traveller"  # writes offline for the first half of the run
_BACKLOG_WRITES = ("log", "append", "capture", "inbox")
_STEPS_PER_MEETING = 40
_OFFLINE_SHARE = 0.1


class Sizes(NamedTuple):
    members: int = 24
    operations: int = 2000  # writes; syncs come on top
    kills: int = 200
    syncs: int = 300
    plain_syncs: int = 0  # commit, pull and push by plain git, as Obsidian Git does
    phone_syncs: int = 40  # a line typed on a phone, whose merge drops the other side on a conflict
    old_copies: int = 30  # an editor saves a copy from before a sync, with a new line
    private_writes: int = 40
    undos: int = 10  # in the shallow clone
    backlog: int = 500  # writes of the member who is offline


class Step(NamedTuple):
    machine: str
    kind: str
    number: int = 0
    project: str = PROJECTS[0]
    offline: bool = False
    kill: bool = False
    target: str = ""  # the token that the step replaces or removes, chosen when it runs

    @property
    def member(self) -> str:
        return self.machine.partition("_")[0]

    @property
    def token(self) -> str:
        return f"tk{self.number}x"

    @property
    def note(self) -> str:
        return GROUP_INBOX if self.kind in ("inbox", "triage") else project_path(self.project)

    @property
    def title(self) -> str:
        shared = self.kind == "meet"
        return f"topic-{self.number // _STEPS_PER_MEETING}" if shared else f"finding-{self.number}"

    @property
    def text(self) -> str:
        if self.kind == "block":
            return f"ran this:\n\n```sh\necho {self.token}\n```"
        return f"noted {self.token} today"


def project_path(name: str) -> str:
    return f"projects/{name}.md"


def machines(members: int) -> list[str]:
    """The machines that work all the time. The first member has two."""
    return [*(f"member{n}" for n in range(1, members + 1)), "member1_laptop", SHALLOW]


def plan(seed: int, sizes: Sizes) -> list[Step]:
    dice = random.Random(seed)
    kinds = dice.choices(list(WRITES), list(WRITES.values()), k=sizes.operations)
    kinds += ["sync"] * sizes.syncs + ["plain_sync"] * sizes.plain_syncs
    kinds += ["phone"] * sizes.phone_syncs + ["old_copy"] * sizes.old_copies
    kinds += ["private"] * sizes.private_writes + ["undo"] * sizes.undos
    dice.shuffle(kinds)
    syncs = [at for at, kind in enumerate(kinds) if kind == "sync"]
    writes = [at for at, kind in enumerate(kinds) if kind in WRITES and kind not in BY_HAND]
    killed = {*dice.sample(syncs, sizes.kills // 2), *dice.sample(writes, (sizes.kills + 1) // 2)}
    names = {"phone": PHONES, "undo": [SHALLOW]}
    steps = [
        Step(
            dice.choice(names.get(kind) or machines(sizes.members)),
            kind,
            at + 1,
            dice.choice(PROJECTS),
            offline=dice.random() < _OFFLINE_SHARE and kind == "sync",
            kill=at in killed,
        )
        for at, kind in enumerate(kinds)
    ]
    return _with_backlog(steps, sizes.backlog, dice)


def _with_backlog(steps: list[Step], count: int, dice: random.Random) -> list[Step]:
    """One member writes through the first half, and syncs once while the others go on."""
    if not count:
        return steps
    half = len(steps) // 2
    first_half = steps[:half]
    for number in range(len(steps) + 1, len(steps) + count + 1):
        write = Step(RETURNING, dice.choice(_BACKLOG_WRITES), number, dice.choice(PROJECTS))
        first_half.insert(dice.randrange(len(first_half) + 1), write)
    return [*first_half, Step(RETURNING, "sync"), *steps[half:]]
