import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from conditions.kinds import read_condition
from conditions.values import matches
from tests.support.checks import CANNOT_TELL, DOES_NOT_HOLD, HOLDS, outcomes, says, verdict_on

numbers = st.integers() | st.floats(allow_nan=False, allow_infinity=False)
values = st.recursive(
    st.none() | st.booleans() | numbers | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text("abc", max_size=2), inner, max_size=3),
    max_leaves=8,
)


def slot(actual, **condition):
    return outcomes({"slot": "s", **condition}, says("Hi", slots={"s": actual}))


@pytest.mark.parametrize(
    ("expected", "actual"),
    [(4, 4.0), ("4", 4), ("4", 4.0), ("4.0", 4), ("true", True), (False, False), (0, 0), ("", ""), ("007", "007")],
)
def test_these_values_are_equal(expected, actual):
    assert slot(actual, value=expected) == HOLDS


@pytest.mark.parametrize(
    ("expected", "actual"),
    [
        (False, 0),
        (0, False),
        (1, True),
        ("1", True),
        ("007", 7),
        (4, "4"),
        (True, "true"),
        ("True", True),
        ("4.0", "4"),
        (" 4", 4),
        ("null", None),
        ("[1]", [1]),
        ([1], [True]),
        ([1, 2], [2, 1]),
        ({"a": 1}, {"a": 1, "b": 2}),
        ("9007199254740993", 9007199254740992),
    ],
)
def test_these_values_are_not(expected, actual):
    assert slot(actual, value=expected) == DOES_NOT_HOLD


@pytest.mark.parametrize("actual", [0, False, "", []])
def test_a_falsy_value_is_set(actual):
    assert (slot(actual), slot(actual, value=None)) == (HOLDS, DOES_NOT_HOLD)


@pytest.mark.parametrize("slots", [{}, {"s": None}])
def test_null_and_absent_are_unset(slots):
    reply = says("Hi", slots=slots)
    assert outcomes({"slot": "s"}, reply) == DOES_NOT_HOLD
    assert outcomes({"slot": "s", "value": None}, reply) == HOLDS


@pytest.mark.parametrize("condition", [{}, {"value": None}, {"value": 1}, {"this_turn": True}])
def test_unreported_slots_are_an_error(condition):
    assert outcomes({"slot": "s", **condition}, says("Hi")) == CANNOT_TELL


def test_a_mismatch_shows_both_values_with_their_types():
    message = verdict_on({"slot": "bags", "value": 4}, says("Hi", slots={"bags": "4"})).message
    assert '"4" (text)' in message
    assert "4 (number)" in message


def test_a_name_is_a_key_before_it_is_a_path():
    reply = says("Hi", slots={"a.b": 1, "a": {"b": 2, "c": [{"d": 3}]}})
    assert outcomes({"slot": "a.b", "value": 1}, reply) == HOLDS
    assert outcomes({"slot": "a.c.0.d", "value": 3}, reply) == HOLDS
    assert outcomes({"slot": "a.c.1.d"}, reply) == DOES_NOT_HOLD


@pytest.mark.parametrize(
    ("match", "expected", "actual", "result"),
    [
        ("contains", "isb", "Lisbon", HOLDS),
        ("contains", "isb", ["Lisbon"], DOES_NOT_HOLD),
        ("contains", "2", [1, 2], HOLDS),
        ("contains", "a", {"a": 1}, CANNOT_TELL),
        ("contains", "a", None, DOES_NOT_HOLD),
        ("regex", r"^\d+$", 42, HOLDS),
        ("regex", "None|null", None, DOES_NOT_HOLD),
        ("regex", "a", ["a"], CANNOT_TELL),
        ("greater", 9, "10", HOLDS),
        ("greater", "0.1", 0.1, DOES_NOT_HOLD),
        ("less", "0.1", 0.1, DOES_NOT_HOLD),
        ("less", 1, -2.5, HOLDS),
        ("greater", 1, None, DOES_NOT_HOLD),
        ("greater", 0, True, CANNOT_TELL),
        ("greater", 0, "many", CANNOT_TELL),
        ("greater", 0, "inf", CANNOT_TELL),
        ("less", 0, float("nan"), CANNOT_TELL),
    ],
)
def test_other_comparisons(match, expected, actual, result):
    assert slot(actual, match=match, value=expected) == result


@pytest.mark.parametrize(
    "settings",
    [{"match": "greater", "value": "a"}, {"match": "less"}, {"match": "contains", "value": ""}, {"match": "near"}],
)
def test_a_comparison_that_makes_no_sense_is_refused(settings):
    with pytest.raises(ValidationError):
        read_condition({"slot": "s", **settings})


def test_this_turn_on_a_bot_that_reports_only_its_state():
    wanted = {"slot": "s", "value": 1, "this_turn": True}
    unset, one, two = (says("Hi", slots={"s": value}) for value in (None, 1, 2))
    assert outcomes(wanted, unset, one) == HOLDS
    assert outcomes(wanted, one) == HOLDS
    assert outcomes(wanted, one, one) == CANNOT_TELL
    assert outcomes(wanted, unset, two) == CANNOT_TELL
    assert outcomes(wanted, one, seeded={"s": 1}) == CANNOT_TELL


def test_this_turn_sees_a_value_that_was_set_and_reset():
    events = [{"type": "slot", "name": "s", "value": 1}, {"type": "slot", "name": "s", "value": None}]
    reply = says("Hi", slots={"s": None}, events=events)
    assert outcomes({"slot": "s", "value": 1, "this_turn": True}, reply) == HOLDS
    assert outcomes({"slot": "s", "value": 2, "this_turn": True}, reply) == DOES_NOT_HOLD
    assert outcomes({"slot": "s", "value": 1}, reply) == DOES_NOT_HOLD


@given(values)
def test_every_value_equals_itself_after_a_trip_through_json(value):
    assert matches(value, json.loads(json.dumps(value)))


@given(numbers)
def test_text_matches_the_number_that_it_spells_but_never_the_other_way(number):
    assert matches(json.dumps(number), number)
    assert not matches(number, json.dumps(number))
    assert not matches(number, bool(number))


def test_only_an_assignment_to_that_very_slot_gives_it_a_value():
    events = [{"type": "slot", "name": "other", "value": None}, {"type": "entity", "name": "city", "value": "Oslo"}]
    reply = says(slots={}, events=events, reports_assignments=True)
    for value in ("Oslo", None):
        assert outcomes({"slot": "city", "value": value, "this_turn": True}, reply) == DOES_NOT_HOLD


@pytest.mark.parametrize(("expected", "actual"), [("Oslo", {"city": "Oslo"}), ([], {}), ({}, []), ({}, ""), (1, [1])])
def test_values_of_different_shapes_differ(expected, actual):
    assert outcomes({"slot": "a", "value": expected}, says(slots={"a": actual})) == DOES_NOT_HOLD


def test_a_slot_that_is_no_number_is_named_as_the_cause():
    verdict = verdict_on({"slot": "a", "match": "less", "value": 3}, says(slots={"a": "many"}))
    assert (verdict.outcome, "which is not a number" in verdict.message) == ("error", True)


GIVEN_OSLO = {"slot": "city", "value": "Oslo", "this_turn": True}


def giving(value, **parts):
    return says(events=[{"type": "slot", "name": "city", "value": value}], **parts)


def test_no_assignment_is_a_failure_only_where_this_reply_would_have_shown_one():
    assert outcomes(GIVEN_OSLO, says(slots={}, events=[], reports_assignments=True)) == DOES_NOT_HOLD
    assert outcomes(GIVEN_OSLO, giving("Lima", slots={}), says(slots={})) == CANNOT_TELL


def test_what_a_slot_was_given_counts_before_what_it_changed_to():
    assert outcomes(GIVEN_OSLO, says(slots={}), giving("Lima", slots={"city": "Oslo"})) == DOES_NOT_HOLD


def test_a_change_cannot_be_told_after_a_turn_that_reported_no_slots():
    verdict = verdict_on(GIVEN_OSLO, says("Hi"), says(slots={"city": "Oslo"}))
    assert (verdict.outcome, "in the turn before" in verdict.message) == ("error", True)


def test_a_slot_that_only_had_to_be_set_shows_no_expected_value():
    verdict = verdict_on({"slot": "city"}, says(slots={}))
    assert (verdict.message, verdict.comparisons) == ("Slot city is not set.", [])


def test_expected_and_actual_text_are_shown_as_they_are():
    [row] = verdict_on({"slot": "a", "value": ""}, says(slots={"a": "5"})).comparisons
    assert (row.expected, row.actual) == ("", "5")
