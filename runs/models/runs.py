"""A run: what was started, and its counts so far."""

from django.conf import settings
from django.db import models
from django.utils import timezone

from studio.accounts.audit import Named
from studio.bots.models import Bot
from studio.lib.conversation import Outcome
from studio.lib.fields import JsonText
from studio.suites.models import Suite

WAITING, RUNNING, DONE = "waiting", "running", "done"
UNFINISHED = (WAITING, RUNNING)


class Run(models.Model):
    class Scope(models.TextChoices):
        SUITE = "suite", "Whole suite"
        TAG = "tag", "Tag"
        SELECTION = "selection", "Selection"
        TEST = "test", "One test"
        FAILED = "failed", "Failed ones again"
        REGRADE = "regrade", "Re-grade"

    # The names are copies, so that a run stays readable when its suite, bot or person is gone.
    suite = models.ForeignKey(Suite, models.SET_NULL, null=True, related_name="runs")
    suite_name = models.CharField(max_length=200)
    bot = models.ForeignKey(Bot, models.SET_NULL, null=True, related_name="runs")
    bot_name = models.CharField(max_length=200)
    # What tells bots apart that are not saved ones.
    bot_address = models.TextField(default="")
    started_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    started_by_name = models.CharField(max_length=200)
    scope = models.CharField(max_length=20, choices=Scope)
    scope_detail = models.CharField(max_length=200, default="")
    file = models.TextField(default="")
    # Each NAME=VALUE between line ends, for searching. Use `labels`.
    label_lines = models.TextField(default="")
    # Hashes of the API request that started it: of its person and idempotency key, and of what it asked for.
    request_key = models.CharField(max_length=64, null=True, blank=True, unique=True)
    request_digest = models.CharField(max_length=64, default="")

    plan = JsonText()
    # Emptied when the run ends.
    sealed_secrets = models.TextField(default="")
    # The command that plays it, if no worker is to.
    owner = models.CharField(max_length=32, default="")

    created_at = models.DateTimeField(default=timezone.now)
    # When its replies began to come. For a re-grade, that is when the first run did.
    replied_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True, db_index=True)
    # Why it was cut short, if it was.
    stop_reason = models.TextField(default="")
    # Later runs of its suite on its bot are compared with it, instead of with the last one.
    is_baseline = models.BooleanField(default=False)
    # If the bot was given another address: the run that it would have been compared with at its usual one.
    usual_baseline = models.PositiveBigIntegerField(null=True)
    # Goes up with each write, so that a page can ask whether anything is new.
    revision = models.PositiveIntegerField(default=0)
    total = models.PositiveIntegerField(default=0)
    passed = models.PositiveIntegerField(default=0)
    failed = models.PositiveIntegerField(default=0)
    errors = models.PositiveIntegerField(default=0)
    flaky = models.PositiveIntegerField(default=0)
    # How often a test was taken from a worker that had stopped.
    taken_over = models.PositiveIntegerField(default=0)
    # Its tests in which a reviewer has overruled a verdict. The counts above follow the reviewer.
    overruled = models.PositiveIntegerField(default=0)
    tokens = models.PositiveBigIntegerField(default=0)
    model_calls = models.PositiveIntegerField(default=0)
    # In dollars. It leaves out the answers of models that have no price, which are counted apart.
    cost = models.FloatField(default=0)
    unpriced = models.PositiveIntegerField(default=0)
    # The bot's replies and their time in all, for the mean.
    replies = models.PositiveIntegerField(default=0)
    reply_seconds = models.FloatField(default=0)

    class Meta:
        ordering = ["-pk"]

    def get_absolute_url(self) -> str:
        # Spelt out, since `reverse` would make `turnproof run` import every view.
        return f"/runs/{self.pk}/"

    @property
    def named(self) -> Named:
        return Named(f"run {self.pk}", self.get_absolute_url())

    @property
    def labels(self) -> dict[str, str]:
        return dict(line.split("=", 1) for line in self.label_lines.split("\n") if line)

    @labels.setter
    def labels(self, labels: dict[str, str]) -> None:
        self.label_lines = "".join(f"\n{name}={value}\n" for name, value in labels.items())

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
