"""Dataclasses for scripts. The library writes a field's name into code that it runs, so scripts cannot alter one."""

import dataclasses
import functools
import inspect
from typing import Any, NamedTuple

from . import guards
from .channel import stop


class FieldOptions(dict[str, Any]):
    """What `field(...)` gives. The real Field is made from it out of the script's reach."""


class Field(NamedTuple):
    name: str
    type: Any
    default: Any


def dataclass(cls: Any = None, /, **options: Any) -> Any:
    if cls is None:
        return functools.partial(dataclass, **options)
    # Other kinds of class, such as a TypedDict, can have any text as a field's name.
    if type(cls) is not type or cls.__module__ != guards.SCRIPT_MODULE:
        stop("Scripts cannot make a dataclass of this kind of class.")
    for name in inspect.get_annotations(cls):
        if type(name) is not str or not name.isidentifier() or guards.is_forbidden_attribute(name):
            stop(guards.refusal(name))
        if isinstance(given := vars(cls).get(name), FieldOptions):
            setattr(cls, name, dataclasses.field(**given))
    return dataclasses.dataclass(cls, **options)


def fields(record: Any) -> tuple[Field, ...]:
    return tuple(Field(field.name, field.type, field.default) for field in dataclasses.fields(record))


def replace(record: Any, /, **changes: Any) -> Any:
    kept = {field.name: getattr(record, field.name) for field in dataclasses.fields(record) if field.init}
    return type(record)(**kept | changes)


NAMES = {"dataclass": dataclass, "field": FieldOptions, "fields": fields, "replace": replace}
