import asyncio

import pytest

from agents.providers import ModelError, patience
from agents.providers.faults import Fault, Remedy
from benchmarks.studio import free_port
from studio.lib.loop import submit, wait_for
from tests.support.changing import in_turn
from tests.support.model import model_error, verdict


def judge_many(model, number):
    async def all_at_once():
        return await asyncio.gather(*(model.judging(f"Reply {n}.") for n in range(number)))

    return wait_for(all_at_once())


@pytest.fixture
def waits(monkeypatch):
    """Records each wait in place of waiting."""
    asked = []

    async def sleep(_, seconds):
        asked.append(seconds)

    monkeypatch.setattr(patience.Health, "sleep", sleep)
    monkeypatch.setattr(patience.Health, "pause", 0)
    return asked


def test_a_rate_limit_is_waited_out(rig, waits):
    limited = [model_error(429, headers={"Retry-After": "1"}) for _ in range(2)]
    assert rig(in_turn(*limited, verdict(True))).judge().passed is True
    assert [1 <= wait < 1.2 for wait in waits] == [True, True]


@pytest.mark.parametrize("status", [408, 429, 500, 503, 529])
def test_a_passing_fault_is_retried(rig, hurried, status):
    assert rig(in_turn(model_error(status), verdict(False))).judge().passed is False


def test_a_dropped_connection_is_retried(rig, hurried):
    def drop_once(*_):
        if len(model.bodies) == 1:
            model.server.received[0].raw.transport.abort()
        return verdict(True)

    model = rig(drop_once)
    assert (model.judge().passed, len(model.bodies)) == (True, 2)


@pytest.mark.parametrize(
    ("status", "headers", "total"),
    [(503, {}, 7.5), (429, {}, 60), (429, {"Retry-After": "0"}, 60), (503, {"Retry-After": "25"}, 50)],
)
def test_one_calls_waits_are_bounded(rig, waits, status, headers, total):
    judgement = rig(lambda *_: model_error(status, headers=headers)).judge()
    assert (judgement.passed, judgement.fatal) == (None, False)
    assert f"HTTP {status}" in judgement.error
    assert sum(waits) == pytest.approx(total, rel=0.1)


def test_a_refused_connection_names_the_place(rig, waits):
    port = free_port()
    judgement = rig("", url=f"http://127.0.0.1:{port}").judge()
    assert f"127.0.0.1:{port}: the connection was refused. Check its url" in judgement.error
    assert len(waits) == 4


def test_a_timeout_is_tried_once_more_and_names_the_setting(rig, waits):
    judgement = rig(lambda *_: asyncio.Event().wait(), timeout=0.05).judge()
    assert "time limit of 0.05 s. Raise its timeout" in judgement.error
    assert len(waits) == 1


def test_a_connection_test_is_not_retried(rig):
    model = rig(lambda *_: model_error(503))
    with pytest.raises(ModelError, match="HTTP 503"):
        model.ask(retry=False)
    assert len(model.bodies) == 1


@pytest.mark.parametrize(("status", "told"), [(429, "asks for a wait of 86,400 s"), (401, "API key")])
def test_a_spent_quota_stops_every_call_with_one_cause(rig, status, told):
    model = rig(lambda *_: model_error(status, headers={"Retry-After": "86400"}), concurrency=4)
    [(passed, fatal, error)] = {(j.passed, j.fatal, j.error) for j in judge_many(model, 500)}
    assert (passed, fatal) == (None, True)
    assert told in error
    assert len(model.bodies) <= 4


@pytest.mark.parametrize("status", [429, 503])
def test_a_provider_that_stays_down_turns_fatal(rig, hurried, status):
    model = rig(lambda *_: model_error(status), concurrency=4)
    [(fatal, error)] = {(j.fatal, j.error) for j in judge_many(model, 500)}
    assert fatal
    assert "calls in a row" in error
    assert len(model.bodies) < 500


def test_faults_between_answers_never_turn_fatal(rig, hurried):
    model = rig(lambda prompt, _: model_error(500) if "Broken" in prompt else verdict(True))
    for _ in range(patience.CALLS_IN_A_ROW + 1):
        assert not model.judge("Broken").fatal
        assert model.judge().passed


def test_a_short_burst_of_faults_is_not_hopeless():
    health = patience.Health()
    for _ in range(100):
        health.failed(patience.Backoff(), Fault("is busy", remedy=Remedy.RETRY))
    assert not health.is_hopeless


def test_a_rate_limit_holds_back_the_queue_but_frees_the_gate(rig):
    async def scene():
        calls = [asyncio.create_task(model.judging()) for _ in range(5)]
        await asked.wait()
        async with model.gate:
            sent = len(model.bodies)
        for call in calls:
            call.cancel()
        return sent

    asked = asyncio.Event()
    model = rig(lambda *_: asked.set() or model_error(429, headers={"Retry-After": "59"}), concurrency=1)
    assert submit(scene()).result(timeout=50) == 1


def test_a_fatal_fault_wakes_the_calls_that_are_waiting(rig):
    model = rig(in_turn(model_error(429, headers={"Retry-After": "59"}), model_error(401)), concurrency=2)

    async def scene():
        return await asyncio.gather(model.judging(), model.judging())

    assert [judgement.fatal for judgement in submit(scene()).result(timeout=50)] == [True, True]


def test_requests_in_flight_fill_the_limit_and_stay_within_it(rig):
    together = asyncio.Barrier(3)

    async def answer(*_):
        await together.wait()
        return verdict(True)

    model = rig(answer, concurrency=3)
    assert all(judgement.passed for judgement in judge_many(model, 12))
    assert model.server.peak == 3
