"""How many small, wrong changes to the core the tests notice. It needs pytest-cov.

    python -m eval.mutants FOLDER [--count 200] [--seed 1] [--seconds 20]

The first run copies the checkout's last commit to FOLDER and runs all tests there, to learn which
reach each line. Each mutant then meets the tests that reach it, for at most `--seconds` of their
usual time, so the share that dies is a lower bound. A later run takes over today's tests, tries
the survivors again, and adds the test files that have changed to those that meet them.
"""

import argparse
import ast
import json
import os
import random
import shutil
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from queue import Queue
from typing import NamedTuple
from xml.etree import ElementTree

import coverage

CHECKOUT = Path(__file__).parent.parent
AREAS = {
    "merge": ["chorus/model/merge/**/*.py"],
    "guards": [
        "chorus/vault/guards.py",
        "chorus/vault/privacy.py",
        "chorus/vault/writing.py",
        "chorus/model/credentials/*.py",
        "adapters/chorus_adapters/git/clone/hold_back.py",
    ],
    "sync": ["adapters/chorus_adapters/git/sync/**/*.py"],
    "ranking": ["chorus/model/search/ranking.py", "chorus/model/search/evidence.py"],
    "gate": ["chorus/vault/gate.py", "chorus/model/entities/*.py"],
}
PAIRS = [
    (ast.Eq, ast.NotEq), (ast.Lt, ast.GtE), (ast.Gt, ast.LtE), (ast.In, ast.NotIn),
    (ast.Is, ast.IsNot), (ast.And, ast.Or), (ast.Add, ast.Sub), (ast.Mult, ast.Div),
    (ast.BitAnd, ast.BitOr),
]  # fmt: skip
OPPOSITE = dict(PAIRS) | {second: first for first, second in PAIRS}


class Mutant(NamedTuple):
    area: str
    path: str
    line: int
    span: tuple[int, int]  # of bytes in the file
    new: str


def changes_of(node):
    """Each part of the node that can be made wrong, with what takes its place."""
    match node:
        case ast.Compare(ops=[op]) if type(op) in OPPOSITE:
            yield node, ast.Compare(node.left, [OPPOSITE[type(op)]()], node.comparators)
        case ast.BoolOp():
            yield node, ast.BoolOp(OPPOSITE[type(node.op)](), node.values)
        case ast.BinOp(op=op) if type(op) in OPPOSITE:
            yield node, ast.BinOp(node.left, OPPOSITE[type(op)](), node.right)
        case ast.UnaryOp(op=ast.Not()):
            yield node, node.operand
        case ast.Constant(value=bool()):
            yield node, ast.Constant(not node.value)
        case ast.Constant(value=int() | float()):
            yield node, ast.Constant(node.value + 1)
        case ast.If() | ast.IfExp():
            yield node.test, ast.UnaryOp(ast.Not(), node.test)
        case ast.Expr(value=ast.Call()) | ast.Raise() | ast.AugAssign():
            yield node, ast.Constant(None)


def running_parts(node, is_running=False):
    """The nodes in functions' bodies, apart from annotations and the words of messages."""
    for field, value in ast.iter_fields(node):
        runs = is_running or (isinstance(node, ast.FunctionDef) and field == "body")
        for child in value if isinstance(value, list) else [value]:
            is_code = isinstance(child, ast.AST) and not isinstance(child, ast.JoinedStr)
            if is_code and field not in ("annotation", "returns"):
                yield from [child] if runs else []
                yield from running_parts(child, runs)


def mutants_of(root, area, file):
    source = file.read_bytes()
    starts = [0]
    for line in source.split(b"\n"):
        starts.append(starts[-1] + len(line) + 1)
    for node in running_parts(ast.parse(source)):
        for old, new in changes_of(node):
            start = starts[old.lineno - 1] + old.col_offset
            end = starts[old.end_lineno - 1] + old.end_col_offset
            path = file.relative_to(root).as_posix()
            yield Mutant(area, path, old.lineno, (start, end), f"({ast.unparse(new)})")


def sample(root, count, seed):
    """As many mutants from each area, drawn at random."""
    chance = random.Random(seed)
    for area, patterns in AREAS.items():
        files = sorted(file for pattern in patterns for file in root.glob(pattern))
        mutants = [mutant for file in files for mutant in mutants_of(root, area, file)]
        yield from chance.sample(mutants, count // len(AREAS))


def pytest(root, *words, **options):
    folders = [root / each for each in ("", "adapters", "routing", "scaffold")]
    variables = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, folders))}
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", *words]
    return subprocess.run(command, cwd=root, env=variables, **options).returncode


def prepare(root):
    subprocess.run(["git", "clone", "-q", CHECKOUT, root], check=True)
    measured = [f"--cov={folder}" for folder in ("chorus", "adapters")]
    report = ["--cov-context=test", "--cov-report=", "--junitxml=times.xml", "--tb=short"]
    pytest(root, "-n", "auto", *measured, *report)


def usual_seconds(root):
    """The time of each test that passed."""
    cases = ElementTree.parse(root / "times.xml").iter("testcase")
    return {
        f"{case.get('classname').replace('.', '/')}.py::{case.get('name')}": float(case.get("time"))
        for case in cases
        if not len(case)
    }


def tests_for(mutant, root, seconds, budget):
    """The quickest tests that reach the line, taking turns between test files."""
    data = coverage.CoverageData(root / ".coverage")
    data.read()
    by_line = data.contexts_by_lineno(str(root / mutant.path))
    reaching = {context.rpartition("|")[0] for context in by_line.get(mutant.line, ())}
    spent_in_file, turns = Counter(), {}
    for test in sorted(reaching & seconds.keys(), key=lambda test: (seconds[test], test)):
        file = test.partition("::")[0]
        spent_in_file[file] += seconds[test]
        turns[test] = spent_in_file[file]
    chosen = []
    for test in sorted(turns, key=turns.get):
        if budget > 0:
            chosen.append(test)
            budget -= seconds[test]
    return chosen


def dies(mutant, root, tests, limit):
    file = root / mutant.path
    source, (start, end) = file.read_bytes(), mutant.span
    file.write_bytes(source[:start] + mutant.new.encode() + source[end:])
    cached = file.parent / "__pycache__"
    try:
        shutil.rmtree(cached, ignore_errors=True)
        status = pytest(root, "-x", *tests, capture_output=True, timeout=limit) if tests else 0
    except subprocess.TimeoutExpired:
        status = 1
    finally:
        file.write_bytes(source)
        shutil.rmtree(cached, ignore_errors=True)
    if status not in (0, 1, 2):  # 2 is for a mutant with which a test cannot even be imported.
        sys.exit(f"pytest did not run the tests of {mutant}: status {status}")
    return status != 0


def copy_with_todays_tests(root, copy):
    shutil.rmtree(copy, ignore_errors=True)
    shutil.copytree(root, copy, ignore=shutil.ignore_patterns(".git", ".coverage"))
    shutil.copytree(CHECKOUT / "tests", copy / "tests", dirs_exist_ok=True)
    return copy


def changed_tests(root):
    files = (file.relative_to(CHECKOUT) for file in CHECKOUT.glob("tests/**/test_*.py"))
    return [
        str(file)
        for file in files
        if not (root / file).exists()
        or (root / file).read_bytes() != (CHECKOUT / file).read_bytes()
    ]


def read_options():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--seconds", type=float, default=20)
    return parser.parse_args()


def main():
    options = read_options()
    folder = options.folder.resolve()
    root, record = folder / "checkout", folder / f"dead-{options.seed}.json"
    if not root.exists():
        prepare(root)
    seconds, changed = usual_seconds(root), changed_tests(root)
    copies = Queue()
    for number in range(os.cpu_count()):
        copies.put(copy_with_todays_tests(root, folder / f"copy-{number}"))
    if changed and pytest(folder / "copy-0", *changed):
        sys.exit("The changed tests fail with no mutant.")
    dead = set(json.loads(record.read_text())) if record.exists() else set()
    mutants = list(sample(root, options.count, options.seed))

    def meet(mutant):
        tests = [*changed, *tests_for(mutant, root, seconds, options.seconds)]
        copy = copies.get()
        try:
            return dies(mutant, copy, tests, limit=120 + 10 * options.seconds)
        finally:
            copies.put(copy)

    alive = [mutant for mutant in mutants if repr(mutant) not in dead]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for mutant, is_dead in zip(alive, pool.map(meet, alive), strict=True):
            if is_dead:
                dead.add(repr(mutant))
                record.write_text(json.dumps(sorted(dead)))
            else:
                print(f"{mutant.path}:{mutant.line}: {mutant.new[:150]}", flush=True)
    for area, count in Counter(m.area for m in mutants if repr(m) in dead).items():
        print(f"{area}: {count} of {options.count // len(AREAS)} died")


if __name__ == "__main__":
    main()
