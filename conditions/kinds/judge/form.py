from typing import Any

from django import forms

from conditions.agent_forms import AgentConditionForm
from conditions.forms import verb_field
from conditions.kinds.judge import Judge
from studio.lib.forms import Growing, RowsField, TypedText, checkbox, read_cells, write_cells


class JudgeForm(AgentConditionForm[Judge]):
    """`text` is carried over from other kinds, so it counts only once `use_text` is ticked."""

    spec_class = Judge
    manual = "conditions#llm-judge"
    drawn = ("variables", "use_text", "text", "own_variables")
    own_template = "agents/judge/override.html"
    error_fields = {"instructions": "text"}

    negate = verb_field("must approve", "must not approve")
    use_text = checkbox("Override the instructions for this test")
    text = TypedText(label="Instructions for this test", required=False, widget=Growing(rows=2))
    own_variables = RowsField(noun="variable", label="Variables that only these instructions use")

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["own_variables"] = write_cells({n: v for n, v in self.kept.items() if n not in self.listed})

    @property
    def listed(self) -> dict[str, Any]:
        has_own = self.saved and self.saved.instructions
        return {name: value for name, value in self.kept.items() if name in self.defaults or not has_own}

    def fill(self, saved: Judge) -> dict[str, Any]:
        return super().fill(saved) | {"text": saved.instructions, "use_text": bool(saved.instructions)}

    def clean_text(self) -> str:
        text: str = self.cleaned_data["text"]
        if self.cleaned_data["use_text"] and not text.strip():
            raise forms.ValidationError("Write the instructions, or reset them to the judge's own.")
        return text

    def collect(self) -> dict[str, Any]:
        entered = self.cleaned_data
        if not entered["use_text"]:
            return super().collect() | {"instructions": None}
        variables = entered["variables"] | read_cells(entered["own_variables"])
        return super().collect() | {"instructions": entered["text"], "variables": variables}
