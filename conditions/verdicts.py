import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from studio.lib.conversation import Outcome
from studio.lib.masking import Masker

_STORED = {
    "outcome",
    "message",
    "comparisons",
    "quote",
    "model",
    "tokens",
    "cost",
    "reused",
    "printed",
    "line",
    "fix",
    "reply",
}


class Comparison(NamedTuple):
    """Expected beside actual. Both are text, and a type is named where the two could be mistaken."""

    expected: str
    actual: str
    label: str = ""
    expected_type: str = ""
    actual_type: str = ""
    # Whether the two should have been equal, so that marking their differences helps.
    alike: bool = True


@dataclass
class Verdict:
    outcome: Outcome
    message: str
    comparisons: list[Comparison] = field(default_factory=list)
    # Words of the conversation that the verdict rests on.
    quote: str = ""
    # Set when `message` is a model's reasoning.
    model: str = ""
    tokens: int = 0
    cost: float = 0.0
    # The hash of what the model was asked, and whether its answer was taken from an earlier time.
    request: str = ""
    reused: bool = False
    # If a model was asked several times, the hash of each request. `request` then stands for them all.
    parts: tuple[str, ...] = ()
    printed: str = ""
    # The line at which a script broke.
    line: int | None = None
    # The name of the page where the cause of an error is put right.
    fix: str = ""
    # What a model was asked and what it answered.
    evidence: dict[str, Any] = field(default_factory=dict)
    # The number of the one reply of a simulated turn that settled it, if one did.
    reply: int | None = None
    # No later condition of this kind can succeed either, so the run should stop.
    fatal: bool = False
    # `negate` does not turn it round.
    final: bool = False

    def unmasked(self) -> dict[str, Any]:
        data = {key: value for key, value in vars(self).items() if value and key in _STORED}
        return data | {"has_evidence": True} if self.evidence else data

    def as_data(self, masker: Masker) -> dict[str, Any]:
        return {key: value if key == "outcome" else masker.value(value) for key, value in self.unmasked().items()}


def holds(truth: bool, message: str, *comparisons: Comparison, quote: str = "") -> Verdict:
    """`message` states what the bot did, so that it reads right with and without `negate`."""
    if truth:
        return Verdict(Outcome.PASSED, message, quote=quote)
    return Verdict(Outcome.FAILED, message, list(comparisons))


def resting_on(deciding: Verdict, verdicts: Sequence[Verdict], question: str) -> Verdict:
    """The deciding verdict, with what all of them took. `question` tells apart the ways to combine their answers."""
    parts = tuple(dict.fromkeys(part for v in verdicts for part in v.parts or [v.request] if part))
    whole = hashlib.sha256(" ".join([question, *(v.request for v in verdicts)]).encode()).hexdigest()
    return replace(
        deciding,
        tokens=sum(verdict.tokens for verdict in verdicts),
        cost=sum(verdict.cost for verdict in verdicts),
        fatal=any(verdict.fatal for verdict in verdicts),
        reused=any(verdict.reused for verdict in verdicts),
        request=whole if parts else "",
        parts=parts,
    )


class CannotTellError(Exception):
    """The condition is an error, for the reason given."""


class CannotAcceptError(Exception):
    """A failed condition has no new value to take, for the reason given."""
