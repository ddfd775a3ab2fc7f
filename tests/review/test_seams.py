"""Overruling and re-grading, where they meet flakiness, trends and comparison."""

import pytest
from django.urls import reverse

from runs.models import Review, Run
from tests.review.conftest import JUDGED, address
from tests.review.test_overruling import BAD, GOOD, says
from tests.support.pages import words
from tests.support.suites import case, turn

WHY = "Why is this flaky?"


def overrule(client, run, **place):
    assert client.htmx(address("overrule", run, **place), {"reason": "Wrong."}).status_code == 204


@pytest.mark.parametrize("setting", [{"repeat": 2}, {"retries": 1}])
def test_overruling_does_not_make_a_steady_test_unstable(play, admin, setting):
    run = play(case("a", turn("Hello", BAD), **setting))
    overrule(admin, run)
    assert admin.get(reverse("flakiest", args=[run.suite_id])).context["tests"] == []
    assert WHY not in admin.get(run.get_absolute_url()).text


def test_an_unstable_test_can_be_diagnosed_after_its_failure_was_overruled(play, admin, bot):
    says(bot, "no", "said")
    run = play(case("a", turn("Hello", GOOD), retries=1))
    overrule(admin, run)
    [test] = admin.get(reverse("flakiest", args=[run.suite_id])).context["tests"]
    assert "Find out" in admin.get(reverse("why-flaky", args=[test.case.pk, run.bot_id])).text


def test_recent_results_are_those_of_one_bot_even_if_it_is_not_saved(play, admin, bot):
    play(case("a", turn("Hello", GOOD)))
    first, other, last = (play(options=["--bot-url", f"{bot.url}/{path}"]) for path in "aba")
    page = admin.get(last.get_absolute_url()).text
    assert [f'title="Run {run.pk}"' in page for run in (first, other, last)] == [True, False, True]


def test_a_regrade_does_not_stand_beside_recent_results_that_leave_it_out(play, admin, work):
    play(case("a", turn("Hello", GOOD)))
    live = play()
    admin.post(reverse("regrade", args=[live.pk]))
    work()
    shown = ["Recent results" in admin.get(run.get_absolute_url()).text for run in (live, Run.objects.first())]
    assert shown == [True, False]


def test_a_flaky_repeated_test_opens_on_the_repeat_that_was_retried(play, bot):
    says(bot, "said", "said", "no")
    result = play(case("a", turn("Hello", GOOD), repeat=3, retries=1)).results.get()
    assert (result.flaky, result.deciding_attempt) == (True, 2)


def test_the_plot_of_pass_rates_says_what_a_run_had_before_overruling(play, admin):
    play(case("a", turn("Hello", BAD)))
    run = play()
    overrule(admin, run)
    assert "100% (1 of 1), 0 before overruling" in words(admin.get(run.suite.get_absolute_url()))


def test_a_regrade_of_a_capped_run_is_not_compared_with_later_replies(play, admin, work):
    before = play(case("a", turn("Hello", JUDGED)))
    capped = play(options=["--max-calls", "0"])
    play()
    admin.post(reverse("regrade", args=[capped.pk]))
    work()
    assert admin.get(Run.objects.first().get_absolute_url()).context["other"] == before


def test_an_earlier_disagreement_outlives_an_overruling_made_from_its_form(play, reviewer):
    run = play(case("a", turn("rude", JUDGED)))
    reviewer.htmx(address("disagree", run), {"reason": "It is fine."})
    seen = Review.objects.get().created_at.isoformat()
    reviewer.htmx(address("disagree", run), {"reason": "It is fine.", "overrule": "on", "seen": seen})
    assert run.results.get().status == "passed"
    reviewer.htmx(address("take-back", run))
    assert [review.reason for review in Review.objects.all()] == ["It is fine."]
