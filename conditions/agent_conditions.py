"""What the conditions that name a Global Agent share."""

from collections.abc import Collection, Mapping
from typing import Any

from agents.sandbox import Sandbox
from agents.spec import AGENT_KINDS, AgentName, AgentSpec, Variables
from conditions.spec import ConditionSpec, Phrase
from conditions.values import spelt
from conditions.verdicts import CannotTellError
from studio.lib.spec import FieldError
from studio.lib.text import shorten


class AgentCondition(ConditionSpec):
    """Its `key` is also the agent's kind, and the setting that holds the agent's name."""

    plain = False

    variables: Variables = {}

    @property
    def agent(self) -> AgentName:
        return self.key, getattr(self, self.key)

    def overrides(self) -> list[Phrase]:
        return [Phrase(f"{name}: {shorten(spelt(value), 60)}", "note") for name, value in self.variables.items()]

    async def own_variables(self, sandbox: Sandbox) -> Collection[str]:
        """Variables that it may set although its agent does not declare them."""
        return ()

    def applied_to(self, agents: Mapping[AgentName, AgentSpec], **overrides: Any) -> Any:
        """Its agent, as this one condition sees it."""
        if self.agent not in agents:
            raise CannotTellError(self._unknown())
        agent = agents[self.agent]
        return agent.model_copy(update={"variables": agent.variables | self.variables, **overrides})

    async def verify(self, sandbox: Sandbox, agents: Mapping[AgentName, AgentSpec], *, saving: bool) -> None:
        if self.agent not in agents:
            raise FieldError(self.key, self._unknown())
        declared, own = agents[self.agent].variables, await self.own_variables(sandbox)
        for name in self.variables:
            if name not in declared and name not in own:
                has = f"Its variables are: {', '.join(declared)}." if declared else "It has none."
                raise FieldError("variables", f"{self.agent[1]} has no variable “{name}”. {has}")

    def _unknown(self) -> str:
        return f"There is no {AGENT_KINDS[self.key].label} called “{self.agent[1]}”."
