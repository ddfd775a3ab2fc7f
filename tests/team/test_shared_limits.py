"""A bot's or provider's limits hold across processes."""

import asyncio
import time
from collections import Counter
from datetime import timedelta
from itertools import pairwise

import pytest
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from runs.models import Process, Result, Run, Share
from runs.work.presence import Presence, arrive, bury_the_silent
from runs.work.shares import Need, divide, lease
from studio.lib.loop import submit, wait_for
from tests.support.model import model_handler, provider_data, verdict
from tests.support.processes import wait_until
from tests.support.suites import bot_data, case, echo, suite, turn

PASSES = {"contains": "You said"}


@pytest.fixture
def play(admin, load):
    def to_the_end(document, watch=lambda: None, **options):
        admin.post(f"/suites/{load(document).pk}/run/", options)
        wait_until(lambda: watch() or not Run.objects.filter(finished_at=None).exists(), 60)
        return Run.objects.first()

    return to_the_end


def slowly(handler, seconds):
    async def handle(*given):
        await asyncio.sleep(seconds)
        return handler(*given)

    return handle


def many(number, *conditions):
    return [case(str(n), turn(str(n), *conditions)) for n in range(number)]


@given(st.integers(1, 40), st.lists(st.tuples(st.integers(0, 40), st.integers(0, 3)), min_size=1, max_size=6))
def test_a_limit_is_divided_whole_and_nobody_has_a_surplus_while_another_lacks(size, wishes):
    needs = {str(n): Need(size, 0, min(size, w + u), min(size, u)) for n, (w, u) in enumerate(wishes)}
    shares = divide(needs)
    assert sum(shares.values()) == size
    for field in ("urgent", "wanted"):
        over = [shares[token] - getattr(need, field) for token, need in needs.items()]
        assert min(over) >= 0 or max(over) <= 0


@given(st.lists(st.tuples(st.sampled_from("abc"), st.integers(0, 8), st.integers(0, 8)), max_size=25))
@pytest.mark.django_db
def test_in_any_order_of_leases_the_processes_never_may_send_more_than_the_limit(steps):
    Share.objects.all().delete()
    share, in_flight = Counter(), Counter()
    for token in "abc":
        arrive(token, True)
    for token, wanted, finished in steps:
        in_flight[token] = max(in_flight[token] - finished, min(wanted, share[token]))
        share[token] = lease(token, {"bot": Need(8, max(share[token], in_flight[token]), wanted, 0)}, [])["bot"]
        assert sum(max(share[each], in_flight[each]) for each in "abc") <= 8


def test_a_dead_processs_share_is_free_only_once_it_is_declared_dead(database):
    arrive("dead", True)
    arrive("live", True)
    assert lease("dead", {"bot": Need(4, 0, 4, 0)}, []) == {"bot": 4}
    Process.objects.filter(pk="dead").update(seen_at=timezone.now() - timedelta(seconds=16))
    assert lease("live", {"bot": Need(4, 0, 4, 0)}, []) == {"bot": 0}
    bury_the_silent()
    assert lease("live", {"bot": Need(4, 0, 4, 0)}, []) == {"bot": 4}


def test_a_process_that_has_not_been_heard_sends_nothing_more(database):
    presence, entered = Presence(is_worker=True), []

    async def enter():
        async with presence.limiter.gate("bot", 4):
            entered.append(presence.limiter.is_valid())

    async def lapse_and_enter():
        presence.limiter.extend(-1)
        await enter()

    wait_for(presence.start())
    try:
        wait_for(enter())
        submit(lapse_and_enter()).result(20)
    finally:
        wait_for(presence.stop(0))
    assert entered == [True, True]


def test_one_run_spreads_over_the_workers_within_both_limits(serve, workers, play):
    bot, model = serve(slowly(echo, 0.05)), serve(model_handler(slowly(lambda *_: verdict(True), 0.05)))
    tokens, holders = {worker.token for worker in workers(3)}, set()
    tests = many(150, {"semantic": "Is it polite?"})
    document = suite(bot_data(bot, concurrency=4), *tests, providers=[provider_data(model, concurrency=3)])
    run = play(document, lambda: holders.update(Result.objects.values_list("holder", flat=True)))
    assert (run.passed, len(bot.received), run.model_calls) == (150, 150, 150)
    assert (bot.peak, model.peak, holders - {""}) == (4, 3, tokens)


def test_a_limit_of_one_is_passed_round(serve, workers, play):
    bot = serve(slowly(echo, 0.05))
    workers(3)
    assert (play(suite(bot_data(bot, concurrency=1), *many(30, PASSES))).passed, bot.peak) == (30, 1)


def test_a_rate_holds_across_workers(serve, workers, play):
    starts = []
    bot = serve(lambda received: starts.append(time.monotonic()) or echo(received))
    workers(3)
    assert play(suite(bot_data(bot, requests_per_minute=600), *many(30, PASSES))).passed == 30
    assert starts[-1] - starts[0] > 2.5, [round(b - a, 2) for a, b in pairwise(starts)]


def test_a_command_shares_the_limit_with_the_workers(serve, workers, admin, load, run):
    bot = serve(slowly(echo, 0.05))
    workers(1)
    document = suite(bot_data(bot, concurrency=2), *many(60, PASSES))
    admin.post(f"/suites/{load(document).pk}/run/")
    wait_until(lambda: bot.received)
    assert run(document).code == 0
    wait_until(lambda: not Run.objects.filter(finished_at=None).exists())
    assert (len(bot.received), bot.peak) == (120, 2)


def test_a_cap_on_model_calls_holds_with_several_workers(serve, workers, play):
    model = serve(model_handler(slowly(lambda *_: verdict(True), 0.1)))
    workers(3)
    tests = many(90, {"semantic": "Is it polite?"})
    run = play(suite(serve(echo), *tests, providers=[provider_data(model, concurrency=2)]), max_calls=30)
    assert (len(model.received), run.model_calls, run.passed, run.errors) == (30, 30, 30, 60)


def test_a_worker_plays_no_more_tests_at_once_than_its_capacity(serve, workers, play, settings):
    settings.WORKER_CAPACITY = 5
    bot = serve(slowly(echo, 0.3))
    workers(2)
    assert (play(suite(bot_data(bot, concurrency=100), *many(60, PASSES))).passed, bot.peak) == (60, 10)
