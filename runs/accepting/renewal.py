"""Finds the one small change with which a failed condition passes on every reply that a run got."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from conditions.scene import Scene
from conditions.spec import ConditionSpec
from conditions.values import spelt
from conditions.verdicts import CannotAcceptError, CannotTellError
from studio.lib.conversation import Outcome, fingerprint
from studio.lib.masking import MASK
from studio.lib.placeholders import Given, names_in, placeholder


class Hearing(NamedTuple):
    """One reply to the condition's turn, with the values of the row that was played."""

    scene: Scene
    given: Given


def substance(spec: ConditionSpec) -> str:
    return fingerprint(spec.as_data() | {"id": None})


def _written(saved: Any, before: Any, after: Any) -> Any:
    """`saved` with the change from `before`, which is `saved` with its variables filled in, to `after`."""
    if fingerprint(before) == fingerprint(after):
        return saved
    if all(isinstance(value, dict) for value in (saved, before, after)):
        return {key: _written(saved[key], before[key], new) if key in saved else new for key, new in after.items()}
    if all(isinstance(value, list) for value in (saved, before, after)) and len(before) == len(after):
        return [_written(*values) for values in zip(saved, before, after, strict=True)]
    if saved != before:
        name = placeholder(next(names_in(saved)))
        raise CannotAcceptError(f"The expected value comes from {name}. Change it in the test’s variables or rows.")
    return after


def _changed(saved: ConditionSpec, change: dict[str, Any], given: Given) -> ConditionSpec:
    if MASK in spelt(change):
        raise CannotAcceptError("The new value holds a secret that was masked.")
    if given and any(name not in set(saved.names) for name in names_in(change)):
        raise CannotAcceptError("The new value has double braces in it, which this test would read as a variable.")
    before = saved.filled(given).as_data()
    try:
        return type(saved).model_validate(_written(saved.as_data(), before, before | change))
    except ValueError:
        raise CannotAcceptError("The new value is not one that this condition can hold.") from None


async def _passes(spec: ConditionSpec, hearing: Hearing) -> bool:
    try:
        filled = spec.filled(hearing.given)
    except ValueError:
        return False
    return (await filled.evaluate(hearing.scene)).outcome is Outcome.PASSED


def _adds_something(after: ConditionSpec, before: ConditionSpec, siblings: Sequence[ConditionSpec]) -> bool:
    # A tool that is no longer called must not be swapped for one that the turn checks already.
    newly_named = set(after.subjects) - set(before.subjects)
    return not any(after.follows_from(other) or newly_named.intersection(other.subjects) for other in siblings)


async def renew(
    saved: ConditionSpec, siblings: Sequence[ConditionSpec], failed: Hearing, others: Sequence[Hearing]
) -> ConditionSpec:
    """`others` are the run's other rows, repeats and attempts. Raises CannotAcceptError."""
    if any(hearing.scene.is_altered for hearing in (failed, *others)):
        raise CannotAcceptError(
            "A secret or a broken character was taken out of the stored reply, so no new value can be tried on it."
        )
    before = saved.filled(failed.given)
    try:
        changes = before.new_values(before.scenes_in(failed.scene))
    except CannotTellError as error:
        raise CannotAcceptError(str(error)) from None
    found = {substance(spec): spec for spec in (_changed(saved, change, failed.given) for change in changes)}
    passing = [spec for spec in found.values() if await _passes(spec, failed)]
    if not passing:
        raise CannotAcceptError("No single new value makes it pass. Edit the test instead.")
    beside = [sibling.filled(failed.given) for sibling in siblings]
    free = [spec for spec in passing if _adds_something(spec.filled(failed.given), before, beside)]
    if not free:
        raise CannotAcceptError("Another condition of this turn checks that already, so this one would add nothing.")
    if len(free) > 1:
        raise CannotAcceptError("The reply holds several values that could be the new one. Edit the test to choose.")
    for hearing in others:
        if not await _passes(free[0], hearing):
            where = "repeats or attempts" if hearing.given == failed.given else "rows"
            raise CannotAcceptError(f"The test’s {where} disagree in this run, so no one value passes in all of them.")
    return free[0]
