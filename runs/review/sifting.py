"""Picks from a run that has just ended the model verdicts that a person should look at."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from django.db import transaction
from django.db.models import BooleanField, Exists, ExpressionWrapper, Max, OuterRef, Q, QuerySet, Subquery

from runs.models import UNFINISHED, AgentVerdict, QueuedVerdict, Result, Review, Run
from runs.review.reviews import condition_at, model_verdicts
from studio.lib.conversation import Outcome, fingerprint
from studio.lib.text import count

Cause = QueuedVerdict.Cause
# One pass in this many is sampled, within a bound on each run and on all that wait.
SAMPLE_ONE_IN, MOST_SAMPLED, MOST_SAMPLES_WAITING = 10, 5, 20
RUNS_SEARCHED = 200
_BATCH = 500


@dataclass
class Given:
    """One verdict of the run."""

    pk: int
    result_id: int
    position: int
    index: int
    outcome: str
    request: str
    # Whether this request has ever been answered with a yes, and with a no.
    had_yes: bool
    had_no: bool
    is_reviewed: bool

    @property
    def question(self) -> str:
        return self.request or f"verdict {self.pk}"


Pick = tuple[Given, Cause, str]


def _as_a_reviewer_wanted() -> QuerySet[Review]:
    """For a verdict of a re-grade: reviews of the verdict before it that asked for the answer that it now has."""
    same = {f"verdict__{field}": OuterRef(field) for field in ("agent", "index", "turn__position", "turn__repeat")}
    return Review.objects.filter(
        verdict__turn__result=OuterRef("turn__result__source"), right_answer=OuterRef("answer"), **same
    )


def _given(run: Run) -> list[Given]:
    # `in` lets SQLite use the index, where a bare boolean would not.
    alike = AgentVerdict.objects.filter(request=OuterRef("request")).exclude(request="")
    yes, no = (Exists(alike.filter(answer__in=[answer])) for answer in (True, False))
    of_request = Review.objects.filter(request=OuterRef("request")).exclude(request="")
    is_reviewed = Exists(of_request) | Exists(Review.objects.filter(verdict=OuterRef("pk")))
    if run.scope == Run.Scope.REGRADE:
        is_reviewed |= Q(Exists(_as_a_reviewer_wanted()))
    rows = model_verdicts().filter(run=run).order_by("turn__result__position", "pk")
    fields = ("pk", "turn__result", "turn__position", "index", "outcome", "request")
    return [Given(*row) for row in rows.values_list(*fields, yes, no, ExpressionWrapper(is_reviewed, BooleanField()))]


def _identity(result: Result, position: int, index: int) -> str:
    """Follows a condition from run to run, until it is edited."""
    condition = condition_at(result, position, index)
    return fingerprint([result.case_uid, result.row_uid, condition.get("id") or position, condition])


def _results(ids: set[int]) -> dict[int, Result]:
    return Result.objects.only("run", "case_uid", "row_uid", "test").in_bulk(ids)


def _last_time(run: Run) -> tuple[set[str], dict[str, int]]:
    """Of the tests with a failure, in their last result on this bot: what failed, and in which run the rest passed."""
    earlier = Run.objects.filter(suite_name=run.suite_name, bot_name=run.bot_name, pk__lt=run.pk)
    failing = model_verdicts().filter(run=run, outcome=Outcome.FAILED).values("turn__result__case_uid")
    results = Result.objects.filter(
        run__in=list(earlier.values_list("pk", flat=True)[:RUNS_SEARCHED]), case_uid__in=failing
    ).exclude(status__in=[*UNFINISHED, Outcome.ERROR], original_status="")
    last = results.order_by().values("case_uid", "row_uid").annotate(last=Max("pk")).values("last")
    verdicts = model_verdicts().filter(turn__result__in=Subquery(last))
    rows = list(verdicts.values_list("turn__result", "turn__position", "index", "outcome"))
    found = _results({row[0] for row in rows})
    failed, passed = set(), {}
    for pk, position, index, outcome in rows:
        identity = _identity(found[pk], position, index)
        if outcome == Outcome.FAILED:
            failed.add(identity)
        else:
            passed[identity] = found[pk].run_id
    return failed, passed


def _unstable(given: Sequence[Given]) -> Iterator[Pick]:
    tallies: defaultdict[tuple[int, int, int], Counter[str]] = defaultdict(Counter)
    for one in given:
        tallies[one.result_id, one.position, one.index][one.outcome] += 1
    for one in given:
        tally = tallies[one.result_id, one.position, one.index]
        if one.had_yes and one.had_no:
            yield one, Cause.UNSTABLE, "The model has answered both yes and no about this very conversation."
        elif len(tally) > 1:
            passes, failures = (count(tally[outcome], "time") for outcome in (Outcome.PASSED, Outcome.FAILED))
            yield one, Cause.UNSTABLE, f"Within one run this condition passed {passes} and failed {failures}."


def _new_failures(run: Run, given: Sequence[Given]) -> Iterator[Pick]:
    failures = [one for one in given if one.outcome == Outcome.FAILED]
    if not failures:
        return
    results = _results({one.result_id for one in failures})
    failed, passed = _last_time(run)
    for one in failures:
        if (identity := _identity(results[one.result_id], one.position, one.index)) not in failed:
            since = (
                f"passed in run {passed[identity]}"
                if identity in passed
                else "is new, edited or was not checked last time"
            )
            yield one, Cause.NEW_FAILURE, f"This failure is new: the condition {since}."


def _sample(passes: Sequence[Given]) -> Iterator[Pick]:
    distinct = list({one.question: one for one in passes}.values())
    for one in random.sample(distinct, min(MOST_SAMPLED, math.ceil(len(distinct) / SAMPLE_ONE_IN))):
        yield one, Cause.SAMPLE, "This pass was picked at random, since a wrong pass would otherwise go unnoticed."


def _among(field: str, values: Sequence[str]) -> Iterator[QuerySet[QueuedVerdict]]:
    for start in range(0, len(values), _BATCH):
        yield QueuedVerdict.objects.filter(**{f"{field}__in": values[start : start + _BATCH]})


def _picks(run: Run, given: Sequence[Given]) -> list[Pick]:
    """At most one for each question. One that already waits is picked again only for a more telling cause."""
    questions = [one.question for one in given]
    asked = {
        key: cause for rows in _among("question", questions) for key, cause in rows.values_list("question", "cause")
    }
    picks: dict[str, Pick] = {}
    for one, cause, why in (*_unstable(given), *_new_failures(run, given)):
        if not one.is_reviewed and (one.question not in asked or cause < (asked[one.question] or 0)):
            picks.setdefault(one.question, (one, cause, why))
    # Someone who runs one test from the editor reads its verdicts there.
    passes = [] if run.scope == Run.Scope.TEST else [one for one in given if one.outcome == Outcome.PASSED]
    taken = asked.keys() | picks.keys()
    return [*picks.values(), *_sample([one for one in passes if not one.is_reviewed and one.question not in taken])]


def fill_queue(run_id: int) -> None:
    run = Run.objects.defer("plan").get(pk=run_id)
    if not (picks := _picks(run, _given(run))):
        return
    results = _results({one.result_id for one, _, _ in picks})
    entries: dict[str, QueuedVerdict] = {}
    for one, cause, why in picks:
        result = results[one.result_id]
        condition = condition_at(result, one.position, one.index).get("id") or [one.position, one.index]
        subject = fingerprint([run.suite_name, run.bot_name, result.case_uid, result.row_uid, condition, one.outcome])
        entry = QueuedVerdict(verdict_id=one.pk, question=one.question, subject=subject, cause=cause, why=why)
        entries.setdefault(subject, entry)
    _enter(list(entries.values()))


@transaction.atomic
def _enter(entries: Sequence[QueuedVerdict]) -> None:
    for rows in _among("question", [entry.question for entry in entries]):
        rows.exclude(cause=None).delete()
    for cause in Cause:
        for rows in _among("subject", [entry.subject for entry in entries if entry.cause == cause]):
            rows.filter(cause__gte=cause).delete()
    QueuedVerdict.objects.bulk_create(entries, ignore_conflicts=True)
    samples = QueuedVerdict.objects.filter(cause=Cause.SAMPLE).order_by("-pk").values_list("pk", flat=True)
    QueuedVerdict.objects.filter(pk__in=list(samples[MOST_SAMPLES_WAITING:])).delete()
