"""One verdict for a simulated turn, from a verdict on each of its replies."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from enum import Enum

from conditions.verdicts import Verdict, resting_on
from studio.lib.conversation import Outcome

PASSED, FAILED, ERROR = Outcome.PASSED, Outcome.FAILED, Outcome.ERROR


class Reach(Enum):
    """Which replies of a simulated turn a condition is about, in the words that pages use."""

    LAST = "on the last reply"
    EVERY = "on every reply"
    # `negate` applies to the whole: no reply may meet it.
    SOME = "on some reply"
    # All of them, checked once as if they were one.
    WHOLE = "on the whole exchange"


def on_every(verdicts: Sequence[Verdict], *, negated: bool = False) -> Verdict:
    """After `negate`. A no for every reply is the opposite of a yes for some."""
    return _settled(verdicts, FAILED, PASSED, "some" if negated else "every")


def on_some(verdicts: Sequence[Verdict]) -> Verdict:
    """Before `negate`. A reply with nothing to look at counts only if all are like it."""
    if all(verdict.final for verdict in verdicts):
        return replace(on_every(verdicts), final=True)
    return _settled([replace(v, outcome=FAILED) if v.final else v for v in verdicts], PASSED, FAILED, "some")


def _settled(verdicts: Sequence[Verdict], by_one: Outcome, by_all: Outcome, question: str) -> Verdict:
    """A reply that could not be checked might have been the one, so an error gives way only to `by_one`."""
    outcomes = [verdict.outcome for verdict in verdicts]
    outcome = next(outcome for outcome in (by_one, ERROR, by_all) if outcome in outcomes)
    index = outcomes.index(outcome)
    one, where = verdicts[index], f"reply {index + 1}"
    asked = [{"reply": number, **verdict.evidence} for number, verdict in enumerate(verdicts, 1) if verdict.evidence]
    whole = replace(
        resting_on(one, verdicts, question),
        printed="\n".join(f"Reply {n}: {v.printed.rstrip()}" for n, v in enumerate(verdicts, 1) if v.printed),
        evidence={"by_reply": asked} if asked else {},
        final=False,
    )
    if outcome is by_all:
        model = next((verdict.model for verdict in verdicts if verdict.model), "")
        return replace(whole, message=_each(verdicts), comparisons=[], quote="", model=model)
    comparisons = [row._replace(label=f"{row.label} in {where}".strip()) for row in one.comparisons]
    message = f"Reply {index + 1} of {len(verdicts)}: {one.message}"
    return replace(whole, message=message, comparisons=comparisons, reply=index + 1 if outcome is by_one else None)


def _each(verdicts: Sequence[Verdict]) -> str:
    numbers = defaultdict(list)
    for number, verdict in enumerate(verdicts, 1):
        numbers[verdict.message].append(str(number))
    if len(numbers) == 1:
        return f"In each of the {len(verdicts)} replies: {verdicts[0].message}"
    return "\n".join(
        f"{'Reply' if len(those) == 1 else 'Replies'} {', '.join(those)}: {message}"
        for message, those in numbers.items()
    )
