"""Make the files of the MCP bundle that `chorus build --desktop` writes for Claude Desktop.

A bundle is a zip file with an MCP server, which the app installs with a double click. This one is
of the type `uv`, for which the app fetches Python and the dependencies itself. `baked` holds the
settings of the member for whom it is built. `build.py` adds those, and writes the zip file.
"""

import json
from collections.abc import Iterator, Mapping

from chorus.config.install_source import DISTRIBUTION
from chorus.setup.engine_archive import all_requirements, own_files
from chorus.version import __version__

_ENTRY_POINT = "server.py"
_SERVER = '''\
"""Start the MCP server of CHORUS, with the settings that lie beside this file."""

import os
import sys

from chorus import cli

os.environ["CHORUS_BAKED"] = os.path.join(os.path.dirname(os.path.abspath(__file__)), "baked.json")
sys.exit(cli.main(["mcp"]))
'''


def bundle_files(baked: Mapping[str, str]) -> Iterator[tuple[str, bytes]]:
    """Yield the name and bytes of each file of the bundle, apart from the baked settings."""
    yield "manifest.json", json.dumps(_manifest(baked), indent=2).encode()
    yield "pyproject.toml", _project().encode()
    yield _ENTRY_POINT, _SERVER.encode()
    yield from own_files()


def _manifest(baked: Mapping[str, str]) -> dict[str, object]:
    variables = {"PYTHONUTF8": "1"}  # File names must come out the same in every clone.
    questions = {}
    if "endpoint" in baked and "key" not in baked:
        variables["CHORUS_KEY"] = "${user_config.key}"
        questions["key"] = {
            "type": "string",
            "title": "The group's key",
            "description": "The API key of the Obsidian that serves the vault.",
            "required": True,
            "sensitive": True,
        }
    arguments = ["run", "--directory", "${__dirname}", _ENTRY_POINT]
    return {
        "manifest_version": "0.4",
        "name": DISTRIBUTION,
        "display_name": "CHORUS",
        "version": __version__,
        "description": f"The shared memory of {baked['group']}, for {baked['member']}.",
        "author": {"name": "The CHORUS authors"},
        "license": "MIT",
        "server": {
            "type": "uv",
            "entry_point": _ENTRY_POINT,
            "mcp_config": {"command": "uv", "args": arguments, "env": variables},
        },
        "tools_generated": True,
        "prompts_generated": True,
        "user_config": questions,
    }


def _project() -> str:
    return (
        "[project]\n"
        'name = "chorus-bundle"\n'
        f'version = "{__version__}"\n'
        'requires-python = ">=3.11"\n'
        f"dependencies = {json.dumps(all_requirements())}\n"
    )
