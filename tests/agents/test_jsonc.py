import json

from hypothesis import given
from hypothesis import strategies as st

from chorus.setup.connect import jsonc

KEYS = st.text('ab/*"\\é', max_size=3)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | KEYS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)


@given(
    st.dictionaries(KEYS, VALUES, max_size=3),
    VALUES,
    st.sampled_from([None, 2, "\t"]),
    st.sampled_from(["\n", "\r\n"]),
)
def test_a_key_that_is_put_and_removed_leaves_every_byte(settings, value, indent, newline):
    text = json.dumps(settings, indent=indent).replace("\n", newline)
    with_key = jsonc.put(text, ["new"], value)
    assert json.loads(with_key) == {**settings, "new": value}
    assert jsonc.remove(with_key, ["new"]) == text


def test_comments_and_trailing_commas_stay():
    for last in ('"a": 1 // why', '"a": 1, // why', '"a": "//" /* , */', "// nothing yet"):
        text = f"// mine\n{{\n  {last}\n}}\n"
        with_key = jsonc.put(text, ["new"], [1])
        assert jsonc.parse(with_key)["new"] == [1]
        assert jsonc.remove(with_key, ["new"]) == text
