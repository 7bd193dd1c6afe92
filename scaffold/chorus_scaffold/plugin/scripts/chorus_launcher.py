"""Run `chorus` for the plugin, and have its engine installed on first use.

It finds the plugin by its own location, and uses only what any Python 3 has, so that it can at
least say what is missing. It starts in whatever project is open, which may be a stranger's, so it
takes no program and no module from the current folder. It runs for every hook, so what only the
first use needs is imported late.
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
import time
import zlib
from importlib.util import find_spec
from pathlib import Path

PLUGIN = Path(__file__).resolve().parent.parent
ENGINES = Path(os.environ.get("CHORUS_STATE_DIR") or "~/.chorus-memory").expanduser() / "engines"
OLDEST_PYTHON = (3, 11)
# Isolated, Python imports nothing from the current folder, which may be a vault.
RUN = "import sys; sys.path[:0]=[sys.argv.pop(1)]; import chorus.__main__ as m; sys.exit(m.main())"


INSTALLING = (
    "CHORUS is installing its engine, which takes about a minute. Its tools appear by themselves "
    "when that is done. Then run /chorus-load."
)
HOUR_SECONDS = 3600


class Missing(Exception):
    """This says what stands between this machine and a running engine."""


class Installing(Exception):
    """The engine is being installed. `wait` returns when that has succeeded or failed."""

    def __init__(self, folder: Path, requirement: str) -> None:
        from chorus_installer import start

        self.folder = folder
        self.earlier_failure = failure_of(folder)
        self.wait = start(python(), folder, requirement)


def main(words: "list[str]") -> int:
    keep_children_out_of_current_folder()
    sys.dont_write_bytecode = True  # The plugin's folder may be a checkout, or read-only.
    sys.path.insert(0, str(PLUGIN / "scripts"))
    if (PLUGIN / "baked.json").is_file():
        os.environ["CHORUS_BAKED"] = str(PLUGIN / "baked.json")
    try:
        try:
            return run(engine(words) + words)
        except Installing as installing:
            return meanwhile(installing, words)
    except (Missing, OSError) as error:
        return report(f"CHORUS cannot start yet. {error}", words)


def run(command: "list[str]") -> int:
    if sys.platform != "win32":
        os.execv(command[0], command)
    import subprocess

    return subprocess.call(command)


def meanwhile(installing: Installing, words: "list[str]") -> int:
    """Do what can be done without an engine. Neither a hook nor the server's client may wait."""

    def installed() -> "list[str]":
        installing.wait()
        if not installing.folder.is_dir():
            raise Missing(failure_of(installing.folder) or "Its installation was stopped.")
        return engine(words) + words

    if words[:1] == ["mcp"]:
        from chorus_stand_in import StandIn

        return int(StandIn(installed, INSTALLING).serve())
    if words[:1] != ["hook"]:
        sys.stderr.write("CHORUS is installing its engine, which takes about a minute.\n")
        return run(installed())
    if installing.earlier_failure:
        raise Missing(f"{installing.earlier_failure} It is trying again now.")
    return report(INSTALLING, words)


def report(message: str, words: "list[str]") -> int:
    """Tell the person and the agent why CHORUS does not run. Later hooks keep quiet."""
    if words[:2] == ["hook", "SessionStart"]:
        specific = {"hookEventName": "SessionStart", "additionalContext": message}
        sys.stdout.write(json.dumps({"systemMessage": message, "hookSpecificOutput": specific}))
    elif words[:1] != ["hook"]:
        sys.stderr.write(f"{message}\n")
    return 0 if words[:1] == ["hook"] else 2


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
    """The command that runs the engine of a per-member build, which is unpacked on first use."""
    archive = PLUGIN / "engine.zip"
    with open(archive, "rb") as file:
        # The end of a zip lists its files with their checksums, which saves reading all of it.
        file.seek(max(0, archive.stat().st_size - 500_000))
        folder = ENGINES / checksum(file.read())
    if not is_ready(folder):
        from chorus_installer import unpack

        unpack(archive, folder)
    return [interpreter, "-I", "-X", "utf8", "-c", RUN, str(folder)]


def environment(requirement: str, words: "list[str]") -> str:
    """The Python of a private virtual environment that has the requirement.

    While an update is being installed, that of the one before it serves.
    """
    inside = "Scripts/python.exe" if sys.platform == "win32" else "bin/python"
    version = read_json(PLUGIN / ".claude-plugin" / "plugin.json").get("version")
    family = checksum(f"{requirement} {python()}".encode())
    folder = ENGINES / f"{family}-{checksum(f'{version} {commit_of(requirement)}'.encode())}"
    if is_ready(folder):
        return str(folder / inside)
    earlier = [each for each in ENGINES.glob(f"{family}-*") if each.is_dir()]
    if words[:1] != ["hook"] or words[1:2] == ["SessionStart"]:
        installing = Installing(folder, requirement)
        if not earlier:
            raise installing
        if installing.earlier_failure:
            problem = f"CHORUS could not update itself. {installing.earlier_failure}"
            os.environ["CHORUS_PLUGIN_PROBLEM"] = problem
    if not earlier:
        raise Missing("Its engine is not installed.")
    return str(max(earlier, key=os.path.getmtime) / inside)


def is_ready(folder: Path) -> bool:
    """Whether an engine is there. It is then marked as in use, so that it is not cleared away."""
    if not folder.is_dir():
        return False
    if folder.stat().st_mtime < time.time() - HOUR_SECONDS and os.access(folder, os.W_OK):
        os.utime(folder)
    return True


def failure_of(folder: Path) -> str:
    """Why the last installation of an engine failed, if it did."""
    return read_text(folder.with_suffix(".failed"))


def commit_of(source: str) -> str:
    """The commit that a checkout is at, so that updating the marketplace updates the engine."""
    git = Path(source, ".git")
    head = read_text(git / "HEAD") if git.is_absolute() else ""
    if not head.startswith("ref: "):
        return head
    ref = head.partition(" ")[2]
    packed = (line.partition(" ") for line in read_text(git / "packed-refs").splitlines())
    return read_text(git / ref) or next((commit for commit, _, name in packed if name == ref), "")


def source() -> str:
    """The `source` setting, or else the repository that this plugin was installed from."""
    config = Path(os.environ.get("CHORUS_CONFIG") or "~/.claude/chorus-memory/config.json")
    given = str(os.environ.get("CHORUS_SOURCE") or read_json(config).get("source") or "")
    if given:
        return as_requirement(given)
    claude = Path(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude")
    known = read_json(claude / "plugins" / "known_marketplaces.json").get("chorus")
    marketplace = known.get("installLocation", PLUGIN) if isinstance(known, dict) else PLUGIN
    for folder in (*list(PLUGIN.parents)[2:3], Path(marketplace)):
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


def checksum(data: bytes) -> str:
    return f"{zlib.crc32(data):08x}"


def read_text(file: Path) -> str:
    try:
        return file.read_text("utf-8", "replace").strip()
    except OSError:
        return ""


def read_json(file: Path) -> "dict[str, object]":
    try:
        return dict(json.loads(file.expanduser().read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
