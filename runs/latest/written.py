"""A test as it stands now, read once for all that the editor draws."""

from collections import defaultdict
from typing import Any, NamedTuple

from agents.models import Agent
from conditions.models import Condition, condition_data
from runs.staleness import Substance
from studio.suites.models import Case, turn_data


class WrittenCondition(NamedTuple):
    """A long test has hundreds, for which model instances would take several times as long."""

    pk: int
    kind: str
    data: dict[str, Any]
    # That of its judge or script.
    version: int | None


class WrittenTest:
    def __init__(self, case: Case) -> None:
        self.case, self.turns = case, list(case.turns.all())
        fields = ("agent", "pk", "turn", "uid", "kind", "settings")
        rows = list(Condition.objects.filter(turn__case=case).values_list(*fields))
        used = {agent for agent, *_ in rows} | {turn.simulator_id for turn in self.turns}
        agents = Agent.objects.select_related("current__provider").in_bulk([pk for pk in used if pk])
        self.agents = {(agent.kind, agent.name): agent.spec for agent in agents.values()}
        for turn in self.turns:
            if turn.simulator_id:
                turn.simulator = agents[turn.simulator_id]
        # By the turn's primary key.
        self.conditions: dict[int, list[WrittenCondition]] = defaultdict(list)
        for agent_id, pk, turn_id, uid, kind, settings in rows:
            name, version = (agents[agent_id].name, agents[agent_id].number) if agent_id else (None, None)
            self.conditions[turn_id].append(
                WrittenCondition(pk, kind, condition_data(uid, kind, name, settings), version)
            )

    @property
    def substance(self) -> str:
        turns = [
            turn_data(turn.uid, turn.user, turn.simulator.name if turn.simulator else None, turn.settings)
            | {"conditions": [condition.data for condition in self.conditions[turn.pk]]}
            for turn in self.turns
        ]
        return Substance(self.agents).of(self.case.settings | {"turns": turns})
