"""Both sides move, sort, nest, pad, tick, add and delete. markdown-it-py judges the merge."""

from random import Random

import pytest

from eval.merge_quality.trial import Trial

WORDS = "budget client draft export feature invoice launch meeting office partner report server"


def generated_note(dice, sections):
    """Sections of prose, nested tasks, steps and tables. Some lines repeat, as from a template."""
    numbers = iter(range(10_000))

    def words(count):
        return f"{' '.join(dice.sample(WORDS.split(), count))} n{next(numbers)}"

    def tasks():
        items = [f"- [ ] {words(3)}\n" + f"  - {words(2)}\n" * dice.randint(0, 1) for _ in range(3)]
        return "".join(items) + "- [ ] send invoice\n"

    shapes = [
        tasks,
        lambda: f"{words(6)}\n{words(5)}.\n",
        lambda: "Steps:\n\n" + "".join(f"{n}. {words(3)}\n" for n in (1, 2, 3)),
        lambda: "|Who|State|\n|-|-|\n" + "".join(f"|{words(1)}|open|\n" for _ in range(3)),
        lambda: f"> [!note] {words(2)}\n> {words(5)}\n",
        lambda: f"```sh\n{words(3)}\n```\n",
    ]
    blocks = ["# Title\n"]
    for _ in range(sections):
        blocks.append(f"## About {words(2)}\n")
        blocks += [shape() for shape in dice.sample(shapes, 2)]
        blocks += ["### Next\n", tasks()] * dice.randint(0, 1)
    return "\n".join(blocks)


def trial(seed, sections=3):
    return Trial(generated_note(Random(seed), sections), str(seed))


@pytest.mark.parametrize(("sections", "seeds"), [(3, range(150)), (25, range(150, 165))])
def test_each_block_ends_up_once_under_its_parent_or_in_a_conflict(sections, seeds, tmp_path):
    conflicts = gits_conflicts = 0
    for seed in seeds:
        case = trial(seed, sections)
        ours, gits = case.by_chorus(), case.by_git(tmp_path)
        assert (seed, ours.faults) == (seed, [])
        if not gits.has_conflict and not gits.faults:
            assert (seed, ours.text) == (seed, gits.text)
        conflicts += ours.has_conflict
        gits_conflicts += gits.has_conflict
    assert conflicts * 4 <= gits_conflicts


@pytest.mark.parametrize(
    ("fault", "damaged"),
    [
        ("lost", lambda text, line: text.replace(line, "")),
        ("doubled", lambda text, line: text.replace(line, line * 2)),
        ("misplaced", lambda text, line: text.replace(line, "").replace("\n", f"\n{line}", 1)),
    ],
)
def test_the_judge_notices_planted_damage(fault, damaged):
    case = next(each for each in map(trial, range(100)) if each.edits[1] == ["add_item"])
    merged = case.by_chorus().text
    [line] = [line for line in merged.splitlines(keepends=True) if "bob0x" in line]
    assert case.judge.faults(merged) == []
    assert case.judge.faults(damaged(merged, line))[0].startswith(fault)
