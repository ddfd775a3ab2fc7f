"""The whole suite as one typed model: a suite file, a run's frozen copy and every importer's output."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import Field, PlainValidator, model_validator

from agents.providers import PROVIDERS, ProviderSpec
from agents.spec import AGENT_KINDS, AgentName, AgentSpec, Asker, JudgeSpec, ScriptSpec, SimulatorSpec
from conditions.kinds import read_condition
from conditions.spec import ONLY_SIMULATED, ConditionSpec
from studio.bots.connectors import CONNECTORS
from studio.bots.spec import BotSpec
from studio.lib.endpoints import Endpoint
from studio.lib.spec import AS_VALUE, FieldError, Id, Name, Spec
from studio.suites.rows import ROW_ID, check_rows, with_key
from studio.suites.spec import MOST_CONDITIONS, MOST_TURNS, CaseSettings, TurnSettings

FORMAT = 1


def _of_kind(kinds: Mapping[str, type[Endpoint]]) -> PlainValidator:
    def read(data: Any) -> Endpoint:
        if isinstance(data, Endpoint):
            return data
        if not isinstance(data, dict):
            raise ValueError("It must be a set of keys and values.")
        if str(data.get("kind")) not in kinds:
            raise FieldError("kind", f"It must be one of: {', '.join(kinds)}.")
        return kinds[data["kind"]].model_validate(data)

    return PlainValidator(read)


def _refuse_twins(field: str, what: str, values: Iterable[str | None]) -> None:
    seen = set()
    for index, value in enumerate(values):
        if value is not None and value in seen:
            raise FieldError((field, index, what), f"The {what} “{value}” is used twice.")
        seen.add(value)


def _with_list(spec: Spec, field: str) -> dict[str, Any]:
    """The list goes last, and each item spells itself."""
    data = Spec.as_data(spec)
    if items := getattr(spec, field):
        data[field] = [item.as_data() for item in items]
    return data


class TurnDocument(TurnSettings):
    conditions: Annotated[
        list[Annotated[ConditionSpec, PlainValidator(read_condition)]], Field(max_length=MOST_CONDITIONS, exclude=True)
    ] = []

    @model_validator(mode="after")
    def _ids_differ(self) -> Self:
        _refuse_twins("conditions", "id", (condition.id for condition in self.conditions))
        return self

    @model_validator(mode="after")
    def _one_reply_has_no_when(self) -> Self:
        for index, condition in enumerate(self.conditions):
            if condition.when and not self.simulate:
                raise FieldError(("conditions", index, "when"), ONLY_SIMULATED)
        return self

    def as_data(self) -> dict[str, Any]:
        return _with_list(self, "conditions")


class CaseDocument(CaseSettings):
    turns: Annotated[list[TurnDocument], Field(max_length=MOST_TURNS, exclude=True)] = []

    @model_validator(mode="after")
    def _ids_differ(self) -> Self:
        _refuse_twins("turns", "id", (turn.id for turn in self.turns))
        for index, turn in enumerate(self.turns):
            if index and turn.greeting:
                raise FieldError(("turns", index, "greeting"), "A greeting can only be a test's first turn.")
        return self

    @model_validator(mode="after")
    def _read_row_ids(self) -> Self:
        if self.rows and not any(ROW_ID in row for row in self.rows) and "id" not in self.names_used:
            try:
                self.rows = check_rows(with_key(self.rows, "id", ROW_ID))
            except FieldError as error:
                raise FieldError(("rows", *error.place), str(error)) from None
        return self

    @property
    def names_used(self) -> Iterator[str]:
        """Each `{{ name }}` in it, wherever a variable could stand."""
        return (name for spec in (self, *self.turns, *self.conditions) for name in spec.names)

    @property
    def conditions(self) -> Iterator[ConditionSpec]:
        return (condition for turn in self.turns for condition in turn.conditions)

    @property
    def askers(self) -> list[Asker]:
        return [*self.conditions, *(turn for turn in self.turns if turn.simulate)]

    def as_data(self) -> dict[str, Any]:
        data = _with_list(self, "turns")
        if self.rows and not any("id" in row for row in self.rows) and "id" not in self.names_used:
            data["rows"] = with_key(self.rows, ROW_ID, "id")
        return data


class SuiteDocument(Spec):
    format: Annotated[Literal[1], AS_VALUE] = 1
    id: Id | None = None
    suite: Name
    bot: Annotated[BotSpec, _of_kind(CONNECTORS)] | None = None
    # The first is the default.
    providers: list[Annotated[ProviderSpec, _of_kind(PROVIDERS)]] = []
    judges: list[JudgeSpec] = []
    scripts: list[ScriptSpec] = []
    simulators: list[SimulatorSpec] = []
    tests: list[CaseDocument] = []

    @model_validator(mode="after")
    def _names_differ(self) -> Self:
        _refuse_twins("tests", "id", (test.id for test in self.tests))
        for field in ("providers", *AGENT_LISTS):
            _refuse_twins(field, "name", (item.name for item in getattr(self, field)))
        return self

    @property
    def agents(self) -> dict[AgentName, AgentSpec]:
        return {(agent.key, agent.name): agent for field in AGENT_LISTS for agent in getattr(self, field)}

    def as_data(self) -> dict[str, Any]:
        head = {"format": FORMAT, "id": self.id, "suite": self.suite, "bot": self.bot and self.bot.as_data()}
        lists = {
            field: [item.as_data() for item in getattr(self, field)] for field in ("providers", *AGENT_LISTS, "tests")
        }
        for turn in (turn for test in lists["tests"] for turn in test.get("turns", []) if "simulate" in turn):
            del turn["user"]
        return {key: value for key, value in (head | lists).items() if value or key == "tests"}


AGENT_LISTS = {f"{key}s": key for key in AGENT_KINDS}


def needs(
    askers: Iterable[Asker], agents: Mapping[AgentName, AgentSpec]
) -> tuple[dict[AgentName, AgentSpec], set[str | None]]:
    """The agents that these use, and the providers that they ask. None stands for the default."""
    used: dict[AgentName, AgentSpec] = {}
    providers: set[str | None] = set()
    for asker in askers:
        if (name := asker.agent) and name in agents:
            used[name] = agents[name]
        if asker.asks_default_model:
            providers.add(None)
    return used, providers | {agent.provider for agent in used.values() if agent.asks_model}
