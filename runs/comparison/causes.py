"""Tests that did not pass for the same reason: one condition, one judge or script, or one error."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from django.db.models import F

from conditions.kinds import read_condition
from runs.models import Overruling, Run, TurnResult
from runs.remembering import once_finished
from studio.lib.conversation import Outcome, fingerprint

# A live page is drawn several times a second, and finding causes means reading every failed test.
MOST_FAILURES_WHILE_LIVE = 300
# The first sentence, or a clause of four words or more that ends in a colon. What follows is mostly quoted.
_GIST = re.compile(r"(?:\S+ ){3,}?\S+(?=: )|.*", re.DOTALL)
_REQUEST_ID = re.compile(r"\b(?=[\w-]{0,40}\d)[\w-]{12,}")


@dataclass
class Cause:
    key: str
    outcome: Outcome
    text: str
    result_ids: set[int] = field(default_factory=set)
    takes_new_value: bool = False


class Blame(NamedTuple):
    key: str
    text: str
    takes_new_value: bool = False


class Failure(NamedTuple):
    """Where a failed verdict is stored."""

    result_id: int
    turn_id: int
    position: int
    number: int


def gist(message: str) -> str:
    """An error without the parts that differ each time."""
    sentence = " ".join(message[:400].split()).split(". ")[0].removesuffix(".")
    return _REQUEST_ID.sub("…", _GIST.findall(sentence)[0])


@lru_cache(2000)
def _blame(condition: str) -> Blame:
    spec = read_condition(json.loads(condition))
    if spec.agent:
        return Blame(fingerprint(spec.agent), f"{spec.label} “{spec.agent[1]}”")
    return Blame(fingerprint(spec.as_data()), spec.description, spec.takes_new_value)


def failures_of(run: Run) -> Iterator[tuple[Failure, Blame]]:
    deciding = TurnResult.objects.filter(
        result__run=run,
        result__status=Outcome.FAILED,
        repeat=F("result__deciding_repeat"),
        attempt=F("result__deciding_attempt"),
        outcome=Outcome.FAILED,
    )
    overruled = set(Overruling.objects.filter(result__run=run).values_list("turn", "index")) if run.overruled else ()
    rows = deciding.order_by().values_list("result", "result__test", "pk", "position", "verdicts")
    for pk, test, turn, position, verdicts in rows.iterator():
        for index, condition in enumerate(test["turns"][position]["conditions"]):
            if verdicts[index]["outcome"] == (Outcome.PASSED if (turn, index) in overruled else Outcome.FAILED):
                yield Failure(pk, turn, position, index), _blame(json.dumps(condition | {"id": None}))


def _failures(run: Run) -> Iterator[tuple[int, Blame]]:
    return ((failure.result_id, blame) for failure, blame in failures_of(run))


def _errors(run: Run) -> Iterator[tuple[int, Blame]]:
    errors = list(run.results.filter(status=Outcome.ERROR).values_list("pk", "message"))
    gists = {message: gist(message) for message in {message for _, message in errors}}
    wordings: dict[str, str] = {}
    for message, short in gists.items():
        wordings[short] = short if short in wordings else message
    keys = {short: fingerprint(short) for short in wordings}
    return ((pk, Blame(keys[gists[message]], wordings[gists[message]])) for pk, message in errors)


@once_finished
def causes_of(run: Run) -> dict[str, Cause]:
    """By key, the most common first. A test that failed several conditions is under each."""
    causes: dict[str, Cause] = {}
    for outcome, number, find in ((Outcome.FAILED, run.failed, _failures), (Outcome.ERROR, run.errors, _errors)):
        for pk, (key, text, takes_new_value) in find(run) if number else ():
            if key not in causes:
                causes[key] = Cause(key, outcome, text, takes_new_value=takes_new_value)
            causes[key].result_ids.add(pk)
    return {cause.key: cause for cause in sorted(causes.values(), key=lambda c: (-len(c.result_ids), c.text))}
