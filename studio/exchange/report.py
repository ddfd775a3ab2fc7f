"""What an import did, or would do."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from typing import Any

from studio.exchange.document import CaseDocument
from studio.exchange.yaml_writing import write_yaml
from studio.lib.conversation import fingerprint
from studio.suites.models import Suite

# Told the stage in words, and how many of its turns are done, out of how many.
Progress = Callable[[str, int, int], None]


def unwatched(stage: str, done: int, total: int) -> None:
    """The progress of an import that nobody watches."""


@dataclass
class Change:
    what: str
    name: str
    before: str
    after: str
    # Whom else it affects.
    reach: str = ""
    # The turns, conditions and rows that the test would no longer have, in words.
    removes: list[str] = field(default_factory=list)


@dataclass
class ImportReport:
    tests: int = 0
    turns: int = 0
    conditions: int = 0
    # Each has "what" and "name".
    added: list[dict[str, str]] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    # Each is a Loss.
    skipped: list[dict[str, Any]] = field(default_factory=list)
    # How something was understood, where that is worth a look.
    notes: list[str] = field(default_factory=list)
    suites: list[Suite] = field(default_factory=list)
    # The first few tests, as they were read.
    samples: list[CaseDocument] = field(default_factory=list)
    saved: bool = False

    @property
    def approval(self) -> str:
        """Stands for exactly these changes, so that a confirmation cannot cover one that was not shown."""
        return fingerprint([asdict(change) for change in self.changes])

    @property
    def new_tests(self) -> int:
        return sum(entry["what"] == "test" for entry in self.added)

    @property
    def changed_tests(self) -> int:
        return sum(change.what == "test" for change in self.changes)

    def add(self, what: str, name: str) -> None:
        self.added.append({"what": what, "name": name})

    def differs(self, what: str, name: str, before: Any, after: Any) -> bool:
        if fingerprint(before) == fingerprint(after):
            return False
        self.changes.append(Change(what, name, write_yaml(before), write_yaml(after)))
        return True

    def as_data(self) -> dict[str, Any]:
        names = ("tests", "turns", "conditions", "skipped", "notes", "added", "saved")
        changed = [{"what": change.what, "name": change.name, "removes": change.removes} for change in self.changes]
        return {name: getattr(self, name) for name in names} | {"changed": changed}
