from django.core.paginator import Paginator
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from runs.coverage import of_suite
from runs.coverage.errands import unread_runs
from runs.coverage.forms import names_form
from runs.coverage.of_bot import sections, suites_of
from runs.engine.plan import Plan
from runs.errands.asking import send_errand, show_errand
from runs.models import Inventory, Sighting, TurnResult
from runs.planning import studio_plan
from studio.accounts.access import allow
from studio.accounts.audit import Topic, record
from studio.accounts.models import Role
from studio.bots.models import Bot
from studio.lib.fields import UnreadableSecretError
from studio.lib.web import Request, go, warn, word
from studio.suites.dialogs import unfinished_dialog
from studio.suites.editor import refusal
from studio.suites.finding import chosen_bot, live_cases
from studio.suites.models import Suite

PAGE = 100


def _inventory(bot: Bot) -> Inventory:
    return Inventory.objects.filter(bot=bot).first() or Inventory(bot=bot)


@allow(get=Role.VIEWER)
def bot_coverage(request: Request, pk: int) -> HttpResponse:
    bot = get_object_or_404(Bot, pk=pk)
    inventory, suites = _inventory(bot), list(suites_of(bot))
    found = sections(bot, inventory, suites)
    first = next((section for section in found if section.checked < len(section.entries)), found[0])
    shown = next((section for section in found if section.topic == word(request, "topic")), first)
    context = {
        "bot": bot,
        "inventory": inventory,
        "suites": suites,
        "sections": found,
        "shown": shown,
        "page": Paginator(shown.entries, PAGE).get_page(word(request, "page")),
        "has_unread_runs": unread_runs(pk, inventory.first_run_noted).exists(),
    }
    return render(request, "coverage/bot.html", context)


@allow(get=Role.VIEWER)
def sighting(request: Request, pk: int) -> HttpResponse:
    seen = get_object_or_404(Sighting, pk=pk)
    if turn := TurnResult.objects.filter(pk=seen.turn_id or 0).select_related("result").first():
        place = f"?repeat={turn.repeat}&attempt={turn.attempt}&turn={turn.position + 1}#turn-{turn.position + 1}"
        return redirect(turn.result.get_absolute_url() + place)
    if case := live_cases().filter(pk=seen.case_id or 0).first():
        return redirect(f"{case.get_absolute_url()}?bot={seen.bot_id}")
    warn(request, f"The conversation in which {seen.name} was seen has been deleted.")
    return redirect(f"{reverse('bot-coverage', args=[seen.bot_id])}?topic={seen.topic}")


@allow(get=Role.AUTHOR, post=Role.AUTHOR)
@transaction.atomic
def enter_names(request: Request, pk: int) -> HttpResponse:
    bot = get_object_or_404(Bot.objects.select_for_update(), pk=pk)
    form = names_form(request.POST or None, _inventory(bot).entered)
    if dialog := unfinished_dialog(request, form, f"What {bot.name} has"):
        return dialog
    Inventory.objects.update_or_create(bot=bot, defaults={"entered": form.cleaned_data})
    record(Topic.TESTS, "entered the names that {} has, for coverage", bot.name)
    return go(request, "bot-coverage", pk)


@allow(post=Role.AUTHOR)
def fetch_names(request: Request, pk: int) -> HttpResponse:
    try:
        plan = studio_plan(get_object_or_404(Bot, pk=pk), {}, [])
    except UnreadableSecretError as error:
        return refusal(request, str(error))
    return show_errand(request, send_errand(request, "fetch_names", plan, bot_id=pk))


@allow(post=Role.AUTHOR)
def read_old_runs(request: Request, pk: int) -> HttpResponse:
    return show_errand(request, send_errand(request, "read_old_runs", Plan(), bot_id=get_object_or_404(Bot, pk=pk).pk))


@allow(get=Role.VIEWER)
def suite_coverage(request: Request, pk: int) -> HttpResponse:
    suite = get_object_or_404(Suite, pk=pk)
    bot = chosen_bot(request, suite)
    context = {
        "suite": suite,
        "bot": bot,
        "has_tests": suite.cases.exists(),
        "unchecked": of_suite.without_conditions(suite),
        "unreportable": of_suite.unreportable(suite, bot),
        "judges": of_suite.never_reviewed(suite),
    }
    return render(request, "coverage/suite.html", context)
