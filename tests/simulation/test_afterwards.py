"""What reads a stored simulated turn: resuming, re-grading, reviewing, comparing and keeping."""

import asyncio
from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from agents.models import Agent
from runs.calibration.cases import cases_to_preview
from runs.comparison.spending import shares_of
from runs.keeping import keep_as_test
from runs.models import Errand, Installation, KeptVerdict, RequestPart, Result, Review, Run, TurnResult
from runs.upkeep.pruning import prune_a_little
from runs.work.worker import Worker
from studio.exchange.loading import case_data
from studio.lib.loop import wait_for
from studio.suites.models import Case
from tests.support.model import INPUT_TOKENS, OUTPUT_TOKENS
from tests.support.processes import wait_until
from tests.support.simulation import move, saying, simulated, tagged, with_simulator
from tests.support.suites import case, messages_by_session, turn

HOLDS = {"contains": "You said"}
NO = {"negate": True}


def recast(**changes):
    agent = Agent.objects.get(kind="simulator")
    agent.publish(agent.spec.model_copy(update=changes), None)


@pytest.fixture
def regrade(admin, work):
    def again(result):
        admin.htmx(reverse("regrade", args=[result.run_id]))
        work()
        return Run.objects.first().results.get()

    return again


def test_a_turn_under_way_shows_as_running_and_is_no_pass_if_its_worker_stops(saved, admin, model, work):
    async def stalling(prompt, body):
        if tagged("bot", prompt):
            await asyncio.sleep(60)
        return move("one")

    test, model.talk = saved(simulated(HOLDS)), stalling
    admin.htmx(reverse("run-case", args=[test.pk]))
    worker = Worker()
    wait_for(worker.start())
    try:
        wait_until(lambda: TurnResult.objects.filter(text="You said: one").exists())
        result = Result.objects.get()
        for page in (admin.get(result.get_absolute_url()), admin.get(test.get_absolute_url())):
            assert "You said: one" in page.text
            assert "Waiting for the simulated user" in page.text
    finally:
        wait_for(worker.stop())
    model.talk = saying("one")
    work()
    assert list(result.turns.values_list("attempt", "outcome")) == [(1, "error"), (2, "passed")]
    assert Run.objects.get().replies == 1


def test_a_regrade_grades_the_stored_exchange_without_simulator_or_bot(saved, play, regrade, bot, model):
    saved(simulated(HOLDS), turn("Bye"))
    first = play()
    saved(simulated({"contains": "one", "when": "every"}), turn("Bye"))
    recast(name="Renamed")
    again = regrade(first)
    assert (first.status, again.status, again.message[:13]) == ("passed", "failed", "Reply 2 of 2:")
    assert (len(bot.received), len(model.received), again.run.tokens) == (3, 3, 0)


def test_a_regrade_keeps_the_limit_an_error(saved, play, regrade):
    saved(simulated(HOLDS, max_turns=1))
    assert "had not reached its goal after 1 message" in regrade(play()).message


def test_a_regrade_refuses_an_exchange_that_another_persona_played(saved, play, regrade):
    saved(simulated(HOLDS))
    first = play()
    recast(persona="Shouts.")
    again = regrade(first)
    assert (again.status, "simulated user has changed" in again.message) == ("error", True)


@pytest.mark.parametrize(("max_turns", "outcome"), [(2, "passed"), (1, "error")])
def test_overruling_makes_a_pass_only_of_an_exchange_that_reached_its_goal(saved, play, admin, max_turns, outcome):
    saved(simulated({"contains": "never"}, max_turns=max_turns))
    result = play()
    admin.htmx(reverse("overrule", args=[result.turns.get().pk, 0]), {"reason": "It is fine."})
    result.refresh_from_db()
    assert (result.original_status, result.status) == ("failed", outcome)


@pytest.mark.parametrize(("condition", "calls"), [({}, 1), ({"when": "every"}, 2), ({"when": "every"} | NO, 2)])
def test_a_review_keeps_the_exchange_and_a_new_version_is_asked_the_same(saved, play, admin, work, condition, calls):
    saved(turn("Hello"), simulated({"judge": "Kind"} | condition))
    stored = play().turns.last()
    admin.htmx(reverse("overrule", args=[stored.pk, 0]), {"reason": "Not so."})
    review, judge = Review.objects.get(), Agent.objects.get(name="Kind")
    assert [said["user"] for said in review.conversation] == ["Hello", "one", "two"]
    assert len(cases_to_preview(judge.pk, 1, True)) == 1
    judge.publish(judge.spec.model_copy(update={"instructions": "Is it nice?"}), None)
    admin.htmx(reverse("check-version", args=["judge", judge.pk, 2]), {"calls": calls})
    work()
    assert Errand.objects.get().output["calls"] == calls
    assert list(review.answers.values_list("passed", flat=True)) == [review.model_answer]


def test_a_comparison_shows_both_exchanges_and_names_the_new_version(saved, play, admin, model):
    saved(simulated(HOLDS))
    play()
    recast(name="Renamed", persona="Shouts.")
    model.talk = saying("THREE")
    page = admin.get(play().get_absolute_url()).text
    assert all(words in page for words in ("You said: THREE", "You said: two", "“Renamed” is at version 2"))
    assert "differs in its simulated user" not in page


def test_what_a_simulator_used_has_its_own_share(saved, play):
    saved(simulated({"judge": "Kind"}))
    each = INPUT_TOKENS + OUTPUT_TOKENS
    assert [(share.name, share.tokens) for share in shares_of(play().run)] == [("Hurried", 3 * each), ("Kind", each)]


def test_every_report_holds_the_exchange_and_the_cause(saved, play, admin):
    saved(simulated(HOLDS, max_turns=1))
    run = play().run
    for kind in ("json", "junit", "html", "csv"):
        report = admin.get(reverse("download-run", args=[run.pk, kind])).getvalue().decode()
        assert "had not reached its goal" in report, kind
    assert "You said: one" in admin.get(reverse("download-run", args=[run.pk, "html"])).getvalue().decode()


def test_the_cause_of_flakiness_is_sought_in_new_simulated_conversations(saved, play, admin, work, bot):
    test = saved(simulated({"contains": "two", "when": "every"}))
    admin.htmx(reverse("why-flaky", args=[test.pk, play().run.bot_id]))
    work()
    [finding] = Errand.objects.get().output["findings"]
    assert (finding["stored"]["failed"], finding["fresh"]["failed"]) == (1, 8)
    assert messages_by_session(bot) == [["one", "two"]] * 9


def test_a_kept_exchange_carries_conditions_where_their_meaning_holds_and_says_where_not(saved, play, model):
    every, never, last = HOLDS | {"when": "every"}, {"contains": "rude"} | NO, {"slot": "word", "value": "two"}
    once, unmet = {"tool": "note", "arguments": {"word": "one"}}, {"event": "paid"}
    saved(turn("Hello"), simulated(every, never, last, once, unmet, {"tool": "note", "times": 2}))
    result = play()
    kept = keep_as_test(result, result.run.suite, "Kept")
    data = case_data(Case.objects.filter(pk=kept.pk))[kept.pk]
    found = [(t["user"], [{k: v for k, v in c.items() if k != "id"} for c in t["conditions"]]) for t in data["turns"]]
    assert found == [("Hello", []), ("one", [HOLDS, never, once]), ("two", [HOLDS, never, last, unmet])]
    assert ["met by none" in lost["reason"] for lost in data["lost"]] == [True, False]
    assert "whole exchange" in data["lost"][1]["reason"]


def test_a_kept_exchange_asks_for_no_message_that_the_simulated_turn_did_without(load, serve, model, play):
    bot = serve(lambda received: {"replies": ["Hi", "There"][: 1 + (received.json["message"] == "two")], "buttons": []})
    conditions = [kind | NO | {"message": 2, "when": "some"} for kind in ({"contains": "rude"}, {"button": "Pay"})]
    load(with_simulator(bot, model, case("Test", simulated(*conditions))))
    result = play()
    kept = keep_as_test(result, result.run.suite, "Kept")
    assert (result.status, [each.conditions.count() for each in kept.turns.all()]) == ("passed", [0, 2])


def judge_calls(model):
    return sum(b"Criterion:" in received.body for received in model.received)


@pytest.mark.parametrize(
    "condition", [{"judge": "Kind", "when": "every"}, {"semantic": "Is it rude?", "any_message": True} | NO]
)
@pytest.mark.parametrize(("opinion", "calls"), [("agree", 2), ("disagree", 4)])
def test_verdicts_on_single_replies_are_reused_until_the_whole_is_disputed(
    saved, play, regrade, admin, model, condition, opinion, calls
):
    saved(simulated(condition))
    first = play()
    [again] = regrade(first).turns.get().verdicts
    assert (again["reused"], again["message"], judge_calls(model)) == (True, first.message, 2)
    admin.htmx(f"/replies/{first.turns.get().pk}/verdicts/0/{opinion}/", {"reason": "Not so."})
    assert Review.objects.get().agrees == (opinion == "agree")
    regrade(first)
    assert judge_calls(model) == calls


def test_verdicts_on_single_replies_are_pruned_with_their_run(saved, play):
    saved(simulated({"judge": "Kind", "when": "every"}))
    Run.objects.filter(pk=play().run_id).update(finished_at=timezone.now() - timedelta(days=9))
    saved(simulated(HOLDS))
    play()
    assert (KeptVerdict.objects.count(), RequestPart.objects.count()) == (2, 2)
    Installation.objects.create(pk=1, keep_days=1)
    prune_a_little()
    assert (KeptVerdict.objects.count(), RequestPart.objects.count()) == (0, 0)


def test_calibration_shows_all_of_a_reviewed_exchange(saved, play, admin):
    saved(turn("Hello"), simulated({"judge": "Kind"}))
    admin.htmx(reverse("overrule", args=[play().turns.last().pk, 0]), {"reason": "Not so."})
    page = admin.get(reverse("calibration", args=["judge", Agent.objects.get(name="Kind").pk])).text
    assert [f"You said: {word}" in page for word in ("Hello", "one", "two")] == [False, True, True]
