from django.conf import settings
from django.db.models import Count
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone

from runs.models import WAITING, Delivery, Destination
from runs.notifications.delivering import overtaken, post
from runs.notifications.forms import FORMS
from runs.notifications.notices import Notice
from runs.schedules.views import health, studio_address
from runs.waking import wake
from studio.accounts.access import allow
from studio.accounts.audit import Topic, record
from studio.accounts.models import Role
from studio.lib.web import Request, go, page_or_part, render_form, submitted, tell, word

MOST_SHOWN = 50


@allow(get=Role.ADMIN)
def destinations(request: Request) -> HttpResponse:
    deliveries = list(
        Delivery.objects.select_related("destination", "firing").annotate(is_stale=overtaken())[:MOST_SHOWN]
    )
    context = {
        "destinations": Destination.objects.annotate(uses=Count("schedules")).order_by("name"),
        "deliveries": deliveries,
        "is_busy": any(delivery.status == WAITING and not delivery.error for delivery in deliveries),
        "can_send_mail": settings.CAN_SEND_MAIL,
    }
    return render(request, page_or_part(request, "notifications/list.html#live"), context | health())


@allow(get=Role.ADMIN, post=Role.ADMIN)
def edit_destination(request: Request, pk: int | None = None) -> HttpResponse:
    destination = get_object_or_404(Destination, pk=pk) if pk else Destination(kind=word(request, "kind"))
    if destination.kind not in FORMS:
        raise Http404
    form = FORMS[destination.kind](submitted(request), destination)
    if form.is_valid():
        form.save()
        record(Topic.SET_UP, "changed the destination {}" if pk else "added the destination {}", destination)
        tell(request, f"Saved {destination.name}." + ("" if pk else " Send it a test, then choose it in a schedule."))
        return go(request, "destinations")
    return render_form(request, "notifications/edit.html", {"form": form})


@allow(post=Role.ADMIN)
def delete_destination(request: Request, pk: int) -> HttpResponse:
    destination = get_object_or_404(Destination, pk=pk)
    destination.delete()
    record(Topic.SET_UP, "deleted the destination {}", destination)
    tell(request, f"Deleted {destination.name}.")
    return redirect("destinations")


@allow(post=Role.ADMIN)
def send_test(request: Request, pk: int) -> HttpResponse:
    destination = get_object_or_404(Destination, pk=pk)
    link = studio_address(request) + reverse("schedules")
    post(
        Notice(destination.name, "can be reached: this is a test", link, [("Sent by", request.user.name)]),
        [destination],
    )
    record(Topic.SET_UP, "sent a test to {}", destination)
    wake("keep_schedules")
    return go(request, "destinations")


@allow(post=Role.ADMIN)
def retry(request: Request, pk: int) -> HttpResponse:
    """One more attempt, now. One that is on its way has no error, and is left alone."""
    again = Delivery.objects.filter(~overtaken(), pk=pk).exclude(error="")
    if again.update(status=WAITING, next_at=timezone.now(), error=""):
        record(Topic.SET_UP, "had a notification sent again")
        wake("keep_schedules")
    return go(request, "destinations")
