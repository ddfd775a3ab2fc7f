"""One verdict for a simulated turn, from a verdict on each of its replies."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from conditions.verdicts import Verdict
from studio.lib.conversation import Outcome

PASSED, FAILED, ERROR = Outcome.PASSED, Outcome.FAILED, Outcome.ERROR


def on_every(verdicts: Sequence[Verdict]) -> Verdict:
    return _settled(verdicts, FAILED, PASSED)


def on_some(verdicts: Sequence[Verdict]) -> Verdict:
    return _settled(verdicts, PASSED, FAILED)


def on_none(verdicts: Sequence[Verdict]) -> Verdict:
    """For a negated `some`, before `negate`. A reply with nothing to look at counts only if all are like it."""
    if all(verdict.final for verdict in verdicts):
        return replace(on_every(verdicts), final=True)
    return on_some([replace(verdict, outcome=FAILED) if verdict.final else verdict for verdict in verdicts])


def _settled(verdicts: Sequence[Verdict], by_one: Outcome, by_all: Outcome) -> Verdict:
    """A reply that could not be checked might have been the one, so an error gives way only to `by_one`."""
    outcomes = [verdict.outcome for verdict in verdicts]
    outcome = next(outcome for outcome in (by_one, ERROR, by_all) if outcome in outcomes)
    index = outcomes.index(outcome)
    one, where = verdicts[index], f"reply {index + 1}"
    asked = [{"reply": number, **verdict.evidence} for number, verdict in enumerate(verdicts, 1) if verdict.evidence]
    whole = replace(
        one,
        tokens=sum(verdict.tokens for verdict in verdicts),
        cost=sum(verdict.cost for verdict in verdicts),
        fatal=any(verdict.fatal for verdict in verdicts),
        printed="\n".join(f"Reply {n}: {v.printed.rstrip()}" for n, v in enumerate(verdicts, 1) if v.printed),
        evidence={"by_reply": asked} if asked else {},
        request="",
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
