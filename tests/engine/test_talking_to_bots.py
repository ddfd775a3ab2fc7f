"""The default HTTP contract, the limits, and what is re-sent."""

import asyncio

import pytest
from aiohttp import web

from benchmarks.studio import free_port
from runs.models import TurnResult
from studio.bots import line
from tests.support.model import model_handler, provider_data, verdict
from tests.support.suites import bot_data, case, echo, suite, turn

NO_OOPS = {"contains": "oops", "negate": True}


@pytest.fixture
def short_waits(monkeypatch):
    monkeypatch.setattr(line, "RESEND_DELAYS", (0.01,) * 5)


def raw(body, **more):
    return lambda _: web.Response(body=body, content_type="application/json", **more)


@pytest.mark.parametrize(
    ("handler", "cause"),
    [
        (raw(b"<html><title>Sign in</title>"), "Sign in"),
        (raw(b""), "not with JSON"),
        (raw(b'{"replies": ["caf\xe9"]}'), "decoded"),
        (raw(b"[" * 5000), "nested"),
        (raw(b'{"replies": ["' + b"a" * 3_000_000 + b'"]}'), "2 MB"),
        (raw(b"", status=302, headers={"Location": "/login"}), "redirect"),
        (lambda _: {"text": "oops"}, '"replies"'),
        (lambda _: {"replies": "oops"}, '"replies"'),
        (lambda _: {"replies": [{"content": "oops"}]}, "each reply"),
        (lambda _: {"replies": [], "slots": []}, '"slots"'),
        (lambda _: {"replies": [], "tool_calls": [{"function": "f"}]}, '"name"'),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_answer_that_cannot_be_read_is_an_error_that_says_why(run, serve, handler, cause):
    bot = serve(handler)
    [test] = run(suite(bot, case("a", turn("Hi", NO_OOPS)))).tests
    assert (test["outcome"], len(bot.received)) == ("error", 1)
    assert cause in test["turns"][0]["message"]


def test_a_bot_that_is_too_slow_is_an_error_and_is_not_asked_again(run, serve):
    bot = serve(lambda _: asyncio.sleep(30))
    [test] = run(suite(bot_data(bot, timeout=0.5), case("a", turn("Hi", NO_OOPS), retries=2))).tests
    assert "time limit of 0.5 s" in test["turns"][0]["message"]
    assert len(bot.received) == 1


def test_a_cut_connection_is_not_re_sent(run, serve):
    bot = serve(lambda received: received.raw.transport.close() or {})
    assert run(suite(bot, case("a", turn("pay", NO_OOPS)))).outcomes == ["error"]
    assert len(bot.received) == 1


def test_a_message_that_the_bot_refused_is_re_sent_and_is_not_flaky(run, serve, short_waits):
    bot = serve(lambda received: web.Response(status=429) if len(bot.received) < 3 else echo(received))
    done = run(suite(bot, case("a", turn("Hi", NO_OOPS))))
    assert (done.code, done.tests[0]["flaky"], len(bot.received)) == (0, False, 3)


def test_a_bot_that_is_down_stops_the_run_with_one_cause(run, short_waits):
    bot = {"name": "Bot", "kind": "http", "url": f"http://127.0.0.1:{free_port()}/"}
    done = run(suite(bot, *(case(str(n), turn("Hi", NO_OOPS)) for n in range(200))))
    assert set(done.outcomes) == {"error"}
    assert "the connection was refused" in done.report["stop_reason"]
    assert TurnResult.objects.count() < 40


def test_parts_that_a_bot_declares_are_none_when_absent(run, serve):
    bot = bot_data(serve(lambda _: {"replies": ["Hi"]}), reports=["tool_calls"])
    done = run(suite(bot, case("a", turn("Hi", {"tool": "pay", "negate": True}, {"slot": "a", "negate": True}))))
    assert [condition["outcome"] for condition in done.conditions] == ["passed", "error"]


def test_arguments_in_a_string_are_parsed_and_hidden_reasoning_is_left_out(run, serve):
    calls = [{"name": "a", "arguments": '{"n": 1}'}, {"name": "b", "arguments": ""}]
    bot = serve(lambda _: {"replies": ["<think>oops</think>\nHi", {"image": "a.png"}], "tool_calls": calls})
    conditions = [{"tool": "a", "arguments": {"n": 1}}, {"tool": "b", "exact_arguments": True}, {"exact": "Hi"}]
    assert run(suite(bot, case("a", turn("Hi", *conditions)))).code == 0


def test_unstorable_text_is_stored_and_reported(run, serve):
    text = "a\x00b\x1b[31m\ud83d ]]> 🎉"
    bot = serve(lambda _: {"replies": [text], "slots": {text: float("nan")}})
    done = run(suite(bot, case("a", turn("Hi", {"exact": "x"}, {"contains": "🎉"}))))
    assert [condition["outcome"] for condition in done.conditions] == ["failed", "passed"]
    assert done.tests[0]["turns"][0]["replies"] == ["a␀b\x1b[31m\ufffd ]]> 🎉"]
    assert "]]> 🎉" in done.junit.find(".//failure").text
    assert "\x1b" not in done.output


def test_the_limits_are_reached_and_never_passed(run, serve):
    async def slow_bot(received):
        await asyncio.sleep(0.02)
        return echo(received)

    async def slow_model(*_):
        await asyncio.sleep(0.1)
        return verdict(True)

    bot, model = serve(slow_bot), serve(model_handler(slow_model))
    tests = [case(str(n), turn("1", {"semantic": "A?"}, {"semantic": "B?"}), turn("2")) for n in range(20)]
    done = run(suite(bot_data(bot, concurrency=3), *tests, providers=[provider_data(model, concurrency=5)]))
    assert (done.code, bot.peak, model.peak) == (0, 3, 5)


def test_a_conversation_that_waits_for_a_judge_holds_no_bot_slot(run, serve):
    bot = serve(echo)

    async def once_all_have_spoken(*_):
        while len(bot.received) < 3:  # noqa: ASYNC110
            await asyncio.sleep(0.01)
        return verdict(True)

    tests = [case(str(n), turn("Hi", {"semantic": "Fine?"})) for n in range(3)]
    provider = provider_data(serve(model_handler(once_all_have_spoken)), timeout=10)
    assert run(suite(bot_data(bot, concurrency=1), *tests, providers=[provider])).code == 0


def test_reply_time_is_the_bots_own(run, serve):
    async def slow(received):
        await asyncio.sleep(0.05)
        return echo(received)

    [test] = run(suite(serve(slow), case("a", turn("Hi", {"max_seconds": 0.04}, {"max_seconds": 60})))).tests
    assert [condition["outcome"] for condition in test["turns"][0]["conditions"]] == ["failed", "passed"]
