import os
import subprocess
import sys
import zipfile
from pathlib import Path

from chorus_scaffold import ROOT as SCAFFOLD

ROOT = Path(__file__).parent.parent


def test_the_wheel_has_every_seed_and_runs_outside_the_checkout(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    seeds = [f for f in SCAFFOLD.rglob("*") if f.is_file() and f.suffix != ".pyc"]
    packed = tmp_path / "site/chorus_scaffold"
    assert [f for f in seeds if not (packed / f.relative_to(SCAFFOLD)).exists()] == []

    script = (
        "import chorus, chorus_routing; chorus.Chorus.demo('d'); print(chorus_routing.__file__)"
    )
    env = {**os.environ, "PYTHONPATH": str(tmp_path / "site")}
    used = subprocess.check_output([sys.executable, "-c", script], env=env, text=True)
    assert used.startswith(str(tmp_path / "site"))
