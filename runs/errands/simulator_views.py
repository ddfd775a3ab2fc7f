"""Trying a simulator from its page, in a short exchange with a real bot."""

from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import render

from agents.pages.finding import editable_agent
from agents.spec import SimulatorSpec
from runs.errands.agent_views import form_as_it_stands, plan_of
from runs.errands.asking import send_errand, show_errand
from studio.accounts.access import allow
from studio.accounts.models import Role
from studio.bots.models import Bot
from studio.lib.fields import UnreadableSecretError
from studio.lib.web import INVALID, Request
from studio.suites.simulated import GoalForm


class TrialForm(GoalForm):
    bot = forms.ModelChoiceField(
        Bot.objects.all(), empty_label=None, error_messages={"required": "There is none yet. An admin can add one."}
    )

    def __init__(self, data: Any = None, simulator: str = "") -> None:
        super().__init__(data, initial={"max_turns": 5}, auto_id="trial-%s")
        self.simulator = simulator

    def collect(self) -> dict[str, Any]:
        return super().collect() | {"simulate": self.simulator}


@allow(post=Role.AUTHOR)
def try_simulator(request: Request, pk: int) -> HttpResponse:
    agent = editable_agent(request, SimulatorSpec.key, pk)
    persona, trial = form_as_it_stands(request, agent), TrialForm(request.POST, agent.name)
    if persona.is_valid() and trial.is_valid():
        try:
            plan = plan_of(persona.spec, bot=trial.cleaned_data["bot"])
            return show_errand(request, send_errand(request, "try_simulator", plan, turn=trial.spec.as_data()))
        except UnreadableSecretError as error:
            trial.add_error(None, str(error))
    return render(request, "errands/form_faults.html", {"form": persona if persona.errors else trial}, status=INVALID)
