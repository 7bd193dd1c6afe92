"""Offer the Claude plugin's slash commands as MCP prompts, which other clients show as commands."""

import re
import sys
from collections.abc import Iterator

from mcp.server.mcpserver.prompts.base import Prompt, PromptArgument

from chorus import lazy
from chorus.model.note import Note
from chorus.system import command_line
from chorus_scaffold import ROOT

# The last paragraph of each command says how to run the plugin's own copy of CHORUS.
_PLUGIN_PARAGRAPH = lazy.pattern(r"In a shell, `chorus` is .*", re.DOTALL)


def prompts() -> Iterator[Prompt]:
    """Yield a prompt for each command, named without its `chorus-`."""
    for file in sorted((ROOT / "plugin" / "commands").glob("*.md")):
        yield _prompt(file.stem.removeprefix("chorus-"), Note.decode(file.name, file.read_bytes()))


def _prompt(name: str, command: Note) -> Prompt:
    """Turn a command's Markdown file into a prompt, with `words` in place of `$ARGUMENTS`."""
    program = command_line(sys.executable, "-P", "-m", "chorus")
    shell = f"If the shell has no `chorus`, it is `{program}`."
    template = _PLUGIN_PARAGRAPH.sub(lambda _: shell, command.body).strip()
    hint = command.value("argument-hint")

    def text(words: str = "") -> str:
        return template.replace("$ARGUMENTS", words)

    prompt = Prompt.from_function(text, name=name, description=command.value("description"))
    argument = PromptArgument(name="words", description=hint, required=hint.startswith("<"))
    prompt.arguments = [argument] if hint else []
    return prompt
