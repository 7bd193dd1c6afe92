"""Runs `chorus` for the plugin, setting the engine up on first use.

It finds the plugin by its own location, and uses only what any Python 3 has, so that it can at
least say what is missing. It starts in whatever project is open, which may be a stranger's, so it
takes no program and no module from the current folder.
"""

import os
import sys

# An empty or relative entry of PYTHONPATH points into the current folder. It goes before anything
# else is imported, even `__future__`, which is why the newer annotations below are in quotes.
if os.environ.get("PYTHONPATH"):
    for entry in os.environ["PYTHONPATH"].split(os.pathsep):
        if not os.path.isabs(entry):
            sys.path[:] = [path for path in sys.path if path not in (entry, os.path.abspath(entry))]

import json
import shutil
import subprocess
import tempfile
import zipfile
import zlib
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

PLUGIN = Path(__file__).resolve().parent.parent
ENGINES = Path(os.environ.get("CHORUS_STATE_DIR") or "~/.chorus-memory").expanduser() / "engines"
OLDEST_PYTHON = (3, 11)
# Isolated, Python imports nothing from the current folder, which may be a vault.
RUN = "import sys; sys.path[:0]=[sys.argv.pop(1)]; import chorus.__main__ as m; sys.exit(m.main())"


class Missing(Exception):
    """What stands between this machine and a running engine."""


def main(words: "list[str]") -> int:
    keep_children_out_of_current_folder()
    if (PLUGIN / "baked.json").is_file():
        os.environ["CHORUS_BAKED"] = str(PLUGIN / "baked.json")
    is_hook = words[:1] == ["hook"]
    try:
        command = engine(words) + words
        if sys.platform != "win32":
            os.execv(command[0], command)
        return subprocess.call(command)
    except (Missing, OSError) as error:
        message = f"CHORUS cannot start yet. {error}"
    if words[:2] == ["hook", "SessionStart"]:
        specific = {"hookEventName": "SessionStart", "additionalContext": message}
        sys.stdout.write(json.dumps({"hookSpecificOutput": specific}))
    elif not is_hook:
        sys.stderr.write(f"{message}\n")
    return 0 if is_hook else 2


def keep_children_out_of_current_folder() -> None:
    """Clean the search paths that the engine, pip and git inherit."""
    for variable in ("PATH", "PYTHONPATH"):
        if folders := absolute_folders(variable):
            os.environ[variable] = os.pathsep.join(folders)
        else:
            os.environ.pop(variable, None)  # Left empty, it would mean the current folder.
    # Without this, Windows looks for a program in the current folder before the PATH.
    os.environ["NODEFAULTCURRENTDIRECTORYINEXEPATH"] = "1"


def absolute_folders(variable: str) -> "list[str]":
    """The entries of a search path that do not depend on the current folder."""
    entries = (entry.strip('"') for entry in os.environ.get(variable, "").split(os.pathsep))
    return [entry for entry in entries if os.path.isabs(entry)]


def find_program(name: str) -> "str | None":
    """The program's full path. Unlike `shutil.which`, this skips the current folder."""
    endings = [""]
    if sys.platform == "win32":
        endings = (os.environ.get("PATHEXT") or ".COM;.EXE;.BAT;.CMD").split(";")
    here = os.path.realpath(os.curdir)
    for folder in absolute_folders("PATH"):
        if os.path.realpath(folder) == here:
            continue
        for ending in endings:
            file = os.path.join(folder, name + ending)
            if os.path.isfile(file) and os.access(file, os.X_OK):
                return file
    return None


def engine(words: "list[str]") -> "list[str]":
    """The command that runs CHORUS: the archive's engine, an installed one, or a new one."""
    is_bundled = (PLUGIN / "engine.zip").is_file()
    if is_bundled and words[:1] != ["mcp"]:
        return bundled(python())
    if installed := find_program("chorus"):
        return [installed]
    if sys.version_info >= OLDEST_PYTHON and find_spec("chorus_routing"):
        return [sys.executable, "-P", "-m", "chorus"]
    if is_bundled:
        return bundled(environment((PLUGIN / "server-requirement.txt").read_text("utf-8"), words))
    return [environment(source(), words), "-I", "-m", "chorus"]


def python() -> str:
    if sys.version_info >= OLDEST_PYTHON:
        return sys.executable
    for minor in range(20, OLDEST_PYTHON[1] - 1, -1):
        if found := find_program(f"python3.{minor}"):
            return found
    raise Missing(
        f"It needs Python 3.11 or newer, and found {sys.version.split()[0]}. Install one."
    )


def bundled(interpreter: str) -> "list[str]":
    def unpack(folder: Path) -> None:
        with zipfile.ZipFile(PLUGIN / "engine.zip") as archive:
            archive.extractall(folder)

    folder = made_once(place((PLUGIN / "engine.zip").read_bytes()), unpack)
    return [interpreter, "-I", "-X", "utf8", "-c", RUN, str(folder)]


def environment(requirement: str, words: "list[str]") -> str:
    """The Python of a private virtual environment that has the requirement."""
    inside = "Scripts/python.exe" if sys.platform == "win32" else "bin/python"
    version = read_json(PLUGIN / ".claude-plugin" / "plugin.json").get("version")
    folder = place(f"{requirement} {version} {python()}".encode())

    def install(draft: Path) -> None:
        run("make a virtual environment", python(), "-I", "-m", "venv", str(draft))
        pip = (str(draft / inside), "-I", "-m", "pip", "install", "--quiet", "--", requirement)
        run("install its engine with pip", *pip)

    if not folder.is_dir() and words[:1] == ["hook"]:
        # A hook may not wait. The MCP server, which starts with it, does the installing.
        raise Missing("Its engine is being installed. Run /chorus-load in a minute.")
    return str(made_once(folder, install) / inside)


def source() -> str:
    """The `source` setting, or else the repository that this plugin was installed from."""
    config = Path(os.environ.get("CHORUS_CONFIG") or "~/.claude/chorus-memory/config.json")
    given = str(os.environ.get("CHORUS_SOURCE") or read_json(config).get("source") or "")
    if given:
        return as_requirement(given)
    claude = Path(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude")
    known = read_json(claude / "plugins" / "known_marketplaces.json").get("chorus", {})
    for folder in (*list(PLUGIN.parents)[2:3], Path(known.get("installLocation", PLUGIN))):
        if (folder / "scaffold" / "chorus_scaffold").is_dir():
            return str(folder)
    raise Missing("No engine is installed. Set CHORUS_SOURCE to the git URL or a wheel of CHORUS.")


def as_requirement(given: str) -> str:
    """A bare name is refused: whatever a package index has under it is not CHORUS."""
    local = Path(given).expanduser()
    if local.is_absolute() and local.exists():
        is_bare = (local / "HEAD").is_file()
        return f"git+{local.resolve().as_uri()}" if is_bare else str(local.resolve())
    if ":" not in given:
        raise Missing(
            f"CHORUS_SOURCE is {given}, which is neither a file's full path nor a URL. Correct it."
        )
    if "://" not in given:
        return "git+ssh://" + given.replace(":", "/", 1)
    return given if given.startswith("git+") or given.endswith(".whl") else f"git+{given}"


def place(identity: bytes) -> Path:
    return ENGINES / f"{zlib.crc32(identity):08x}"


def made_once(folder: Path, make: "Callable[[Path], None]") -> Path:
    """Made aside and moved in whole, since a hook and the server may both be at it."""
    if not folder.is_dir():
        ENGINES.mkdir(parents=True, exist_ok=True)
        draft = Path(tempfile.mkdtemp(prefix=".draft-", dir=ENGINES))
        try:
            make(draft)
            draft.rename(folder)
        except OSError:
            if not folder.is_dir():
                raise
        finally:
            shutil.rmtree(draft, ignore_errors=True)
    return folder


def run(purpose: str, *command: str) -> None:
    quiet = {**os.environ, "GIT_TERMINAL_PROMPT": "0"}
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, env=quiet)
    if done.returncode:
        said = (done.stderr or done.stdout).decode(errors="replace").strip()[-400:]
        raise Missing(f"It could not {purpose}: {said}")


def read_json(file: Path) -> "dict[str, Any]":
    try:
        return dict(json.loads(file.expanduser().read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
