"""The quick reader of everyday frontmatter must agree with PyYAML wherever it answers at all."""

import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from chorus.model.properties.frontmatter import _read_simple

VALUES = st.lists(st.sampled_from([*"a1é :#-,[]{}'\"\\?&*!|>%@`\t~.", "b c", "\xa0"]), max_size=4)
STARTS = st.sampled_from(
    ["key: ", "key:", "my key: ", "k: [", 'k: "', "  - ", "- ", " - ", "  ", ""]
)
LINES = st.tuples(STARTS, VALUES.map("".join), st.sampled_from(["\n", "\r\n", "]\n", '"\n']))


@settings(max_examples=1500)
@given(st.lists(LINES.map("".join), min_size=1, max_size=3).map("".join))
def test_it_agrees_with_pyyaml(block):
    if (simple := _read_simple(block)) is not None:
        assert simple == (yaml.load(block, Loader=yaml.BaseLoader) or {})


def test_it_reads_what_obsidian_writes():
    block = (
        'title: "A: b"\r\ntags:\r\n  - x\r\n  - "[[Y]]"\r\nat: 12:30\r\nempty:\r\nl: [a, b c]\r\n'
    )
    expected = {
        "title": "A: b",
        "tags": ["x", "[[Y]]"],
        "at": "12:30",
        "empty": "",
        "l": ["a", "b c"],
    }
    assert _read_simple(block) == expected
