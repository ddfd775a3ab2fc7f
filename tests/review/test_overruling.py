import itertools
import json
from xml.etree import ElementTree

import pytest
from aiohttp import web
from django.urls import reverse

from runs.models import RUNNING, Overruling, Result, Review, Run, TurnResult
from studio.accounts.models import Role
from studio.suites.models import Case
from tests.review.conftest import JUDGED, address
from tests.support.model import model_error
from tests.support.suites import case, turn

REASON = "Fine <b>really</b> ]]> \x1b"
GOOD, BAD = {"contains": "said"}, {"contains": "nowhere"}


@pytest.fixture
def overrule(reviewer):
    def post(run, view="overrule", **place):
        answer = reviewer.htmx(address(view, run, **place), {"reason": REASON})
        assert answer.status_code == 204, answer.text
        run.refresh_from_db()
        result = run.results.get(position=place.get("test", 1) - 1)
        statuses = list(run.results.values_list("status", flat=True))
        assert [run.passed, run.failed, run.errors] == [statuses.count(s) for s in ("passed", "failed", "error")]
        assert run.flaky == run.results.filter(flaky=True).count()
        return result

    return post


def says(bot, *replies):
    """In turn. A number is an HTTP status."""
    left = itertools.cycle(replies)
    bot.answer = lambda _: web.Response(status=said) if isinstance(said := next(left), int) else {"replies": [said]}


def download(client, run, kind):
    return client.get(reverse("download-run", args=[run.pk, kind])).content


def rows():
    return [list(model.objects.values()) for model in (Result, TurnResult)], list(
        Run.objects.values("passed", "failed", "errors", "flaky", "overruled")
    )


@pytest.mark.parametrize(("condition", "was", "now"), [(BAD, "failed", "passed"), (GOOD, "passed", "failed")])
def test_both_verdicts_the_author_and_the_reason_show_in_every_view_and_export(
    play, overrule, sign_in, condition, was, now
):
    run = play(case("Overruled", turn("Hello", GOOD, condition)), case("Other", turn("Hello", GOOD)))
    result = overrule(run, condition=2)
    viewer, other = sign_in(Role.VIEWER), run.results.last()
    pages = [
        result.get_absolute_url(),
        other.get_absolute_url(),
        reverse("runs"),
        reverse("suites"),
        run.suite.get_absolute_url(),
        result.case.get_absolute_url(),
    ]
    for url in pages:
        page = viewer.get(url).text
        for shown in (f"from {was} to {now}", "Test reviewer", "Fine &lt;b&gt;really&lt;/b&gt;", "Originally"):
            assert shown in page, url
        assert "/overrule/" not in page
    for url in (pages[0], pages[-1]):
        assert f"The original verdict: {was}" in viewer.get(url).text
    listed = viewer.get(pages[1]).text.partition('<nav id="results"')[2].partition("</nav>")[0]
    assert f"Test reviewer overruled a condition from {was} to {now}" in listed

    report = json.loads(download(viewer, run, "json"))
    test = report["tests"][0]
    checked = test["turns"][0]["conditions"][1]
    for part in (test, test["overrulings"][0], test["turns"][0], checked, checked["overruling"]):
        assert (part["original_outcome"], part["outcome"]) == (was, now)
    assert (checked["overruling"]["author"], checked["overruling"]["reason"]) == ("Test reviewer", REASON)
    assert (report["original"]["outcome"], report["outcome"], report["overruled"]) == (was, now, 1)
    assert "original_outcome" not in report["tests"][1]

    entry = ElementTree.fromstring(download(viewer, run, "junit")).find(".//testcase")
    told = f"Test reviewer overruled this from {was} to {now}: Fine <b>really</b> ]]>"
    properties = {found.get("name"): found.get("value") for found in entry.iter("property")}
    assert (properties["original_outcome"], told in properties["overruling"]) == (was, True)
    assert told in entry.find("system-out").text
    assert [told in failure.text for failure in entry.iter("failure")] == [True] * (now == "failed")


def test_a_comparison_lists_the_other_runs_overrulings(play, overrule, reviewer):
    overrule(play(case("T", turn("Hello", BAD))))
    page = reviewer.get(play().get_absolute_url()).text
    listed = page.partition('id="other-overrulings"')[2].partition("</details>")[0]
    assert "Test reviewer overruled a condition from failed to passed" in listed


def test_an_overruling_outside_the_deciding_attempt_is_reported_too(play, overrule, reviewer, bot):
    says(bot, "no", "said")
    run = play(case("T", turn("Hello", GOOD), retries=1))
    overrule(run, attempt=1)
    test = json.loads(download(reviewer, run, "json"))["tests"][0]
    assert (test["turns"][0]["replies"], test["overrulings"][0]["attempt"]) == (["said"], 1)
    assert b"from failed to passed" in download(reviewer, run, "junit")


def test_a_turn_passes_only_once_each_of_its_failures_is_overruled(play, overrule):
    run = play(case("T", turn("Hello", BAD, BAD)))
    assert overrule(run, condition=1).status == "failed"
    result = overrule(run, condition=2)
    assert (result.status, result.original_status, result.message, run.overruled) == ("passed", "failed", "", 1)


def test_skipped_turns_stay_unchecked_and_the_dialog_says_so_first(play, overrule, reviewer):
    run = play(case("T", turn("One", BAD), turn("Two", GOOD)))
    before = rows()
    assert "Turn 2 was never sent" in reviewer.get(address("overrule", run)).text
    assert (rows(), Overruling.objects.count()) == (before, 0)
    assert (overrule(run).status, run.outcome) == ("error", "error")
    test = json.loads(download(reviewer, run, "json"))["tests"][0]
    assert [sent["outcome"] for sent in test["turns"]] == ["passed", "skipped"]
    assert b"<error" in download(reviewer, run, "junit")


def test_a_test_that_kept_going_to_its_end_can_pass(play, overrule):
    assert overrule(play(case("T", turn("One", BAD), turn("Two", GOOD), keep_going=True))).status == "passed"


def test_a_condition_that_could_not_be_checked_is_not_overruled_and_keeps_its_test_from_passing(
    play, overrule, reviewer, model
):
    model.answer = lambda _: model_error(400)
    run = play(case("T", turn("Hello", BAD, JUDGED)))
    assert "no verdict to overrule" in reviewer.htmx(address("overrule", run, condition=2), {"reason": "x"}).text
    assert overrule(run).status == "error"


@pytest.mark.parametrize(
    "test",
    [
        case("Later turn", turn("One", GOOD), turn("Two"), keep_going=True),
        case("Retry", turn("One", GOOD), retries=1),
        case("Repeat", turn("One", GOOD), repeat=2, must_pass=1),
    ],
)
def test_a_test_with_a_broken_bot_call_never_becomes_a_pass(play, overrule, bot, test):
    says(bot, "no", 502)
    run = play(test)
    assert overrule(run, repeat=TurnResult.objects.get(outcome="failed").repeat).status == "error"


@pytest.mark.parametrize("condition", [GOOD, BAD])
def test_a_cancelled_test_stays_an_error(play, overrule, reviewer, admin, condition):
    run = play(case("T", turn("Hello", condition)))
    # As it stood after its last turn was stored, and before its ending was.
    Run.objects.update(finished_at=None, passed=0, failed=0)
    Result.objects.update(status=RUNNING, deciding_turn=None)
    assert "still running" in reviewer.htmx(address("overrule", run), {"reason": "x"}).text
    admin.post(reverse("cancel-run", args=[run.pk]))
    result = overrule(run)
    assert (result.status, result.message) == ("error", "Not finished. Test admin cancelled the run.")


@pytest.mark.parametrize(
    ("replies", "attempt", "ending"),
    [
        (["no", "no"], 1, ("passed", True, 1)),
        (["no", "no"], 2, ("passed", True, 2)),
        (["no", "said"], 1, ("passed", False, 2)),
        (["no", "said"], 2, ("failed", False, 2)),
        (["said"], 1, ("failed", False, 1)),
    ],
)
def test_retries_are_counted_again_and_taking_back_restores_everything(play, overrule, bot, replies, attempt, ending):
    says(bot, *replies)
    run = play(case("T", turn("Hello", GOOD), retries=1))
    before = rows()
    result = overrule(run, attempt=attempt)
    assert (result.status, result.flaky, result.deciding_attempt) == ending
    overrule(run, "take-back", attempt=attempt)
    assert rows() == before


def test_a_failure_in_another_attempt_outweighs_an_unfinished_one(play, overrule):
    run = play(case("T", turn("One", BAD), turn("Two", GOOD), retries=1))
    result = overrule(run, attempt=2)
    assert (result.status, result.deciding_attempt) == ("failed", 1)
    assert overrule(run, attempt=1).status == "error"


def test_repeats_are_counted_again_against_must_pass(play, overrule):
    run = play(case("T", turn("Hello", BAD), repeat=3, must_pass=2))
    before = rows()
    assert overrule(run, repeat=3).status == "failed"
    result = overrule(run, repeat=2)
    assert (result.status, result.tally) == ("passed", "It passed 2 of 3 times, and had to pass 2.")
    result = overrule(run, "take-back", repeat=3)
    assert (result.status, result.original_status) == ("failed", "failed")
    overrule(run, "take-back", repeat=2)
    assert rows() == before


def test_overruling_a_model_is_a_review_that_disagrees_and_goes_when_it_is_taken_back(play, overrule, reviewer):
    run = play(case("T", turn("kind", JUDGED | {"negate": True})))
    overrule(run)
    assert list(Review.objects.values_list("model_answer", "right_answer", "reason")) == [(True, False, REASON)]
    assert "The model’s answer was yes" in reviewer.get(run.get_absolute_url()).text
    assert "Take that back first" in reviewer.htmx(address("agree", run)).text
    overrule(run, "take-back")
    assert not Review.objects.exists()


def test_an_agreement_that_an_overruling_replaced_comes_back_as_it_was(play, overrule, admin):
    run = play(case("T", turn("rude", JUDGED)))
    admin.htmx(address("agree", run), {"reason": "Mine"})
    before = Review.objects.values().get()
    overrule(run)
    assert not Review.objects.get().agrees
    assert "agreed comes back" in admin.get(address("take-back", run)).text
    overrule(run, "take-back")
    assert Review.objects.values().get() == before


def test_an_earlier_disagreement_survives_an_overruling_and_its_taking_back(play, overrule, admin):
    run = play(case("T", turn("rude", JUDGED)))
    admin.htmx(address("disagree", run), {"reason": "Mine"})
    overrule(run)
    overrule(run, "take-back")
    assert Review.objects.get().reason == "Mine"


@pytest.mark.parametrize(("more", "outcome"), [({}, "failed"), ({"overrule": "on"}, "passed")])
def test_disagreeing_changes_the_result_only_when_asked_to(play, reviewer, more, outcome):
    run = play(case("T", turn("rude", JUDGED)))
    reviewer.htmx(address("disagree", run), {"reason": "Mine", **more})
    assert (Run.objects.get().outcome, Review.objects.get().right_answer) == (outcome, True)


def test_overruling_needs_a_reason_and_happens_once(play, overrule, admin):
    run = play(case("T", turn("Hello", BAD)))
    assert "Give a reason" in admin.htmx(address("overrule", run), {"reason": " "}).text
    assert "is not overruled" in admin.htmx(address("take-back", run)).text
    assert admin.htmx(address("overrule", run, condition=2), {"reason": "x"}).status_code == 404
    overrule(run)
    second = admin.htmx(address("overrule", run), {"reason": "My words"})
    assert ("Test reviewer has already overruled" in second.text, "My words" in second.text) == (True, True)
    assert Run.objects.get().passed == 1


def test_the_editor_keeps_an_overruling_in_view_after_an_edit_and_drops_it_with_the_next_run(play, overrule, admin):
    overrule(play(case("T", turn("Hello", BAD))))
    test = Case.objects.get()
    test.turns.update(user="Changed")
    assert "overruled this from failed to passed" in admin.get(test.get_absolute_url()).text
    assert play().outcome == "failed"
    assert "overruled this" not in admin.get(test.get_absolute_url()).text
