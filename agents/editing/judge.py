from functools import cached_property
from typing import Any

from django import forms

from agents import shared
from agents.advice import Advice, advise
from agents.editing.form import AgentForm, text_field
from agents.spec import JudgeSpec, TextError, variables_in
from studio.accounts.models import Role
from studio.lib.loop import wait_for

_HISTORIES = {
    "": "the whole conversation",
    "0": "only the turn that it judges",
    "1": "the turn and the one before",
    **{str(turns): f"the turn and {turns} before it" for turns in (2, 3, 5, 10)},
}


class JudgeForm(AgentForm[JudgeSpec]):
    spec_class = JudgeSpec
    title = "LLM Judges"
    summary = "A judge asks a model one question about the bot’s reply. Write it once, and use it in any test."
    role = Role.REVIEWER
    no_provider = "The default model"

    instructions = text_field("Instructions")
    history = forms.TypedChoiceField(label="How much it sees", required=False, coerce=int, empty_value=None)

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.offer("history", _HISTORIES, "the turn and {} before it")

    @cached_property
    def used_variables(self) -> list[str] | None:
        """None while the instructions cannot be read."""
        try:
            return wait_for(variables_in(self.text.data or "", shared.sandbox()))
        except TextError:
            return None

    @property
    def unknown_variables(self) -> list[str]:
        return [name for name in self.used_variables or () if name not in self.variable_names]

    @property
    def marks(self) -> dict[str, Any]:
        return super().marks | {"unknown": self.unknown_variables}

    @property
    def advice(self) -> list[Advice]:
        used = self.variable_names if self.used_variables is None else self.used_variables
        unused = [name for name in self.variable_names if name and name not in used]
        return advise(self.text.data or "", sees_earlier_turns=self["history"].data != "0", unused_variables=unused)
