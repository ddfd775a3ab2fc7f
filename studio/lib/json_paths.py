"""JSONPath (RFC 9535), with the difference between "there is none" and "it is not there"."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, lru_cache, reduce
from itertools import islice
from operator import getitem
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

from pydantic import AfterValidator

from studio.lib.spec import AS_TEXT

if TYPE_CHECKING:
    import jsonpath

MOST_MATCHES = 50_000
_PATTERN_SECONDS = 0.2
# The keys and indexes that lead to a value.
Location = tuple[str | int, ...]


class Match(NamedTuple):
    location: Location
    value: Any


@dataclass
class Found:
    # Null is no match: it is how many bots leave something out.
    matches: list[Match]
    # Nothing matched because the path ran into an empty list.
    is_empty: bool = False

    @property
    def is_missing(self) -> bool:
        return not (self.matches or self.is_empty)


@cache
def _environment() -> "jsonpath.JSONPathEnvironment":
    import jsonpath  # takes 0.1 s, which a bot without a mapping does not need
    from jsonpath.function_extensions import Search

    class Timed(Search):
        def __init__(self, method: str) -> None:
            super().__init__(thread_safe=True)
            self._method = method

        def __call__(self, value: object, pattern: object) -> bool:
            compiled = self.check_cache(pattern) if isinstance(pattern, str) and isinstance(value, str) else None
            return bool(compiled and getattr(compiled, self._method)(value, timeout=_PATTERN_SECONDS))

    environment = jsonpath.JSONPathEnvironment(strict=True)
    environment.function_extensions.update(match=Timed("fullmatch"), search=Timed("search"))
    return environment


@lru_cache(maxsize=1000)
def _compiled(path: str) -> Callable[[Any], Found]:
    import jsonpath
    from jsonpath.selectors import IndexSelector, NameSelector

    try:
        query = _environment().compile(path)
    except (jsonpath.JSONPathError, RecursionError) as error:
        cause = getattr(error, "message", "it is nested too deeply")
        raise ValueError(f"{path} is not a JSONPath such as $.messages[*].text: {cause}.") from None
    assert isinstance(query, jsonpath.JSONPath)
    segments = query.segments

    def follow(document: Any, steps: int) -> list[Match]:
        if isinstance(document, str):  # which the library would parse as JSON
            return [] if steps else [Match((), document)]
        part = jsonpath.JSONPath(env=query.env, segments=segments[:steps])
        try:
            nodes = list(islice(part.finditer(document), MOST_MATCHES + 1))
        except (TimeoutError, jsonpath.JSONPathError):
            raise ValueError(f"{path} takes too much work to follow") from None
        if len(nodes) > MOST_MATCHES:
            raise ValueError(f"{path} matches more than {MOST_MATCHES:,} things, which is the limit")
        return [Match(tuple(node.parts), node.obj) for node in nodes if node.obj is not None]

    def run(document: Any) -> Found:
        if matches := follow(document, len(segments)):
            return Found(matches)
        for steps in reversed(range(len(segments))):
            if reached := follow(document, steps):
                wants_one = any(isinstance(one, NameSelector | IndexSelector) for one in segments[steps].selectors)
                return Found([], not wants_one and all(match.value in ([], {}) for match in reached))
        return Found([])

    return run


def find(path: str, document: Any) -> Found:
    return _compiled(path)(document)


def first(path: str | None, document: Any) -> Any:
    return next((match.value for match in find(path, document).matches), None) if path else None


def walk(value: Any, location: Location = ()) -> Iterator[Match]:
    yield Match(location, value)
    for key, item in children(value):
        yield from walk(item, (*location, key))


def children(value: Any) -> list[tuple[Any, Any]]:
    return list(value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ())


def value_at(answer: Any, location: Location) -> Any:
    return reduce(getitem, location, answer)


def checked_path(path: str) -> str:
    _compiled(path.strip())
    return path.strip()


def literal(value: str | bool) -> str:
    plain = isinstance(value, str) and re.fullmatch(r"[\w .:/-]*", value)
    return f"'{value}'" if plain else json.dumps(value)


def spell(location: Location, root: str = "$") -> str:
    return root + "".join(
        f"[{key}]"
        if isinstance(key, int)
        else f".{key}"
        if key.isascii() and key.isidentifier()
        else f"[{literal(key)}]"
        for key in location
    )


JsonPath = Annotated[str, AS_TEXT, AfterValidator(checked_path)]
