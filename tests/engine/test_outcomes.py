"""How turns, tests and runs roll up, through `turnproof run`."""

import asyncio

import pytest
from aiohttp import web

from runs.models import TurnResult
from tests.support.model import model_error, model_handler, provider_data, verdict
from tests.support.suites import bot_data, case, echo, messages_by_session, suite, turn

PASSES, FAILS, ERRS = {"contains": "You said"}, {"contains": "never"}, {"semantic": "No provider is set up."}


def turn_outcomes(test):
    return [entry["outcome"] for entry in test["turns"]]


def scripted(*answers):
    """A bot that gives these answers in order: a text, or an HTTP status."""
    remaining = list(answers)

    def answer(_):
        given = remaining.pop(0)
        return web.Response(status=given, text="Broken") if isinstance(given, int) else {"replies": [given]}

    return answer


def test_all_of_a_turns_conditions_are_evaluated_and_a_failure_outranks_an_error(run, serve):
    done = run(suite(serve(echo), case("a", turn("Hi", ERRS, FAILS, PASSES)), case("b", turn("Hi", PASSES, ERRS))))
    assert [condition["outcome"] for condition in done.conditions] == ["error", "failed", "passed", "passed", "error"]
    assert (done.outcomes, done.report["outcome"], done.code) == (["failed", "error"], "failed", 1)
    assert done.output.endswith("0 passed, 1 failed, 1 errors\n")


def test_exit_codes(run, serve):
    bot = serve(echo)
    assert run(suite(bot, case("a", turn("Hi", PASSES)))).code == 0
    assert run(suite(bot, case("a", turn("Hi", PASSES)), case("b", turn("Hi", ERRS)))).code == 2


def test_turns_after_one_that_does_not_pass_are_never_sent(run, serve):
    bot = serve(echo)
    done = run(suite(bot, case("a", turn("1"), turn("2", FAILS), turn("3", PASSES))))
    assert turn_outcomes(done.tests[0]) == ["passed", "failed", "skipped"]
    assert messages_by_session(bot) == [["1", "2"]]


def test_keep_going_sends_every_turn_without_waiting_for_verdicts(run, serve):
    bot = serve(echo)

    async def after_the_last_message(prompt, body):
        while len(bot.received) < 2:  # noqa: ASYNC110
            await asyncio.sleep(0.01)
        return verdict("second" in prompt)

    test = case("a", turn("first", {"semantic": "Fine?"}), turn("second", PASSES), keep_going=True)
    done = run(suite(bot, test, providers=[provider_data(serve(model_handler(after_the_last_message)))]))
    assert turn_outcomes(done.tests[0]) == ["failed", "passed"]


def test_a_broken_bot_call_ends_even_a_test_that_keeps_going(run, serve):
    done = run(suite(serve(scripted(500)), case("a", turn("1"), turn("2", PASSES), keep_going=True)))
    assert turn_outcomes(done.tests[0]) == ["error", "skipped"]


def test_nothing_checked_is_not_a_pass(run, serve):
    bot = serve(echo)
    assert run(suite(bot, case("no condition", turn("Hi")), case("no turn"))).outcomes == ["error", "error"]
    for done in (run(suite(bot)), run(suite(bot, case("a", turn("Hi", PASSES))), "--tag", "nothing")):
        assert (done.code, done.report["outcome"], done.tests) == (2, "error", [])


def test_one_mistyped_tag_among_others_is_no_pass(run, serve):
    done = run(suite(serve(echo), case("a", turn("Hi", PASSES), tags=["smoke"])), "--tag", "smoke", "--tag", "bilingg")
    assert (done.code, "bilingg" in done.output) == (2, True)


def test_a_run_that_cannot_start_leaves_no_old_report_and_never_overwrites_its_file(command, write, tmp_path):
    (report := tmp_path / "old.xml").write_text("passed")
    broken = write("suite: [")
    assert command("run", broken, "--junit", report).code == command("run", broken, "--json", broken).code == 2
    assert (report.exists(), broken.read_text()) == (False, "suite: [")


def test_tags_choose_tests_and_the_report_keeps_file_order(run, serve):
    tests = [case(name, turn("Hi", PASSES), tags=[name, "all"]) for name in "cab"]
    done = run(suite(serve(echo), *tests), "--tag", "b", "--tag", "c")
    assert [test["name"] for test in done.tests] == ["c", "b"]


def test_a_bot_outage_is_that_tests_error_even_under_negation(run, serve):
    def flaky_gateway(received):
        if received.json["message"] == "2":
            return web.Response(status=502, text="<html><h1>Bad Gateway</h1></html>", content_type="text/html")
        return echo(received)

    bot = serve(flaky_gateway)
    done = run(suite(bot, *(case(n, turn(n, {"contains": "oops", "negate": True})) for n in "123")))
    assert done.outcomes == ["passed", "error", "passed"]
    assert "502" in done.tests[1]["turns"][0]["message"]
    assert len(bot.received) == 3


def test_every_test_of_every_run_has_its_own_session(run, serve):
    bot = serve(echo)
    twins = suite(bot, case("same", turn("Hi", PASSES)), case("same", turn("Hi", PASSES)))
    run(twins), run(twins)
    assert messages_by_session(bot) == [["Hi"]] * 4


def test_seeded_slots_go_with_the_first_request_only(run, serve):
    bot = serve(echo)
    run(suite(bot, case("a", turn("1"), turn("2", PASSES), slots={"tier": "gold"})))
    assert [received.json.get("slots") for received in bot.received] == [{"tier": "gold"}, None]


def test_a_turn_retry_replays_the_conversation_and_a_pass_is_flaky(run, serve):
    bot = serve(scripted("ok", "no", "ok", "yes"))
    done = run(suite(bot, case("a", turn("find"), turn("pay", {"exact": "yes"}, retries=1))))
    assert (done.code, done.tests[0]["flaky"], done.tests[0]["turns"][1]["replies"]) == (0, True, ["yes"])
    assert messages_by_session(bot) == [["find", "pay"]] * 2
    assert TurnResult.objects.count() == 4


def test_a_turns_retries_do_not_cover_another_turn(run, serve):
    bot = serve(echo)
    run(suite(bot, case("a", turn("1", FAILS), turn("2", FAILS, retries=3), keep_going=True)))
    assert len(messages_by_session(bot)) == 1


def test_retries_of_turn_and_test_add_up(run, serve):
    bot = serve(echo)
    done = run(suite(bot, case("a", turn("1", FAILS, retries=1), retries=2)))
    assert (done.outcomes, done.tests[0]["flaky"], len(bot.received)) == (["failed"], False, 4)


def test_an_error_is_not_retried_and_does_not_hide_an_earlier_failure(run, serve):
    test = case("a", turn("Hi", {"exact": "yes"}), retries=5)
    assert run(suite(serve(scripted(500, "yes")), test)).outcomes == ["error"]
    done = run(suite(serve(scripted("no", 500, "yes")), test))
    assert (done.outcomes, done.tests[0]["turns"][0]["replies"]) == (["failed"], ["no"])


def test_a_semantic_verdict_keeps_its_reasoning_quote_prompt_answer_and_tokens(run, serve):
    answer = verdict(False, "It only repeats the user.", "You said")
    provider = provider_data(serve(model_handler(lambda *_: answer)))
    done = run(
        suite(serve(echo), case("a", turn("Write {{ 2 + 3 }} {#12", {"semantic": "Helps?"})), providers=[provider])
    )
    [condition] = done.conditions
    assert (condition["outcome"], condition["message"]) == ("failed", "It only repeats the user.")
    assert (condition["quote"], condition["answer"], done.report["tokens"]) == ("You said", answer, 120)
    assert "You said: Write {{ 2 + 3 }} {#12" in condition["prompt"]


def test_no_verdict_is_an_error_in_junit_even_when_negated(run, serve):
    provider = provider_data(serve(model_handler(lambda *_: "Seems fine.")))
    done = run(suite(serve(echo), case("a", turn("Hi", {"semantic": "Rude?", "negate": True})), providers=[provider]))
    assert done.conditions[0]["answer"] == "Seems fine."
    assert [child.tag for child in done.junit.find(".//testcase")] == ["error", "system-out"]


def test_a_rate_limited_model_is_asked_again_but_the_bot_is_not(run, serve):
    answers = [model_error(429, headers={"Retry-After": "0"}) for _ in range(2)] + [verdict(True)]
    bot, model = serve(echo), serve(model_handler(lambda *_: answers.pop(0)))
    done = run(suite(bot, case("a", turn("Hi", {"semantic": "Fine?"})), providers=[provider_data(model)]))
    assert (done.code, done.tests[0]["flaky"], len(bot.received)) == (0, False, 1)


def test_a_spent_quota_stops_the_run_soon_with_one_cause(run, serve):
    bot, model = serve(echo), serve(model_handler(lambda *_: model_error(429, headers={"Retry-After": "86400"})))
    tests = [case(str(n), turn("Hi", {"semantic": "Fine?"})) for n in range(500)]
    done = run(suite(bot, *tests, providers=[provider_data(model)]))
    assert (done.code, set(done.outcomes)) == (2, {"error"})
    assert len(model.received) < 30
    assert len(bot.received) < 60
    assert done.output.count("Stand-in") == 1


def test_any_message_judges_each_message_alone(run, serve):
    bot = serve(lambda _: {"replies": ["Alpha.", "Beta."]})
    model = serve(model_handler(lambda prompt, _: verdict("Beta." in prompt and "Alpha." not in prompt)))
    conditions = [{"semantic": "Fine?"}, {"semantic": "Fine?", "any_message": True}]
    done = run(suite(bot, case("a", turn("Hi", *conditions)), providers=[provider_data(model)]))
    assert [condition["outcome"] for condition in done.conditions] == ["failed", "passed"]


@pytest.mark.parametrize(
    ("second", "outcome", "words"),
    [
        (verdict(True, "Good."), "passed", "Good."),
        (verdict(False, "Worse."), "failed", "Message 1: Bad.\nMessage 2: Worse."),
        ("Seems fine.", "error", "The judge's answer holds no verdict"),
    ],
)
def test_any_message_fails_only_if_each_message_was_judged_and_failed(run, serve, second, outcome, words):
    bot = serve(lambda _: {"replies": ["Alpha.", "Beta."]})
    model = serve(model_handler(lambda prompt, _: second if "Beta." in prompt else verdict(False, "Bad.")))
    test = case("a", turn("Hi", {"semantic": "Fine?", "any_message": True}))
    [condition] = run(suite(bot, test, providers=[provider_data(model)])).conditions
    assert (condition["outcome"], condition["message"].startswith(words)) == (outcome, True)


def test_failures_never_stop_a_run(run, serve, monkeypatch):
    monkeypatch.setattr("runs.engine.player.MOST_UNREACHED", 1)
    done = run(suite(bot_data(serve(echo), concurrency=1), *[case("a", turn("Hi", FAILS))] * 12))
    assert (done.outcomes, done.report["stop_reason"]) == (["failed"] * 12, "")


def test_the_cause_of_an_early_stop_outlasts_the_tests_that_were_under_way(run, serve):
    model = serve(model_handler(lambda *_: model_error(401, "The key is wrong.")))

    async def after_the_refusal(received):
        while received.json["message"] != "First" and not model.received:  # noqa: ASYNC110
            await asyncio.sleep(0.01)
        await asyncio.sleep(0.05)
        return echo(received)

    tests = [case("a", turn("First", {"semantic": "Fine?"})), *[case("b", turn("Hi", PASSES))] * 200]
    done = run(suite(bot_data(serve(after_the_refusal)), *tests, providers=[provider_data(model, concurrency=1)]))
    assert ("passed" in done.outcomes, "The key is wrong" in done.report["stop_reason"]) == (True, True)


def test_a_missing_provider_is_named_as_the_cause(run, serve):
    [condition] = run(suite(serve(echo), case("a", turn("Hi", ERRS)))).conditions
    assert condition["message"].startswith("No model provider is set up")
