"""How a test was edited between two runs, in sentences. Its name, its tags and ids do not count."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from agents.spec import AgentName
from conditions.spec import ConditionSpec
from runs.comparison.setups import differing
from studio.exchange.document import CaseDocument, TurnDocument
from studio.lib.conversation import fingerprint
from studio.lib.text import shorten

Renames = Mapping[AgentName, AgentName]
_SETTINGS = {
    "keep_going": "whether it goes on after a failure",
    "max_turns": "its limit of messages",
    "must_pass": "how many repeats must pass",
    "repeat": "how often it is repeated",
    "simulate": "its simulated user",
    "slots": "the slots set before turn 1",
    "user": "the user’s message",
}


def twins(now: Sequence[tuple[str | None, str]], then: Sequence[tuple[str | None, str]]) -> dict[int, int]:
    """Pairs the positions of things that each have an id, perhaps, and a content: by id first, then by content."""
    found: dict[int, int] = {}
    for part in (0, 1):
        free: dict[str | None, list[int]] = {}
        taken = set(found.values())
        for position, thing in enumerate(then):
            if position not in taken and thing[part] is not None:
                free.setdefault(thing[part], []).append(position)
        for position, thing in enumerate(now):
            if position not in found and free.get(thing[part]):
                found[position] = free[thing[part]].pop(0)
    return found


def turn_twins(now: CaseDocument, then: CaseDocument) -> dict[int, int]:
    found = twins(*([(turn.id, turn.goal or turn.user) for turn in test.turns] for test in (now, then)))
    # What is left in the same place is the same turn with another message.
    left = set(range(len(then.turns))) - set(found.values())
    return {position: position for position in range(len(now.turns)) if position in left} | found


def _content(condition: ConditionSpec, renames: Renames) -> str:
    name = renames.get(condition.agent) if condition.agent else None
    return fingerprint(condition.as_data() | {"id": None} | ({name[0]: name[1]} if name else {}))


def same_conditions(now: TurnDocument, then: TurnDocument, renames: Renames) -> dict[int, int]:
    """The positions of the conditions that both turns have, unedited."""
    return twins(
        [(None, _content(condition, renames)) for condition in now.conditions],
        [(None, _content(condition, {})) for condition in then.conditions],
    )


def _settings(now: CaseDocument | TurnDocument, then: CaseDocument | TurnDocument) -> str:
    before, after = (spec.model_dump(exclude={"id", "name", "tags", "turns", "conditions"}) for spec in (then, now))
    return ", ".join(_SETTINGS.get(key, key.replace("_", " ")) for key in differing(before, after))


def _turn_edits(number: int, now: TurnDocument, then: TurnDocument, renames: Renames) -> Iterator[str]:
    if now.agent and now.agent in renames:
        now = now.model_copy(update={"simulate": renames[now.agent][1]})
    if settings := _settings(now, then):
        yield f"Turn {number} differs in {settings}."
    same = same_conditions(now, then, renames)
    for turn, kept, verb in ((then, set(same.values()), "no longer checks"), (now, set(same), "now checks")):
        for position, condition in enumerate(turn.conditions):
            if position not in kept:
                yield f"Turn {number} {verb}: {shorten(condition.description, 200)}"


def edits(now: dict[str, Any], then: dict[str, Any], renames: Renames) -> Iterator[str]:
    if fingerprint(now) == fingerprint(then):
        return
    test, earlier = CaseDocument.model_validate(now), CaseDocument.model_validate(then)
    if settings := _settings(test, earlier):
        yield f"The test differs in {settings}."
    found = turn_twins(test, earlier)
    order = [found[position] for position in sorted(found)]
    if order != sorted(order):
        yield "The turns are in another order."
    for position, turn in enumerate(test.turns):
        if position in found:
            yield from _turn_edits(position + 1, turn, earlier.turns[found[position]], renames)
        else:
            yield f"Turn {position + 1} was added."
    for position in sorted(set(range(len(earlier.turns))) - set(order)):
        gone = earlier.turns[position]
        yield f"The turn “{shorten(gone.goal or gone.user, 80)}” was removed."
