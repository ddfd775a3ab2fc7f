from typing import Any, Self

from pydantic_core import to_json


class Encoded(str):
    """JSON that a JsonText field stores as it is. It takes a fraction of the memory of its value."""

    __slots__ = ()

    @classmethod
    def of(cls, value: Any) -> Self:
        return cls(to_json(value), "utf-8")
