"""The health endpoint, and the admin's page on the state of the studio."""

import shutil
from typing import Any

from django import forms
from django.conf import settings
from django.db import Error, connection
from django.db.models import Count
from django.http import HttpResponse, JsonResponse
from django.shortcuts import render

from runs.models import (
    RUNNING,
    UNFINISHED,
    WAITING,
    Errand,
    Installation,
    Process,
    Result,
    Run,
    a_scheduler_is_alive,
    live_processes,
    live_workers,
)
from runs.upkeep.pruning import prunable
from studio import __version__
from studio.accounts.access import ANYONE, allow
from studio.accounts.audit import Topic, record
from studio.accounts.models import Role
from studio.lib.web import Request, go, render_form, submitted, tell, word

MOST_PROCESSES = 100


@allow(get=ANYONE)
def health(request: Request) -> HttpResponse:
    """Only the database decides the status: restarting a web server brings no worker back."""
    try:
        workers = live_workers().count()
        return JsonResponse({"database": True, "workers": workers, "scheduler": a_scheduler_is_alive()})
    except Error:
        return JsonResponse({"database": False}, status=503)


def _database_bytes() -> int:
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")
        else:
            cursor.execute("SELECT pg_database_size(current_database())")
        return int(cursor.fetchone()[0])


def _activity() -> dict[str, Any]:
    going = Run.objects.filter(finished_at=None)
    unfinished = Result.objects.filter(run__in=going, status__in=UNFINISHED).order_by()
    held = dict(unfinished.filter(status=RUNNING).values_list("holder").annotate(Count("pk")))
    live = set(live_processes().values_list("token", flat=True))
    processes = Process.objects.order_by("-seen_at")[:MOST_PROCESSES]
    rows = [(process, process.token in live, held.get(process.token, 0)) for process in processes]
    return {
        "processes": sorted(rows, key=lambda row: (not row[1], row[0].name)),
        "has_worker": any(process.is_worker and is_live for process, is_live, _ in rows),
        "has_scheduler": a_scheduler_is_alive(),
        "runs": going.count(),
        "playing": sum(held.values()),
        "waiting": unfinished.filter(status=WAITING).count(),
        "errands": Errand.objects.filter(status__in=UNFINISHED).count(),
    }


@allow(get=Role.ADMIN)
def system(request: Request) -> HttpResponse:
    if request.htmx:
        return render(request, "upkeep/system.html#activity", _activity())
    facts = {
        "version": __version__,
        "database": connection.display_name,
        "database_bytes": _database_bytes(),
        "broker": "Redis" if settings.BROKER_URL else "A folder",
        "home": settings.HOME,
        "disk": shutil.disk_usage(settings.HOME),
        "safety_bytes": sum(file.stat().st_size for file in (settings.HOME / "backups").glob("*.sqlite3")),
        "stored_runs": Run.objects.count(),
        "keep_days": Installation.get().keep_days,
    }
    return render(request, "upkeep/system.html", _activity() | facts)


class PruningForm(forms.Form):
    keep_days = forms.IntegerField(
        label="Remove runs after this many days",
        required=False,
        min_value=1,
        max_value=36_500,
        help_text="Leave it empty to keep every run.",
    )


@allow(get=Role.ADMIN, post=Role.ADMIN)
def pruning(request: Request) -> HttpResponse:
    installation = Installation.get()
    form = PruningForm(submitted(request), initial={"keep_days": installation.keep_days}, label_suffix="")
    if not form.is_valid():
        return render_form(request, "upkeep/pruning.html", {"form": form})
    days = form.cleaned_data["keep_days"]
    if days and word(request, "confirmed") != str(days) and (doomed := prunable(days).count()):
        return render_form(request, "upkeep/pruning.html", {"form": form, "doomed": doomed, "days": days})
    installation.keep_days = days
    installation.save(update_fields=["keep_days"])
    record(Topic.SET_UP, "set runs to be kept {}", f"for {days} days" if days else "for ever")
    tell(request, f"Runs are removed after {days} days." if days else "Every run is kept.")
    return go(request, "system")
