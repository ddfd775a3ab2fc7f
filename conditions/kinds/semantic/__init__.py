import asyncio
from dataclasses import replace

from conditions.judged import verdict_of
from conditions.kinds.utterance import AboutText
from conditions.phrases import Phrase
from conditions.scene import Scene
from conditions.verdicts import Verdict, resting_on
from studio.lib.conversation import Exchange, Outcome, Reply
from studio.lib.placeholders import TEXT
from studio.lib.spec import FilledText, Flag


class Semantic(AboutText):
    key = "semantic"
    label = "Reply: semantic (LLM)"
    explained = "Whether a reply “meets” a question is decided by a judge: an AI model that reads the conversation."
    takes_variables = {"semantic": TEXT}
    plain = False

    semantic: FilledText
    any_message: Flag = False

    @property
    def asks_default_model(self) -> bool:
        return True

    def sentence(self) -> list[str | Phrase]:
        if self.any_message:
            return [self.either("Some message meets", "No message meets"), Phrase(self.semantic, "quote")]
        return [self.either("Reply meets", "Reply does not meet"), Phrase(self.semantic, "quote")]

    async def check(self, scene: Scene) -> Verdict:
        reply = scene.reply
        if verdict := self.absence(reply):
            return verdict
        if not self.any_message or len(reply.texts) < 2:
            return await self._ask(scene, reply)
        verdicts = await asyncio.gather(*(self._ask(scene, replace(reply, texts=[text])) for text in reply.texts))
        # A message that could not be judged might have been the one.
        deciding = min(verdicts, key=lambda v: [Outcome.PASSED, Outcome.ERROR, Outcome.FAILED].index(v.outcome))
        if deciding.outcome is Outcome.FAILED:
            deciding.message = "\n".join(f"Message {n}: {verdict.message}" for n, verdict in enumerate(verdicts, 1))
        return resting_on(deciding, verdicts, "some")

    async def _ask(self, scene: Scene, reply: Reply) -> Verdict:
        conversation = [*scene.conversation[:-1], Exchange(scene.conversation[-1].user, reply)]
        return verdict_of(await scene.toolkit.judge(self.semantic, conversation))
