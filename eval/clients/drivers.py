"""Set up each client for Bob as a person would, and run one session in it.

Telemetry and update checks are turned off, and the model's address is on loopback.
"""

import json
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pexpect

from eval.clients.model import Call
from eval.clients.site import PROJECT_STATE, wait_until

REPOSITORY = Path(__file__).parents[2]
PROMPT = "Please deploy billing to production."
DECISION = "Bob moved the release to Thursday"
NEXT_STEP = "Bob checks the row counts next"
CAPTURE = {"kind": "decision", "title": "Release on Thursday", "body": DECISION}
SAVE = {"summary": "Prepared the release", "body": NEXT_STEP}


def join_and_connect(site, client):
    site.bob.run("chorus", "join", site.remote, "--member", "bob")
    site.bob.run("chorus", "connect", client)


def claude_code(site):
    join_and_connect(site, "claude-code")
    _point_claude_at_the_model(site)
    return _claude_session(site, "mcp__chorus__")


def claude_plugin(site):
    """Bob has only Python and git. The plugin installs its engine during his first session."""
    bob = site.bob
    _point_claude_at_the_model(site)
    bob.env |= {"CHORUS_REMOTE": str(site.remote), "CHORUS_MEMBER": "bob", "CHORUS_GROUP": "acme"}
    bob.run("claude", "plugin", "install", "chorus-memory", "--marketplace", REPOSITORY)
    prefix = "mcp__plugin_chorus-memory_chorus__"
    with _claude(site, prefix) as say:
        is_told = "installing its engine" in say("Hello.")

        def has_tools():
            say("Hello again.")
            return f'"{prefix}recall"' in json.dumps(site.model.requests[-1].get("tools"))

        engines = bob.home / ".chorus-memory" / "engines"
        wait_until(lambda: list(engines.glob("[0-9a-f]*")), 600)
        tools_appear = wait_until(has_tools, 60)
    site.model.requests.clear()
    first = {"told of the installation": is_told, "tools appear in that session": tools_appear}
    return first | _claude_session(site, prefix)


def _point_claude_at_the_model(site):
    site.bob.env |= {"ANTHROPIC_BASE_URL": site.model.url, "ANTHROPIC_API_KEY": "scripted"}
    site.bob.env |= {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", "DISABLE_AUTOUPDATER": "1"}


def _claude_session(site, prefix):
    model, task = site.model, "Count the rows of the export."
    subagent = {"description": "Count", "prompt": task, "run_in_background": False}
    with _claude(site, prefix) as say:
        model.script = [
            Call("Read", {"file_path": str(site.bob.code / "ledger.py")}),
            Call(f"{prefix}recall", {"query": "auditors"}),
            Call("Agent", subagent),
        ]
        say(PROMPT)
        before = model.told()
        say("/compact")
        model.script = [Call(f"{prefix}capture", CAPTURE), Call(f"{prefix}save", SAVE)]
        say("Write that down.")
    after = model.told()[len(before) :]
    to_subagent = [text for text in before if task in text and PROMPT not in text]
    return {
        "recalled without approval": any('\\"confidence\\":' in text for text in before),
        "a subagent loaded": any(PROJECT_STATE in text for text in to_subagent),
        "asked the summary to keep decisions": "In the summary, list under" in after[0],
        "loaded after compaction": "If the summary lists anything" in after[-1],
    }


@contextmanager
def _claude(site, prefix):
    """Yield a function that sends a prompt and returns the turn's output. Bob allows two writes."""
    command = ["claude", "-p", "--input-format", "stream-json", "--output-format", "stream-json"]
    command += ["--verbose", "--include-hook-events", "--permission-mode", "manual"]
    command += ["--allowed-tools", f"{prefix}capture,{prefix}save"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=site.bob.code, env=site.bob.env, **pipes) as client:

        def say(prompt):
            message = {"type": "user", "message": {"role": "user", "content": prompt}}
            print(json.dumps(message), file=client.stdin, flush=True)
            output = ""
            for line in client.stdout:
                output += line
                if json.loads(line)["type"] == "result":
                    break
            return output

        yield say


_CODEX_SETTINGS = """\
# Bob's own settings
model = "scripted"
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false

[features]
apps = false
plugins = false
daemon_auto_start = false
daemon_updates = false

[model_providers.scripted]
name = "scripted"
base_url = "{url}/v1"
wire_api = "responses"
"""


def codex(site):
    site.bob.write(".codex/config.toml", _CODEX_SETTINGS.format(url=site.model.url))
    join_and_connect(site, "codex")
    _trust_in_codex(site.bob)
    site.model.script = [
        Call("exec_command", {"cmd": "cat ledger.py"}),
        Call("capture", CAPTURE, "mcp__chorus"),
        Call("save", SAVE, "mcp__chorus"),
    ]
    site.bob.run("codex", "exec", PROMPT)
    return {}


def _trust_in_codex(bob):
    """Answer the interactive client's questions about the folder and the new hooks."""
    size, text = (40, 120), {"encoding": "utf-8", "codec_errors": "replace"}
    options = {"cwd": bob.code, "env": bob.env, "dimensions": size, "timeout": 60, **text}
    with pexpect.spawn(str(shutil.which("codex", path=bob.env["PATH"])), **options) as client:
        for question, keys in (("startup/trust", "\r"), ("startup/hooks", "2\r")):
            client.expect(f"state=blocked[^\x1b]*id={question}")
            client.expect(pexpect.TIMEOUT, timeout=2)  # It takes no key at once.
            client.send(keys)
        client.expect("state=clear:id=startup/hooks")
        client.expect(pexpect.TIMEOUT, timeout=2)


def gemini(site):
    bob = site.bob
    settings = {
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        "privacy": {"usageStatisticsEnabled": False},
        "telemetry": {"enabled": False},
        "security": {"auth": {"selectedType": "gemini-api-key"}},
    }
    bob.write(".gemini/settings.json", f"// Bob's own settings\n{json.dumps(settings, indent=2)}\n")
    bob.write(".gemini/trustedFolders.json", json.dumps({str(bob.code): "TRUST_FOLDER"}))
    bob.env |= {"GOOGLE_GEMINI_BASE_URL": site.model.url, "GEMINI_API_KEY": "scripted"}
    join_and_connect(site, "gemini")
    site.model.script = [
        Call("read_file", {"file_path": "ledger.py"}),
        Call("mcp_chorus_capture", CAPTURE),
        Call("mcp_chorus_save", SAVE),
    ]
    bob.run("gemini", "--model", "gemini-2.5-flash", "-p", PROMPT)
    return {}


DRIVERS = {
    "claude-plugin": claude_plugin,
    "claude-code": claude_code,
    "codex": codex,
    "gemini": gemini,
}
