"""The queue of notifications, which is a table, and so outlives a restart."""

from collections.abc import Iterable
from dataclasses import asdict
from datetime import datetime, timedelta

from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from runs.models import WAITING, Delivery, Destination, Firing
from runs.notifications.notices import Notice
from runs.notifications.sending import SENDERS, NotSentError

MOST_ATTEMPTS = 16
FIRST_WAIT, LONGEST_WAIT = 30, 1800
# Far longer than an attempt's time limits allow.
LEASE = timedelta(minutes=10)


def post(notice: Notice, destinations: Iterable[Destination], firing: Firing | None = None) -> None:
    """Each email address has its own delivery, so that one that is refused is seen, and retried alone."""
    Delivery.objects.bulk_create(
        Delivery(destination=destination, recipient=recipient, firing=firing, notice=asdict(notice))
        for destination in destinations
        for recipient in destination.recipients or [""]
    )


def _to_the_same_reader() -> QuerySet[Delivery]:
    """A subquery: the notices of the same schedule to the same address."""
    return Delivery.objects.filter(
        **{name: OuterRef(name) for name in ("destination", "recipient", "firing__schedule")}
    )


def due_deliveries(now: datetime) -> QuerySet[Delivery]:
    """One waits for older ones of its schedule, or "is failing" could come after "has recovered"."""
    older = _to_the_same_reader().filter(pk__lt=OuterRef("pk"), status=WAITING)
    return Delivery.objects.filter(~Exists(older), status=WAITING, next_at__lte=now).order_by("pk")


def overtaken() -> Exists:
    """Whether a delivery was given up on and newer news has gone out since, after which it would no longer be true."""
    return Exists(_to_the_same_reader().filter(pk__gt=OuterRef("pk"), attempts__gt=0))


def deliver(seen: Delivery) -> None:
    """Makes the attempt that `seen` was waiting for, unless another worker has."""
    attempt, rows = seen.attempts + 1, Delivery.objects.filter(pk=seen.pk, status=WAITING)
    if not rows.filter(attempts=seen.attempts, next_at=seen.next_at).update(
        attempts=attempt, next_at=timezone.now() + LEASE, error=""
    ):
        return
    try:
        SENDERS[seen.destination.kind](seen, Notice(**seen.notice))
    except NotSentError as error:
        wait = timedelta(seconds=min(max(FIRST_WAIT * 2 ** (attempt - 1), error.wait), LONGEST_WAIT))
        # Someone is watching a test, and wants to know at once.
        status = WAITING if seen.firing_id and attempt < MOST_ATTEMPTS else Delivery.FAILED
        rows.filter(attempts=attempt).update(status=status, error=str(error), next_at=timezone.now() + wait)
    else:
        rows.update(status=Delivery.SENT, error="")
