from django import forms

from conditions.forms import ConditionForm, NumberOrName, verb_field
from conditions.kinds.reply_time import ReplyTime


class ReplyTimeForm(ConditionForm[ReplyTime]):
    spec_class = ReplyTime
    manual = "conditions#reply-time"

    negate = verb_field("must be at most", "must be more than")
    max_seconds = NumberOrName(label="Seconds", widget=forms.TextInput({"placeholder": "Seconds"}))
