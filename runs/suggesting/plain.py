"""The suggestions that need no model: slots that changed, tools that were called, or else the words."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from conditions.offers import is_about, wordings
from conditions.spec import ConditionSpec
from conditions.values import look_up
from runs.suggesting.history import History
from runs.suggesting.steadiness import Seen, Steadiness, UnsteadyError
from studio.lib.conversation import Reply, fingerprint
from studio.lib.masking import MASK

MOST_PARTS_OF_A_SLOT = 5


@dataclass
class Idea:
    condition: dict[str, Any]
    notes: list[str] = field(default_factory=list)
    # The bot has not always done it, so it is not ticked to begin with.
    is_doubtful: bool = False

    def missed(self, what: str, misses: int, replies: int) -> "Idea":
        if misses:
            self.notes.append(f"It was not {what} in {misses} of {replies} other replies to this turn.")
            self.is_doubtful = True
        return self


def _steady_parts(seen: Seen, before: Any, path: str, steadiness: Steadiness) -> Iterator[Idea]:
    """Of a slot that is an object, the values inside it that changed and can be expected again."""
    for key, value in seen.value.items():
        old = before.get(key) if isinstance(before, dict) else None
        if "." in key or value is None or fingerprint(old) == fingerprint(value):
            continue
        try:
            yield Idea({"slot": f"{path}.{key}", "value": steadiness.expected(seen.inside(key))})
        except UnsteadyError:
            if isinstance(value, dict):
                yield from _steady_parts(seen.inside(key), old, f"{path}.{key}", steadiness)


def _slot(name: str, value: Any, before: Any, history: History, steadiness: Steadiness) -> list[Idea]:
    earlier, rows = (
        [look_up(reply.slots, name) for reply in replies if reply.slots is not None]
        for replies in (history.replies, history.other_rows)
    )
    others = [*earlier, *rows]
    if value is None:
        return [Idea({"slot": name, "value": None}).missed("unset", len(others) - others.count(None), len(others))]
    seen = Seen(name, value, *([other for other in values if other is not None] for values in (earlier, rows)))
    try:
        ideas = [Idea({"slot": name, "value": steadiness.expected(seen)})]
    except UnsteadyError as why:
        parts = list(_steady_parts(seen, before, name, steadiness)) if isinstance(value, dict) else []
        ideas = parts[:MOST_PARTS_OF_A_SLOT] or [Idea({"slot": name}, [f"Its value is left out: it {why}."])]
    return [idea.missed("set", others.count(None), len(others)) for idea in ideas]


def _steady_arguments(seen: Seen, steadiness: Steadiness, notes: list[str]) -> dict[str, Any]:
    kept = {}
    for key, value in seen.value.items():
        if isinstance(value, dict):
            if inner := _steady_arguments(seen.inside(key), steadiness, notes):
                kept[key] = inner
        elif value is not None and MASK not in key:
            try:
                kept[key] = steadiness.expected(seen.inside(key))
            except UnsteadyError as why:
                notes.append(f"{key} is left out: it {why}.")
    return kept


def _tool(name: str, arguments: Any, nth: int, history: History, steadiness: Steadiness) -> Idea:
    earlier, rows = (
        [[call["arguments"] for call in reply.tool_calls or () if call["name"] == name] for reply in replies]
        for replies in (history.replies, history.other_rows)
    )

    def counterparts(replies: list[list[Any]]) -> list[Any]:
        # Calls that are made side by side come in any order.
        return [arguments if arguments in calls else calls[nth] for calls in replies if len(calls) > nth]

    idea = Idea({"tool": name})
    seen = Seen(name, arguments, counterparts(earlier), counterparts(rows))
    if isinstance(arguments, dict) and (kept := _steady_arguments(seen, steadiness, idea.notes)):
        idea.condition["arguments"] = kept
    return idea.missed("called", [*earlier, *rows].count([]), len(earlier) + len(rows))


def plain_ideas(
    reply: Reply,
    earlier_slots: Mapping[str, Any],
    existing: Sequence[ConditionSpec],
    history: History,
    steadiness: Steadiness,
) -> list[Idea]:
    """`existing` holds the turn's conditions with their variables filled in."""
    had = [spec.as_data() for spec in existing]

    def is_new(offer: dict[str, Any]) -> bool:
        return MASK not in next(iter(offer.values())) and not any(is_about(offer, data) for data in had)

    ideas: list[Idea] = []
    if reply.slots is not None:
        for name, value in (dict.fromkeys(earlier_slots) | reply.slots).items():
            if fingerprint(value) != fingerprint(before := earlier_slots.get(name)) and is_new({"slot": name}):
                found = _slot(name, value, before, history, steadiness)
                ideas += (idea for idea in found if is_new({"slot": idea.condition["slot"]}))
    calls: Counter[str] = Counter()
    for call in reply.tool_calls or ():
        name, arguments = call["name"], call["arguments"]
        if is_new({"tool": name, "arguments": arguments if isinstance(arguments, dict) else {}}):
            ideas.append(_tool(name, arguments, calls[name], history, steadiness))
        calls[name] += 1
    return list({fingerprint(idea.condition): idea for idea in ideas}.values())


def wording_ideas(reply: Reply, history: History, *, is_simulated: bool) -> list[Idea]:
    """For a turn with nothing else to check. Only a person can tell which words matter, so none is ticked."""
    others = [other.text for other in history.replies]
    return [
        Idea(words, is_doubtful=True).missed("said", sum(words["contains"] not in text for text in others), len(others))
        for words in wordings(reply, is_simulated=is_simulated)
    ]
