"""Settings that narrow a check to one message, one button, an order or a type."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from conditions.kinds import read_condition
from studio.bots.connectors.http.contract import read_reply
from studio.lib.plain_text import plain
from tests.support.checks import CANNOT_TELL, DOES_NOT_HOLD, HOLDS, outcomes, says

FAILS_BOTH_WAYS = ("failed", "failed")
PAY, HELP = {"title": "<b>Pay</b> now", "payload": "/pay"}, {"title": "Help", "payload": "/help"}
REPLY = read_reply(
    {
        "replies": [
            "One  <i>moment</i>,\nplease",
            {"image": "map.png"},
            {"text": "Fish &amp; chips", "buttons": [PAY]},
            {"buttons": [HELP, PAY]},
            "Bye",
        ]
    }
)
EVENTS = says(
    "Hi",
    events=[
        {"type": "intent", "name": "pay", "confidence": 0.7},
        {"type": "flow_started", "name": "pay"},
        {"type": "slot", "name": "sum", "value": 4},
        {"type": "response", "name": "utter_paid"},
        {"type": "slot", "name": "sum", "value": None},
        {"type": "flow_completed", "name": "pay", "step_id": "end"},
    ],
    slots={"tier": "gold"},
    opening_events=[{"type": "slot", "name": "tier", "value": "gold"}],
    reports_assignments=True,
)
ON_MESSAGES = [
    ({"contains": "Fish", "message": 3}, HOLDS),
    ({"contains": "Fish", "message": 2}, DOES_NOT_HOLD),
    ({"exact": "", "message": 4}, HOLDS),
    ({"exact": "Bye", "message": 5}, HOLDS),
    ({"regex": ".*", "message": 6}, FAILS_BOTH_WAYS),
    ({"exact": "", "message": 6}, FAILS_BOTH_WAYS),
    ({"contains": "Bye", "message": 6, "allow_silence": True}, ("passed", "passed")),
    ({"contains": "Bye", "message": 1, "allow_silence": True}, DOES_NOT_HOLD),
    ({"exact": "One moment, please", "message": 1}, DOES_NOT_HOLD),
    ({"exact": "One\nmoment, please", "message": 1, "plain_text": True}, HOLDS),
    ({"contains": "please Fish & chips", "plain_text": True}, HOLDS),
    ({"regex": r"\AOne moment, please\n\nFish & chips\n", "plain_text": True}, HOLDS),
    ({"button": "Help", "payload": "/help"}, HOLDS),
    ({"button": "Help", "payload": "/pay"}, DOES_NOT_HOLD),
    ({"button": "Help", "position": 1}, HOLDS),
    ({"button": "Help", "position": 2}, DOES_NOT_HOLD),
    ({"button": "Help", "message": 3}, DOES_NOT_HOLD),
    ({"button": "Help", "message": 6}, FAILS_BOTH_WAYS),
    ({"button": "Pay now", "plain_text": True, "message": 4, "position": 2}, HOLDS),
    ({"button": "elp", "match": "contains"}, HOLDS),
    ({"button": "^/h", "match": "regex"}, DOES_NOT_HOLD),
    ({"button": "^/h", "match": "regex", "or_payload": True}, HOLDS),
]
ON_EVENTS = [
    ({"event": "refund", "or_names": ["pay"], "type": "flow_started"}, HOLDS),
    ({"event": "pay", "details": {"step_id": "end"}}, HOLDS),
    ({"event": "pay", "details": {"step_id": "start"}}, DOES_NOT_HOLD),
    ({"event": "pay", "type": "intent", "min_confidence": 0.7}, HOLDS),
    ({"event": "pay", "type": "intent", "min_confidence": 0.71}, DOES_NOT_HOLD),
    ({"event": "utter_paid", "min_confidence": 0.1}, CANNOT_TELL),
    ({"event": "utter_paid", "after": ["flow_started pay", "sum"]}, HOLDS),
    ({"event": "utter_paid", "after": ["sum", "flow_started pay"]}, DOES_NOT_HOLD),
    ({"event": "utter_paid", "after": ["flow_completed pay"]}, DOES_NOT_HOLD),
    ({"event": "tier"}, DOES_NOT_HOLD),
    ({"event": "tier", "with_opening": True}, HOLDS),
    ({"slot": "tier", "this_turn": True}, DOES_NOT_HOLD),
    ({"slot": "tier", "this_turn": True, "with_opening": True}, HOLDS),
    ({"slot": "sum", "value": "4", "this_turn": True}, HOLDS),
    ({"slot": "sum", "value": "4", "this_turn": True, "same_type": True}, DOES_NOT_HOLD),
    ({"slot": "sum", "value": 4.0, "this_turn": True, "same_type": True}, HOLDS),
    ({"slot": "sum", "value": 4, "this_turn": True, "last_value": True}, DOES_NOT_HOLD),
]


@pytest.mark.parametrize(("condition", "expected"), ON_MESSAGES)
def test_a_check_can_be_narrowed_to_a_message_or_a_button(condition, expected):
    assert outcomes(condition, REPLY) == expected


@pytest.mark.parametrize(("condition", "expected"), ON_EVENTS)
def test_a_check_can_ask_for_details_order_and_types(condition, expected):
    assert outcomes(condition, EVENTS) == expected


def test_buttons_beside_the_messages_count_for_each_of_them():
    reply = read_reply({"replies": ["One", {"text": "Two", "buttons": [PAY]}], "buttons": [HELP]})
    assert outcomes({"button": "Help", "message": 1}, reply) == HOLDS
    assert outcomes({"button": PAY["title"], "message": 1}, reply) == DOES_NOT_HOLD


def test_a_split_message_can_be_checked_whole():
    reply = says("Hello!", "Welcome.", unsplit_texts=["Hello!\n\nWelcome."])
    assert outcomes({"exact": "Hello!\n\nWelcome.", "any_message": True, "unsplit": True}, reply) == HOLDS
    assert outcomes({"exact": "Hello!", "any_message": True, "unsplit": True}, reply) == DOES_NOT_HOLD
    assert outcomes({"exact": "Hello!", "any_message": True}, reply) == HOLDS


@pytest.mark.parametrize(
    ("condition", "cause"),
    [
        ({"contains": "<b> </b>", "plain_text": True}, "every reply would match"),
        ({"contains": "a", "message": 1, "any_message": True}, "cannot look at one message"),
        ({"contains": "a", "message": 1, "unsplit": True}, "keep split messages whole"),
        ({"slot": "a", "last_value": True}, "this_turn"),
    ],
)
def test_settings_that_make_no_sense_together_are_refused(condition, cause):
    with pytest.raises(ValidationError, match=cause):
        read_condition(condition)


@pytest.mark.parametrize(
    ("condition", "sentence"),
    [
        ({"contains": "Hi", "message": 2, "plain_text": True}, "Message 2 contains Hi (plain text)"),
        ({"button": "Pay", "payload": "/pay", "position": 2}, "Button Pay with payload /pay is offered as button 2"),
        ({"event": "a", "or_names": ["b"], "after": ["c", "d"]}, "Event a or b happens after c, then d"),
    ],
)
def test_the_settings_are_in_the_sentence(condition, sentence):
    assert read_condition(condition).description == sentence


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.text("abc", min_size=1), min_size=1), st.sampled_from(["\n", " \t ", "<br/>", "</p><p>", "\xa0<b>"]))
def test_plain_text_is_the_words_whatever_lies_between_them(words, between):
    assert plain(between + between.join(words) + between) == " ".join(words)


@pytest.mark.parametrize(
    ("match", "value", "expected"),
    [
        ("contains", [4], DOES_NOT_HOLD),
        ("contains", ["4"], HOLDS),
        ("contains", 14, DOES_NOT_HOLD),
        ("contains", "14", HOLDS),
        ("regex", 4, DOES_NOT_HOLD),
        ("regex", "4", HOLDS),
    ],
)
def test_same_type_holds_for_each_way_of_matching_text(match, value, expected):
    condition, reply = {"slot": "a", "match": match, "value": "4"}, says(slots={"a": value})
    assert outcomes(condition, reply) == HOLDS
    assert outcomes(condition | {"same_type": True}, reply) == expected


@pytest.mark.parametrize(("wanted", "given"), [("caf\u00e9", "cafe\u0301"), ("cafe\u0301.a", "caf\u00e9.a")])
def test_a_slot_that_is_given_a_value_is_found_however_its_name_is_composed(wanted, given):
    reply = says(slots={given: 1}, events=[{"type": "slot", "name": given, "value": 1}], reports_assignments=True)
    assert outcomes({"slot": wanted, "value": 1, "this_turn": True}, reply) == HOLDS
