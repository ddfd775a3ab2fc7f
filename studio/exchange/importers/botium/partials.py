"""Puts partial convos in the places that include them."""

from collections.abc import Iterable

from studio.exchange.importers.botium.script import Convo, Step
from studio.exchange.source import Spot
from studio.lib.text import shorten

MOST_DEPTH = 50
MOST_STEPS = 5_000


class Partials:
    def __init__(self, partials: Iterable[Convo]) -> None:
        self._by_name: dict[str, Convo] = {}
        # Each is expanded once, or a few files that include each other twice would take for ever.
        self._expanded: dict[str, tuple[list[Step], int]] = {}
        for partial in partials:
            if "|" in partial.name:
                raise partial.at.error(f"The name of a partial convo cannot have a | in it: “{partial.name}”.")
            if (first := self._by_name.setdefault(partial.name, partial)) is not partial:
                raise partial.at.error(f"The partial convo “{partial.name}” is also defined in {first.at.file}.")

    def expand(self, convo: Convo) -> list[Step]:
        return self._steps(convo, ())[0]

    def _steps(self, convo: Convo, path: tuple[str, ...]) -> tuple[list[Step], int]:
        """With the number of levels of partials in them."""
        steps, levels = [], 0
        for step in convo.steps:
            if not step.only_includes and not (path and step.sender in ("begin", "end")):
                steps.append(step)
            for at, name in step.includes:
                inner, inner_levels = self._include(at, name, path)
                steps += inner
                levels = max(levels, inner_levels + 1)
                _refuse_long(steps, at)
            _refuse_long(steps, step.at)
        return steps, levels

    def _include(self, at: Spot, name: str, path: tuple[str, ...]) -> tuple[list[Step], int]:
        if name in path:
            circle = " → ".join([*path[path.index(name) :], name])
            raise at.error(f"Partial convos include each other in a circle: {circle}.")
        if name not in self._by_name:
            known = shorten(", ".join(self._by_name), 200)
            hint = f"These files have: {known}." if known else "Import the folder that has its .pconvo.txt file too."
            raise at.error(f"There is no partial convo called “{shorten(name, 100)}”. {hint}")
        if name not in self._expanded and len(path) < MOST_DEPTH:
            self._expanded[name] = self._steps(self._by_name[name], (*path, name))
        if name not in self._expanded or len(path) + self._expanded[name][1] >= MOST_DEPTH:
            raise at.error(f"Partial convos are nested more than {MOST_DEPTH} deep here, which is the limit.")
        return self._expanded[name]


def _refuse_long(steps: list[Step], at: Spot) -> None:
    if len(steps) > MOST_STEPS:
        raise at.error(f"With its partial convos, this has more than {MOST_STEPS:,} sections, which is the limit.")
