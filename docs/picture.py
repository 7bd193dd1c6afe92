"""Draws `demo.svg` from a real run of the demo: `python docs/picture.py`."""

import dataclasses
import io
import tempfile
from argparse import Namespace
from pathlib import Path

from rich.console import Console
from rich.terminal_theme import MONOKAI
from rich.text import Text

from chorus import Chorus
from chorus.cli.commands import COMMANDS

# Rich's own frame loads a font from the web.
FRAME = """\
<svg viewBox="0 0 {width} {height}" xml:space="preserve" xmlns="http://www.w3.org/2000/svg">
<style>
.{unique_id}-matrix {{ font: {char_height}px monospace; line-height: {line_height}px; }}
.{unique_id}-title {{ font: bold 18px sans-serif; }}
{styles}
</style>
<defs>{lines}</defs>
{chrome}
<g transform="translate({terminal_x}, {terminal_y})" class="{unique_id}-matrix">{matrix}</g>
</svg>
"""

with tempfile.TemporaryDirectory() as folder:
    demo = dataclasses.replace(Chorus.demo(folder), vaults={"alice": "demo/alice"})
console = Console(record=True, width=100, file=io.StringIO())
for line in COMMANDS["demo"].show(demo, Namespace()):
    console.print(Text.assemble(*([line] if isinstance(line, str) else line)))
picture = console.export_svg(title="make demo", theme=MONOKAI, code_format=FRAME, unique_id="demo")
Path(__file__).with_name("demo.svg").write_text(picture, encoding="utf-8")
