import json

import pytest
from aiohttp import web

from conditions.models import Condition
from runs.ending import stop_run
from runs.models import Run
from runs.reports.data import as_json
from studio.accounts.models import Role
from studio.bots.models import Bot
from studio.suites.models import Turn
from tests.review.conftest import address
from tests.support.model import model_handler, provider_data, verdict
from tests.support.suites import bot_data, case, echo, suite, turn

PASSES, FAILS = {"contains": "said"}, {"contains": "never"}


@pytest.fixture
def played(admin, load, work):
    def play(document):
        admin.post(f"/suites/{load(document).pk}/run/")
        work()
        return Run.objects.first()

    return play


@pytest.fixture
def regrade(sign_in, work):
    def again(run):
        sign_in(Role.REVIEWER).htmx(f"/runs/{run.pk}/regrade/")
        work()
        assert Run.objects.first().scope == "regrade"
        return json.loads(as_json(Run.objects.first()))["tests"]

    return again


def test_todays_conditions_grade_the_stored_replies_and_the_first_run_stays(played, regrade, serve):
    bot = serve(echo)
    first = played(suite(bot, case("a", turn("1", PASSES), turn("2", FAILS))))
    Condition.objects.update(settings=PASSES)
    Bot.objects.all().delete()
    [test] = regrade(first)
    assert (test["outcome"], test["turns"][1]["replies"], len(bot.received)) == ("passed", ["You said: 2"], 2)
    assert first.results.get().status == "failed"


def test_a_turn_that_was_never_sent_is_an_error(played, regrade, serve):
    first = played(suite(serve(echo), case("a", turn("1", FAILS), turn("2", PASSES))))
    Condition.objects.update(settings=PASSES)
    [test] = regrade(first)
    assert (test["outcome"], "never sent" in test["turns"][1]["message"]) == ("error", True)


def test_a_conversation_that_has_changed_is_an_error_from_there_on(played, regrade, serve):
    first = played(suite(serve(echo), case("a", turn("1", PASSES), turn("2"), turn("3", PASSES))))
    Turn.objects.filter(user="2").update(user="two")
    [test] = regrade(first)
    assert [step["outcome"] for step in test["turns"]] == ["passed", "error", "skipped"]
    assert "has changed" in test["message"]


def test_only_what_has_changed_is_asked_again(played, regrade, serve):
    model = serve(model_handler(lambda prompt, _: verdict("Stricter" not in prompt)))
    test = case("a", turn("1", {"semantic": "Same?"}), turn("2", {"semantic": "Old?"}), retries=2)
    first = played(suite(serve(echo), test, providers=[provider_data(model)]))
    Condition.objects.filter(turn__user="2").update(settings={"semantic": "Stricter?"})
    [test] = regrade(first)
    assert (test["outcome"], test["turns"][0]["conditions"][0]["reused"], len(model.received)) == ("failed", True, 3)


def test_it_takes_the_deciding_attempt_of_each_repeat(played, regrade, serve):
    answers = iter(["no", "said", "said"])
    first = played(
        suite(serve(lambda _: {"replies": [next(answers)]}), case("a", turn("1", PASSES), repeat=2, retries=1))
    )
    [test] = regrade(first)
    assert (test["repeats"], test["flaky"]) == (["passed", "passed"], True)


def test_a_plain_condition_is_not_graded_on_a_reply_that_was_masked(played, regrade, serve):
    bot = serve(lambda received: {"replies": [received.query["token"]]})
    test = case("a", turn("1", {"contains": "abcdef", "negate": True}))
    first = played(suite(bot_data(bot, url=f"{bot.url}/?token=abcdefgh12"), test))
    assert first.failed == 1
    assert regrade(first)[0]["outcome"] == regrade(Run.objects.first())[0]["outcome"] == "error"


def test_a_regrade_of_a_regrade_still_has_the_replies_that_the_first_did_not_reach(played, regrade, serve):
    first = played(suite(serve(echo), case("a", turn("1", PASSES), turn("2", PASSES))))
    Condition.objects.update(settings=FAILS)
    assert regrade(first)[0]["outcome"] == "failed"
    Condition.objects.update(settings=PASSES)
    assert regrade(Run.objects.first())[0]["outcome"] == "passed"
    assert Run.objects.first().scope_detail == f"run {first.pk}"


def test_every_repeat_of_a_cancelled_test_is_graded(played, regrade, serve):
    first = played(suite(serve(echo), case("a", turn("1", PASSES), repeat=3)))
    first.results.update(status="error", repeats=[], message="Not finished.")
    assert regrade(first)[0]["repeats"] == ["passed"] * 3


def test_an_overruling_does_not_reach_into_a_regrade(played, regrade, serve, admin):
    answers = iter(["no", "said"])
    first = played(suite(serve(lambda _: {"replies": [next(answers)]}), case("a", turn("1", PASSES), retries=1)))
    for attempt in (1, 2):
        assert admin.htmx(address("overrule", first, attempt=attempt), {"reason": "Wrong."}).status_code == 204
    [test] = regrade(first)
    assert (test["outcome"], test["flaky"], test["turns"][0]["replies"]) == ("passed", True, ["said"])


def test_regrading_an_old_run_does_not_hide_a_later_regression(played, regrade, serve, admin):
    answers = iter(["said", "no"])
    document = suite(serve(lambda _: {"replies": [next(answers)]}), case("a", turn("1", PASSES)))
    old, _ = played(document), played(document)
    assert regrade(old)[0]["outcome"] == "passed"
    assert json.loads(as_json(Run.objects.first()))["extent"] == f"Re-grade: run {old.pk}"
    for page in (old.suite, old.suite.cases.get()):
        html = admin.get(page.get_absolute_url()).text
        assert ("badge failed" in html, "badge passed" in html) == (True, False)


def test_a_regrade_keeps_the_cap_of_its_run(admin, load, work, regrade, serve):
    model = serve(model_handler(lambda *_: verdict(True)))
    tests = [case(name, turn(name, PASSES)) for name in "abc"]
    saved = load(suite(serve(echo), *tests, providers=[provider_data(model)]))
    admin.post(f"/suites/{saved.pk}/run/", {"max_calls": 1})
    work()
    Condition.objects.update(kind="semantic", settings={"semantic": "Fine?"})
    regrade(Run.objects.get())
    assert len(model.received) == 1


def test_a_failure_is_not_retried_until_the_judge_changes_its_mind(played, regrade, serve):
    answers = iter([True, False, True])
    model = serve(model_handler(lambda *_: verdict(next(answers))))
    test = case("a", turn("1", {"semantic": "Old?"}), retries=1)
    first = played(suite(serve(echo), test, providers=[provider_data(model)]))
    Condition.objects.update(settings={"semantic": "Stricter?"})
    [test] = regrade(first)
    assert (test["outcome"], test["attempts"]) == ("failed", 1)


def test_a_broken_bot_call_is_still_the_cause(played, regrade, serve):
    bot = serve(lambda _: web.Response(status=502))
    [test] = regrade(played(suite(bot, case("a", turn("1", FAILS | {"negate": True})))))
    assert (test["outcome"], "502" in test["message"]) == ("error", True)


def test_a_cancelled_test_shows_its_last_attempt(played, serve):
    first = played(suite(serve(echo), case("a", turn("1", FAILS), retries=1)))
    Run.objects.update(finished_at=None, failed=0)
    first.results.update(status="running", deciding_attempt=0)
    stop_run(first.pk, "Cancelled.")
    [test] = json.loads(as_json(Run.objects.get()))["tests"]
    assert (test["outcome"], test["turns"][0]["outcome"], first.results.get().deciding_attempt) == (
        "error",
        "failed",
        2,
    )
