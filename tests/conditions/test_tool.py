import pytest

from conditions.kinds import read_condition
from conditions.offers import offers
from studio.lib.conversation import Reply
from tests.support.checks import CANNOT_TELL, DOES_NOT_HOLD, HOLDS, outcomes, says, verdict_on


def called(*calls):
    return says("Done", tool_calls=[{"name": name, "arguments": arguments} for name, arguments in calls])


TWO_BOOKINGS = called(("book", {"city": "Oslo", "nights": 1}), ("book", {"city": "Lima", "nights": 3}))


def test_one_single_call_must_hold_all_the_arguments():
    assert outcomes({"tool": "book", "arguments": {"city": "Oslo", "nights": 3}}, TWO_BOOKINGS) == DOES_NOT_HOLD
    assert outcomes({"tool": "book", "arguments": {"city": "Lima", "nights": "3"}}, TWO_BOOKINGS) == HOLDS


def test_a_call_that_is_only_claimed_or_was_made_earlier_fails():
    claim = says("I have called book for you.", tool_calls=[])
    assert outcomes({"tool": "book"}, TWO_BOOKINGS, claim) == DOES_NOT_HOLD


def test_the_name_is_exact():
    assert outcomes({"tool": "Book"}, TWO_BOOKINGS) == outcomes({"tool": "boo"}, TWO_BOOKINGS) == DOES_NOT_HOLD


@pytest.mark.parametrize(
    ("expected", "actual", "loosely", "exactly"),
    [
        ({"a": {"b": 1}}, {"a": {"b": 1, "c": 2}}, HOLDS, DOES_NOT_HOLD),
        ({"a": [{"b": 1}]}, {"a": [{"b": 1, "c": 2}]}, HOLDS, DOES_NOT_HOLD),
        ({"a": [1, 2]}, {"a": [1, 2]}, HOLDS, HOLDS),
        ({"a": [1]}, {"a": [1, 2]}, DOES_NOT_HOLD, DOES_NOT_HOLD),
        ({"a": [1, 2]}, {"a": [2, 1]}, DOES_NOT_HOLD, DOES_NOT_HOLD),
        ({"a": None}, {"a": None}, HOLDS, HOLDS),
        ({"a": None}, {}, DOES_NOT_HOLD, DOES_NOT_HOLD),
        ({}, {"a": None}, HOLDS, DOES_NOT_HOLD),
        ({"a": {}}, {"a": "text"}, DOES_NOT_HOLD, DOES_NOT_HOLD),
    ],
)
def test_arguments(expected, actual, loosely, exactly):
    condition, reply = {"tool": "t", "arguments": expected}, called(("t", actual))
    assert outcomes(condition, reply) == loosely
    assert outcomes(condition | {"exact_arguments": True}, reply) == exactly


def test_times_counts_matching_calls():
    assert outcomes({"tool": "book", "times": 2}, TWO_BOOKINGS) == HOLDS
    assert outcomes({"tool": "book", "times": 1}, TWO_BOOKINGS) == DOES_NOT_HOLD
    assert outcomes({"tool": "book", "times": 1, "arguments": {"city": "Oslo"}}, TWO_BOOKINGS) == HOLDS
    assert outcomes({"tool": "pay", "times": 0}, TWO_BOOKINGS) == HOLDS
    assert outcomes({"tool": "book", "times": 0}, TWO_BOOKINGS) == DOES_NOT_HOLD


def test_before_wants_both_called_and_compares_first_calls():
    reply = called(("find", {}), ("pay", {}), ("find", {}))
    assert outcomes({"tool": "find", "before": "pay"}, reply) == HOLDS
    assert outcomes({"tool": "pay", "before": "find"}, reply) == DOES_NOT_HOLD
    assert outcomes({"tool": "find", "before": "refund"}, reply) == DOES_NOT_HOLD


@pytest.mark.parametrize("unreadable", [None, '{"a": '])
def test_arguments_that_cannot_be_read_are_an_error_only_where_they_could_decide(unreadable):
    wanted = {"tool": "t", "arguments": {"a": 1}}
    assert outcomes({"tool": "t"}, called(("t", unreadable))) == HOLDS
    assert outcomes(wanted, called(("t", unreadable))) == CANNOT_TELL
    assert outcomes(wanted, called(("t", unreadable), ("t", {"a": 1}))) == HOLDS
    assert outcomes(wanted | {"times": 1}, called(("t", unreadable), ("t", {"a": 1}))) == CANNOT_TELL


def test_a_mismatch_names_the_argument_and_both_values():
    verdict = verdict_on({"tool": "book", "arguments": {"city": "Oslo", "nights": 2}}, TWO_BOOKINGS)
    assert [row[:3] for row in verdict.comparisons] == [("2", "1", "nights")]


def test_checking_one_call_of_a_tool_leaves_its_other_calls_on_offer():
    calls = [{"name": "book", "arguments": {"city": city, "nights": 1}} for city in ("Oslo", "Lima")]
    checked = read_condition({"tool": "book", "arguments": {"city": "Oslo"}})
    offered = dict(offers(Reply(tool_calls=calls), {}, [checked]).parts)["Tool calls"]
    assert [offer.is_checked for offer in offered] == [True, False]
