"""Which saved test each test of a file stands for, and what it would become."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any, NamedTuple

from django.db.models import Max, QuerySet

from studio.exchange.document import CaseDocument
from studio.exchange.loading import case_data
from studio.exchange.merging import Data, Imprint, merged, removals
from studio.exchange.report import ImportReport
from studio.exchange.source import Source
from studio.lib.conversation import fingerprint
from studio.lib.spec import new_id
from studio.lib.text import count
from studio.suites.models import Case, Suite, next_position
from studio.suites.rows import cells_of, identified


class Match(NamedTuple):
    case: Case
    # None if the test stays as it is.
    becomes: CaseDocument | None


def without_ids(test: CaseDocument) -> dict[str, Any]:
    data = test.as_data()
    for turn in data.get("turns", []):
        for item in (turn, *turn.get("conditions", [])):
            item.pop("id", None)
    data.pop("id", None)
    return data | ({"rows": [cells_of(row) for row in test.rows]} if test.rows else {})


def stamp_of(suite: Suite) -> list[tuple[Any, ...]]:
    """Differs after any change to the suite's tests, since their history notes every edit."""
    cases = Case.everything.filter(suite=suite).annotate(last_change=Max("changes__pk")).order_by("pk")
    return list(cases.values_list("pk", "position", "deleted_at", "last_change"))


class Matcher:
    """All the tests that one import brings to one suite. No saved test is matched twice."""

    def __init__(self, cases: QuerySet[Case], sources: Sequence[Source], report: ImportReport) -> None:
        """`cases` are the suite's, with the deleted ones. A new case is given no suite."""
        self.live, self.report = cases.filter(deleted_at=None), report
        self.tests = [(source, index, test) for source in sources for index, test in enumerate(source.document.tests)]
        self.stored = case_data(self.live)
        self.cases = {case.uid: case for case in cases}
        self.given = [without_ids(test) for _, _, test in self.tests]
        self.imprints = [
            Imprint.of(data).text if source.is_partial else ""
            for (source, _, _), data in zip(self.tests, self.given, strict=True)
        ]
        self.found: dict[int, Case] = {}
        self.reimported: list[Case] = []
        self._saved: dict[int, Data] = {}

    def saved(self, case: Case) -> Data:
        if case.pk not in self._saved:
            self._saved[case.pk] = without_ids(CaseDocument(**self.stored[case.pk]))
        return self._saved[case.pk]

    def _pair_by_id(self) -> None:
        seen = set()
        for number, (source, index, test) in enumerate(self.tests):
            if test.id in seen:
                raise source.error([(("tests", index, "id"), f"Another file gives this suite a test “{test.id}” too.")])
            if test.id:
                seen.add(test.id)
                self.found[number] = self.cases.get(test.id) or Case(uid=test.id)

    def _pair(self, of_test: Callable[[int], Hashable], of_case: Callable[[Case], Hashable]) -> None:
        if len(self.found) == len(self.tests):
            return
        taken = {case.pk for case in self.found.values()}
        free: defaultdict[Hashable, deque[Case]] = defaultdict(deque)
        for case in self.cases.values():
            if case.pk in self.stored and case.pk not in taken and (key := of_case(case)):
                free[key].append(case)
        for number in range(len(self.tests)) if free else ():
            if number not in self.found and (cases := free.get(of_test(number))):
                self.found[number] = cases.popleft()

    def matches(self) -> Iterator[Match]:
        """Of tests that share a name, the unchanged ones find each other first."""
        names = {data["name"] for data in self.given}
        self._pair_by_id()
        self._pair(lambda n: self.imprints[n], lambda case: case.imprint)
        self._pair(
            lambda n: fingerprint(self.given[n]), lambda case: case.name in names and fingerprint(self.saved(case))
        )
        self._pair(lambda n: self.given[n]["name"], lambda case: Imprint.from_text(case.imprint).name)
        self._pair(lambda n: self.given[n]["name"], lambda case: case.name)
        position, edited = next_position(self.live), 0
        for number, (source, _, test) in enumerate(self.tests):
            case = self.found.get(number) or Case(uid=new_id())
            becomes: CaseDocument | None = test
            if case.pk in self.stored:
                becomes, is_edited = self._changed(case, number)
                edited += is_edited
            else:
                case.position, position = position, position + 1
                self.report.add("test", test.name)
            if source.is_partial and case.imprint != self.imprints[number]:
                case.imprint = self.imprints[number]
                self.reimported += [case] if becomes is None else []
            yield Match(case, becomes)
        if edited:
            self.report.notes.append(f"Edits made in the studio are kept in {count(edited, 'test')}.")

    def _may_be_edited(self, case: Case, number: int) -> bool:
        """Otherwise only the file has changed, and there is nothing to merge."""
        return case.imprint == self.imprints[number] or case.imprint != Imprint.of(self.saved(case)).text

    def _changed(self, case: Case, number: int) -> tuple[CaseDocument | None, bool]:
        """What a saved test becomes, and whether that is more than the file says."""
        source, index, test = self.tests[number]
        before, after = self.saved(case), self.given[number]
        is_edited = False
        if source.is_partial and fingerprint(before) != fingerprint(after) and self._may_be_edited(case, number):
            data = merged(Imprint.from_text(case.imprint), before, after)
            # Without their ids, a column called “id” would be taken for them.
            rows = {"rows": identified(data["rows"], case.settings.get("rows", ()))} if "rows" in data else {}
            test = source.validated_test(index, data | rows)
            after = without_ids(test)
            is_edited = Imprint.of(after)._replace(lost=()) != Imprint.of(self.given[number])._replace(lost=())
        if not self.report.differs("test", case.name, before, after):
            return None, is_edited
        self.report.changes[-1].removes = removals(before, after)
        return test, is_edited
