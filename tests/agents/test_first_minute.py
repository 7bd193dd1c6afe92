"""The plugin installs its engine with a real pip, from a wheel that stands in for CHORUS."""

import json
import shutil
import subprocess
import sys
import zipfile

import pytest

from chorus_scaffold import ROOT
from tests.agents.sessions import wait_until

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="has the paths of POSIX")

# It answers each request with its own name.
ENGINE = """
import json, sys
if sys.argv[1] != "mcp":
    sys.exit(print("NAME", *sys.argv[1:]))
for message in map(json.loads, sys.stdin):
    if "id" in message:
        print(json.dumps({"id": message["id"], "result": "NAME"}), flush=True)
"""


class Machine:
    """It has the plugin, and a Python with no packages."""

    def __init__(self, home):
        self.plugin = shutil.copytree(ROOT / "plugin", home / "plugin")
        self.wheel = home / "engine-1-py3-none-any.whl"
        self.engines = home / ".chorus-memory" / "engines"
        self.env = {"HOME": str(home), "CHORUS_SOURCE": str(self.wheel), "PIP_NO_INDEX": "1"}
        self.launcher = [sys._base_executable, "-S", self.plugin / "scripts/chorus_launcher.py"]

    def publish(self, name):
        with zipfile.ZipFile(self.wheel, "w") as wheel:
            wheel.writestr("chorus/__main__.py", ENGINE.replace("NAME", name))
            info = "engine-1.dist-info"
            wheel.writestr(f"{info}/METADATA", "Metadata-Version: 2.1\nName: engine\nVersion: 1\n")
            wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
            wheel.writestr(f"{info}/RECORD", "")

    def run(self, *words):
        done = subprocess.run(
            [*self.launcher, *words], capture_output=True, text=True, env=self.env
        )
        return done.stdout + done.stderr

    def left(self):
        return sorted(each.suffix or each.name[:6] for each in self.engines.iterdir())


def ask(server, method, **parameters):
    message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": parameters}
    print(json.dumps(message), file=server.stdin, flush=True)
    return json.loads(server.stdout.readline())["result"]


def test_the_server_connects_at_once_gets_its_tools_later_and_updates_arrive(home):
    machine = Machine(home)
    machine.publish("first")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([*machine.launcher, "mcp"], env=machine.env, **pipes) as server:
        assert ask(server, "initialize", protocolVersion="2025-06-18")["capabilities"]["tools"]
        assert [tool["name"] for tool in ask(server, "tools/list")["tools"]] == ["status"]
        assert "installing" in json.loads(machine.run("hook", "SessionStart"))["systemMessage"]
        print('{"method": "notifications/initialized"}', file=server.stdin, flush=True)
        assert "tools/list_changed" in server.stdout.readline()
        assert "prompts/list_changed" in server.stdout.readline()
        assert ask(server, "tools/list") == "first"
    assert len(machine.left()) == 2  # the lock and one engine

    machine.publish("second")
    assert machine.run("load") == "first load\n"
    (machine.plugin / ".claude-plugin/plugin.json").write_text('{"version": "99.0.0"}')
    assert machine.run("hook", "SessionStart") == "first hook SessionStart\n"
    wait_until(lambda: machine.run("hook", "Stop") == "second hook Stop\n")


def test_a_failed_installation_is_explained_and_leaves_only_its_reason(home):
    machine = Machine(home)
    machine.wheel.write_text("not a wheel")
    (machine.engines / ".draft-interrupted").mkdir(parents=True)
    assert machine.run("hook", "UserPromptSubmit") == ""
    assert "could not install its engine" in machine.run("load")
    assert machine.left() == [".failed", ".lock"]
