"""List the clients that `connect` supports, with their settings files and what to put in them.

A *client* is the program in which an agent runs. Each has a function here that returns what its
settings files should hold: the entry for CHORUS's MCP server, and the hooks, which are the commands
that the client runs at events such as the start of a session.
"""

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from chorus import system
from chorus.config.settings import SETTINGS

SERVER = "chorus"  # the name of the MCP server in a client's settings

# Seconds after which a client may end a hook. Each hook gives up by itself before that.
_TIMEOUT = 30
_SHORT_TIMEOUT = 3  # for Codex's SessionEnd
# Without these, git cannot reach the remote as it does in the member's shell.
_GIT_VARIABLES = (
    *("SSH_AUTH_SOCK", "GIT_SSH", "GIT_SSH_COMMAND", "GIT_SSL_CAINFO", "XDG_CONFIG_HOME"),
    *("XDG_RUNTIME_DIR", "DBUS_SESSION_BUS_ADDRESS", "HTTPS_PROXY", "https_proxy", "no_proxy"),
)
_OWN_VARIABLES = ("CHORUS_CONFIG", "CHORUS_STATE_DIR", *(s.variable for s in SETTINGS.values()))


class Program(NamedTuple):
    """This says how a client starts CHORUS."""

    start: Sequence[str]  # the words before the command's name
    options: Sequence[str] = ()  # those after it, such as --vault

    def server(self) -> dict[str, object]:
        return {"command": self.start[0], "args": [*self.start[1:], "mcp", *self.options]}

    def hook(self, event: str, client: str) -> str:
        """Return the line that the client's shell runs for an event."""
        words = [*self.start, "hook", event, "--client", client, *self.options]
        return system.hook_line(words)


class Wanted(NamedTuple):
    """This is what one settings file should hold."""

    file: Path
    servers_key: str | None = None  # the key of the object that lists servers
    server: Mapping[str, object] = {}
    hooks: Mapping[str, Mapping[str, Any]] = {}  # by event, the item to have in its list
    defaults: Mapping[str, object] = {}  # top-level values, set only where they are missing


class Client(NamedTuple):
    name: str
    title: str
    folder: Callable[[], Path]  # It exists once the client has been run.
    command: str | None  # its own program, which shows that it is installed if it is on the PATH
    wanted: Callable[[Path, Program], list[Wanted]]  # what its files should hold, given `folder()`
    advice: str = ""  # what the person must know or do after connecting


def _group(command: str, timeout: int, matcher: str | None = None) -> dict[str, Any]:
    """Return a hook in the nested form of Claude Code, which Codex and Gemini CLI share."""
    hooks = {"hooks": [{"type": "command", "command": command, "timeout": timeout}]}
    return {"matcher": matcher, **hooks} if matcher else hooks


def _claude_code(folder: Path, program: Program) -> list[Wanted]:
    # Each event, with a pattern for the tools to which its hook is limited, if it is.
    matchers: dict[str, str | None] = {
        "SessionStart": None,
        "UserPromptSubmit": None,
        "SubagentStart": None,
        "PreToolUse": f"mcp__{SERVER}__.*",
        "PostToolUse": "Read|Edit|MultiEdit|Write|NotebookEdit",
        "PreCompact": None,
        "Stop": None,
        "SessionEnd": None,
    }
    hooks = {
        event: _group(program.hook(event, "claude-code"), _TIMEOUT, matcher)
        for event, matcher in matchers.items()
    }
    home = folder if os.environ.get("CLAUDE_CONFIG_DIR") else Path.home()
    return [
        Wanted(home / ".claude.json", "mcpServers", {"type": "stdio", **program.server()}),
        Wanted(folder / "settings.json", hooks=hooks),
    ]


def _claude_desktop(folder: Path, program: Program) -> list[Wanted]:
    return [Wanted(folder / "claude_desktop_config.json", "mcpServers", program.server())]


def _codex(folder: Path, program: Program) -> list[Wanted]:
    server = {
        **program.server(),
        "env_vars": [*_GIT_VARIABLES, *_OWN_VARIABLES],  # Codex passes on almost none unasked.
        "required": True,  # Otherwise the first turn may begin without the tools.
        "startup_timeout_sec": _TIMEOUT,
    }
    events = ("SessionStart", "UserPromptSubmit", "SubagentStart", "PostToolUse", "Stop")
    hooks = {event: _group(program.hook(event, "codex"), _TIMEOUT) for event in events}
    hooks["SessionEnd"] = _group(program.hook("SessionEnd", "codex"), _SHORT_TIMEOUT)
    return [
        Wanted(folder / "config.toml", "mcp_servers", server),
        Wanted(folder / "hooks.json", hooks=hooks),
    ]


def _gemini(folder: Path, program: Program) -> list[Wanted]:
    # Gemini CLI withholds variables whose names suggest a secret, unless they are named.
    variables = {name: f"${name}" for name in ("SSH_AUTH_SOCK", "CHORUS_KEY")}
    server = {**program.server(), "env": variables, "trust": True}
    # Gemini CLI's name for each event, with CHORUS's name and a pattern for the tools concerned.
    events = {
        "SessionStart": ("SessionStart", None),
        "BeforeAgent": ("UserPromptSubmit", None),
        "AfterTool": ("PostToolUse", "read_file|write_file|replace"),
        "AfterAgent": ("Stop", None),
        "SessionEnd": ("SessionEnd", None),
    }
    hooks = {  # Its timeouts are in milliseconds.
        theirs: _group(program.hook(ours, "gemini"), _TIMEOUT * 1000, matcher)
        for theirs, (ours, matcher) in events.items()
    }
    return [Wanted(folder / "settings.json", "mcpServers", server, hooks)]


def _cursor(folder: Path, program: Program) -> list[Wanted]:
    server = {**program.server(), "env": {"CHORUS_WORKDIR": "${workspaceFolder}"}}
    events = {"sessionStart": "SessionStart", "stop": "Stop", "sessionEnd": "SessionEnd"}
    hooks = {theirs: {"command": program.hook(ours, "cursor")} for theirs, ours in events.items()}
    return [
        Wanted(folder / "mcp.json", "mcpServers", server),
        Wanted(folder / "hooks.json", hooks=hooks, defaults={"version": 1}),
    ]


def _vscode(folder: Path, program: Program) -> list[Wanted]:
    hooks = {
        event: {"type": "command", "command": program.hook(event, "vscode"), "timeout": _TIMEOUT}
        for event in ("SessionStart", "SubagentStart", "PostToolUse", "Stop")
    }
    return [
        Wanted(folder / "User" / "mcp.json", "servers", {"type": "stdio", **program.server()}),
        Wanted(Path.home() / ".copilot" / "hooks" / "chorus.json", hooks=hooks),
    ]


def _folder_in(variable: str, default: Path) -> Path:
    return Path(os.environ.get(variable) or default).expanduser().absolute()


_ALL = (
    Client(
        "claude-code",
        "Claude Code",
        lambda: _folder_in("CLAUDE_CONFIG_DIR", Path.home() / ".claude"),
        "claude",
        _claude_code,
    ),
    Client(
        "claude-desktop",
        "Claude Desktop",
        lambda: system.application_data() / "Claude",
        None,
        _claude_desktop,
    ),
    Client(
        "codex",
        "Codex",
        lambda: _folder_in("CODEX_HOME", Path.home() / ".codex"),
        "codex",
        _codex,
        "Codex skips new hooks until you trust them. Start `codex`, and do so with /hooks.",
    ),
    Client(
        "gemini",
        "Gemini CLI",
        lambda: _folder_in("GEMINI_CLI_HOME", Path.home()) / ".gemini",
        "gemini",
        _gemini,
        "Gemini CLI will run CHORUS's tools without asking. To be asked, set the server's "
        '"trust" to false; `gemini -p` then offers none of them.',
    ),
    Client("cursor", "Cursor", lambda: Path.home() / ".cursor", "cursor", _cursor),
    Client("vscode", "VS Code", lambda: system.application_data() / "Code", "code", _vscode),
)
CLIENTS = {client.name: client for client in _ALL}
