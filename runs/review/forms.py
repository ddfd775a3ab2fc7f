from typing import Any

from django import forms

from studio.lib.forms import Growing
from studio.lib.text import storable, unix_lines

LONGEST_REASON = 2000


class ReasonForm(forms.Form):
    reason = forms.CharField(
        label="Reason",
        max_length=LONGEST_REASON,
        widget=Growing(autofocus=True),
        error_messages={"required": "Give a reason, so that others can follow your decision."},
    )

    def __init__(self, data: Any, *, reason: str = "", is_needed: bool = True) -> None:
        super().__init__(data, initial={"reason": reason}, label_suffix="", auto_id="review-%s")
        self.fields["reason"].required = is_needed
        self.fields["reason"].help_text = "" if is_needed else "You may leave this empty."

    def clean_reason(self) -> str:
        return storable(unix_lines(self.cleaned_data["reason"]))
