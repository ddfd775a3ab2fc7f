"""A few of the faults that bin/check-faults plays at length."""

import asyncio
import json
import threading

import pytest
from django.db import transaction

from runs.ending import lock
from runs.models import Run
from runs.work import database as lanes
from studio.lib.loop import submit, wait_for
from tests.faults import blows, crowd
from tests.faults.far_end import FarEnd
from tests.faults.round import play_round
from tests.faults.site import Team
from tests.support.processes import Home
from tests.support.suites import case, echo, suite, turn


@pytest.mark.timeout(400)
@pytest.mark.parametrize(
    "its_blows",
    [[blows.kill_a_worker, blows.restart_redis], [blows.pause_a_worker_past_its_claim], [blows.crash_postgresql]],
    ids=lambda its_blows: its_blows[0].__name__,
)
def test_a_run_keeps_its_verdicts_through_a_blow(tmp_path, its_blows):
    site, far_end = Team(tmp_path, workers=2), FarEnd(seed=1, tests=150, delay=0.25)
    try:
        assert play_round(site, far_end, its_blows, seed=1).broken == []
    finally:
        site.stop()
        far_end.stop()


@pytest.mark.timeout(400)
def test_a_crowd_that_polls_and_edits_during_a_run_meets_no_server_error(tmp_path):
    answers, broken = crowd.visit(Team(tmp_path, workers=2), browsers=8, tests=150)
    assert (broken, answers[200] > 20) == ([], True)


def test_a_process_that_freezes_in_a_transaction_loses_its_lock(database, monkeypatch):
    monkeypatch.setattr(lanes, "LONGEST_SILENCE_MS", 300)
    run, has_locked, may_thaw = Run.objects.create(plan={}), threading.Event(), threading.Event()

    @transaction.atomic
    def lock_and_freeze():
        lock(run.pk)
        has_locked.set()
        assert may_thaw.wait(20), "the lock was never taken from it"

    frozen = submit(lanes.in_database(lock_and_freeze))
    has_locked.wait()
    lock(run.pk)
    may_thaw.set()
    frozen.result()
    run.refresh_from_db()
    assert run.revision == 2


class LosesAnswers:
    """Stands between Turnproof and PostgreSQL. It lets a commit of results through, and cuts the line."""

    def __init__(self, port, times):
        self._port, self.times_left = port, times
        self._server = wait_for(asyncio.start_server(self._relay, "127.0.0.1"))
        self.port = self._server.sockets[0].getsockname()[1]

    async def _relay(self, from_client, to_client):
        from_server, to_server = await asyncio.open_connection("127.0.0.1", self._port)
        has_results = is_cut = False

        async def answer():
            while (data := await from_server.read(65536)) and not is_cut:
                to_client.write(data)
            to_client.close()

        answering = asyncio.create_task(answer())
        while data := await from_client.read(65536):
            has_results |= b'INSERT INTO "runs_turnresult"' in data
            if has_results and b"COMMIT" in data and self.times_left:
                is_cut, self.times_left = True, self.times_left - 1
            to_server.write(data)
        to_server.close()
        await answering

    async def stop(self):
        self._server.close()


def test_a_commit_whose_answer_is_lost_is_not_made_twice(tmp_path, postgres, serve):
    async def slow(received):
        await asyncio.sleep(0.3)
        return echo(received)

    home, line = Home(tmp_path), LosesAnswers(postgres.port, times=2)
    tests = [case(name, *[turn("Hi", {"contains": "Hi"})] * 8) for name in "ab"]
    url = postgres.url().replace(str(postgres.port), str(line.port))
    done = home.command("run", home.write(suite(serve(slow), *tests)), "--json", "report.json", DATABASE_URL=url)
    wait_for(line.stop())
    assert (done.returncode, line.times_left) == (0, 0), done.stderr
    assert [len(test["turns"]) for test in json.loads((tmp_path / "report.json").read_text())["tests"]] == [8, 8]
