"""How often a prompt is given the memory that it needs, and how often one that it does not.

    python -m eval.prompt_quality DATA.json.xz [PROMPTS.json ...] [--half tuning|aside] [--model ID]

DATA is a vault as `eval.mixed_vault` reads it. Prompts are {"needs": [{"prompt", "evidence"}],
"idle": [prompt]}, and those of `eval/prompts.json` are always used. They go through the hook, each
in a session of its own. Thresholds were chosen on the even prompts.
"""

import argparse
import itertools
import json
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, nullcontext
from pathlib import Path

from chorus import hooks
from chorus.config import resolve
from chorus.hooks.protocol import Event
from chorus_adapters.embeddings.install import choose_model
from eval import corpus
from eval.mixed_vault import HALVES, open_vault, read_vaults

OWN_PROMPTS = Path(__file__).with_name("prompts.json")
LONG_CHARS = 150
SESSIONS = itertools.count()


def read_prompts(file, half):
    """Each prompt with the notes that it needs, of which an idle one has none."""
    prompts = json.loads(file.read_bytes())
    for each in prompts["needs"][HALVES[half]]:
        evidence = each["evidence"]
        yield each["prompt"], [evidence] if isinstance(evidence, str) else evidence
    for prompt in prompts["idle"][HALVES[half]]:
        yield prompt, []


def added_to(prompt, vault):
    payload = {"session_id": str(next(SESSIONS)), "prompt": prompt, "cwd": str(vault)}
    settings = {"vault": vault, "member": "tester", "backend": "folder"}
    return hooks.answer(Event("UserPromptSubmit", "claude-code", payload), settings).context


@contextmanager
def serving(vault, model, member="tester"):
    """Run the MCP server with a sentence model. The hook needs none of the notes' vectors."""
    config = resolve(vault=vault, member=member)
    choose_model(config.state, model)
    command = [sys.executable, "-m", "chorus", "mcp", "--vault", vault, "--member", member]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as server:
        while server.poll() is None and not list(config.state.glob("model-servers/*")):
            time.sleep(0.2)
        yield


def share(outcomes):
    return f"{sum(outcomes)} of {len(outcomes)} ({sum(outcomes) / (len(outcomes) or 1):.0%})"


def print_row(vault, name, results):
    right = [any(path in added for path in needed) for _, needed, added in results if needed]
    noise = [bool(added) for _, needed, added in results if not needed]
    print(f"| {vault} | {name} | {share(right)} | {share(noise)} |", flush=True)


def read_options():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("prompts", type=Path, nargs="*")
    parser.add_argument("--half", choices=HALVES, default="aside")
    parser.add_argument("--model", help="a sentence model's Hugging Face id or folder")
    return parser.parse_args()


def main():
    options = read_options()
    notes = read_vaults(options.data)["mixed"]["notes"]
    coding = {path: text for path, text in notes.items() if path.startswith("memories/")}
    files = [file.absolute() for file in (*options.prompts, OWN_PROMPTS)]
    print("| Vault | Prompts | Shown the right one | Needed none, got one |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        corpus.isolate(scratch)
        for name, chosen in (("coding", coding), ("mixed", notes)):
            vault, everything = Path(scratch, name), []
            open_vault(vault, chosen)
            with serving(vault, options.model) if options.model else nullcontext():
                for file in files:
                    prompts = read_prompts(file, options.half)
                    results = [(text, needed, added_to(text, vault)) for text, needed in prompts]
                    print_row(name, file.name, results)
                    everything += results
            print_row(name, "long ones", [each for each in everything if len(each[0]) > LONG_CHARS])
            print_row(name, "all", everything)


if __name__ == "__main__":
    main()
