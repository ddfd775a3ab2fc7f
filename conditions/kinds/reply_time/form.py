from django import forms

from conditions.forms import ConditionForm, verb_field
from conditions.kinds.reply_time import ReplyTime


class ReplyTimeForm(ConditionForm[ReplyTime]):
    spec_class = ReplyTime

    negate = verb_field("must be at most", "must be more than")
    max_seconds = forms.FloatField(label="Seconds", widget=forms.NumberInput({"placeholder": "Seconds"}))
