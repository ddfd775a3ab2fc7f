from conditions.spec import ConditionSpec, Phrase, Scene, code
from conditions.verdicts import Comparison, Verdict, holds
from studio.lib.spec import Seconds


class ReplyTime(ConditionSpec):
    key = "max_seconds"
    label = "Reply time"

    max_seconds: Seconds

    def sentence(self) -> list[str | Phrase]:
        return [self.either("Reply takes at most", "Reply takes more than"), code(f"{self.max_seconds:g} s")]

    async def check(self, scene: Scene) -> Verdict:
        took = f"{scene.reply.seconds:.3f} s"
        comparison = Comparison(f"at most {self.max_seconds:g} s", took, alike=False)
        return holds(scene.reply.seconds <= self.max_seconds, f"The reply took {took}.", comparison)
