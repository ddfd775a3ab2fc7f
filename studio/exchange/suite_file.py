"""Reads a suite file into a document, or says where it is wrong."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from studio.exchange.bundle import File, read_path
from studio.exchange.document import SuiteDocument
from studio.exchange.json_text import UnreadableError, read_json
from studio.exchange.source import Source, Spot
from studio.lib.spec import Place


def _emptying(items: list[Any]) -> Iterator[Any]:
    """So that a large file's tests are not in memory twice, as read and as validated."""
    items.reverse()
    while items:
        yield items.pop()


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
        from studio.exchange.yaml_text import lines_of

        return lines_of(self.text)

    def spot_of(self, place: Place) -> Spot:
        lines = (self._lines[place[:n]] for n in range(len(place), -1, -1) if place[:n] in self._lines)
        return Spot(self.name, next(lines, None))

    def _data(self) -> Any:
        try:
            if self.name.lower().endswith(".json"):
                return read_json(self.text)
            from studio.exchange.yaml_text import read_yaml

            return read_yaml(self.text)
        except UnreadableError as error:
            raise Spot(self.name, error.line).error(str(error)) from None

    @cached_property
    def document(self) -> SuiteDocument:
        data = self._data()
        if not isinstance(data, dict):
            cause = "It is empty." if data is None else "It is not a suite file, which has the keys suite and tests."
            raise Spot(self.name).error(cause)
        if isinstance(data.get("tests"), list):
            data["tests"] = _emptying(data["tests"])
        return self.validated(data)
