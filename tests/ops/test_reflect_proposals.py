"""Proposals with keys that `reflect` does not know."""

import pytest

from chorus.errors import InvalidProposals


def test_a_proposal_whose_words_are_under_another_key_is_refused(alice):
    with pytest.raises(InvalidProposals, match=r'"content".*"body"'):
        alice.reflect([{"kind": "decision", "title": "Ship", "content": "On Fridays"}], apply=True)


def test_a_proposals_further_keys_are_named_as_not_stored(alice):
    proposal = {"kind": "decision", "title": "Ship", "body": "On Fridays", "confidence": 0.9}
    assert "confidence" in alice.reflect([proposal]).notices[0]
