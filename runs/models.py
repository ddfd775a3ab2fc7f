from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from studio.bots.models import Bot
from studio.lib.conversation import Outcome
from studio.lib.fields import JsonText
from studio.suites.models import Case, Suite

HEARTBEAT_SECONDS = 2
SILENCE_MEANS_DEAD = timedelta(seconds=15)

WAITING, RUNNING, DONE = "waiting", "running", "done"
UNFINISHED = (WAITING, RUNNING)


def alive_since() -> datetime:
    return timezone.now() - SILENCE_MEANS_DEAD


class Process(models.Model):
    """A worker, or a `turnproof run` command. Its claims hold while its heartbeat does."""

    token = models.CharField(primary_key=True, max_length=32)
    name = models.CharField(max_length=300)
    is_worker = models.BooleanField()
    seen_at = models.DateTimeField()


def live_processes() -> models.QuerySet[Process]:
    return Process.objects.filter(seen_at__gte=alive_since())


def a_worker_is_alive() -> bool:
    return live_processes().filter(is_worker=True).exists()


class Run(models.Model):
    class Scope(models.TextChoices):
        SUITE = "suite", "Whole suite"
        TAG = "tag", "Tag"
        SELECTION = "selection", "Selection"
        TEST = "test", "One test"
        FAILED = "failed", "Failed ones again"

    # The names are copies, so that a run stays readable when its suite, bot or person is gone.
    suite = models.ForeignKey(Suite, models.SET_NULL, null=True, related_name="runs")
    suite_name = models.CharField(max_length=200)
    bot = models.ForeignKey(Bot, models.SET_NULL, null=True, related_name="runs")
    bot_name = models.CharField(max_length=200)
    started_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    started_by_name = models.CharField(max_length=200)
    scope = models.CharField(max_length=20, choices=Scope)
    scope_detail = models.CharField(max_length=200, default="")
    file = models.TextField(default="")

    plan = JsonText()
    # Emptied when the run ends.
    sealed_secrets = models.TextField(default="")
    # The command that plays it, if no worker is to.
    owner = models.CharField(max_length=32, default="")

    created_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True, db_index=True)
    # Why it was cut short, if it was.
    stop_reason = models.TextField(default="")
    # Goes up with each write, so that a page can ask whether anything is new.
    revision = models.PositiveIntegerField(default=0)
    total = models.PositiveIntegerField(default=0)
    passed = models.PositiveIntegerField(default=0)
    failed = models.PositiveIntegerField(default=0)
    errors = models.PositiveIntegerField(default=0)
    flaky = models.PositiveIntegerField(default=0)
    tokens = models.PositiveBigIntegerField(default=0)

    class Meta:
        ordering = ["-pk"]

    def get_absolute_url(self) -> str:
        return reverse("run", args=[self.pk])

    @property
    def extent(self) -> str:
        return ": ".join(filter(None, [self.get_scope_display(), self.scope_detail])) + (
            f", from {self.file}" if self.file else ""
        )

    @property
    def done(self) -> int:
        return self.passed + self.failed + self.errors

    @property
    def outcome(self) -> str:
        if not self.finished_at:
            return RUNNING
        if self.failed:
            return Outcome.FAILED
        return Outcome.ERROR if self.errors or not self.passed else Outcome.PASSED

    @property
    def seconds(self) -> float:
        return ((self.finished_at or timezone.now()) - self.created_at).total_seconds()

    @property
    def seconds_left(self) -> float | None:
        return max(1.0, self.seconds / self.done * (self.total - self.done)) if self.done else None

    @property
    def is_urgent(self) -> bool:
        return self.total == 1


class Result(models.Model):
    """One test in one run."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="results", db_index=False)
    position = models.PositiveIntegerField()
    case = models.ForeignKey(Case, models.SET_NULL, null=True, related_name="results")
    case_uid = models.CharField(max_length=64)
    row_uid = models.CharField(max_length=64, default="")
    name = models.TextField()
    # The test as it was when the run started.
    test = JsonText()

    # WAITING, RUNNING or an outcome.
    status = models.CharField(max_length=10, default=WAITING)
    flaky = models.BooleanField(default=False)
    message = models.TextField(default="")
    deciding_attempt = models.PositiveIntegerField(default=0)
    deciding_turn = models.PositiveIntegerField(null=True)

    # The token of the process that holds it. Each restart makes a new claim.
    holder = models.CharField(max_length=32, default="")
    restarts = models.PositiveSmallIntegerField(default=0)

    class Meta:
        ordering = ["position"]
        indexes = [models.Index(fields=["run", "status", "position"])]

    def get_absolute_url(self) -> str:
        return reverse("result", args=[self.run_id, self.pk])

    @property
    def is_finished(self) -> bool:
        return self.status not in UNFINISHED


class TurnResult(models.Model):
    """One message and its reply. A turn that was never sent has none."""

    result = models.ForeignKey(Result, models.CASCADE, related_name="turns", db_index=False)
    repeat = models.PositiveIntegerField(default=1)
    attempt = models.PositiveIntegerField()
    position = models.PositiveIntegerField()
    step = models.PositiveIntegerField(default=0)
    conversation_hash = models.CharField(max_length=16)

    outcome = models.CharField(max_length=10)
    message = models.TextField()
    reply = JsonText(null=True)
    # The reply's text again, for searching.
    text = models.TextField()
    # Masking changed the reply, so a condition tried on this copy could come out wrong.
    is_altered = models.BooleanField()
    # One for each of the turn's conditions, in their order.
    verdicts = JsonText()
    # Large, and read only on request: "wire", and "models" by the index of the condition.
    evidence = JsonText()

    class Meta:
        ordering = ["repeat", "attempt", "position", "step"]
        constraints = [
            models.UniqueConstraint(fields=["result", "repeat", "attempt", "position", "step"], name="one_turn_result")
        ]


class Talk(models.Model):
    """The editor's open conversation with a bot about one test."""

    case = models.ForeignKey(Case, models.CASCADE, related_name="talks")
    bot = models.ForeignKey(Bot, models.CASCADE, related_name="talks")
    # Empty while a message is on its way, or after one broke: nobody can then carry on from a state that is unsure.
    sealed_session = models.TextField(default="")
    # Each holds the fields of a TurnResult that need no condition.
    turns = JsonText(default=list)
    started_at = models.DateTimeField(default=timezone.now)
    updated_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["case", "bot"], name="one_talk")]


class Errand(models.Model):
    """A small job that someone is waiting for, such as "Test connection". It goes ahead of runs."""

    kind = models.CharField(max_length=40)
    # What it is about, for a page that wants to know whether one is under way.
    subject = models.CharField(max_length=100, default="", db_index=True)
    requested_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    # Sealed, since it may hold unsaved secrets. Emptied when the errand ends.
    sealed_input = models.TextField()
    status = models.CharField(max_length=10, default=WAITING, db_index=True)
    holder = models.CharField(max_length=32, default="")
    output: Any = JsonText(default=dict)
    error = models.TextField(default="")
    created_at = models.DateTimeField(default=timezone.now)
