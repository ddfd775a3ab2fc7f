"""The editor's actions that involve the bot."""

from django.http import HttpResponse
from django.shortcuts import render

from conditions.views import posted_form
from runs.errands.asking import send_errand
from runs.latest import Latest, subject_of
from runs.latest.trying import try_out
from runs.latest.watch import has_news
from runs.models import Run
from runs.planning import CannotStartError, plan_for
from runs.starting import start_run
from studio.accounts.access import allow
from studio.accounts.models import Role
from studio.lib.fields import UnreadableSecretError
from studio.lib.placeholders import fill_value
from studio.lib.spec import FieldError
from studio.lib.web import Request, nothing_new, warn, word
from studio.suites.editor import add_turn, editor_fragment, greeting_turn
from studio.suites.finding import chosen_bot, chosen_row, live_case, live_turn
from studio.suites.models import Case, Turn

NO_BOT = "There is no bot to talk to yet. An admin can add one under Bots."


def _send(request: Request, turn: Turn) -> HttpResponse:
    case = turn.case
    if bot := chosen_bot(request, case.suite):
        turns = list(case.turns.select_related("simulator"))
        filling = chosen_row(request, case)
        slots = fill_value(case.settings.get("slots", {}), filling.given)
        try:
            specs = [filling.apply(earlier.spec) for earlier in turns[: turns.index(turn) + 1]]
            said = [spec.as_data() for spec in specs]
            details = {"case_id": case.pk, "bot_id": bot.pk, "row_uid": filling.row_id, "slots": slots, "turns": said}
            send_errand(request, "talk", plan_for(bot, specs), subject=subject_of(case, bot), **details)
        except (FieldError, UnreadableSecretError) as error:
            warn(request, str(error))
    else:
        warn(request, NO_BOT)
    return editor_fragment(request, case, select=turn)


@allow(post=Role.AUTHOR)
def add_and_send(request: Request, pk: int) -> HttpResponse:
    added = add_turn(request, live_case(pk))
    return _send(request, added) if isinstance(added, Turn) else added


@allow(post=Role.AUTHOR)
def add_greeting(request: Request, pk: int) -> HttpResponse:
    return _send(request, greeting_turn(live_case(pk)))


@allow(post=Role.AUTHOR)
def send_turn(request: Request, pk: int) -> HttpResponse:
    return _send(request, live_turn(pk))


@allow(post=Role.AUTHOR)
def run_case(request: Request, pk: int) -> HttpResponse:
    case = live_case(pk)
    if bot := chosen_bot(request, case.suite):
        try:
            start_run(case.suite, Case.objects.filter(pk=pk), bot, request.user, Run.Scope.TEST, case.name)
        except (CannotStartError, UnreadableSecretError) as error:
            warn(request, str(error))
    else:
        warn(request, NO_BOT)
    return editor_fragment(request, case)


@allow(get=Role.VIEWER)
def poll(request: Request, pk: int) -> HttpResponse:
    return editor_fragment(request, live_case(pk)) if has_news(pk, word(request, "seen")) else nothing_new()


@allow(post=Role.AUTHOR)
def preview_condition(request: Request, pk: int) -> HttpResponse:
    """How a condition that is still being typed would fare on the last reply."""
    turn = live_turn(pk)
    filling = chosen_row(request, turn.case)
    form = posted_form(request, turn, [filling])
    bot = chosen_bot(request, turn.case.suite)
    verdicts = []
    warning = form.blind_spot(bot)
    if form.is_plain and form.is_valid() and not warning:
        steps = Latest(turn.case, bot, filling.row_id).steps()
        verdicts = try_out(
            [(filling.apply(form.spec), step.scene) for step in steps if step.turn == turn and step.scene]
        )
    context = {"verdicts": verdicts, "warning": warning, "bot": bot, "is_simulated": bool(turn.simulator_id)}
    if turn.simulator_id and form.is_valid() and form.spec.is_at_end:
        context["reach"] = form.spec.reach_in_words
    return render(request, "conditions/form.html#preview", context)
