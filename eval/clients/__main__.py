"""Run a session in each real client, from an empty home, against a scripted model. Linux only.

    npm install --prefix FOLDER @anthropic-ai/claude-code @openai/codex @google/gemini-cli
    python -m eval.clients FOLDER/node_modules/.bin [--only NAME ...] [--keep FOLDER]

The remote takes three seconds over a push, so the client has gone before the last one is through.
Only the plugin's run uses the network, for pip.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from eval.clients.drivers import DECISION, DRIVERS, NEXT_STEP, PROMPT
from eval.clients.site import (
    ABOUT_THE_FILE,
    PROJECT_STATE,
    WARNING,
    Site,
    processes_with_home,
    wait_until,
)


def run(name, folder, clients):
    """Return whether each check has passed."""
    site = Site(folder, clients, bob_has_chorus=name != "claude-plugin")
    try:
        own_checks = DRIVERS[name](site)
        has_ended = wait_until(lambda: not processes_with_home(site.bob.home), 60)
    finally:
        site.model.shutdown()
        (folder / "requests.jsonl").write_text("\n".join(site.model.told()), encoding="utf-8")
    told = [text for text in site.model.told() if PROMPT in text and '"tools"' in text]
    first, later = "".join(told[:1]), "".join(told[1:])
    return {
        "loaded the project": "You work for bob" in first and PROJECT_STATE in first,
        "was given a memory with the prompt": WARNING in first,
        "was given a memory with a file": ABOUT_THE_FILE not in first and ABOUT_THE_FILE in later,
        **own_checks,
        "left no process": has_ended,
        "the capture reached Alice": site.alice_finds(DECISION),
        "the last save reached Alice": site.alice_finds(NEXT_STEP),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("clients", type=Path, help="the folder that has claude, codex and gemini")
    parser.add_argument("--only", nargs="+", choices=DRIVERS, default=list(DRIVERS))
    parser.add_argument("--keep", type=Path, help="a new folder for the homes and the requests")
    options = parser.parse_args()
    outcomes = []
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.only:
            folder = Path(options.keep or scratch, name).resolve()
            for check, has_passed in run(name, folder, options.clients.absolute()).items():
                print(f"{'ok  ' if has_passed else 'FAIL'} {name}: {check}", flush=True)
                outcomes.append(has_passed)
    return 0 if all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
