import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from studio.bots.connectors.http.answers import decode, likely_format
from studio.bots.connectors.http.guessing import guess_mapping
from studio.bots.connectors.http.mapping import AnswerMapping
from studio.bots.connectors.http.reading import read_mapped
from studio.lib.streams import json_lines, last_event, sse_events
from tests.bots.http.shapes import sse, stream

WORDS = ["Grüße", "\u2028aus ", "Köln"]
CALL = [{"index": 0, "function": {"name": "book", "arguments": '{"ci'}}]
CALL += [{"index": 0, "function": {"arguments": text}} for text in ('ty": "Kö', 'ln"}')]
DELTAS = [*({"content": word} for word in WORDS), *({"tool_calls": [piece]} for piece in CALL)]
PARTS = {"tool_name": "$.function.name", "tool_arguments": "$.function.arguments", "tool_id": "$.index"}
SSE = {"format": "sse", "replies": "$[*].data.content", "tool_calls": "$[*].data.tool_calls", "end": "[DONE]", **PARTS}
NDJSON = {"format": "ndjson", "replies": "$[*].content", "tool_calls": "$[*].tool_calls", "end": "$[?@.done]", **PARTS}
EVENTS = "".join(sse(delta, newline="\r\n") for delta in DELTAS)
LINES = "".join(json.dumps(delta | {"done": False}, ensure_ascii=False) + "\r\n" for delta in DELTAS)


@pytest.mark.parametrize("then", ["close", "hang"])
@pytest.mark.parametrize(
    ("text", "mapping"), [(EVENTS + sse("[DONE]"), SSE), (LINES + '{"done": true}\n', NDJSON)], ids=["sse", "ndjson"]
)
def test_a_stream_that_comes_a_byte_at_a_time_is_intact(serve, talk, text, mapping, then):
    [step] = talk(serve(lambda received: stream(received, text, size=1, then=then)), mapping=mapping).turns
    assert step["replies"] == ["".join(WORDS)]
    assert step["tool_calls"] == [{"name": "book", "arguments": {"city": "Köln"}}]


@pytest.mark.parametrize(
    ("text", "mapping", "then", "cause"),
    [
        (EVENTS, SSE, "close", "cut short: its end marker"),
        (EVENTS, SSE | {"end": None}, "drop", "cut short"),
        (EVENTS[:-6], SSE | {"end": None}, "close", "cut short"),
        (LINES, NDJSON, "close", "cut short: its end marker"),
        (LINES[:-6], NDJSON | {"end": None}, "close", "cut short"),
        (EVENTS, SSE, "hang", "time limit"),
        (": ping\n\n", SSE, "close", "before its first piece"),
        (EVENTS + sse('{"content": "los') + sse("[DONE]"), SSE, "close", "broken JSON"),
        (EVENTS + sse("Overloaded", "error") + sse("[DONE]"), SSE, "close", "reported an error: Overloaded"),
        (EVENTS + sse({"error": "Overloaded"}) + sse("[DONE]"), SSE, "close", "reported an error: Overloaded"),
    ],
    ids=range(10),
)
def test_a_stream_that_is_cut_short_or_fails_is_an_error(serve, talk, text, mapping, then, cause):
    timeout = 0.2 if then == "hang" else 30
    assert cause in talk(serve(lambda sent: stream(sent, text, then=then)), mapping=mapping, timeout=timeout).fault


@pytest.mark.parametrize(
    "text",
    [
        "".join(map(sse, ["It is ", "1.50", " ", "[]", "[DONE]"])),
        "".join(map(sse, ['"It is "', '"1.50 []"', "[DONE]"])),
        "".join(sse({"text": text}) for text in ["It", "It is", "It is 1.50 []"]),
        sse({"id": 1}, "start")
        + sse({"delta": "It is "}, "text")
        + sse({"delta": "1.50 []"}, "text")
        + sse({"all": "x"}, "end"),
        '{"response": "It is ", "done": false}\n{"response": "1.50 []", "done": false}\n{"response": "", "done": true}',
    ],
)
def test_a_streams_text_is_preselected(text):
    answer_format = likely_format(text)
    mapping = guess_mapping(decode(text, AnswerMapping(format=answer_format)), answer_format, "Hello", "")
    assert read_mapped(decode(text, mapping), mapping, []).texts == ["It is 1.50 []"]


def test_the_pieces_of_calls_that_overlap_are_kept_apart():
    pieces = [(0, "a", '{"n":'), (1, "a", '{"n":'), (0, None, "1}"), (1, None, "2}"), (0, "a", '{"n":3}')]
    answer = [
        {"content": "", "tool_calls": [{"index": i, "function": {"name": n, "arguments": a}}]} for i, n, a in pieces
    ]
    calls = read_mapped(answer, AnswerMapping(**NDJSON | {"end": None}), []).tool_calls
    assert [call["arguments"] for call in calls] == [{"n": 1}, {"n": 2}, {"n": 3}]


@given(st.lists(st.text(), min_size=1), st.sampled_from(["\n", "\r", "\r\n"]), st.integers(1, 9))
def test_any_texts_survive_any_framing(texts, newline, size):
    lines = [json.dumps(text, ensure_ascii=False) for text in texts]
    assert json_lines(newline.join(lines)) == texts
    content = "".join(sse(line, newline=newline) for line in [*lines, "end", "too late"]).encode()
    until, scanned, came, has_ended = last_event(lambda event: event.data == "end"), 0, 0, False
    while not has_ended and came < len(content):
        came += size
        scanned, has_ended = until.scan(content[:came], scanned)
    assert [event.data for event in sse_events(content[:scanned].decode())] == [*lines, "end"]
