"""Works out a result's turns, its outcome and its run's counts again, from the verdicts as they now stand."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from operator import attrgetter
from typing import Any

from django.db.models import F

from runs.engine.player import of_repeats
from runs.engine.records import Ending
from runs.models import Overruling, Result, Run, TurnResult
from runs.review.originals import COUNTS, as_it_ended
from runs.simulations import is_unfinished, shortfall
from studio.lib.conversation import Outcome, roll_up

NEVER_SENT = "Turn {} was never sent, so the rest of this test is unchecked. Run it again."
BOT_BROKE = "A call to the bot or a simulated user broke in this test, so overruling cannot make it pass. Run it again."
_ENDING = ("flaky", "message", "repeats", "deciding_repeat", "deciding_attempt", "deciding_turn")


def _recount_turn(turn: TurnResult, overrulings: Sequence[Overruling]) -> None:
    verdicts = [(verdict["outcome"], verdict.get("message", "")) for verdict in turn.verdicts]
    for overruling in overrulings:
        verdicts[overruling.index] = overruling.outcome, overruling.sentence
    if short := shortfall(turn.simulation):
        verdicts.append((Outcome.ERROR, short))
    turn.outcome = roll_up(outcome for outcome, _ in verdicts)
    turn.message = next((text for outcome, text in verdicts if outcome == turn.outcome != Outcome.PASSED), "")
    turn.save(update_fields=["outcome", "message"])


def _of_attempt(turns: Sequence[TurnResult], length: int) -> Ending:
    outcome, attempt = roll_up(turn.outcome for turn in turns), turns[0].attempt
    if outcome is not Outcome.PASSED:
        deciding = next(turn for turn in turns if turn.outcome == outcome)
        return Ending(outcome, attempt, deciding.position, deciding.message)
    if missing := set(range(length)) - {turn.position for turn in turns}:
        return Ending(Outcome.ERROR, attempt, message=NEVER_SENT.format(min(missing) + 1))
    return Ending(Outcome.PASSED, attempt)


def _of_retries(turns: Sequence[TurnResult], length: int, was_flaky: bool) -> Ending:
    """As in a run: one pass is enough, and a failure followed by an error stays failed."""
    attempts = [_of_attempt(list(group), length) for _, group in groupby(turns, attrgetter("attempt"))]
    last = {ending.outcome: ending for ending in attempts}
    if passed := last.get(Outcome.PASSED):
        return Ending(Outcome.PASSED, passed.attempt, flaky=was_flaky or Outcome.FAILED in last)
    return last.get(Outcome.FAILED) or last[Outcome.ERROR]


def _ending(result: Result, original: dict[str, Any]) -> dict[str, Any]:
    if original["status"] == Outcome.ERROR and original["deciding_turn"] is None:
        # No verdict decided it: it was cancelled or stopped.
        return original
    turns = list(result.turns.defer("evidence", "text", "reply"))
    was_flaky = bool(result.source and as_it_ended(result.source).flaky)
    length = len(result.test["turns"])
    repeats = [_of_retries(list(group), length, was_flaky) for _, group in groupby(turns, attrgetter("repeat"))]
    ending = of_repeats(repeats, result.test.get("must_pass")) if original["repeats"] else repeats[0]
    broken = result.turns.filter(reply=None).values_list("simulation", flat=True)
    if ending.outcome == Outcome.PASSED != original["status"] and not all(map(is_unfinished, broken)):
        ending = Ending(Outcome.ERROR, ending.attempt, None, BOT_BROKE, repeat=ending.repeat, repeats=ending.repeats)
    values = (ending.flaky, ending.message, ending.repeats, ending.repeat, ending.attempt, ending.turn)
    return {"status": ending.outcome, **dict(zip(_ENDING, values, strict=True))}


def _share_of_counts(result: Result) -> Counter[str]:
    return Counter(
        {COUNTS[Outcome(result.status)]: 1, "flaky": int(result.flaky), "overruled": int(bool(result.original_status))}
    )


def recount(result: Result, turn: TurnResult) -> None:
    """After an overruling in `turn` was made or taken back. Call it with the run locked."""
    _recount_turn(turn, list(turn.overrulings.all()))
    before = _share_of_counts(result)
    status = result.original_status or result.status
    kept = result.original_ending or {name: getattr(result, name) for name in _ENDING}
    original = {"status": status, **kept}
    if result.overrulings.exists():
        fields = _ending(result, original) | {"original_status": status, "original_ending": kept}
    else:
        fields = original | {"original_status": "", "original_ending": None}
    for name, value in fields.items():
        setattr(result, name, value)
    result.save(update_fields=list(fields))
    change = _share_of_counts(result)
    change.subtract(before)
    Run.objects.filter(pk=result.run_id).update(**{name: F(name) + by for name, by in change.items()})
