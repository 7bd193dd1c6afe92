import pytest

from chorus.model.search.file_mentions import names_file


@pytest.mark.parametrize(
    ("text", "path", "is_named"),
    [
        ("Never reorder ledger.py.", "src/ledger.py", True),
        ("See `src/ledger.py:40`", "src/ledger.py", True),
        (r"See .\src\ledger.py", "src/ledger.py", True),
        ("See billing/src/ledger.py", "src/ledger.py", True),
        ("See tests/ledger.py", "src/ledger.py", False),
        ("See old_ledger.py, ledger.pyc and ledger.py.bak", "src/ledger.py", False),
        ("Keep main.py short", "src/main.py", False),
        ("Keep src/main.py short", "src/main.py", True),
        ("We deploy on Mondays", "bin/deploy", False),
        ("`deploy` needs the VPN", "bin/deploy", True),
        ("The Jenkinsfile is generated", "Jenkinsfile", True),
        ("请勿修改ledger.py文件", "src/ledger.py", True),
        ("app/[id]/page.tsx is cached", "app/[id]/page.tsx", True),
        ("app/[slug]/page.tsx is cached", "app/[id]/page.tsx", False),
    ],
)
def test_a_text_names_a_file_by_the_end_of_its_path(text, path, is_named):
    parts = ["/", "work", "billing", *path.split("/")]
    assert names_file(text, parts, is_same_project=False) == is_named


def test_a_common_name_is_enough_in_a_note_of_the_same_project():
    assert names_file("Keep main.py short", ["src", "main.py"], is_same_project=True)
