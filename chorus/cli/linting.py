"""Run `chorus lint` on a path on the disk, and print its findings for a person or for CI.

`commands/check.py` declares the command and imports this file only to run it, so that other
commands do not load lint. The checks themselves are in `chorus.ops.check.lint`.
"""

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

_MANY_FINDINGS = 20  # beyond which the summary says more
_HOW_TO_ALLOW_BROKEN_LINKS = '"lint": {"rules": {"broken-link": "off"}} to _agent/routing.json'


def run(args: Namespace) -> Linted:
    """Lint the vault that the command line names, or the one that holds its path."""
    vault, within = _vault_and_part(args.path, args.vault)
    args.root = resolve(vault=vault).vault  # `show` needs it for GitHub's annotations.
    memory = Chorus.open(vault, args.member, progress=output.progress())
    return memory.lint(within, commits=args.commits, strict=args.strict)


def _vault_and_part(path: str | None, vault: str | None) -> tuple[str | Path | None, str]:
    """Return the vault, and the path inside it to report on, which is empty for all of it.

    `path` and `vault` are the command's PATH and `--vault`.
    """
    if path is None:
        return vault, ""
    given = Path(os.path.realpath(path))
    # Without --vault, a folder or a file in a vault says by itself which vault is meant.
    if given.exists() and not vault and (given.is_dir() or vault_around(given)):
        if below := _vault_below(given):
            return below, ""
        root = vault_around(given) or given
        return root, _path_inside(root, given)
    # Otherwise the settings name the vault. The path starts at the current folder or at the vault.
    root = resolve(vault=vault).vault or given
    for target in (given, Path(os.path.realpath(root / path))):
        if target.exists() and target.is_relative_to(root):
            return root, _path_inside(root, target)
    raise UsageError(f"{path} is not in a vault. Give a vault's folder, or a path inside one.")


def _path_inside(root: Path, target: Path) -> str:
    return "/".join(target.relative_to(root).parts)


def _vault_below(folder: Path) -> Path | None:
    """Find the vault that a larger repository keeps in a subfolder, if `folder` is its top.

    A commit hook needs this, since it runs at the top of the repository.
    """
    if not (folder / ".git").exists() or is_vault(folder) or is_joined_clone(folder):
        return None
    vaults = []
    for current, subfolders, _ in os.walk(folder):
        if is_vault(Path(current)):
            vaults.append(Path(current))
            subfolders.clear()
        subfolders[:] = [name for name in sorted(subfolders) if _may_hold_vault(current, name)]
    if len(vaults) > 1:
        names = ", ".join(vault.relative_to(folder).as_posix() for vault in vaults)
        raise UsageError(f"This repository holds several vaults: {names}. Choose with --vault.")
    return vaults[0] if vaults else None


def _may_hold_vault(parent: str, name: str) -> bool:
    """Return False for a subfolder that is hidden, holds packages or is another repository."""
    if name.startswith(".") or name == "node_modules":
        return False
    return not os.path.exists(os.path.join(parent, name, ".git"))


def show(linted: Linted, args: Namespace) -> Iterator[Line]:
    """Yield a line for each finding, then a summary."""
    errors = [finding for finding in linted.findings if finding.severity == ERROR]
    warnings = [finding for finding in linted.findings if finding.severity != ERROR]
    # Errors go where they are seen: GitHub shows the first annotations, and a terminal the end.
    if args.format == "github":
        for finding in (*errors, *warnings):
            yield Verbatim([_annotation(finding, _prefix(args.root))])
    else:
        for finding in (*warnings, *errors):
            yield _finding_line(finding)
    yield from _show_summary(linted)


def _finding_line(finding: Finding) -> Line:
    style = bad if finding.severity == ERROR else warning
    return [
        place(f"{one_line(finding.path)}:{finding.line}"),
        ": ",
        style(f"{finding.severity} {finding.rule}:"),
        f" {one_line(finding.message)} ",
        faint(one_line(finding.fix)),
    ]


def _show_summary(linted: Linted) -> Iterator[Line]:
    summary = f"{counted(linted.errors, 'error')}, {counted(linted.warnings, 'warning')}"
    rules = Counter(finding.rule for finding in linted.findings)
    if rules["broken-link"] > _MANY_FINDINGS:
        yield [
            faint(f"If links to unwritten notes are on purpose, add {_HOW_TO_ALLOW_BROKEN_LINKS}.")
        ]
    if len(linted.findings) > _MANY_FINDINGS:
        by_rule = ", ".join(f"{count} {rule}" for rule, count in rules.most_common())
        summary += f" ({by_rule})"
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
