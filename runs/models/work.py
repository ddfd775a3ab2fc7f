"""Processes, and the small jobs that they are given."""

from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import models
from django.db.models.functions import Now
from django.utils import timezone

from runs.models.runs import WAITING
from studio.bots.models import Bot
from studio.lib.fields import JsonText
from studio.suites.models import Case

HEARTBEAT_SECONDS = 2
SILENCE_MEANS_DEAD = timedelta(seconds=15)


class Process(models.Model):
    """A worker, or a `turnproof run` command. Its claims hold while its heartbeat does."""

    token = models.CharField(primary_key=True, max_length=32)
    name = models.CharField(max_length=300)
    is_worker = models.BooleanField()
    seen_at = models.DateTimeField()
    # When another process declared it dead, after its silence.
    died_at = models.DateTimeField(null=True)
    # How well a worker can wall scripts off.
    isolation = JsonText(null=True)


def standing_tokens() -> models.QuerySet[Process, Any]:
    """Of the processes whose claims and shares hold."""
    return Process.objects.filter(died_at=None).values("token")


def live_processes() -> models.QuerySet[Process]:
    return Process.objects.filter(died_at=None, seen_at__gte=Now() - SILENCE_MEANS_DEAD)


def live_workers() -> models.QuerySet[Process]:
    return live_processes().filter(is_worker=True)


def a_worker_is_alive() -> bool:
    return live_workers().exists()


class SharedLimit(models.Model):
    """A bot's or a provider's limit. Its row is the lock on its shares."""

    key = models.CharField(primary_key=True, max_length=16)
    # Under a rate limit, the next free start, in seconds since 1970.
    next_start = models.FloatField(default=0)


class Share(models.Model):
    """How many of a limit's requests in flight one process holds, and how many it wants."""

    key = models.CharField(max_length=16)
    holder = models.CharField(max_length=32)
    size = models.PositiveIntegerField()
    held = models.PositiveIntegerField()
    wanted = models.PositiveIntegerField()
    urgent = models.PositiveIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["key", "holder"], name="one_share")]


class Receipt(models.Model):
    """Written with a transaction, to tell afterwards whether it went through."""

    id = models.UUIDField(primary_key=True)
    created_at = models.DateTimeField(db_default=Now())


class Talk(models.Model):
    """The editor's open conversation with a bot about one test."""

    case = models.ForeignKey(Case, models.CASCADE, related_name="talks")
    bot = models.ForeignKey(Bot, models.CASCADE, related_name="talks")
    row_uid = models.CharField(max_length=64, default="")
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
    # Of a long one: its steps, whether its person wants it stopped, and when it last got on.
    steps_done = models.PositiveIntegerField(default=0)
    steps = models.PositiveIntegerField(default=0)
    is_stopping = models.BooleanField(default=False)
    active_at = models.DateTimeField(default=timezone.now)
