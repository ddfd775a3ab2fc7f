"""Reads a suite file into a document, or says where it is wrong."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from studio.exchange import yaml_text
from studio.exchange.bundle import File, read_path
from studio.exchange.document import SuiteDocument
from studio.exchange.source import Source, Spot
from studio.lib.spec import Place


@dataclass
class SuiteFile(Source):
    name: str
    text: str

    @classmethod
    def from_bytes(cls, name: str, content: bytes) -> Self:
        return cls(name, File(name, content).unicode_text)

    @classmethod
    def from_path(cls, path: Path) -> Self:
        return cls.from_bytes(str(path), read_path(path))

    @cached_property
    def _lines(self) -> dict[Place, int]:
        return yaml_text.lines_of(self.text)

    def spot_of(self, place: Place) -> Spot:
        lines = (self._lines[place[:n]] for n in range(len(place), -1, -1) if place[:n] in self._lines)
        return Spot(self.name, next(lines, None))

    def _data(self) -> Any:
        is_json = self.name.lower().endswith(".json")
        try:
            return yaml_text.read_json(self.text) if is_json else yaml_text.read_yaml(self.text)
        except yaml_text.UnreadableError as error:
            raise Spot(self.name, error.line).error(str(error)) from None

    @cached_property
    def document(self) -> SuiteDocument:
        data = self._data()
        if not isinstance(data, dict):
            cause = "It is empty." if data is None else "It is not a suite file, which has the keys suite and tests."
            raise Spot(self.name).error(cause)
        return self.validated(data)
