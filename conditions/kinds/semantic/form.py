from typing import Any

from conditions.forms import ConditionForm, verb_field
from conditions.kinds.semantic import Semantic
from studio.lib.forms import Growing, TypedText, checkbox


class SemanticForm(ConditionForm[Semantic]):
    spec_class = Semantic
    options = ("any_message",)
    error_fields = {"semantic": "text"}

    negate = verb_field("must meet", "must not meet")
    text = TypedText(label="Criterion", required=False, widget=Growing("Does the bot offer a specific next step?"))
    any_message = checkbox("Judge each of the bot's messages by itself")

    def fill(self, saved: Semantic) -> dict[str, Any]:
        return super().fill(saved) | {"text": saved.semantic}

    def collect(self) -> dict[str, Any]:
        return super().collect() | {"semantic": self.cleaned_data["text"]}
