from typing import Annotated

from conditions.phrases import Phrase, code
from conditions.scene import Scene
from conditions.spec import ConditionSpec
from conditions.verdicts import CannotTellError, Comparison, Verdict, holds
from studio.lib.placeholders import AS_IT_IS, NUMBER, OR_NAME, lone_name
from studio.lib.spec import Seconds


class ReplyTime(ConditionSpec):
    key = "max_seconds"
    label = "Reply time"
    takes_variables = {"max_seconds": NUMBER}

    max_seconds: Annotated[Seconds, OR_NAME, AS_IT_IS]

    def sentence(self) -> list[str | Phrase]:
        limit = self.max_seconds if lone_name(self.max_seconds) else f"{self.max_seconds:g}"
        return [self.either("Reply takes at most", "Reply takes more than"), code(f"{limit} s")]

    async def check(self, scene: Scene) -> Verdict:
        reply = scene.reply
        if reply.seconds > self.max_seconds >= reply.seconds - reply.frozen_seconds:
            raise CannotTellError(f"Turnproof stood still for {reply.frozen_seconds:g} s, so the time is not known.")
        took = f"{reply.seconds:.3f} s"
        comparison = Comparison(f"at most {self.max_seconds:g} s", took, alike=False)
        return holds(reply.seconds <= self.max_seconds, f"The reply took {took}.", comparison)
