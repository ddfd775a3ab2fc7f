"""A suite document that knows where each of its parts was read from, so that a fault can name its file and line."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

from pydantic import ValidationError

from agents import shared
from agents.spec import AgentName, AgentSpec
from studio.exchange.checking import faults_of
from studio.exchange.document import AGENT_LISTS, CaseDocument, SuiteDocument
from studio.exchange.expansion import MOST_IN_ALL, expanded_size, too_large
from studio.lib.loop import wait_for
from studio.lib.spec import FieldError, Place, problems

_MOST_SHOWN = 20
_NOUNS = {
    "tests": "test",
    "turns": "turn",
    "rows": "row",
    "conditions": "condition",
    "providers": "provider",
    **AGENT_LISTS,
}


class FileError(Exception):
    """One line for each fault, with its file and place."""


class Spot(NamedTuple):
    file: str
    line: int | None = None

    def __str__(self) -> str:
        return f"{self.file}, line {self.line}" if self.line else self.file

    def error(self, cause: str) -> FileError:
        return FileError(f"{self}: {cause}")


class Loss(NamedTuple):
    """Something in a file that is not carried over, or is checked less strictly than the file asks."""

    file: str
    line: int | None
    reason: str
    test: str = ""


def _in_words(place: Place) -> str:
    words: list[str] = []
    for step in place:
        if isinstance(step, int) and words:
            name = words.pop()
            words.append(f"{_NOUNS.get(name, name)} {step + 1}")
        elif step != "[key]":
            words.append(str(step))
    return ", ".join(words)


class Source:
    """What an importer gives for one suite."""

    name: str
    # Its format cannot say all that a test may hold, so importing it again keeps what was added in the studio.
    is_partial: ClassVar[bool] = False

    @property
    def notes(self) -> Sequence[str]:
        return ()

    @property
    def document(self) -> SuiteDocument:
        """Raises FileError."""
        raise NotImplementedError

    @property
    def losses(self) -> Sequence[Loss]:
        return ()

    def spot_of(self, place: Place) -> Spot:
        raise NotImplementedError

    def error(self, faults: list[tuple[Place, str]]) -> FileError:
        lines = [
            f"{self.spot_of(place)}{f' ({_in_words(place)})' if place else ''}: {text}"
            for place, text in faults[:_MOST_SHOWN]
        ]
        more = [f"… and {len(faults) - _MOST_SHOWN} more."] if len(faults) > _MOST_SHOWN else []
        return FileError("\n".join(lines + more))

    def validated(self, data: dict[str, Any]) -> SuiteDocument:
        try:
            return SuiteDocument.model_validate(data)
        except ValidationError as error:
            raise self.error(problems(error)) from None

    def validated_test(self, index: int, data: dict[str, Any]) -> CaseDocument:
        try:
            return CaseDocument.model_validate(data)
        except ValidationError as error:
            cause = problems(error)[0][1]
            raise self.error([(("tests", index), f"It clashes with edits made in the studio. {cause}")]) from None

    def verify(
        self, *, saving: bool, agents: Mapping[AgentName, AgentSpec] | None = None, providers: Collection[str] = ()
    ) -> None:
        """Checks patterns, templates and names. `agents` and `providers` are those that exist outside the file.

        A file that is run and not saved may have a broken agent, which then is an error in the tests that use it.
        """
        document = self.document
        known = {*providers, *(provider.name for provider in document.providers)}
        if faults := wait_for(_faults(document, {**(agents or {}), **document.agents}, known, saving)):
            raise self.error(faults)


async def _faults(
    document: SuiteDocument, agents: Mapping[AgentName, AgentSpec], providers: set[str], saving: bool
) -> list[tuple[Place, str]]:
    sandbox = shared.sandbox()
    faults: list[tuple[Place, str]] = []
    for field in AGENT_LISTS:
        for index, agent in enumerate(getattr(document, field)):
            if agent.provider and agent.provider not in providers:
                faults.append(((field, index, "provider"), f"There is no provider called “{agent.provider}”."))
            try:
                if saving:
                    await agent.verify(sandbox)
            except FieldError as error:
                faults.append(((field, index, *error.place), str(error)))
    if fault := too_large(sum(map(expanded_size, document.tests)), MOST_IN_ALL):
        return [*faults, (("tests",), fault)]
    for t, test in enumerate(document.tests):
        found = await faults_of(test, agents, saving=saving)
        faults += [(("tests", t, *place), message) for place, message in found.items()]
        if len(faults) > _MOST_SHOWN:
            break
    return faults
