from collections.abc import Mapping
from typing import Any

from pydantic import model_validator

from agents.spec import AgentName, AgentSpec
from conditions.agent_conditions import AgentCondition
from conditions.phrases import Phrase
from conditions.scene import Scene
from conditions.verdicts import Verdict
from studio.lib.conversation import Outcome, Sight
from studio.lib.spec import FieldError, Name


class Script(AgentCondition):
    key = "script"
    label = "Custom Script"
    explained = "A script is a small program that your team wrote to check a reply."

    script: Name

    @model_validator(mode="before")
    @classmethod
    def _refuse_inline_code(cls, data: Any) -> Any:
        if isinstance(data, dict) and ("code" in data or "\n" in str(data.get("script"))):
            raise FieldError("script", "A test cannot hold inline code. Put it under `scripts` and name it here.")
        return data

    def sentence(self) -> list[str | Phrase]:
        return ["Script", Phrase(self.script, "name"), self.either("passes", "does not pass"), *self.overrides()]

    def sights(self, agents: Mapping[AgentName, AgentSpec]) -> list[Sight]:
        return list(getattr(agents.get(self.agent), "needs", ()))

    async def check(self, scene: Scene) -> Verdict:
        script = self.applied_to(scene.toolkit.agents)
        result = await scene.toolkit.run_script(script, scene.conversation, scene.seeded_slots)
        outcome = {True: Outcome.PASSED, False: Outcome.FAILED, None: Outcome.ERROR}[result.passed]
        message = result.message or f"The script returned {result.passed}."
        return Verdict(
            outcome,
            message,
            printed=result.printed,
            line=result.line,
            tokens=result.tokens,
            cost=result.cost,
            fatal=result.fatal,
            fix=result.fix,
        )
