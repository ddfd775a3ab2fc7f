"""A test from an outside format, imported again. Such a file cannot say all that a test holds, so edits are kept."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Self

from conditions.kinds import read_condition
from studio.lib.conversation import fingerprint
from studio.lib.placeholders import in_brief
from studio.lib.text import count, shorten
from studio.suites.rows import columns_of

# A test or one of its parts as a suite file holds it, without ids.
Data = dict[str, Any]
# These are merged item by item, and all other keys as settings.
_LISTS = ("turns", "conditions", "lost")
_ROWS_SHOWN = 20


def _settings(data: Data) -> dict[str, str]:
    return {key: fingerprint(value) for key, value in data.items() if key not in _LISTS}


def _keys(turns: Iterable[Data]) -> list[str]:
    """A turn is known by its message or goal, and by how often that was said before."""
    seen: Counter[str] = Counter()
    keys = []
    for turn in turns:
        said = fingerprint(turn.get("goal") or turn.get("user"))
        keys.append(f"{said}-{seen[said]}")
        seen[said] += 1
    return keys


class Imprint(NamedTuple):
    """Hashes of what the last import brought, which tell an edit in the studio from one in the file."""

    name: str = ""
    settings: Mapping[str, str] = {}
    # By key: the turn's settings and conditions.
    turns: Mapping[str, tuple[Mapping[str, str], Sequence[str]]] = {}
    lost: Sequence[str] = ()

    @classmethod
    def of(cls, test: Data) -> Self:
        turns = test.get("turns", [])
        parts = [(_settings(turn), [*map(fingerprint, turn.get("conditions", []))]) for turn in turns]
        lost = [fingerprint(entry["reason"]) for entry in test.get("lost", [])]
        return cls(test["name"], _settings(test), dict(zip(_keys(turns), parts, strict=True)), lost)

    @classmethod
    def from_text(cls, text: str) -> Self:
        return cls(*json.loads(text or "[]"))

    @property
    def text(self) -> str:
        return json.dumps(self, ensure_ascii=False, separators=(",", ":"))


def _merged_settings(base: Mapping[str, str], stored: Data, new: Data) -> Data:
    """The file's value where the file has changed it, and otherwise the studio's."""
    changed = {key for key, _ in base.items() ^ _settings(new).items()}
    kept = {key: value for key, value in stored.items() if key not in changed and key not in _LISTS}
    return kept | {key: value for key, value in new.items() if key in changed}


def _merged_turn(base: tuple[Mapping[str, str], Sequence[str]], stored: Data, new: Data) -> Data:
    conditions = new.get("conditions", [])
    from_file = {*base[1], *map(fingerprint, conditions)}
    own = [condition for condition in stored.get("conditions", []) if fingerprint(condition) not in from_file]
    said = {key: new[key] for key in ("user", "greeting") if key in new}
    return _merged_settings(base[0], stored, new) | said | {"conditions": conditions + own}


def merged(base: Imprint, stored: Data, new: Data) -> Data:
    """What the file says, with the settings, conditions and closing turns that were added in the studio."""
    if Imprint.of(new).text == base.text:
        return stored
    stored_turns = dict(zip(_keys(stored.get("turns", [])), stored.get("turns", []), strict=True))
    new_keys, base_keys = _keys(new.get("turns", [])), list(base.turns)
    # Where the file has reworded a message, the turn is the one that was in its place.
    gone = set(base_keys).difference(new_keys)
    in_place = {key: old for key, old in zip(new_keys, base_keys, strict=False) if old in gone}
    turns, last = [], len(base_keys) - 1
    places = {key: place for place, key in enumerate(stored_turns)}
    for key, turn in zip(new_keys, new.get("turns", []), strict=True):
        known = key if key in stored_turns else in_place.get(key, "")
        if known in stored_turns:
            turn = _merged_turn(base.turns.get(known, ({}, ())), stored_turns[known], turn)
            last = max(last, places[known])
        turns.append(turn)
    if base_keys:
        turns += [turn for key, turn in stored_turns.items() if places[key] > last and key not in base.turns]
    # A loss that was dismissed stays so.
    dismissed = set(base.lost).difference(fingerprint(entry["reason"]) for entry in stored.get("lost", []))
    lost = [entry for entry in new.get("lost", []) if fingerprint(entry["reason"]) not in dismissed]
    return _merged_settings(base.settings, stored, new) | {"lost": lost, "turns": turns}


def removals(before: Data, after: Data) -> list[str]:
    """Each turn, condition and data row that `before` has and `after` has not, in words."""
    old, new = before.get("turns", []), after.get("turns", [])
    left: defaultdict[str, Counter[str]] = defaultdict(Counter)
    old_keys, new_keys = _keys(old), _keys(new)
    for key, turn in zip(new_keys, new, strict=True):
        left[key].update(map(fingerprint, turn.get("conditions", [])))
    reworded = set(new_keys).difference(old_keys)
    found = []
    for index, (key, turn) in enumerate(zip(old_keys, old, strict=True)):
        if key not in left and index < len(new) and new_keys[index] in reworded:
            key = new_keys[index]
        if key not in left:
            found.append(f"Turn {index + 1}: “{shorten(turn.get('user', ''), 80)}”")
        for condition in turn.get("conditions", []):
            left[key][digest := fingerprint(condition)] -= 1
            if left[key][digest] < 0:
                found.append(f"Turn {index + 1}: {shorten(read_condition(condition).description, 200)}")
    return found + _removed_rows(before.get("rows", []), after.get("rows", []))


def _removed_rows(old: list[Data], new: list[Data]) -> list[str]:
    """A row that only gains a column is still there."""
    columns = columns_of(old)
    left = {fingerprint([row.get(name) for name in columns]) for row in new}
    gone = [
        f"Row {number}: {in_brief(row)}"
        for number, row in enumerate(old, 1)
        if fingerprint([row.get(name) for name in columns]) not in left
    ]
    return gone[:_ROWS_SHOWN] + ([count(len(gone) - _ROWS_SHOWN, "more row")] if len(gone) > _ROWS_SHOWN else [])
