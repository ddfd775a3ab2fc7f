"""The settings in botium.json that change what a script means. The rest, with its credentials, is not looked at."""

from collections.abc import Iterator
from typing import Any

from studio.exchange import json_text
from studio.exchange.bundle import File
from studio.exchange.source import Spot
from studio.lib.spec import Unquoted
from studio.lib.text import read_cell


class Config:
    def __init__(self, file: File | None) -> None:
        self._file = file
        self._settings: dict[str, Any] = {}
        if file:
            try:
                found = json_text.read_json(file.text)
            except json_text.UnreadableError as error:
                raise file.at(error.line).error(str(error)) from None
            for key in ("botium", "Capabilities"):
                if not isinstance(found, dict) or not isinstance(found := found.get(key, {}), dict):
                    raise file.at(1).error('It must have the form {"botium": {"Capabilities": {…}}}.')
            self._settings = found
        self.mode = self.text("SCRIPTING_MATCHING_MODE") or "wildcardIgnoreCase"
        self.is_plain = self.flag("SCRIPTING_NORMALIZE_TEXT") is not False
        self.asserters, self.hooks, self.inputs = (
            {entry["ref"] for entry in self._registered(key)} for key in ("ASSERTERS", "LOGIC_HOOKS", "USER_INPUTS")
        )
        self.losses = list(self._losses())

    def at(self, key: str) -> Spot:
        assert self._file
        return self._file.at(self._file.text.partition(f'"{key}"')[0].count("\n") + 1)

    def value(self, key: str) -> Any:
        """Botium also takes any setting as JSON in a text."""
        value = self._settings.get(key)
        if isinstance(value, Unquoted):
            return value.value
        return read_cell(value) if isinstance(value, str) else value

    def text(self, key: str) -> str:
        return value if isinstance(value := self.value(key), str) else ""

    def flag(self, key: str) -> bool | None:
        return None if (value := self.value(key)) is None else bool(value)

    @property
    def step_parameters(self) -> dict[str, Any]:
        return value if isinstance(value := self.value("SCRIPTING_CONVO_STEP_PARAMETERS"), dict) else {}

    def _registered(self, key: str) -> list[dict[str, Any]]:
        entries = value if isinstance(value := self.value(key), list) else []
        return [entry for entry in entries if isinstance(entry, dict) and isinstance(entry.get("ref"), str)]

    def _losses(self) -> Iterator[tuple[Spot, str]]:
        """Those that every test has."""
        for key in ("ASSERTERS", "LOGIC_HOOKS"):
            for entry in self._registered(key):
                if entry.get("global"):
                    yield self.at(key), f"{entry['ref']} applies to every step in Botium. It is not run here."
        for key in ("SCRIPTING_NORMALIZE_TEXT_REMOVE_CHARACTERES", "SCRIPTING_NORMALIZE_TEXT_REMOVE_REGEXP"):
            if self._settings.get(key):
                yield self.at(key), f"{key} is not applied, so the characters that it removes must match too."
