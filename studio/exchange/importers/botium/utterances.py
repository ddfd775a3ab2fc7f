"""Named lists of ways to say one thing."""

import re
from collections.abc import Iterable

from studio.exchange.bundle import File
from studio.exchange.source import Spot

_PLACE = re.compile(r"%[sdifjoO%]")


def _formatted(variant: str, words: list[str]) -> str:
    rest = iter(words)
    filled = _PLACE.sub(lambda found: "%" if found[0] == "%%" else next(rest, found[0]), variant)
    return " ".join([filled, *rest])


class Utterances:
    def __init__(self, files: Iterable[File]) -> None:
        self.lists: dict[str, list[str]] = {}
        self.spots: dict[str, Spot] = {}
        merged = set()
        for file in files:
            first, *lines = file.text.split("\n")
            if not (name := first.strip()):
                raise file.at(1).error("The first line of an utterances file must be the name of its list.")
            merged |= {name} & self.lists.keys()
            self.spots.setdefault(name, file.at(1))
            self.lists.setdefault(name, []).extend(line.rstrip("\t") for line in lines if line.strip())
        self.lists |= {name: list(dict.fromkeys(self.lists[name])) for name in merged}
        self.sizes = {name: sum(map(len, variants)) for name, variants in self.lists.items()}

    def name_in(self, text: str) -> str | None:
        """The list that a text refers to, as a whole or by its first word."""
        return next((name for name in (text, text.partition(" ")[0]) if name in self.lists), None)

    def size_of(self, text: str) -> int:
        """About how many characters it stands for."""
        name = self.name_in(text)
        return self.sizes[name] + len(self.lists[name]) * (len(text) - len(name)) if name else len(text)

    def variants(self, text: str) -> list[str]:
        if (name := self.name_in(text)) is None:
            return [text]
        if not self.lists[name]:
            raise self.spots[name].error(f"The list {name} is used, but has no utterances under its name.")
        words = text[len(name) :].split(" ")[1:]
        return [_formatted(variant, words) for variant in self.lists[name]] if words else self.lists[name]
