from collections.abc import Mapping

from agents.spec import AgentName, AgentSpec
from conditions.spec import ConditionSpec, Phrase, Scene, code, notes
from conditions.values import listed
from conditions.verdicts import Comparison, Verdict, holds
from studio.lib.conversation import Sight
from studio.lib.placeholders import TEXT
from studio.lib.spec import FilledText, Flag
from studio.lib.text import normalise, quoted


class Button(ConditionSpec):
    key = "button"
    label = "Button"
    takes_variables = {"button": TEXT}

    button: FilledText
    ignore_case: Flag = False

    def sentence(self) -> list[str | Phrase]:
        verb = self.either("is offered", "is not offered")
        return ["Button", code(self.button), verb, *notes(any_case=self.ignore_case)]

    def sights(self, agents: Mapping[AgentName, AgentSpec]) -> list[Sight]:
        return ["buttons"]

    async def check(self, scene: Scene) -> Verdict:
        titles = [button["title"] for button in scene.reported("buttons")]
        wanted = normalise(self.button, ignore_case=self.ignore_case)
        if any(normalise(title, ignore_case=self.ignore_case) == wanted for title in titles):
            return holds(True, f"The button {quoted(self.button)} was offered.")
        offered = Comparison(self.button, " | ".join(titles), actual_type="" if titles else "no buttons", alike=False)
        return holds(False, f"The button {quoted(self.button)} was not offered. Buttons: {listed(titles)}.", offered)
