from django import forms

from conditions.forms import ConditionForm, message_field, name_field, plain_text_field, verb_field
from conditions.kinds.button import Button
from studio.lib.forms import checkbox


class ButtonForm(ConditionForm[Button]):
    spec_class = Button
    manual = "conditions#button"
    options = ("match", "ignore_case", "plain_text", "or_payload", "payload", "position", "message")

    button = name_field("Button title", "buttons")
    negate = verb_field("must be offered", "must not be offered")
    ignore_case = checkbox("Ignore upper and lower case")
    match = forms.ChoiceField(
        label="The text is",
        required=False,
        initial="equals",
        choices=[("equals", "the whole title"), ("contains", "a part of the title"), ("regex", "a regex")],
    )
    plain_text = plain_text_field()
    or_payload = checkbox("It may be in what the button sends, instead of its title")
    payload = forms.CharField(label="What the button sends (its payload)", required=False, strip=False)
    position = forms.IntegerField(label="Its place among the buttons", required=False, help_text="1 is the first.")
    message = message_field()
