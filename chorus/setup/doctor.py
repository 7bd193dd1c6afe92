"""Carry out `chorus doctor`: check this machine's setup, and give the fix for each failure.

It is not an ordinary operation, since it must also work when the vault cannot be opened.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from chorus import wiring
from chorus.config import Config, is_joined_clone
from chorus.config.settings import without_password
from chorus.errors import ChorusError
from chorus.model.jsonfile import parse_object
from chorus.model.text import counted
from chorus.ops.result import Result
from chorus.ops.syncing.sync import open_removals
from chorus.setup.connect.checks import connections
from chorus.vault import Vault, onboarding, periodic_routes, require_member, workflow
from chorus.vault.periodic_notes import note_path

OK, WARN, FAIL = "ok", "warn", "fail"

_OBSIDIAN_GIT = ".obsidian/plugins/obsidian-git/data.json"
_IN_OBSIDIAN = "In Obsidian Git's settings,"


@dataclass(frozen=True)
class Check:
    name: str
    status: str  # ok, warn or fail
    ok: bool
    message: str
    fix: str | None = None


@dataclass(frozen=True)
class Diagnosis(Result):
    member: str | None
    group: str | None
    checks: tuple[Check, ...]

    @property
    def passed(self) -> bool:
        return all(check.status != FAIL for check in self.checks)


def doctor(settings: Callable[[], Config]) -> Diagnosis:
    """Run every check. `settings` gives the configuration, which may itself be what fails."""
    try:
        config = settings()
    except ChorusError as error:
        return Diagnosis(None, None, (_failed("config", error),))
    checks = [
        _attempt("member", lambda: require_member(config)),
        _passed("backend", config.backend),
    ]
    if config.uses_git:
        checks.append(_attempt("git", lambda: _git(config)))
    try:
        diagnosis = wiring.run(config, lambda vault: _diagnose(vault, checks))
    except ChorusError as error:
        diagnosis = Diagnosis(config.member, config.group, (*checks, _failed("vault", error)))
    return replace(diagnosis, checks=(*diagnosis.checks, *_clients()))


def _clients() -> Iterator[Check]:
    """Check how each client, such as Claude Code, is connected to CHORUS."""
    for client, message, fix, is_broken in connections():
        if fix is None:
            status = OK
        elif is_broken:
            status = FAIL
        else:
            status = WARN
        yield Check(client, status, not is_broken, message, fix)


def _diagnose(vault: Vault, first_checks: list[Check]) -> Diagnosis:
    """Run the checks that need an open vault, and return them after `first_checks`."""
    config = vault.config
    vault_check = _attempt("vault", lambda: _vault(vault))
    try:
        group: str | None = vault.marker.group
    except ChorusError:
        group = config.group
        # A clone that has lost its marker can still sync, so the other checks are worth running.
        if not is_joined_clone(config.vault):
            return Diagnosis(config.member, group, (*first_checks, vault_check))
    checks = [*first_checks, _passed("group", group or "unknown"), vault_check]
    if config.member and vault_check.ok and not onboarding.is_onboarded(vault):
        checks.append(_warned("onboarding", f"{config.member} is new here.", "Run `chorus load`."))
    git_works = all(check.ok for check in first_checks if check.name == "git")
    checks += _git_checks(vault, git_works=git_works)
    checks += _obsidian_git(vault)
    if vault_check.ok:
        checks += _periodic_notes(vault)
    checks.append(_attempt("index", lambda: counted(len(vault.index.cards()), "note")))
    if vault.backend.outbox:
        checks.append(_attempt("server", lambda: _server(vault)))
    checks += _guarded("queue", _queue(vault))
    return Diagnosis(config.member, group, tuple(checks))


def _git_checks(vault: Vault, *, git_works: bool) -> Iterator[Check]:
    """Check a vault that is a git clone, or warn of one that should be a clone and is not."""
    if vault.backend.history and git_works:
        yield from _guarded("clone", _clone(vault))
        yield from _guarded("signing", _signing(vault))
        yield from _guarded("ci", _ci(vault))
        yield from _guarded("removals", _removals(vault))
    elif vault.config.uses_git and not vault.backend.history:
        fix = "Commit with the repository around it, or if there is none run `chorus init`."
        yield _warned("clone", "It is no git repository of its own: nothing syncs.", fix)


def _guarded(name: str, checks: Iterator[Check]) -> Iterator[Check]:
    """Turn an error into a failed check, so that it does not hide the other checks."""
    try:
        yield from checks
    except ChorusError as error:
        yield _failed(name, error)


def _removals(vault: Vault) -> Iterator[Check]:
    """Warn of each removal of text that may be an accident, until a member decides on it."""
    for removal in open_removals(vault):
        fix = f"Run `chorus sync --restore {removal.id}` or `chorus sync --dismiss {removal.id}`."
        yield _warned("removals", removal.summary, fix)


def _git(config: Config) -> str:
    wiring.open_repository(config._replace(vault=config.state)).require_git()
    return "2.38 or newer"


def _vault(vault: Vault) -> str:
    vault.marker.check_writable(vault.routes.schema_version)
    place = vault.config.place
    return f"{place}, schema {vault.marker.schema_version}, times in {vault.marker.zone}"


def _clone(vault: Vault) -> Iterator[Check]:
    repository = wiring.open_repository(vault.config)
    for problem, fix in repository.problems():
        yield _warned("clone", problem, fix)
    url = repository.remote()
    if url is None:
        fix = "To share, run `chorus init --remote URL` in the vault."
        yield _warned("remote", "There is none, so `sync` only commits.", fix)
        return
    shown = without_password(url)
    yield _attempt(
        "remote", lambda: shown + (" (empty)" if repository.remote_is_empty(url) else "")
    )


def _signing(vault: Vault) -> Iterator[Check]:
    """Check that the key with which git signs is one that the member's public note lists.

    There is nothing to check if git does not sign and the note lists no key.
    """
    member = vault.config.member
    notes = vault.roster.public_notes(member) if member else []
    if not member or not notes or vault.backend.signatures is None:
        return
    key = vault.backend.signatures().own_key(member)
    listed = vault.roster.keys(member)
    if key in listed:
        yield _passed("signing", "with a key that your public note lists")
    elif key:
        fix = onboarding.how_to_list(key, notes[0].path) if listed else "Run `chorus init`."
        yield _warned("signing", onboarding.UNLISTED_KEY, fix)
    elif listed:
        message = "Your public note lists a signing key, but git names none to sign with here."
        yield _warned("signing", message, "Set `commit.gpgsign` and `user.signingkey` in git.")


def _ci(vault: Vault) -> Iterator[Check]:
    if vault.history.shared_head() is None:
        return
    if any(workflow.updates(vault)):
        yield _warned("ci", "The vault's workflow is out of date.", "Run `chorus sweep --apply`.")
    elif workflow.lacks_source(vault):
        yield _warned("ci", workflow.NO_SOURCE, workflow.HOW_TO_SET_SOURCE)


def _periodic_notes(vault: Vault) -> Iterator[Check]:
    """Warn where `log` or `rollup` would write other notes than Obsidian opens."""
    name = "daily-notes"
    try:
        mismatches = periodic_routes.differences(vault.store, vault.routes)
    except ChorusError as error:
        yield _warned(name, error.message, "Until then, CHORUS keeps to the recorded folders.")
        return
    follow = "Run `chorus sweep --apply` to follow Obsidian, or change the setting there."
    for mismatch in mismatches:
        fix = "Change that in Obsidian." if mismatch.problem else follow
        yield _warned(name, mismatch.message, fix)
    if not mismatches:
        yield _passed(name, f"today's is {note_path(vault, 'daily', vault.today)}")


def _obsidian_git(vault: Vault) -> Iterator[Check]:
    """Check the settings of the Obsidian Git plugin, some of which lose teammates' work."""
    name = "obsidian-git"
    try:
        blob = vault.store.read(_OBSIDIAN_GIT)
        settings = parse_object(blob.data, _OBSIDIAN_GIT) if blob else {}
    except ChorusError as error:
        yield _failed(name, error)
        return
    harms = [
        Check(name, FAIL, False, harm, f"{_IN_OBSIDIAN} {fix}") for harm, fix in _harms(settings)
    ]
    yield from harms
    if not harms:
        yield _passed(name, "its settings are safe" if blob else "not installed here")
    if any(settings.get(f"auto{timer}interval") for timer in ("save", "push", "pull")):
        message = "Its timers are on. A cycle that overlaps a CHORUS sync fails, and loses nothing."
        yield _warned(
            name, message, f"{_IN_OBSIDIAN} set them to 0, and run `chorus sync --watch`."
        )


def _harms(settings: dict[str, object]) -> Iterator[tuple[str, str]]:
    """Each harmful setting of Obsidian Git, with what to change."""
    if settings.get("syncmethod") == "reset":
        yield "syncMethod is reset, which deletes teammates' new lines.", "pull by Merge."
    if (strategy := settings.get("mergestrategy") or "none") != "none":
        harm = f"mergeStrategy is {strategy}, which drops one side of every conflict."
        yield harm, "set the strategy on conflicts to None."
    if settings.get("squashcommitsbeforepush"):
        harm = "squashCommitsBeforePush is on, which rewrites CHORUS's commits and their authors."
        yield harm, "turn squashing off."


def _server(vault: Vault) -> str:
    if vault.backend.sync:
        vault.backend.sync.run(vault.config.member or "", gather=False, push=False)
    return "it takes the key" + ("; TLS checking is off" if vault.config.verify is False else "")


def _queue(vault: Vault) -> Iterator[Check]:
    """Report each write in the outbox that has failed, and then how much is not shared yet."""
    if outbox := vault.backend.outbox:
        for request in outbox.waiting():
            if not request.error:
                continue
            what = f"{request.member}'s {request.operation} could not be applied: {request.error}"
            fix = f"`chorus sync` tries again. Its text is in {outbox.place(request)}; "
            yield Check("queue", FAIL, False, what, f"{fix}delete that file to give it up.")
    yield _unshared(vault.backend.sync.unshared() if vault.backend.sync else 0)


def _unshared(waiting: int) -> Check:
    if waiting:
        return _warned(
            "queue", f"{counted(waiting, 'change')} not shared yet.", "Run `chorus sync`."
        )
    return _passed("queue", "nothing is waiting")


def _attempt(name: str, check: Callable[[], str]) -> Check:
    """Run a check that returns its message if it passes, and raises `ChorusError` if not."""
    try:
        return _passed(name, check())
    except ChorusError as error:
        return _failed(name, error)


def _passed(name: str, message: str) -> Check:
    return Check(name, OK, True, message)


def _warned(name: str, message: str, fix: str) -> Check:
    return Check(name, WARN, True, message, fix)


def _failed(name: str, error: ChorusError) -> Check:
    """Make a check of an error, whose first sentence is the cause and whose rest is the fix."""
    cause, *rest = re.split(r"(?<=\.) (?=[A-Z])", error.message, maxsplit=1)
    return Check(name, FAIL, False, cause, "".join(rest) or "Correct that, and run this again.")
