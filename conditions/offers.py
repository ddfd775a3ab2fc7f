"""What a reply holds, each with the condition that one click would make of it."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

from conditions.spec import ConditionSpec
from conditions.values import differences, spelt
from studio.lib.conversation import PARTS, Reply, event_name, fingerprint
from studio.lib.masking import MASK
from studio.lib.words import in_words

MOST_SENTENCES, LONGEST_SENTENCE = 3, 200
_BETWEEN_SENTENCES = re.compile(r"(?<=[.!?؟])\s+|(?<=[。！？])|[\r\n]+")
_LINE_MARK = re.compile(r"^\s*[-*+>#]+\s")


@dataclass
class Offer:
    name: str
    detail: str
    condition: dict[str, Any]
    is_checked: bool = False
    # A slot that kept its value from the turn before.
    is_old: bool = False

    @property
    def is_wording(self) -> bool:
        return "contains" in self.condition

    @property
    def is_value(self) -> bool:
        return "slot" in self.condition


class Offers(NamedTuple):
    # Each heading that has something under it.
    parts: list[tuple[str, list[Offer]]]
    # The names of the other parts.
    empty: list[str]
    unreported: list[str]


def _unless_masked(**settings: Any) -> dict[str, Any]:
    return {} if MASK in spelt(settings) else settings


def is_about(offered: dict[str, Any], existing: dict[str, Any]) -> bool:
    kind, name = next(iter(offered.items()))
    if existing.get(kind) != name or existing.get("type") not in (None, offered.get("type")):
        return False
    # One tool may be called several times, and a condition with arguments is about the calls that have them.
    return not any(differences(existing.get("arguments", {}), offered.get("arguments", {}), more_keys=True))


def wordings(reply: Reply, *, is_simulated: bool) -> list[dict[str, Any]]:
    """A condition for each of the reply's first sentences. In another run, any reply of an exchange may have it."""
    pieces = (_LINE_MARK.sub("", piece).strip() for text in reply.texts for piece in _BETWEEN_SENTENCES.split(text))
    usable = (s for s in pieces if len(s) <= LONGEST_SENTENCE and MASK not in s and any(map(str.isalpha, s)))
    when = {"when": "some"} if is_simulated else {}
    return [{"contains": sentence, **when} for sentence in islice(dict.fromkeys(usable), MOST_SENTENCES)]


def offers(
    reply: Reply, earlier_slots: Mapping[str, Any], conditions: Iterable[ConditionSpec], *, is_simulated: bool = False
) -> Offers:
    slots = [
        Offer(
            name,
            in_words(value),
            {"slot": name, **_unless_masked(value=value)},
            is_old=fingerprint(earlier_slots.get(name)) == fingerprint(value),
        )
        for name, value in (reply.slots or {}).items()
    ]
    tools = []
    for call in reply.tool_calls or ():
        arguments = call["arguments"] if isinstance(call["arguments"], dict) else {}
        detail = " · ".join(f"{name}: {in_words(value)}" for name, value in arguments.items())
        tools.append(Offer(call["name"], detail, {"tool": call["name"], **_unless_masked(arguments=arguments)}))
    events = []
    for event in reply.events or ():
        more = [f"{key}: {in_words(value)}" for key, value in event.items() if key not in ("type", "name")]
        condition = {"event": event_name(event), "type": event["type"]}
        events.append(Offer(event_name(event), " · ".join([event["type"], *more]), condition))
    buttons = [Offer(button["title"], "", {"button": button["title"]}) for button in reply.buttons or ()]
    words = [Offer(condition["contains"], "", condition) for condition in wordings(reply, is_simulated=is_simulated)]

    existing = [spec.as_data() for spec in conditions]
    for offer in [*slots, *tools, *events, *buttons, *words]:
        offer.is_checked = any(is_about(offer.condition, data) for data in existing)
    slots.sort(key=lambda offer: offer.is_old)
    found = dict(zip(PARTS.values(), (slots, tools, events, buttons), strict=True))
    unreported = [PARTS[part] for part in reply.unreported]
    return Offers(
        [(label.capitalize(), items) for label, items in (found | {"words": words}).items() if items],
        [label for label, items in found.items() if not items and label not in unreported],
        unreported,
    )
