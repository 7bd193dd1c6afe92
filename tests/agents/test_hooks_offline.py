"""The hooks work while the remote is down."""

import json

from tests.team import process


def test_hooks_neither_block_nor_nag_while_the_remote_is_down(team, alice, tmp_path, monkeypatch):
    monkeypatch.setenv("CHORUS_REFLECT_MIN_TURNS", "1")
    transcript = tmp_path / "transcript.jsonl"
    transcript.write_text(json.dumps({"type": "user", "message": {"content": "hi"}}) + "\n")

    def hook(event, **more):
        payload = {"session_id": "s", "transcript_path": str(transcript), **more}
        ran = process("hook", event, stdin=json.dumps(payload).encode())
        assert ran.status == 0
        return ran.out

    with team.outage():
        assert "alice" in hook("SessionStart")
        assert not hook("Stop", stop_hook_active=True)
        assert hook("Stop")
        assert not hook("Stop")
