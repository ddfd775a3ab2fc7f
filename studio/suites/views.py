"""The list of suites, and one suite's list of tests."""

from typing import Any

from django.core.paginator import Paginator
from django.db import transaction
from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from studio.accounts.access import allow
from studio.accounts.audit import Topic, record
from studio.accounts.models import Role
from studio.bots.models import Bot, newest_bot, untested_bot
from studio.lib.searching import holding
from studio.lib.web import Request, go, page_or_part, render_form, tell, word
from studio.suites.copying import copy_cases, free_name
from studio.suites.dialogs import unfinished_dialog
from studio.suites.finding import chosen_bot, live_cases, matching
from studio.suites.forms import SuiteForm
from studio.suites.models import Case, Suite, Tag

PAGE = 50
RECENTLY_DELETED = 30


@allow(get=Role.VIEWER)
def suites(request: Request) -> HttpResponse:
    search = word(request, "q")
    found = Suite.objects.select_related("bot").annotate(size=Count("cases", filter=Q(cases__deleted_at=None)))
    cases = matching(live_cases(), search).prefetch_related("tags").order_by("suite", "position")
    context: dict[str, Any] = {
        "search": search,
        "suites": found.filter(holding("name", search)).order_by("name"),
        "page": Paginator(cases, PAGE).get_page(word(request, "page")) if search else None,
        "deleted": Suite.everything.exclude(deleted_at=None).order_by("-deleted_at")[:RECENTLY_DELETED],
    }
    if not request.htmx and Suite.objects.count() < 2:
        context |= {"untested": untested_bot(), "has_own_bot": any(bot.spec.address for bot in Bot.objects.all())}
        context["is_new_studio"] = True
    return render(request, page_or_part(request, "suites/list.html#found"), context)


@allow(get=Role.VIEWER)
def suite(request: Request, pk: int) -> HttpResponse:
    shown = get_object_or_404(Suite, pk=pk)
    search, tag = word(request, "q"), word(request, "tag")
    cases = matching(shown.cases.all(), search).prefetch_related("tags")
    page = Paginator(cases.filter(tags__name=tag) if tag else cases, PAGE).get_page(word(request, "page"))
    sizes = Case.objects.filter(pk__in=[case.pk for case in page]).annotate(
        turn_count=Count("turns", filter=Q(turns__deleted_at=None), distinct=True),
        checks=Count("turns__conditions", filter=Q(turns__deleted_at=None, turns__conditions__deleted_at=None)),
    )
    counts = {pk: found for pk, *found in sizes.values_list("pk", "turn_count", "checks")}
    for case in page:
        case.turn_count, case.condition_count = counts[case.pk]  # type: ignore[attr-defined]
    tags = Tag.objects.filter(case__in=shown.cases.all()).order_by("name").values("name").annotate(size=Count("pk"))
    context = {
        "suite": shown,
        "page": page,
        "search": search,
        "tag": tag,
        "tags": tags,
        "has_tests": bool(page) or shown.cases.exists(),
        "bot": chosen_bot(request, shown),
        "bots": Bot.objects.all(),
        "other_suites": Suite.objects.exclude(pk=pk),
        "deleted": Case.everything.filter(suite=shown)
        .exclude(deleted_at=None)
        .order_by("-deleted_at")[:RECENTLY_DELETED],
    }
    return render(request, page_or_part(request, "suites/suite.html#tests"), context)


@allow(get=Role.AUTHOR, post=Role.AUTHOR)
@transaction.atomic
def suite_settings(request: Request, pk: int | None = None) -> HttpResponse:
    suites = Suite.objects.select_for_update()
    edited = get_object_or_404(suites, pk=pk) if pk else Suite(bot=newest_bot())
    form = SuiteForm(request.POST or None, edited)
    if not pk and not form.is_valid():
        return render_form(request, "forms/dialog.html", {"form": form, "title": "New suite", "verb": "Create"})
    if pk and (dialog := unfinished_dialog(request, form, "Suite settings")):
        return dialog
    edited.name, edited.bot = form.cleaned_data["name"], form.cleaned_data["bot"]
    edited.save()
    record(Topic.TESTS, "changed the settings of the suite {}" if pk else "made the suite {}", edited)
    request.session.pop(f"bot for suite {edited.pk}", None)
    return go(request, edited)


@allow(post=Role.AUTHOR)
@transaction.atomic
def duplicate_suite(request: Request, pk: int) -> HttpResponse:
    original = get_object_or_404(Suite, pk=pk)
    name = free_name(original.name, lambda name: Suite.objects.filter(name=name).exists())
    copy = Suite.objects.create(name=name, bot=original.bot)
    copy_cases(list(original.cases.all()), copy)
    record(Topic.TESTS, "copied the suite {} as {}", original, copy)
    tell(request, f"This is the copy of {original.name}.")
    return redirect(copy)


@allow(post=Role.AUTHOR)
def delete_suite(request: Request, pk: int) -> HttpResponse:
    deleted = get_object_or_404(Suite, pk=pk)
    deleted.discard()
    record(Topic.TESTS, "deleted the suite {}", deleted)
    tell(request, f"Deleted {deleted.name}.", undo=reverse("restore-suite", args=[pk]))
    return redirect("suites")


@allow(post=Role.AUTHOR)
@transaction.atomic
def restore_suite(request: Request, pk: int) -> HttpResponse:
    restored = get_object_or_404(Suite.everything, pk=pk)
    others = Suite.objects.exclude(pk=pk)
    if others.filter(name=restored.name).exists():
        restored.name = free_name(restored.name, lambda name: others.filter(name=name).exists())
    restored.deleted_at = None
    restored.save()
    record(Topic.TESTS, "brought back the suite {}", restored)
    return go(request, restored)
