"""What a reply holds, each with the condition that one click would make of it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from conditions.spec import ConditionSpec
from conditions.values import differences, spelt
from studio.lib.conversation import PARTS, Reply, event_name, fingerprint
from studio.lib.masking import MASK


@dataclass
class Offer:
    name: str
    detail: str
    condition: dict[str, Any]
    is_checked: bool = False
    # A slot that kept its value from the turn before.
    is_old: bool = False


def _unless_masked(**settings: Any) -> dict[str, Any]:
    return {} if MASK in spelt(settings) else settings


def is_about(offered: dict[str, Any], existing: dict[str, Any]) -> bool:
    kind, name = next(iter(offered.items()))
    if existing.get(kind) != name or existing.get("type") not in (None, offered.get("type")):
        return False
    # One tool may be called several times, and a condition with arguments is about the calls that have them.
    return not any(differences(existing.get("arguments", {}), offered.get("arguments", {}), more_keys=True))


def offers(
    reply: Reply, earlier_slots: Mapping[str, Any], conditions: Iterable[ConditionSpec]
) -> list[tuple[str, list[Offer] | None]]:
    """For each part its heading, and its offers or None if it was not reported."""
    slots = [
        Offer(
            name,
            spelt(value),
            {"slot": name, **_unless_masked(value=value)},
            is_old=fingerprint(earlier_slots.get(name)) == fingerprint(value),
        )
        for name, value in (reply.slots or {}).items()
    ]
    tools = []
    for call in reply.tool_calls or ():
        arguments = call["arguments"] if isinstance(call["arguments"], dict) else {}
        detail = " · ".join(f"{name}: {spelt(value)}" for name, value in arguments.items())
        tools.append(Offer(call["name"], detail, {"tool": call["name"], **_unless_masked(arguments=arguments)}))
    events = []
    for event in reply.events or ():
        more = [f"{key}: {spelt(value)}" for key, value in event.items() if key not in ("type", "name")]
        condition = {"event": event_name(event), "type": event["type"]}
        events.append(Offer(event_name(event), " · ".join([event["type"], *more]), condition))
    buttons = [Offer(button["title"], "", {"button": button["title"]}) for button in reply.buttons or ()]

    existing = [spec.as_data() for spec in conditions]
    for offer in [*slots, *tools, *events, *buttons]:
        offer.is_checked = any(is_about(offer.condition, data) for data in existing)
    slots.sort(key=lambda offer: offer.is_old)
    found = zip(PARTS.items(), (slots, tools, events, buttons), strict=True)
    return [(label.capitalize(), None if part in reply.unreported else items) for (part, label), items in found]
