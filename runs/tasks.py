"""Celery's tasks. Each hands an id to the worker and returns, so a long run never holds up a short one."""

import os
from typing import Any

from celery import signals

from runs.schedules.rounds import begin_round, look_unprompted
from runs.upkeep.chores import do_chores
from runs.work.worker import Worker
from studio.celery import app
from studio.lib.loop import submit, wait_for

worker = Worker()


@signals.worker_init.connect
def _start(**_: Any) -> None:
    wait_for(worker.start())
    submit(do_chores(worker.token))
    submit(look_unprompted())


@signals.worker_shutting_down.connect
def _stop(**_: Any) -> None:
    wait_for(worker.stop())
    # Celery would sit out seconds more of polling, with nothing left to lose: its messages are only wake-ups.
    os._exit(0)


@app.task(name="play_run")
def play_run(run_id: int) -> None:
    wait_for(worker.play_run(run_id))


@app.task(name="do_errand")
def do_errand(errand_id: int) -> None:
    wait_for(worker.do_errand(errand_id))


@app.task(name="keep_schedules")
def keep_schedules() -> None:
    begin_round()
