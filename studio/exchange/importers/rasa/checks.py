"""The conditions that both of Rasa's forms are made of."""

from typing import Any

from conditions.values import matches
from studio.exchange.importers.drafts import CaseDraft, TurnDraft
from studio.exchange.importers.rasa.nodes import Node
from studio.lib.text import read_cell

_UNSEEN = {
    ("slot", "session_started_metadata"),
    ("action", "action_listen"),
    ("action", "action_session_start"),
}


def _spells_a_value(value: Any) -> bool:
    """Whether it holds text that would also match a number or a boolean, which in Rasa it does not."""
    if isinstance(value, dict | list):
        return any(map(_spells_a_value, value.values() if isinstance(value, dict) else value))
    return isinstance(value, str) and isinstance(spelt := read_cell(value), int | float) and matches(value, spelt)


class Checks:
    """Adds to one turn. `with_opening` is for checks that also see the start of the session."""

    def __init__(self, test: CaseDraft, turn: TurnDraft, *, with_opening: bool = False) -> None:
        self.test, self.turn, self.with_opening = test, turn, with_opening

    def _is_unseen(self, node: Node, kind: str, name: str) -> bool:
        if (kind, name) in _UNSEEN:
            self.test.lose(node.at, f"Turnproof does not see Rasa's own {kind} {name}, so it is not checked.")
        return (kind, name) in _UNSEEN

    def event(self, node: Node, kind: str, name: str, **settings: Any) -> bool:
        """Whether it could be added."""
        if self._is_unseen(node, kind, name):
            return False
        with_opening = self.with_opening and kind in ("action", "response", "slot")
        self.turn.check(node.at, event=name, type=kind, with_opening=with_opening, **settings)
        return True

    def slot(self, node: Node, name: str, value: Node | None, **settings: Any) -> None:
        if not self._is_unseen(node, "slot", name):
            expected = {} if value is None else {"value": value.value, "same_type": _spells_a_value(value.value)}
            self.turn.check(node.at, slot=name, this_turn=True, with_opening=self.with_opening, **expected, **settings)

    def text(self, node: Node, **settings: Any) -> None:
        self.turn.check(node.at, any_message=True, unsplit=True, **settings)
