"""Whatever a server sends, the outcome is a well-formed reply or an error that says so."""

import copy
import json
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from studio.bots.connectors.agui.run import Run, Thread
from studio.bots.connectors.anthropic.answers import read_answer as read_anthropic
from studio.bots.connectors.common.interrupts import answer_from
from studio.bots.connectors.common.reading import joined, reading
from studio.bots.connectors.langgraph.state import read_state
from studio.bots.connectors.openai.answers import read_answer as read_openai
from studio.bots.connectors.rasa.tracker import add_doings, events_of_turn
from studio.bots.spec import BotError
from studio.lib.conversation import Reply
from tests.bots.connectors import stand_ins as stand
from tests.bots.connectors.support import sse_text

CALLS = [("pay", '{"a": 1}')]


def as_reply(step):
    return Reply(step.texts, tool_calls=[call for _, call in step.calls])


def read_agui(events):
    reply = Reply()
    Run(Thread({}, False, [{"id": "u", "role": "user"}])).read(events, reply)
    return reply


def read_rasa(tracker):
    reply = Reply(["Hi"])
    add_doings(reply, tracker["slots"], events_of_turn(tracker["events"], 1, "Hi"), tracker["events"][:1])
    return reply


def events_in(response):
    return [json.loads(line[6:]) for line in response.text.split("\n") if line.startswith("data: {")]


STATE = {"type": "STATE_DELTA", "delta": [{"op": "add", "path": "/a", "value": 1}]}
ASKS = {"type": "interrupt", "interrupts": [{"id": "i", "message": "Sure?"}]}
HEARD = {"event": "user", "text": "Hi", "parse_data": {"intent": {"name": "hi", "confidence": 1}}}
SAMPLES = {
    "openai": (stand.openai_answer("Hi", CALLS), lambda data: as_reply(read_openai(json.dumps(data)))),
    "openai stream": (
        events_in(stand.openai_answer("Hi", CALLS, stream=True)),
        lambda data: as_reply(read_openai(sse_text(*data))),
    ),
    "anthropic": (stand.anthropic_answer("Hi", CALLS), lambda data: as_reply(read_anthropic(json.dumps(data)))),
    "anthropic stream": (
        events_in(stand.anthropic_answer("Hi", CALLS, stream=True)),
        lambda data: as_reply(read_anthropic(sse_text(*data))),
    ),
    "ag-ui": (
        events_in(stand.agui_run(*stand.agui_call("pay", "{}", result="ok"), STATE, *stand.agui_text("Hi"), **ASKS)),
        read_agui,
    ),
    "langgraph": (
        {
            "messages": [stand.ai("Hi", tool_calls=[{"name": "pay", "args": {}, "id": "c"}])],
            "__interrupt__": [{"value": 1}],
        },
        lambda data: read_state(data, "u", {}),
    ),
    "rasa": (
        {"slots": {}, "events": [HEARD, stand.action("pay"), stand.slot("a", 1), stand.utter("Hi", "u")]},
        read_rasa,
    ),
}


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


@pytest.mark.parametrize("name", SAMPLES)
@given(choices=st.data(), junk=st.sampled_from([None, 7, True, "", "x", [], [7], {}, {"a": 1}]))
def test_a_damaged_answer_never_breaks_the_reader_or_the_reply(name, choices, junk):
    sample, read = SAMPLES[name]
    assert read(copy.deepcopy(sample)).tool_calls[0]["name"] == "pay"
    damaged = copy.deepcopy(sample)
    spots = list(places(damaged))
    holder, key = spots[choices.draw(st.integers(0, len(spots) - 1))]
    holder[key] = copy.deepcopy(junk)
    try:
        with reading("", SimpleNamespace(excerpt=str), "right"):
            reply = read(damaged)
    except BotError:
        return
    words = [*reply.texts, *(call["name"] for call in reply.tool_calls), *(e["type"] for e in reply.events or ())]
    assert all(isinstance(word, str) for word in words)
    assert all(isinstance(call["arguments"], dict | str | None) for call in reply.tool_calls)


@given(st.text(), st.integers(1, 5))
def test_text_sliced_by_utf16_units_is_joined_again(text, size):
    units, whole = text.encode("utf-16-le"), ""
    for start in range(0, len(units), 2 * size):
        whole = joined(whole, units[start : start + 2 * size].decode("utf-16-le", "surrogatepass"))
    assert whole == text


@pytest.mark.parametrize(
    ("message", "schema", "answer"),
    [
        ("42", None, "42"),
        ("yes", None, "yes"),
        ("false", None, False),
        ('{"type": "accept"}', None, {"type": "accept"}),
        ("true", {"type": "string"}, "true"),
        ("42", {"type": "integer"}, 42),
        ("No.", {"type": "boolean"}, False),
        ("Oslo", {"required": ["city"], "properties": {"city": {"type": "string"}}}, {"city": "Oslo"}),
    ],
)
def test_a_message_answers_an_interrupt_as_the_value_that_it_asks_for(message, schema, answer):
    assert answer_from(message, schema) == answer
