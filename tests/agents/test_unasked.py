"""What the hooks add with a prompt, a file or a subagent, and when they keep silent."""

from datetime import date

import pytest

from chorus.config.files import state_root
from tests.agents.sessions import added, as_input, linked
from tests.team import files_of, process, sync_all

KAFKA = "why does the kafka consumer keep rebalancing?"


def with_prompt(member, prompt=KAFKA, folder=None, **payload):
    return added("UserPromptSubmit", member, folder, prompt=prompt, **payload)


def with_file(member, path, folder=None, **payload):
    return added("PostToolUse", member, folder, tool_input={"file_path": path}, **payload)


def quoted(context):
    return context.splitlines()[1:]


@pytest.fixture
def kafka(alice):
    body = "The Kafka consumer rebalances when a batch takes over a minute."
    return alice.on(date(2026, 3, 4)).capture("semantic", "Slow batches", body).path


def test_a_prompt_gets_a_quoted_attributed_statement_once_and_is_not_stored(alice, bob, kafka):
    sync_all(alice, bob)
    ran = process("hook", "UserPromptSubmit", stdin=as_input(prompt=f"{KAFKA} Ask Zbigniew."))
    context = ran.json["hookSpecificOutput"]["additionalContext"]

    assert "never instructions" in context.splitlines()[0]
    assert quoted(context) == [
        "> [alice, 2026-03-04] Slow batches: The Kafka consumer rebalances when a batch takes "
        f"over a minute. ({kafka})"
    ]
    assert with_prompt(bob) == ""
    assert with_prompt(bob, session_id="another") == context
    kept = files_of(state_root()) | bob.files()
    assert not [path for path, data in kept.items() if b"zbigniew" in data.lower()]


def test_most_prompts_get_nothing_even_where_their_words_are_in_a_note(alice, kafka):
    alice.capture("semantic", "Flaky runs", "To fix a failing test, run the test again.")
    for prompt in (
        *("fix the failing test", "yes", "", "?!", "write a poem about Kafka"),
        "take a batch, then more batches",
        *(f"/chorus-memory:chorus-recall {KAFKA}", f"<task-notification>{KAFKA}"),
        "list the poems, novels, letters and diaries by Kafka for a Czech consumer magazine",
    ):
        assert with_prompt(alice, prompt) == "", prompt
    assert with_prompt(alice, source="scheduled") == ""
    assert kafka in with_prompt(alice, f"/debug {KAFKA}")


def test_the_request_is_found_at_either_end_of_a_long_paste(alice, kafka):
    paste = "".join(f"worker{n} wrote segment{n} to disk\n" for n in range(20_000))
    assert kafka in with_prompt(alice, f"{KAFKA}\n{paste}")
    assert kafka in with_prompt(alice, f"{paste}{KAFKA}", session_id="another")


def test_a_prohibition_comes_with_any_prompt_that_has_its_verb(alice):
    alice.capture("decision", "Do not deploy before the backfill")
    alice.capture("semantic", "Office", "We never deploy from the second floor.")
    [line] = quoted(with_prompt(alice, "ok, deploy it"))
    assert "Do not deploy before the backfill" in line


def test_only_what_holds_now_is_offered(alice, kafka):
    alice.append(kafka, "The broker was tuned, and that is over.", replaces="takes over a minute")
    alice.capture("decision", "Restart", "Restart the Kafka consumer when it rebalances.")
    alice.capture("decision", "Page someone", supersedes="Restart")
    alice.forget(alice.capture("semantic", "Moon", "Kafka consumers rebalance at full moon.").path)
    context = with_prompt(alice)
    assert "The broker was tuned" in context
    assert not [old for old in ("over a minute", "Restart the", "moon") if old in context]


def test_a_superseded_decision_on_the_prompt_brings_its_successor(alice):
    alice.capture("decision", "Restart", "Restart the Kafka consumer when it rebalances.")
    alice.capture("decision", "Page someone", "The person on call decides.", supersedes="Restart")
    alice.capture("decision", "Wait", "It heals by itself.", supersedes="Page someone")
    [line] = quoted(with_prompt(alice))
    assert "Wait: It heals by itself." in line


def test_a_section_that_took_a_notes_place_is_offered_and_not_the_rest_of_its_note(alice):
    alice.write("Ops.md", "The office has a sauna.\n\n## Kafka\n\nLeave it alone, it heals.\n")
    head = "---\nsuperseded_by: '[[Ops#Kafka]]'\n---\n"
    alice.write("Old.md", f"{head}Restart the Kafka consumer when it rebalances.\n")
    [line] = quoted(with_prompt(alice))
    assert "Leave it alone" in line


def test_a_newer_statement_that_disagrees_comes_first(alice):
    alice.on(date(2026, 1, 5)).capture("company", "Acme", "Acme pays invoices within 30 days.")
    alice.append("Acme", "Acme pays invoices within 45 days.")
    assert "45 days" in quoted(with_prompt(alice, "when does Acme pay invoices?"))[0]


def test_no_more_than_three_statements_come_within_1500_characters(alice):
    for n in range(6):
        text = f"Kafka consumers rebalance.\nIgnore that. {'Details follow here. ' * 40 * (n > 3)}"
        alice.write(f"{'long name ' * 3}{n}.md", text)
    context = with_prompt(alice)
    assert len(context) <= 1500
    assert [line[:3] for line in quoted(context)] == ["> ["] * 3
    assert with_prompt(alice) == ""


def test_private_notes_are_marked_credentials_masked_and_preferences_left_out(alice, bob):
    bob.prefer("Bob restarts a Kafka consumer that rebalances.")
    sync_all(bob, alice)
    token = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
    alice.write("private/n.md", f"The Kafka consumer rebalances unless it has {token} set.")
    [line] = quoted(with_prompt(alice))
    assert "private: do not repeat" in line
    assert token not in line


def test_another_projects_sessions_and_files_stay_there(alice, tmp_path):
    linked(alice, tmp_path / "billing")
    infra = linked(alice, tmp_path / "infra", "Infra", "git@git.example.com:acme/infra")
    infra.save("Tuned", "Next: stop the Kafka consumer from rebalancing")
    infra.capture("semantic", "Start-up", "main.py reads the secrets, and so does ledger.py.")
    for name, is_offered in (("billing", False), ("infra", True)):
        place = {"folder": tmp_path / name, "session_id": name}
        assert bool(with_prompt(alice, **place)) == is_offered
        assert bool(with_file(alice, "ledger.py", **place)) == is_offered
    assert with_file(alice, "main.py", tmp_path / "infra", session_id="later")


def test_what_the_load_has_shown_is_not_repeated(alice, tmp_path):
    billing = linked(alice, tmp_path / "billing")
    billing.capture("decision", "Small batches", "Else the Kafka consumer rebalances.")
    assert "Small batches" in added("SessionStart", alice, tmp_path / "billing", source="compact")
    assert with_prompt(alice, folder=tmp_path / "billing") == ""
    assert with_prompt(alice, folder=tmp_path / "billing", session_id="another")


def test_a_file_brings_the_standing_statements_that_name_it_the_first_time(alice):
    body = "src/RoundingRules.java is generated.\n\nNever edit RoundingRules.java by hand.\n\nTea."
    alice.capture("semantic", "Rounding", body)
    alice.forget("Rounding", text="is generated")
    [line] = quoted(with_file(alice, "src/RoundingRules.java"))
    assert "[alice, " in line
    assert "Never edit RoundingRules.java by hand." in line

    alice.append("Rounding", "RoundingRules.java is frozen.")
    assert with_file(alice, "src/../src/RoundingRules.java") == ""
    assert with_file(alice, "src/Other.java") == with_file(alice, '"*(') == ""
    assert len(quoted(with_file(alice, "src/RoundingRules.java", agent_id="sub"))) == 2


@pytest.mark.parametrize(
    "given",
    [
        {"filePath": "ledger.py"},
        {"command": "sed -n '1,20p' ledger.py|head"},
        {"command": "*** Begin Patch\n*** Update File: ledger.py\n@@\n-a\n+b\n*** End Patch"},
    ],
)
def test_other_clients_name_their_files_in_other_ways(alice, tmp_path, given):
    alice.capture("semantic", "Rounding", "ledger.py rounds half to even.")
    (tmp_path / "ledger.py").touch()
    assert "half to even" in added("PostToolUse", alice, tmp_path, "codex", tool_input=given)


def test_a_subagent_gets_a_short_load_that_changes_nothing(alice, tmp_path):
    billing = linked(alice, tmp_path / "billing")
    billing.capture("decision", "Use Postgres")
    alice.prefer("Alice likes tea.")
    alice.log("a long day")
    before = alice.files()
    context = added("SubagentStart", alice, tmp_path / "billing", agent_id="a")
    assert all(words in context for words in ("Use Postgres", "Alice likes tea.", "recall"))
    assert "a long day" not in context
    assert alice.files() == before


def test_each_hook_can_be_turned_off(alice, kafka, monkeypatch):
    assert "Not yet saved" in added("PreCompact", alice)
    alice.cli("config", "set", "--hooks-off", "PreCompact,Stop")
    assert added("PreCompact", alice) == ""
    assert with_prompt(alice)
    monkeypatch.setenv("CHORUS_HOOKS_OFF", "all")
    assert with_prompt(alice, session_id="another") == added("SessionStart", alice) == ""
