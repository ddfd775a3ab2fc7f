"""Stored turns as the scenes that a condition can be tried on."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from agents.toolkit import Toolkit
from conditions.scene import Scene
from runs.models import Result, TurnResult
from runs.simulations import exchanges_in
from studio.lib.conversation import Exchange, read_exchanges


def scenes_at(result: Result, turns: Iterable[TurnResult], position: int) -> Iterator[tuple[TurnResult, Scene]]:
    """One for each repeat and attempt in which the turn at this position was answered. `turns` are in order."""
    conversations: defaultdict[tuple[int, int], list[Exchange]] = defaultdict(list)
    for turn in turns:
        if turn.reply and turn.position <= position:
            conversation = conversations[turn.repeat, turn.attempt]
            user = result.test["turns"][turn.position]["user"]
            conversation += read_exchanges(exchanges_in(user, turn.reply, turn.simulation))
            if turn.position == position:
                yield turn, Scene(conversation, result.test.get("slots", {}), Toolkit(), turn.is_altered)
