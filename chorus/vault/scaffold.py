"""Plan the files that a vault starts with, such as the marker, routing file, guide and templates.

`init` and `migrate` add those that are missing, and replace no note that is already there. `sweep`
uses this to bring the routing file and the guide for agents up to date.

The seeds themselves are in `chorus_scaffold`. This file fills them in and chooses their paths.
"""

from chorus.model.jsonfile import parse_object
from chorus.model.merge.style import MergeStyle
from chorus.model.patches import with_change
from chorus.model.paths import MARKER, is_private, without_extension
from chorus.model.properties.editing import Value, render
from chorus.model.text import BOM, newline_of, with_newline
from chorus.model.tool_files import ignore_rules
from chorus.vault import Vault, obsidian, onboarding, periodic_routes, seeds, workflow
from chorus.vault.adoption import existing_folders, existing_template_folder
from chorus.vault.draft import Draft
from chorus.vault.periodic_routes import as_json
from chorus_routing import GROUP_ROUTING, Routes
from chorus_scaffold import seed, seed_names

MANAGED_BY = "chorus-memory-plugin"  # the value of the marker's `managed_by` property
_ALWAYS_IGNORED = seed("shared/gitignore").splitlines()
IGNORED = [*ignore_rules(), *_ALWAYS_IGNORED]  # all of CHORUS's lines in `.gitignore`


def adopted_routing(vault: Vault) -> bytes:
    """Return the group's routing file, or if there is none the one that `init` would write.

    That one adopts the vault: it routes notes to the folders that the vault and Obsidian use
    already.
    """
    if blob := vault.store.read(GROUP_ROUTING):
        return blob.data
    settings: dict[str, object] = {"kinds": existing_folders(vault.store)}
    if folders := _shared_template_folders(vault):
        settings["templates"] = folders
    routing = as_json(settings).encode()
    mismatches = periodic_routes.differences(vault.store, Routes(routing))
    vault.notify(*(mismatch.message for mismatch in mismatches if mismatch.problem))
    usable = [mismatch for mismatch in mismatches if not mismatch.problem]
    return periodic_routes.with_routes(routing, usable, keep_earlier=False)


def plan_scaffold(vault: Vault, draft: Draft, timezone: str) -> None:
    """Plan the vault's own files, git's rules for it, and the member's first files."""
    is_new = not vault.store.names("")
    routing = adopted_routing(vault)
    vault.rules.routes = routes = Routes(routing)
    files: dict[str, str | bytes] = {
        MARKER: _marker(vault, timezone),
        GROUP_ROUTING: routing,
        routes["group-profile"].path: _group_profile(vault),
        routes["group-inbox"].path: seed("shared/group-inbox.md"),
        **_templates(routes),
        **_bases(routes),
        **_guide(vault, draft),
        **_obsidian_settings(vault),
        **dict.fromkeys(workflow.PATHS, workflow.generated(vault)),
    }
    if is_new:
        # Git keeps no empty folder, and members should see where things go.
        with_files = {path.rpartition("/")[0] for path in files}
        empty = {route.folder for route in routes} - with_files - {"", "_agent/members"}
        files |= {f"{folder}/.gitkeep": "\n" for folder in sorted(empty)}
    for path, content in files.items():
        if draft.data(draft.spelled(path)) is None:
            draft.put(path, content)
    _plan_git_rules(draft, routes)
    onboarding.plan(vault, draft)


def _plan_git_rules(draft: Draft, routes: Routes) -> None:
    """Add CHORUS's lines to `.gitignore` and `.gitattributes`."""
    # The group's own `!` lines can overrule only the rules above them.
    lines = (draft.text(".gitignore") or "").split("\n")
    has_exceptions = any(line.startswith("!") for line in lines)
    _add_lines(draft, ".gitignore", ignore_rules(), first=has_exceptions)
    _add_lines(draft, ".gitignore", _ALWAYS_IGNORED, first=False)
    _add_lines(draft, ".gitattributes", ["* text=auto"], first=True)
    _plan_union_merges(draft, routes)


def plan_new_routing(draft: Draft, before: Routes, routing: bytes) -> None:
    """Plan a changed routing file, and bring what is derived from it up to date."""
    after = Routes(routing)
    draft.put(GROUP_ROUTING, routing)
    _plan_union_merges(draft, after)
    old, new = (f"Today's log is `{_daily_path(routes)}`" for routes in (before, after))
    for path in (after["guide"].path, after["fallback-guide"].path):
        if guide := draft.data(path):
            draft.put(path, guide.replace(old.encode(), new.encode()))
    # If Obsidian's own Daily notes plugin was set to the old route, set it to the new one. Members
    # who have no community plugin for daily notes go by it.
    core = parse_object(draft.data(obsidian.DAILY_SETTINGS) or b"", obsidian.DAILY_SETTINGS)
    if core == _daily_settings(before):
        draft.put(obsidian.DAILY_SETTINGS, as_json(_daily_settings(after)))


def plan_new_guide(draft: Draft, routes: Routes) -> list[str]:
    """Update a guide for agents that an earlier release wrote, and return the changed paths.

    The difference between the old and the current seed is applied, so the group's own edits stay.
    """
    earlier, current = seed("earlier/guide.md"), seed("shared/guide.md")
    title, *_, last_line = current.splitlines()
    edition = last_line.partition(".")[0]  # such as `<!-- CHORUS guide, edition 2`
    updated = []
    for path in (draft.spelled(routes[kind].path) for kind in ("guide", "fallback-guide")):
        data = draft.data(path) or b""
        is_our_guide = title.encode() in data
        if is_our_guide and edition.encode() not in data:
            text = draft.text(path) or ""
            new = with_change(with_newline(text, "\n"), earlier, current)
            draft.put(path, with_newline(new, newline_of(text)))
            updated.append(path)
    return updated


def _plan_union_merges(draft: Draft, routes: Routes) -> None:
    """Tell plain git to keep both sides' lines in the logs."""
    logs = [f"{route.glob()} merge=union" for route in routes if route.merge == MergeStyle.LOG]
    _add_lines(draft, ".gitattributes", logs, first=False)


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
    # Obsidian and `log` start a day from the same text, so that git's union merge sees one header.
    return templates | {Routes()["daily"].template: seed("shared/daily.md")}


def _bases(routes: Routes) -> dict[str, str]:
    folder = routes["base"].folder
    return {f"{folder}/{name}": seed(f"bases/{name}") for name in seed_names("bases")}


def _guide(vault: Vault, draft: Draft) -> dict[str, str]:
    """The rules for agents. Where the vault has an AGENTS.md of its own, they go elsewhere."""
    routes = vault.routes
    path = routes["guide"].path
    existing = draft.data(draft.spelled(path))
    title = seed("shared/guide.md").splitlines()[0]
    if existing and title.encode() not in existing:
        path = routes["fallback-guide"].path
        vault.notify(f"Your AGENTS.md is as it was. Point it to {path}, the rules for this vault.")
    kinds = "\n".join(
        f"| {k} | `{routes[k].path}` | {routes[k].about} |" for k in routes.capturable()
    )
    daily = _daily_path(routes)
    return {path: seed("shared/guide.md").replace("{{KINDS}}", kinds).replace("{{DAILY}}", daily)}


def _daily_path(routes: Routes) -> str:
    return routes["daily"].path.replace("<date>", routes["daily"].date_format)


def _obsidian_settings(vault: Vault) -> dict[str, str]:
    """Point the Daily notes and Templates plugins at the group's folders."""
    own = next(iter(_shared_template_folders(vault)), None) or existing_template_folder(vault.store)
    return {
        obsidian.DAILY_SETTINGS: as_json(_daily_settings(vault.routes)),
        obsidian.TEMPLATE_SETTINGS: as_json({"folder": own or vault.routes["template"].folder}),
    }


def _daily_settings(routes: Routes) -> dict[str, str]:
    daily = routes["daily"]
    template = without_extension(daily.template)
    return {"folder": daily.folder, "format": daily.file_names.pattern, "template": template}


def _shared_template_folders(vault: Vault) -> list[str]:
    folders = dict.fromkeys(obsidian.template_folders(vault.store))
    return [folder for folder in folders if not is_private(f"{folder}/")]


def _add_lines(draft: Draft, path: str, lines: list[str], *, first: bool) -> None:
    """Add the lines that a file of git's lacks. Later rules win, so general ones go `first`."""
    text = draft.text(path) or ""
    present = {line.strip("\ufeff \t\r") for line in text.split("\n")}
    missing = "".join(f"{line}\n" for line in lines if line not in present)
    missing = with_newline(missing, newline_of(text))
    if first:
        mark = BOM if text.startswith(BOM) else ""
        draft.put(path, mark + missing + text.removeprefix(BOM))
    elif missing:
        if text and not text.endswith("\n"):
            text += newline_of(text)
        draft.put(path, text + missing)
