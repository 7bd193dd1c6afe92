"""The files of a schema-5 vault. Only what is missing is added, and no note is changed."""

import json

from chorus.config.source import install_source
from chorus.model.merge.style import MergeStyle
from chorus.model.paths import MARKER, without_extension
from chorus.model.properties.editing import Value, render
from chorus.model.text import newline_of, with_newline
from chorus.model.tool_files import ignore_rules
from chorus.vault import Vault, onboarding, seeds
from chorus.vault.adoption import DAILY_SETTINGS, existing_folders
from chorus.vault.draft import Draft
from chorus_routing import GROUP_ROUTING, Routes
from chorus_scaffold import seed, seed_names

MANAGED_BY = "chorus-memory-plugin"
_ALWAYS_IGNORED = seed("shared/gitignore").splitlines()
IGNORED = [*ignore_rules(), *_ALWAYS_IGNORED]


def adopted_routing(vault: Vault) -> bytes:
    """The group's routing file as it is, or as adopting this vault would write it."""
    if blob := vault.store.read(GROUP_ROUTING):
        return blob.data
    return _json({"kinds": existing_folders(vault.store)}).encode()


def plan_scaffold(vault: Vault, draft: Draft, timezone: str) -> None:
    is_new = not vault.store.names("")
    routing = adopted_routing(vault)
    vault.rules.routes = routes = Routes(routing)
    files: dict[str, str | bytes] = {
        MARKER: _marker(vault, timezone),
        GROUP_ROUTING: routing,
        routes["group-profile"].path: _group_profile(vault),
        routes["group-inbox"].path: seed("shared/group-inbox.md"),
        **_templates(routes),
        **{
            f"{routes['base'].folder}/{name}": seed(f"bases/{name}") for name in seed_names("bases")
        },
        **_guide(vault, draft),
        **_obsidian_settings(routes),
        **_workflows(vault),
    }
    if is_new:
        # Git keeps no empty folder, and members should see where things go.
        folders = {route.folder for route in routes} - {path.rpartition("/")[0] for path in files}
        files |= {f"{folder}/.gitkeep": "\n" for folder in sorted(folders - {"", "_agent/members"})}
    for path, content in files.items():
        if draft.data(draft.spelled(path)) is None:
            draft.put(path, content)
    has_exceptions = "\n!" in "\n" + (draft.text(".gitignore") or "")
    _add_lines(draft, ".gitignore", ignore_rules(), first=has_exceptions)
    _add_lines(draft, ".gitignore", _ALWAYS_IGNORED, first=False)
    _add_lines(draft, ".gitattributes", ["* text=auto"], first=True)
    logs = [f"{route.glob()} merge=union" for route in routes if route.merge == MergeStyle.LOG]
    _add_lines(draft, ".gitattributes", logs, first=False)
    onboarding.plan(vault, draft)


def _marker(vault: Vault, timezone: str) -> str:
    stamped: dict[str, Value] = {
        "schema_version": vault.routes.schema_version,
        "managed_by": MANAGED_BY,
        "group": vault.config.group or "",
        "timezone": timezone,
    }
    return f"{render(stamped)}\n{seed('shared/marker.md')}"


def _group_profile(vault: Vault) -> str:
    return seeds.new_note(vault, "group-profile", "Group profile", seed("shared/group-profile.md"))


def _templates(routes: Routes) -> dict[str, str]:
    folder = routes["template"].folder
    templates = {f"{folder}/{name}": seed(f"templates/{name}") for name in seed_names("templates")}
    # Byte for byte what `log` starts a day with, so that git's union merge sees one header.
    return templates | {_daily_template(routes): seed("shared/daily.md")}


def _guide(vault: Vault, draft: Draft) -> dict[str, str]:
    routes = vault.routes
    path = routes["guide"].path
    if b"CHORUS" not in (draft.data(draft.spelled(path)) or b"CHORUS"):
        path = routes["fallback-guide"].path
        vault.notify(f"Your AGENTS.md is as it was. Point it to {path}, the rules for this vault.")
    kinds = "\n".join(
        f"| {k} | `{routes[k].path}` | {routes[k].about} |" for k in routes.capturable()
    )
    daily = routes["daily"].path.replace("<date>", routes["daily"].date_format)
    return {path: seed("shared/guide.md").replace("{{KINDS}}", kinds).replace("{{DAILY}}", daily)}


def _daily_template(routes: Routes) -> str:
    return routes["template"].fill(slug="daily-template")


def _obsidian_settings(routes: Routes) -> dict[str, str]:
    daily = routes["daily"]
    template = without_extension(_daily_template(routes))
    settings = {"folder": daily.folder, "format": daily.date_format, "template": template}
    return {DAILY_SETTINGS: _json(settings)}


def _workflows(vault: Vault) -> dict[str, str]:
    # The runner would evaluate `${{` even inside quotes.
    source = json.dumps(install_source(vault.config.source).replace("${{", ""))
    workflow = seed("shared/workflow.yml").replace("{{SOURCE}}", source)
    return {f".{forge}/workflows/chorus.yml": workflow for forge in ("github", "gitea")}


def _add_lines(draft: Draft, path: str, lines: list[str], *, first: bool) -> None:
    """Later rules win in git's files, so a general one goes `first`, above the owner's own."""
    text = draft.text(path) or ""
    present = {line.strip("\ufeff \t\r") for line in text.split("\n")}
    missing = "".join(f"{line}\n" for line in lines if line not in present)
    missing = with_newline(missing, newline_of(text))
    if first and not text.startswith("\ufeff"):
        draft.put(path, missing + text)
    elif missing:
        draft.put(path, text + ("" if text[-1:] in ("", "\n") else newline_of(text)) + missing)


def _json(settings: object) -> str:
    return json.dumps(settings, indent=2, ensure_ascii=False) + "\n"
