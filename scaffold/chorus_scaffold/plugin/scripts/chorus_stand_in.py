"""Stand in for the MCP server while its engine is being installed.

A client gives a server 30 seconds to connect, and after one timeout skips it in later sessions.
So this answers at once, with one tool that says what is going on. When the engine is there, it
starts the real server, passes all messages through, and tells the client to list the tools again.
"""

import json
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any

INSTRUCTIONS = (
    "CHORUS is the memory that your member shares with their team. It is being installed. When "
    "its tools appear, call load once, recall before you answer from memory, and save at the end."
)
STATUS_TOOL = {
    "name": "status",
    "description": "Says why the other CHORUS tools are not here yet.",
    "inputSchema": {"type": "object", "properties": {}},
    "annotations": {"readOnlyHint": True},
}
NO_SUCH_METHOD = {"code": -32601, "message": "Method not found"}


class StandIn:
    def __init__(self, server_command: "Callable[[], list[str]]", status: str) -> None:
        """`server_command` waits for the installation, and raises if that failed."""
        self._server_command = server_command
        self._status = status
        self._greeting: list[bytes] = []  # the client's handshake, to repeat to the real server
        self._is_greeted = threading.Event()
        self._server: subprocess.Popen[bytes] | None = None
        self._switching = threading.Lock()
        self._printing = threading.Lock()

    def serve(self) -> int:
        """Serve until the client leaves."""
        threading.Thread(target=self._hand_over, daemon=True).start()
        with suppress(KeyboardInterrupt, BrokenPipeError):
            for line in sys.stdin.buffer:
                with self._switching:
                    if self._server and self._server.stdin:
                        write(self._server.stdin, line)
                    else:
                        self._answer(line)
        if self._server and self._server.stdin:
            with suppress(OSError):
                self._server.stdin.close()
            return self._server.wait()
        return 0

    def _answer(self, line: bytes) -> None:
        try:
            message = dict(json.loads(line))
        except (ValueError, TypeError):
            return
        method = message.get("method")
        if method in ("initialize", "notifications/initialized"):
            self._greeting.append(line)
        if method == "notifications/initialized":
            self._is_greeted.set()
        if method and "id" in message:
            result = self._result(method, message.get("params") or {})
            outcome = {"error": NO_SUCH_METHOD} if result is None else {"result": result}
            self._send({"id": message["id"], **outcome})

    def _result(self, method: str, parameters: "dict[str, Any]") -> object:
        changing = {"listChanged": True}
        results = {
            "initialize": {
                "protocolVersion": min(str(parameters.get("protocolVersion")), "2025-11-25"),
                "capabilities": {"tools": changing, "prompts": changing},
                "serverInfo": {"name": "chorus", "version": "0"},
                "instructions": INSTRUCTIONS,
            },
            "ping": {},
            "tools/list": {"tools": [STATUS_TOOL]},
            "tools/call": {
                "content": [{"type": "text", "text": self._status}],
                "isError": parameters.get("name") != STATUS_TOOL["name"],
            },
            "prompts/list": {"prompts": []},
        }
        return results.get(method)

    def _hand_over(self) -> None:
        try:
            command = self._server_command()
            self._is_greeted.wait()
            server = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
            assert server.stdin
            assert server.stdout
            write(server.stdin, self._greeting[-2])
            server.stdout.readline()  # The client has had its answer to that.
            write(server.stdin, self._greeting[-1])
        except Exception as error:  # noqa: BLE001  The agent is told of it, whatever it is.
            self._status = f"CHORUS cannot start yet. {error} Tell your member."
            return
        with self._switching:
            self._server = server
        for changed in ("tools", "prompts"):
            self._send({"method": f"notifications/{changed}/list_changed"})
        for line in server.stdout:
            self._print(line)

    def _send(self, message: "dict[str, Any]") -> None:
        self._print(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")

    def _print(self, line: bytes) -> None:
        with self._printing:
            write(sys.stdout.buffer, line)


def write(stream: "IO[bytes]", line: bytes) -> None:
    stream.write(line)
    stream.flush()
