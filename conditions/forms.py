"""The base of each kind's form."""

from collections.abc import Sequence
from typing import Any, TypeVar

from django import forms

from agents.models import published_agents
from conditions.spec import ConditionSpec, blind_spot
from conditions.verifying import verify_filled
from studio.bots.models import Bot
from studio.lib.forms import SpecForm, checkbox
from studio.lib.loop import wait_for
from studio.lib.placeholders import lone_name
from studio.lib.spec import FieldError
from studio.suites.filling import Filling

C = TypeVar("C", bound=ConditionSpec)

OPENING_LABEL = "What happened as the session started counts too"
OPENING_HELP = "For the first turn with a Rasa bot."
_WHEN = {"": "at the end", "every": "on every reply", "some": "on some reply"}


def verb_field(plain: str, negated: str) -> forms.TypedChoiceField:
    """`negate` as a dropdown, so that the form reads as a sentence."""
    return forms.TypedChoiceField(
        label="Must or must not",
        required=False,
        choices=[("False", plain), ("True", negated)],
        coerce=lambda choice: choice == "True",
        empty_value=None,
    )


def name_field(label: str, part: str, *, required: bool = True) -> forms.CharField:
    """A name, with those that the bot has been seen to use on offer."""
    attrs = {"list": f"seen-{part}", "autocomplete": "off", "class": "mono", "placeholder": label if required else ""}
    return forms.CharField(label=label, required=required, strip=part != "buttons", widget=forms.TextInput(attrs))


def message_field() -> forms.IntegerField:
    return forms.IntegerField(label="Only this message of the reply", required=False, help_text="1 is the first.")


def plain_text_field() -> forms.BooleanField:
    return checkbox("Ignore line breaks, extra spaces and HTML tags")


class NumberOrName(forms.CharField):
    """A number, or `{{ name }}` for one of the test's variables."""

    def to_python(self, value: Any) -> Any:
        text = super().to_python(value)
        if not text or lone_name(text):
            return text
        number = forms.FloatField().to_python(text)
        return int(number) if number and number.is_integer() else number or 0


class ConditionForm(SpecForm[C]):
    # Fields that stand under the form's first line, and a template to show after them.
    blocks: tuple[str, ...] = ()
    extra_template = ""
    # Fields that this template draws.
    drawn: tuple[str, ...] = ()

    def __init__(self, *args: Any, fillings: Sequence[Filling] = (), is_simulated: bool = False, **kwargs: Any) -> None:
        self.fillings = fillings or [Filling()]
        super().__init__(*args, use_required_attribute=False, **kwargs)
        if is_simulated:
            self.fields["when"] = forms.ChoiceField(label="When it is checked", required=False, choices=_WHEN)

    @property
    def id_prefix(self) -> str:
        return str(self.auto_id) % ""

    @property
    def is_plain(self) -> bool:
        return self.spec_class.plain

    @property
    def line_fields(self) -> list[forms.BoundField]:
        return [field for field in self.main_fields if field.name not in (*self.blocks, *self.drawn)]

    @property
    def block_fields(self) -> list[forms.BoundField]:
        return [field for field in self.main_fields if field.name in self.blocks]

    def blind_spot(self, bot: Bot | None) -> str:
        """Why this could never be checked on the bot. It answers for the kind alone until the form is filled in."""
        if bot is None:
            return ""
        if self.is_valid():
            return blind_spot(self.spec, bot.spec, {name: agent.spec for name, agent in self.agents.items()})
        return blind_spot(self.spec_class.model_construct(), bot.spec, {}) if self.is_plain else ""

    def check(self, spec: C) -> None:
        self.agents = published_agents([spec.agent] if spec.agent else [])
        specs = {name: agent.spec for name, agent in self.agents.items()}
        try:
            wait_for(verify_filled(spec, self.fillings, specs, saving=True))
        except FieldError as error:
            self.refuse(error.field, str(error))
