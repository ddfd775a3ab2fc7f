import re

from django.db import transaction
from django.http import Http404, HttpResponse
from pydantic import ValidationError

from agents.models import Agent
from agents.spec import JudgeSpec
from conditions.kinds.judge import Judge
from conditions.kinds.semantic import Semantic
from conditions.views import posted_form, show_form, store_condition
from studio.accounts.access import allow
from studio.accounts.models import Role
from studio.lib.spec import problems
from studio.lib.web import INVALID, Request
from studio.suites.editor import editor_fragment
from studio.suites.finding import live_turn


def _judge_from(semantic: Semantic, name: str) -> JudgeSpec:
    """Raises ValueError with the reason why there can be none."""
    if semantic.any_message:
        raise ValueError("A judge reads the whole reply. Untick “Judge each of the bot's messages by itself” first.")
    if not name:
        raise ValueError("Give the judge a name.")
    if Agent.objects.filter(kind=JudgeSpec.key, name=name).exists():
        raise ValueError(f"There is already a judge called “{name}”.")
    # A criterion is plain text, while instructions are a template.
    instructions = re.sub(r"\{+[{%#]", r'{{ "\g<0>" }}', semantic.semantic)
    try:
        return JudgeSpec(name=name, instructions=instructions)
    except ValidationError as error:
        raise ValueError(problems(error)[0][1]) from None


@allow(post=Role.AUTHOR)
def save_as_judge(request: Request, pk: int) -> HttpResponse:
    """Publishes a semantic criterion as a judge, and saves the condition as one that names it."""
    turn = live_turn(pk, even_deleted=True)
    form = posted_form(request, turn)
    if not form.is_valid():
        return show_form(request, turn, form, INVALID)
    if not isinstance(form.spec, Semantic):
        raise Http404
    with transaction.atomic():
        try:
            spec = _judge_from(form.spec, form.cleaned_data["judge_name"])
        except ValueError as error:
            form.add_error("judge_name", str(error))
            return show_form(request, turn, form, INVALID)
        agent = Agent(kind=spec.key)
        agent.publish(spec, request.user, "Made from a semantic condition")
        form.spec = Judge(judge=spec.name, negate=form.spec.negate)
        form.agents = {form.spec.agent: agent}
        refused = store_condition(request, turn, form)
        transaction.set_rollback(refused is not None)
    return refused or editor_fragment(request, turn.case, select=turn)
