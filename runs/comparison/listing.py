"""The list of a run's results: grouped, filtered and paged, in the same few queries whatever their number."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import takewhile

from django.db.models import Exists, F, Min, OuterRef

from runs.comparison.baselines import series
from runs.comparison.edits import edits
from runs.comparison.pairing import NEW, TITLES, Pair
from runs.comparison.setups import Setups
from runs.models import Result, Run, TurnResult
from runs.review.originals import read_overrulings
from studio.lib.conversation import Outcome
from studio.lib.searching import holding

GLIMPSE, PAGE = 20, 100
LONGEST_STREAK = 30
_SHOWN = (
    "run",
    "case",
    "case_uid",
    "row_uid",
    "row",
    "name",
    "status",
    "original_status",
    "flaky",
    "message",
    "deciding_turn",
)
_FLIPS = ("newly-failing", "recovered")
# These filters go by the outcome, and so take in several groups. Any other is one group.
_BY_OUTCOME: dict[str, Callable[[Pair], bool]] = {
    "failed": lambda pair: pair.row.status == Outcome.FAILED,
    "flaky": lambda pair: pair.row.status == Outcome.PASSED and pair.is_flaky,
    "passed": lambda pair: pair.row.status == Outcome.PASSED and not pair.is_flaky,
}


@dataclass
class Entry:
    result: Result
    pair: Pair
    is_edited: bool = False
    # In how many runs in a row it has failed, this one included.
    streak: str = ""
    is_open: bool = False
    # The key that opens it, if it is next to the one that is open.
    shortcut: str = ""

    @property
    def is_new(self) -> bool:
        return self.pair.before == NEW


@dataclass
class Group:
    key: str
    size: int
    entries: list[Entry]
    has_more: bool

    @property
    def title(self) -> str:
        return TITLES[self.key]

    @property
    def results(self) -> list[Result]:
        return [entry.result for entry in self.entries]


def searched(pairs: list[Pair], run: Run, search: str) -> list[Pair]:
    said = TurnResult.objects.filter(holding("text", search), result=OuterRef("pk"))
    matches = holding("name", search) | holding("message", search) | Exists(said)
    # Removed tests are of the other run.
    others = Result.objects.filter(pk__in=[pair.row.pk for pair in pairs if pair.group == "removed"])
    found = {
        pk
        for results in (run.results, others)
        for pk in results.filter(matches).order_by().values_list("pk", flat=True)
    }
    return [pair for pair in pairs if pair.row.pk in found]


def grouped(pairs: list[Pair], show: str, page: int | None) -> list[Group]:
    """With no page, the first few of each group."""
    if show in _BY_OUTCOME:
        pairs = [pair for pair in pairs if pair.group != "removed" and _BY_OUTCOME[show](pair)]
    elif show:
        pairs = [pair for pair in pairs if pair.group == show]
    members: dict[str, list[Pair]] = {key: [] for key in TITLES}
    for pair in pairs:
        members[pair.group].append(pair)
    if page is None:
        # In a large run, the groups after the first are cut shorter, so that their titles stay within reach.
        later = GLIMPSE if len(pairs) <= PAGE else GLIMPSE // 2
        filled = filter(None, members.values())
        shown = [pair for n, group in enumerate(filled) for pair in group[: later if n else GLIMPSE]]
    else:
        shown = [pair for group in members.values() for pair in group][(page - 1) * PAGE : page * PAGE]
    results = Result.objects.only(*_SHOWN).order_by().in_bulk([pair.row.pk for pair in shown])
    read_overrulings(results.values())
    groups = []
    for key, group in members.items():
        if entries := [Entry(results[pair.row.pk], pair) for pair in shown if pair.group == key]:
            groups.append(Group(key, len(group), entries, page is None and len(group) > len(entries)))
    if page and groups:
        groups[-1].has_more = len(pairs) > page * PAGE
    return groups


def mark_edits(groups: list[Group], setups: Setups) -> None:
    """A test that was edited may have flipped for that reason alone."""
    flips = [entry for group in groups if group.key in _FLIPS for entry in group.entries]
    ids = [pk for entry in flips for pk in (entry.result.pk, entry.pair.other_pk) if pk]
    tests = dict(Result.objects.filter(pk__in=ids).values_list("pk", "test"))
    for entry in flips:
        entry.is_edited = any(edits(tests[entry.result.pk], tests[entry.pair.other_pk or 0], setups.names_there))


def _failures_in(runs: list[int], results: list[Result]) -> set[tuple[str, str, int]]:
    if all(result.case_id for result in results):
        # By test and between two keys. Naming the runs would have all their failures read.
        # Without the sum, PostgreSQL would look for the least key among all older results.
        first = Result.objects.filter(run=runs[-1]).aggregate(first=Min(F("pk") + 0))["first"] or 0
        found = Result.objects.filter(
            case__in={result.case_id for result in results},
            row_uid__in={result.row_uid for result in results},
            pk__range=(first, results[0].pk),
        )
    else:
        found = Result.objects.filter(run__in=runs, case_uid__in=[result.case_uid for result in results])
    return set(found.filter(status=Outcome.FAILED).order_by().values_list("case_uid", "row_uid", "run"))


def mark_streaks(groups: list[Group], run: Run) -> None:
    entries = [entry for group in groups if group.key == "still-failing" for entry in group.entries]
    if not entries or run.scope == Run.Scope.REGRADE:
        return
    before = list(series(run).filter(pk__lt=run.pk).values_list("pk", flat=True)[:LONGEST_STREAK])
    failures = _failures_in(before, [entry.result for entry in entries]) if before else set()
    for entry in entries:
        has_failed = ((entry.result.case_uid, entry.result.row_uid, pk) in failures for pk in before)
        if streak := sum(takewhile(bool, has_failed)):
            entry.streak = f"over {streak}" if streak == LONGEST_STREAK else str(streak + 1)


def mark_open(groups: list[Group], selected: Result) -> None:
    entries = [entry for group in groups if group.key != "removed" for entry in group.entries]
    at = next((n for n, entry in enumerate(entries) if entry.result.pk == selected.pk), -1)
    if at >= 0:
        entries[at].is_open = True
    for n, key in ((at - 1, "K"), (at + 1, "J")):
        if 0 <= n < len(entries):
            entries[n].shortcut = key


def tally(pairs: list[Pair]) -> list[tuple[str, str, int]]:
    """The groups that say something about the two runs, with their titles and sizes."""
    sizes = Counter(pair.group for pair in pairs)
    unchanged = ("flaky", "running", "passed", "waiting")
    return [(key, title, sizes[key]) for key, title in TITLES.items() if sizes[key] and key not in unchanged]
