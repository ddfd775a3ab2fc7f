"""Tests that did not pass for the same reason."""

from collections import defaultdict
from dataclasses import dataclass, field

from runs.comparison.blame import Failure, errors_of, failures_of, wider_text
from runs.models import Run
from runs.remembering import once_finished
from studio.lib.conversation import Outcome, fingerprint

# Finding causes means reading every failed test. A page does not wait for more than these.
MOST_FAILURES_AT_ONCE = 300
MOST_LISTED = 20


@dataclass
class Cause:
    key: str
    outcome: Outcome
    text: str
    # What the bot did in the first of its tests.
    example: str = ""
    takes_new_value: bool = False
    result_ids: set[int] = field(default_factory=set)
    failures: list[Failure] = field(default_factory=list)
    # The key of the cause that takes in all of this one's failures, and those of other conditions too.
    within: str = ""

    @property
    def is_shared(self) -> bool:
        return len(self.result_ids) > 1


def _of_failures(run: Run) -> dict[str, Cause]:
    causes: dict[str, Cause] = {}
    by_wider: defaultdict[str, list[tuple[Failure, Cause]]] = defaultdict(list)
    for failure, blame, verdict, said in failures_of(run):
        if (cause := causes.get(blame.key)) is None:
            example = verdict.get("message", "") if blame.subject and verdict["outcome"] == Outcome.FAILED else ""
            cause = causes[blame.key] = Cause(blame.key, Outcome.FAILED, blame.text, example, blame.takes_new_value)
        cause.result_ids.add(failure.result_id)
        cause.failures.append(failure)
        if text := wider_text(blame, verdict, said):
            by_wider[text].append((failure, cause))
    for text, found in by_wider.items():
        if len(found) > 1 and (wider := _widened(text, found)):
            causes[wider.key] = wider
    return causes


def _widened(text: str, found: list[tuple[Failure, Cause]]) -> Cause | None:
    parts, result_ids = {part.key: part for _, part in found}, {failure.result_id for failure, _ in found}
    if any(part.result_ids >= result_ids for part in parts.values()):
        return None
    wider = Cause(fingerprint(text), Outcome.FAILED, text, found[0][1].example, result_ids=result_ids)
    for part in parts.values():
        if part.result_ids <= result_ids:
            part.within = wider.key
    return wider


@once_finished
def causes_of(run: Run) -> dict[str, Cause]:
    """By key, the most common first. A test that failed several conditions is under each."""
    causes = _of_failures(run) if run.failed else {}
    for pk, blame in errors_of(run) if run.errors else ():
        if blame.key not in causes:
            causes[blame.key] = Cause(blame.key, Outcome.ERROR, blame.text)
        causes[blame.key].result_ids.add(pk)
    return {cause.key: cause for cause in sorted(causes.values(), key=lambda c: (-len(c.result_ids), c.text))}


def shared(causes: dict[str, Cause], within: str = "") -> list[Cause]:
    return [cause for cause in causes.values() if cause.within == within and cause.is_shared][:MOST_LISTED]
