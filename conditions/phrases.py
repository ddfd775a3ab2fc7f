"""The pieces of the sentence that says what a condition checks."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from studio.lib.words import in_words


class Phrase(NamedTuple):
    """A piece of a condition's sentence. `style` is "", "code", "name", "quote" or "note"."""

    text: str
    style: str = ""


_IN_PLAIN_TEXT = {"": "%s", "code": "%s", "name": "%s", "note": "(%s)", "quote": "“%s”"}


def code(text: str) -> Phrase:
    return Phrase(text, "code")


def notes(**switches: Any) -> list[Phrase]:
    return [Phrase(name.replace("_", " "), "note") for name, is_on in switches.items() if is_on]


def in_plain_text(pieces: Iterable[str | Phrase]) -> str:
    return " ".join([p if isinstance(p, str) else _IN_PLAIN_TEXT[p.style] % p.text for p in pieces])


def with_values(values: Mapping[str, Any]) -> list[str | Phrase]:
    """As in: with city `Oslo` and nights `3`."""
    pieces: list[str | Phrase] = []
    for name, value in values.items():
        pieces += [f"{'and' if pieces else 'with'} {name}", code(in_words(value))]
    return pieces
