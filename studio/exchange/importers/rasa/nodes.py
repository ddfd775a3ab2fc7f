"""A Rasa file as values that know their lines. Text stays as typed, and only values follow YAML 1.2's rules."""

import math
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from studio.exchange import yaml_text
from studio.exchange.bundle import File
from studio.exchange.json_text import UnreadableError
from studio.exchange.source import FileError, Spot
from studio.lib.spec import Place, Unquoted
from studio.lib.text import shorten

_WORDS: dict[str, bool | None] = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
_WHOLE = re.compile(r"[-+]?[0-9][0-9_]*")
_OTHER_BASE = re.compile(r"[-+]?(0o[0-7]+|0x[0-9a-fA-F]+|0b[01]+)")
_DECIMAL = re.compile(r"[-+]?(\.[0-9]+|[0-9][0-9_]*(\.[0-9]*)?)([eE][-+]?[0-9]+)?")
_LONGEST_NUMBER = 300


def resolve(typed: str) -> Any:
    """What Rasa makes of a scalar without quotes."""
    if typed in _WORDS:
        return Unquoted(typed, _WORDS[typed])
    if len(typed) <= _LONGEST_NUMBER:
        digits = typed.replace("_", "")
        if _WHOLE.fullmatch(typed):
            return Unquoted(typed, int(digits))
        if _OTHER_BASE.fullmatch(typed):
            return Unquoted(typed, int(typed, 0))
        if _DECIMAL.fullmatch(typed) and math.isfinite(float(digits)):
            return Unquoted(typed, float(digits))
    return typed


def _plain(data: Any) -> Any:
    if isinstance(data, dict):
        return {key: _plain(item) for key, item in data.items()}
    if isinstance(data, list):
        return list(map(_plain, data))
    return data.value if isinstance(data, Unquoted) else data


@dataclass(frozen=True, slots=True)
class Node:
    data: Any
    place: Place
    at: Spot
    lines: Mapping[Place, int]

    def __bool__(self) -> bool:
        """False if it is missing, null or empty."""
        return (self.data.value if isinstance(self.data, Unquoted) else self.data) not in (None, "", [], {})

    def __getitem__(self, key: str) -> "Node":
        return self._child(key, self._mapping.get(key))

    def get(self, key: str) -> "Node | None":
        """For a key whose null differs from leaving it out."""
        if key not in self:
            return None
        return self[key]

    def __contains__(self, key: str) -> bool:
        return key in self._mapping

    def _child(self, step: str | int, data: Any) -> "Node":
        place = (*self.place, step)
        return Node(data, place, Spot(self.at.file, self.lines.get(place, self.at.line)), self.lines)

    def error(self, cause: str) -> FileError:
        return self.at.error(cause)

    @property
    def _subject(self) -> str:
        keys = [step for step in self.place if isinstance(step, str)]
        if not keys:
            return "The file"
        return f"{'An entry of ' if isinstance(self.place[-1], int) else ''}“{shorten(keys[-1], 60)}”"

    @property
    def is_mapping(self) -> bool:
        return isinstance(self.data, dict)

    @property
    def _mapping(self) -> dict[str, Any]:
        if self and not self.is_mapping:
            raise self.error(f"{self._subject} must be a set of keys and values.")
        return self.data if self.is_mapping else {}

    def pairs(self) -> list[tuple[str, "Node"]]:
        return [(key, self[key]) for key in self._mapping]

    def only(self, *known: str) -> "Node":
        for key in self._mapping:
            if key not in known:
                raise self[key].error(f"The key “{shorten(key, 60)}” is not known here. These are: {', '.join(known)}.")
        return self

    def items(self) -> list["Node"]:
        if not self:
            return []
        if not isinstance(self.data, list):
            raise self.error(f"{self._subject} must be a list, with a dash before each entry.")
        return [self._child(index, item) for index, item in enumerate(self.data)]

    @property
    def text(self) -> str:
        if isinstance(self.data, dict | list):
            raise self.error(f"{self._subject} must be text. If it starts with a bracket, put it in quotes.")
        return self.data.typed if isinstance(self.data, Unquoted) else self.data or ""

    @property
    def name(self) -> str:
        if not self.text.strip():
            raise self.error(f"{self._subject} is missing, or has no value.")
        return self.text

    def choice(self, allowed: Collection[str]) -> str:
        if self.text.lower() not in allowed:
            raise self.error(f"{self._subject} must be {' or '.join(allowed)}.")
        return self.text.lower()

    @property
    def value(self) -> Any:
        return _plain(self.data)


def read_file(file: File) -> Node:
    lines: dict[Place, int] = {}
    try:
        data = yaml_text.read_yaml(file.text, lines=lines, resolve=resolve)
    except UnreadableError as error:
        raise file.at(error.line).error(str(error)) from None
    return Node(data, (), file.at(1), lines)
