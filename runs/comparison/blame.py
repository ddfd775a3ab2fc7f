"""What a failed or broken test is put down to."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from django.db.models import F
from pydantic_core import from_json, to_json

from conditions.kinds import read_condition
from conditions.verdicts import Comparison
from runs.models import Overruling, Run, TurnResult
from studio.lib.conversation import Outcome, fingerprint

# The first sentence, or a clause of four words or more that ends in a colon. What follows is mostly quoted.
_GIST = re.compile(r"(?:\S+ ){3,}?\S+(?=: )|.*", re.DOTALL)
_REQUEST_ID = re.compile(r"\b(?=[\w-]{0,40}\d)[\w-]{12,}")


class Blame(NamedTuple):
    key: str
    text: str
    takes_new_value: bool = False
    # The slot, tool or event that the condition is about, in words.
    subject: str = ""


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


@lru_cache(5000)
def _blame(condition: bytes) -> Blame:
    spec = read_condition(from_json(condition))
    if spec.agent:
        return Blame(fingerprint(spec.agent), f"{spec.label} “{spec.agent[1]}”")
    subject = next((f"{topic.removesuffix('s')} {name}" for topic, name, _ in spec.subjects), "")
    return Blame(fingerprint(spec.as_data()), spec.description, spec.takes_new_value, subject)


def failures_of(run: Run) -> Iterator[tuple[Failure, Blame, dict[str, Any], str]]:
    """Each with its verdict, and the text of the reply."""
    deciding = TurnResult.objects.filter(
        result__run=run,
        result__status=Outcome.FAILED,
        repeat=F("result__deciding_repeat"),
        attempt=F("result__deciding_attempt"),
        outcome=Outcome.FAILED,
    )
    overruled = set(Overruling.objects.filter(result__run=run).values_list("turn", "index")) if run.overruled else ()
    rows = deciding.order_by().values_list("result", "result__test", "pk", "position", "verdicts", "text")
    for pk, test, turn, position, verdicts, said in rows.iterator():
        for index, condition in enumerate(test["turns"][position]["conditions"]):
            if verdicts[index]["outcome"] == ("passed" if (turn, index) in overruled else "failed"):
                blame = _blame(to_json(condition | {"id": None}))
                yield Failure(pk, turn, position, index), blame, verdicts[index], said


def wider_text(blame: Blame, verdict: dict[str, Any], said: str) -> str:
    """What a failure may have in common with those of other conditions: what it is about, or the words it failed on."""
    if blame.subject:
        return f"The {blame.subject} is not as expected"
    if said and any(Comparison(*fields).actual == said for fields in verdict.get("comparisons", ())):
        return f"The same wrong reply: “{said}”"
    return ""


def errors_of(run: Run) -> Iterator[tuple[int, Blame]]:
    errors = list(run.results.filter(status=Outcome.ERROR).values_list("pk", "message"))
    gists = {message: gist(message) for message in {message for _, message in errors}}
    wordings: dict[str, str] = {}
    for message, short in gists.items():
        wordings[short] = short if short in wordings else message
    blames = {short: Blame(fingerprint(short), wording) for short, wording in wordings.items()}
    return ((pk, blames[gists[message]]) for pk, message in errors)
