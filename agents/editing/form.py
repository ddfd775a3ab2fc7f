"""What the form of every kind of agent has. A kind adds its text, its templates and its starters."""

from typing import Any, ClassVar, TypeVar

from django import forms
from django.utils.datastructures import MultiValueDict

from agents import shared
from agents.models import Agent, Provider
from agents.spec import AgentSpec, TextError
from agents.variables import VariablesWidget, as_posted, read_rows, rows_of
from studio.accounts.models import Role
from studio.lib.forms import SpecForm, TypedText
from studio.lib.loop import wait_for
from studio.lib.text import storable, unix_lines

A = TypeVar("A", bound=AgentSpec)
# A form's fields as they were typed, right or wrong.
Typed = dict[str, list[str]]


def text_field(label: str) -> TypedText:
    return TypedText(label=label, widget=forms.Textarea, error_messages={"required": "Nothing is written yet."})


class AgentForm(SpecForm[A]):
    title: ClassVar[str]
    summary: ClassVar[str]
    # Who may edit, try and publish.
    role: ClassVar[Role]
    # What a new one starts with.
    blank_text: ClassVar[str] = ""
    no_provider: ClassVar[str]
    options = ("model", "temperature")

    name = forms.CharField(max_length=200)
    variables = forms.Field(required=False, widget=VariablesWidget)
    provider = forms.ChoiceField(label="Model", required=False)
    model = forms.CharField(
        label="Another model of the same service",
        required=False,
        help_text="As the service spells it. Leave it empty for the usual one.",
    )
    temperature = forms.FloatField(
        required=False,
        widget=forms.TextInput({"inputmode": "decimal"}),
        help_text="0 gives the steadiest answers, and up to 2 more varied ones. Empty leaves it to the model.",
    )

    def __init__(self, typed: Typed, agent: Agent) -> None:
        super().__init__(MultiValueDict(typed), use_required_attribute=False)
        self.agent = agent
        self.fault: TextError | None = None
        self.providers = list(Provider.objects.values_list("name", flat=True))
        self.offer("provider", {"": self.no_provider, **{name: name for name in self.providers}}, "{} (gone)")

    def offer(self, name: str, choices: dict[str, str], other: str) -> None:
        """A saved value is always on offer, or the browser would quietly post the first choice instead."""
        value = self[name].data or ""
        self.fields[name].choices = choices | {value: choices.get(value, other.format(value))}  # type: ignore[attr-defined]

    @classmethod
    def typed_in(cls, data: MultiValueDict[str, str]) -> Typed:
        """In one spelling, so that an untouched form equals the version that it was filled from."""
        fields = {name: data.getlist(name) for name in cls.base_fields if any(data.getlist(name))}
        fields |= as_posted(VariablesWidget().value_from_datadict(data, None, "variables"))
        return {name: [storable(unix_lines(text)) for text in texts] for name, texts in fields.items()}

    @classmethod
    def typed_for(cls, spec: AgentSpec) -> Typed:
        settings = {name: value for name, value in spec.as_data().items() if name != "variables"}
        fields = {name: sorted(value) if isinstance(value, list) else [str(value)] for name, value in settings.items()}
        return cls.typed_in(MultiValueDict(fields | as_posted(rows_of(spec.variables))))

    @property
    def text(self) -> forms.BoundField:
        return self[self.spec_class.text_field]

    @property
    def variable_names(self) -> list[str]:
        return [row.name for row in self["variables"].data]

    @property
    def marks(self) -> dict[str, Any]:
        """What the editor underlines."""
        if self.is_valid() or self.fault is None or self.fault.line is None:
            return {}
        return {"line": self.fault.line, "message": str(self.fault)}

    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"]
        if self.agent.is_taken(name):
            raise forms.ValidationError(f"Another {self.agent.kind} is called “{name}”.")
        return name

    def clean_variables(self) -> dict[str, Any]:
        return read_rows(self.cleaned_data["variables"])

    def clean_provider(self) -> str:
        name: str = self.cleaned_data["provider"]
        if name and name not in self.providers:
            raise forms.ValidationError(f"The model “{name}” has been renamed or deleted. Choose another.")
        return name

    def check(self, spec: A) -> None:
        try:
            wait_for(spec.verify(shared.sandbox()))
        except TextError as error:
            self.fault = error
            self.refuse(error.field, str(error))
