"""Part of a reply must never be taken for the whole, or a negated condition would pass on what was left out."""

import asyncio
import json

import pytest
from aiohttp import web

from studio.bots.connectors.http.answers import decode, likely_format
from studio.bots.connectors.http.guessing import guess_mapping, likely_end
from studio.bots.connectors.http.mapping import AnswerMapping
from studio.bots.connectors.http.preview import Trial
from studio.lib.http import Http
from studio.lib.loop import wait_for
from tests.bots.http.shapes import sse, stream

SSE = {"format": "sse", "replies": "$[*].data.text"}
TWO_MESSAGES = [sse({"text": text}, "delta") + sse({}, "message_end") for text in ("Checking. ", "No refund.")]


def guessed(text):
    answer_format = likely_format(text)
    return guess_mapping(decode(text, AnswerMapping(format=answer_format)), answer_format, "Hello", "")


def test_one_of_two_reply_paths_that_stops_matching_is_an_error_unless_text_is_optional(serve, talk):
    bot, mapping = serve(lambda _: {"intro": "Well.", "renamed": "never said"}), {"replies": ["$.intro", "$.body"]}
    assert "$.body, matches nothing" in talk(bot, mapping=mapping).fault
    assert talk(bot, mapping=mapping | {"text_optional": True}).said == [["Well."]]


def test_a_connection_test_listens_on_after_what_only_looks_like_the_end(serve):
    async def bot(received):
        response = await stream(received, TWO_MESSAGES[0])
        await asyncio.sleep(0.05)
        await response.write((TWO_MESSAGES[1] + sse({}, "done")).encode())
        return response

    async def fetch(url):
        http = Http()
        try:
            return await http.fetch("POST", url, headers={}, timeout=30, until=likely_end())
        finally:
            await http.close()

    assert guessed(wait_for(fetch(serve(bot).url)).text).end == "$[?@.event=='done']"


def test_an_end_marker_that_comes_before_more_text_is_neither_guessed_nor_accepted():
    text = "".join(TWO_MESSAGES)
    assert guessed(text).end is None
    mapping = AnswerMapping(**SSE, end="$[?@.event=='message_end']")
    seen = Trial(200, text, True, False, "Hello", "", False).preview(mapping, [])
    assert "goes on after its end marker" in seen["fault"]


def test_each_message_of_a_stream_of_growing_texts_is_read(serve, talk):
    text = "".join(sse({"text": text}) for text in ("One", "One moment", "No", "No refund"))
    bot = serve(lambda received: stream(received, text))
    assert talk(bot, mapping=SSE | {"pieces": "last"}).said == [["One moment | No refund"]]


@pytest.mark.parametrize(
    ("piece", "outcome"),
    [
        (sse({"id": "c-1", "error": {"message": "Overloaded"}}), "error"),
        (sse({"type": "response.failed"}), "error"),
        (sse({"message": "Overloaded"}, "RUN_ERROR"), "error"),
        (sse({"type": "tool_result", "error": "No such order"}), "passed"),
        (sse({"id": "c-1", "error": None}), "passed"),
    ],
)
def test_a_stream_that_fails_half_way_is_an_error_but_a_tool_that_fails_is_not(serve, talk, piece, outcome):
    bot = serve(lambda received: stream(received, sse({"text": "Well"}) + piece + sse("[DONE]")))
    assert talk(bot, mapping=SSE | {"end": "[DONE]"}).outcomes == [outcome]


@pytest.mark.parametrize(
    ("text", "kind"), [('{"error": "Spent"}', "application/json"), (sse("never") + sse(" said"), "text/event-stream")]
)
def test_json_or_a_stream_from_a_plain_text_bot_is_an_error(serve, talk, text, kind):
    bot = serve(lambda _: web.Response(text=text, content_type=kind))
    assert "not with plain text" in talk(bot, mapping={"format": "text"}).fault


def test_an_answer_that_is_one_json_text_is_read_without_its_escapes(serve, talk):
    text = json.dumps('Grüße, "you"')
    bot = serve(lambda _: web.Response(text=text, content_type="application/json"))
    assert talk(bot, mapping=guessed(text).as_data()).said == [['Grüße, "you"']]


def test_coded_lines_are_read_as_a_stream_and_not_as_one_text(serve, talk):
    call = '9:{"toolCallId":"c","toolName":"find","args":{"id":7}}\n'
    start = f'f:{{"messageId":"msg-of-some-length"}}\ng:"Let me think it over"\n{call}0:"No re"\n0:"fund"\n'
    whole = start + 'd:{"finishReason":"stop"}\n'
    answers, mapping = iter([whole, start + '3:"Overloaded"\n']), guessed(whole).as_data()
    finished = talk(serve(lambda _: web.Response(text=next(answers))), "One", "Two", mapping=mapping)
    assert finished.turns[0]["replies"] == ["No refund"]
    assert finished.turns[0]["tool_calls"] == [{"name": "find", "arguments": {"id": 7}}]
    assert "Overloaded" in finished.fault
