"""Notes the names that a bot uses and where, as replies are stored or from the runs that were stored before."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from django.db import transaction

from conditions.subjects import topic_of_event
from runs.models import Inventory, Run, Sighting, TurnResult
from runs.models.coverage import LONGEST_NAME, MOST_NAMES
from runs.simulations import Stored, exchanges_in
from studio.bots.models import Bot
from studio.lib.conversation import event_name

# A topic, a name, and whether it was used. Some bots list every slot in every reply, so one with no value was not.
Seen = tuple[str, str, bool]


def _first_places(turns: Iterable[tuple[int, Stored, Stored]]) -> dict[Seen, int]:
    """Each turn is its place, reply and simulation. A slot keeps its value, so the first to have it has set it."""
    found: dict[Seen, int] = {}
    meet = found.setdefault
    for place, whole, simulation in turns:
        for exchange in exchanges_in("", whole, simulation):
            reply: Mapping[str, Any] = exchange["reply"]
            for name, value in (reply.get("slots") or {}).items():
                meet(("slots", name, value is not None), place)
            for call in reply.get("tool_calls") or ():
                meet(("tools", call["name"], True), place)
            for button in reply.get("buttons") or ():
                meet(("buttons", button["title"], True), place)
            for event in reply.get("events") or ():
                meet(("events", name := event_name(event), True), place)
                if name != event["type"] and (topic := topic_of_event(event["type"])):
                    meet((topic, name, True), place)
    return found


@transaction.atomic
def _note(bot_id: int, places: Mapping[Seen, int], field: str, *, replacing: bool = True) -> bool:
    """Says whether the bot is still there."""
    if not Bot.objects.filter(pk=bot_id).exists():
        return False
    stored = Sighting.objects.filter(bot=bot_id, topic__in={topic for topic, _, _ in places})
    known = {(topic, name): any(place) for topic, name, *place in stored.values_list("topic", "name", "turn", "case")}
    sizes = Counter(topic for topic, _ in known)
    placed, unplaced = [], []
    for topic, name in sorted({(topic, name) for topic, name, _ in places if len(name) <= LONGEST_NAME}):
        if is_new := (topic, name) not in known:
            if sizes[topic] >= MOST_NAMES:
                continue
            sizes[topic] += 1
        if (place := places.get((topic, name, True))) and (replacing or not known.get((topic, name))):
            placed.append(Sighting(bot_id=bot_id, topic=topic, name=name, **{f"{field}_id": place}))
        elif is_new:
            unplaced.append(Sighting(bot_id=bot_id, topic=topic, name=name))
    unique = ["bot", "topic", "name"]
    Sighting.objects.bulk_create(placed, update_conflicts=True, update_fields=[field], unique_fields=unique)
    Sighting.objects.bulk_create(unplaced, ignore_conflicts=True)
    return True


def note_talk(bot_id: int, case_id: int, reply: Stored, simulation: Stored) -> None:
    if found := _first_places([(case_id, reply, simulation)]):
        _note(bot_id, found, "case")


class Spotter:
    """Follows one run, and writes only when it meets something new."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._noted: set[Seen] = set()
        self._has_begun = False

    def note(self, turns: Iterable[tuple[int, Stored, Stored]]) -> None:
        """Each turn is its id, reply and simulation. Call it in the transaction that stores them."""
        run = self._run
        if run.bot_id is None or run.scope == Run.Scope.REGRADE:
            return
        new = {seen: pk for seen, pk in _first_places(turns).items() if seen not in self._noted}
        if self._has_begun and not new:
            return
        if _note(run.bot_id, new, "turn") and not self._has_begun:
            Inventory.objects.bulk_create([Inventory(bot_id=run.bot_id)], ignore_conflicts=True)
            Inventory.objects.filter(bot=run.bot_id, first_run_noted=None).update(first_run_noted=run.pk)
        transaction.on_commit(lambda: self._remember(new))

    def _remember(self, noted: Iterable[Seen]) -> None:
        self._noted.update(noted)
        self._has_begun = True


def look_through(bot_id: int, result_ids: list[int]) -> None:
    """Notes what these results hold that has no place yet."""
    turns = TurnResult.objects.filter(result__in=result_ids).order_by("pk").values_list("pk", "reply", "simulation")
    if found := _first_places(turns.iterator()):
        _note(bot_id, found, "turn", replacing=False)
