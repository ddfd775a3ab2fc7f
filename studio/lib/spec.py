"""The base of every typed setting. Forms and files go through the same validation."""

import math
import secrets
from typing import Annotated, Any, ClassVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    JsonValue,
    ValidationError,
    model_validator,
)
from pydantic_core import ErrorDetails

from studio.lib.text import is_storable, unix_lines

# The keys and indexes that lead to a setting.
Place = tuple[str | int, ...]


class Unquoted:
    """A number, boolean or null from a file, which is the text as typed where text is wanted."""

    __slots__ = ("typed", "value")

    def __init__(self, typed: str, value: Any) -> None:
        self.typed = typed
        self.value = value


_EMPTY = "It cannot be empty."
_NULLABLE = {type(None), Unquoted}


def _as_text(value: Any) -> Any:
    if type(value) is str and value.isprintable():
        return value
    if isinstance(value, Unquoted):
        if not value.typed:
            raise ValueError('It has no value. Write "" if you mean empty text.')
        return value.typed
    if isinstance(value, str) and not is_storable(value):
        raise ValueError("It holds a NUL character or half of a Unicode pair, which cannot be stored.")
    return value


def _as_value(value: Any) -> Any:
    if type(value) is str:
        return _as_text(value)
    if isinstance(value, Unquoted):
        value = value.value
    if isinstance(value, float) and not math.isfinite(value):
        raise ValueError("It holds a number that is too large.")
    if isinstance(value, dict):
        return {_as_text(key): _as_value(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_as_value(item) for item in value]
    return _as_text(value)


def as_flag(value: Any) -> Any:
    value = _as_value(value)
    return value.lower() == "true" if value in ("True", "TRUE", "False", "FALSE") else value


def _filled(text: str) -> str:
    if not text.strip():
        raise ValueError(_EMPTY)
    return text


def _one_line(text: str) -> str:
    if not text.strip():
        raise ValueError(_EMPTY)
    if "\n" in text or "\r" in text:
        raise ValueError("It must be one line.")
    return text


LONGEST_NAME = 200
ID_PATTERN = r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}$"
AS_TEXT = BeforeValidator(_as_text)
# Put it last, so that it runs first: Annotated[int | None, Field(ge=1), AS_VALUE].
AS_VALUE = BeforeValidator(_as_value)

Text = Annotated[str, AS_TEXT, AfterValidator(unix_lines)]
FilledText = Annotated[Text, AfterValidator(_filled)]
Name = Annotated[str, Field(max_length=LONGEST_NAME), AS_TEXT, AfterValidator(_one_line)]
Id = Annotated[str, Field(pattern=ID_PATTERN), AS_TEXT]
Flag = Annotated[bool, Field(strict=True), BeforeValidator(as_flag)]
Value = Annotated[JsonValue, AS_VALUE]
Values = Annotated[dict[str, JsonValue], AS_VALUE]
Seconds = Annotated[float, Field(gt=0, le=3600, strict=True), AS_VALUE]
Concurrency = Annotated[int, Field(ge=1, le=1000, strict=True), AS_VALUE]


class Spec(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True, allow_inf_nan=False, hide_input_in_errors=True)

    # Optional settings that null does not leave at their default.
    null_matters: ClassVar[tuple[str, ...]] = ()

    @model_validator(mode="before")
    @classmethod
    def _leave_out_nulls(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        if _NULLABLE.isdisjoint(map(type, data.values())):
            return data
        nulls = [key for key, item in data.items() if item is None or (type(item) is Unquoted and item.value is None)]
        if not nulls:
            return data
        optional = {name for name, field in cls.model_fields.items() if not field.is_required()}
        left_out = optional.intersection(nulls).difference(cls.null_matters)
        return {key: item for key, item in data.items() if key not in left_out}

    def as_data(self) -> dict[str, Any]:
        """The settings as a suite file holds them."""
        data: dict[str, Any] = self.__pydantic_serializer__.to_python(self, exclude_defaults=True)
        return data


class FieldError(ValueError):
    """Raised by a check of a whole spec, to put its message beside one field."""

    def __init__(self, place: str | Place, message: str) -> None:
        super().__init__(message)
        self.place = (place,) if isinstance(place, str) else place
        self.field = str(self.place[0])


def new_id() -> str:
    return secrets.token_hex(6)


def problems(error: ValidationError) -> list[tuple[Place, str]]:
    """Each fault's place and a plain sentence about it."""
    found = []
    for detail in error.errors():
        cause = detail.get("ctx", {}).get("error")
        place = (*detail["loc"], *cause.place) if isinstance(cause, FieldError) else detail["loc"]
        found.append((place, str(cause) if cause else _sentence(detail)))
    return found


_SENTENCES = {
    "missing": "It is required.",
    "extra_forbidden": "This key is not known here.",
    "string_type": "It must be text.",
    "bool_type": "It must be true or false.",
    "int_type": "It must be a whole number.",
    "float_type": "It must be a number.",
    "list_type": "It must be a list.",
    "dict_type": "It must be a set of names and values.",
    "model_type": "It must be a set of keys and values.",
    "string_pattern_mismatch": "It must be up to 64 letters, digits, dots, dashes and underscores.",
}


def _sentence(detail: ErrorDetails) -> str:
    message = detail["msg"].replace("Input should", "It must").replace("String should", "It must")
    return _SENTENCES.get(detail["type"]) or message.rstrip(".") + "."
