"""The dialog in which a simulated turn is added or edited."""

from typing import Any

from django import forms
from django.db import transaction
from django.http import Http404, HttpResponse

from agents.models import Agent
from agents.spec import SimulatorSpec
from agents.starters import starters
from studio.accounts.access import allow
from studio.accounts.audit import Topic, record
from studio.accounts.models import Role
from studio.lib.forms import RowsField, SpecForm, TypedText, read_cells, write_cells
from studio.lib.spec import FieldError
from studio.lib.web import Request
from studio.suites.dialogs import unfinished_dialog
from studio.suites.editor import TOO_MANY, editor_fragment, refusal
from studio.suites.finding import live_case, live_turn, lock_cases
from studio.suites.models import Turn, next_position
from studio.suites.spec import MOST_MESSAGES, MOST_TURNS, USUAL_MESSAGES, TurnSettings

KIND = SimulatorSpec.key


class GoalForm(SpecForm[TurnSettings]):
    spec_class = TurnSettings
    manual = "simulated-users#the-turn"

    goal = TypedText(
        widget=forms.Textarea({"rows": 2, "dir": "auto", "placeholder": "Move my flight to Friday."}),
        error_messages={"required": "Say what the user wants."},
        help_text="What the user wants. The turn ends once they believe that they have it.",
    )
    facts = TypedText(
        label="What the user knows",
        required=False,
        widget=forms.Textarea({"rows": 3, "dir": "auto", "placeholder": "Booking code: QX7P2L"}),
        help_text="All that the bot may ask for, such as a name or an order number.",
    )
    max_turns = forms.IntegerField(
        label="Most messages",
        min_value=1,
        max_value=MOST_MESSAGES,
        initial=USUAL_MESSAGES,
        help_text="If the user has not reached the goal by then, the turn does not pass.",
    )


class SimulatedTurnForm(GoalForm):
    options = ("variables",)

    variables = RowsField(
        noun="variable",
        label="Variables of the persona, for this turn only",
        help_text="Such as language and German. Those that are left out keep their values.",
    )

    def __init__(self, data: Any, turn: Turn) -> None:
        super().__init__(data, saved=turn.spec if turn.pk else None)
        self.case = turn.case
        saved = list(Agent.objects.filter(kind=KIND).select_related("current__provider"))
        self.saved_agents = {a.name: a for a in saved if a.current and (not a.is_archived or a == turn.simulator)}
        self.starters = {name: s.spec for name, s in starters(KIND).items() if all(a.name != name for a in saved)}
        self.fields["simulate"] = forms.ChoiceField(
            label="Simulated user",
            choices=[*((name, name) for name in self.saved_agents), *((n, f"{n} (starter)") for n in self.starters)],
            error_messages={"invalid_choice": "“%(value)s” has been renamed, archived or deleted. Choose again."},
            help_text="Write your own under Simulated Users. A starter is added there once you use it.",
        )
        self.order_fields(["simulate"])

    def fill(self, saved: TurnSettings) -> dict[str, Any]:
        return super().fill(saved) | {"variables": write_cells(saved.variables)}

    def collect(self) -> dict[str, Any]:
        return super().collect() | {"variables": read_cells(self.cleaned_data["variables"])}

    def check(self, spec: TurnSettings) -> None:
        name = self.cleaned_data["simulate"]
        agents = {(KIND, name): self.starters.get(name) or self.saved_agents[name].spec}
        try:
            for filling in self.case.fillings:
                filling.apply(spec).simulator(agents)
        except FieldError as error:
            self.refuse(error.field, str(error))


def _edit(request: Request, turn: Turn, title: str) -> HttpResponse:
    form = SimulatedTurnForm(request.POST or None, turn)
    if dialog := unfinished_dialog(request, form, title):
        return dialog
    name = form.cleaned_data["simulate"]
    agent = form.saved_agents.get(name) or Agent(kind=KIND)
    if not agent.pk:
        agent.publish(form.starters[name], request.user, "Copied from the starter")
        record(Topic.AGENTS, "published the starter {} {}", KIND, agent)
    turn.take(form.spec, {(KIND, name): agent})
    turn.save()
    return editor_fragment(request, turn.case, select=turn)


@allow(get=Role.AUTHOR, post=Role.AUTHOR)
@transaction.atomic
def new_simulated_turn(request: Request, pk: int) -> HttpResponse:
    lock_cases(pk=pk)
    case = live_case(pk)
    if case.turns.count() >= MOST_TURNS:
        return refusal(request, TOO_MANY)
    return _edit(request, Turn(case=case, position=next_position(case.turns)), "Add a simulated turn")


@allow(get=Role.AUTHOR, post=Role.AUTHOR)
@transaction.atomic
def edit_simulated_turn(request: Request, pk: int) -> HttpResponse:
    lock_cases(turns=pk)
    turn = live_turn(pk)
    if turn.simulator is None:
        raise Http404
    return _edit(request, turn, "Simulated turn")
