import os
import sys
import time

import pytest

from chorus_adapters.disk import scan as scanning
from chorus_adapters.disk.scan import scan
from tests.team import write


def test_hidden_files_are_left_out(tmp_path):
    for path in ("a.md", "x/y/b.png", ".obsidian/c.md", "x/.d.md"):
        write(tmp_path, path, "")
    assert set(scan(tmp_path)) == {"a.md", "x/y/b.png"}


@pytest.mark.skipif(sys.platform != "linux", reason="needs symlinks and names of any bytes")
def test_links_pipes_and_broken_names_are_left_out(tmp_path):
    write(tmp_path, "outside/secret.md", "")
    write(tmp_path, "vault/new\nline.md", "")
    write(tmp_path, os.fsdecode(b"vault/caf\xe9.md"), "")
    (tmp_path / "vault/folder").symlink_to(tmp_path / "outside")
    (tmp_path / "vault/link.md").symlink_to(tmp_path / "outside/secret.md")
    os.mkfifo(tmp_path / "vault/pipe.md")
    assert set(scan(tmp_path / "vault")) == {"new\nline.md"}


def test_every_quick_edit_of_equal_size_changes_the_stamp(tmp_path):
    stamps = set()
    for number in range(10):
        write(tmp_path, "a.md", str(number))
        stamps.add(scan(tmp_path)["a.md"])
    assert len(stamps) == 10
    assert scan(tmp_path)["a.md"] in stamps


def test_a_fresh_file_on_a_disk_that_counts_whole_seconds_is_not_trusted():
    this_second = time.time_ns() // 10**9 * 10**9
    stamps = {"a.md": "stamp"}
    scanning._settle(stamps, {"a.md": this_second})
    assert stamps["a.md"] != "stamp"
