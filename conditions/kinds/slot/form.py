from typing import Any

from django import forms

from conditions.forms import OPENING_HELP, OPENING_LABEL, ConditionForm, name_field
from conditions.kinds.slot import VERBS, Slot
from conditions.values import spelt
from studio.lib.forms import Growing, TypedText, checkbox, read_json


class SlotForm(ConditionForm[Slot]):
    spec_class = Slot
    manual = "conditions#slot"
    options = ("negate", "this_turn", "as_json", "same_type", "last_value", "with_opening")
    error_fields = {"match": "test"}

    slot = name_field("Slot name", "slots")
    test = forms.ChoiceField(
        label="Comparison",
        choices=[(key, VERBS[key][0]) for key in ("equals", "contains", "regex", "greater", "less", "set", "unset")],
    )
    value = TypedText(label="Value", required=False, widget=Growing("Value"))
    negate = checkbox("The opposite must hold")
    this_turn = checkbox("It is given this value at some point in this turn")
    last_value = checkbox("Only the last value that it is given in this turn counts")
    with_opening = checkbox(OPENING_LABEL, OPENING_HELP)
    same_type = checkbox("Text such as 4 or true matches only text")
    as_json = checkbox("The value is JSON, so its type must match too")

    def fill(self, saved: Slot) -> dict[str, Any]:
        value = "" if saved.value is None else spelt(saved.value)
        as_json = not isinstance(saved.value, str | None)
        return super().fill(saved) | {"test": saved.test, "value": value, "as_json": as_json}

    def clean_as_json(self) -> bool:
        entered = self.cleaned_data
        if entered["as_json"] and entered.get("test") not in ("set", "unset") and "value" in entered:
            try:
                entered["value"] = read_json(entered["value"])
            except forms.ValidationError as error:
                self.add_error("value", error)
        return bool(entered["as_json"])

    def collect(self) -> dict[str, Any]:
        data = {key: value for key, value in super().collect().items() if key not in ("match", "value")}
        test = self.cleaned_data["test"]
        if test in ("set", "unset"):
            return data | ({"value": None} if test == "unset" else {})
        return data | {"match": test, "value": self.cleaned_data["value"]}
