"""What every write is checked for, whichever operation makes it."""

import pytest

from chorus.errors import LimitExceeded, SecretFound, StaleVersion, UsageError
from chorus.model.limits import FRONTMATTER_BYTES
from chorus.vault import guards, privacy
from chorus.vault.draft import Draft
from chorus_adapters.git.clone.hold_back import SIZE_SETTING, tracked_by_mistake
from chorus_adapters.git.store import GitStore
from tests.fakes import github_token
from tests.team import write


@pytest.mark.parametrize("operation", ["append", "edit", "log"])
def test_a_credential_is_refused_and_nothing_is_written(alice, operation):
    path = alice.capture("concept", "Deploys", "They run at night.").path
    text, before = f"Use {github_token()} for them.", alice.files()
    calls = {
        "append": lambda: alice.append(path, text),
        "edit": lambda: alice.edit(path, old="They run at night.", new=text),
        "log": lambda: alice.log(text),
    }
    with pytest.raises(SecretFound):
        calls[operation]()
    assert alice.files() == before


def test_a_commits_subject_leaves_out_a_private_notes_name(alice):
    alice.capture("concept", "Salary talks", "Ask in May.", private=True)
    alice.share("Salary talks")
    assert alice.git("log", "-1", "--format=%s") == "share"


def test_the_subject_of_a_write_to_a_private_note_stays_if_it_does_not_name_that(alice):
    alice.write("private/salary.md", "Ask in May.\n")
    draft = Draft(GitStore(alice.root, alice.root.parent / "state", "alice-test-1"))
    draft.put("private/salary.md", "Ask in June.\n")
    assert privacy.without_private_names("Office move", draft) == "Office move"
    assert privacy.without_private_names("About my Salary", draft) == ""


def test_a_commits_subject_is_cut_to_sixty_characters(alice):
    alice.log("x" * 200)
    assert len(alice.git("log", "-1", "--format=%s").removeprefix("log: ")) == 60


def test_a_password_in_three_groups_is_refused_and_a_name_in_two_parts_is_not(alice):
    with pytest.raises(SecretFound):
        alice.log(f"password: {'-'.join(['qzvk', 'xjwp', 'mfhd'])}")
    assert alice.log("password: mysql-pwdv2").changed


def test_an_import_skips_a_file_whose_name_alone_holds_a_credential(alice, tmp_path):
    write(tmp_path / "source", f"{github_token()}.md", "Used for deploys.\n")
    write(tmp_path / "source", "Plan.md", "Ship in May.\n")
    imported = alice.import_notes(tmp_path / "source", apply=True)
    assert sorted(note.action for note in imported.notes) == ["create", "skip"]
    assert not any(github_token().encode() in data for data in alice.files().values())


def test_a_write_may_not_take_frontmatter_past_its_limit(alice):
    path = alice.capture("concept", "Deploys", "They run at night.").path
    data = f"---\npad: {'x' * FRONTMATTER_BYTES}\n---\n".encode()
    draft = Draft(GitStore(alice.root, alice.root.parent / "state", "alice-test-1"))
    with pytest.raises(LimitExceeded, match="Nothing was written"):
        guards.check_file(draft, path, data)


def test_a_note_that_changes_under_every_try_is_an_error(alice, mocker):
    mocker.patch.object(GitStore, "apply", side_effect=StaleVersion("changed"))
    with pytest.raises(StaleVersion, match="kept changing"):
        alice.log("began")


@pytest.mark.parametrize(("backend", "is_told"), [("git", False), ("folder", True)])
def test_only_a_vault_without_git_warns_that_another_tool_may_share_private(
    alice, monkeypatch, backend, is_told
):
    monkeypatch.setenv("CHORUS_BACKEND", backend)
    ran = alice.cli("capture", "concept", "Salary talks", "--private")
    assert ran.status == 0
    assert ("Exclude private/" in ran.out + ran.err) is is_told


def test_a_private_write_is_what_undo_takes_back_next(alice):
    shared = alice.capture("concept", "Deploys").path
    private = alice.capture("concept", "Salary talks", private=True).path
    alice.undo()
    assert alice.files().keys() & {shared, private} == {shared}


@pytest.mark.parametrize(("size", "shown"), [(3 * 2**19, "1.5 MB"), (600 * 2**10, "600 KB")])
def test_a_file_that_is_held_back_for_its_size_is_named_with_it(alice, size, shown):
    alice.git("config", SIZE_SETTING, "100k")
    alice.write("film.mp4", bytes(size))
    ran = alice.cli("sync")
    assert f"film.mp4 has {shown}," in ran.out + ran.err


def test_a_note_that_already_holds_a_credential_can_be_merged_into_another(alice):
    alice.capture("concept", "Deploys", "They run at night.")
    alice.write("Keys.md", f"Use {github_token()} for them.\n")
    alice.git("add", "Keys.md")
    alice.git("commit", "-m", "Add the keys")

    merged = alice.merge("Keys", into="Deploys")

    assert github_token() in alice.text(merged.path)


def test_a_line_that_a_shared_note_already_had_may_also_stand_in_a_private_one(alice):
    line = "The office is closed on Fridays in August.\n"
    alice.write("private/Plans.md", line)
    alice.write("Office.md", line)
    draft = Draft(GitStore(alice.root, alice.root.parent / "state", "alice-test-1"))
    draft.original("private/Plans.md")
    draft.put("Office.md", f"{line}It opens at nine.\n".encode())

    privacy.check_nothing_copied(draft, [])

    draft.put("Copy.md", line.encode())
    with pytest.raises(UsageError, match="private note"):
        privacy.check_nothing_copied(draft, [])


def test_a_notice_of_files_that_git_tracks_by_mistake_counts_those_that_it_does_not_name():
    assert " more" not in tracked_by_mistake([".DS_Store"])
    assert "more. " in tracked_by_mistake([f"{number}/.DS_Store" for number in range(30)])


def test_a_low_size_limit_holds_back_a_small_attachment_and_no_small_note(team, alice):
    alice.git("config", "chorus.maxFileSize", "1k")
    alice.write("photo.jpg", b"\0" * 3000)
    alice.write("Plan.md", "A line of the plan.\n" * 150)
    alice.sync()
    assert {"photo.jpg", "Plan.md"} & set(team.shared_files()) == {"Plan.md"}
