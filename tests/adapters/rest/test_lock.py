import json
import time
from email.utils import formatdate

import pytest

from chorus.errors import Locked
from tests.team import write

LOCKS = "_agent/locks"


@pytest.mark.parametrize("text", ["", '{"owner": "bob", "time": 9e99, "number": 1}'])
def test_a_damaged_claim_lapses_although_each_wait_is_shorter_than_the_ttl(server, on, text):
    write(server.root, f"{LOCKS}/bob.lock", text)
    with pytest.raises(Locked, match="bob"):
        on("alice", timeout=1).log("x")
    server.date = lambda: formatdate(time.time() + 100, usegmt=True)
    assert on("alice", timeout=1).log("x").changed


def test_a_note_among_the_locks_is_no_claim(server, on):
    write(server.root, f"{LOCKS}/README.md", "Leave these alone.")
    assert on("alice", timeout=1).log("x").changed
    assert (server.root / LOCKS / "README.md").read_text() == "Leave these alone."


def test_a_holder_read_in_the_middle_of_renewing_is_not_overtaken(server, on):
    whole, reads = json.dumps({"owner": "bob", "time": time.time(), "number": 5}), []

    def tear_the_first_read(method, path):
        if path.endswith("/bob.lock"):
            write(server.root, f"{LOCKS}/bob.lock", whole if reads else "")
            reads.append(method)

    write(server.root, f"{LOCKS}/bob.lock", whole)
    server.fault = tear_the_first_read
    with pytest.raises(Locked, match="bob"):
        on("alice", timeout=1).log("x")


def test_a_replays_claim_carries_the_servers_time_and_not_this_machines(server, on):
    with server.outage():
        on("alice").log("x")
    server.date = lambda: formatdate(time.time() + 3600, usegmt=True)
    times = []
    server.fault = lambda method, path: times.extend(
        json.loads(file.read_bytes())["time"] for file in server.root.glob(f"{LOCKS}/*")
    )
    on("alice").sync()
    assert min(times) > time.time() + 3000
