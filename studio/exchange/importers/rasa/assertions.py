"""The assertions of one user step."""

from collections.abc import Callable
from functools import partial
from typing import Any

from studio.exchange.importers.rasa.checks import Checks
from studio.exchange.importers.rasa.nodes import Node
from studio.lib.text import shorten

_UTTERED = ("utter_name", "text_matches", "buttons")
_RELEVANT = "Is the bot's reply relevant to the user's last message?"
_GROUNDED = "Are the factual statements in the bot's reply supported by this source?\n\n"


class Assertions:
    def __init__(self, checks: Checks, step: Node) -> None:
        self._checks, self._lose = checks, checks.test.lose
        self._entries = step["assertions"].items()
        order = step["assertion_order_enabled"]
        self._is_ordered = bool(order) and order.choice(("true", "false")) == "true" and len(self._entries) > 1
        self._is_first = True
        # The events that earlier assertions have found, if their order matters.
        self._after: list[str] = []
        self._found = ""

    def add(self) -> None:
        for entry in self._entries:
            if not entry:
                raise entry.error("This assertion is empty.")
            (kind, node), *others = entry.pairs()
            self._found = ""
            if kind in _READERS:
                _READERS[kind](self, node)
            else:
                self._lose(node.at, f"Turnproof does not know the assertion “{shorten(kind, 60)}”, so it is left out.")
            for other, ignored in others:
                self._lose(ignored.at, f"Rasa reads one assertion for each dash, so “{other}” is left out.")
            if self._is_ordered:
                self._after = [*self._after, self._found] if self._found else self._after
                self._is_first = self._is_first and kind == "bot_did_not_utter"

    def _event(self, node: Node, kind: str, name: str, **settings: Any) -> None:
        if self._checks.event(node, kind, name, after=self._after, **settings):
            if settings.get("or_names"):
                self._note_order(node)
            elif not settings.get("negate"):
                self._found = f"{kind} {name}"

    def _note_order(self, node: Node) -> None:
        if self._is_ordered:
            self._lose(node.at, "This is checked, but its place in the order of the assertions is not.")

    def _can_negate(self, node: Node) -> bool:
        """Over the whole turn it would be stricter than Rasa, which looks only after the assertion before."""
        if not self._is_first:
            self._lose(node.at, "This applies only after the assertion before it, which cannot be checked here.")
        return self._is_first

    def _flows(self, node: Node) -> tuple[str, list[str]]:
        ids = [item.name for item in node.only("operator", "flow_ids")["flow_ids"].items()]
        if not ids:
            raise node.error("It needs flow_ids, with at least one flow.")
        return node["operator"].choice(("any", "all")), ids

    def flow_started(self, node: Node) -> None:
        operator, (first, *others) = self._flows(node) if node.is_mapping else ("all", [node.name])
        self._event(node, "flow_started", first, or_names=others if operator == "any" else [])
        if others and operator == "all":
            self._lose(node.at, f"With “all”, Rasa checks only the first flow, so {', '.join(others)} is not checked.")

    def flow_ended(self, node: Node, kind: str) -> None:
        step = node.only("flow_id", "flow_step_id")["flow_step_id"]
        self._event(node, kind, node["flow_id"].name, details={"step_id": step.text} if step else {})

    def clarification(self, node: Node) -> None:
        if node.is_mapping:
            operator, flows = self._flows(node)
        elif flows := [item.name for item in node.items()]:
            operator = "names"
        else:
            raise node.error("It needs at least one flow.")
        details = {} if operator == "any" else {"flow_ids" if operator == "all" else "flow_names": sorted(set(flows))}
        self._event(node, "flow_started", "pattern_clarification", details=details)
        if operator == "any":
            self._checks.event(node, "clarification_option", flows[0], or_names=flows[1:])

    def action_executed(self, node: Node) -> None:
        self._event(node, "action", node.name)

    def _slots(self, node: Node) -> list[tuple[Node, str, Node | None]]:
        items = [item.only("name", "value") for item in node.items()]
        return [(item, item["name"].name, item.get("value")) for item in items]

    def slot_was_set(self, node: Node) -> None:
        for item, name, value in self._slots(node):
            if value is not None:
                self._checks.slot(item, name, value)
            if value is None or self._is_ordered:
                self._event(item, "slot", name, details={} if value is None else {"value": value.value})

    def slot_was_not_set(self, node: Node) -> None:
        for item, name, value in self._slots(node):
            if self._can_negate(item):
                self._checks.slot(item, name, value, last_value=True, negate=True)

    def uttered(self, node: Node, *, negate: bool) -> None:
        name, pattern, buttons = (node.only(*_UTTERED)[key] for key in _UTTERED)
        if not (name or pattern or buttons):
            raise node.error(f"It needs at least one of these keys: {', '.join(_UTTERED)}.")
        if name:
            self._event(name, "response", name.text, negate=negate)
        if not (pattern or buttons) or (negate and not self._can_negate(pattern or buttons)):
            return
        if pattern:
            self._checks.text(pattern, regex=pattern.text, negate=negate, allow_silence=negate)
        for number, button in enumerate(buttons.items(), 1):
            payload = button.only("title", "payload")["payload"].text or None
            settings = {"negate": True} if negate else {"position": number}
            if payload or not negate:
                self._checks.turn.check(button.at, button=button["title"].name, payload=payload, **settings)
            if not payload:
                outcome = "it is left out" if negate else "any payload will do"
                self._lose(button.at, f"Rasa matches this only to a button with no payload. Here, {outcome}.")
        if not negate:
            self._note_order(pattern or buttons)

    def generative(self, node: Node, *, is_grounding: bool) -> None:
        node.only("threshold", "utter_name", "utter_source", "ground_truth")
        if node["utter_name"]:
            self._event(node["utter_name"], "response", node["utter_name"].text)
        if is_grounding and not node["ground_truth"]:
            self._lose(node.at, "Without ground_truth there is no source to judge the reply by, so this is left out.")
            return
        self._checks.turn.check(node.at, semantic=_GROUNDED + node["ground_truth"].text if is_grounding else _RELEVANT)
        self._lose(
            node.at,
            "This became a semantic condition: a model says yes or no about the whole reply. "
            "Rasa's score and threshold are not used, and it is not checked that the reply was generated.",
        )


_READERS: dict[str, Callable[[Assertions, Node], None]] = {
    "flow_started": Assertions.flow_started,
    "flow_completed": partial(Assertions.flow_ended, kind="flow_completed"),
    "flow_cancelled": partial(Assertions.flow_ended, kind="flow_cancelled"),
    "pattern_clarification_contains": Assertions.clarification,
    "action_executed": Assertions.action_executed,
    "slot_was_set": Assertions.slot_was_set,
    "slot_was_not_set": Assertions.slot_was_not_set,
    "bot_uttered": partial(Assertions.uttered, negate=False),
    "bot_did_not_utter": partial(Assertions.uttered, negate=True),
    "generative_response_is_relevant": partial(Assertions.generative, is_grounding=False),
    "generative_response_is_grounded": partial(Assertions.generative, is_grounding=True),
}
