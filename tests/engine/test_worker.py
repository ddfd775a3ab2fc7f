"""Runs that are started in the browser: freezing, claims, cancelling and dead workers."""

import asyncio
from datetime import timedelta

import pytest
from django.utils import timezone

from conditions.models import Condition
from runs.engine.plan import Credentials, Plan
from runs.models import Process, Result, Run, TurnResult
from runs.work import claims
from runs.work.jobs import jobs_for
from runs.work.playing import play_run
from runs.work.presence import arrive, bury_the_silent
from runs.work.worker import Worker
from studio.bots.models import Bot
from studio.lib.limits import Limiter
from studio.lib.loop import wait_for
from studio.suites.models import Turn
from tests.support.processes import wait_until
from tests.support.suites import bot_data, case, echo, suite, turn

PASSES = {"contains": "You said"}


@pytest.fixture
def start(admin):
    def run_suite(saved):
        admin.post(f"/suites/{saved.pk}/run/")
        return Run.objects.first()

    return run_suite


@pytest.fixture
def worker(database):
    running = Worker()
    wait_for(running.start())
    yield running
    wait_for(running.stop())


def counts(run):
    run.refresh_from_db()
    return run.passed, run.failed, run.errors


def test_no_later_edit_or_deletion_changes_a_run(load, serve, start, work, admin):
    bot = serve(echo)
    saved = load(suite(bot, case("a", turn("as it was", PASSES))))
    run = start(saved)
    Turn.objects.update(user="edited")
    Condition.objects.update(settings={"contains": "never"})
    Bot.objects.all().delete()
    saved.delete()
    work()
    assert (counts(run), bot.received[0].json["message"]) == ((1, 0, 0), "as it was")
    assert "as it was" in admin.get(run.get_absolute_url()).text
    assert run.sealed_secrets == ""


def test_a_finished_task_that_arrives_again_sends_nothing(load, serve, start, work):
    bot = serve(echo)
    run = start(load(suite(bot, case("a", turn("Hi", PASSES)))))
    work()
    wait_for(Worker()._play(run.pk))
    assert (len(bot.received), counts(run)) == (1, (1, 0, 0))


def test_two_workers_play_each_test_once(load, serve, start, worker, work):
    bot = serve(echo)
    run = start(load(suite(bot, *(case(str(n), turn(str(n), PASSES)) for n in range(60)))))
    wait_for(worker.play_run(run.pk))
    work()
    assert counts(run) == (60, 0, 0)
    assert sorted(int(received.json["message"]) for received in bot.received) == list(range(60))


def test_cancel_keeps_what_is_finished_and_sends_no_more(load, serve, start, worker, admin):
    async def hangs_after_two(received):
        await asyncio.sleep(0 if received.json["message"] in "01" else 60)
        return echo(received)

    bot = serve(hangs_after_two)
    run = start(load(suite(bot_data(bot, concurrency=1), *(case(str(n), turn(str(n), PASSES)) for n in range(9)))))
    wait_for(worker.play_run(run.pk))
    wait_until(lambda: counts(run)[0] == 2)
    admin.post(f"/runs/{run.pk}/cancel/")
    wait_until(lambda: ("run", run.pk) not in worker._tasks)
    assert (counts(run), run.outcome, len(bot.received)) == ((2, 0, 7), "error", 3)
    assert "cancelled" in run.stop_reason


def test_one_test_goes_ahead_of_a_big_run_within_the_shared_limit(load, serve, start, worker, admin):
    release = asyncio.Event()

    async def held(received):
        await release.wait()
        return echo(received)

    async def release_all():
        release.set()

    bot = serve(held)
    saved = load(suite(bot_data(bot, concurrency=1), *(case(str(n), turn(str(n), PASSES)) for n in range(9))))
    big = start(saved)
    wait_for(worker.play_run(big.pk))
    wait_until(lambda: bot.received)
    admin.htmx(f"/tests/{saved.cases.last().pk}/run/")
    wait_for(worker.play_run(Run.objects.first().pk))
    wait_until(lambda: any(limit.waiting[True] for limit in worker.limiter.limits.values()))
    wait_for(release_all())
    wait_until(lambda: counts(big)[0] == 9)
    assert ([received.json["message"] for received in bot.received[:2]], bot.peak) == (["0", "8"], 1)


@pytest.mark.parametrize(("quick_below", "sizes"), [(3600, [2, 4, 8, 16]), (0, [2] * 15)])
def test_a_worker_claims_more_at_a_time_only_while_tests_end_quickly(
    load, serve, start, work, monkeypatch, quick_below, sizes
):
    claimed, claim = [], claims.claim
    monkeypatch.setattr("runs.work.worker.CLAIM_SECONDS", quick_below)
    monkeypatch.setattr(claims, "claim", lambda *args, **kw: claimed.append(claim(*args, **kw)) or claimed[-1])
    tests = (case(str(n), turn("Hi", PASSES)) for n in range(30))
    run = start(load(suite(bot_data(serve(echo), concurrency=2), *tests)))
    work()
    assert ([len(ids) for ids in claimed if ids], counts(run)) == (sizes, (30, 0, 0))


def claim_and_die(run):
    arrive("dead", True)
    jobs = jobs_for(claims.claim(run.pk, "dead", 10), "dead", False)
    Process.objects.filter(pk="dead").update(seen_at=timezone.now() - timedelta(seconds=16))
    bury_the_silent()
    return jobs


def test_a_dead_workers_test_starts_again_and_says_so(load, serve, start, work, admin):
    run = start(load(suite(serve(echo), case("a", turn("Hi", PASSES)))))
    claim_and_die(run)
    assert "No worker is running" in admin.get(run.get_absolute_url()).text
    work()
    assert counts(run) == (1, 0, 0)
    assert "A worker stopped during this run" in admin.get(run.get_absolute_url()).text
    assert "started again in a new session" in admin.get(run.get_absolute_url()).text


def test_a_restart_does_not_turn_a_failure_into_a_pass(load, serve, start, work):
    bot = serve(echo)
    run = start(load(suite(bot, case("no retry", turn("Hi", PASSES)), case("retry", turn("Hi", PASSES), retries=1))))
    for job in claim_and_die(run):
        TurnResult.objects.create(
            result_id=job.id, attempt=1, position=0, outcome="failed", is_altered=False, verdicts=[], evidence={}
        )
    work()
    assert list(run.results.values_list("status", "flaky")) == [("failed", False), ("passed", True)]
    assert len(bot.received) == 1


def test_a_worker_that_lost_its_claim_writes_nothing(load, serve, start):
    run = start(load(suite(serve(echo), case("a", turn("Hi", PASSES)))))
    [job] = claim_and_die(run)
    claims.recover()
    arrive("dead", True)
    claims.claim(run.pk, "dead", 10)

    async def only_that_job():
        yield job

    wait_for(play_run(run, Plan.from_data(run.plan, Credentials()), only_that_job(), "dead", Limiter()))
    assert TurnResult.objects.count() == 0
    assert (counts(run), Result.objects.get().status) == ((0, 0, 0), "running")


def test_a_test_that_kills_every_worker_ends_as_an_error(load, serve, start):
    run = start(load(suite(serve(echo), case("a", turn("Hi", PASSES)))))
    for _ in range(claims.MOST_RESTARTS + 1):
        claim_and_die(run)
        claims.recover()
    assert (counts(run), run.outcome) == ((0, 0, 1), "error")


def test_no_worker_takes_over_a_commands_run(load, serve, start, work):
    bot = serve(echo)
    run = start(load(suite(bot, case("a", turn("Hi", PASSES)))))
    Run.objects.update(owner="gone")
    work()
    assert (counts(run), bot.received) == ((0, 0, 1), [])
