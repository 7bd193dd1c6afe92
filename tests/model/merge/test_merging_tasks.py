"""Two members who tick or assign one task, in a note, a log and a list."""

import pytest

from tests.model.merge.test_merging_bodies import merge
from tests.model.merge.test_merging_structure import either_way, settled

pytestmark = [
    pytest.mark.parametrize("style", ["note", "log", "list"]),
    pytest.mark.parametrize("stamp", ["", "2026-01-01 [al] "]),
]
MONDAY, TUESDAY = "✅ 2026-01-05", "✅ 2026-01-06"


def notes(stamp, *tasks):
    """Each task is given as its checkbox's character and its text."""
    return [f"- [{task[0]}] {stamp}{task[1:]}\n- [ ] Rest\n" for task in tasks]


@pytest.mark.parametrize(
    "tasks",
    [
        (" Pay", f"xPay {MONDAY}", f"xPay {TUESDAY}", f"xPay {MONDAY}"),
        (" Pay", "xPay", f"xPay {TUESDAY}", f"xPay {TUESDAY}"),
        (" Pay", f"xPay {MONDAY}", " Pay @bo", f"xPay @bo {MONDAY}"),
        (" Pay", "xPay", " Bo: Pay", "xBo: Pay"),
        (" @al pay it", "x@al pay it", " @bo pay it", "x@bo pay it"),
        (" Pay @al (soon)", f"xPay @al (soon) {MONDAY}", " Pay @bo (soon)", None),
        (" Pay [assignee:: al]", "xPay [assignee:: al]", " Pay [assignee:: bo]", None),
        (" Pay\n  it", f"xPay {MONDAY}\n  it", f"xPay {TUESDAY}\n  it", f"xPay {MONDAY}\n  it"),
        (" Pay @al\n  it", f"xPay @al {MONDAY}\n  it", " Pay @bo\n  it", None),
    ],
)
def test_a_tick_merges_with_a_tick_and_with_a_new_assignee(tasks, stamp, style):
    *sides, merged = tasks
    merged = merged or sides[1].replace("al", "bo")
    assert either_way(*notes(stamp, *sides), style) == notes(stamp, merged)[0]


def test_a_task_that_both_ticked_stands_once_with_both_replies(stamp, style):
    alices, bobs = "\n  - 2026-01-05 [alice] Paid", "\n  - 2026-01-06 [bob] Paid, too"
    sides = notes(stamp, " Pay", f"xPay {MONDAY}{alices}", f"xPay {TUESDAY}{bobs}")
    assert [merge(*sides, style)] == notes(stamp, f"xPay {MONDAY}{alices}{bobs}")


@pytest.mark.parametrize(
    "tasks",
    [
        (" Pay it", " Pay it @bo", " Pay it @cy"),
        (" Pay it @al", " Pay it @bo", " Pay it @cy"),
        (" Pay it", " Pay it [assignee:: bo]", " Pay it [assignee:: cy]"),
        (" Pay it", " Pay it [assignee:: bo]", " Pay it @cy"),
        (" Pay it", " Bo: Pay it", " Pay it @cy"),
        (" Pay it", " @bo Pay it", " Pay it @cy"),
        (" Al: pay it", " Bo: pay it", " Cy: pay it"),
        # The name may as well be a customer's, and the task another one.
        (" Acme: send the bill", " Apex: send the bill", "xAcme: send the bill"),
    ],
)
def test_two_assignees_are_a_conflict(tasks, stamp, style):
    base, *sides = notes(stamp, *tasks)
    assert list(settled(merge(base, *sides, style))) == sides
