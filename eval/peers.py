"""qmd and basic-memory, searching by keywords and kept off the network."""

import json
import os
import shutil
import subprocess
from contextlib import contextmanager

_OFFLINE = {
    "BASIC_MEMORY_NO_PROMOS": "1",
    "BASIC_MEMORY_AUTO_UPDATE": "false",
    "BASIC_MEMORY_FORCE_LOCAL": "true",
    "BASIC_MEMORY_DEFAULT_SEARCH_TYPE": "text",
    "BASIC_MEMORY_SEMANTIC_SEARCH_ENABLED": "false",
    "FASTMCP_CHECK_FOR_UPDATES": "off",
    "HF_HUB_OFFLINE": "1",
}


def add_options(parser):
    parser.add_argument("--peers", action="store_true", help="also run the peers found on PATH")
    parser.add_argument("--qmd", metavar="PROGRAM", help="also run this qmd")
    parser.add_argument("--bm", metavar="PROGRAM", help="also run this basic-memory")


def programs(options):
    """The paths of qmd and basic-memory, each None if it is not to run."""
    return [
        getattr(options, name) or (shutil.which(name) if options.peers else None)
        for name in ("qmd", "bm")
    ]


def _output(command, environment=None):
    return subprocess.run(command, env=environment, capture_output=True, check=True).stdout


class Qmd:
    def __init__(self, program, vault):
        self._program = program
        self._name = vault.name
        self.index_command = [program, "collection", "add", str(vault), "--name", vault.name]

    def search_command(self, query, limit=10):
        return [self._program, "search", query, "-c", self._name, "-n", str(limit), "--json"]

    def index(self):
        _output(self.index_command)

    def search(self, query, limit):
        hits = json.loads(_output(self.search_command(query, limit)))
        return [hit["file"].removeprefix(f"qmd://{self._name}/") for hit in hits]


@contextmanager
def basic_memory(program, vault):
    """A search function on a warm MCP server. It gets a copy, since indexing rewrites notes."""
    copy = vault.with_name(f"{vault.name}-bm")
    shutil.copytree(vault, copy, ignore=shutil.ignore_patterns(".*"))
    environment = {**os.environ, **_OFFLINE, "BASIC_MEMORY_CONFIG_DIR": f"{copy}-config"}
    _output([program, "project", "add", "team", str(copy), "--default", "--no-wait"], environment)
    _output([program, "reindex", "--search", "-p", "team"], environment)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([program, "mcp"], env=environment, encoding="utf-8", **pipes) as server:
        client = {"name": "eval", "version": "1"}
        _call(
            server, "initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client
        )
        _send(server, method="notifications/initialized")
        try:
            yield lambda query, limit: _search(server, query, limit)
        finally:
            server.terminate()


def _search(server, query, limit):
    arguments = {"query": query, "page_size": limit, "output_format": "json", "project": "team"}
    answer = _call(server, "tools/call", name="search_notes", arguments=arguments)
    return [hit["file_path"] for hit in json.loads(answer["content"][0]["text"])["results"]]


def _send(server, **message):
    print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)


def _call(server, method, **parameters):
    _send(server, id=1, method=method, params=parameters)
    return next(m for m in map(json.loads, server.stdout) if m.get("id") == 1)["result"]
