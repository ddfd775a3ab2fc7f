"""What the conditions that name a Global Agent share."""

from collections.abc import Collection, Mapping
from typing import Any

from agents.overrides import overridden, refuse_bad_overrides
from agents.sandbox import Sandbox
from agents.spec import AGENT_KINDS, AgentName, AgentSpec, Variables
from conditions.across import Reach
from conditions.phrases import Phrase
from conditions.scene import Scene
from conditions.spec import ConditionSpec
from conditions.verdicts import Verdict
from studio.lib.conversation import Outcome
from studio.lib.placeholders import VALUE
from studio.lib.spec import FieldError
from studio.lib.text import shorten
from studio.lib.words import in_words


class AgentCondition(ConditionSpec):
    """Its `key` is also the agent's kind, and the setting that holds the agent's name."""

    plain = False
    takes_variables = {"variables": VALUE}

    variables: Variables = {}

    @property
    def agent(self) -> AgentName:
        return self.key, getattr(self, self.key)

    @property
    def reach_at_end(self) -> Reach:
        return Reach.WHOLE

    def overrides(self) -> list[Phrase]:
        return [Phrase(f"{name}: {shorten(in_words(value), 60)}", "note") for name, value in self.variables.items()]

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
        return overridden(agents[self.agent], self.variables, **overrides)

    async def verify(self, sandbox: Sandbox, agents: Mapping[AgentName, AgentSpec], *, saving: bool) -> None:
        if self.agent not in agents:
            raise FieldError(self.key, f"There is no {AGENT_KINDS[self.key].label} called “{self.agent[1]}”.")
        is_declared = self.variables.keys() <= agents[self.agent].variables.keys()
        refuse_bad_overrides(
            agents[self.agent], self.variables, () if is_declared else await self.own_variables(sandbox)
        )

    async def evaluate(self, scene: Scene) -> Verdict:
        # A test may come back from deletion with an override that its agent has lost, and that must not go unnoticed.
        try:
            await self.verify(scene.toolkit.sandbox, scene.toolkit.agents, saving=False)
        except FieldError as error:
            return Verdict(Outcome.ERROR, str(error))
        return await super().evaluate(scene)
