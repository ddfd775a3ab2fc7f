import keyword
import re
from typing import Any

from django.db import transaction
from django.http import Http404, HttpResponse
from pydantic import ValidationError

from agents.models import Agent
from agents.spec import JudgeSpec
from conditions.across import Reach
from conditions.kinds.judge import Judge
from conditions.kinds.semantic import Semantic
from conditions.views import posted_form, show_form, store_condition
from studio.accounts.access import allow
from studio.accounts.models import Role
from studio.lib.placeholders import Given, names_in, placeholder, replace_names, spelt
from studio.lib.spec import problems
from studio.lib.web import INVALID, Request
from studio.suites.editor import editor_fragment
from studio.suites.finding import chosen_row, live_turn

_JINJA_WORDS = ("true", "false", "none", "self", "loop")


def _as_variables(criterion: str, given: Given) -> dict[str, str]:
    """For each of the test's names in it, a name that a template can use."""
    variables: dict[str, str] = {}
    for name in dict.fromkeys(name for name in names_in(criterion) if name in given):
        variable = re.sub("[ -]", "_", name)
        while keyword.iskeyword(variable) or variable in _JINJA_WORDS or variable in variables.values():
            variable += "_"
        variables[name] = variable
    return variables


def _as_template(text: str) -> str:
    # A brace at the end would join the variable that follows.
    return re.sub(r"\{+[{%#]|\{$", r'{{ "\g<0>" }}', text)


def _judge_from(semantic: Semantic, name: str, variables: dict[str, str], given: Given) -> JudgeSpec:
    """Raises ValueError with the reason why there can be none."""
    if semantic.any_message:
        raise ValueError("A judge reads the whole reply. Untick “Judge each of the bot's messages by itself” first.")
    if not name:
        raise ValueError("Give the judge a name.")
    if Agent.objects.filter(kind=JudgeSpec.key, name=name).exists():
        raise ValueError(f"There is already a judge called “{name}”.")
    # A criterion is plain text, while instructions are a template.
    instructions = replace_names(
        semantic.semantic, {old: placeholder(new) for old, new in variables.items()}, _as_template
    )
    try:
        return JudgeSpec(
            name=name, instructions=instructions, variables={new: spelt(given[old]) for old, new in variables.items()}
        )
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
    # The shown row gives the judge its defaults, and the condition overrides them with each row's values.
    given = chosen_row(request, turn.case).given
    variables = _as_variables(form.spec.semantic, given)
    with transaction.atomic():
        try:
            spec = _judge_from(form.spec, form.cleaned_data["judge_name"], variables, given)
        except ValueError as error:
            form.add_error("judge_name", str(error))
            return show_form(request, turn, form, INVALID)
        agent = Agent(kind=spec.key)
        agent.publish(spec, request.user, "Made from a semantic condition")
        overrides: dict[str, Any] = {new: placeholder(old) for old, new in variables.items()}
        # At the end a judge would take the exchange as a whole, where a negated criterion is asked of each reply.
        when = "some" if turn.spec.simulate and form.spec.reach is Reach.SOME else form.spec.when
        form.spec = Judge(judge=spec.name, negate=form.spec.negate, when=when, variables=overrides)
        form.agents = {form.spec.agent: agent}
        refused = store_condition(request, turn, form)
        transaction.set_rollback(refused is not None)
    return refused or editor_fragment(request, turn.case, select=turn)
