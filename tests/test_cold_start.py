"""Everyday operations do not pay for the import of GitPython."""

import subprocess
import sys

SCRIPT = """
import sys
from chorus import Chorus

memory = Chorus.open()
memory.load()
memory.capture("company", "Acme Corp")
memory.recall("acme")
memory.undo()
memory.save("Done")
memory.sync()
print("git" in sys.modules)
Chorus.doctor()
print("git" in sys.modules)
"""


def test_gitpython_is_imported_for_doctor_and_not_for_reads_writes_or_sync(alice):
    printed = subprocess.check_output([sys.executable, "-c", SCRIPT], text=True)
    assert printed.split() == ["False", "True"]


def test_a_capture_imports_neither_the_merge_nor_a_yaml_library(alice):
    script = (
        "import sys; from chorus import Chorus; Chorus.open().capture('company', 'Acme Corp');"
        "print({'yaml', 'ruamel', 'chorus.model.merge.note'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
