"""Members write, edit by hand, go offline and are killed; their clones must still converge.

Among them are two phones, an editor that saves old copies, a shallow clone and private notes.

The seed fixes who does what. Where a kill or an editor's save lands is up to the scheduler.
"""

import re
import sys

import pytest

from eval.durability.checker import Findings
from eval.durability.run import run
from eval.durability.with_chorus import WithChorus
from eval.durability.workload import Sizes

SIZES = Sizes(members=3, operations=70, kills=10, syncs=22, plain_syncs=6)._replace(
    phone_syncs=6, old_copies=5, private_writes=8, undos=2, backlog=15
)


@pytest.mark.skipif(sys.platform == "win32", reason="needs fork and SIGKILL")
def test_clones_converge_on_each_acknowledged_line_exactly_once(tmp_path):
    report = run(WithChorus(), tmp_path, seed=7, sizes=SIZES)

    assert report.errors == []
    assert report.findings == Findings(lost=[], doubled=[], revived=[], torn=[], marked=[])
    assert (report.apart, report.leaked) == ([], [])
    assert report.counts["markers"] == 0
    assert report.counts["kills"] >= SIZES.kills
    assert len(report.ledger.acknowledged) > SIZES.operations
    days = [text for path, text in report.notes.items() if path.startswith("journal/daily/")]
    assert days
    for text in days:
        times = re.findall(r"^- (\d\d:\d\d) ", text, re.MULTILINE)
        assert (text.count("## Agent Log"), times) == (1, sorted(times))
