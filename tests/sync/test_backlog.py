"""Many unshared commits cost about one merge for each note, and each stays what it was."""

from chorus_adapters.git.plumbing.remote import Remote
from chorus_adapters.git.sync import file_merge
from tests.team import sync_all

NOTE = "".join(f"Paragraph {number} of the plan.\n\n" for number in range(50))


def test_a_backlog_is_merged_once_for_each_note_and_each_race(alice, bob, mocker):
    path = alice.capture("project", "Apollo", NOTE).path
    sync_all(alice, bob)
    for number in range(12):
        bob.on(f"2031-05-{number + 1:02}").append(path, f"Step {number} is done.")
    alice.on("2031-06-01").append(path, "From Alice.")
    alice.sync()
    pushes, real = [lambda: (alice.append(path, "Just ahead."), alice.sync())], Remote.push

    def push_second(*arguments):
        if pushes:
            pushes.pop()()
        return real(*arguments)

    mocker.patch.object(Remote, "push", push_second)
    merges = mocker.spy(file_merge, "combine")
    assert bob.sync().pushed == 12
    assert merges.call_count == 2

    for age in range(12):
        diff = bob.git("show", "--format=", "-U0", f"HEAD~{age}").split("\n")
        [added] = [line for line in diff if line.startswith("+- ")]
        assert added.endswith(f"[bob] Step {11 - age} is done.")
        assert not [line for line in diff if line.startswith("-- ")]
    assert bob.undo().paths == (path,)
    assert [bob.text(path).count(words) for words in ("Step 11", "Step 10", "[alice]")] == [0, 1, 2]
