"""A draft's answers beside those of the published version."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from typing import Any, NamedTuple

from runs.calibration.agreement import ENOUGH_CASES, Agreement
from runs.calibration.answers import Answer
from runs.calibration.cases import Case
from runs.simulations import last_turn_of

MOST_SHOWN = 50


class Pair(NamedTuple):
    case: Case
    # None if nothing is published yet.
    before: Answer | None
    after: Answer

    @property
    def is_comparable(self) -> bool:
        return self.before is not None and self.before.passed is not None and self.after.passed is not None

    @property
    def flips(self) -> bool:
        return self.is_comparable and self.before is not None and self.before.passed != self.after.passed

    @property
    def is_wrong(self) -> bool:
        return None not in (self.case.right_answer, self.after.passed) and self.case.right_answer != self.after.passed

    def as_data(self) -> dict[str, Any]:
        case, before, after = self
        return {
            "exchanges": last_turn_of(case.conversation),
            "source": case.source,
            "link": case.link,
            "variables": case.overrides.get("variables"),
            "is_negated": bool(case.condition.get("negate")),
            "right_answer": case.right_answer,
            "before": before and before._asdict(),
            "after": after._asdict(),
            "quotes": [after.quote],
            "is_wrong": self.is_wrong,
            "is_chance": bool(self.flips and before and after.request and before.request == after.request),
        }


def _group(pairs: Sequence[Pair], belongs: Callable[[Pair], bool]) -> dict[str, Any]:
    """What the draft gets wrong comes first."""
    found = sorted(filter(belongs, pairs), key=lambda pair: not pair.is_wrong)
    shown = [pair.as_data() for pair in found[:MOST_SHOWN]]
    return {"count": len(found), "shown": shown, "more": len(found) - len(shown)}


def _figures(answers: list[tuple[bool | None, bool]]) -> dict[str, Any] | None:
    agreement = Agreement.of(answers)
    if not agreement.total:
        return None
    return asdict(agreement) | {name: getattr(agreement, name) for name in ("agreed", "total", "rate", "range")}


def compare(pairs: Sequence[Pair]) -> dict[str, Any]:
    reviewed = [pair for pair in pairs if pair.case.review_id]
    # Both figures are over the same reviews, or a draft could look better by breaking on the hard ones.
    counted = [pair for pair in reviewed if pair.is_comparable] or reviewed
    before = [(old.passed, bool(case.right_answer)) for case, old, new in counted if old and new.passed is not None]
    cases = {pair.case.digest for pair in counted if pair.after.passed is not None}
    return {
        "tried": len(pairs),
        "reviewed": len(reviewed),
        "before": _figures(before),
        "after": _figures([(pair.after.passed, bool(pair.case.right_answer)) for pair in counted]),
        "is_too_few": len(cases) < ENOUGH_CASES,
        "flipped": _group(pairs, lambda pair: pair.flips),
        "broken": _group(pairs, lambda pair: pair.after.passed is None),
        "mended": _group(pairs, lambda p: bool(p.before and p.before.passed is None) and p.after.passed is not None),
        "still_wrong": _group(pairs, lambda pair: pair.is_wrong and not pair.flips),
    }
