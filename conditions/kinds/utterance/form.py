from typing import Any, TypeVar

from conditions.forms import ConditionForm, message_field, plain_text_field, verb_field
from conditions.kinds.utterance import Contains, Exact, Regex, Utterance
from studio.lib.forms import Growing, TypedText, checkbox

U = TypeVar("U", bound=Utterance)


class UtteranceForm(ConditionForm[U]):
    """The text field has one name in every kind, so that it keeps its text when the kind is changed."""

    manual = "conditions#utterance"
    options = ("ignore_case", "any_message", "trim", "plain_text", "unsplit", "allow_silence", "message")
    error_fields = {"contains": "text", "exact": "text", "regex": "text"}

    ignore_case = checkbox("Ignore upper and lower case")
    any_message = checkbox("Try each of the bot's messages by itself")
    plain_text = plain_text_field()
    unsplit = checkbox("Keep a message whole that Rasa split at its blank lines")
    allow_silence = checkbox("Pass if the bot sends no such message at all")
    message = message_field()

    def fill(self, saved: U) -> dict[str, Any]:
        return super().fill(saved) | {"text": getattr(saved, saved.key)}

    def collect(self) -> dict[str, Any]:
        return super().collect() | {self.spec_class.key: self.cleaned_data["text"]}


class ContainsForm(UtteranceForm[Contains]):
    spec_class = Contains
    negate = verb_field("must contain", "must not contain")
    text = TypedText(label="Text", required=False, widget=Growing("Words to look for"))


class ExactForm(UtteranceForm[Exact]):
    spec_class = Exact
    negate = verb_field("must be", "must not be")
    text = TypedText(label="Text", required=False, widget=Growing("The whole reply"))
    trim = checkbox("Ignore spaces at the start and end")


class RegexForm(UtteranceForm[Regex]):
    spec_class = Regex
    negate = verb_field("must match", "must not match")
    text = TypedText(label="Pattern", required=False, widget=Growing(r"[A-Z]{2}\d+", **{"class": "mono"}))
