"""What an importer builds. Settings are spelt as in a suite file, and each part remembers its file and line."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any

from studio.exchange.document import SuiteDocument
from studio.exchange.source import Loss, Source, Spot
from studio.lib.spec import Place
from studio.lib.text import storable


@dataclass
class TurnDraft:
    at: Spot
    settings: dict[str, Any]
    conditions: list[tuple[Spot, dict[str, Any]]] = field(default_factory=list)

    def check(self, at: Spot, **condition: Any) -> None:
        self.conditions.append((at, condition))

    def as_data(self) -> dict[str, Any]:
        return self.settings | {"conditions": [condition for _, condition in self.conditions]}


@dataclass
class CaseDraft:
    at: Spot
    name: str
    settings: dict[str, Any] = field(default_factory=dict)
    turns: list[TurnDraft] = field(default_factory=list)
    lost: list[tuple[Spot, str]] = field(default_factory=list)

    def turn(self, at: Spot, **settings: Any) -> TurnDraft:
        self.turns.append(TurnDraft(at, settings))
        return self.turns[-1]

    def lose(self, at: Spot, reason: str) -> None:
        """For a check that is dropped or weakened. The test keeps the list, and the editor shows it."""
        self.lost.append((at, storable(reason)))

    def as_data(self) -> dict[str, Any]:
        # Without folders, so that the same files give the same test from wherever they are imported.
        lost = [
            {"file": PurePosixPath(at.file).name, "line": at.line, "reason": reason}
            for at, reason in dict.fromkeys(self.lost)
        ]
        return {"name": self.name, **self.settings, "lost": lost, "turns": [turn.as_data() for turn in self.turns]}


@dataclass
class SuiteDraft(Source):
    is_partial = True

    name: str
    # Other keys of the suite file, such as judges.
    settings: dict[str, Any] = field(default_factory=dict)
    tests: list[CaseDraft] = field(default_factory=list)
    lost: list[tuple[Spot, str]] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    _noted: set[str] = field(default_factory=set)

    def test(self, at: Spot, name: str, **settings: Any) -> CaseDraft:
        self.tests.append(CaseDraft(at, name, settings))
        return self.tests[-1]

    def lose(self, at: Spot, reason: str) -> None:
        """For what belongs to no imported test, such as a test that is left out. Only the preview shows it."""
        self.lost.append((at, storable(reason)))

    def note(self, at: Spot, remark: str) -> None:
        """For how something was understood, where nothing is lost."""
        self.remarks.append(f"{at}: {remark}")

    def note_once(self, at: Spot, remark: str) -> None:
        """At the first place to which it applies."""
        if remark not in self._noted:
            self._noted.add(remark)
            self.note(at, remark)

    @property
    def notes(self) -> list[str]:
        return self.remarks

    @property
    def losses(self) -> list[Loss]:
        own = [Loss(*at, reason) for at, reason in self.lost]
        of_tests = [Loss(*at, reason, test.name) for test in self.tests for at, reason in test.lost]
        return list(dict.fromkeys(own + of_tests))

    @cached_property
    def document(self) -> SuiteDocument:
        return self.validated({"suite": self.name, **self.settings, "tests": [test.as_data() for test in self.tests]})

    def spot_of(self, place: Place) -> Spot:
        match place:
            case ("tests", int(test), "turns", int(turn), "conditions", int(condition), *_):
                return self.tests[test].turns[turn].conditions[condition][0]
            case ("tests", int(test), "turns", int(turn), *_):
                return self.tests[test].turns[turn].at
            case ("tests", int(test), *_):
                return self.tests[test].at
        return Spot(self.tests[0].at.file if self.tests else self.name)
