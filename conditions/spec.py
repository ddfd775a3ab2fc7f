"""What every kind of condition has: settings, a sentence, and a check."""

import asyncio
from collections.abc import Collection, Mapping, Sequence
from typing import Annotated, Any, ClassVar, Literal

from agents.sandbox import Sandbox, SandboxError
from agents.spec import AgentName, AgentSpec
from agents.toolkit import NoProviderError
from conditions.across import Reach, on_every, on_some
from conditions.phrases import Phrase, in_plain_text
from conditions.scene import Scene
from conditions.subjects import Subject
from conditions.verdicts import CannotTellError, Verdict
from studio.bots.spec import BotSpec
from studio.lib.conversation import Outcome, Reply, Sight
from studio.lib.placeholders import Fillable
from studio.lib.spec import AS_TEXT, Flag, Id

ALTERED = "A secret or a broken character was taken out of the stored reply, so only a new run can check this."
ONLY_SIMULATED = "`when` is for a simulated turn, which has several replies. This turn has one."


class ConditionSpec(Fillable):
    # The key that marks this kind in a suite file.
    key: ClassVar[str]
    label: ClassVar[str]
    # What the term in its sentence means, for readers who do not write tests.
    explained: ClassVar[str] = ""
    # A plain condition needs only the reply, so the editor can try it at once.
    plain: ClassVar[bool] = True

    id: Id | None = None
    negate: Flag = False
    # Only in a simulated turn, where None is "end".
    when: Annotated[Literal["every", "some", "end"], AS_TEXT] | None = None

    @property
    def reach_at_end(self) -> Reach:
        """What `when: end` covers for this kind."""
        return Reach.LAST

    @property
    def is_at_end(self) -> bool:
        return self.when in (None, "end")

    @property
    def reach(self) -> Reach:
        return {"every": Reach.EVERY, "some": Reach.SOME}.get(self.when or "") or self.reach_at_end

    @property
    def reach_in_words(self) -> str:
        return "on any reply" if self.negate and self.reach is Reach.SOME else self.reach.value

    def sentence(self) -> Sequence[str | Phrase]:
        raise NotImplementedError

    async def check(self, scene: Scene) -> Verdict:
        """The verdict before `negate`."""
        raise NotImplementedError

    def absence(self, reply: Reply) -> Verdict | None:
        """The verdict, negated or not, if the reply holds nothing to look at."""
        return None

    async def verify(self, sandbox: Sandbox, agents: Mapping[AgentName, AgentSpec], *, saving: bool) -> None:
        """Raises FieldError for a fault that only the sandbox or its agent can show."""

    @property
    def agent(self) -> AgentName | None:
        return None

    def sights(self, agents: Mapping[AgentName, AgentSpec]) -> Collection[Sight]:
        """What a bot must report for this to be checked."""
        return ()

    @property
    def subjects(self) -> Sequence[Subject]:
        """What it checks by name, for coverage."""
        return ()

    @property
    def takes_new_value(self) -> bool:
        """Whether `new_values` may be asked, once this has failed."""
        return False

    def new_values(self, scenes: Sequence[Scene]) -> Sequence[dict[str, Any]]:
        """Changes to its settings that could make it pass, each as small as the others. Raises CannotAcceptError."""
        raise NotImplementedError

    def follows_from(self, other: "ConditionSpec") -> bool:
        """Whether it is sure to pass where the other does, and so adds nothing beside it."""
        aside = {"id": None, "when": None}
        return self._is_within(other) and self.as_data() | aside == other.as_data() | aside

    def _is_within(self, other: "ConditionSpec") -> bool:
        """Whether what holds of the other's replies holds of its own."""
        implied = {Reach.EVERY: (Reach.LAST, Reach.SOME), Reach.LAST: () if self.negate else (Reach.SOME,)}
        return self.reach is other.reach or self.reach in implied.get(other.reach, ())

    @property
    def asks_default_model(self) -> bool:
        return False

    @property
    def phrases(self) -> list[Phrase]:
        return [Phrase(piece) if isinstance(piece, str) else piece for piece in self._pieces()]

    def _pieces(self) -> Sequence[str | Phrase]:
        return self.sentence() if self.is_at_end else [*self.sentence(), Phrase(self.reach_in_words, "note")]

    @property
    def description(self) -> str:
        return in_plain_text(self._pieces())

    def either(self, plain: str, negated: str) -> str:
        return negated if self.negate else plain

    def as_data(self) -> dict[str, Any]:
        data = super().as_data()
        return ({"id": self.id, self.key: None} if self.id else {self.key: None}) | data

    async def evaluate(self, scene: Scene) -> Verdict:
        if self.plain and scene.is_altered:
            return Verdict(Outcome.ERROR, ALTERED)
        if field := self.unfilled:
            return Verdict(Outcome.ERROR, f"{getattr(self, field)} is not a variable of this test.")
        scenes = self.scenes_in(scene)
        if len(scenes) == 1:
            return self._negated(await self._checked(scenes[0]))
        verdicts = await asyncio.gather(*map(self._checked, scenes))
        if self.reach is Reach.EVERY:
            return on_every([self._negated(verdict) for verdict in verdicts], negated=self.negate)
        return self._negated(on_some(verdicts))

    def scenes_in(self, scene: Scene) -> list[Scene]:
        """Those that it is checked on, which are several only in a simulated turn."""
        if not scene.conversation[-1].continues or self.reach is Reach.WHOLE:
            return [scene]
        return scene.reply_by_reply()[-1 if self.reach is Reach.LAST else 0 :]

    async def _checked(self, scene: Scene) -> Verdict:
        try:
            return await self.check(scene)
        except (CannotTellError, SandboxError) as error:
            return Verdict(Outcome.ERROR, str(error))
        except NoProviderError as error:
            return Verdict(Outcome.ERROR, str(error), fix="providers")
        except Exception as error:
            scene.toolkit.masker.log(error)
            return Verdict(Outcome.ERROR, f"Turnproof broke while checking this ({type(error).__name__}).")

    def _negated(self, verdict: Verdict) -> Verdict:
        if self.negate and verdict.outcome is not Outcome.ERROR and not verdict.final:
            verdict.outcome = Outcome.FAILED if verdict.outcome is Outcome.PASSED else Outcome.PASSED
            verdict.comparisons = []
        return verdict


def blind_spot(spec: ConditionSpec, bot: BotSpec | None, agents: Mapping[AgentName, AgentSpec]) -> str:
    """Why this condition could never be checked on this bot, or "" if it could."""
    spots = bot.blind_spots if bot else {}
    return next((spots[sight] for sight in spec.sights(agents) if sight in spots), "")
