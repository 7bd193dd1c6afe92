"""The prompt hook judges by meaning through a running server, and by words without one."""

import subprocess
import sys

from tests.adapters.index.test_sentence_model import make_model, state_of
from tests.agents.sessions import added, wait_until


def test_a_running_servers_model_decides_and_words_do_again_once_it_is_killed(alice, tmp_path):
    alice.write("Rex.md", "The puppy sleeps in the cellar.")
    alice.write("Fleet.md", "The automobile is parked at the harbour warehouse.")
    alice.embed(make_model(tmp_path / "model"), wait=True)
    records = state_of(alice) / "model-servers"

    def offered(session):
        prompts = ("is the dog allowed in the cellar?", "walk the dog to the harbour warehouse")
        return [
            bool(added("UserPromptSubmit", alice, prompt=p, session_id=session)) for p in prompts
        ]

    with subprocess.Popen([sys.executable, "-m", "chorus", "mcp"], stdin=subprocess.PIPE) as server:
        try:
            wait_until(lambda: any(file.stat().st_size for file in records.glob("*")))
            assert offered("with the server") == [True, False]
        finally:
            server.kill()
    assert offered("without it") == [False, True]
    assert not list(records.iterdir())
