"""A name that Windows cannot hold is changed before it is pushed, and its links follow."""

import subprocess
import sys

import pytest

from chorus import Chorus
from chorus_adapters.git.clone.file_names import portable_name
from tests.systems import windows_only
from tests.team import Member, git, sync_all, write

needs_odd_names = pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot make them")
refused_on_windows = windows_only("other systems can hold that name")
OLD, NEW = "Why Postgres?.md", "Why Postgres.md"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (OLD, NEW),
        ("Q3: plan/10:30 call.md", "Q3 - plan/10-30 call.md"),
        ('The "big" one*.png', "The 'big' one.png"),
        ("aux.md", "aux_.md"),
        ("Acme Inc./a.md", "Acme Inc/a.md"),
        ("?.md", "_.md"),
        ("private?/a.md", "private_/a.md"),
        pytest.param(f"caf\udce9{'a' * 70}?.md", f"caf\udce9{'a' * 70}.md", id="not UTF-8"),
        (".git./a.md", ".git_/a.md"),
        ("Café & auxiliary (2).md", "Café & auxiliary (2).md"),
    ],
)
def test_the_new_name_is_near_the_old_and_final(old, new):
    assert portable_name(old) == new == portable_name(new)


@needs_odd_names
def test_it_is_renamed_before_the_push_with_its_links(team, alice, bob):
    day = bob.log("read it").path
    bob.replace(day, "read it", "read [[Why Postgres?]]")
    sync_all(bob, alice)
    alice.write(OLD, "## Cost\nIt is free.\n")
    alice.write(
        "a.md", "[[Why Postgres?#Cost|why]] [it](Why%20Postgres%3F.md) `[[Why Postgres?]]`\r\n"
    )
    alice.write("b.canvas", '{"nodes":[{"id":"1","type":"file","file":"Why Postgres?.md"}]}')
    assert [notice for notice in alice.sync().notices if NEW in notice]
    assert OLD not in team.shared_files()
    assert bob.sync().notices == ()
    assert bob.text(NEW) == "## Cost\nIt is free.\n"
    assert (
        alice.text("a.md")
        == "[[Why Postgres#Cost|why]] [it](Why%20Postgres.md) `[[Why Postgres?]]`\r\n"
    )
    assert NEW in bob.text("b.canvas")
    assert "[[Why Postgres|Why Postgres?]]" in bob.text(day)
    assert alice.git("rev-parse", "HEAD") == bob.git("rev-parse", "HEAD")
    assert bob.lint(commits="HEAD", strict=True).findings == ()


@needs_odd_names
def test_it_never_takes_another_notes_place(alice):
    alice.write("why postgres.md", "The other.\n")
    alice.write(OLD, "The question.\n")
    alice.write("links.md", "[[Why Postgres?]]")
    alice.sync()
    assert alice.text("why postgres.md") == "The other.\n"
    assert alice.text(alice.text("links.md")[2:].split("|")[0] + ".md") == "The question.\n"


@needs_odd_names
def test_two_clones_that_meet_it_agree_and_its_authors_edit_follows(team, alice, bob):
    carol = team.join("carol")
    carol.write(OLD, "One.\nTwo.\nThree.\n")
    carol.write("links.md", "[[Why Postgres?]]\n")
    carol.push_by_git()
    for member in (alice, bob):
        member.load()
    sync_all(alice, bob)
    carol.write(OLD, "One.\nTwo.\nThree.\nFour.\n")
    sync_all(carol, alice, bob)
    assert [path for path in team.shared_files() if "Postgres" in path] == [NEW]
    assert bob.text(NEW).endswith("Four.\n")
    assert bob.text("links.md") == "[[Why Postgres|Why Postgres?]]\n"
    assert alice.files() == bob.files() == carol.files()


@needs_odd_names
@pytest.mark.parametrize("is_committed", [False, True])
def test_init_changes_no_note_and_leaves_the_renaming_to_the_next_sync(team, is_committed):
    root = team.folder / "alice"
    write(root, OLD, "Because.\n")
    write(root, "links.md", "[[Why Postgres?]]\n")
    if is_committed:
        Chorus.init(root, group="acme", member="alice")
    ready = Chorus.init(root, group="acme", member="alice", remote=team.remote, yes=True)
    alice = Member.at(root, "alice")
    assert ready.shared
    assert [notice for notice in ready.notices if NEW in notice]
    assert (alice.text(OLD), alice.text("links.md")) == ("Because.\n", "[[Why Postgres?]]\n")
    assert is_committed or OLD not in team.shared_files()
    alice.sync()
    assert NEW in team.shared_files()
    assert alice.text("links.md") == "[[Why Postgres|Why Postgres?]]\n"


@needs_odd_names
def test_a_vault_that_is_not_shared_keeps_its_names(tmp_path):
    Chorus.init(tmp_path / "v", group="acme", member="alice")
    alice = Member.at(tmp_path / "v", "alice")
    alice.write(OLD, "Because.\n")
    alice.sync()
    assert OLD in alice.git("ls-files")


def push_the_name_by_git(alice, name=OLD, link="Why Postgres?"):
    alice.write("draft.md", "The question.\n")
    alice.write("links.md", f"[[{link}]]\n")
    blob = alice.git("hash-object", "-w", "draft.md").strip()
    alice.git("add", "links.md")
    # The file is only ever in git, so that this works on Windows too.
    unprotected = ("-c", "core.protectNTFS=false")
    alice.git(*unprotected, "update-index", "--add", "--cacheinfo", f"100644,{blob},{name}")
    alice.git(*unprotected, "commit", "-m", "ask")
    alice.git("push")
    alice.git(*unprotected, "update-index", "--force-remove", name)


def push_to_the_root(team, name, data):
    """Commit a file, or a folder of files by name, straight to the remote and so past any disk."""

    def run(*words, feed=None):
        identity = ["-c", "user.name=carol", "-c", "user.email=carol@example.com"]
        command = ["git", "-C", team.remote, *identity, *words]
        return subprocess.check_output(command, input=feed).decode().strip()

    def entry(name, data):
        if isinstance(data, bytes):
            return f"100644 blob {run('hash-object', '-w', '--stdin', feed=data)}\t{name}"
        entries = "\n".join(entry(*file) for file in data.items())
        return f"040000 tree {run('mktree', feed=entries.encode())}\t{name}"

    tree = run("mktree", feed=f"{run('ls-tree', 'main')}\n{entry(name, data)}".encode())
    run("update-ref", "refs/heads/main", run("commit-tree", tree, "-p", "main", "-m", "x"))


def test_a_member_on_any_system_can_join_while_the_remote_has_such_a_name(team, alice):
    push_the_name_by_git(alice)
    bob = team.join("bob")
    assert [path for path in team.shared_files() if "Postgres" in path] == [NEW]
    assert bob.text(NEW) == "The question.\n"
    assert bob.text("links.md") == "[[Why Postgres|Why Postgres?]]\n"


@pytest.mark.parametrize(
    "name",
    [
        *("aux.md", "Q3: plan", "Acme Inc.", "git~1", ".git:x", ".."),
        pytest.param("A" * 300, id="too long"),
        pytest.param("...", id="only dots, which git accepts"),
    ],
)
def test_a_name_that_git_will_not_check_out_stops_no_join_and_loses_no_note(team, alice, name):
    push_to_the_root(team, name, {"a.md": b"The question.\n"})
    bob = team.join("bob")
    assert f"{name}/a.md" not in team.shared_files()
    assert list(bob.files().values()).count(b"The question.\n") == 1
    assert set(team.shared_files()) <= set(bob.files())
    assert bob.git("status", "--porcelain") == ""
    assert bob.sync().notices == ()


@pytest.mark.parametrize("is_joining", [False, True])
def test_links_follow_a_name_that_is_too_long_for_some_disks(team, alice, is_joining):
    title = "会議" * 50  # A Mac can hold it, since it counts letters and not bytes.
    bob = None if is_joining else team.join("bob")
    alice.sync()
    push_the_name_by_git(alice, f"{title}.md", link=title)
    bob = bob or team.join("bob")
    bob.sync()
    target, shown = bob.text("links.md").strip("[]\n").split("|")
    assert (bob.text(f"{target}.md"), shown) == ("The question.\n", title)


@pytest.mark.parametrize(
    "name", [OLD, pytest.param("会議" * 50 + ".md", id="too long"), "plan.png", "Docs"]
)
def test_a_name_that_comes_again_never_replaces_the_file_renamed_before(team, alice, name):
    alice.write("Plan.png", "A twin of the file.\n")
    alice.write("docs/a.md", "In a twin of the file.\n")
    alice.sync()
    texts = [f"Version {number}.\n".encode() for number in range(3)]
    for text in texts:
        push_to_the_root(team, name, text)
        alice.sync()
    assert set(texts) <= set(alice.files().values())


@pytest.mark.parametrize("folder", ["..", "git~1"])
def test_after_init_beside_unsafe_twins_sync_gives_the_names_it_announced(team, alice, folder):
    push_to_the_root(team, folder, {"a.md": b"One.\n", "A.md": b"Two.\n"})
    ready = Chorus.init(team.folder / "bob", group="acme", member="bob", remote=team.remote)
    bob = Member.at(team.folder / "bob", "bob")
    bob.sync()
    renamed = {path: data for path, data in bob.files().items() if "(renamed" in path}
    assert sorted(renamed.values()) == [b"One.\n", b"Two.\n"]
    assert all(path in " ".join(ready.notices) for path in renamed)
    assert set(renamed) <= set(team.shared_files())


@needs_odd_names
def test_init_leaves_an_unsafe_name_and_its_links_to_the_next_sync(team):
    root = team.folder / "alice"
    write(root, "links.md", "[[Plan]] [[.../Plan]]\n")
    write(root, ".../Plan.md", "The plan.\n")
    git(root, "init", "-b", "main")
    git(root, "add", "-A")
    git(root, "-c", "user.name=alice", "-c", "user.email=alice@example.com", "commit", "-m", "x")
    git(root, "push", team.remote, "main")
    Chorus.init(root, group="acme", member="alice", remote=team.remote, yes=True)
    alice = Member.at(root, "alice")
    assert alice.text("links.md") == "[[Plan]] [[.../Plan]]\n"
    alice.sync()
    assert ".../Plan.md" not in team.shared_files()
    assert alice.read(alice.text("links.md")[2:].split("|")[0]).text == "The plan.\n"


@pytest.mark.parametrize("is_index_damaged", [False, True])
@pytest.mark.parametrize(
    "name",
    [
        "git~1/a.md",
        pytest.param(".git:x/a.md", marks=needs_odd_names),
        pytest.param(OLD, marks=refused_on_windows),
    ],
)
def test_a_file_that_git_will_not_check_out_is_not_taken_for_deleted(
    team, alice, name, is_index_damaged
):
    push_the_name_by_git(alice, name)
    (alice.root / "draft.md").unlink()
    if is_index_damaged:
        alice.write(".git/index", b"")
    alice.sync()
    assert list(team.join("bob").files().values()).count(b"The question.\n") == 1
    assert alice.git("status", "--porcelain") == ""


def test_every_system_renames_such_a_name_alike_when_it_arrives(team, alice, bob):
    push_the_name_by_git(alice)
    bob.sync()
    assert [path for path in team.shared_files() if "Postgres" in path] == [NEW]
    assert bob.text(NEW) == "The question.\n"
    assert bob.text("links.md") == "[[Why Postgres|Why Postgres?]]\n"
