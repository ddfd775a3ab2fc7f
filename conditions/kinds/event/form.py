from django import forms

from conditions.forms import ConditionForm, name_field, verb_field
from conditions.kinds.event import Event


class EventForm(ConditionForm[Event]):
    spec_class = Event
    options = ("type",)

    event = name_field("Event name", "events")
    negate = verb_field("must happen", "must not happen")
    type = forms.CharField(label="Only of this type", required=False)
