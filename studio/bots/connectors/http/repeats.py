"""Answers that repeat the conversation. Only what came after this turn's message is this turn's."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from studio.bots.connectors.http.mapping import AnswerMapping
from studio.lib.json_paths import Location, children, find, literal, spell, value_at, walk

SPEAKERS = ("role", "sender", "author", "from", "speaker")
_USER_WORDS = ("user", "human", "customer", "client", "visitor", "inbound", "incoming")
# Any other speaker is a name, and the next reply may come under another.
_OTHER_WORDS = ("assistant", "ai", "bot", "model", "outbound", "outgoing", "system", "tool", "tool_call", "reasoning")
_FLAG = re.compile(r"(is|from)_?(from_?)?(user|human|me|bot|ai|assistant|agent)", re.IGNORECASE)
_QUESTION_KEYS = ("user", "human", "question", "query", "input", "prompt", "q", "user_message")


def _holds(item: Any, message: str) -> bool:
    words = message.split()
    return any(isinstance(value, str) and value.split() == words for _, value in walk(item))


def _speakers(item: Any) -> Iterator[tuple[Location, str | bool]]:
    """The fields that may say who spoke."""
    for key, value in item.items() if isinstance(item, dict) else ():
        is_flag = isinstance(value, bool) and _FLAG.fullmatch(key)
        if is_flag or (isinstance(value, str) and key in (*SPEAKERS, "type", "kind", "direction", "source")):
            yield (key,), value
        elif key in SPEAKERS:
            yield from (((key, inner), text) for inner, text in children(value) if isinstance(text, str))


@dataclass
class Voices:
    """Steps of a path that select each side's messages in a list, and the place of the user's latest."""

    user: str
    bot: str
    asked_at: int


def holders_in(siblings: list[Any], message: str) -> list[int]:
    return [at for at, item in enumerate(siblings) if message and _holds(item, message)]


def voices_in(siblings: list[Any], index: int, holders: list[int]) -> Voices | None:
    """If one of the `holders` of the message has another speaker than the item at `index`."""
    own, unnamed = dict(_speakers(siblings[index])), None
    for at in reversed(holders):
        for field, speaker in _speakers(siblings[at]):
            if (other := own.get(field, speaker)) == speaker:
                continue
            test = f"[?{spell(field, '@')}"
            bot = f"{test}=={literal(other)}]" if isinstance(other, bool) or other.lower() in _OTHER_WORDS else "[*]"
            if isinstance(speaker, bool) or speaker.lower() in _USER_WORDS:
                return Voices(f"{test}=={literal(speaker)}]", bot, at)
            # The user may go by an id, which is new in each session.
            if field[0] in SPEAKERS and not unnamed and str(other).lower() not in _USER_WORDS:
                unnamed = Voices(f"{test}!={literal(other)}]", bot, at)
    return unnamed


def is_exchange(item: Any, message: str) -> bool:
    """Whether the item is the message together with its reply."""
    if isinstance(item, list):
        return len(item) == 2 and item[0] == message
    return isinstance(item, dict) and any(item.get(key) == message for key in _QUESTION_KEYS)


def turn_in(answer: Any, mapping: AnswerMapping, message: str | None) -> tuple[Location, range] | None:
    """The list that repeats the conversation, and the items of it that are this turn's."""
    if not (mapping.user_messages and message):
        return None
    found = find(mapping.user_messages, answer).matches
    asked = [(at[:-1], at[-1]) for at, item in found if at and isinstance(at[-1], int) and _holds(item, message)]
    if not asked:
        raise ValueError(
            f"this turn's message is not among the user's messages at {mapping.user_messages}, "
            "so its replies cannot be told from earlier ones"
        )
    place = asked[-1][0]
    indexes = [int(index) for at, index in asked if at == place]
    if mapping.newest_first:
        return place, range(min(indexes) - 1, -1, -1)
    return place, range(max(indexes) + 1, len(value_at(answer, place)))


def only_this_turn(answer: Any, mapping: AnswerMapping, message: str | None) -> Any:
    if (turn := turn_in(answer, mapping, message)) is None:
        return answer
    place, indexes = turn
    conversation = value_at(answer, place)
    if mapping.is_stream and place:
        # Its other pieces hold earlier states of the same conversation.
        answer = [_replaced(piece, place[1:], []) for piece in answer]
    return _replaced(answer, place, [conversation[index] for index in indexes])


def _replaced(value: Any, place: Location, items: list[Any]) -> Any:
    if not place:
        return items if isinstance(value, list) else value
    inside = [(key, _replaced(item, place[1:], items) if key == place[0] else item) for key, item in children(value)]
    return dict(inside) if isinstance(value, dict) else [item for _, item in inside] or value
