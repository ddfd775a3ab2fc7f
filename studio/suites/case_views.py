"""Actions on whole tests, one or several at a time."""

from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils import timezone
from django.utils.http import urlencode

from studio.accounts.access import allow
from studio.accounts.audit import Topic, record
from studio.accounts.models import Role
from studio.bots.models import Bot
from studio.lib.text import count
from studio.lib.web import Request, go, number, numbers, tell, warn, word
from studio.suites.auditing import record_cases
from studio.suites.copying import copy_cases, free_name, move_cases
from studio.suites.dialogs import unfinished_dialog
from studio.suites.editor import editor_fragment
from studio.suites.finding import live_case, lock_cases
from studio.suites.forms import CaseForm, split_tags
from studio.suites.models import UNTITLED, Case, Suite, Tag, next_position
from studio.suites.spec import CaseSettings


def _selection(request: Request, pk: int) -> tuple[Suite, list[Case]]:
    suite = get_object_or_404(Suite, pk=pk)
    return suite, list(suite.cases.filter(pk__in=numbers(request, "case")))


def _named(cases: list[Case]) -> str:
    return cases[0].name if len(cases) == 1 else count(len(cases), "test")


@allow(post=Role.AUTHOR)
@transaction.atomic
def new_case(request: Request, pk: int) -> HttpResponse:
    suite = get_object_or_404(Suite, pk=pk)
    name = " ".join(word(request, "name").split())[:200] or UNTITLED
    return redirect(suite.cases.create(name=name, position=next_position(suite.cases)))


@allow(post=Role.AUTHOR)
@transaction.atomic
def first_case(request: Request, pk: int) -> HttpResponse:
    """An empty test for a bot, in a suite of its own if it has none."""
    bot = get_object_or_404(Bot, pk=pk)
    if (suite := bot.suites.first()) is None:
        name = f"{bot.name[:190]} tests"
        if Suite.objects.filter(name=name).exists():
            name = free_name(name, lambda name: Suite.objects.filter(name=name).exists())
        suite = Suite.objects.create(name=name, bot=bot)
        record(Topic.TESTS, "made the suite {}", suite)
    return redirect(suite.cases.create(name=UNTITLED, position=next_position(suite.cases)))


@allow(get=Role.AUTHOR, post=Role.AUTHOR)
@transaction.atomic
def case_settings(request: Request, pk: int) -> HttpResponse:
    lock_cases(pk=pk)
    case = live_case(pk)
    form = CaseForm(request.POST or None, saved=CaseSettings(**case.own_data))
    if dialog := unfinished_dialog(request, form, "Test settings"):
        return dialog
    case.settings = form.spec.as_data()
    case.name = case.settings.pop("name")
    case.set_tags(case.settings.pop("tags", []))
    case.save()
    return editor_fragment(request, case)


@allow(post=Role.AUTHOR)
@transaction.atomic
def dismiss_lost(request: Request, pk: int) -> HttpResponse:
    lock_cases(pk=pk)
    case = live_case(pk)
    if case.settings.pop("lost", None):
        case.save(update_fields=["settings"])
        record_cases("dismissed the lost checks of", [case], "in {}", case.suite)
    return editor_fragment(request, case)


@allow(post=Role.AUTHOR)
@transaction.atomic
def duplicate_cases(request: Request, pk: int) -> HttpResponse:
    suite, cases = _selection(request, pk)
    copies = copy_cases(cases, suite)
    tell(request, f"Made a copy of {_named(cases)}.")
    return redirect(copies[0] if len(copies) == 1 else suite)


@allow(post=Role.AUTHOR)
@transaction.atomic
def move(request: Request, pk: int) -> HttpResponse:
    suite, cases = _selection(request, pk)
    target = get_object_or_404(Suite, pk=number(request, "to"))
    move_cases(cases, target)
    suite.note_change_of_tests()
    target.note_change_of_tests()
    record_cases("moved", cases, "from {} to {}", suite, target)
    tell(request, f"Moved {_named(cases)} to {target.name}.")
    return redirect(suite)


@allow(post=Role.AUTHOR)
@transaction.atomic
def tag_cases(request: Request, pk: int) -> HttpResponse:
    suite, cases = _selection(request, pk)
    names = [" ".join(name.split())[:200] for name in split_tags(word(request, "tags"))]
    if not names:
        warn(request, "Type a tag first.")
    elif word(request, "remove"):
        Tag.objects.filter(case__in=cases, name__in=names).delete()
        tell(request, f"Took {', '.join(names)} off {_named(cases)}.")
    else:
        Tag.objects.bulk_create((Tag(case=case, name=name) for case in cases for name in names), ignore_conflicts=True)
        tell(request, f"Tagged {_named(cases)} with {', '.join(names)}.")
    return redirect(suite)


@allow(post=Role.AUTHOR)
def delete_cases(request: Request, pk: int) -> HttpResponse:
    suite, cases = _selection(request, pk)
    ids = [case.pk for case in cases]
    Case.objects.filter(pk__in=ids).update(deleted_at=timezone.now())
    suite.note_change_of_tests()
    record_cases("deleted", cases, "from {}", suite)
    undo = f"{reverse('restore-cases', args=[pk])}?{urlencode({'case': ids}, doseq=True)}"
    tell(request, f"Deleted {_named(cases)}.", undo=undo)
    return redirect(suite)


@allow(post=Role.AUTHOR)
def restore_cases(request: Request, pk: int) -> HttpResponse:
    suite = get_object_or_404(Suite, pk=pk)
    cases = Case.everything.filter(suite=suite, pk__in=numbers(request, "case"))
    record_cases("brought back", list(cases.exclude(deleted_at=None)), "in {}", suite)
    restored = cases.update(deleted_at=None)
    suite.note_change_of_tests()
    tell(request, f"Restored {count(restored, 'test')}.")
    return go(request, suite)
