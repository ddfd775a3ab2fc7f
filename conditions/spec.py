"""What every kind of condition has: settings, a sentence, and a check."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

from agents.sandbox import Sandbox, SandboxError
from agents.spec import AgentName, AgentSpec
from agents.toolkit import NoProviderError, Toolkit
from conditions.subjects import Subject
from conditions.verdicts import CannotTellError, Verdict
from studio.bots.spec import BotSpec
from studio.lib.conversation import PARTS, Exchange, Outcome, Part, Reply, Sight
from studio.lib.placeholders import Fillable
from studio.lib.spec import Flag, Id

ALTERED = "A secret or a broken character was taken out of the stored reply, so only a new run can check this."


class Phrase(NamedTuple):
    """A piece of a condition's sentence. `style` is "", "code", "name", "quote" or "note"."""

    text: str
    style: str = ""


def code(text: str) -> Phrase:
    return Phrase(text, "code")


def notes(**switches: Any) -> list[Phrase]:
    return [Phrase(name.replace("_", " "), "note") for name, is_on in switches.items() if is_on]


@dataclass
class Scene:
    """The conversation up to and including the turn that is being checked."""

    conversation: Sequence[Exchange]
    seeded_slots: Mapping[str, Any]
    toolkit: Toolkit
    # The reply is a stored copy from which a secret or a broken character was taken out.
    is_altered: bool = False

    @property
    def reply(self) -> Reply:
        return self.conversation[-1].reply

    def reported(self, part: Part) -> Any:
        value = getattr(self.reply, part)
        if value is None:
            raise CannotTellError(f"The bot did not report {PARTS[part]}, so this could not be checked.")
        return value


class ConditionSpec(Fillable):
    # The key that marks this kind in a suite file.
    key: ClassVar[str]
    label: ClassVar[str]
    # A plain condition needs only the reply, so the editor can try it at once.
    plain: ClassVar[bool] = True

    id: Id | None = None
    negate: Flag = False

    def sentence(self) -> Sequence[str | Phrase]:
        raise NotImplementedError

    async def check(self, scene: Scene) -> Verdict:
        """The verdict before `negate`."""
        raise NotImplementedError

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

    def new_values(self, scene: Scene) -> Sequence[dict[str, Any]]:
        """Changes to its settings that could make it pass, each as small as the others. Raises CannotAcceptError."""
        raise NotImplementedError

    @property
    def asks_default_model(self) -> bool:
        return False

    @property
    def phrases(self) -> list[Phrase]:
        return [Phrase(piece) if isinstance(piece, str) else piece for piece in self.sentence()]

    @property
    def description(self) -> str:
        forms = {"note": "({})", "quote": "“{}”"}
        return " ".join(forms.get(style, "{}").format(text) for text, style in self.phrases)

    def either(self, plain: str, negated: str) -> str:
        return negated if self.negate else plain

    def as_data(self) -> dict[str, Any]:
        data = super().as_data()
        return {name: data[name] for name in ("id", self.key) if name in data} | data

    async def evaluate(self, scene: Scene) -> Verdict:
        if self.plain and scene.is_altered:
            return Verdict(Outcome.ERROR, ALTERED)
        try:
            verdict = await self.check(scene)
        except (CannotTellError, SandboxError) as error:
            return Verdict(Outcome.ERROR, str(error))
        except NoProviderError as error:
            return Verdict(Outcome.ERROR, str(error), fix="providers")
        except Exception as error:
            scene.toolkit.masker.log(error)
            return Verdict(Outcome.ERROR, f"Turnproof broke while checking this ({type(error).__name__}).")
        if self.negate and verdict.outcome is not Outcome.ERROR and not verdict.final:
            verdict.outcome = Outcome.FAILED if verdict.outcome is Outcome.PASSED else Outcome.PASSED
            verdict.comparisons = []
        return verdict


def blind_spot(spec: ConditionSpec, bot: BotSpec | None, agents: Mapping[AgentName, AgentSpec]) -> str:
    """Why this condition could never be checked on this bot, or "" if it could."""
    spots = bot.blind_spots if bot else {}
    return next((spots[sight] for sight in spec.sights(agents) if sight in spots), "")
