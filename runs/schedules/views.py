from typing import Any

from django.conf import settings
from django.core.paginator import Paginator
from django.db.models import OuterRef, Prefetch, Q, QuerySet, Subquery
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone

from runs.models import WAITING, Delivery, Firing, Schedule, a_scheduler_is_alive, a_worker_is_alive
from runs.planning import CannotStartError
from runs.review.originals import read_overrulings_of_runs
from runs.schedules import firing, times
from runs.schedules.forms import ScheduleForm, TimingForm
from studio.accounts.access import allow
from studio.accounts.audit import Topic, record
from studio.accounts.models import Role
from studio.lib.web import Request, go, number, page_or_part, render_form, submitted, tell, warn
from studio.suites.models import Suite

PAGE = 30


def health() -> dict[str, bool]:
    return {"no_scheduler": not a_scheduler_is_alive(), "no_worker": not a_worker_is_alive()}


def studio_address(request: Request) -> str:
    return str(settings.PUBLIC_URL or request.build_absolute_uri("/").rstrip("/"))


def _schedules() -> QuerySet[Schedule]:
    return Schedule.objects.select_related("suite", "bot").defer("standing").prefetch_related("destinations")


def _firings() -> QuerySet[Firing]:
    deliveries = Prefetch("deliveries", Delivery.objects.select_related("destination").order_by("pk"))
    return Firing.objects.select_related("run").defer("run__plan").prefetch_related(deliveries)


def _described(schedule: Schedule) -> dict[str, Any]:
    coming = schedule.next_at and times.local(schedule.next_at, schedule.time_zone)
    return {"schedule": schedule, "words": times.in_words(schedule.cron), "next": coming}


@allow(get=Role.VIEWER)
def schedules(request: Request) -> HttpResponse:
    real = Firing.objects.filter(schedule=OuterRef("pk")).exclude(status=Firing.Status.SKIPPED).values("pk")
    listed: QuerySet[Any] = _schedules().annotate(last=Subquery(real[:1]), told=Subquery(real.exclude(news="")[:1]))
    page = Paginator(listed, PAGE).get_page(number(request, "page"))
    last = _firings().in_bulk([schedule.last for schedule in page])
    read_overrulings_of_runs(fired.run for fired in last.values())
    # Being retried, or given up on and still the schedule's latest news.
    matters = Q(status=WAITING) | Q(firing__in=[schedule.told for schedule in page if schedule.told])
    troubled = set(Delivery.objects.filter(matters).exclude(error="").values_list("firing__schedule", flat=True))
    rows = [
        _described(s) | {"last": last.get(s.last), "gone": firing.whats_gone(s), "is_undelivered": s.pk in troubled}
        for s in page
    ]
    context = {"page": page, "rows": rows, **health()}
    return render(request, page_or_part(request, "schedules/list.html#live"), context)


@allow(get=Role.VIEWER)
def schedule_page(request: Request, pk: int) -> HttpResponse:
    schedule = get_object_or_404(_schedules(), pk=pk)
    page = Paginator(_firings().filter(schedule=schedule), PAGE).get_page(number(request, "page"))
    read_overrulings_of_runs(fired.run for fired in page)
    history = [(fired, times.local(fired.created_at, schedule.time_zone)) for fired in page]
    context = (
        _described(schedule) | health() | {"page": page, "history": history, "obstacle": firing.obstacle(schedule)}
    )
    return render(request, page_or_part(request, "schedules/schedule.html#live"), context)


@allow(get=Role.AUTHOR, post=Role.AUTHOR)
def edit_schedule(request: Request, pk: int | None = None) -> HttpResponse:
    suite = Suite.objects.filter(pk=number(request, "suite") or 0).first()
    schedule = get_object_or_404(Schedule, pk=pk) if pk else Schedule(suite=suite, bot=suite.bot if suite else None)
    form = ScheduleForm(submitted(request), schedule)
    if form.is_valid():
        saved = form.save(studio_address(request))
        record(Topic.RUNS, "changed the schedule {}" if pk else "made the schedule {}", saved)
        tell(request, f"Saved {saved.name}.")
        return go(request, saved)
    return render_form(request, "schedules/edit.html", {"form": form, "zones": times.time_zones()})


@allow(get=Role.VIEWER)
def next_times(request: Request) -> HttpResponse:
    return render(request, "schedules/edit.html#times", TimingForm(request.GET, Schedule()).preview)


@allow(post=Role.AUTHOR)
def pause(request: Request, pk: int) -> HttpResponse:
    schedule = get_object_or_404(Schedule, pk=pk)
    Schedule.objects.filter(pk=pk).update(next_at=None)
    record(Topic.RUNS, "paused the schedule {}", schedule)
    return go(request, schedule)


@allow(post=Role.AUTHOR)
def resume(request: Request, pk: int) -> HttpResponse:
    """The times that went by in the pause are not caught up."""
    schedule = get_object_or_404(Schedule, pk=pk)
    coming = times.next_time(schedule.cron, schedule.time_zone, timezone.now())
    Schedule.objects.filter(pk=pk, next_at=None).update(next_at=coming)
    record(Topic.RUNS, "resumed the schedule {}", schedule)
    return go(request, schedule)


@allow(post=Role.AUTHOR)
def run_now(request: Request, pk: int) -> HttpResponse:
    schedule = get_object_or_404(Schedule, pk=pk)
    try:
        if cause := firing.run_now(schedule, request.user.name).cause:
            warn(request, f"It could not start. {cause}")
    except CannotStartError as error:
        warn(request, str(error))
    return go(request, schedule)


@allow(post=Role.AUTHOR)
def delete_schedule(request: Request, pk: int) -> HttpResponse:
    schedule = get_object_or_404(Schedule, pk=pk)
    schedule.delete()
    record(Topic.RUNS, "deleted the schedule {}", schedule)
    tell(request, f"Deleted {schedule.name}. Its runs are kept.")
    return redirect("schedules")
