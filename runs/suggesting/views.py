from contextlib import suppress
from typing import Any

from django.http import HttpResponse
from django.shortcuts import render

from agents.models import Provider
from agents.toolkit import Toolkit
from conditions.kinds import read_condition
from conditions.scene import Scene
from conditions.spec import ConditionSpec
from runs.errands.asking import errand_context, send_errand
from runs.latest import Latest
from runs.latest.trying import try_out
from runs.planning import studio_plan
from runs.simulations import exchanges_in
from runs.suggesting.history import history_of
from runs.suggesting.looks import leaves
from runs.suggesting.plain import Idea, plain_ideas, wording_ideas
from runs.suggesting.steadiness import Steadiness
from studio.accounts.access import allow
from studio.accounts.models import Role
from studio.lib.conversation import Outcome, read_exchanges
from studio.lib.fields import UnreadableSecretError
from studio.lib.placeholders import Given, fill_value, spelt
from studio.lib.web import Request, word
from studio.suites.editor import refusal
from studio.suites.finding import chosen_bot, live_turn

MOST_SUGGESTIONS = 30
NO_REPLY = "This turn has no up-to-date reply to suggest conditions from. Send it first."


def _tried(ideas: list[Idea], scene: Scene, given: Given, *, is_suspect: bool) -> list[dict[str, Any]]:
    usable = []
    for idea in ideas:
        # A bot may use a name that a condition cannot hold.
        with suppress(ValueError):
            spec = read_condition(idea.condition)
            usable.append((idea, spec, spec.filled(given)))
    verdicts = try_out([(filled, scene) for _, _, filled in usable])
    return [
        {
            "condition": spec.as_data(),
            "verdict": verdict,
            "notes": idea.notes,
            "is_ticked": verdict["outcome"] == Outcome.PASSED and not (idea.is_doubtful or is_suspect),
        }
        for (idea, spec, _), verdict in zip(usable, verdicts, strict=True)
    ]


def _ask_model(
    request: Request, turns: list[dict[str, Any]], existing: list[ConditionSpec], **about_test: Any
) -> dict[str, Any]:
    provider = Provider.objects.filter(is_default=True).first()
    if provider is None:
        return {"has_no_model": True}
    try:
        plan = studio_plan(None, {}, [provider])
    except UnreadableSecretError as error:
        return {"model_fault": str(error)}
    wording = [phrase.text for spec in existing for phrase in spec.phrases if phrase.style == "quote"]
    errand = send_errand(request, "suggest_criteria", plan, turns=turns, existing=wording, **about_test)
    return errand_context(errand)


@allow(post=Role.AUTHOR)
def suggest(request: Request, pk: int) -> HttpResponse:
    turn = live_turn(pk)
    case, bot = turn.case, chosen_bot(request, turn.case.suite)
    latest = Latest(case, bot, word(request, "row"))
    steps = latest.steps()
    steps = next((steps[: step.number] for step in steps if step.turn == turn), [])
    is_whole = steps and all(step.reply and not step.is_outdated for step in steps)
    if not (is_whole and bot and latest.when and (heard := steps[-1].heard)):
        return refusal(request, NO_REPLY)
    row_id, given, has_rows = latest.filling.row_id, latest.filling.given, len(case.fillings) > 1
    said = [exchange for step in steps for exchange in exchanges_in(step.user, step.reply, step.simulation)]
    slots = case.settings.get("slots", {})
    scene = Scene(read_exchanges(said), fill_value(slots, given), Toolkit(), heard.is_altered)
    history = history_of(turn, bot, row_id, heard.conversation_hash, scene.reply, latest.when)
    specs = [step.turn.spec for step in steps]
    told = leaves([slots, *(getattr(spec, setting) for spec in specs for setting in spec.uses)])
    steadiness = Steadiness("\n".join(spelt(value) for _, value in told), history.spans_days, given, has_rows)
    existing = [check.spec for check in steps[-1].checks]
    ideas = plain_ideas(scene.reply, steps[-1].earlier_slots, existing, history, steadiness)
    if not (ideas or existing):
        ideas = wording_ideas(scene.reply, history, is_simulated=bool(turn.simulator_id))
    is_suspect = any(check.status == Outcome.FAILED for check in steps[-1].checks)
    context = {
        "turn": turn,
        "is_suspect": is_suspect,
        "plain": _tried(ideas[:MOST_SUGGESTIONS], scene, given, is_suspect=is_suspect),
        "more": len(ideas[MOST_SUGGESTIONS:]),
    }
    if not scene.reply.is_silent:
        context |= _ask_model(request, said, existing, has_rows=has_rows, is_simulated=bool(turn.spec.simulate))
    return render(request, "suggesting/form.html", context)
