from typing import Any

from django import forms

from conditions.forms import OPENING_HELP, OPENING_LABEL, ConditionForm, name_field, verb_field
from conditions.kinds.event import Event
from studio.lib.forms import RowsField, TypedText, checkbox, read_cells, write_cells

_LISTS = ("or_names", "after")


class EventForm(ConditionForm[Event]):
    spec_class = Event
    manual = "conditions#event"
    options = ("type", "or_names", "after", "details", "min_confidence", "with_opening")

    event = name_field("Event name", "events")
    negate = verb_field("must happen", "must not happen")
    type = forms.CharField(label="Only of this type", required=False)
    or_names = TypedText(label="Other names that will do", required=False, help_text="One on each line.")
    after = TypedText(
        label="Only after these events",
        required=False,
        help_text="One on each line, in order: a name, or a type and a name, such as “action check_balance”.",
    )
    details = RowsField(noun="detail", label="Only with these details")
    min_confidence = forms.FloatField(label="Lowest confidence", required=False, help_text="From 0 to 1.")
    with_opening = checkbox(OPENING_LABEL, OPENING_HELP)

    def fill(self, saved: Event) -> dict[str, Any]:
        lists = {name: "\n".join(getattr(saved, name)) for name in _LISTS}
        return super().fill(saved) | lists | {"details": write_cells(saved.details)}

    def collect(self) -> dict[str, Any]:
        lists = {name: list(filter(None, map(str.strip, self.cleaned_data[name].split("\n")))) for name in _LISTS}
        return super().collect() | lists | {"details": read_cells(self.cleaned_data["details"])}
