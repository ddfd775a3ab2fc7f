"""A test's state, and the differences between two, in the analyst's words."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from conditions.kinds import read_condition
from studio.history.agents import State
from studio.lib.words import in_words
from studio.suites.rows import ROW_ID, cells_of

_LABELS = {
    "facts": "Facts that the user knows",
    "greeting": "The bot speaks first",
    "keep_going": "Keep going after a turn that does not pass",
    "lost": "Checks that the import left out",
    "max_turns": "Most messages",
    "must_pass": "Times it must pass",
    "repeat": "Times to play it",
    "simulate": "Simulated user",
    "slots": "Slots set before turn 1",
    "user": "The user says",
}


def _setting_in_words(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, dict):
        return "; ".join(f"{name}: {in_words(item)}" for name, item in value.items())
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value)


class Part(NamedTuple):
    """One line of a test. Its words are made only when it is shown."""

    where: str
    label: str
    value: Any
    is_condition: bool = False

    @property
    def words(self) -> str:
        if not self.is_condition:
            return _setting_in_words(self.value)
        sentence = read_condition(self.value).description
        own = {"instructions": self.value.get("instructions", "")}
        own |= {name: in_words(value) for name, value in self.value.get("variables", {}).items()}
        # The sentence leaves out instructions, and shortens long values.
        return "\n".join([sentence, *(f"Own {name}: {text}" for name, text in own.items() if text not in sentence)])


Parts = dict[tuple[str, ...], Part]


def _settings(where: str, holder: Mapping[str, Any]) -> Iterator[tuple[str, Part]]:
    for key, value in holder.items():
        if key not in ("id", "turns", "conditions", "rows") and value not in ("", [], {}):
            yield key, Part(where, _LABELS.get(key) or key.replace("_", " ").capitalize(), value)


def parts_of(state: State, *, with_rows: bool = True) -> Parts:
    """By keys that stay the same through edits and moves."""
    parts: Parts = {("test", key): part for key, part in _settings("", state)}
    for number, turn in enumerate(state["turns"], 1):
        where = f"Turn {number}"
        parts |= {("turn", turn["id"], key): part for key, part in _settings(where, turn)}
        for condition in turn["conditions"]:
            parts["condition", turn["id"], condition["id"]] = Part(where, "Condition", condition, is_condition=True)
    for number, row in enumerate(state.get("rows") or () if with_rows else (), 1):
        parts["row", row.get(ROW_ID, str(number))] = Part("", f"Data row {number}", cells_of(row))
    return parts


class Difference(NamedTuple):
    before: Part | None
    after: Part | None

    @property
    def part(self) -> Part | None:
        return self.after or self.before


def _reordered(where: str, what: str, then: list[Any], now: list[Any], key: str = "id") -> Iterator[Difference]:
    numbers = {item.get(key): number for number, item in enumerate(then, 1)}
    order = [numbers[item.get(key)] for item in now if item.get(key) in numbers]
    if order != sorted(order):
        yield Difference(*(Part(where, f"Order of the {what}", each) for each in (sorted(order), order)))


def differences(then: State, now: State) -> list[Difference]:
    # As text, since to Python 1 and true are equal.
    rows_differ = repr(then.get("rows")) != repr(now.get("rows"))
    old, new = (parts_of(state, with_rows=rows_differ) for state in (then, now))
    found = [Difference(part, None) for key, part in old.items() if key not in new]
    found += [
        Difference(old.get(key), part)
        for key, part in new.items()
        if key not in old or repr(old[key].value) != repr(part.value)
    ]
    found += _reordered("", "turns", then["turns"], now["turns"])
    earlier = {turn["id"]: turn["conditions"] for turn in then["turns"]}
    for number, turn in enumerate(now["turns"], 1):
        found += _reordered(f"Turn {number}", "conditions", earlier.get(turn["id"], []), turn["conditions"])
    if rows_differ:
        found += _reordered("", "data rows", then.get("rows") or [], now.get("rows") or [], ROW_ID)
    return found
