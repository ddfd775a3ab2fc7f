import pytest

from conditions.kinds import read_condition
from tests.support.checks import CANNOT_TELL, DOES_NOT_HOLD, HOLDS, outcomes, says


@pytest.mark.parametrize(
    ("condition", "part"), [({"tool": "t"}, "tool_calls"), ({"event": "e"}, "events"), ({"button": "b"}, "buttons")]
)
def test_not_reported_is_not_the_same_as_none(condition, part):
    assert outcomes(condition, says("Hi")) == CANNOT_TELL
    assert outcomes(condition, says("Hi", **{part: []})) == DOES_NOT_HOLD


def test_an_event_is_found_by_name_and_type():
    reply = says("Hi", events=[{"type": "flow_started", "name": "rebook"}, {"type": "handoff"}])
    assert outcomes({"event": "rebook"}, reply) == HOLDS
    assert outcomes({"event": "rebook", "type": "flow_started"}, reply) == HOLDS
    assert outcomes({"event": "rebook", "type": "flow_completed"}, reply) == DOES_NOT_HOLD
    assert outcomes({"event": "flow_started"}, reply) == DOES_NOT_HOLD
    assert outcomes({"event": "handoff"}, reply) == HOLDS


def test_a_button_is_found_by_its_whole_title():
    reply = says("Hi", buttons=[{"title": "Pay now", "payload": "/pay"}])
    assert (
        outcomes({"button": "Pay now"}, reply) == outcomes({"button": "PAY NOW", "ignore_case": True}, reply) == HOLDS
    )
    assert outcomes({"button": "Pay"}, reply) == outcomes({"button": "/pay"}, reply) == DOES_NOT_HOLD


def test_reply_time_may_reach_its_limit():
    assert outcomes({"max_seconds": 2}, says("Hi", seconds=2.0)) == HOLDS
    assert outcomes({"max_seconds": 2}, says("Hi", seconds=2.001)) == DOES_NOT_HOLD


@pytest.mark.parametrize(
    ("condition", "sentence"),
    [
        ({"contains": "sorry", "ignore_case": True}, "Reply contains sorry (any case)"),
        ({"exact": "Hi", "any_message": True, "negate": True}, "No message is exactly Hi"),
        ({"slot": "city", "value": None}, "Slot city is not set"),
        ({"slot": "bags", "match": "less", "value": 3, "negate": True}, "Slot bags is not less than 3"),
        ({"tool": "pay", "times": 1, "arguments": {"a": 1}}, 'Tool pay is called exactly once with {"a": 1}'),
        ({"semantic": "Polite?"}, "Reply meets “Polite?”"),
    ],
)
def test_a_condition_reads_as_a_sentence(condition, sentence):
    assert read_condition(condition).description == sentence
