"""The editor: a test as a chat. Each action answers with the whole conversation, which the page morphs in."""

from typing import Any

from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django_htmx.http import reswap, retarget

from studio.accounts.access import allow
from studio.accounts.models import Role
from studio.bots.models import Bot
from studio.lib.ordering import place
from studio.lib.text import shorten, unix_lines
from studio.lib.web import CONFLICT, INVALID, Request, go, number, numbers, tell, word
from studio.suites.dialogs import unfinished_dialog
from studio.suites.finding import chosen_bot, live_case, live_turn, lock_cases
from studio.suites.forms import MessageForm, TurnSettingsForm
from studio.suites.models import UNTITLED, Case, Turn, next_position
from studio.suites.spec import MOST_TURNS

TOO_MANY = f"A test can have at most {MOST_TURNS:,} turns."


def _context(request: Request, case: Case, select: Turn | None = None) -> dict[str, Any]:
    selected = select.pk if select else number(request, "selected")
    return {
        "case": case,
        "bot": chosen_bot(request, case.suite),
        "selected_turn": selected,
        "row_id": word(request, "row"),
        # Of a long test: where the page's open turns begin, and those in which something is being edited.
        "first_open": number(request, "first-open"),
        "kept_open": numbers(request, "keep-open"),
    }


def editor_fragment(request: Request, case: Case, *, select: Turn | None = None) -> HttpResponse:
    response = render(request, "editor/update.html", _context(request, case, select))
    return reswap(retarget(response, "#editor"), "outerMorph")  # type: ignore[arg-type]


def refusal(request: Request, text: str) -> HttpResponse:
    """Leaves the page, and whatever is typed in it, as it is."""
    return reswap(render(request, "toasts.html#refusal", {"text": text}, status=INVALID), "none")


@allow(get=Role.VIEWER)
def editor(request: Request, pk: int) -> HttpResponse:
    case = live_case(pk)
    if word(request, "only") == "panel":
        return render(request, "editor/panel_update.html", _context(request, case))
    if request.htmx:
        return editor_fragment(request, case)
    return render(request, "editor/editor.html", _context(request, case) | {"bots": Bot.objects.all()})


@transaction.atomic
def add_turn(request: Request, case: Case) -> Turn | HttpResponse:
    form = MessageForm(request.POST)
    if not form.is_valid():
        return refusal(request, str(form.errors["user"][0]))
    if case.turns.count() >= MOST_TURNS:
        return refusal(request, TOO_MANY)
    turn = case.turns.create(user=form.spec.user, position=next_position(case.turns))
    if case.name == UNTITLED and (name := shorten(turn.user, 80)):
        case.name = name
        case.save(update_fields=["name"])
    if (before := number(request, "before")) in (ids := list(case.turns.values_list("pk", flat=True))):
        _place(turn, ids.index(before))
    return turn


@transaction.atomic
def greeting_turn(case: Case) -> Turn:
    turn = case.turns.first()
    if turn is None or not turn.is_greeting:
        turn = case.turns.create(user="", settings={"greeting": True}, position=0)
        _place(turn, 0)
    return turn


def _place(turn: Turn, position: int) -> None:
    """A greeting stays first."""
    turns = list(turn.case.turns.all())
    earliest = sum(other.is_greeting for other in turns)
    place(turn, turns, 0 if turn.is_greeting else max(earliest, position))


@allow(post=Role.AUTHOR)
def new_turn(request: Request, pk: int) -> HttpResponse:
    case = live_case(pk)
    added = add_turn(request, case)
    return editor_fragment(request, case, select=added) if isinstance(added, Turn) else added


@allow(get=Role.AUTHOR)
def insert_form(request: Request, pk: int) -> HttpResponse:
    return render(request, "editor/turn.html#insert", {"turn": live_turn(pk)})


@allow(post=Role.AUTHOR)
def edit_message(request: Request, pk: int) -> HttpResponse:
    turn = live_turn(pk, even_deleted=True)
    if turn.simulator_id:
        return refusal(request, "This turn is simulated, so it has a goal instead of a message.")
    form = MessageForm(request.POST)
    if not form.is_valid():
        return refusal(request, str(form.errors["user"][0]))
    mine, base = form.spec.user, unix_lines(request.POST.get("base", ""))
    unchanged = Turn.everything if word(request, "restore") else Turn.objects
    if unchanged.filter(pk=pk, user__in=[base, mine]).update(user=mine, deleted_at=None):
        return editor_fragment(request, turn.case)
    turn.refresh_from_db()
    response = render(request, "editor/turn.html#message", {"turn": turn, "mine": mine}, status=CONFLICT)
    return reswap(retarget(response, f"#message-{pk}"), "outerHTML")


@allow(get=Role.AUTHOR, post=Role.AUTHOR)
@transaction.atomic
def turn_settings(request: Request, pk: int) -> HttpResponse:
    lock_cases(turns=pk)
    turn = live_turn(pk)
    form = TurnSettingsForm(request.POST or None, saved=turn.spec, bot=chosen_bot(request, turn.case.suite))
    if dialog := unfinished_dialog(request, form, "Turn settings"):
        return dialog
    turn.settings = form.spec.model_dump(exclude_defaults=True, exclude={"id", "user", "simulate"})
    turn.save(update_fields=["settings"])
    return editor_fragment(request, turn.case)


@allow(post=Role.AUTHOR)
def move_turn(request: Request, pk: int) -> HttpResponse:
    with transaction.atomic():
        turn = live_turn(pk)
        _place(turn, number(request, "to") or 0)
    return editor_fragment(request, turn.case, select=turn)


@allow(post=Role.AUTHOR)
def delete_turn(request: Request, pk: int) -> HttpResponse:
    turn = live_turn(pk, even_deleted=True)
    turn.discard()
    tell(request, "Deleted the turn.", undo=reverse("restore-turn", args=[pk]))
    neighbour = turn.case.turns.filter(position__gte=turn.position).first() or turn.case.turns.last()
    return editor_fragment(request, turn.case, select=neighbour)


@allow(post=Role.AUTHOR)
def restore_turn(request: Request, pk: int) -> HttpResponse:
    turn = live_turn(pk, even_deleted=True)
    with transaction.atomic():
        if turn.is_greeting and any(other.is_greeting for other in turn.case.turns.exclude(pk=pk)):
            return refusal(request, "This test has another greeting turn by now. Delete that one first.")
        if turn.deleted_at and turn.case.turns.count() >= MOST_TURNS:
            return refusal(request, TOO_MANY)
        turn.restore()
        _place(turn, turn.position)
    return editor_fragment(request, turn.case, select=turn) if request.htmx else go(request, turn.case)
