"""Lists of kinds, in which each kind takes one line."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pkgutil import resolve_name
from typing import Any


class Registry(Mapping[str, Any]):
    """The classes named as "module:Class" within a package, by their `key` and in that order.

    A kind whose module is named after its key is found without importing the others.
    """

    def __init__(self, package: str, names: Sequence[str]) -> None:
        self._package, self._names = package, names

    @cached_property
    def _kinds(self) -> dict[str, Any]:
        kinds: dict[str, Any] = {}
        for name in self._names:
            kind = resolve_name(f"{self._package}.{name}")
            if kind.key in kinds:
                raise ValueError(f"{name} has the key “{kind.key}”, which {kinds[kind.key].__name__} has too.")
            kinds[kind.key] = kind
        return kinds

    def __getitem__(self, key: str) -> Any:
        for name in self._names:
            if name.partition(":")[0] == key and (kind := resolve_name(f"{self._package}.{name}")).key == key:
                return kind
        return self._kinds[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._kinds)

    def __len__(self) -> int:
        return len(self._names)
