"""What a click on a value of an answer does to a mapping."""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from studio.bots.connectors.http.item_fields import FIELDS, UNSEEN, likely_path
from studio.bots.connectors.http.mapping import AnswerMapping
from studio.bots.connectors.http.reading import items, matches
from studio.bots.connectors.http.repeats import SPEAKERS, Voices, holders_in, is_exchange, turn_in, voices_in
from studio.lib.json_paths import Location, Match, find, literal, spell, value_at, walk

KINDS = ("type", "event", "kind", "response_type")


def kind_of(item: Any, is_piece: bool = False) -> tuple[Location, str] | None:
    """The field that tells an item of a list from its neighbours, and its value."""
    if not isinstance(item, dict):
        return None
    if is_piece and "data" in item and item.get("event") == "message":
        inner = kind_of(item["data"])
        return inner and (("data", *inner[0]), inner[1])
    return next((((key,), item[key]) for key in (*SPEAKERS, *KINDS) if isinstance(item.get(key), str)), None)


@dataclass
class Pointer:
    answer: Any
    mapping: AnswerMapping
    # The trial message, by which an answer that repeats the conversation is known.
    message: str = ""
    _holders: dict[Location, list[int]] = field(default_factory=dict, init=False)

    def path_to(self, location: Location, target: str) -> str:
        """A path that will also fit other answers: to all items of the same kind, not to the third."""
        path, value = "$", self.answer
        for depth, key in enumerate(location):
            path += self._step(value, key, location[:depth], target) if isinstance(key, int) else spell((key,), "")
            value = value[key]
        return path

    def _step(self, siblings: list[Any], index: int, place: Location, target: str) -> str:
        is_piece = not place and self.mapping.is_stream
        voices = None if is_piece else self._voices(place, index)
        if voices and (target == "replies" or any(key in siblings[index] for key in SPEAKERS)):
            return voices.bot
        if not is_piece and target == "replies":
            if index == len(siblings) - 1 and is_exchange(siblings[index], self.message):
                return "[-1]"
            if place and isinstance(place[-1], int) and is_exchange(siblings, self.message):
                return f"[{index}]"
        kind = kind_of(siblings[index], is_piece)
        if kind is None and is_piece and self.mapping.format == "sse":
            return "[?@.event=='message']"
        is_spoken = kind is not None and kind[0][-1] in SPEAKERS
        if kind is None or (target == "events" and not is_piece):
            return "[*]"
        is_mixed = any(kind_of(other, is_piece) != kind for other in siblings)
        return f"[?{spell(kind[0], '@')}=={literal(kind[1])}]" if is_piece or is_mixed or is_spoken else "[*]"

    def _voices(self, place: Location, index: int) -> Voices | None:
        siblings = value_at(self.answer, place)
        if place not in self._holders:
            self._holders[place] = holders_in(siblings, self.message)
        return voices_in(siblings, index, self._holders[place])

    def chosen(self, target: str) -> list[Location]:
        """The values that a setting selects now."""
        setting = getattr(self.mapping, target)
        if target in FIELDS:
            return [
                (*item.location, *match.location)
                for item in self._items(FIELDS[target])
                for match in (find(setting, item.value).matches if setting else ())
            ]
        if target == "end" and setting and not setting.startswith("$"):
            return [node.location for node in walk(self.answer) if node.value == setting and len(node.location) < 3]
        paths = setting if isinstance(setting, list) else [setting] if setting else []
        found = [match.location for match in matches(paths, self.answer, self.mapping)]
        with suppress(ValueError):
            if turn := turn_in(self.answer, self.mapping, self.message):
                depth = len(turn[0])
                return [at for at in found if at[:depth] != turn[0] or len(at) == depth or at[depth] in turn[1]]
        return found

    def click(self, target: str, location: Location) -> None:
        """Chooses the value, or takes it back if it was chosen."""
        setting = getattr(self.mapping, target)
        if location not in self.chosen(target):
            self.choose(target, location)
        elif isinstance(setting, list):
            self._set(target, [path for path in setting if location not in dict(find(path, self.answer).matches)])
        else:
            self._set(target, AnswerMapping.model_fields[target].default)

    def choose(self, target: str, location: Location) -> None:
        if target in FIELDS:
            self._choose_field(target, location)
        elif target == "end":
            self._set("end", self._end_at(location))
        elif target in ("session", "error"):
            self._set(target, self.path_to(location, target))
        else:
            is_first = not getattr(self.mapping, target)
            self._set(target, list(dict.fromkeys([*getattr(self.mapping, target), self.path_to(location, target)])))
            if target == "replies":
                self._leave_out_earlier_turns(location)
            if is_first:
                self._guess_fields(target)

    def _leave_out_earlier_turns(self, reply: Location) -> None:
        mapping = self.mapping
        for depth, key in list(enumerate(reply))[mapping.is_stream :]:
            place = reply[:depth]
            if isinstance(key, int) and (voices := self._voices(place, key)):
                mapping.user_messages = self.path_to(place, "replies") + voices.user
                mapping.newest_first = key < voices.asked_at
                mapping.pieces = "separate" if mapping.is_stream else mapping.pieces
                return

    def _set(self, target: str, setting: Any) -> None:
        setattr(self.mapping, target, setting)

    def _items(self, part: str) -> list[Match]:
        return list(items(matches(getattr(self.mapping, part), self.answer, self.mapping)))

    def _choose_field(self, target: str, location: Location) -> None:
        part = FIELDS[target]
        holders = (item.location for item in self._items(part) if location[: len(item.location)] == item.location)
        item = next(holders, None)
        if item is None:
            in_lists = [end + 1 for end, key in enumerate(location) if isinstance(key, int)][self.mapping.is_stream :]
            item = location[: in_lists[-1] if in_lists else -1]
            self.choose(part, item)
        self._set(target, spell(location[len(item) :]))

    def _guess_fields(self, part: str) -> None:
        for target in (name for name, owner in FIELDS.items() if owner == part):
            if target != "tool_id" or self.mapping.is_stream:
                self._guess_field(target)

    def _guess_field(self, target: str) -> None:
        found = [item.value for item in self._items(FIELDS[target])[:20]]
        if path := likely_path(target, found) if found else UNSEEN.get(target):
            self._set(target, path)

    def refit(self) -> None:
        """Guesses again the fields that were chosen before any item had been seen, or that find nothing in these."""
        for target, unseen in UNSEEN.items():
            setting = getattr(self.mapping, target)
            if setting and self._items(FIELDS[target]) and (setting == unseen or not self.chosen(target)):
                self._guess_field(target)

    def _end_at(self, location: Location) -> str | None:
        if not (self.mapping.is_stream and location):
            return None
        piece, value = value_at(self.answer, location[:1]), value_at(self.answer, location)
        kind = kind_of(piece, True)
        if self.mapping.format == "sse" and not kind and isinstance(piece["data"], str):
            return piece["data"] if piece["data"].strip() and not piece["data"].startswith("$") else None
        if len(location) > 1 and isinstance(value, bool):
            return f"$[?{spell(location[1:], '@')}=={literal(value)}]"
        return self.path_to(location[:1] if kind else location, "end")
