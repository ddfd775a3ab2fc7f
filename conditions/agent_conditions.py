"""What the conditions that name a Global Agent share."""

import re
from collections.abc import Collection, Mapping
from typing import Any

from agents.sandbox import Sandbox
from agents.spec import AGENT_KINDS, AgentName, AgentSpec, Variables
from conditions.spec import ConditionSpec, Phrase, Scene
from conditions.values import spelt, type_name
from conditions.verdicts import Verdict
from studio.lib.conversation import Outcome
from studio.lib.placeholders import VALUE
from studio.lib.spec import FieldError
from studio.lib.text import read_cell, shorten

# As text, "no" would count as yes, and a list's one item would be read letter by letter.
_NEVER_TEXT = {bool: "true or false", list: "a list, such as [a, b]"}
_TEST_VARIABLE = re.compile(r"\{\{[^{}]*\}\}")


def _as_declared(value: Any, default: Any) -> Any:
    """Text that spells a value of the variable's type stands for that value, since a spreadsheet has only text."""
    if isinstance(value, str) and type_name(default) in ("boolean", "number", "list"):
        read = read_cell(value)
        if type_name(read) == type_name(default):
            return read
    return value


class AgentCondition(ConditionSpec):
    """Its `key` is also the agent's kind, and the setting that holds the agent's name."""

    plain = False
    takes_variables = {"variables": VALUE}

    variables: Variables = {}

    @property
    def agent(self) -> AgentName:
        return self.key, getattr(self, self.key)

    def overrides(self) -> list[Phrase]:
        return [Phrase(f"{name}: {shorten(spelt(value), 60)}", "note") for name, value in self.variables.items()]

    @property
    def own_text(self) -> str | None:
        """What it puts in the place of its agent's text."""
        return None

    async def own_variables(self, sandbox: Sandbox) -> Collection[str]:
        """Variables that it may set although its agent does not declare them."""
        return ()

    async def variables_needed(self, sandbox: Sandbox) -> set[str]:
        """Those that its agent must declare: what it only overrides, and what its own text uses but it does not set."""
        return set(self.variables) ^ set(await self.own_variables(sandbox))

    def applied_to(self, agents: Mapping[AgentName, AgentSpec], **overrides: Any) -> Any:
        """Its agent, as this one condition sees it."""
        agent = agents[self.agent]
        own = {name: _as_declared(value, agent.variables.get(name)) for name, value in self.variables.items()}
        return agent.model_copy(update={"variables": agent.variables | own, **overrides})

    async def verify(self, sandbox: Sandbox, agents: Mapping[AgentName, AgentSpec], *, saving: bool) -> None:
        if self.agent not in agents:
            raise FieldError(self.key, f"There is no {AGENT_KINDS[self.key].label} called “{self.agent[1]}”.")
        declared = agents[self.agent].variables
        for name, value in self.variables.items():
            if name not in declared and name not in await self.own_variables(sandbox):
                has = f"Its variables are: {', '.join(declared)}." if declared else "It has none."
                raise FieldError("variables", f"{self.agent[1]} has no variable “{name}”. {has}")
            wanted = _NEVER_TEXT.get(type(declared.get(name)))
            given = _as_declared(value, declared.get(name))
            if wanted and isinstance(given, str) and not _TEST_VARIABLE.fullmatch(given):
                raise FieldError("variables", f"The variable “{name}” takes {wanted}, not “{shorten(given, 60)}”.")

    async def evaluate(self, scene: Scene) -> Verdict:
        # A test may come back from deletion with an override that its agent has lost, and that must not go unnoticed.
        try:
            await self.verify(scene.toolkit.sandbox, scene.toolkit.agents, saving=False)
        except FieldError as error:
            return Verdict(Outcome.ERROR, str(error))
        return await super().evaluate(scene)
