"""Lists of kinds, in which each kind takes one line."""

from collections.abc import Iterable
from pkgutil import resolve_name
from typing import Any


def registry(package: str, names: Iterable[str]) -> dict[str, Any]:
    """The classes named as "module:Class" within the package, by their `key` and in that order."""
    kinds: dict[str, Any] = {}
    for name in names:
        kind = resolve_name(f"{package}.{name}")
        if kind.key in kinds:
            raise ValueError(f"{package}.{name} has the key “{kind.key}”, which {kinds[kind.key].__name__} has too.")
        kinds[kind.key] = kind
    return kinds
