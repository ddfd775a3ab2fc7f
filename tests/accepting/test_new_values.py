"""Which value a failed condition takes, and when it takes none."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents.toolkit import Toolkit
from conditions.kinds import read_condition
from conditions.scene import Scene
from conditions.verdicts import CannotAcceptError
from runs.accepting.renewal import Hearing, renew
from studio.lib.conversation import Exchange, Reply
from studio.lib.loop import wait_for
from tests.support.changing import calls
from tests.support.checks import verdict_on


def accepted(condition, reply, siblings=(), values=None):
    """`reply` is a list for a simulated turn."""
    said = [Exchange("Hi", Reply(**one), n > 0) for n, one in enumerate(reply if isinstance(reply, list) else [reply])]
    hearing = Hearing(Scene(said, {}, Toolkit()), values or {})
    return wait_for(renew(read_condition(condition), list(map(read_condition, siblings)), hearing, [])).as_data()


def book(**arguments):
    return {"tool": "book", "arguments": arguments}


def booked(*each):
    return calls(*(("book", arguments) for arguments in each))


def saying(*replies):
    return [{"texts": texts.split("|")} for texts in replies]


SOME, EVERY = {"when": "some"}, {"when": "every"}


def assigned(*values):
    events = [{"type": "slot", "name": "a", "value": value} for value in values]
    return {"slots": {}, "events": events}


@pytest.mark.parametrize(
    ("condition", "reply", "change"),
    [
        ({"exact": "Hi", "trim": True}, {"texts": [" Hello "]}, {"exact": "Hello"}),
        ({"exact": "It is $3", "any_message": True}, {"texts": ["Wait", "It is $4"]}, {"exact": "It is $4"}),
        ({"exact": "b", "message": 2}, {"texts": ["a", "c"]}, {"exact": "c"}),
        ({"slot": "a.b", "value": 1}, {"slots": {"a": {"b": False}}}, {"value": False}),
        ({"slot": "a", "value": None}, {"slots": {"a": 0}}, {"value": 0}),
        ({"slot": "a", "value": 1, "this_turn": True}, assigned(2, None), {"value": 2}),
        (book(to="OSL", n="2"), booked({"to": "BGO", "n": 2, "id": 9}), book(to="BGO", n="2")),
        (book(trip={"to": "OSL"}), booked({"trip": {"to": "BGO", "id": 9}}), book(trip={"to": "BGO"})),
        (book(legs=[{"to": "A"}]), booked({"legs": [{"to": "B", "id": 9}]}), book(legs=[{"to": "B"}])),
        (book(to="A", n=1), booked({"to": "C", "n": 5}, {"to": "A", "n": 2}), book(to="A", n=2)),
        (book(to="A", n=1) | {"exact_arguments": True}, booked({"to": "A", "m": 2}), book(to="A", m=2)),
        ({"tool": "book", "times": 1}, calls("book", "book"), {"times": 2}),
        (book(to="A"), calls("log", ("reserve", {"to": "A"})), {"tool": "reserve"}),
        ({"exact": "It is $3"} | SOME, saying("Wait", "It is $4", "Bye"), {"exact": "It is $4"}),
        ({"exact": "It is $3", "message": 2} | SOME, saying("Hi|Wait", "So|It is $4"), {"exact": "It is $4"}),
        ({"slot": "a", "value": 1} | SOME, [{"slots": {"a": 2}}, {"slots": {}}], {"value": 2}),
        ({"tool": "book", "times": 3} | SOME, [calls("book"), calls(), calls("book")], {"times": 1}),
        ({"tool": "book", "times": 3}, [calls("book"), calls(), calls("book")], {"times": 2}),
    ],
)
def test_only_what_differs_is_changed(condition, reply, change):
    assert accepted(condition, reply) == condition | change


@pytest.mark.parametrize(
    ("condition", "reply", "reason"),
    [
        ({"exact": "Hi"}, {"images": ["a.png"]}, "no text now"),
        ({"exact": "Hi"}, {"texts": ["Key [secret]"]}, "secret"),
        ({"slot": "a", "value": 1}, {"slots": {"a": None}}, "no value now"),
        ({"slot": "a", "value": 1, "this_turn": True}, assigned(2, 3), "several values"),
        ({"tool": "book"}, calls(), "called no tool"),
        ({"tool": "book"}, calls("a", "b"), "several values"),
        ({"tool": "book", "before": "pay"}, calls("pay", "book"), "order"),
        (book(to="A", n=1), booked({"n": 1}), "no value for to"),
        (book(to="A"), booked({"to": None}), "no value for to"),
        (book(to="A"), booked({"to": {}}), "no value for to"),
        (book(to="A"), booked({"to": "B"}, {"to": "C"}), "several values"),
        (book(to="A"), calls(("reserve", {"to": "B"})), "No single new value"),
        ({"slot": "a", "value": 1} | SOME, [{"slots": {"a": 2}}, {"slots": {"a": 3}}], "several values"),
        ({"tool": "book"} | EVERY, [calls(), calls("book")], "others do not"),
    ],
)
def test_a_condition_is_never_weakened_or_guessed_at(condition, reply, reason):
    with pytest.raises(CannotAcceptError, match=reason):
        accepted(condition, reply)


def test_a_call_that_another_condition_checks_is_not_taken():
    assert accepted(book(to="B"), booked({"to": "A"}, {"to": "C"}), [book(to="A")]) == book(to="C")
    for condition, sibling in (
        (book(to="B"), book(to="A")),
        (book(to="B"), book(to="A", n=1)),
        ({"tool": "pay"}, book(to="A")),
    ):
        with pytest.raises(CannotAcceptError, match="checks that already"):
            accepted(condition, booked({"to": "A", "n": 1}), [sibling])


@pytest.mark.parametrize(
    ("condition", "sibling"),
    [
        (book(to="B") | SOME, book(to="A", n=1)),
        ({"exact": "Bye"} | SOME, {"exact": "Hi"}),
        ({"exact": "Bye"}, {"exact": "Hi"} | EVERY),
    ],
)
def test_a_value_that_another_condition_checks_under_another_when_is_not_taken(condition, sibling):
    with pytest.raises(CannotAcceptError, match="checks that already"):
        accepted(condition, [booked({"to": "A", "n": 1}) | {"texts": ["Hi"]}] * 2, [sibling])


def test_a_placeholder_is_kept_and_never_replaced_by_its_value():
    condition, values = book(to="{{ city }}", n=1), {"city": "Oslo"}
    assert accepted(condition, booked({"to": "Oslo", "n": 2}), values=values) == book(to="{{ city }}", n=2)
    with pytest.raises(CannotAcceptError, match=r"comes from \{\{ city \}\}"):
        accepted(condition, booked({"to": "OSL", "n": 1}), values=values)
    with pytest.raises(CannotAcceptError, match="double braces"):
        accepted({"exact": "Hi"}, {"texts": ["Hi {{ name }}"]}, values=values)


KEYS = st.sampled_from("abc")
VALUES = st.recursive(
    st.sampled_from([None, 0, 1, True, "1", "x"]),
    lambda v: st.lists(v, max_size=2) | st.dictionaries(KEYS, v),
    max_leaves=4,
)


@given(st.fixed_dictionaries({"a": VALUES}), st.lists(st.dictionaries(KEYS, VALUES), min_size=1, max_size=2))
def test_accepted_arguments_pass_and_name_the_same_arguments(expected, made):
    reply = booked(*made)
    if verdict_on(book(**expected), Reply(**reply)).outcome == "failed":
        try:
            new = accepted(book(**expected), reply)
        except CannotAcceptError:
            return
        assert verdict_on(new, Reply(**reply)).outcome == "passed"
        assert new["arguments"].keys() == expected.keys()
