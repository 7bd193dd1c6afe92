"""Files that cannot travel as they are: too large, private, in Git LFS, or oddly named."""

import os

import pytest

from chorus.errors import PushRejected
from tests.adapters.clones import SEED, git
from tests.systems import needs_gits_shell, skip_on_windows
from tests.team import shell_script

POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 7000\n"


def refuse_the_film(remote, words):
    """The remote refuses a push with `film.mp4`. Returns a file with a line for each push."""
    shell_script(
        remote / "hooks/pre-receive",
        "read old new ref\necho $new >> pushes\n"
        f"if git cat-file -e $new:film.mp4 2>/dev/null; then echo {words}; exit 1; fi",
    )
    return remote / "pushes"


@needs_gits_shell
def test_a_refusal_that_names_size_holds_the_file_back_though_it_says_denied(alice, remote):
    refuse_the_film(remote, "Push denied: a file exceeds the size limit")
    alice.save("film.mp4", b"\0" + os.urandom(200_000))
    alice.save("fine.md", "Fine.\n")
    assert "film.mp4 has" in " ".join(alice.sync().notices)
    shared = git(remote, "ls-tree", "--name-only", "main").split("\n")
    assert ("fine.md" in shared, "film.mp4" in shared) == (True, False)


@needs_gits_shell
def test_a_refusal_that_names_another_cause_is_not_tried_again_with_smaller_files(alice, remote):
    pushes = refuse_the_film(remote, "Films are not allowed here")
    alice.save("film.mp4", b"\0" + os.urandom(200_000))
    alice.save("fine.md", "Fine.\n")
    with pytest.raises(PushRejected, match="not allowed here"):
        alice.sync()
    assert len(pushes.read_bytes().splitlines()) == 1


@pytest.mark.parametrize(
    ("names", "named"), [("a", "private/a.md"), ("abc", "private/a.md and 2 more")]
)
def test_of_the_private_files_that_another_git_committed_one_is_named_and_the_rest_counted(
    alice, remote, names, named
):
    for name in names:
        alice.save(f"private/{name}.md", f"My own {name}.\n")
    alice.git("add", "--force", "private")
    alice.commit()
    [notice] = alice.sync().notices
    assert notice.startswith(f"Another git had committed {named}, which should stay")
    assert "private" not in git(remote, "ls-tree", "main")


@needs_gits_shell
def test_a_failed_lfs_download_gives_the_cause_that_the_filter_gave(alice, bob):
    attributes = SEED[".gitattributes"] + "*.jpg filter=lfs -text\n"
    alice.save(".gitattributes", attributes)
    alice.save("photo.jpg", POINTER)
    alice.commit()
    alice.git("push")
    bob.git("config", "filter.lfs.clean", "cat")
    bob.git("config", "filter.lfs.smudge", "echo error: the quota is used up >&2; exit 1")
    bob.git("config", "filter.lfs.required", "true")
    [notice] = bob.sync().notices
    assert notice.startswith("photo.jpg could not be downloaded")
    assert "the quota is used up" in notice
    assert bob.text("photo.jpg") == POINTER


@skip_on_windows("Windows cannot make a file of that name")
def test_a_rename_for_windows_changes_no_file_but_notes_canvases_and_bases(alice):
    link = "See [[Why Postgres?]].\n"
    others = {"export.txt": link, "export.json": '{"file": "Why Postgres?.md"}\n'}
    for path, text in {"Why Postgres?.md": "Because.\n", "links.md": link, **others}.items():
        alice.save(path, text)
    [notice] = alice.sync().notices
    assert "it is now Why Postgres.md" in notice
    assert alice.text("links.md") == "See [[Why Postgres|Why Postgres?]].\n"
    assert {path: alice.text(path) for path in others} == others
