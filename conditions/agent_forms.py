"""The form of a condition that names a Global Agent: which one, and what this test overrides."""

from typing import Any, NamedTuple, TypeVar

from django import forms

from agents.models import Agent
from agents.spec import AGENT_KINDS
from agents.variables import Row, VariablesWidget, read_rows, rows_of
from conditions.agent_conditions import AgentCondition
from conditions.forms import ConditionForm

A = TypeVar("A", bound=AgentCondition)


class Setting(NamedTuple):
    row: Row
    # None if the agent has no such variable.
    default: Row | None
    is_overridden: bool


class OverridesWidget(VariablesWidget):
    def value_from_datadict(self, data: Any, files: Any, name: str) -> list[Row]:
        """Only ticked rows count, so a default that changes while the form is open does not become an override."""
        ticked = data.getlist(f"{name}-overridden")
        return [row for row in super().value_from_datadict(data, files, name) if row.name in ticked]


class AgentConditionForm(ConditionForm[A]):
    extra_template = "agents/condition.html"
    drawn: tuple[str, ...] = ("variables",)
    # A template for what only this kind can override.
    own_template = ""

    variables = forms.Field(required=False, widget=OverridesWidget)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        key = self.spec_class.key
        self.agent_label = AGENT_KINDS[key].label
        in_use = self.saved.agent[1] if self.saved else None
        published = Agent.objects.filter(kind=key).exclude(current=None)
        self.offered = {agent.name: agent for agent in published if not agent.is_archived or agent.name == in_use}
        choices = [(name, f"{name} (archived)" if agent.is_archived else name) for name, agent in self.offered.items()]
        self.fields[key] = forms.ChoiceField(
            label=self.agent_label,
            choices=[("", f"Choose a {key}…"), *choices],
            error_messages={
                "required": f"Choose a {key}.",
                "invalid_choice": "“%(value)s” has been renamed, archived or deleted. Choose again.",
            },
        )
        self.order_fields([key])
        self.chosen = self.offered.get(self[key].value())
        self.defaults = self.chosen.spec.variables if self.chosen else {}
        self.kept = self.saved.variables if self.saved and self[key].value() == in_use else {}

    @property
    def agent_field(self) -> forms.BoundField:
        return self[self.spec_class.key]

    @property
    def listed(self) -> dict[str, Any]:
        """The saved overrides that stand in the table. One that the agent has lost is there to be reset."""
        return self.kept

    @property
    def settings(self) -> list[Setting]:
        defaults = {row.name: row for row in rows_of(self.defaults)}
        if self.is_bound:
            overrides = {row.name: row for row in self["variables"].data}
        else:
            overrides = {
                name: Row.of(name, value, preferred=defaults.get(name, Row()).type)
                for name, value in self.listed.items()
            }
        return [Setting(row, defaults.get(name), name in overrides) for name, row in (defaults | overrides).items()]

    def clean_variables(self) -> dict[str, Any]:
        rows = self.cleaned_data["variables"]
        return read_rows(Row(row.name, "text", row.text.strip()) if row.is_name else row for row in rows)
