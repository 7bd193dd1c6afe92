import pytest

from chorus.cli.parser import parse
from chorus.errors import UsageError


@pytest.mark.parametrize(
    "flag", ["--v2", "--wat", "-v2", "-x", "--dry_run", "--2fa", "--no-v2", "--a.b", "--v2=on"]
)
@pytest.mark.parametrize("command", [["log"], ["log", "x"], ["scope"], ["recall", "a", "b"]])
def test_an_unknown_flag_is_refused_by_name(command, flag):
    with pytest.raises(UsageError) as refused:
        parse([*command, flag])
    assert f"no flag {flag.partition('=')[0]}." in refused.value.message
    assert "`--`" in refused.value.message


@pytest.mark.parametrize(
    "text",
    ["- buy milk", "-5 degrees", "--v2 is broken", "--retries=3 fixed it", "-h is for help",
     "-5", "-1.5%", "->", "-->", "---", "---\na: b\n---", "--v2\nis broken"],
)  # fmt: skip
def test_text_may_start_with_a_dash(text):
    assert parse(["log", text])[1].text == text


def test_a_flag_is_text_after_two_dashes_or_an_equals_sign():
    assert parse(["log", "--", "--v2"])[1].text == "--v2"
    assert parse(["edit", "Note", "--old=--v1", "--new=--v2 now"])[1].new == "--v2 now"


def test_a_mistyped_flag_logs_nothing(alice):
    before = alice.files()
    assert alice.cli("log", "--v2").status == 2
    assert alice.files() == before
