import asyncio

import pytest
from django.urls import reverse
from hypothesis import given
from hypothesis import strategies as st

from runs.calibration.agreement import percent, wilson
from runs.models import Errand, Run, VersionAnswer
from runs.work.worker import Worker
from studio.accounts.models import Role
from studio.lib.loop import wait_for
from tests.calibration.conftest import looks_for_the_last_word, reply_in
from tests.support.model import model_error, provider_data
from tests.support.pages import words
from tests.support.processes import wait_until


def rows(**counts):
    """Such as calm_pass=3: three different replies that say "calm", labelled pass."""
    lines = (f"{kind.replace('_', f' {kind[-4]}{n},')}" for kind, number in counts.items() for n in range(number))
    return "\n".join(["reply,label", *lines])


def page(editor, **query):
    return words(editor.client.get(editor.url("calibration"), query))


@given(st.integers(1, 2000).flatmap(lambda total: st.tuples(st.integers(0, total), st.just(total))))
def test_each_end_of_the_interval_is_1_96_standard_errors_from_the_share(counts):
    hits, total = counts
    low, high = wilson(hits, total)
    assert 0 <= low <= hits / total <= high <= 1
    for end in (low, high):
        assert (hits / total - end) ** 2 == pytest.approx(1.959964**2 * end * (1 - end) / total, rel=1e-5)


def test_a_share_is_never_rounded_to_all_or_none():
    assert [percent(share) for share in (0, 0.001, 0.5, 0.999, 1)] == ["0%", "1%", "50%", "99%", "100%"]


def test_wrong_passes_wrong_failures_and_errors_are_counted_apart(judge, upload, check):
    upload(judge, rows(calm_pass=17, rude_fail=15, calm_fail=5, rude_pass=3, garbled_pass=1, garbled_fail=1))
    assert "not been checked on its 42 examples" in page(judge)
    assert "agrees with" not in page(judge)
    check(judge)
    shown = page(judge)
    assert "80% agrees with 32 of 40 reviews 65% to 90% likely range" in shown
    assert "5 wrong passes, of 20 that should fail 3 wrong failures, of 20 that should pass" in shown
    assert "no verdict on 2 examples" in shown
    assert "not a random sample" in shown
    assert "Too few" not in shown
    assert "not clearly better" not in shown
    assert page(judge, show="wrong-pass").count("It says calm.") == 5
    assert page(judge, show="error").count("holds no verdict") == 2


@pytest.mark.parametrize(
    ("counts", "warning"),
    [
        ({"calm_pass": 20, "rude_fail": 9}, "Too few reviews to tell how good it is. This rests on 29 different"),
        ({"calm_pass": 30}, "None of these should fail, so a wrong pass could not show"),
        ({"calm_pass": 27, "calm_fail": 3}, "same answer every time, which would agree with 90%"),
    ],
)
def test_a_high_figure_that_means_little_says_so(judge, upload, check, counts, warning):
    upload(judge, rows(**counts))
    check(judge)
    assert warning in page(judge)


def test_the_calls_are_shown_first_and_only_new_or_unanswered_examples_cost_any(judge, upload, check, model):
    upload(judge, rows(calm_pass=2, garbled_fail=1))
    assert "This takes 3 model calls" in words(check(judge, calls=0))
    assert "needs more calls than were shown" in words(check(judge, calls=2))
    assert model.received == []
    assert "That took 3 model calls" in words(check(judge, calls=3))
    upload(judge, rows(calm_pass=3))
    assert "This takes 2 model calls, for 4 stored replies" in words(check(judge, calls=0))


def test_each_version_has_its_own_answers_and_a_reviewed_verdict_is_not_asked_again(
    judge, upload, check, run, review, model
):
    run(saved="Suite")
    review("Test 1", "disagree")
    Run.objects.all().delete()
    upload(judge, rows(calm_pass=1))
    check(judge)
    assert len(model.received) == 2
    judge.publish(instructions="Does it say Hello?")
    assert "Version 2 current No verdicts yet 0 2" in page(judge)
    check(judge, 2)
    assert "Version 2 current 1 of 2 (50%) too few 9% to 91% 0 of 0 1 of 2" in page(judge)
    assert "It lacks calm." in page(judge, version=1, show="wrong-failure")
    assert "It lacks Hello." in page(judge, version=2, show="wrong-failure")


def test_a_negated_review_counts_by_the_criterion_and_own_instructions_do_not_count(
    saved, edit, model, run, review, check
):
    model.answer = looks_for_the_last_word
    saved({"judge": "Empathy", "negate": True}, {"judge": "Empathy", "instructions": "Hello?"}, {"semantic": "Hello?"})
    run(saved="Suite")
    for test in ("Test 1", "Test 2", "Test 3"):
        review(test, "disagree")
    shown = page(edit("Empathy"))
    assert "agrees with 0 of 1 review" in shown
    assert "0 wrong passes, of 0 that should fail 1 wrong failure, of 1" in shown
    assert "Not counted: 1 review of conditions with their own instructions" in shown
    assert "nothing more to check" in words(check(edit("Empathy")))


def test_reviews_of_one_reply_in_several_runs_are_one_case(judge, run, review):
    for _ in range(2):
        run(saved="Suite")
        review("Test 1", "agree")
    assert "This rests on 1 different case" in page(judge)
    assert "Some reviews are of the same reply" in page(judge)


def test_a_refused_key_stops_the_check_and_is_not_held_against_the_judge(judge, upload, check, model):
    upload(judge, rows(calm_pass=40))
    model.answer = lambda *_: model_error(401)
    assert "Stopped after 0 of 40. The model service “Stand-in”" in words(check(judge))
    assert len(model.received) <= 8
    assert not VersionAnswer.objects.exists()


def test_a_check_shows_progress_survives_a_reload_and_carries_on_after_a_stop(
    saved, edit, upload, check, model, sign_in
):
    async def stalls_on_the_third(prompt, body):
        await asyncio.sleep(60 if reply_in(prompt) == "calm p2" else 0)
        return looks_for_the_last_word(prompt, body)

    model.answer = stalls_on_the_third
    saved({"judge": "Empathy"}, providers=[provider_data(model, concurrency=1)])
    judge, worker = edit("Empathy"), Worker()
    upload(judge, rows(calm_pass=5))
    judge.client.htmx(judge.url("check-version", 1), {"calls": 5})
    errand, stop = (reverse(name, args=[Errand.objects.get().pk]) for name in ("errand", "stop-errand"))
    wait_for(worker.start())
    try:
        wait_until(lambda: "2 of 5 done" in page(judge) and len(model.received) == 3)
        assert sign_in(Role.REVIEWER).htmx(stop).status_code == 404
        judge.client.htmx(stop)
        wait_until(lambda: "Stopped after 2 of 5" in words(judge.client.get(errand)))
    finally:
        wait_for(worker.stop())
    assert "agrees with 2 of 2 reviews" in page(judge)
    assert "This takes 3 model calls" in words(check(judge, calls=0))
