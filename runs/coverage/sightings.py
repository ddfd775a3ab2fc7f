"""Notes where a bot used each thing, as replies are stored or from the runs that were stored before."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

from django.db import transaction

from conditions.subjects import used_in
from runs.models import Inventory, Run, Sighting, TurnResult
from runs.simulations import Stored, replies_in
from studio.bots.models import MOST_SEEN_NAMES, Bot, names_in, remember_names

Named = tuple[str, str]


def _first_uses(turns: Iterable[tuple[Any, Stored, Stored]]) -> dict[Named, Any]:
    """A slot keeps its value, so the first reply that has it is the one that set it."""
    found: dict[Named, Any] = {}
    for place, reply, simulation in turns:
        for named in chain.from_iterable(map(used_in, replies_in(reply, simulation))):
            found.setdefault(named, place)
    return {named: place for named, place in found.items() if len(named[1]) <= 200}


@transaction.atomic
def _note(bot_id: int, places: Mapping[Named, int], field: str, *, replacing: bool = True) -> bool:
    """Says whether the bot is still there."""
    if not Bot.objects.filter(pk=bot_id).exists():
        return False
    known = set(Sighting.objects.filter(bot=bot_id).values_list("topic", "name"))
    new = sorted(places.keys() - known)[: max(0, MOST_SEEN_NAMES - len(known))]
    names = sorted([*new, *(known & places.keys() if replacing else ())])
    rows = [Sighting(bot_id=bot_id, topic=t, name=name, **{f"{field}_id": places[t, name]}) for t, name in names]
    unique = ["bot", "topic", "name"]
    Sighting.objects.bulk_create(rows, update_conflicts=True, update_fields=[field], unique_fields=unique)
    return True


def note_talk(bot_id: int, case_id: int, reply: Stored, simulation: Stored) -> None:
    if found := _first_uses([(case_id, reply, simulation)]):
        _note(bot_id, found, "case")


class Spotter:
    """Follows one run, and writes only when it meets something new."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._noted: set[Named] | None = None
        self._offered: set[Named] = set()

    def note(self, turns: Sequence[tuple[int, Stored, Stored]]) -> None:
        """Each turn is its id, reply and simulation. Call it in the transaction that stores them."""
        run, noted = self._run, self._noted or set()
        if run.bot_id is None:
            return
        replies = (said for _, reply, simulation in turns for said in replies_in(reply, simulation))
        if names := set(chain.from_iterable(map(names_in, replies))) - self._offered:
            remember_names(run.bot_id, names)
            transaction.on_commit(lambda: self._offered.update(names))
        if run.scope == Run.Scope.REGRADE:
            return
        found = _first_uses(turns)
        new = {named: pk for named, pk in found.items() if named not in noted}
        if (new or self._noted is None) and _note(run.bot_id, new, "turn") and self._noted is None:
            Inventory.objects.bulk_create([Inventory(bot_id=run.bot_id)], ignore_conflicts=True)
            Inventory.objects.filter(bot=run.bot_id, first_run_noted=None).update(first_run_noted=run.pk)
        transaction.on_commit(lambda: setattr(self, "_noted", noted | new.keys()))


def look_through(bot_id: int, result_ids: list[int]) -> None:
    """Notes what these results hold that has no sighting yet."""
    turns = TurnResult.objects.filter(result__in=result_ids).order_by("pk").values_list("pk", "reply", "simulation")
    if found := _first_uses(turns.iterator()):
        _note(bot_id, found, "turn", replacing=False)
