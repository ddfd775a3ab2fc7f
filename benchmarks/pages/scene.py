"""The things in a generated studio that the visits are about. It adds what only exists for a moment."""

import html
import re

from django.db.models import F, Max
from django.test import Client

from agents.models import Agent, AllowedHost
from benchmarks.pages import content
from benchmarks.pages.copying import copy_run, recount
from benchmarks.pages.generating import BIGGEST, MOST_RUN
from runs.comparison.causes import causes_of
from runs.latest.watch import Watch
from runs.models import (
    RUNNING,
    WAITING,
    Destination,
    Errand,
    Firing,
    Overruling,
    Run,
    Schedule,
    Sighting,
    Talk,
    TurnResult,
    a_worker_is_alive,
)
from runs.review.reviews import model_verdicts
from studio.accounts.models import Role, User
from studio.accounts.tokens import issue
from studio.bots.models import Bot
from studio.suites.models import Case, Suite, Turn


def _half_finished(like: Run) -> Run:
    run = copy_run(like, like.results.filter(original_status=""), finished_at=None, overruled=0)
    waiting = run.results.filter(position__gte=run.total * 3 // 4)
    TurnResult.objects.filter(result__in=waiting).delete()
    waiting.update(status=WAITING, message="", deciding_turn=None)
    recount(run)
    return run


class Scene:
    def __init__(self) -> None:
        self.admin = User.objects.get(role=Role.ADMIN)
        self.token = issue(self.admin, "Benchmark")
        headers = {"Host": "127.0.0.1", "Authorization": f"Bearer {self.token}"}
        self.client = Client(headers=headers, raise_request_exception=False)
        self.client.force_login(self.admin)
        self.bot = Bot.objects.get()
        self.suite = Suite.objects.get(name=BIGGEST)
        self.most_run = Suite.objects.get(name=MOST_RUN)
        self.run = self.suite.runs.filter(scope=Run.Scope.SUITE).latest("pk")
        self.live_run = _half_finished(self.run)
        self.cause = next(cause.key for cause in causes_of(self.run).values() if cause.takes_new_value)
        self.failed = TurnResult.objects.filter(result__run=self.run, outcome="failed").earliest("pk")
        self.verdict = model_verdicts().filter(run=self.run).earliest("pk")
        self.overruling = Overruling.objects.latest("pk")
        self.special = {case.name: case for case in Suite.objects.get(name="Special cases").cases.all()}
        self.special_results = dict(
            Case.objects.filter(name__in=self.special).values_list("name").annotate(Max("results"))
        )
        self.special_run = Run.objects.filter(suite__name="Special cases").latest("pk")
        self.case = self.suite.cases.get(name="Booking 3")
        self.turn = Turn.objects.filter(case=self.case).earliest("position")
        self.simulated_turn = self.special["Simulated"].turns.get()
        self.agents = {agent.kind: agent for agent in Agent.objects.order_by("-name")}
        self.judge = Agent.objects.get(name=content.JUDGES[0])
        self.sighting = Sighting.objects.exclude(turn=None).latest("pk")
        self.errand = Errand.objects.create(kind="try_bot", requested_by=self.admin)
        self.host = AllowedHost.objects.create(host="example.com")
        self.destination = Destination.objects.create(name="Team", kind="email", recipients=["team@example.com"])
        self.schedule = Schedule.objects.create(
            name="Nightly", suite=self.suite, bot=self.bot, cron="0 3 * * *", time_zone="UTC"
        )
        Firing.objects.bulk_create(
            Firing(schedule=self.schedule, status=Firing.Status.STARTED, run=run, is_open=False)
            for run in self.suite.runs.exclude(finished_at=None).defer("plan")
        )
        talked_about = self.suite.cases.get(name="Booking 1")
        self.talk = Talk.objects.create(case=talked_about, bot=self.bot, turns=[{"evidence": self.failed.evidence}])
        for case in (self.case, self.special["100 turns"]):
            for number in range(25):
                case.set_tags([f"edit-{number}"])

    def forget_runs(self) -> None:
        """The server keeps what it has read of a finished run until the run's revision changes."""
        self.suite.runs.filter(scope=Run.Scope.SUITE).exclude(finished_at=None).update(revision=F("revision") + 1)

    def cursor_of(self, case: Case) -> str:
        """As if it were being played again. The copy belongs to no test, so that other pages stay as they are."""
        last = case.results.latest("pk")
        copy = copy_run(last.run, case.results.filter(pk=last.pk), suite_id=None, bot_id=None, scope=Run.Scope.TEST)
        copy.results.update(case=None, status=RUNNING)
        return Watch(self.bot.pk, result=copy.results.get().pk).cursor(case.pk, no_worker=not a_worker_is_alive())

    def poll_of(self, page: str) -> str:
        return html.unescape(re.findall(r'hx-get="([^"]*seen=[^"]*)"', self.client.get(page).content.decode())[0])
