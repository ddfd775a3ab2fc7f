"""The long jobs, on the biggest suite. Each is done in a process of its own, for its peak memory."""

import json
import re
import resource
import sys
import time
from collections.abc import Callable
from urllib.parse import urlsplit

from django.conf import settings
from django.db.models import F

from benchmarks.pages.content import StandIns
from benchmarks.pages.generating import BIGGEST, command
from runs.comparison.baselines import choose
from runs.comparison.causes import causes_of
from runs.comparison.pairing import pair_up
from runs.ending import stop_run
from runs.models import Run
from runs.reports import REPORTS
from runs.starting import start_regrade, start_run
from runs.work.worker import Worker
from studio.accounts.models import Role, User
from studio.bots.models import Bot
from studio.exchange.loading import export_suite
from studio.lib.loop import wait_for
from studio.suites.finding import live_cases, matching
from studio.suites.models import Suite


def _run() -> Run:
    return Run.objects.filter(suite__name=BIGGEST, scope=Run.Scope.SUITE, stop_reason="").latest("pk")


def _export() -> None:
    text = export_suite(Suite.objects.get(name=BIGGEST))
    (settings.HOME / "copy.yaml").write_text(re.sub(r"(?m)^(id|suite): .*", r"\1: copy", text))


def _import() -> None:
    command("import", str(settings.HOME / "copy.yaml"))
    assert Suite.objects.get(name="copy").cases.count() == Suite.objects.get(name=BIGGEST).cases.count()


def _compare() -> None:
    assert pair_up(choose(_run(), "", None)) and causes_of(_run())


def _regrade() -> None:
    bot = json.loads((settings.HOME / "set-up.json").read_text())["bot"]
    StandIns(urlsplit(bot["url"]).port or 0)
    run, worker = start_regrade(_run(), User.objects.get(role=Role.ADMIN)), Worker()
    wait_for(worker.start())
    while Run.objects.filter(pk=run.pk, finished_at=None).exists():
        time.sleep(0.05)
    wait_for(worker.stop())
    assert Run.objects.filter(pk=run.pk, stop_reason="", passed__gt=F("total") / 2).exists()


def _start() -> None:
    suite, admin = Suite.objects.get(name=BIGGEST), User.objects.get(role=Role.ADMIN)
    stop_run(start_run(suite, suite.cases.all(), Bot.objects.get(), admin, Run.Scope.SUITE).pk, "Only started.")


JOBS: dict[str, Callable[[], object]] = {
    "backup": lambda: command("backup", str(settings.HOME / "whole.backup")),
    "search": lambda: matching(live_cases(), "zebra").count(),
    "comparison": _compare,
    "JSON report": lambda: REPORTS["json"].write(_run()),
    "export": _export,
    "import": _import,
    "re-grade": _regrade,
    "start and cancel a run": _start,
}


def _peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def measure(name: str) -> dict[str, float]:
    began, used = time.perf_counter(), time.process_time()
    JOBS[name]()
    return {"seconds": time.perf_counter() - began, "cpu": time.process_time() - used, "megabytes": _peak_megabytes()}
