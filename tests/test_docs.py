"""What the manual, the skill and our own messages say to type must really work."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from chorus import errors
from chorus.cli.command import COMMON
from chorus.cli.commands import COMMANDS
from chorus.config.settings import SETTINGS
from docs.generate import PAGES, text_of
from tests.systems import WINDOWS
from tests.team import cli

ROOT = Path(__file__).parent.parent
PAGES_AND_SEEDS = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("scaffold/**/*.md")]
SOURCE = [*ROOT.glob("chorus/**/*.py"), *ROOT.glob("adapters/**/*.py")]


def text(file):
    return (ROOT / file).read_text(encoding="utf-8")


def blocks(file, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text(file), re.MULTILINE | re.DOTALL)


def wrong_mentions(content):
    """Each `chorus …` in code spans or on a line of its own that the command line would refuse."""
    families = {name.split()[0] for name in COMMANDS}
    for mention in re.findall(r"(?:`|^)chorus ([a-z][^`\n#]*)", content, re.MULTILINE):
        words = re.sub(r'"[^"]*"', "TEXT", mention).split()
        command = COMMANDS.get(" ".join(words[:2])) or COMMANDS.get(words[0])
        if command is None:
            yield from [mention] if words[0] not in families or words[1:] else []
            continue
        known = {argument.name for argument in (*command.arguments, *COMMON)} | {"--help"}
        yield from (
            mention for flag in re.findall(r"--[a-z-]+", " ".join(words)) if flag not in known
        )


def test_every_command_and_flag_that_is_mentioned_exists():
    assert (
        len(list(wrong_mentions("`chorus erase`, `chorus log x --all`, `chorus inbox pop`"))) == 3
    )
    wrong = {file.name: list(wrong_mentions(text(file))) for file in PAGES_AND_SEEDS + SOURCE}
    assert {name: found for name, found in wrong.items() if found} == {}


@pytest.mark.parametrize("page", PAGES)
def test_generated_pages_are_current(page):
    assert text(page) == text_of(page), "Run `make docs`."


def test_links_between_pages_lead_somewhere():
    for file in PAGES_AND_SEEDS:
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text(file)):
            page = file.parent / target if target else file
            titles = re.findall(r"^#+ (.*)", text(page), re.MULTILINE)
            anchors = {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}
            assert not anchor or anchor in anchors, f"{file.name}: {target}#{anchor}"


def test_every_setting_and_error_code_is_documented():
    assert [
        s.variable for s in SETTINGS.values() if s.variable not in text("docs/configuration.md")
    ] == []
    codes = {each.code for each in vars(errors).values() if hasattr(each, "exit_code")} - {"failed"}
    assert [code for code in codes if f"`{code}`" not in text("docs/python-api.md")] == []


@pytest.mark.skipif(WINDOWS or not shutil.which("bash"), reason="needs a POSIX bash")
def test_the_readmes_commands_and_program_run(team):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    env = {**os.environ, "PATH": path, "REMOTE": str(team.remote)}
    [tour] = [block for block in blocks("README.md", "sh") if "chorus init" in block]
    shown = subprocess.check_output(["bash", "-ec", tour], env=env, text=True)
    assert "decisions/use-postgres.md:" in shown
    [program] = blocks("README.md", "python")
    assert "acme-corp.md', 'bob'" in subprocess.check_output(
        [sys.executable, "-c", program], text=True
    )


def test_the_readmes_opening_is_from_the_demo():
    def undated(output):
        return re.sub(r"\d{4}-\d\d-\d\d|\d\d:\d\d", "", output).replace('"', "'").splitlines()

    [opening] = blocks("README.md", "console")
    shown = undated(cli("demo", "demo").out)
    assert [line for line in undated(opening) if line not in shown] == []


def test_the_api_pages_program_runs():
    [program] = blocks("docs/python-api.md", "python")
    assert "Moved to Leeds." in subprocess.check_output([sys.executable, "-c", program], text=True)
