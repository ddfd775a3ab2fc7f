from typing import Any

from django import forms

from agents.advice import Advice, advise
from agents.editing.form import text_field
from agents.editing.prose import ProseForm
from agents.spec import JudgeSpec
from studio.accounts.models import Role

_HISTORIES = {
    "": "the whole conversation",
    "0": "only the turn that it judges",
    "1": "the turn and the one before",
    **{str(turns): f"the turn and {turns} before it" for turns in (2, 3, 5, 10)},
}


class JudgeForm(ProseForm[JudgeSpec]):
    spec_class = JudgeSpec
    manual = "judges"
    title = "LLM Judges"
    summary = "A judge asks a model one question about the bot’s reply. Write it once, and use it in any test."
    role = Role.REVIEWER

    instructions = text_field("Instructions")
    history = forms.TypedChoiceField(label="How much it sees", required=False, coerce=int, empty_value=None)

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.offer("history", _HISTORIES, "the turn and {} before it")

    @property
    def advice(self) -> list[Advice]:
        used = self.variable_names if self.used_variables is None else self.used_variables
        unused = [name for name in self.variable_names if name and name not in used]
        return advise(self.text.data or "", sees_earlier_turns=self["history"].data != "0", unused_variables=unused)
