"""Variables as people type them. A variable's type is that of its value, so a suite file needs no more than that."""

import json
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple, Self

from django import forms

from studio.lib.forms import RowsField, read_json
from studio.lib.placeholders import lone_name
from studio.lib.text import read_cell, unix_lines


class VariableType(NamedTuple):
    label: str
    hint: str
    holds: Callable[[Any], bool]
    read: Callable[[str], Any]
    write: Callable[[Any], str]


def _is_number(value: Any) -> bool:
    return type(value) in (int, float)


def _read_number(text: str) -> Any:
    if not _is_number(value := read_cell(text)):
        raise forms.ValidationError("It must be a number, such as 3 or 0.5.")
    return value


def _read_lines(text: str) -> list[str]:
    return [line.strip() for line in unix_lines(text).split("\n") if line.strip()]


def _is_lines(value: Any) -> bool:
    is_texts = isinstance(value, list) and all(isinstance(item, str) for item in value)
    return is_texts and _read_lines("\n".join(value)) == value


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


# A value has the first type that holds it.
TYPES = {
    "text": VariableType("Text", "", lambda value: isinstance(value, str), str, str),
    "number": VariableType("Number", "Such as 3 or 0.5", _is_number, _read_number, _json),
    "boolean": VariableType("Yes or no", "", lambda value: isinstance(value, bool), lambda text: text == "true", _json),
    "list": VariableType("List", "One item a line", _is_lines, _read_lines, "\n".join),
    "json": VariableType("JSON", 'Such as {"to": "LIS"}', lambda value: True, read_json, _json),
}


class Row(NamedTuple):
    name: str = ""
    type: str = "text"
    text: str = ""

    @classmethod
    def of(cls, name: str, value: Any, *, preferred: str = "text") -> Self:
        key = next(key for key in (preferred, *TYPES) if TYPES[key].holds(value))
        return cls(name, key, TYPES[key].write(value))

    @property
    def details(self) -> VariableType:
        return TYPES[self.type]

    @property
    def words(self) -> str:
        return ("Yes" if self.text == "true" else "No") if self.type == "boolean" else self.text

    @property
    def is_name(self) -> bool:
        """It is `{{ name }}`, which a test fills with a value of any type."""
        return bool(lone_name(self.text.strip()))

    def read(self) -> Any:
        try:
            return self.details.read(self.text)
        except forms.ValidationError as error:
            raise forms.ValidationError(f"{self.name}: {error.messages[0]}") from None


def rows_of(values: Mapping[str, Any]) -> list[Row]:
    return [Row.of(name, value) for name, value in values.items()]


class VariablesWidget(forms.Widget):
    """Each row posts a text and a yes or no, and its type says which of them counts. A template draws the rows."""

    def value_from_datadict(self, data: Any, files: Any, name: str) -> list[Row]:
        columns = zip(*(data.getlist(f"{name}-{part}") for part in ("name", "type", "value", "flag")), strict=False)
        return [
            Row(key.strip(), kind, flag if kind == "boolean" else unix_lines(text))
            for key, kind, text, flag in columns
            if kind in TYPES and (key.strip() or text)
        ]


def as_posted(rows: list[Row]) -> dict[str, list[str]]:
    """The fields from which the widget reads these rows."""
    names, types, texts = map(list, zip(*rows, strict=True)) if rows else ([], [], [])
    return {"variables-name": names, "variables-type": types, "variables-value": texts, "variables-flag": texts}


def read_rows(rows: Iterable[Row]) -> dict[str, Any]:
    rows = list(rows)
    RowsField(noun="variable").clean([(row.name, row.text) for row in rows])
    return {row.name: row.read() for row in rows}
