from typing import Any

from django import forms

from conditions.forms import ConditionForm, verb_field
from conditions.kinds.semantic import Semantic
from studio.lib.forms import Growing, TypedText, checkbox


class SemanticForm(ConditionForm[Semantic]):
    spec_class = Semantic
    manual = "conditions#semantic"
    options = ("any_message",)
    error_fields = {"semantic": "text"}
    drawn = ("judge_name",)
    extra_template = "agents/judge/save_as.html"

    negate = verb_field("must meet", "must not meet")
    text = TypedText(label="Criterion", required=False, widget=Growing("Does the bot offer a specific next step?"))
    any_message = checkbox("Judge each of the bot's messages by itself")
    judge_name = forms.CharField(
        required=False,
        widget=forms.TextInput({"placeholder": "Name of the judge", "aria-label": "Name of the judge"}),
        help_text="Other tests can then use it too, and one edit reaches them all.",
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["judge_name"].widget.attrs["data-enter"] = f"#{self.id_prefix}make-judge"

    def fill(self, saved: Semantic) -> dict[str, Any]:
        return super().fill(saved) | {"text": saved.semantic}

    def collect(self) -> dict[str, Any]:
        return super().collect() | {"semantic": self.cleaned_data["text"]}
