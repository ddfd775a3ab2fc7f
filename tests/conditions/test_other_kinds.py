import pytest

from agents import shared
from conditions.kinds import read_condition
from conditions.verdicts import Verdict
from studio.lib.conversation import Outcome
from studio.lib.loop import wait_for
from studio.lib.masking import Masker
from studio.lib.spec import FieldError
from tests.support.checks import CANNOT_TELL, DOES_NOT_HOLD, HOLDS, outcomes, says, verdict_on

COMPOSED = ("caf\u00e9", "cafe\u0301")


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
        ({"tool": "pay", "times": 1, "arguments": {"a": 1}}, "Tool pay is called exactly once with a 1"),
        (
            {"tool": "pay", "arguments": {"a": "1", "to": {"city": "Oslo"}}},
            'Tool pay is called with a "1" and to city: "Oslo"',
        ),
        ({"slot": "bags", "value": "5"}, 'Slot bags equals "5"'),
        ({"slot": "via", "value": ["OPO", 5]}, 'Slot via equals a list of "OPO", 5'),
        ({"semantic": "Polite?"}, "Reply meets “Polite?”"),
    ],
)
def test_a_condition_reads_as_a_sentence(condition, sentence):
    assert read_condition(condition).description == sentence


@pytest.mark.parametrize(
    ("condition", "words"),
    [
        ({"slot": "trip", "value": {"via": [5]}}, 'is (via: a list of "5"). Expected (via: a list of 5).'),
        ({"slot": "paid", "value": 1}, "is true (yes or no). Expected 1 (number)."),
        ({"tool": "book", "arguments": {"trip": None}}, 'trip is (via: a list of "5"), not nothing.'),
        ({"tool": "book", "exact_arguments": True}, 'trip is (via: a list of "5"), and was not expected.'),
        ({"event": "go", "details": {"trip": [1]}}, 'Events: "flow go" (trip: (via: a list of "5")).'),
    ],
)
def test_a_mismatch_is_said_in_words(condition, words):
    trip = {"trip": {"via": ["5"]}}
    calls, events = [{"name": "book", "arguments": trip}], [{"type": "flow", "name": "go", **trip}]
    verdict = verdict_on(condition, says("Hi", slots=trip | {"paid": True}, tool_calls=calls, events=events))
    assert verdict.message.endswith(words)
    assert not set("{[") & set("".join(row.expected + row.actual for row in verdict.comparisons))


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ({"event": "pause"}, HOLDS),
        ({"event": "other", "type": "interrupt"}, DOES_NOT_HOLD),
        ({"event": "interrupt"}, DOES_NOT_HOLD),
        ({"event": "plan", "type": "node"}, CANNOT_TELL),
        ({"event": "plan"}, CANNOT_TELL),
        ({"event": "pause", "type": "interrupt", "after": ["node plan"]}, CANNOT_TELL),
        ({"event": "pause", "type": "interrupt", "after": ["interrupt other"]}, DOES_NOT_HOLD),
    ],
)
def test_an_event_is_missing_only_if_it_could_have_been_seen(condition, expected):
    reply = says("Hi", events=[{"type": "interrupt", "name": "pause"}], visible_events=["interrupt"])
    assert outcomes(condition, reply) == expected


@pytest.mark.parametrize(("wanted", "sent"), [COMPOSED, COMPOSED[::-1]])
def test_it_does_not_matter_how_accents_are_composed(wanted, sent):
    reply = says(
        sent,
        slots={sent: sent, "in": {sent: 1}},
        events=[{"type": "flow", "name": sent}, {"type": "end"}],
        buttons=[{"title": sent, "payload": None}],
    )
    for condition in (
        *({kind: wanted} for kind in ("exact", "contains", "regex", "event", "button", "slot")),
        *({"slot": sent, "match": match, "value": wanted} for match in ("equals", "contains", "regex")),
        {"slot": f"in.{wanted}"},
        {"slot": "in", "value": {wanted: 1}},
        {"event": "end", "after": [wanted]},
        {"event": "end", "after": [f"flow {wanted}"]},
    ):
        assert outcomes(condition, reply) == HOLDS, condition


@pytest.mark.parametrize("name", ["", None, 7])
def test_an_event_with_no_name_goes_by_its_type(name):
    assert outcomes({"event": "handoff"}, says("Hi", events=[{"type": "handoff", "name": name}])) == HOLDS


def test_only_a_button_that_is_matched_by_regex_must_be_a_valid_one():
    def verify(match):
        wait_for(read_condition({"button": "Pay (now", "match": match}).verify(shared.sandbox(), {}, saving=True))

    verify("equals")
    with pytest.raises(FieldError, match="not a valid regular expression"):
        verify("regex")


def test_a_reply_of_loose_buttons_alone_is_one_message():
    reply = says(buttons=[{"title": "Pay", "payload": None}])
    assert outcomes({"button": "Pay", "message": 1}, reply) == HOLDS


@pytest.mark.parametrize(("frozen", "expected"), [(2.9, DOES_NOT_HOLD), (3, CANNOT_TELL), (5, CANNOT_TELL)])
def test_a_slow_reply_fails_only_if_turnproof_standing_still_cannot_explain_it(frozen, expected):
    assert outcomes({"max_seconds": 2}, says("Hi", seconds=5, frozen_seconds=frozen)) == expected
    assert outcomes({"max_seconds": 5}, says("Hi", seconds=5, frozen_seconds=frozen)) == HOLDS


def test_a_number_that_was_never_filled_in_is_an_error():
    assert outcomes({"max_seconds": "{{ limit }}"}, says("Hi")) == CANNOT_TELL


@pytest.mark.parametrize("match", ["equals", "contains", "regex"])
def test_a_variable_in_a_button_is_taken_literally(match):
    filled = read_condition({"button": "{{ title }}", "match": match}).filled({"title": "Pay (now)"})
    assert outcomes(filled.as_data(), says("Hi", buttons=[{"title": "Pay (now)", "payload": None}])) == HOLDS


def test_a_missing_event_lists_only_the_details_that_were_checked():
    reply = says("Hi", events=[{"type": "intent", "name": "pay", "confidence": 0.5}])
    assert verdict_on({"event": "pay", "after": ["greet"]}, reply).message.endswith('Events: "intent pay".')


def test_a_verdict_is_stored_without_its_evidence_and_its_empty_parts():
    stored = {"outcome": "failed", "message": "No."}
    assert Verdict(Outcome.FAILED, "No.", request="abc", final=True).as_data(Masker()) == stored
    assert Verdict(Outcome.FAILED, "No.", evidence={"prompt": "?"}).as_data(Masker()) == stored | {"has_evidence": True}
