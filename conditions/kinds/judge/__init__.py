from collections.abc import Collection, Iterator, Mapping
from typing import Any

from agents.sandbox import Sandbox
from agents.spec import AgentName, AgentSpec, refuse_unknown_variables, variables_in
from conditions.agent_conditions import AgentCondition
from conditions.judged import verdict_of
from conditions.phrases import Phrase, notes
from conditions.scene import Scene
from conditions.verdicts import Verdict
from studio.lib.placeholders import Given, names_in
from studio.lib.spec import FilledText, Name


class Judge(AgentCondition):
    key = "judge"
    label = "LLM Judge"
    explained = (
        "A judge is an AI model that reads the conversation and follows your team’s instructions to pass or fail it."
    )

    judge: Name
    instructions: FilledText | None = None

    def sentence(self) -> list[str | Phrase]:
        verb = self.either("approves", "does not approve")
        return [
            "Judge",
            Phrase(self.judge, "name"),
            verb,
            *notes(own_instructions=self.instructions),
            *self.overrides(),
        ]

    @property
    def own_text(self) -> str | None:
        return self.instructions

    @property
    def names(self) -> Iterator[str]:
        yield from super().names
        yield from (name for name in names_in(self.instructions) if name not in self.variables)

    def changes(self, given: Given) -> dict[str, Any]:
        # Its instructions are a template, so a value goes in as a variable and is never read as part of one.
        changes = super().changes(given)
        used = {name: given[name] for name in names_in(self.instructions) if name in given}
        return changes | {"variables": used | changes.get("variables", self.variables)} if used else changes

    async def own_variables(self, sandbox: Sandbox) -> Collection[str]:
        return await variables_in(self.instructions, sandbox) if self.instructions else ()

    async def verify(self, sandbox: Sandbox, agents: Mapping[AgentName, AgentSpec], *, saving: bool) -> None:
        await super().verify(sandbox, agents, saving=saving)
        if saving and self.instructions:
            await refuse_unknown_variables(self.instructions, self.applied_to(agents).variables, sandbox)

    async def check(self, scene: Scene) -> Verdict:
        own = {"instructions": self.instructions} if self.instructions else {}
        judge = self.applied_to(scene.toolkit.agents, **own)
        return verdict_of(await scene.toolkit.ask_judge(judge, scene.conversation))
