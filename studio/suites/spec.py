"""A test's and a turn's own settings. The suite document adds their conditions."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from agents.overrides import overridden, refuse_bad_overrides
from agents.sandbox import Sandbox
from agents.spec import AgentName, AgentSpec, SimulatorSpec, Variables
from studio.lib.placeholders import MESSAGE, SAID, TEXT, VALUE, Fillable
from studio.lib.spec import AS_VALUE, FieldError, Flag, Id, Name, Spec, Text, Unquoted, Values, as_flag
from studio.suites.rows import CaseVariables, Rows

MOST_RETRIES = 10
MOST_REPEATS = 100
MOST_TURNS = 1000
MOST_CONDITIONS = 200
MOST_MESSAGES = 50
USUAL_MESSAGES = 10

Retries = Annotated[int, Field(ge=0, le=MOST_RETRIES, strict=True), AS_VALUE]
Repeats = Annotated[int, Field(ge=1, le=MOST_REPEATS, strict=True), AS_VALUE]
Tags = Annotated[list[Name], AfterValidator(lambda tags: list(dict.fromkeys(tags)))]


def _fact(value: Any) -> str:
    if isinstance(value, dict | list) or value is None:
        raise ValueError("Each fact must be text or a number.")
    return str(value.typed if isinstance(value, Unquoted) else value)


def _as_lines(facts: Any) -> Any:
    """A file may list the facts, or name each."""
    if isinstance(facts, dict):
        return "\n".join(f"{_fact(name)}: {_fact(value)}" for name, value in facts.items())
    return "\n".join(map(_fact, facts)) if isinstance(facts, list) else facts


class TurnSettings(Fillable):
    takes_variables = {
        "user": MESSAGE,
        "tool_results": SAID,
        "metadata": SAID,
        "goal": TEXT,
        "facts": TEXT,
        "variables": VALUE,
    }

    id: Id | None = None
    user: Annotated[Text, Field(max_length=100_000)]
    # The bot speaks first, and the turn has no message.
    greeting: Flag = False
    # A simulated user of this name does the talking, and the turn has no message. The next four are for it alone.
    simulate: Name | None = None
    goal: Annotated[Text, Field(max_length=100_000)] = ""
    facts: Annotated[Text, Field(max_length=100_000), BeforeValidator(_as_lines)] = ""
    max_turns: Annotated[int, Field(ge=1, le=MOST_MESSAGES, strict=True), AS_VALUE] = USUAL_MESSAGES
    variables: Variables = Field(default_factory=dict)
    retries: Retries = 0
    tool_results: Values = Field(default_factory=dict)
    # Sent with the message.
    metadata: Values = Field(default_factory=dict)

    @model_validator(mode="before")
    @classmethod
    def _not_all_have_a_message(cls, data: Any) -> Any:
        has_none = isinstance(data, dict) and ("simulate" in data or as_flag(data.get("greeting")) is True)
        return {"user": ""} | data if has_none else data

    @model_validator(mode="after")
    def _speaks_or_listens(self) -> Self:
        if self.greeting and self.user:
            raise FieldError("user", "A greeting turn has no message, since the bot speaks first.")
        return self

    @model_validator(mode="after")
    def _is_scripted_or_simulated(self) -> Self:
        if not self.simulate:
            for name, unset in (("goal", ""), ("facts", ""), ("max_turns", USUAL_MESSAGES), ("variables", {})):
                if getattr(self, name) != unset:
                    raise FieldError(name, "Only a simulated turn has this. Name its user with `simulate`.")
        elif self.user or self.greeting:
            raise FieldError(
                "user" if self.user else "greeting", "In a simulated turn, the simulated user speaks first."
            )
        elif not self.goal.strip():
            raise FieldError("goal", "A simulated turn needs a goal.")
        return self

    @property
    def agent(self) -> AgentName | None:
        return (SimulatorSpec.key, self.simulate) if self.simulate else None

    @property
    def asks_default_model(self) -> bool:
        return False

    async def variables_needed(self, sandbox: Sandbox) -> set[str]:
        """Those that its simulator must declare."""
        return set(self.variables)

    def simulator(self, agents: Mapping[AgentName, AgentSpec]) -> SimulatorSpec:
        """As this turn sets it up. Raises FieldError."""
        if not self.agent or self.agent not in agents:
            raise FieldError("simulate", f"There is no {SimulatorSpec.label} called “{self.simulate}”.")
        refuse_bad_overrides(agents[self.agent], self.variables)
        simulator: SimulatorSpec = overridden(agents[self.agent], self.variables)
        return simulator

    @property
    def stimulus(self) -> Any:
        """All in the turn that the bot's reply depends on. A simulator may be renamed, so it is compared apart."""
        if self.simulate:
            return [self.goal, self.facts, self.max_turns, self.variables, self.tool_results, self.metadata]
        if self.metadata:
            return [self.user, self.greeting, self.tool_results, self.metadata]
        return [self.user, self.greeting, self.tool_results] if self.greeting or self.tool_results else self.user


class Lost(Spec):
    """A check that could not be carried over whole, from an imported file or a simulated turn."""

    file: Text
    line: Annotated[int | None, Field(ge=1, strict=True), AS_VALUE] = None
    reason: Text


class CaseSettings(Fillable):
    takes_variables = {"slots": SAID}

    id: Id | None = None
    name: Name
    tags: Tags = Field(default_factory=list)
    retries: Retries = 0
    keep_going: Flag = False
    repeat: Repeats = 1
    # All of them, unless it is set.
    must_pass: Annotated[int | None, Field(ge=1, strict=True), AS_VALUE] = None
    slots: Values = Field(default_factory=dict)
    variables: CaseVariables = Field(default_factory=dict)
    # It is played once for each.
    rows: Rows | None = None
    lost: list[Lost] = Field(default_factory=list)

    @model_validator(mode="after")
    def _can_pass(self) -> Self:
        if self.must_pass and self.must_pass > self.repeat:
            raise FieldError("must_pass", f"It cannot be more than the number of repeats, which is {self.repeat}.")
        return self
