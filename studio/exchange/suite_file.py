"""Reads a suite file into a document, or says where it is wrong."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from pydantic import ValidationError

from agents import shared
from agents.spec import AgentName, AgentSpec
from studio.exchange import yaml_text
from studio.exchange.checking import faults_of
from studio.exchange.document import AGENT_LISTS, SuiteDocument
from studio.exchange.expansion import MOST_IN_ALL, expanded_size, too_large
from studio.lib.loop import wait_for
from studio.lib.spec import FieldError, Place, problems

MOST_BYTES = 20_000_000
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


def _in_words(place: Place) -> str:
    words: list[str] = []
    for step in place:
        if isinstance(step, int) and words:
            name = words.pop()
            words.append(f"{_NOUNS.get(name, name)} {step + 1}")
        elif step != "[key]":
            words.append(str(step))
    return ", ".join(words)


@dataclass
class SuiteFile:
    name: str
    text: str

    @classmethod
    def from_bytes(cls, name: str, content: bytes) -> Self:
        if len(content) > MOST_BYTES:
            raise FileError(f"{name}: It is larger than {MOST_BYTES // 1_000_000} MB, which is the limit.")
        try:
            return cls(name, content.decode("utf-8-sig"))
        except UnicodeDecodeError as error:
            line = content.count(b"\n", 0, error.start) + 1
            raise FileError(f"{name}, line {line}: This is not UTF-8 text. Save the file as UTF-8.") from None

    @classmethod
    def from_path(cls, path: Path) -> Self:
        try:
            with path.open("rb") as file:
                return cls.from_bytes(str(path), file.read(MOST_BYTES + 1))
        except OSError as error:
            raise FileError(f"{path}: It could not be read: {error.strerror}.") from None

    @cached_property
    def _lines(self) -> dict[Place, int]:
        return yaml_text.lines_of(self.text)

    def line_of(self, place: Place) -> int | None:
        return next((self._lines[place[:n]] for n in range(len(place), -1, -1) if place[:n] in self._lines), None)

    def error(self, faults: list[tuple[Place, str]]) -> FileError:
        lines = [self._report(self.line_of(place), _in_words(place), text) for place, text in faults[:_MOST_SHOWN]]
        more = [f"… and {len(faults) - _MOST_SHOWN} more."] if len(faults) > _MOST_SHOWN else []
        return FileError("\n".join(lines + more))

    def _report(self, line: int | None, where: str, text: str) -> str:
        return f"{self.name}{f', line {line}' if line else ''}{f' ({where})' if where else ''}: {text}"

    def _data(self) -> Any:
        is_json = self.name.lower().endswith(".json")
        try:
            return yaml_text.read_json(self.text) if is_json else yaml_text.read_yaml(self.text)
        except yaml_text.UnreadableError as error:
            raise FileError(self._report(error.line, "", str(error))) from None

    @cached_property
    def document(self) -> SuiteDocument:
        data = self._data()
        if not isinstance(data, dict):
            cause = "It is empty." if data is None else "It is not a suite file, which has the keys suite and tests."
            raise FileError(f"{self.name}: {cause}")
        try:
            return SuiteDocument.model_validate(data)
        except ValidationError as error:
            raise self.error(problems(error)) from None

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
