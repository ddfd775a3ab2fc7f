import json
from typing import Any

from django import forms

from conditions.forms import ConditionForm, NumberOrName, name_field, verb_field
from conditions.kinds.tool import Tool
from conditions.values import spelt
from studio.lib.forms import Growing, RowsField, TypedText, checkbox, read_json


class ToolForm(ConditionForm[Tool]):
    spec_class = Tool
    manual = "conditions#tool-call"
    options = ("exact_arguments", "times", "before")
    blocks = ("rows", "json")
    error_fields = {"arguments": "rows"}

    tool = name_field("Tool name", "tool_calls")
    negate = verb_field("must be called", "must not be called")
    entry = forms.ChoiceField(
        label="How arguments are entered",
        required=False,
        choices=[("rows", "with arguments as rows"), ("json", "with arguments as JSON")],
    )
    rows = RowsField(noun="argument", label="Arguments")
    json = TypedText(label="Arguments as JSON", required=False, widget=Growing('{"to": "LIS"}', **{"class": "mono"}))
    exact_arguments = checkbox("It has no other arguments")
    times = NumberOrName(label="Exactly this many times", required=False)
    before = name_field("Before this tool", "tool_calls", required=False)

    def fill(self, saved: Tool) -> dict[str, Any]:
        fits_rows = all(isinstance(value, str | int | float) for value in saved.arguments.values())
        return super().fill(saved) | {
            "entry": "rows" if fits_rows else "json",
            "rows": [(name, spelt(value)) for name, value in saved.arguments.items()],
            "json": json.dumps(saved.arguments, ensure_ascii=False) if saved.arguments else "",
        }

    def clean_json(self) -> dict[str, Any]:
        text = self.cleaned_data["json"]
        arguments = read_json(text) if self.cleaned_data.get("entry") == "json" and text.strip() else {}
        if not isinstance(arguments, dict):
            raise forms.ValidationError('Arguments are a JSON object, such as {"to": "LIS"}.')
        return arguments

    def collect(self) -> dict[str, Any]:
        if self.cleaned_data["entry"] == "json":
            self.error_fields = {"arguments": "json"}
            return super().collect() | {"arguments": self.cleaned_data["json"]}
        # Rows hold only text, so a value that was not touched keeps the type that it had.
        before = self.saved.arguments if self.saved else {}
        arguments = {
            name: before[name] if name in before and spelt(before[name]) == text else text
            for name, text in self.cleaned_data["rows"].items()
        }
        return super().collect() | {"arguments": arguments}
