from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse

from conditions.forms import ConditionForm
from conditions.generalising import Generaliser
from conditions.kinds import KINDS, read_condition
from conditions.models import Condition
from conditions.spec import ONLY_SIMULATED, ConditionSpec
from conditions.verifying import verify_filled
from studio.accounts.access import allow
from studio.accounts.models import Role
from studio.lib.forms import form_beside
from studio.lib.loop import wait_for
from studio.lib.ordering import place
from studio.lib.placeholders import names_in
from studio.lib.spec import new_id
from studio.lib.text import parse_json
from studio.lib.web import CONFLICT, INVALID, Request, number, parameters, tell, word
from studio.suites.editor import editor_fragment, refusal
from studio.suites.filling import Filling
from studio.suites.finding import chosen_bot, chosen_row, live_turn, lock_cases
from studio.suites.models import Turn, next_position
from studio.suites.spec import MOST_CONDITIONS

TOO_MANY = f"A turn can have at most {MOST_CONDITIONS} conditions."


def _condition(pk: int) -> Condition:
    """Deleted ones too: someone else may have deleted it while its form was open."""
    conditions = Condition.everything.select_related("turn__case__suite", "agent")
    return get_object_or_404(conditions, pk=pk, turn__case__deleted_at=None, turn__case__suite__deleted_at=None)


def _edited(request: Request, turn: Turn) -> Condition | None:
    pk = number(request, "condition")
    return get_object_or_404(Condition.everything, pk=pk, turn=turn) if pk else None


def _form(request: Request, turn: Turn, data: Any = None, **kwargs: Any) -> ConditionForm[ConditionSpec]:
    condition = _edited(request, turn)
    kind = KINDS.get(word(request, "kind") or (condition.kind if condition else next(iter(KINDS))))
    if kind is None:
        raise Http404
    saved = condition.spec if condition and condition.kind == kind.key else None
    prefix = f"condition-{condition.pk}" if condition else f"turn-{turn.pk}"
    kwargs |= {"auto_id": f"{prefix}-%s", "is_simulated": turn.simulator_id is not None}
    form: ConditionForm[ConditionSpec] = form_beside(kind)(data, saved=saved, **kwargs)
    return form


def posted_form(request: Request, turn: Turn, rows: Sequence[Filling] = ()) -> ConditionForm[ConditionSpec]:
    """It is valid if it holds with each of these rows, or else with all of the test's."""
    return _form(request, turn, request.POST, fillings=rows or turn.case.fillings)


def show_form(request: Request, turn: Turn, form: ConditionForm[Any], status: int = 200, **more: Any) -> HttpResponse:
    condition, bot = _edited(request, turn), chosen_bot(request, turn.case.suite)
    context = {
        "turn": turn,
        "form": form,
        "condition": condition,
        "revision": word(request, "revision") or (condition.revision if condition else ""),
        "kinds": [(key, kind.label) for key, kind in KINDS.items()],
        "kind": form.spec_class.key,
        "bot": bot,
    }
    return render(request, "conditions/form.html", context | more, status=status)


@allow(get=Role.AUTHOR, post=Role.AUTHOR)
def condition_form(request: Request, pk: int) -> HttpResponse:
    """Opens a form, or shows it again for another kind or agent with what was typed carried over."""
    turn = live_turn(pk, even_deleted=True)
    typed = parameters(request)
    carried = {name: typed[name] for name in ("text", "use_text", "when", *KINDS) if name in typed}
    if "negate" in typed:
        carried["negate"] = typed["negate"] in ("True", "on")  # type: ignore[assignment]
    return show_form(request, turn, _form(request, turn, initial=carried))


def store_condition(request: Request, turn: Turn, form: ConditionForm[ConditionSpec]) -> HttpResponse | None:
    """Saves a valid form, or answers with the reason why not."""
    with transaction.atomic():
        lock_cases(pk=turn.case_id)
        turn = Turn.everything.get(pk=turn.pk)
        condition = _edited(request, turn)
        is_deleted = bool(turn.deleted_at or (condition and condition.deleted_at))
        is_changed = bool(condition and condition.revision != word(request, "revision"))
        if is_changed or (is_deleted and not word(request, "restore")):
            revision = condition.revision if condition else ""
            return show_form(request, turn, form, CONFLICT, conflict=True, is_deleted=is_deleted, revision=revision)
        if (condition is None or condition.deleted_at) and turn.conditions.count() >= MOST_CONDITIONS:
            return refusal(request, TOO_MANY)
        condition = condition or Condition(turn=turn, position=next_position(turn.conditions))
        condition.take(form.spec, form.agents)
        condition.deleted_at = None
        condition.save()
        turn.restore()
    return None


@allow(post=Role.AUTHOR)
def save_condition(request: Request, pk: int) -> HttpResponse:
    turn = live_turn(pk, even_deleted=True)
    form = posted_form(request, turn)
    if not form.is_valid():
        return show_form(request, turn, form, INVALID)
    return store_condition(request, turn, form) or editor_fragment(request, turn.case, select=turn)


@allow(post=Role.AUTHOR)
def accept_offer(request: Request, pk: int) -> HttpResponse:
    """One click on something that the bot did, on selected words of its reply, or on ticked suggestions."""
    turn = live_turn(pk)
    if not (offered := request.POST.getlist("offer")):
        return refusal(request, "Tick at least one condition to add.")
    row, messages = chosen_row(request, turn.case), turn.case.turns.values_list("user", flat=True)
    general = Generaliser(row, turn.case.fillings, set(names_in(list(messages))))
    try:
        specs = [read_condition(general.condition(read_condition(parse_json(offer)).as_data())) for offer in offered]
        for spec in specs:
            if spec.when and not turn.simulator_id:
                raise ValueError(ONLY_SIMULATED)
            wait_for(verify_filled(spec, turn.case.fillings, {}, saving=True))
    except ValueError:
        return refusal(request, "This cannot be made into a condition with one click. Use Add condition.")
    with transaction.atomic():
        existing = list(turn.conditions.all())
        if len(existing) + len(specs) > MOST_CONDITIONS:
            return refusal(request, TOO_MANY)
        for spec in specs:
            condition = Condition(turn=turn, position=next_position(turn.conditions))
            condition.take(spec, {})
            if all(other.revision != condition.revision for other in existing):
                condition.save()
                existing.append(condition)
    if general.used:
        tell(request, f"Added with {', '.join(general.used)}, so each row is checked for its own value.")
    elif row.number:
        tell(request, "Added. Every row is checked for this same thing.")
    return editor_fragment(request, turn.case, select=turn)


@allow(post=Role.AUTHOR)
def move_condition(request: Request, pk: int) -> HttpResponse:
    with transaction.atomic():
        condition = _condition(pk)
        turn = get_object_or_404(condition.turn.case.turns, pk=number(request, "into") or condition.turn_id)
        siblings = list(turn.conditions.all())
        if turn != condition.turn:
            if len(siblings) >= MOST_CONDITIONS:
                return refusal(request, TOO_MANY)
            if Condition.everything.filter(turn=turn, uid=condition.uid).exists():
                condition.uid = new_id()
            if not turn.simulator_id:
                condition.settings.pop("when", None)
            condition.turn = turn
            condition.save()
        place(condition, siblings, number(request, "to") or 0)
    return editor_fragment(request, turn.case, select=turn)


@allow(post=Role.AUTHOR)
def delete_condition(request: Request, pk: int) -> HttpResponse:
    condition = _condition(pk)
    condition.discard()
    tell(request, "Deleted the condition.", undo=reverse("restore-condition", args=[pk]))
    return editor_fragment(request, condition.turn.case)


@allow(post=Role.AUTHOR)
def restore_condition(request: Request, pk: int) -> HttpResponse:
    condition = _condition(pk)
    if condition.deleted_at and condition.turn.conditions.count() >= MOST_CONDITIONS:
        return refusal(request, TOO_MANY)
    condition.restore()
    return editor_fragment(request, condition.turn.case, select=condition.turn)
