"""Run `chorus lint` on a path on the disk, and print its findings for a person or for CI."""

import os
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from chorus.api import Chorus
from chorus.cli import ci_escaping, output
from chorus.cli.output import Line, Verbatim, bad, faint, good, place, warning
from chorus.config import is_joined_clone, is_vault, resolve, vault_around
from chorus.errors import UsageError
from chorus.model.text import counted, one_line
from chorus.ops.check.lint import Linted
from chorus.ops.check.lint.rules import ERROR, Finding

_MANY = 20
_NO_LINK_CHECK = '"lint": {"rules": {"broken-link": "off"}} to _agent/routing.json'


def run(args: Namespace) -> Linted:
    """Lint the vault that the command line names, or the one that holds its path."""
    vault, within = _vault_and_part(args.path, args.vault)
    args.root = resolve(vault=vault).vault
    memory = Chorus.open(vault, args.member, progress=output.progress())
    return memory.lint(within, commits=args.commits, strict=args.strict)


def _vault_and_part(path: str | None, vault: str | None) -> tuple[str | Path | None, str]:
    """Return the vault, and the part of it to report on."""
    if path is None:
        return vault, ""
    given = Path(os.path.realpath(path))
    if given.exists() and not vault and (given.is_dir() or vault_around(given)):
        if below := _vault_below(given):
            return below, ""
        root = vault_around(given) or given
        return root, "/".join(given.relative_to(root).parts)
    root = resolve(vault=vault).vault or given
    for target in (given, Path(os.path.realpath(root / path))):
        if target.exists() and target.is_relative_to(root):
            return root, "/".join(target.relative_to(root).parts)
    raise UsageError(f"{path} is not in a vault. Give a vault's folder, or a path inside one.")


def _vault_below(folder: Path) -> Path | None:
    """Find the vault that a larger repository keeps in a subfolder, as a commit hook has to."""
    if not (folder / ".git").exists() or is_vault(folder) or is_joined_clone(folder):
        return None
    found = []
    for current, subfolders, _ in os.walk(folder):
        if is_vault(Path(current)):
            found.append(Path(current))
            subfolders.clear()
        # Other repositories, hidden folders and installed packages hold no vault of this one.
        subfolders[:] = [
            name
            for name in sorted(subfolders)
            if not name.startswith(".") and name != "node_modules"
            if not os.path.exists(os.path.join(current, name, ".git"))
        ]
    if len(found) > 1:
        names = ", ".join(each.relative_to(folder).as_posix() for each in found)
        raise UsageError(f"This repository holds several vaults: {names}. Choose with --vault.")
    return found[0] if found else None


def show(linted: Linted, args: Namespace) -> Iterator[Line]:
    """Yield a line for each finding, then a summary."""
    # A terminal shows the end of a long list, and GitHub only its first annotations.
    errors_last = args.format != "github"
    for finding in sorted(linted.findings, key=lambda f: (f.severity == ERROR) == errors_last):
        if args.format == "github":
            yield Verbatim([_annotation(finding, _prefix(args.root))])
            continue
        style = bad if finding.severity == ERROR else warning
        where = place(f"{one_line(finding.path)}:{finding.line}")
        what = f" {one_line(finding.message)} "
        yield [
            where,
            ": ",
            style(f"{finding.severity} {finding.rule}:"),
            what,
            faint(one_line(finding.fix)),
        ]
    summary = f"{counted(linted.errors, 'error')}, {counted(linted.warnings, 'warning')}"
    rules = Counter(finding.rule for finding in linted.findings)
    if rules["broken-link"] > _MANY:
        yield [faint(f"If links to unwritten notes are on purpose, add {_NO_LINK_CHECK}.")]
    if len(linted.findings) > _MANY:
        summary += f" ({', '.join(f'{n} {rule}' for rule, n in rules.most_common())})"
    style = good if linted.passed else bad
    yield [style(summary if linted.findings else "No findings.")]


def _prefix(root: Path | None) -> str:
    """Return the path from the current folder to the vault.

    An annotation's path is relative to the checkout, of which the vault may be a subfolder.
    """
    here = Path(os.path.realpath("."))
    if root is None or not root.is_relative_to(here):
        return ""
    return "".join(f"{part}/" for part in root.relative_to(here).parts)


def _annotation(finding: Finding, prefix: str) -> str:
    """Format a finding as a command that makes GitHub Actions annotate the line."""
    file = _escaped(prefix + finding.path).replace(":", "%3A").replace(",", "%2C")
    message = _escaped(f"{finding.message} {finding.fix}")
    command = f"{finding.severity} file={file},line={finding.line},title={finding.rule}::{message}"
    return f"::{ci_escaping.escape_text(command)}"


def _escaped(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")
